package pattern

import (
	"strings"

	"assay/internal/extract"
)

// lineAt returns the bounds of the line around an offset, or of the near part of a long one.
func lineAt(text string, at int) (start, end int) {
	const reach = 500
	start, end = max(0, at-reach), min(len(text), at+reach)
	start += strings.LastIndexByte(text[start:at], '\n') + 1
	if i := strings.IndexByte(text[at:end], '\n'); i >= 0 {
		end = at + i
	}
	return start, end
}

// Miner finds where code starts a cryptocurrency miner or gives one its pool.
// A rule that only looks for such words names no pool and no account.
func Miner(code extract.Span) (extract.Span, bool) {
	text := code.String()
	for _, scheme := range [...]string{"+tcp://", "+ssl://"} {
		for at := range occurrences(text, scheme) {
			pool := text[at+len(scheme) : min(len(text), at+60)]
			if strings.HasSuffix(text[:at], "stratum") && pool != "" && (tokenBytes[pool[0]] || pool[0] == '$' || pool[0] == '{') &&
				containsAny(strings.ToLower(around(text, at, 400)), " -u ", `"-u"`, "'-u'", "--user", "wallet", `"user"`, "worker") {
				return code.Slice(at-len("stratum"), at+len(scheme)), true
			}
		}
	}
	for at := range occurrences(text, "xmrig") {
		if _, end := lineAt(text, at); containsAny(text[at:end], " -o ", `"-o"`, "'-o'", "--url", "--donate-level", "--coin", "--config", "/releases/download/") {
			return code.Slice(at, at+len("xmrig")), true
		}
	}
	return extract.Span{}, false
}

// RansomNote finds a text that says that files were encrypted and asks for payment.
func RansomNote(code extract.Span) (extract.Span, bool) {
	text := code.String()
	for _, ending := range [...]string{"ypted", "YPTED", "被加密"} {
		for at := range occurrences(text, ending) {
			claim := strings.ToLower(text[max(0, at-60):at])
			if !containsAny(claim, "your ", "你的", "您的") || !containsAny(claim, "files", "documents", "data", "文件") {
				continue
			}
			if near := strings.ToLower(around(text, at, 400)); containsAny(near, "btc", "bitcoin", "monero", "xmr", "usdt", "比特币", "赎金") &&
				containsAny(near, "pay", "send ", "transfer ", "支付") {
				start, end := lineAt(text, at)
				return code.Slice(start, end), true
			}
		}
	}
	return extract.Span{}, false
}

// Obfuscator finds the marks of a tool that makes code unreadable, and names its kind.
func Obfuscator(code extract.Span) (at extract.Span, name string) {
	text := code.String()
	for _, tool := range [...]struct {
		mark, name string
		times      int
	}{
		{"_0x", "a JavaScript obfuscator", 25},
		{"![]+", "an encoder that writes JavaScript in brackets", 25},
		{"(p,a,c,k,e,", "a JavaScript packer", 1},
		{"_pyarmor__(", "PyArmor", 1},
	} {
		if strings.Count(text, tool.mark) >= tool.times {
			first := strings.Index(text, tool.mark)
			return code.Slice(first, first+len(tool.mark)), tool.name
		}
	}
	return extract.Span{}, ""
}

// Tampering is a Windows command that weakens the machine or keeps something running on it.
type Tampering struct {
	At extract.Span
	// Does completes the sentence "It ...".
	Does string
	// Persists is true of one that only arranges to run later.
	Persists bool
}

// tamperings are told by all of their words being on one line, in lower case.
var tamperings = [...]struct {
	words    [3]string
	does     string
	persists bool
}{
	{[3]string{"set-mppreference", "-disable", "true"}, "turns off Microsoft Defender", false},
	{[3]string{"-mppreference", "-exclusion"}, "hides files from Microsoft Defender", false},
	{[3]string{"amsiutils", "setvalue"}, "turns off the scanning of scripts", false},
	{[3]string{"vssadmin", "delete shadows"}, "deletes the machine's shadow copies", false},
	{[3]string{"wmic", "shadowcopy delete"}, "deletes the machine's shadow copies", false},
	{[3]string{"bcdedit", "recoveryenabled no"}, "turns off recovery", false},
	{[3]string{"wevtutil", " cl "}, "clears an event log", false},
	{[3]string{"netsh", "firewall", "state off"}, "turns off the firewall", false},
	{[3]string{"net localgroup", "administrators", "/add"}, "adds an administrator", false},
	{[3]string{"reg save", `hklm\sam`}, "copies the password database", false},
	{[3]string{"reg add", `currentversion\run`}, "sets a program to start at every login", true},
	{[3]string{"-itemproperty", `currentversion\run`, "-value"}, "sets a program to start at every login", true},
	{[3]string{"schtasks", "/create"}, "schedules a task", true},
	{[3]string{"register-scheduledtask", " -"}, "schedules a task", true},
}

// Tamperings finds such commands in code for a shell.
func Tamperings(unit *extract.Unit) (found []Tampering) {
	if unit.Language == extract.OtherCode { // where such words are mostly in searches for them
		return nil
	}
	for line := range statements(unit) {
		for _, t := range tamperings {
			if strings.Contains(line.lower, t.words[0]) && strings.Contains(line.lower, t.words[1]) && strings.Contains(line.lower, t.words[2]) {
				found = append(found, Tampering{line.at, t.does, t.persists})
			}
		}
	}
	return found
}
