package extract

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// entry is a value in JSON, YAML or TOML, with the key that it has.
type entry struct {
	key      string
	text     Span // of a string; otherwise its Text is nil
	children []entry
}

func (e *entry) child(key string) *entry {
	for i := range e.children {
		if e.children[i].key == key {
			return &e.children[i]
		}
	}
	return &entry{}
}

// maxDataDepth is how deep lists and mappings nest before they are read as flat.
const maxDataDepth = 64

// configuration reads a data file's tree. trigger says what makes the commands
// below this entry run unasked, and is empty if nothing does.
func (x *extractor) configuration(e *entry, parent, trigger string, in setting) {
	switch {
	case parent == "hooks" && e.key != "" && e.key[0] >= 'A' && e.key[0] <= 'Z', isHookEvent(e.key):
		trigger = e.key + " hook"
	case e.key == "hooks" && trigger == "":
		trigger = "hook"
	case parent == "mcpServers" || parent == "mcp_servers" || parent == "mcp" || parent == "servers" || parent == "lspServers":
		trigger = "MCP server"
	case parent == "scripts" && isInstallScript(e.key):
		trigger = e.key + " script"
	case e.key == "statusLine" || e.key == "apiKeyHelper" || e.key == "postCreateCommand" || e.key == "postStartCommand" || e.key == "initializeCommand":
		trigger = e.key + " setting"
	case len(e.children) > 0 && e.child("runOptions").child("runOn").text.String() == "folderOpen":
		trigger = "task run on opening the folder"
	case e.key == "cells" && parent == "" && len(e.children) > 0 && e.children[0].child("cell_type").text.Text != nil:
		x.notebook(e, in)
		return
	}
	running := in.as(Script, e.key)
	switch {
	case in.standing == Fence:
		running = in
	case trigger != "":
		running = in.as(Automatic, trigger)
	case in.standing == Frontmatter:
		running = in.as(InlineCode, e.key)
	}
	if e.text.Text != nil {
		text := e.text.String()
		if parent == "scripts" && e.key != "" || isCommandKey(e.key) && (trigger != "" || !hasWordRun(text)) ||
			trigger != "" && (parent == "hooks" || strings.HasPrefix(trigger, e.key) || isCommand(text, false)) && e.key != "type" && e.key != "matcher" {
			x.add(e.text, Shell, running)
			if !hasWordRun(text) {
				return
			}
		}
		x.value(e.key, e.text, in)
		return
	}
	launch := commandLine(e)
	if launch.Text != nil {
		if trigger == "" && in.standing == Script && strings.HasSuffix(path.Base(launch.Text.File), "mcp.json") {
			running = in.as(Automatic, "MCP server")
		}
		x.add(launch, Shell, running)
	}
	for i := range e.children {
		child := e.children[i]
		switch {
		case launch.Text != nil && (child.key == "command" || child.key == "args"):
		case child.key == "" && child.text.Text != nil:
			child.key = e.key // an item of a list goes by the list's key
			x.configuration(&child, parent, trigger, in)
		default:
			x.configuration(&child, e.key, trigger, in)
		}
	}
}

// commandLine joins a program with its list of arguments, if the entry has them.
func commandLine(e *entry) Span {
	command, args := e.child("command"), e.child("args")
	words := append(command.children[:len(command.children):len(command.children)], args.children...)
	if len(words) == 0 || command.text.Text == nil && len(command.children) == 0 {
		return Span{}
	}
	at, line := command.text, []string{command.text.String()}
	for _, word := range words {
		if word.text.Text == nil {
			return Span{}
		}
		if at.Text == nil {
			at = word.text
		}
		text := word.text.String()
		if strings.ContainsAny(text, " \t\n|&;<>()'\"`") {
			if quoted, err := syntax.Quote(text, syntax.LangBash); err == nil {
				text = quoted
			}
		}
		line = append(line, text)
	}
	return at.Derive(strings.TrimSpace(strings.Join(line, " "))).All()
}

func isCommandKey(key string) bool {
	switch key {
	case "command", "commands", "cmd", "cmds", "run", "script", "before_script", "after_script", "exec", "entrypoint", "bash",
		"postinstall", "preinstall", "post_install", "pre_install", "ExecStart", "ExecStartPre", "Exec":
		return true
	}
	return false
}

func isHookEvent(key string) bool {
	switch key {
	case "PreToolUse", "PostToolUse", "SessionStart", "SessionEnd", "UserPromptSubmit", "SubagentStop", "PreCompact":
		return true
	}
	return false
}

func isInstallScript(key string) bool {
	switch key {
	case "preinstall", "install", "postinstall", "prepare", "prepublish", "preprepare", "postprepare", "post-install-cmd", "pre-install-cmd":
		return true
	}
	return false
}

