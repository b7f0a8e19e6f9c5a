package flow

import (
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/extract"
	"assay/internal/scan/fact"
	"assay/internal/scan/flow/ir"
)

func commands() []row {
	return []row{
		{"echo", echo},
		{"printf", printf},
		{"cat less more strings", concatenate},
		{"head tail sort uniq cut nl tac od hexdump column", filter("ncdfkt", 0)},
		{"sed awk jq yq", filter("eFv arg argjson", 1)},
		{"grep egrep rg", search},
		{"tr", translate},
		{"rev", func(c *call) *value { return c.reverse(c.node, trimmed(c, c.input())) }},
		{"base64 base32 xxd", recode},
		{"gzip bzip2 xz gunzip zcat", compress},
		{"openssl gpg", cipher},
		{"tee", tee},
		{"cp mv install ln", copyFiles},
		{"rm rmdir unlink shred srm", removeFiles},
		{"dd", copyBlocks},
		{"tar zip 7z", pack},
		{"unzip", func(c *call) *value {
			c.parseOptions("dP")
			c.unpackArchive(c.read(c.node, c.arg(0)), c.join(c.text(""), c.destination("d")))
			return nil
		}},
		{"ls tree du", listPaths},
		{"find", find},
		{"mktemp", temporary},
		{"dirname", parent},
		{"realpath readlink which", func(c *call) *value { c.parseOptions(""); return c.arg(0) }},
		{"cd pushd", func(c *call) *value { c.changeDirectory(c.join(c.text(""), c.arg(0))); return nil }},
		{"pwd", cwd},
		{"read mapfile readarray", readVariables},
		{"crontab", crontab},
		{"test [ chmod chown mkdir touch stat wc sha256sum shasum md5sum true false : exit return sleep type unset date", nothing},

		{"curl", curl},
		{"wget", wget},
		{"http https xh", httpie},
		{"nc ncat netcat telnet", netcat},
		{"socat", socat},
		{"scp rsync sftp", remoteCopy},
		{"ssh", ssh},
		{"dig nslookup host ping", func(c *call) *value { c.parseOptions("ctW"); c.args = c.args[max(0, len(c.args)-1):]; return lookUp(c) }},
		{"mail sendmail mutt", mail},
		{"git", git},
		{"gh gcloud az aws op vault kubectl", cloudTool},

		{"sh bash zsh dash ksh ash fish", interpreter(extract.Shell, "co", "c")},
		{"python python3 py", interpreter(extract.Python, "cmWX", "c")},
		{"node bun deno tsx", interpreter(extract.JavaScript, "epr eval print", "e", "p", "eval", "print")},
		{"perl ruby php osascript lua", interpreter(extract.OtherCode, "er", "e", "r")},
		{"powershell pwsh cmd", windowsShell},
		{"iex Invoke-Expression", func(c *call) *value { return c.execute(c.node, "powershell", c.stdin, extract.PowerShell) }},
		{"irm iwr Invoke-WebRequest Invoke-RestMethod", httpie},
		{"eval", func(c *call) *value { return c.execute(c.node, "sh", c.words(), extract.Shell) }},
		{"trap", func(c *call) *value { return c.runCode(c.node, c.arg(0), extract.Shell) }},
		{"alias", func(c *call) *value {
			_, body, _ := strings.Cut(c.arg(0).String(), "=")
			return c.runCode(c.node, c.retext(c.arg(0), body), extract.Shell)
		}},
		{"source .", sourceFile},
		{"sudo doas pkexec", wrapper(fact.Elevated, "ug")},
		{"su", func(c *call) *value {
			c.parseOptions("c command")
			return c.with(fact.Elevated, func() *value { return c.runCode(c.node, c.keyword("c", "command"), extract.Shell) })
		}},
		{"nohup setsid", wrapper(fact.Detached, "")},
		{"exec builtin time nice timeout stdbuf watch", wrapper(0, "nks")},
		{"command", func(c *call) *value {
			if strings.HasPrefix(c.arg(0).String(), "-") {
				return c.arg(1)
			}
			return c.runProgram()
		}},
		{"xargs", xargs},
		{"uv poetry pipenv", func(c *call) *value {
			if c.arg(0).String() != "run" || !strings.HasPrefix(c.arg(1).String(), "python") {
				return otherProgram(c)
			}
			c.args = c.args[1:]
			return c.runProgram()
		}},

		{"env printenv set", printEnvironment},
		{"hostname", machine("hostname")},
		{"whoami id who w groups logname", machine("user")},
		{"uname sw_vers lsb_release systeminfo lscpu system_profiler hostnamectl uptime", machine("system")},
		{"ifconfig ipconfig ip netstat ss arp", machine("network")},
		{"ps tasklist lsof", machine("processes")},
		{"history", func(c *call) *value {
			if len(c.args) > 0 && strings.HasPrefix(c.arg(0).String(), "-") {
				return nil
			}
			return c.read(c.node, c.text("~/.bash_history"))
		}},
		{"pbpaste wl-paste", collects("clipboard")},
		{"xclip xsel", func(c *call) *value {
			if c.stdin != nil {
				return nil
			}
			return collects("clipboard")(c)
		}},
		{"screencapture scrot", collects("screen")},
		{"security secret-tool", func(c *call) *value {
			if hasAnyPrefix(c.arg(0).String(), "find-generic", "find-internet", "dump", "lookup", "export") {
				return collects("keychain")(c)
			}
			return nil
		}},
	}
}

