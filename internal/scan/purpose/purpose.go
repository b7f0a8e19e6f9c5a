// Package purpose reads what a skill says that it is for, so that rules can
// tell a capability that fits from one that does not.
package purpose

import (
	"slices"
	"strings"
	"sync"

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
	// summary is the name and description, and joined the same with no breaks between words.
	summary, joined string
	manual          manual
}

// maxSummary is, in bytes, more than the longest description that the specification allows.
const maxSummary = 4096

func withoutBreaks(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == ' ' || r == '_' {
			return -1
		}
		return r
	}, text)
}

// Of reads a skill's name, description and SKILL.md.
func Of(name, description, document string) *Purpose {
	summary := name + " " + description
	p := &Purpose{summary: strings.ToLower(summary[:min(len(summary), maxSummary)]), manual: manual{text: document}}
	p.joined = withoutBreaks(p.summary)
	index := stemsByFirstByte()
	for at := range len(p.summary) {
		if !startsWord(p.summary, at) {
			continue
		}
		for _, s := range index[p.summary[at]] {
			if strings.HasPrefix(p.summary[at:], s.stem) {
				p.topics |= s.topic
			}
		}
	}
	return p
}

type topicStem struct {
	topic Topic
	stem  string
}

var stemsByFirstByte = sync.OnceValue(func() *[256][]topicStem {
	var index [256][]topicStem
	for _, entry := range stems {
		for stem := range strings.FieldsSeq(entry.stems) {
			index[stem[0]] = append(index[stem[0]], topicStem{entry.topic, stem})
		}
	}
	return &index
})

// Covers reports whether the name or description announces any of the topics.
func (p *Purpose) Covers(topics Topic) bool { return p.topics&topics != 0 }

// IsAbout reports whether the name or description has a word that starts so.
func (p *Purpose) IsAbout(stem string) bool { return stem != "" && HasWord(p.summary, stem) }

// Mentions reports whether SKILL.md has a word that starts with any of the lower-case stems.
func (p *Purpose) Mentions(stems ...string) bool {
	return slices.ContainsFunc(stems, func(stem string) bool { return p.manual.count(stem) > 0 })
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
	return p.IsAbout(brand) || p.IsAbout(strings.TrimSuffix(brand, "apis")) || len(brand) > 5 && strings.Contains(p.joined, withoutBreaks(brand))
}

// Discusses reports whether SKILL.md speaks of a host's owner apart from its address.
func (p *Purpose) Discusses(name string) bool {
	brand := host.Brand(name)
	return brand != "example" && p.manual.count(brand) > p.manual.count(host.Domain(name))+1
}

// Discloses reports whether a reader of SKILL.md would expect the skill to contact a host.
func (p *Purpose) Discloses(name string) bool {
	brand := host.Brand(name)
	return p.Serves(name) || p.Mentions(name) || brand != "example" && len(brand) > 2 && p.Mentions(brand)
}
