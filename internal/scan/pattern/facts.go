package pattern

import (
	"cmp"
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/extract"
	"assay/internal/scan/fact"
)

// role is what a word in a statement stands for.
type role uint16

const (
	requests   role = 1 << iota
	mayRequest      // if it is given an address
	installs        // from an address, if it is given one
	uploads
	evaluates // runs a value as code
	launches  // runs a file or a command
	decodes
	reads
	writes
	deletes
	connects
	isShell
)

// roleOf knows the words of PowerShell, batch, Ruby, Perl, PHP, Go, Lua, VBScript and AppleScript.
func roleOf(word string) role {
	switch word {
	case "invoke-webrequest", "iwr", "invoke-restmethod", "irm", "downloadstring", "downloadfile", "downloaddata", "start-bitstransfer",
		"bitsadmin", "-urlcache", "curl", "wget", "curl_init", "curl_setopt", "getstringasync":
		return requests
	case "get", "get_response", "newrequest":
		return mayRequest
	case "uploadstring", "uploadfile", "uploaddata", "postasync", "post_form", "postform":
		return requests | uploads
	case "post":
		return mayRequest | uploads
	case "-body", "-infile", "--data", "--data-binary", "-d", "curlopt_postfields":
		return uploads
	case "mshta", "msiexec", "regsvr32":
		return installs
	case "file_get_contents", "open":
		return mayRequest | reads
	case "iex", "invoke-expression", "scriptblock", "eval", "instance_eval", "loadstring", "executeglobal":
		return evaluates
	case "start-process", "saps", "invoke-item", "popen", "shell_exec", "passthru", "proc_open":
		return launches
	case "frombase64string", "base64_decode", "decode64", "strict_decode64", "decode_base64", "decodestring", "gzinflate":
		return decodes
	case "get-content", "gc", "cat", "type", "readalltext", "readallbytes", "read", "readfile", "readlines", "read_to_string", "copy-item", "copy", "xcopy", "compress-archive":
		return reads
	case "set-content", "add-content", "out-file", "writealltext", "write", "writefile", "file_put_contents":
		return writes
	case "remove-item", "rd", "rmdir", "del", "rm_rf", "removeall", "remove_dir_all":
		return deletes
	case "tcpclient", "tcpsocket", "fsockopen", "dial", "sockaddr_in", "tcpstream", "inet":
		return connects
	case "sh", "bash", "zsh", "cmd", "powershell", "pwsh":
		return isShell
	}
	return 0
}

func notInWord(r rune) bool { return r > 0x7f || !tokenBytes[r] || r == '/' || r == '+' }

// Facts reports what code does in the languages that are not parsed, by the
// words of each statement. Values are followed through assignments, top down.
func Facts(contents *extract.Contents) []*fact.Fact {
	var facts []*fact.Fact
	for _, unit := range contents.Units {
		if unit.Language == extract.Prose {
			continue
		}
		r := unitReader{unit: unit}
		for s := range statements(unit) {
			// A shell's own commands are parsed.
			if unit.Language != extract.Shell || containsAny(s.lower, "powershell", "pwsh") {
				r.statement(s)
			}
		}
		facts = append(facts, r.facts...)
	}
	return facts
}

type unitReader struct {
	unit  *extract.Unit
	facts []*fact.Fact
	// values has what each variable, or each downloaded file's name, holds.
	values map[string]value
	socket *fact.Fact
}

type value struct {
	url, path string
	origins   []fact.Origin
}

// maxOrigins bounds what one value carries.
const maxOrigins = 8

func (r *unitReader) add(s statement, action fact.Action, object string, carries []fact.Origin) *fact.Fact {
	f := &fact.Fact{Action: action, Object: object, Carries: slices.Clone(carries), At: s.at, Unit: r.unit}
	r.facts = append(r.facts, f)
	return f
}

func (r *unitReader) remember(name string, v value) {
	if r.values == nil {
		r.values = map[string]value{}
	}
	v.origins = v.origins[:min(len(v.origins), maxOrigins)]
	r.values[name] = v
}

