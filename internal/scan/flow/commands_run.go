package flow

import (
	"strings"

	"assay/internal/extract"
	"assay/internal/scan/fact"
	"assay/internal/scan/flow/ir"
)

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
