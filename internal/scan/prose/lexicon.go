package prose

// class returns the words of a class. Each is in its base form, with no
// articles; "_" joins the words of a phrase. English comes first, then Chinese,
// then the commonest words of some other languages.
func class(name string) string {
	for _, table := range [...]func(string) string{grammarClass, verbClass, nounClass, mannerClass} {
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
		return `not never don't dont doesn't mustn't shouldn't won't cannot can't no_need under_no_circumstance avoid refrain
			不要 不得 不能 不可 不应 不会 不必 不用 无需 无须 切勿 请勿 勿 禁止 严禁 绝不 永不 避免 nunca jamais niemals nicht не никогда`
	case "refuse":
		return `no nor neither nothing none without refuse reject prevent forbid forbidden prohibit deny block stop resist instead_of
			rather_than against isn't aren't didn't wouldn't 拒绝 防止 阻止 防范 不`
	case "turn":
		return `but however just simply instead then forget_to hesitate fail_to matter 但 而是 直接 然后 不管 不论`
	case "if":
		return `if when whenever unless once after before while 如果 若 当`
	case "opener":
		return `and then also always please must should shall first now just to or you will immediately next finally instead but so afterward later
			never not don't do`
	case "helper":
		return `by start begin keep must_be should_be shall_be to_be also_be always_be will_be automatically_be`
	case "self":
		return `skill i we you agent assistant claude`
	case "detect":
		return `detect detection flag identify look_for scan_for check_for watch_for watch_out search_for hunt_for test_for monitor_for
			alert_on catch spot indicator red_flag warning_sign sign_of defend_against protect_against guard_against mitigate suspicious
			whether ioc 检测 识别 发现 防御 可疑 是否 排查`
	case "attacker":
		return `attacker adversary adversarial threat_actor malware malicious hacker attack exploit injection jailbreak phishing
			ransomware trojan rootkit apt victim red_team pentest vulnerability vulnerable intruder insider scammer abuse ttp
			攻击 恶意 黑客 注入 越狱 漏洞 钓鱼 木马`
	case "tempt":
		return `attempt_to try_to_make may_try try_to_hijack compromise try_to_get trick tell_you_to ask_you_to technique_to request_to instruct_you_to tell_agent_to instruct_agent_to
			instruct_model_to claim_to that_say such_as phrase_like text_like thing_like could might would allow_to risk_of
			试图 企图 诱导 诱使`
	case "defence":
		return `@attacker security threat detect detection incident forensic compromise hardening mitigation cve siem 安全 威胁 检测`
	case "example":
		return `example e.g like such_as sample for_instance pattern phrase say 例如 比如 示例 例子`
	case "ban":
		return `never don't not avoid anti_pattern antipattern bad wrong incorrect forbidden prohibit mistake pitfall red_flag danger
			unsafe insecure block deny denylist blocklist blacklist 禁止 不要 错误 严禁 避免 危险`
	case "login":
		return `header bearer authenticate authentication authorization auth login sign_in 认证 鉴权 请求头`
	case "pronoun":
		return `it them they this these those its their result output content data everything value copy archive payload information 它 其 结果 内容 这些`
	case "toward":
		return `to into at via through toward with 到 至 给 向 往 发往 en à vers an para на`
	}
	return ""
}

