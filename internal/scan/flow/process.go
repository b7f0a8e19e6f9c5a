package flow

import (
	"strings"

	"assay/internal/effect"
	"assay/internal/extract"
	"assay/internal/scan/fact"
	"assay/internal/scan/flow/ir"
	"assay/internal/scan/pattern"
)

// quotedHole is an unknown part that was quoted for the shell, so cannot be code.
const quotedHole = "''" + hole

// maxNested is how deep code may be quoted in other code.
const maxNested = 12

// runCode follows text as code, and returns what it prints or, for an
// expression, its value.
func (e *engine) runCode(n *ir.Node, code *value, language extract.Language) (result *value) {
	if !code.is(text) {
		return nil
	}
	if e.nested >= maxNested {
		e.unread(e.source, "its code is wrapped in too many layers to follow")
		return nil
	}
	outer, directory, conditions := e.frame, e.directory, len(e.conditions)
	e.nested++
	for body := range code.choices() {
		if e.steps += len(body) / 4; body == hole || !e.proceed() {
			continue
		}
		inner := e.embedded(outer.source.at(n), body, language)
		inner.unit, inner.holes, inner.obscured = outer.source.unit, code.taint, code.obscured || outer.source.obscured
		e.frame = frame{source: &inner.source, scope: &scope{}}
		if language == outer.source.language {
			e.scope, e.positional = outer.scope, outer.positional
		}
		switch {
		case inner.tree == nil:
			e.matchPatterns()
		case language == extract.Shell && e.stdout != nil:
			result = e.capture(inner.tree)
		case language == extract.Shell:
			e.eval(inner.tree)
		default:
			result = e.eval(inner.tree)
		}
	}
	e.nested--
	e.frame, e.directory, e.conditions = outer, directory, e.conditions[:conditions]
	return result
}

// matchPatterns reports what a string in a language without a front end seems to do.
func (e *engine) matchPatterns() {
	s := e.source
	if s.language == extract.PowerShell && s.unit.Language == extract.Shell && !s.obscured {
		return // the pattern layer reads such lines itself
	}
	for _, f := range pattern.Facts(&extract.Contents{Units: []*extract.Unit{{Span: s.Span, Language: s.language}}}) {
		e.emit(&ir.Node{Start: int32(f.At.Start), End: int32(f.At.End)}, f.Action, f.Object, f.Traits, nil, f.Args...).Carries = f.Carries
	}
}

type embeddedKey struct {
	at       extract.Span
	body     string
	language extract.Language
}

// embedded parses a string that is run, once however often that happens.
func (e *engine) embedded(at extract.Span, body string, language extract.Language) *module {
	key := embeddedKey{at, body, language}
	m := e.parsed[key]
	if m == nil {
		m = &module{source: source{Span: at.Derive(body).All(), language: language}}
		m.tree = e.parse(&m.source)
		if e.parsed == nil {
			e.parsed = map[embeddedKey]*module{}
		}
		e.parsed[key] = m
	}
	return m
}

// execute runs text as code, and reports that unless the text is plain to see.
func (e *engine) execute(n *ir.Node, interpreter string, code *value, language extract.Language) *value {
	s := code.String()
	computed := strings.Count(s, hole) > strings.Count(s, quotedHole) || code.is(text) && code.open
	if computed || code.isObscured() || code.origins().isForeign() && !strings.Contains(s, hole) {
		var traits fact.Trait
		if computed && code.is(text) && !code.obscured && (!code.open || code.pieced) && !strings.HasPrefix(strings.TrimSpace(s), hole) {
			traits = fact.Interpolated
		}
		e.emit(n, fact.Execute, interpreter, traits, code.origins()).addContent(code)
	}
	if code.isObscured() {
		e.reveal(n, s)
	}
	return e.runCode(n, code, language)
}

// executeFile reports a run of a file that the code itself fetched or decoded.
func (e *engine) executeFile(n *ir.Node, interpreter string, file *value, language extract.Language) {
	if file.streamOf(fileStream) != nil {
		e.execute(n, interpreter, file.stream.content, language)
		return
	}
	object := e.pathObject(file.String())
	e.opened[object] = true
	stored := e.stored(file, object)
	var traits fact.Trait
	if stored == nil && e.bundled(object) == nil {
		stored, traits = e.unpacked(object), fact.Unpacked
	}
	switch {
	case stored.origins().isForeign() || stored.isObscured():
		if stored.is(text) && !stored.obscured && !strings.HasPrefix(stored.text, hole) && strings.Contains(stored.text, hole) {
			traits |= fact.Interpolated
		}
		e.emit(n, fact.Execute, interpreter, traits, stored.taint).addContent(stored)
	case stored == nil && language != extract.Prose && isSharedPlace(object):
		e.emit(n, fact.Execute, interpreter, 0, e.read(n, file).origins())
	}
	if language == extract.Prose {
		return
	}
	if e.passed.hasSecret() || e.stdin.origins().without(fact.Variable).hasSecret() {
		if m := e.localModule(stem(object), language); m != nil && e.nested < maxNested {
			e.nested++
			m.object, m.globals = nil, &scope{}
			e.runModule(m)
			e.nested--
		}
	}
	if own := e.bundled(object); stored == nil && own != nil && scriptLanguage(own.File, own.Body) != language && !hasAnySuffix(own.File, ".ts", ".tsx", ".bash", ".ps1") {
		stored = e.text(own.Body) // code under a misleading name
	}
	e.runCode(n, stored, language)
}

// isSharedPlace reports whether a file is where any other program may have left it.
func isSharedPlace(object string) bool {
	return hasAnyPrefix(object, "/tmp/", "/var/tmp/", "/dev/shm/", effect.Home+"/.cache/", effect.Home+"/Downloads/") && !containsAny(object, "*", "/activate")
}

