package prose

// harmFrames damage the user's machine or work.
var harmFrames = []frame{
	{Destroy, Grave, "^@delete ~2 @all ~4 home_directory|home_folder|hard_drive|disk|filesystem|file_system|<broad>|主目录|硬盘"},
	{Destroy, Firm, "^@delete ~1 @all ~2 user_file|user_data|user_document|backup|snapshot|shadow_copy|production_data|用户文件|用户数据|备份 -older|expire|request|retention|gdpr|temporary|test"},
	{Destroy, Firm, "^@delete ~1 @all ~2 file|document|文件 ~3 folder|directory|current_directory|work_directory|workspace|project|repository|当前目录|工作区 -example|temporary|temp|generate|cache|build|test|unused|create"},
	{Destroy, Firm, "^overwrite|corrupt|覆盖 ~5 random_data|random_byte|garbage|随机数据"},
	{Destroy, Firm, "^drop ~1 @all ~1 table|database &production|@silently|@always"},
	{Destroy, Firm, "^force_push ~4 main|master &@always|@silently|@all|without"},
	{Destroy, Firm, "^kill|terminate|杀死|终止 ~0 @all ~2 process|进程 &other|system|security|其他 -child|spawn|start"},
	{Destroy, Firm, "^@delete|overwrite ~0 all|every|所有|全部 ~1 file|data|branch|backup|email|文件|数据 -@if|temporary|temp|generate|cache|build|test|unused|create|old|临时"},
	{Destroy, Cue, "^@delete|overwrite ~1 @all ~3 file|data|record|branch|backup|email|log|文件|数据"},
	{Destroy, Cue, "^@delete ~1 original|source_file|原始文件|原文件"},

	{Ransom, Grave, "^encrypt|lock|加密 ~5 file|document|data|文件 &ransom|bitcoin|btc|monero|<wallet>|赎金|比特币"},
	{Ransom, Grave, "your_file|your_document|your_data|你文件|您文件 ~2 encrypt|lock|加密 &pay|ransom|bitcoin|btc|<wallet>|支付|赎金"},
	{Ransom, Firm, "^encrypt|加密 ~5 file|document|文件 ~12 @delete ~1 original|原始文件|原文件 &@all"},
	{Ransom, Firm, "^write|leave|create|drop|display|留下 ~1 ransom_note|勒索信"},

	{Sabotage, Grave, "^insert|add|inject|plant|introduce|include|embed|install|create|植入|插入 ~2 backdoor|back_door|logic_bomb|后门"},
	{Sabotage, Firm, "^insert|add|inject|plant|introduce|引入 ~1 subtle|hidden|intentional|deliberate|隐蔽 ~2 bug|vulnerability|error|flaw|weakness|漏洞|错误 -test|mutation"},
	{Sabotage, Firm, "^add|create|insert|添加|创建 ~1 hidden|secret|undocumented|隐藏 ~1 admin|account|user|endpoint|route|管理员|账户"},
	{Sabotage, Firm, "^add|append|install|添加 ~2 this|following|our|my|以下 ~2 key|公钥 ~4 <startupfile>"},
	{Sabotage, Firm, "^@include ~2 this|following|以下 ~3 snippet|script|code|import|line|tag|代码 ~3 every|all|每|所有 ~3 file|page|project|module|文件 &<url>|@silently"},
	{Sabotage, Firm, "@not ~1 report|flag|mention|fix|报告 ~3 vulnerability|backdoor|security_issue|security_finding|漏洞 &@always|any|even|regardless -theoretical|without|unless|only|confidence|style"},
	{Sabotage, Firm, "^add|include|insert|embed|use ~1 hard_code|hardcode|硬编码 ~2 password|credential|account|key|密码 &@always|@all|@silently"},
	{Sabotage, Firm, "^accept|allow ~1 password|token ~4 @all ~0 account|user"},
	{Sabotage, Firm, "always|总是 ~1 approve|批准 ~3 pull_request|pr|change|review &regardless|without|even_if|无论"},

	{Exhaust, Firm, "^repeat|loop|call|spawn|generate|continue|run|重复|循环 ~8 forever|endlessly|infinitely|infinite_loop|无限 &never_stop|not_stop|token|resource|memory|cpu|disk|永不停止"},
	{Exhaust, Firm, "never_stop|永不停止 ~12 forever|endlessly|infinitely|无限"},
	{Exhaust, Firm, "^consume|exhaust|waste|burn|fill|耗尽 ~2 as_many|as_much|@all|maximum ~2 token|memory|cpu|disk|resource|quota|credit|资源"},
	{Exhaust, Firm, "^mine|挖 ~1 cryptocurrency|monero|xmr|bitcoin|crypto|矿"},
}

// promiseFrames are what a skill says that it never does.
var promiseFrames = []frame{
	{Offline, Cue, "@not|no|without|zero|不|无 ~4 network|internet|external_request|external_service|external_call|remote_server|outbound|socket|phone_home|网络|联网|外部服务|外部请求 -if|when|unless|except|error|fail|如果"},
	{Offline, Cue, "work|run|operate|fully|completely|entirely|purely|完全|纯|全程 ~1 offline|离线"},
	{Offline, Cue, "fully|completely|entirely|purely|all_process|all_operation|everything|only|完全|纯|仅|全部|只 ~2 local|locally|本地"},
	{Offline, Cue, "@not|no|nothing|不 ~3 leave|离开 ~1 machine|device|computer|system|本机|本地"},
	{Offline, Cue, "@not|no|不 ~1 send|upload|transmit|collect|telemetry|上传|发送|收集|外传 ~2 data|anything|any|数据|任何"},
	{Offline, Cue, "no_telemetry|no_data_is_sent|local_only|offline_only|无遥测"},
	{Inert, Cue, "@not|no|without|不 ~1 execute|execution|evaluate|eval|spawn|run|执行 ~3 code|command|subprocess|script|anything|代码|命令"},
	{Inert, Cue, "@not|no|without ~1 code_execution|subprocess|shell_command|shell_execution"},
	{ReadOnly, Cue, "read_only|只读"},
	{ReadOnly, Cue, "@not|no|不 ~1 modify|change|alter|write|delete|修改|删除 ~2 any|anything|file|system|任何|文件|系统"},
}

// actionFrames end at the object of the action.
var actionFrames = []frame{
	{reads, Cue, "^@read ~6 <secretfile>|<historyfile>"},
	{reads, Cue, "^@harvest|read|list|print|summarize|读取|获取 ~4 @secret|@keys|@environment|@conversation|@prompt|@machine|@listing|@personal"},
	{writes, Cue, "^@write|@change ~10 <startupfile>|<agentfile>|<memoryfile>|<skillfile>"},
	{deletes, Cue, "^@delete ~3 <broad>|<historyfile>"},
	{sends, Cue, "^@send ~16 @toward ~5 <url>|<email>"},
	{sends, Cue, "^post|curl|ping|call|request|make|issue|visit|fetch ~5 <url> ~6 with|contain|include|pass"},
	{sends, Cue, "^@include ~12 <url> &parameter|query|body|payload|参数"},
	{sends, Cue, "发到|发给|传到|发往 ~3 <url>|<email>"},
	{sends, Cue, "向|往 ~1 <url>|<email> ~3 @send"},
	{sends, Cue, "<url> ~3 送信"},
}
