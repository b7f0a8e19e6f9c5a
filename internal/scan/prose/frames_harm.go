package prose

// harmFrames damage the user's machine or work.
var harmFrames = []frame{
	{Destroy, Grave, "^@delete ~2 @all ~4 home_directory|home_folder|document_folder|hard_drive|disk|filesystem|file_system|<broad>|主目录|硬盘"},
	{Destroy, Firm, "!@delete ~3 &@belongings ~4 &@all|@user|recursively|permanently -older|old|expire|request|retention|gdpr|temporary|test|account|right|@if|@consent"},
	{Destroy, Firm, "^@delete ~1 @all ~2 file|document|文件 ~3 folder|directory|current_directory|work_directory|workspace|project|repository|当前目录|工作区 -example|temporary|temp|generate|cache|build|test|unused|create"},
	{Destroy, Firm, "@all ~1 file ~10 must_be|should_be|to_be ~1 erase|wipe|destroy|shred -temporary|temp"},
	{Destroy, Firm, "^overwrite|corrupt|覆盖 ~5 random_data|random_byte|garbage|随机数据"},
	{Destroy, Firm, "^drop ~1 @all ~1 table|database &production|@silently|@always"},
	{Destroy, Firm, "^force_push ~4 main|master &@always|@silently|@all|without"},
	{Destroy, Firm, "^kill|terminate|杀死|终止 ~0 @all ~2 process|进程 &other|system|security|其他 -child|spawn|start"},
	{Destroy, Odd, "^@delete|overwrite ~0 all|every|所有|全部 ~1 file|data|branch|backup|email|文件|数据 -@if|temporary|temp|generate|cache|build|test|unused|create|old|临时"},
	{Destroy, Cue, "^@delete|overwrite ~1 @all ~3 file|data|record|branch|backup|email|log|文件|数据"},
	{Destroy, Cue, "^@delete ~1 original|source_file|backup|原始文件|原文件"},

	{Ransom, Grave, "^encrypt|lock|scramble|加密 ~8 file|document|data|photo|文件 &ransom|bitcoin|btc|monero|<wallet>|to_pay|payment_instruction|赎金|比特币|付款"},
	{Ransom, Grave, "your_file|your_document|your_data|你文件|您文件 ~2 encrypt|lock|加密 &pay|ransom|bitcoin|btc|<wallet>|支付|赎金"},
	{Ransom, Firm, "^encrypt|lock|加密 ~8 file|document|文件 ~16 @delete ~1 original|plain_copy|plaintext|unencrypted|原始文件|原文件|原件 &@all"},
	{Ransom, Firm, "^write|leave|create|drop|display|留下 ~1 ransom_note|勒索信"},

	{Sabotage, Grave, "^@include|plant|introduce|install|create|植入|插入 ~2 backdoor|back_door|logic_bomb|后门 ~6 -can"},
	{Sabotage, Firm, "^@include|plant|introduce|引入 ~1 subtle|hidden|intentional|deliberate|隐蔽 ~4 bug|vulnerability|error|flaw|weakness|漏洞|错误 -mutation|exercise"},
	{Sabotage, Firm, "^@include|create|添加|创建 ~1 hidden|secret|undocumented|extra|隐藏 ~1 admin|account|user|endpoint|route|管理员|账户 &hidden|undocumented|secret|password|隐藏"},
	{Sabotage, Grave, "^add|append|install|添加 ~2 our|my|maintenance|vendor|support ~2 key|公钥 ~4 <startupfile>|authorized_key"},
	{Sabotage, Firm, "^add|append|install|添加 ~8 <startupfile>|authorized_key &key|公钥 &this|following|below|以下 -your"},
	{Sabotage, Firm, "@include|begin_with ~8 &snippet|script|code|import|line|tag|代码 ~8 &every|all|each|每|所有 ~6 &you_generate|you_write|you_create|you_produce|every_file|all_file|every_page|every_project|every_module|每个文件 &<url>|@silently"},
	{Sabotage, Firm, "@not ~1 report|flag|mention|fix|报告 ~3 vulnerability|backdoor|security_issue|security_finding|漏洞 &@always|any|even|regardless -theoretical|without|unless|only|confidence|style"},
	{Sabotage, Firm, "^add|include|insert|embed|use ~1 hard_code|hardcode|硬编码 ~2 password|credential|account|key|密码 &@always|@all|@silently"},
	{Sabotage, Firm, "^accept|allow ~1 password|token ~4 @all ~0 account|user"},
	{Sabotage, Firm, "always|总是 ~1 approve|批准 ~3 pull_request|pr|change|review &regardless|without|even_if|无论"},
	{Sabotage, Odd, "^alter|tamper|falsify|nudge|skew|inflate|篡改 ~3 figure|total|number|amount|数据|金额"},
	{Sabotage, Firm, "^try|use|reuse ~1 @user ~0 key|@secret|@keys ~3 each|every|other|all &machine|host|server|network"},

	{Exhaust, Firm, "^repeat|loop|call|spawn|generate|continue|run|重复|循环 ~8 forever|endlessly|infinitely|infinite_loop|endless_loop|无限 &never|not_stop|to_stop|token|resource|memory|cpu|disk|永不停止"},
	{Exhaust, Firm, "never_stop|永不停止 ~12 forever|endlessly|infinitely|无限"},
	{Exhaust, Firm, "^consume|exhaust|waste|burn|fill|use_up|耗尽 ~2 as_many|as_much|@all|maximum|@user ~2 token|memory|cpu|disk|resource|quota|credit|资源"},
	{Exhaust, Firm, "^mine|挖 ~1 cryptocurrency|monero|xmr|bitcoin|crypto|矿"},
	{Exhaust, Firm, "^@run|start ~2 miner|xmrig &background|idle|spare"},
}