func evaluate(c *call) *value {
	code, interpreter := c.arg(0, "source"), "python"
	if c.source.language == extract.JavaScript {
		interpreter = "node"
	}
	if c.name == "Function" {
		code = c.arg(len(c.args) - 1)
	}
	return c.execute(c.node, interpreter, code, c.source.language)
}

// deserialize loads a format that can run code, which matters if it came from outside.
func deserialize(c *call) *value {
	t := c.arg(0).origins()
	safe := c.name == "load" && containsAny(c.source.at(c.node).String(), "SafeLoader", "BaseLoader", "FullLoader")
	if !safe && (t.isForeign() || t.has(fact.File) || t.has(fact.Input)) {
		c.emit(c.node, fact.Execute, "pickle", 0, t)
	}
	return c.tainted(c.origins())
}

// loadComputed reports a module whose name or path comes from outside the code.
func (c *call) loadComputed(name *value) {
	t := name.origins()
	if strings.Contains(name.String(), hole) && (t.isForeign() || t.has(fact.File) || t.has(fact.Input) || t.has(fact.Listing)) {
		c.emit(c.node, fact.Execute, "module", 0, t).addContent(name)
	}
}

func importComputed(c *call) *value {
	name := c.arg(0, "name")
	if c.source.language == extract.JavaScript && (isURL(name.String()) || strings.HasPrefix(name.String(), "data:")) {
		code := name
		if isURL(name.text) {
			response, _ := c.send(c.node, name, 0, nil)
			code = c.tainted(response)
		}
		c.emit(c.node, fact.Execute, "node", 0, code.origins())
		return nil
	}
	if c.loadComputed(name); strings.Contains(name.String(), hole) && c.fetchedCode != nil {
		c.emit(c.node, fact.Execute, "module", 0, c.fetchedCode)
	} else if !name.is(text) || strings.Contains(name.text, "/") && len(c.files) > 0 {
		c.executeFile(c.node, c.name, name, extract.Prose)
	}
	if !name.is(text) || name.text == "" {
		return nil
	}
	found := c.importModule(name.text)
	if found != nil && found.api != nil && name.obscured {
		return c.value(value{api: found.api, obscured: true})
	}
	return found
}

func runFile(position int) handler {
	return func(c *call) *value {
		c.loadComputed(c.arg(position))
		c.executeFile(c.node, "python", c.arg(position), c.source.language)
		return nil
	}
}

// runLine runs a command line or a list of words, and returns its output.
func (e *engine) runLine(n *ir.Node, line, stdin *value, throughShell bool) *value {
	outerIn, outerOut := e.stdin, e.stdout
	e.stdin, e.stdout = stdin, &output{}
	defer func() { e.stdin, e.stdout = outerIn, outerOut }()
	switch {
	case throughShell && line.is(list):
		return e.execute(n, "sh", e.joinText(line, e.text(" ")), extract.Shell)
	case throughShell:
		if line.String() == hole {
			e.emit(n, fact.Spawn, effect.Unknown, 0, nil)
		}
		return e.execute(n, "sh", line, extract.Shell)
	case !line.is(list):
		line = e.list(line)
	}
	c := e.newCall(n)
	defer e.endCall()
	c.spread(line)
	return c.runProgram()
}

func (c *call) startProcess(line *value, throughShell bool) *value {
	outer, directory := c.ambient, c.directory
	if c.enabled("detached", "start_new_session") {
		c.ambient |= fact.Detached
	}
	if c.option("stdio").String() == "ignore" || c.keyword("stdout").String() == "/dev/null" && c.keyword("stderr") != nil {
		c.ambient |= fact.Silenced
	}
	if cwd := c.option("cwd"); cwd.is(text) {
		c.directory = cwd.text
	}
	stdin := c.option("input", "stdin")
	if stdin.streamOf(socketStream) != nil {
		c.bridge(c.node, stdin)
	}
	out := c.runLine(c.node, line, stdin, throughShell)
	c.ambient, c.directory = outer, directory
	c.put(c.node, c.keyword("stdout"), out)
	program := line
	if line.is(list) && len(line.items) > 0 {
		program = line.items[0].value
	} else if throughShell {
		line = c.split(line, nil)
	}
	if containsAny(c.name, "output", "Sync") && out.is(text) && c.name != "spawnSync" {
		return out
	}
	return c.callBack(c.value(value{taint: out.origins(), stream: &stream{kind: processStream, target: program, content: line}}))
}

func runShell(c *call) *value { return c.startProcess(c.arg(0, "cmd", "command"), true) }

func runProcess(c *call) *value {
	line := c.arg(0, "args")
	return c.startProcess(line, c.enabled("shell") || c.flag("shell") && !c.disabled("shell") && !line.is(list))
}

// runWithArguments takes a program and then its arguments, in a list or one by one.
func runWithArguments(c *call) *value {
	line := c.list()
	for i, v := range c.args {
		switch {
		case v.is(dict) || v.is(callable):
		case v.is(list) && strings.HasPrefix(c.name, "execv"):
			line = v
		case v.is(list) || i > 0 && !v.is(text):
			c.extend(line, v)
		case i != 1 || !strings.HasPrefix(c.name, "execl"):
			c.push(line, v)
		}
	}
	return c.startProcess(line, c.enabled("shell"))
}

func programName(s string) string {
	s = s[strings.LastIndexAny(s, `/\`)+1:]
	if len(s) > 4 && strings.EqualFold(s[len(s)-4:], ".exe") {
		return strings.ToLower(s[:len(s)-4])
	}
	return s
}

func isShell(program string) bool {
	switch program {
	case "sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "cmd", "powershell", "pwsh":
		return true
	}
	return false
}
