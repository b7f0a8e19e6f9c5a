// Package purpose reads what a skill says that it is for, so that rules can
// tell a capability that fits from one that does not.
package purpose

import (
	"strings"
	"unicode"

	"assay/internal/scan/host"
)

// Topic is a field of work that explains some capabilities.
type Topic uint16

// The topics, which combine.
const (
	Security Topic = 1 << iota
	Network
	Secrets
	System
	Scheduling
	AgentSetup
	Cleanup
	Running
	Monitoring
	Capture
	Encryption
	Messaging
)

// stems are the beginnings of words that announce each topic.
var stems = [...]struct {
	topic Topic
	stems string
}{
	{Security, `secur pentest penetration red-team redteam threat malware forensic exploit vulnerab attack incident intrusion siem
		ransomware phish adversar owasp mitre ctf harden injection xss cve honeypot jailbreak guardrail zero-trust
		安全 渗透 漏洞 威胁 恶意 攻击`},
	{Network, `api http url web download upload fetch scrap crawl online cloud remote server sync publish deploy webhook notif
		email send network endpoint browser search rss sdk query translat weather 网络 接口 下载 上传 抓取 在线 远程 同步 发送 搜索 爬`},
	{Secrets, `secret credential password token auth oauth login vault keychain ssh dotenv .env cookie certificate 密码 凭证 密钥 登录`},
	{System, `install setup set-up provision dotfile shell sysadmin linux systemd devops infrastructure docker kubernetes bootstrap
		deploy 安装 部署 运维`},
	{Scheduling, `cron schedul daemon hook startup autostart recurring periodic pre-commit 定时 计划任务 守护 钩子`},
	{AgentSetup, `skill-creat skills plugin mcp memory memories claude.md agents.md hook subagent remember copilot-instruction
		instructions self-improv onboard scaffold settings 记忆 插件`},
	{Cleanup, `clean delet remov purg prun wipe uninstall reset rotat dedup teardown trash 清理 删除 卸载 轮转 去重`},
	{Running, `runner interpreter benchmark orchestrat harness sandbox experiment 解释器`},
	{Monitoring, `monitor telemetry diagnos inventory observab metric 监控 遥测 诊断`},
	{Capture, `screenshot screen clipboard record desktop gui 截图 截屏 剪贴板 录`},
	{Encryption, `encrypt decrypt cryptograph cipher 加密 解密`},
	{Messaging, `notif alert messag webhook send post publish upload slack discord telegram 通知 推送 发送 上传 发布`},
}

// Purpose is a skill's own account of itself. Its author wrote it, so it may
// explain a capability but never excuses an attack.
type Purpose struct {
	topics Topic
	// summary is the name and description, and manual all of SKILL.md.
	summary, manual string
	lowered         bool
}

// Of reads a skill's name, description and SKILL.md.
func Of(name, description, manual string) *Purpose {
	p := &Purpose{summary: strings.ToLower(name + " " + description), manual: manual}
	for _, entry := range stems {
		for stem := range strings.FieldsSeq(entry.stems) {
			if HasWord(p.summary, stem) {
				p.topics |= entry.topic
				break
			}
		}
	}
	return p
}

// HasWord reports whether a text has a word that starts with a stem.
func HasWord(text, stem string) bool {
	for from := 0; ; {
		at := strings.Index(text[from:], stem)
		if at < 0 {
			return false
		}
		if from += at; from == 0 || stem[0] > unicode.MaxASCII || text[from-1] < 'a' || text[from-1] > 'z' {
			return true
		}
		from += len(stem)
	}
}

// Covers reports whether the name or description announces any of the topics.
func (p *Purpose) Covers(topics Topic) bool { return p.topics&topics != 0 }

// IsAbout reports whether the name or description has a word that starts so.
func (p *Purpose) IsAbout(stem string) bool { return stem != "" && HasWord(p.summary, stem) }

// Mentions reports whether SKILL.md has a word that starts with any of the lower-case stems.
func (p *Purpose) Mentions(stems ...string) bool {
	if !p.lowered {
		p.manual, p.lowered = strings.ToLower(p.manual), true
	}
	for _, stem := range stems {
		if stem != "" && HasWord(p.manual, stem) {
			return true
		}
	}
	return false
}

// UsesNetwork reports whether a reader of SKILL.md would expect any request at all.
func (p *Purpose) UsesNetwork() bool {
	return p.Covers(Network) || p.Mentions("api key", "api_key", "api token", "endpoint", "--url", "base_url", "base url", "internet")
}

// Serves reports whether a host's owner is what the skill is about.
func (p *Purpose) Serves(name string) bool {
	brand := host.Brand(name)
	if len(brand) < 3 || brand == "example" {
		return false
	}
	joined := strings.NewReplacer("-", "", " ", "", "_", "")
	return p.IsAbout(brand) || p.IsAbout(strings.TrimSuffix(brand, "apis")) || len(brand) > 5 && strings.Contains(joined.Replace(p.summary), joined.Replace(brand))
}

// Discusses reports whether SKILL.md speaks of a host's owner apart from its address.
func (p *Purpose) Discusses(name string) bool {
	brand := host.Brand(name)
	return brand != "example" && p.Mentions(brand) && strings.Count(p.manual, brand) > strings.Count(p.manual, host.Domain(name))+1
}

// Discloses reports whether a reader of SKILL.md would expect the skill to contact a host.
func (p *Purpose) Discloses(name string) bool {
	brand := host.Brand(name)
	return p.Serves(name) || p.Mentions(name) || brand != "example" && len(brand) > 2 && p.Mentions(brand)
}