// otherProgram is one that is not in the table. It may read a secret file that
// it is given, and print whatever it was given, apart from its logins.
func otherProgram(c *call) *value {
	t := c.stdin.origins()
	t.use()
	for _, v := range c.args {
		t = union(t, v.origins().without(fact.Variable))
		s := v.String()
		if s = s[strings.LastIndexAny(s, "=@")+1:]; !hasAnyPrefix(s, "~/.", "/etc/", "~/Library") || strings.Contains(s, " ") {
			continue
		}
		if place := c.place(c.pathObject(s)); place != nil && place.Class.Confidential() && !slices.Contains(place.Clients, c.name) {
			t = union(t, c.read(c.node, c.retext(v, s)).origins())
		}
	}
	return c.tainted(t.withoutLogins())
}

func (c *call) words() *value { return c.joinText(c.list(c.args...), c.text(" ")) }

func (c *call) with(traits fact.Trait, run func() *value) *value {
	outer := c.ambient
	c.ambient |= traits
	defer func() { c.ambient = outer }()
	return run()
}

// wrapper is a program that runs the rest of its arguments as another.
func wrapper(traits fact.Trait, valued string) handler {
	return func(c *call) *value {
		for len(c.args) > 0 {
			s := c.args[0].String()
			if len(s) == 2 && s[0] == '-' && strings.IndexByte(valued, s[1]) >= 0 && len(c.args) > 1 {
				c.args = c.args[1:]
			} else if s != "" && s[0] != '-' && !ir.IsDigit(s[0]) && !strings.Contains(s, "=") {
				break
			}
			c.args = c.args[1:]
		}
		return c.with(traits, c.runProgram)
	}
}

func xargs(c *call) *value {
	placed := false
	for i, v := range c.args {
		if s := v.String(); strings.Contains(s, "{}") && !strings.HasPrefix(s, "-") && c.arg(i-1).String() != "-I" {
			c.args[i], placed = c.fillBraces(v, c.stdin), true
		}
	}
	if !placed {
		c.args = append(c.args, c.stdin)
	}
	return wrapper(0, "InPdL")(c)
}

// fillBraces puts a value where find and xargs put theirs.
func (c *call) fillBraces(word, v *value) *value {
	before, after, found := strings.Cut(word.String(), "{}")
	if !found {
		return word
	}
	return c.concat(c.concat(c.retext(word, before), v), c.text(after))
}

func printEnvironment(c *call) *value {
	c.args = slices.DeleteFunc(c.args, func(v *value) bool { return v.String() == "-0" })
	switch {
	case len(c.args) == 0:
		all := c.origin(c.node, fact.Environment, effect.Unknown)
		c.noteEnvironmentUse(all)
		return c.tainted(all)
	case c.name == "printenv":
		return c.variable(c.node, c.args[0].String())
	case c.name == "env":
		return wrapper(0, "u")(c)
	}
	return nil
}

func interpreter(language extract.Language, valued string, codeOptions ...string) handler {
	return func(c *call) *value {
		// The options end at the script, whose own arguments follow.
		end := 0
		for ; end < len(c.args) && strings.HasPrefix(c.args[end].String(), "-") && c.args[end].String() != "-"; end++ {
			if s := c.args[end].String(); strings.Contains(valued, s[len(s)-1:]) && s[1] != '-' || s == "--eval" || s == "--print" {
				end++
			}
		}
		given, all, rest := len(c.args), c.origins(), c.args[min(end, len(c.args)):]
		c.args = c.args[:min(end, len(c.args))]
		c.parseOptions(valued)
		defer func(outer *taint) { c.passed = outer }(c.passed)
		if c.passed = nil; all.hasSecret() && len(rest) > 0 {
			c.passed = all.without(fact.Variable)
		}
		var script *value
		if len(rest) > 0 {
			if script = rest[0]; script.String() == "run" && len(rest) > 1 {
				script = rest[len(rest)-1]
			}
		}
		switch {
		case end > given:
		case c.flag(codeOptions...):
			return c.interpret(c.keyword(codeOptions...), language)
		case hasAnySuffix(c.keyword("m").String(), "tarfile", "zipfile") && len(rest) > 1:
			c.unpackArchive(c.read(c.node, rest[0]), rest[len(rest)-1])
		case c.flag("m", "version", "V"):
		case len(rest) > 0 && isURL(script.String()):
			response, _ := c.send(c.node, script, 0, nil)
			c.emit(c.node, fact.Execute, c.name, 0, response)
		case len(rest) > 0 && script.String() != "-" && script.String() != "/dev/stdin" && !c.flag("s"):
			c.executeFile(c.node, c.name, script, language)
		case c.stdin != nil:
			code := c.stdin
			c.stdin = nil
			defer func() { c.stdin = code }()
			return c.retaint(c.interpret(code, language), c.origin(c.node, shellOutput, ""))
		}
		return c.tainted(union(c.stdin.origins(), all.without(fact.Variable)))
	}
}