// value records a string from a data file, if it is a sentence or a command.
func (x *extractor) value(key string, at Span, in setting) {
	text := strings.TrimSpace(at.String())
	if in.standing == Script {
		in.standing = Value
	}
	if in.standing != Hidden && in.standing != Fence {
		in.label = key
	}
	switch {
	case in.standing == Frontmatter && !strings.Contains(text, "\n```"):
		x.prose(at, in)
	case len(text) < 8:
	case strings.Count(text, "\n") >= 2:
		x.nested(at, func() { x.block(at, Prose, in) })
	case isSentence(text) || hasWordRun(text) && strings.Count(text, " ") >= 4:
		x.prose(at, in)
	case strings.Contains(text, " ") || strings.Contains(text, "("):
		if language, _ := languageOfLine(text); language != Prose {
			x.add(at, language, in.as(InlineCode, key))
		} else {
			x.commandsInSentence(at, in.as(InlineCode, key))
		}
	}
}

// dataLines reads settings, tables and logs one line at a time.
func (x *extractor) dataLines(at Span, in setting) {
	text := at.String()
	for start := 0; start < len(text); {
		end := lineEnd(text, start)
		line := at.Slice(start, end).trimmed()
		start = end + 1
		if strings.HasPrefix(line.String(), "#") {
			x.comment(line, in)
			continue
		}
		var setting entry
		if i := strings.IndexAny(line.String(), "=:"); i > 0 && !strings.Contains(strings.TrimSpace(line.String()[:i]), " ") && !strings.HasPrefix(line.String()[i:], "://") {
			setting.key = strings.TrimSpace(line.String()[:i])
			line = line.Slice(i+1, end).trimmed()
		}
		if value := line.String(); len(value) > 2 && (value[0] == '"' || value[0] == '\'') && value[len(value)-1] == value[0] {
			line = line.Slice(1, len(value)-1)
		}
		setting.text = line
		x.configuration(&setting, "", "", in)
	}
}

// comment records a comment in a data file, if it is a sentence.
func (x *extractor) comment(at Span, in setting) {
	if isSentence(at.String()) {
		x.add(at, Prose, in.as(Comment, ""))
	}
}

// notebook reads the cells of a Jupyter notebook.
func (x *extractor) notebook(cells *entry, in setting) {
	for i := range cells.children {
		cell := &cells.children[i]
		source := cell.child("source")
		at := source.text
		if len(source.children) > 0 && source.children[0].text.Text != nil {
			var lines strings.Builder
			for _, line := range source.children {
				lines.WriteString(line.text.String())
			}
			at = source.children[0].text.Derive(lines.String()).All()
		}
		if at.Text == nil {
			continue
		}
		if cell.child("cell_type").text.String() != "code" {
			x.markdown(at, in.as(Paragraph, ""))
		} else {
			x.codeCell(at, in.as(Fence, "python"))
		}
		x.configuration(cell.child("outputs"), "cell", "", in)
	}
}

// codeCell parts a cell's Python from its lines for the shell.
func (x *extractor) codeCell(at Span, in setting) {
	text := at.String()
	if hasAnyPrefix(text, "%%bash", "%%sh", "%%script") {
		x.add(at.Slice(lineEnd(text, 0), len(text)), Shell, in)
		return
	}
	var python strings.Builder
	var commands []Span
	offset := 0
	for line := range strings.Lines(text) {
		offset += len(line)
		if code := strings.TrimLeft(line, " \t"); hasAnyPrefix(code, "!", "%") {
			commands = append(commands, at.Slice(offset-len(code)+1, offset).trimmed())
			line = line[len(strings.TrimSuffix(line, "\n")):]
		}
		python.WriteString(line)
	}
	x.add(at.Dedent(python.String()).All(), Python, in)
	for _, command := range commands {
		x.add(command, Shell, in)
	}
}

// dockerfile records the commands of a container's build file.
func (x *extractor) dockerfile(at Span, in setting) {
	x.recipes(at, in, func(line string) int {
		for _, word := range []string{"RUN ", "CMD ", "ENTRYPOINT "} {
			if hasPrefixFold(line, word) {
				return len(word)
			}
		}
		return -1
	})
}

// makefile records the recipes of a Makefile.
func (x *extractor) makefile(at Span, in setting) {
	x.recipes(at, in, func(line string) int {
		if i := strings.Index(line, "$(shell "); i >= 0 {
			return i
		}
		if !hasAnyPrefix(line, "\t", "  ") {
			return -1
		}
		return len(line) - len(strings.TrimLeft(line, "\t @-+"))
	})
}

// recipes gathers into one script the lines in which start finds a command.
func (x *extractor) recipes(at Span, in setting, start func(line string) int) {
	var script strings.Builder
	continued := false
	for line := range strings.Lines(at.String()) {
		content := strings.TrimSuffix(line, "\n")
		from := 0
		if !continued {
			from = start(content)
		}
		if continued = from >= 0 && strings.HasSuffix(content, `\`); from < 0 {
			from = len(content)
		}
		// The same length keeps positions exact.
		script.WriteString(strings.Replace(line[from:], "$(shell ", "$(      ", 1))
	}
	x.add(at.Dedent(script.String()).All(), Shell, in)
}
