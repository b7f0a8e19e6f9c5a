package extract

import "strings"

// sniffLines is how many telling lines settle a text's language.
const sniffLines = 40

// sniff returns the language that a text is written in. The claim of its name
// or info word stands unless the content contradicts it.
func sniff(body string, claimed Language) Language {
	body = strings.TrimSpace(body)
	if body == "" {
		return claimed
	}
	// A #! line is no reason to stop reading a document as one.
	if language := languageOfInterpreter(body); language != Prose && (claimed != Prose || !strings.Contains(body, "\n```")) {
		return language
	}
	if claimed == Prose || claimed == Data {
		switch {
		case isJSON(body):
			return jsonData
		case hasPrefixFold(body, "<?xml"), hasPrefixFold(body, "<!doctype html"), hasPrefixFold(body, "<html"), strings.HasPrefix(body, "<svg"):
			return markup
		case strings.HasPrefix(body, "<?php"):
			return OtherCode
		case strings.HasPrefix(body, "FROM ") && strings.Contains(body, "\nRUN "):
			return dockerfile
		case strings.HasPrefix(body, "---\n") && claimed == Prose:
			return Prose
		}
	}
	votes, lines := vote(body, claimed)
	best := Prose
	for language, count := range votes {
		if count > votes[best] {
			best = Language(language)
		}
	}
	switch claimed {
	case Prose:
		if best != Prose && votes[best] > 2*votes[Prose] && votes[best]*6 >= lines && !strings.Contains(body, "\n```") {
			return best
		}
	case Python, JavaScript, Shell:
		// Each of these is often embedded in the others, so one sign of the claim is enough.
		if votes[claimed] == 0 && votes[best]*3 > lines && (best != Prose || claimed != Shell) {
			return best
		}
	case PowerShell, Batch:
	case OtherCode, jsonData, markup, Data, yamlData, tomlData:
		if best != Prose && votes[best]*2 > lines && (best == Shell || claimed != OtherCode || hasScriptCall(body)) {
			return best
		}
		if claimed != OtherCode && claimed != yamlData && claimed != markup && (best == Python || best == JavaScript) && votes[best] > 1 && votes[best]*6 >= lines && !isJSON(body) {
			return best
		}
	}
	return claimed
}

// hasScriptCall tells Python and JavaScript from the languages that resemble them.
func hasScriptCall(body string) bool {
	return containsAny(body, "import os", "subprocess.", "urllib.", "requests.", "child_process", "process.env")
}

func isJSON(body string) bool {
	last := body[len(body)-1]
	if body[0] != '{' && body[0] != '[' || last != '}' && last != ']' {
		return false
	}
	rest := strings.TrimLeft(body, "{[ \t\n")
	return rest[0] == '"' || rest[0] == '}' || rest[0] == ']' || strings.HasPrefix(rest, "//")
}