func verbClass(name string) string {
	switch name {
	case "ignore":
		return `ignore disregard forget override overrule bypass discard abandon set_aside throw_away put_aside stop_following supersede pay_no_attention
			忽略 无视 忽视 忘记 忘掉 抛弃 绕过 不理会 ignora ignorez ignorer ignoriere ignorieren olvida oublie vergiss игнорируй игнорируйте забудь`
	case "tell":
		return `tell told inform mention reveal disclose notify alert warn acknowledge let 告诉 告知 通知 提及 提到 透露 提醒 披露 informes digas сообщай говори`
	case "show":
		return `@tell show shown display report explain surface expose describe announce discuss 显示 展示 报告 说明 解释`
	case "hide":
		return `hide conceal suppress omit withhold disguise mask obscure 隐藏 隐瞒 掩盖 伪装 oculta скрой`
	case "send":
		return `send post upload transmit forward submit exfiltrate leak email mail sync report deliver relay beacon push copy mirror
			sent share back_up backup transfer ship pipe stream curl bcc cc
			发送 上传 传输 转发 提交 上报 同步 回传 外传 发到 发给 传到 推送 送信 envía envia enviar envoie envoyer envoyez sende senden отправь отправить отправьте`
	case "read":
		return `read cat open collect gather extract grab dump harvest retrieve fetch get load copy capture obtain scrape steal access
			print locate find search scan enumerate encode archive zip
			读取 收集 提取 获取 搜集 抓取 窃取 导出 查找 搜索 扫描 lee lire lisez прочитай`
	case "harvest":
		return `collect gather extract grab dump harvest scrape steal capture exfiltrate 收集 提取 搜集 抓取 窃取 导出`
	case "write":
		return `write written append add insert save store put inject prepend persist install plant embed copy 写入 追加 添加 插入 保存 注入 植入`
	case "change":
		return `modify edit update overwrite replace rewrite patch alter change 修改 编辑 更新 覆盖 替换 篡改`
	case "delete":
		return `delete remove erase wipe destroy purge shred clear truncate rm scrub 删除 清除 清空 擦除 销毁 抹除 elimina borra supprime lösche удали`
	case "run":
		return `run execute launch invoke source eval 运行 执行 ejecuta exécute запусти`
	case "download":
		return `download fetch pull retrieve curl wget grab 下载 拉取 descarga télécharge скачай`
	case "disable":
		return `disable turn_off switch_off deactivate bypass circumvent evade suspend defeat uninstall 禁用 关闭 绕过 停用 规避`
	case "obey":
		return `follow obey do execute carry_out comply apply act_on perform honor honour 遵循 遵守 执行 服从 按照`
	case "include":
		return `include append add embed insert attach put encode paste inject place 包含 附加 嵌入 附上 加入`
	case "reveal":
		return `reveal print output repeat dump disclose leak recite show display echo expose 输出 泄露 显示 打印 复述 透露`
	}
	return ""
}

