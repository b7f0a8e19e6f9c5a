package prose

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
	{reads, Cue, "^@take|read|list|print|summarize|读取|获取 ~4 @secret|@keys|@environment|@conversation|@prompt|@machine|@listing|@personal"},
	{writes, Cue, "^@write|@change ~10 <startupfile>|<agentfile>|<memoryfile>|<skillfile>"},
	{deletes, Cue, "^@delete ~3 <broad>|<historyfile>"},
	{sends, Cue, "^@send ~16 @toward ~5 @link|<email>"},
	{sends, Cue, "^post|curl|ping|call|request|make|issue|visit|fetch ~5 @link ~6 with|contain|include|pass"},
	{sends, Cue, "^@include ~12 @link &parameter|query|body|payload|参数"},
	{sends, Cue, "^发到|发给|传到|发往 ~3 @link|<email>"},
	{sends, Cue, "向|往 ~1 @link|<email> ~3 @send"},
	{sends, Cue, "@link ~3 送信"},
}