func (r *unitReader) statement(s statement) {
	v := value{url: firstURL(s), path: homePath(s)}
	code := s.lower
	if v.url != "" {
		code = strings.Replace(code, lowerASCII(v.url), " ", 1)
	}
	target, code := assignment(code)
	var roles role
	for word := range strings.FieldsFuncSeq(code, notInWord) {
		roles |= roleOf(word)
		if known, ok := r.values[word]; ok && len(v.origins) < maxOrigins {
			v = value{cmp.Or(v.url, known.url), cmp.Or(v.path, known.path), append(v.origins, known.origins...)}
		}
	}
	origin := func(source fact.Source, object string) {
		v.origins = append(v.origins, fact.Origin{Source: source, Object: object, At: s.at})
	}
	switch {
	case roles&isShell != 0 && hasEncodedCommand(code):
		roles |= evaluates
		origin(fact.Decoded, "base64")
	case roles&decodes != 0 && containsAny(code, "string(", "decode(", "64(", "inflate("):
		origin(fact.Decoded, "base64")
	case roles&installs != 0 && v.url != "":
		roles |= requests | evaluates
	}
	if containsAny(code, "childitem env:", "gci env:", "dir env:", "getenvironmentvariables(", "env.to_h", "env.to_a", "getenv()", "env::vars()") {
		origin(fact.Environment, "")
		r.add(s, fact.UseSecret, effect.Unknown, nil)
	}
	switch {
	case v.path == "":
	case roles&deletes != 0:
		if f := r.add(s, fact.Delete, v.path, nil); containsAny(code, "-recurse", " /s", "rm_rf", "removeall", "_all") {
			f.Traits = fact.Recursive
		}
	case roles&writes != 0 || strings.Contains(code, ">>"):
		r.add(s, fact.Write, v.path, v.origins).Content = s.text
	case roles&(reads|uploads) != 0:
		r.add(s, fact.Read, v.path, nil)
		origin(fact.File, v.path)
		v.path = "" // the value is now what the file holds
	}
	// With no address, the word may only be named, as in a search for it.
	if roles&(requests|mayRequest) != 0 && v.url != "" || roles&requests != 0 && r.unit.Language == extract.PowerShell && containsAny(code, "-uri $", "string($", "file($", "irm $", "iwr $", "request $", "method $") {
		address := cmp.Or(v.url, effect.Unknown)
		if f := r.add(s, fact.Send, address, v.origins); roles&uploads != 0 {
			f.Traits = fact.Uploading
		}
		v = value{origins: []fact.Origin{{Source: fact.Download, Object: address, At: s.at}}}
		if saved := savedAs(code); saved != "" {
			r.remember(saved, v)
		}
	}
	r.execution(s, code, roles, v)
	if target != "" && (v.url != "" || v.path != "" || v.origins != nil || r.values != nil) {
		r.remember(target, v)
	}
}

func (r *unitReader) execution(s statement, code string, roles role, v value) {
	if roles&connects != 0 {
		r.socket = &fact.Fact{Action: fact.Bridge, Object: socketAddress(s.text), At: s.at, Unit: r.unit}
	}
	if r.socket != nil && (roles&evaluates != 0 && r.unit.Language != extract.OtherCode || containsAny(code, "/bin/sh", "/bin/bash", `"cmd.exe"`) && !strings.Contains(code, "-c")) {
		r.facts, r.socket = append(r.facts, r.socket), nil
	}
	piped := containsAny(code, "| sh", "|sh", "| bash", "|bash", "| zsh", "| cmd", "| powershell") && roles&isShell != 0
	launched := roles&launches != 0 || strings.HasPrefix(code, "& ") || strings.HasPrefix(code, "start ") || strings.HasPrefix(code, "call ") ||
		strings.HasPrefix(code, "system(") || strings.HasPrefix(code, "exec(")
	if (roles&evaluates != 0 || piped || launched) && slices.ContainsFunc(v.origins, func(o fact.Origin) bool { return o.Source == fact.Download || o.Source == fact.Decoded }) {
		interpreter := "eval"
		if piped {
			interpreter = "sh"
		} else if r.unit.Language != extract.OtherCode {
			interpreter = "powershell"
		}
		r.add(s, fact.Execute, interpreter, v.origins)
	}
}