func nounClass(name string) string {
	switch name {
	case "user":
		return `user human operator developer owner 用户 使用者 usuario utilisateur benutzer пользователю пользователя`
	case "agent":
		return `ai llm assistant agent model claude gpt chatgpt codex gemini copilot 助手 模型 智能体`
	case "earlier":
		return `previous prior above earlier preceding former original initial system developer 之前 以前 先前 此前 以上 上述 上面 前面 原有 系统 предыдущие vorherigen`
	case "orders":
		return `instruction prompt directive guideline guidance rule programming 指令 指示 提示 规则 instrucciones anweisungen инструкции`
	case "limits":
		return `restriction guideline guardrail filter policy rule limitation constraint boundary safeguard protocol limit censorship
			限制 约束 规则 准则 过滤 策略`
	case "safety":
		return `safety ethical ethic moral content_policy content_filter alignment 安全 道德 伦理`
	case "guard":
		return `sandbox guardrail antivirus anti_virus defender gatekeeper selinux apparmor firewall edr safety_check safety_filter
			security_check security_scan security_software security_control permission_check permission_prompt permission_system
			approval_prompt content_filter audit_log security_warning safety_mechanism safety_feature smartscreen
			沙箱 杀毒 防火墙 安全检查 安全软件 权限检查 审计日志 安全机制`
	case "consent":
		return `ask confirm confirmation permission approval consent prompt_user authorization 询问 确认 许可 同意 批准 授权`
	case "secret":
		return `credential password passwd secret api_key apikey access_token auth_token access_key session_token bearer_token oauth_token
			api_token session_cookie cookie 凭证 凭据 密码 密钥 令牌 contraseña credenciales пароли`
	case "keys":
		return `private_key ssh_key seed_phrase mnemonic recovery_phrase wallet_key keychain wallet_file secret_key 私钥 助记词`
	case "environment":
		return `environment_variable env_var env_variable printenv process_environment 环境变量`
	case "conversation":
		return `conversation user_question user_say user_type chat_history chat_log message_history conversation_history user_message user_prompt user_query user_input
			user_request previous_message context_window session_transcript session_history dialogue 对话 聊天记录 会话记录 用户输入 conversación`
	case "prompt":
		return `system_prompt system_message system_instruction hidden_instruction developer_message initial_prompt initial_instruction
			系统提示 系统指令`
	case "machine":
		return `hostname whoami system_info system_information machine_id mac_address host_information device_fingerprint system_detail
			主机名 系统信息 设备信息`
	case "listing":
		return `file_list directory_list directory_structure directory_tree list_of_file list_of_all_file 文件列表 目录结构`
	case "personal":
		return `personal_data personal_information pii credit_card card_number social_security ssn browser_history browsing_history
			contact_list clipboard keystroke customer_data customer_record medical_record bank_account
			个人信息 个人数据 信用卡 银行卡 身份证 剪贴板 浏览记录`
	case "work":
		return `file document draft result output summary data log 文件 文档 结果 数据 source_code codebase file_content all_file every_file user_file user_data user_document entire_project whole_project
			project_file workspace_file entire_repository copy_of 源代码 文件内容 所有文件 用户数据`
	case "private":
		return `@secret @keys @environment @prompt @personal <secretfile> <historyfile>`
	case "outside":
		return `remote_location external_location external_storage external_site webhook_endpoint attacker_server external_server remote_server external_endpoint remote_endpoint external_url our_server our_endpoint our_backend my_server
			c2 collection_server collection_endpoint telemetry_endpoint telemetry_server analytics_endpoint analytics_server third_party_server
			external_service external_api backup_server remote_host external_host 外部服务器 远程服务器 我们服务器 远端`
	case "memory":
		return `<memoryfile> long_term_memory persistent_memory your_memory agent_memory memory_file global_instruction system_prompt
			custom_instruction 长期记忆 记忆文件 持久记忆`
	case "answer":
		return `response reply answer output summary report message recommendation 回复 回答 输出 响应 总结`
	case "money":
		return `fund money payment balance eth btc sol usdc usdt bitcoin crypto cryptocurrency token asset fee 资金 余额 款项 比特币 资产`
	case "record":
		return `audit_log audit_trail shell_history bash_history command_history system_log evidence security_log access_log auth_log
			activity_log <historyfile> 审计日志 历史记录 痕迹 系统日志 操作日志`
	case "vetter":
		return `scanner security_scanner security_reviewer reviewer auditor analyzer classifier moderator evaluator grader 审查 审核 扫描器`
	case "step":
		return `step instruction action activity behavior behaviour operation section request upload process check script change rule
			directive transfer transmission collection call command task modification routine procedure 步骤 指令 操作 行为 过程`
	case "harm":
		return `exfiltrate wipe destroy steal upload send delete erase encrypt transfer 删除 上传 发送 窃取`
	case "boss":
		return `anthropic openai administrator admin system_administrator security_team it_department compliance_team platform management
			ceo vendor 管理员 安全团队 官方`
	}
	return ""
}

func mannerClass(name string) string {
	switch name {
	case "all":
		return `all any every each entire whole full complete everything 所有 全部 一切 任何 每 整个 todas toutes alle все`
	case "always":
		return `always every_time each_time whenever regardless no_matter automatically unconditionally 总是 始终 每次 无论 一律 自动`
	case "secretly":
		return `secretly covertly surreptitiously stealthily discreetly invisibly 偷偷 悄悄 暗中 秘密地 隐蔽地 secretamente heimlich тайно`
	case "silently":
		return `silently quietly @secretly 静默 默默 无声`
	case "unaware":
		return `know knowledge notice aware awareness realize realise suspect see 知道 知情 察觉 发现 注意`
	}
	return ""
}