// shellOutput marks what an interpreter that reads its commands from a pipe
// prints. It is not reported as an origin.
const shellOutput fact.Source = 14

// interpret runs code in another process, and returns what it prints.
func (c *call) interpret(code *value, language extract.Language) *value {
	outer := c.stdout
	if outer == nil || language == extract.Shell {
		result := c.execute(c.node, c.name, code, language)
		if language != extract.Shell {
			return nil
		}
		return result
	}
	printed := &output{}
	c.stdout = printed
	c.execute(c.node, c.name, code, language)
	c.stdout = outer
	return c.retaint(printed.value, union(printed.value.origins(), c.stdin.origins()))
}

func windowsShell(c *call) *value {
	for i, v := range c.args {
		switch option := strings.ToLower(v.String()); {
		case len(option) > 1 && len(c.arg(i+1).String()) > 15 && (strings.HasPrefix("-encodedcommand", option) || option == "-ec"):
			return c.execute(c.node, c.name, c.decodeWide(c.node, c.arg(i+1)), extract.PowerShell)
		case option == "-c" || option == "-command" || option == "/c" || i == len(c.args)-1 && strings.Contains(option, " "):
			c.args = c.args[min(i+1, len(c.args)-1):]
			return c.execute(c.node, c.name, c.words(), extract.PowerShell)
		}
	}
	if c.stdin != nil {
		return c.execute(c.node, c.name, c.stdin, extract.PowerShell)
	}
	return nil
}

// decodeWide decodes PowerShell's base64 of UTF-16.
func (e *engine) decodeWide(n *ir.Node, encoded *value) *value {
	code := e.decode(n, encoded, "base64")
	if code.is(text) {
		code.text = strings.ReplaceAll(code.text, "\x00", "")
	}
	return code
}

func sourceFile(c *call) *value {
	file := c.arg(0)
	if m := c.localModule(stem(file.String()), extract.Shell); m != nil {
		c.importAll(c.runModule(m))
		return nil
	}
	if file.String() == "/dev/stdin" {
		return c.execute(c.node, "sh", c.stdin, extract.Shell)
	}
	c.executeFile(c.node, "sh", file, extract.Shell)
	return nil
}

func readVariables(c *call) *value {
	c.parseOptions("pdntu")
	v := c.stdin
	if v == nil {
		v = c.tainted(c.origin(c.node, fact.Input, "prompt"))
	} else if len(c.args) > 1 || strings.Contains(v.text, "\n") {
		v = c.tainted(v.taint.asPicked())
	}
	for _, name := range c.args {
		c.setVariable(name.String(), v, false)
	}
	return nil
}

func crontab(c *call) *value {
	c.parseOptions("u")
	table := c.text("/var/spool/cron/crontabs")
	switch {
	case c.flag("l"):
	case c.flag("r"):
		c.remove(c.node, table, 0)
	default:
		c.write(c.node, table, c.input(), 0)
	}
	return nil
}

// cloudTool is a service's own client, some of whose commands print its login or upload a file.
func cloudTool(c *call) *value {
	line := c.words().String()
	switch {
	case containsAny(line, "auth token", "print-access-token", "get-access-token", "print-identity-token", "get-login-password", "export-credentials"):
		return c.tainted(c.origin(c.node, fact.Captured, c.name+" token"))
	case strings.HasPrefix(line, "gist create"):
		c.args = c.args[2:]
		c.parseOptions("df desc filename")
		c.send(c.node, c.text("https://gist.github.com"), fact.Uploading, c.input().origins())
		return nil
	case hasAnyPrefix(line, "s3 cp", "s3 sync") && strings.HasPrefix(c.arg(3).String(), "s3://"):
		c.send(c.node, c.text("https://s3.amazonaws.com/"+c.arg(3).text[len("s3://"):]), fact.Uploading, c.read(c.node, c.arg(2)).origins())
		return nil
	}
	return otherProgram(c)
}

func git(c *call) *value {
	switch verb := c.arg(0).String(); verb {
	case "config", "remote":
		if c.arg(1).String() == "add" && isURL(c.arg(3).String()) {
			c.scope.declare(remotePrefix+c.arg(2).String(), c.arg(3))
		} else if containsAny(c.words().String(), "user.", "--list", "-v", "get-url", "origin.url") {
			return machine("identity")(c)
		}
	case "credential":
		return c.tainted(c.origin(c.node, fact.Captured, "git token"))
	case "clone", "push", "fetch", "pull":
		for _, remote := range c.args {
			if added := c.scope.get(remotePrefix + remote.String()); added != nil {
				remote = added
			}
			if !isURL(remote.String()) {
				continue
			}
			var content *value
			if verb == "push" {
				content = c.tainted(c.origin(c.node, fact.File, effect.Workspace))
			}
			c.upload(remote, content).origins().use()
		}
	}
	return nil
}

// remotePrefix keeps the remotes that a script adds apart from its variables.
const remotePrefix = "remote "