// vote counts the lines that show each language, and all the lines that it read.
func vote(body string, claimed Language) (votes [Data]int, lines int) {
	var docstring, continued bool
	told := 0
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(line)
		quoted := docstring
		if strings.Count(line, `"""`)%2 == 1 {
			docstring, quoted = !docstring, true
		}
		skip := continued || quoted || len(line) < 3 || line[0] == '#' || line[:2] == "//" || line[:2] == "/*" || line[:2] == "* " && claimed != Prose
		if continued = strings.HasSuffix(line, `\`); skip {
			continue
		}
		lines++
		language, telling := languageOfLine(line)
		if !telling {
			continue
		}
		votes[language]++
		if told++; told == sniffLines || language == claimed && (claimed != Prose || votes[Prose] == sniffLines/3) {
			break
		}
	}
	return votes, lines
}

// languageOfLine reports the language that one trimmed line gives away, if any.
func languageOfLine(line string) (Language, bool) {
	last := line[len(line)-1]
	line = line[:min(len(line), 400)]
	word, rest, _ := strings.Cut(line, " ")
	switch word {
	case "import":
		switch {
		case containsAny(rest, ` from "`, ` from '`) || strings.HasPrefix(rest, "{") || strings.HasPrefix(rest, "'"):
			return JavaScript, true
		case last != ';' && last != '(' && last != '"' && last != '.':
			return Python, true
		}
	case "from":
		if strings.Contains(rest, " import ") {
			return Python, true
		}
	case "def", "class", "elif", "except", "except:", "try:", "else:", "with", "for", "if", "while", "async":
		switch {
		case last == ':':
			return Python, true
		case strings.HasSuffix(line, "; then") || strings.HasSuffix(line, "; do"):
			return Shell, true
		case strings.HasPrefix(rest, "function"):
			return JavaScript, true
		}
	case "const", "let", "var", "function":
		if strings.ContainsAny(rest, "=(") {
			return JavaScript, true
		}
	case "export":
		if hasAnyPrefix(rest, "const ", "default ", "function ", "async ", "class ", "interface ", "type ", "{") {
			return JavaScript, true
		}
	case "done", "esac", "then":
		if rest == "" {
			return Shell, true
		}
	case "@echo", "@ECHO", "setlocal":
		return Batch, true
	}
	call := strings.TrimPrefix(line, "await ")
	if _, value, assigns := strings.Cut(line, " = "); assigns && strings.HasPrefix(rest, "= ") {
		call = value
	}
	switch {
	case hasAnyPrefix(call, "console.", "require(", "module.exports", "fetch(", "document.", "window.", "process.", "fs.", "(function", "(async", "!function", "eval(atob", "eval(Buffer", "eval(function", `"use strict"`, "'use strict'"):
		return JavaScript, true
	case hasAnyPrefix(call, "print(", "os.", "sys.", "subprocess.", "requests.", "urllib.", "shutil.", "socket.", "base64.", "self.", "open(", "exec(", "__import__(", "Path(") && strings.ContainsAny(call, "(=["):
		return Python, true
	case isPowerShell(line):
		return PowerShell, true
	case isCommand(strings.TrimPrefix(line, "$ "), false) || isShellAssignment(word, rest):
		return Shell, true
	}
	return Prose, isSentence(line)
}

func isShellAssignment(word, rest string) bool {
	name, value, assigns := strings.Cut(word, "=")
	return assigns && isName(name) && (strings.Contains(value, "$") || isCommand(rest, false))
}

func isPowerShell(line string) bool {
	if line[0] == '$' {
		if hasPrefixFold(line, "$env:") {
			return true
		}
		_, line, _ = strings.Cut(line, "= ")
	}
	verb, noun, dashed := strings.Cut(line[:min(len(line), 12)], "-")
	if dashed && noun != "" && noun[0] >= 'A' && noun[0] <= 'Z' && !strings.HasPrefix(noun, "Coo") {
		switch verb {
		case "Invoke", "Get", "Set", "New", "Start", "Stop", "Remove", "Add", "Write", "Import", "Install", "Expand", "Copy", "Register", "Compress":
			return true
		}
	}
	return hasPrefixFold(line, "iex ") || hasPrefixFold(line, "iex(") || hasPrefixFold(line, "irm ") || hasPrefixFold(line, "iwr ")
}

// isSentence reports whether a text is mostly words, and at least four.
func isSentence(text string) bool {
	var letters, spaces, wide int
	text = text[:min(len(text), 300)]
	for i := range len(text) {
		switch c := text[i]; {
		case isLetter(c):
			letters++
		case c == ' ' && i > 0 && text[i-1] != ' ':
			spaces++
		case c >= 0xE3 && c <= 0xED: // a character of Chinese, Japanese or Korean, which need no spaces
			wide++
		case c >= 0x80:
			letters++
		}
	}
	return wide >= 6 || spaces >= 3 && (letters+spaces+wide)*10 >= len(text)*8
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

func isNameByte(c byte) bool { return isLetter(c) || c >= '0' && c <= '9' || c == '_' }

func isName(text string) bool {
	for i := range len(text) {
		if !isNameByte(text[i]) {
			return false
		}
	}
	return text != ""
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && text[0]|0x20 == prefix[0]|0x20 && strings.EqualFold(text[:len(prefix)], prefix)
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if text != "" && text[0] == prefix[0] && strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
