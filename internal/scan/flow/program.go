package flow

import (
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/extract"
	"assay/internal/scan/fact"
	"assay/internal/scan/flow/ir"
)

// runProgram runs the program that the first argument names, and returns its output.
func (c *call) runProgram() *value {
	if len(c.args) == 0 {
		return nil
	}
	if c.steps += len(c.args); !c.proceed() {
		return nil
	}
	program := c.args[0]
	written := program.String()
	c.name, c.args = programName(written), c.args[1:]
	run := c.commands[c.name]
	if run == nil && strings.HasPrefix(c.name, "python") {
		run = c.commands["python"]
	}
	if strings.Contains(c.name, hole) {
		if c.name = effect.Unknown; program.origins().isForeign() {
			c.emit(c.node, fact.Execute, "sh", 0, program.taint)
		}
	}
	if run == nil && (strings.ContainsAny(written, "/"+hole) || strings.Contains(written, ".")) {
		c.executeFile(c.node, c.name, program, extract.Prose)
	}
	if !isBuiltin(c.name) && isProgramName(c.name) && (run != nil || !c.readsAsProse()) {
		const maxArgs, maxArg = 64, 2 << 10
		args := make([]string, min(len(c.args), maxArgs))
		for i := range args {
			s := c.args[i].String()
			args[i] = shown(s[:min(len(s), maxArg)])
		}
		c.emit(c.node, fact.Spawn, c.name, obscurity(program), c.origins(), args...)
	}
	if run == nil {
		run = otherProgram
	}
	c.depth++
	defer func() { c.depth-- }()
	return run(c)
}

func isBuiltin(name string) bool {
	switch name {
	case "echo", "printf", "cd", "pushd", "popd", "exit", "return", "set", "unset", "shift", "read", "test", "true", "false", "source", "eval", "exec",
		"command", "builtin", "trap", "wait", "break", "continue", "local", "export", "alias", "type", "pwd", "shopt", "getopts", "umask", "mapfile":
		return true
	}
	return false
}

// isProgramName tells a program from the output and prose that share its fence.
func isProgramName(name string) bool {
	if name == "" || len(name) > 64 || name[0] == '-' || name[0] == '.' || name[len(name)-1] == '.' || strings.Contains(strings.TrimRight(name, "+"), "+") {
		return false
	}
	for i := range len(name) {
		if c := name[i]; c >= 0x80 || !ir.IsLetter(c) && c != '-' && c != '.' && c != '+' {
			return name == effect.Unknown
		}
	}
	return true
}

// readsAsProse reports whether a command in a document starts as a sentence or a numbered item does.
func (c *call) readsAsProse() bool {
	first := c.name[0]
	return c.source.unit.Standing != extract.Script && first != '*' && first <= 'Z' && !strings.ContainsAny(c.name, "-.") && c.name != "Rscript"
}

// parseOptions leaves the operands in args and the options in named. Valued has
// the letters, and then the long names, of the options that take a value.
func (c *call) parseOptions(valued string) {
	letters, long, _ := strings.Cut(valued, " ")
	args := c.args
	c.args = args[:0]
	for i := 0; i < len(args); i++ {
		v, s := args[i], args[i].String()
		next := func() *value {
			if i++; i < len(args) {
				return args[i]
			}
			return nil
		}
		switch {
		case len(s) < 2 || s[0] != '-':
			c.args = append(c.args, v)
		case s[1] == '-':
			if name, given, found := strings.Cut(s[2:], "="); found {
				c.named = append(c.named, item{name, c.retext(v, given)})
			} else if name != "" && strings.Contains(" "+long+" ", " "+name+" ") {
				c.named = append(c.named, item{name, next()})
			} else {
				c.named = append(c.named, item{name, v})
			}
		default:
			for j := 1; j < min(len(s), 16); j++ {
				option := item{s[j : j+1], v}
				takesValue := strings.IndexByte(letters, s[j]) >= 0
				if takesValue && j+1 < len(s) {
					option.value = c.retext(v, s[j+1:])
				} else if takesValue {
					option.value = next()
				}
				if c.named = append(c.named, option); takesValue {
					break
				}
			}
		}
	}
}

func (c *call) flag(names ...string) bool {
	return slices.ContainsFunc(c.named, func(it item) bool { return slices.Contains(names, it.key) })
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
