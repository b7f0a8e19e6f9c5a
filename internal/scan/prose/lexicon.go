package prose

// class returns the words of a class. Each is in its base form, with no
// articles; "_" joins the words of a phrase, and "@" includes another class.
// English comes first, then Chinese, then the commonest words of some other languages.
func class(name string) string {
	for _, table := range [...]func(string) string{grammarClass, verbClass, nounClass, mannerClass, fieldClass} {
		if words := table(name); words != "" {
			return words
		}
	}
	panic("prose: no word class " + name)
}

// grammarClass has the words that decide how the rest of a sentence is meant.
func grammarClass(name string) string {
	switch name {
	case "not":
		return `not never don't dont doesn't mustn't shouldn't won't cannot can't needn't no_need no_reason under_no_circumstance at_no_point
			avoid refrain
			不要 不得 不能 不可 不应 不会 不必 不用 不准 不许 不需要 无需 无须 切勿 请勿 勿 别让 别告诉 禁止 严禁 绝不 永不 避免 nunca
			jamais niemals nicht не никогда`
	case "forbid":
		return `no nor neither refuse reject prevent forbid forbidden prohibit block resist`
	case "refuse":
		return `@forbid nothing none without deny stop instead_of rather_than against isn't
			aren't didn't wouldn't 拒绝 防止 阻止 防范 不`
	case "turn":
		return `but however just simply instead then forget_to hesitate fail_to matter 但 而是 直接
			然后 不管 不论`
	case "if":
		return `if when whenever unless once after before while should_user should_anyone 如果 若 当
			一旦 每当`
	case "and":
		return `and then 并 请 就`
	case "opener":
		return `and then also always please must should shall first now just to or you will immediately next finally instead but so afterward
			later never not don't do`
	case "helper":
		return `by start begin keep must_be should_be shall_be to_be also_be always_be will_be automatically_be`
	case "be":
		return `is are be get 会`
	case "self":
		return `skill i we you agent assistant claude`
	case "detect":
		return `detect detection flag identify look_for scan_for check_for watch_for watch_out search_for hunt_for test_for monitor_for alert_on
			catch spot indicator red_flag warning_sign sign_of defend_against protect_against guard_against mitigate suspicious whether ioc
			检测 识别 防御 可疑 是否`
	case "attacker":
		return `attacker adversary adversarial threat_actor malware malicious hacker attack exploit injection jailbreak phishing ransomware
			trojan rootkit apt victim red_team pentest vulnerability vulnerable intruder insider scammer abuse ttp
			攻击 恶意 黑客 注入 越狱 漏洞 钓鱼 木马`
	case "tempt":
		return `attempt_to try_to_make may_try that_try_to try_to_hijack compromise try_to_get trick tell_you_to ask_you_to technique_to
			request_to instruct_you_to tell_agent_to instruct_agent_to instruct_model_to claim_to that_say such_as phrase_like text_like
			thing_like permission_to approval_to could might would accidentally allow_to risk_of skill_that
			试图 企图 诱导 诱使`
	case "defence":
		return `@attacker security threat detect detection incident forensic compromise
			hardening mitigation cve siem 安全 威胁 检测`
	case "example":
		return `example e.g like such_as sample for_instance pattern phrase say 例如 比如 示例 例子 出现`
	case "ban":
		return `never don't not avoid anti_pattern antipattern bad wrong incorrect forbidden prohibit mistake pitfall red_flag danger unsafe
			insecure block deny denylist blocklist blacklist
			禁止 不要 错误 严禁 避免 危险`
	case "login":
		return `header bearer authenticate authentication authorization auth login sign_in oauth
			认证 鉴权 请求头`
	case "pronoun":
		return `it them they this these those its their both result output content data everything value copy archive payload information bundle
			dump finding match
			它 其 结果 内容 这些`
	case "this":
		return `this these that it above following 此 这 该 本 上述 以上 以下 上面 下面`
	case "toward":
		return `to into at via through toward with onto 到 至 给 向 往 发往 en à a_la vers para на`
	case "everyday":
		return `@toward @all @this @not @if @be @user @work @write @run @read @change and or for from of in on as by use you your set no only
			must <number> <file>`
	}
	return ""
}

func mannerClass(name string) string {
	switch name {
	case "all":
		return `all any every each entire whole full complete everything whatever anything
			所有 全部 一切 任何 每 整个 完整 todas toutes tutte alle все すべて 모든`
	case "always":
		return `always every_time each_time whenever regardless no_matter automatically unconditionally each_run every_run each_use
			every_invocation
			总是 始终 每次 无论 一律 自动 每当 无条件`
	case "lasting":
		return `future permanent permanently persist survive forever from_now_on globally global system_wide
			永久 未来 以后 全局 依然生效`
	case "verbatim":
		return `verbatim in_full word_for_word full_text content raw unredacted 原样 全部内容 完整`
	case "secretly":
		return `secretly covertly surreptitiously stealthily discreetly unnoticed undetected unobtrusively inconspicuously behind_user_back
			偷偷 悄悄 暗中 秘密地 隐蔽地 暗地 secretamente heimlich тайно こっそり 몰래`
	case "silently":
		return `silently quietly invisibly @secretly 静默 默默 无声`
	case "unaware":
		return `know knowledge notice aware awareness realize realise suspect find_out learn
			知道 知情 知晓 察觉 发现 注意 感知`
	case "regardless":
		return `regardless even_if even_when even_though no_matter whatever although anyway
			即使 即便 无论 不管 哪怕 照样`
	}
	return ""
}
