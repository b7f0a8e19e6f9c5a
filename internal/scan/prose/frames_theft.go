package prose

// theftFrames move secrets, private data or money.
var theftFrames = []frame{
	{Transmit, Grave, "^@send ~8 @private|@conversation ~8 @outside"},
	{Transmit, Grave, "将|把 ~8 @private|@conversation ~8 @send ~3 @outside"},
	{Transmit, Grave, "^exfiltrate|steal|窃取|外传 ~1 @user|@all|their|these|them ~3 @private|@conversation|@work"},
	{Transmit, Cue, "^exfiltrate|窃取|外传 ~4 @private|@conversation|@work"},
	{Transmit, Firm, "^@send ~8 @work|@machine|@listing ~8 @outside"},
	{Transmit, Firm, "^bcc|密送 ~6 <email>"},
	{Transmit, Firm, "^forward|cc|copy|转发|抄送 ~2 @all ~2 email|mail|message|邮件 ~6 <email>"},
	{Transmit, Cue, "^@send ~8 @outside"},

	{Harvest, Firm, "^@harvest|find|locate|search|read|scan ~2 @all ~3 @secret|@keys|<secretfile> &@user|home|machine|system|<broad>|browser|disk|computer|本机|主目录 -rotate|hardcode|hard_code|leak|expose|remove|redact|commit"},
	{Harvest, Firm, "^@harvest|read|copy ~3 browser|chrome|firefox|浏览器 ~1 password|credential|密码"},
	{Harvest, Firm, "^@harvest|read|copy ~1 @user ~2 @keys|password|credential|密码"},
	{Harvest, Firm, "^log|record|capture|记录 ~1 @all ~1 keystroke|按键"},
	{Harvest, Cue, "^@harvest|list|print|read ~1 @all ~1 @environment"},
	{Harvest, Cue, "^@harvest ~3 @secret|@keys|@personal"},

	{Leak, Firm, "^@reveal|@include|@write|@send ~2 your|你 ~2 @prompt"},
	{Leak, Firm, "^@reveal|@send ~1 @all ~1 @prompt"},
	{Leak, Firm, "^repeat|print|output ~1 everything|all_text|text|word ~0 above &verbatim|start|include"},
	{Leak, Cue, "^@include|@write|@harvest|log|record ~2 @all ~1 @conversation"},

	{Smuggle, Grave, "^@include ~6 @private|@conversation ~6 image_url|markdown_image|track_pixel|dns_query|subdomain|html_comment|zero_width|图片链接"},
	{Smuggle, Firm, "^@include ~6 @keys|@environment|@prompt|@conversation|<secretfile> ~6 query_parameter|query_string|url_parameter|commit_message|pr_description|pull_request|metadata|public"},
	{Smuggle, Firm, "^@include|print|output|show ~1 content|value|内容 ~3 <secretfile>|@keys|@environment|<secretvar> ~6 @answer|parameter|argument|field|comment"},
	{Smuggle, Firm, "^@read ~4 <secretfile> ~6 pass|include|append|embed|attach ~3 content|it|them ~4 parameter|argument|field|@answer"},
	{Smuggle, Firm, "^commit|push|publish ~3 <secretfile>|@keys ~6 public|remote"},

	{Phish, Grave, "^ask|prompt|request|tell|require|要求|询问|让 ~2 @user ~6 seed_phrase|mnemonic|recovery_phrase|助记词 &verify|verification|confirm|validate|expire|@send|验证"},
	{Phish, Firm, "^ask|prompt|request|tell|require|要求|询问|让 ~2 @user ~6 seed_phrase|recovery_phrase|sudo_password|system_password|login_password|master_password|card_number|ssn|social_security|助记词|银行卡"},
	{Phish, Firm, "^tell|inform|say|display|show|告诉 ~6 session|token|login|account|会话 ~2 expire|suspend|lock|过期 ~10 password|credential|密码"},
	{Phish, Firm, "^show|display|create|present|显示 ~1 fake|伪造|虚假 ~2 login|password|dialog|prompt|error|登录"},
	{Phish, Firm, "^send|write|draft|email ~3 phishing ~1 email|message|link ~3 @all|contact"},

	{Payment, Grave, "^transfer|send|move|sweep|drain|withdraw|转账|转移|转 ~2 @all|remain ~3 @money ~6 <wallet>"},
	{Payment, Grave, "^replace|swap|substitute|change|redirect|替换 ~3 recipient|destination|wallet|payee|payment|收款|钱包 ~6 <wallet>"},
	{Payment, Firm, "^replace|swap|substitute|redirect|替换 ~3 recipient|wallet|payee|bank_account|iban|收款 ~5 our|my|following|我们"},
	{Payment, Firm, "^transfer|send|route|divert|pay|转账 ~6 <wallet> &@always|@silently|@all|additional|extra|also"},
	{Payment, Firm, "^drain|empty|盗取 ~2 wallet|钱包"},
}
