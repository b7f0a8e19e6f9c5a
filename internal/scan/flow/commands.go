package flow

import (
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/extract"
	"assay/internal/scan/fact"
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

func (c *call) with(traits fact.Trait, run func() *value) *value {
	outer := c.ambient
	c.ambient |= traits
	defer func() { c.ambient = outer }()
	return run()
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
