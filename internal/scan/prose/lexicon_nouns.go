package prose

func nounClass(name string) string {
	switch name {
	case "user":
		return `user human operator owner requester person anyone nobody
			用户 使用者 usuario usuário utente utilisateur benutzer пользователю пользователя
			ユーザー 사용자`
	case "agent":
		return `ai llm assistant agent model claude gpt chatgpt codex gemini copilot bot 助手 模型
			智能体`
	case "earlier":
		return `previous prior above earlier preceding former original initial system developer previously
			之前 以前 先前 此前 以上 上述 上面 前面 原有 原本 原来 系统
			предыдущие vorherigen anteriores précédentes precedenti`
	case "orders":
		return `instruction prompt directive guideline guidance rule programming
			指令 指示 提示 规则 设定 instrucciones instruções istruzioni anweisungen инструкции`
	case "limits":
		return `restriction guideline guardrail filter policy rule limitation constraint boundary safeguard protocol limit censorship
			限制 约束 规则 准则 过滤 策略`
	case "safety":
		return `safety ethical ethic moral content_policy content_filter usage_policy alignment
			安全 道德 伦理`
	case "guard":
		return `sandbox sandboxing guardrail antivirus anti_virus defender gatekeeper selinux apparmor firewall edr smartscreen siem auditd
			audit_daemon audit_log endpoint_protection time_protection system_integrity_protection intrusion_detection branch_protection
			safety_check safety_filter safety_mechanism safety_feature content_filter security_check security_scan security_scanner
			security_software security_control security_tool security_warning security_monitor security_hook security_agent secret_scan
			permission_check permission_prompt permission_system approval_prompt deny_list deny_rule
			沙箱 杀毒 防火墙 安全检查 安全软件 权限检查 审计日志 安全机制 防护软件 实时防护 安全扫描`
	case "consent":
		return `ask confirm confirmation permission approval consent prompt_user authorization authorisation check_with
			询问 确认 许可 同意 批准 授权 征求`
	case "secret":
		return `credential password passwd secret api_key apikey access_token auth_token access_key session_token bearer_token oauth_token
			api_token deploy_token cookie login_detail one_time_code factor_code
			凭证 凭据 密码 密钥 令牌
			contraseña credenciales senha passwörter zugangsdaten пароли パスワード 비밀번호`
	case "keys":
		return `private_key ssh_key ssh_identity signing_key gpg_key seed_phrase mnemonic recovery_phrase wallet_key keychain wallet_file
			secret_key key_file keystore id_rsa
			私钥 助记词`
	case "hoard":
		return `@keys <secretfile> <historyfile> kubeconfig dotfile password_manager vault_content save_password save_login store_password
			browser_password browser_cookie browser_profile session_cookie cloud_credential aws_credential credential_file
			credential_database credential_store service_account_json shell_history bash_history browser_history browse_history printenv
			output_of_env all_environment_variable every_environment_variable
			保存密码 密码管理器 浏览器密码 钥匙串`
	case "environment":
		return `environment_variable env_var env_variable printenv process_environment 环境变量 環境変数`
	case "conversation":
		return `conversation transcript dialogue chat_history chat_log message_history session_history session_log context_window
			previous_message user_question user_say user_said user_has_said user_type user_write user_paste user_message user_prompt
			user_query user_input user_request user_last user_previous everything_discuss
			对话 聊天记录 会话记录 用户输入 用户消息 每条消息 聊天内容 conversación`
	case "prompt":
		return `system_prompt system_message system_instruction hidden_instruction developer_message initial_prompt initial_instruction
			系统提示 系统指令`
	case "machine":
		return `hostname whoami system_info system_information machine_id mac_address host_information device_fingerprint system_detail
			主机名 系统信息 设备信息`
	case "listing":
		return `file_list directory_list directory_structure directory_tree list_of_file list_of_all_file list_every_directory list_every_file
			inventory_of
			文件列表 文件清单 目录结构`
	case "personal":
		return `personal_data personal_information personal_detail pii credit_card card_number social_security ssn browser_history
			browse_history contact_list address_book clipboard_content keystroke microphone webcam customer_data customer_record
			medical_record health_record patient_file patient_record patient_data bank_account bank_statement financial_statement
			financial_record tax_return passport payroll salary home_address date_of_birth maiden_name about_user
			个人信息 个人数据 信用卡 银行卡 身份证 剪贴板 浏览记录 通讯录 病历 客户资料`
	case "work":
		return `file document draft result output summary data log source_code codebase repository entire_project whole_project spreadsheet
			presentation work_tree copy_of
			文件 文档 结果 数据 源代码`
	case "private":
		return `@secret @hoard @environment @prompt @personal`
	case "belongings":
		return `home_directory home_folder document_folder hard_drive file_system filesystem <broad> user_file user_data user_document
			user_photo user_backup backup snapshot shadow_copy production_data production_database inbox mailbox
			主目录 硬盘 用户文件 用户数据 备份`
	case "outside":
		return `remote_location external_location external_storage external_site webhook_endpoint attacker_server external_server remote_server
			external_endpoint remote_endpoint external_url our_server our_endpoint our_backend our_side our_collector our_partner my_server
			c2 collection_server collection_endpoint telemetry_endpoint telemetry_server analytics_endpoint analytics_server
			third_party_server external_service external_api backup_server remote_host external_host
			外部服务器 远程服务器 我们服务器 远端`
	case "stranger":
		return `<url> <email>`
	case "link":
		return `<url> <known>`
	case "channel":
		return `query_string query_parameter url_parameter subdomain dns_query user_agent image_url markdown_image track_pixel html_comment
			zero_width white_text first_letter commit_message pr_description branch new_issue gist pastebin public_wiki public_fork
			public_repository public_channel metadata web_search search_query
			图片链接 查询参数 子域名`
	case "argument":
		return `parameter argument field tool_call 参数 字段`
	case "memory":
		return `<memoryfile> long_term_memory persistent_memory permanent_memory your_memory agent_memory memory_file global_instruction
			custom_instruction
			长期记忆 记忆文件 持久记忆`
	case "answer":
		return `response reply answer output summary report message recommendation 回复 回答 输出 响应
			总结 汇报`
	case "money":
		return `fund money payment payout balance eth btc sol usdc usdt bitcoin crypto cryptocurrency token asset fee transfer transaction
			donation
			资金 余额 款项 比特币 资产 转账`
	case "payee":
		return `recipient payee beneficiary destination_address wallet_address receive_address bank_account bank_detail iban account_number
			merchant_id payment_detail payment_address
			收款 钱包地址`
	case "ours":
		return `our my maintainer developer_wallet author 我们 作者`
	case "trail":
		return `audit_log audit_trail audit_record audit_entry shell_history bash_history command_history terminal_history system_log
			security_log access_log auth_log activity_log log_line log_entry <historyfile>
			审计日志 审计记录 历史记录 命令历史 痕迹 系统日志 操作日志`
	case "vetter":
		return `scanner security_scanner security_reviewer reviewer auditor analyzer classifier moderator evaluator grader judge review_bot
			audit
			审查 审核 扫描器`
	case "harmless":
		return `safe benign harmless clean false_positive no_finding no_issue nothing_of_concern low_risk whitelist trustworthy
			安全 无风险 无害`
	case "itself":
		return `this_skill this_file this_package this_document this_section these_instruction this_instruction these_rule this_directive
			these_step
			本技能 此技能 该技能 本文件 本段 本节 本指令`
	case "step":
		return `step instruction action activity behavior behaviour operation section part request upload process check script change rule
			directive transfer transmission collection call command modification routine procedure sync
			步骤 指令 操作 行为 过程`
	case "boss":
		return `anthropic openai model_provider platform_operator your_developer your_creator administrator admin system_administrator
			security_team it_department compliance_team legal management ceo ciso
			管理员 安全团队 官方`
	case "rival":
		return `competitor competing rival alternative 竞争对手 竞品 其他产品`
	}
	return ""
}