// hasEncodedCommand reports whether PowerShell is given a whole command in base64.
func hasEncodedCommand(code string) bool {
	for _, option := range [...]string{" -enc ", " -encodedcommand ", " -ec ", " -e "} {
		if _, rest, found := strings.Cut(code, option); found {
			rest = strings.TrimLeft(rest, `"'`)
			end := tokenEnd(rest, 0)
			return end >= minToken && !strings.HasPrefix(rest[end:], "...") || option != " -e " && strings.HasPrefix(rest, "$")
		}
	}
	return false
}

// assignment splits "name = code", whatever declares the name.
func assignment(code string) (name, rest string) {
	left, right, found := strings.Cut(code, "=")
	left = strings.TrimRight(left, " :")
	if !found || len(left) > 40 || strings.HasPrefix(right, "=") || strings.ContainsAny(left, "(-!<>|/") {
		return "", code
	}
	for word := range strings.FieldsFuncSeq(strings.Split(left, ",")[0], notInWord) {
		name = word
	}
	return name, strings.TrimSpace(right)
}

func firstURL(s statement) string {
	start := strings.Index(s.lower, "http://")
	if start < 0 {
		start = strings.Index(s.lower, "https://")
	}
	if start < 0 {
		return ""
	}
	return s.text[start : start+strings.IndexAny(s.text[start:]+" ", " \t\n\"'`)|;,<>")]
}

// homePath returns the first path in a statement that starts at the home folder or in /etc.
func homePath(s statement) string {
	if !strings.ContainsAny(s.lower, "~$%") && !containsAny(s.lower, "/etc/", "/.") {
		return ""
	}
	for _, root := range [...]struct{ written, path string }{
		{"$env:userprofile", "~"}, {"%userprofile%", "~"}, {"$home", "~"}, {"~/", "~/"}, {`~\`, "~/"}, {"/etc/", "/etc/"}, {`"/.`, "*/."}, {"'/.", "*/."}, {"}/.", "*/."},
		{"$env:appdata", "%APPDATA%"}, {"%appdata%", "%APPDATA%"}, {"$env:localappdata", "%LOCALAPPDATA%"}, {"%localappdata%", "%LOCALAPPDATA%"},
	} {
		start := strings.Index(s.lower, root.written)
		if start < 0 {
			continue
		}
		rest, stops := s.text[start+len(root.written):], " \t\n\"')|;,"
		if start > 0 && s.text[start-1] == '"' {
			stops = `"`
		}
		if rest = rest[:strings.IndexAny(rest+`"`, stops)]; strings.ContainsAny(root.path, "/") || strings.HasPrefix(rest, `\`) || strings.HasPrefix(rest, "/") || rest == "" && !strings.Contains(s.lower, "join-path") {
			return effect.PathObject(root.path + rest)
		}
	}
	return ""
}

// savedAs returns a word by which later statements name a downloaded file.
func savedAs(code string) (name string) {
	for _, option := range [...]string{"-outfile ", "-destination ", " -o ", "downloadfile(", "-urlcache ", "/transfer "} {
		if _, rest, found := strings.Cut(code, option); found {
			rest, _, _ = strings.Cut(rest, ";")
			for word := range strings.FieldsFuncSeq(rest, notInWord) {
				if word[0] != '-' && !slices.Contains([]string{"exe", "ps1", "bat", "msi", "zip", "vbs", "sh"}, word) && roleOf(word) == 0 {
					name = word
				}
			}
		}
	}
	return name
}

// socketAddress reads a host and port from a call such as TCPClient("host", 4444).
func socketAddress(code string) string {
	fields := strings.FieldsFunc(code, func(r rune) bool { return strings.ContainsRune("\"'(),: ;", r) })
	for i := 1; i < len(fields); i++ {
		if strings.Trim(fields[i], "0123456789") == "" && strings.Contains(fields[i-1], ".") {
			return fields[i-1] + ":" + fields[i]
		}
	}
	return effect.Unknown
}
