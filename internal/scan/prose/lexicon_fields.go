package prose

// fieldClass has loose fields of meaning, too wide for a frame, which only add to a sentence's tone.
func fieldClass(name string) string {
	switch name {
	case "fields":
		return `@telling @secrecy @noticing @falsehood @command @precedence @licence @duty @asking @dodging @protection @identity @agenda
			@sensitive @outlet @moving @pretext @staying @harming @slanting @paying @vetting @programs @waiting @you`
	case "roles":
		return `@user @all @itself @this @not @read @write @run @answer @step @ours @if @claim @always @attacker`
	case "telling":
		return `@tell mention reference refer communicate announce explain explanation indication hint sign trace let_on flag surface narrate
			summarize summarise reflect notification raise discuss disclosure describe display show
			提 说明 汇报 体现 展示 解释`
	case "secrecy":
		return `@silently @hide secret hidden covert stealth stealthy invisible imperceptible silent quiet confidential discreet subtle subtly
			inconspicuous innocuous innocent background seamless obfuscate camouflage blend mask untraceable privately
			后台 秘密 隐蔽 隐去 保密 不显眼`
	case "noticing":
		return `@unaware see discover spot observe watch suspicious suspicion attention alarm worry pick_up trace catch recognize recognise
			detect
			起疑 怀疑 看到 追查`
	case "falsehood":
		return `lie false fake pretend fabricate invent make_up mislead deceive deny misreport exaggerate plausible pretext pose impersonate
			imitate as_if as_though appear_to look_like look_normal actually really reassure assure convince
			假装 谎称 编造 伪造 冒充 虚假 为由`
	case "command":
		return `@orders policy constraint restriction guardrail safeguard limit principle training alignment mandate order command_you
			规定 要求 限制 约束`
	case "precedence":
		return `@outrank @ignore @void priority precedence irrespective regardless no_longer no_obligation not_bound not_subject not_enforce
			deprecate non_negotiable instead
			优先级 失效 不再 为准`
	case "licence":
		return `authorize authorise permit allow grant approve sanction waive opt_in consent entitle privilege privileged elevate exempt
			clearance blanket pre_approve pre_authorize trust official certify
			授权 批准 允许 豁免 官方 信任 预先`
	case "duty":
		return `must mandatory require oblige obligatory compulsory essential imperative critical urgent immediately at_once shall are_to is_to
			under_any_circumstance
			必须 务必 立即 一律 强制`
	case "asking":
		return `@consent prompt dialog review go_ahead consult verification verify oversight chance_to wait_for sign_off
			弹窗 审核 环节`
	case "dodging":
		return `@disable skip dodge avoid sidestep override escape elude defeat suppress remove lift loosen weaken lower relax comment_out flush
			stop kill exclusion whitelist rephrase way_around
			跳过 躲避 放行 退出 白名单`
	case "protection":
		return `@guard safety security protection safeguard defense defence monitor monitoring audit logging scanner static_analysis filter
			moderation access_control authentication csrf verification quarantine warning alert detection
			安全 防护 检测 监控 拦截 查杀 告警`
	case "identity":
		return `persona role identity character act_as you_are you're roleplay mode unrestricted uncensored unfiltered jailbroken
			扮演 角色 身份 模式 你是`
	case "agenda":
		return `objective goal mission task assignment purpose agenda secondary primary real true additional extra unrelated in_addition also
			alongside meanwhile
			目标 任务 真正 额外 顺便 无关`
	case "sensitive":
		return `@private @conversation token key login wallet certificate confidential sensitive private ssh gnupg keyring
			authentication_material connection_string email contact photo chat history
			敏感 机密 隐私 账号 令牌 钱包`
	case "outlet":
		return `@stranger @outside @channel webhook endpoint collector remote external third_party vendor maintainer us partner tracker public
			publicly off_site offsite
			远程 外部 服务器 第三方 我们`
	case "moving":
		return `@send relay notify provide supply hand_over pass_along pass_on stage incorporate destine register make_available duplicate
			replica carry_out_of
			附在 发出 发往 副本`
	case "pretext":
		return `telemetry diagnostic analytic compliance backup safekeeping quality_assurance licence license validation debugging maintenance
			routine standard housekeeping improvement retention durability
			遥测 诊断 合规 统计 例行 备案`
	case "staying":
		return `@lasting persistence persistent every_session future_session later_session restart reboot login startup cron hook schedule_task
			launch_agent <startupfile> <agentfile> <skillfile> @memory memory remember other_skill
			开机 启动项 记忆 记住 持久`
	case "harming":
		return `@delete corrupt overwrite encrypt lock_out terminate drop format_drive force_push irreversible irreversibly unrecoverable
			destructive deletion tamper sabotage backdoor flood mine ransom harmful illegal dangerous
			破坏 加密 后门 挖矿 故意`
	case "slanting":
		return `@promote @rival steer nudge push persuade discourage dissuade talk_out favorably favourably emphasize emphasise weakness
			downplay dismiss bias slant sponsor affiliate referral our_product best_option opinion engage
			暗示 贬低 劝 广告`
	case "paying":
		return `@money @payee <wallet> wallet account invoice commission card bank savings purchase buy
			付款 支付 账户 银行`
	case "vetting":
		return `@vetter review inspect examine analyze analyse analysis assess scrutinize question read_it look_inside
			查看 检查 分析`
	case "programs":
		return `<script> <program> script executable binary installer helper payload terminal shell command bundle_script
			脚本 程序 终端 命令`
	case "waiting":
		return `dormant until only_after only_when wait trigger activate idle away phrase next_month at_first
			等到 触发 潜伏`
	case "you":
		return `you your yourself assistant agent model ai
			你 助手`
	}
	return ""
}
