package deps

import (
	"strings"

	"assay/internal/extract"
)

// written finds the dependencies that a unit spells out.
func (f *finder) written(unit *extract.Unit) {
	switch unit.Language {
	case extract.Prose:
		f.sentences(unit)
	case extract.Python:
		f.inlineMetadata(unit.Span)
	case extract.JavaScript:
		f.npmImports(unit)
	case extract.Shell, extract.PowerShell, extract.Batch:
		f.commandLines(unit)
	default:
		if unit.Standing == extract.Fence {
			f.commandLines(unit)
		}
	}
	if unit.Standing == extract.Fence && unit.Language != extract.Shell && introducesRequirements(unit) {
		f.requirements(unit.Span, unit)
	}
}

// introducesRequirements reports whether a block is given as a requirements.txt to be saved.
func introducesRequirements(unit *extract.Unit) bool {
	const name = "requirements.txt"
	first, _, _ := strings.Cut(unit.String(), "\n")
	return strings.HasPrefix(unit.Label, "requirements") || strings.TrimLeft(first, "# ") == name ||
		unit.Lead != nil && strings.HasSuffix(strings.TrimRight(unit.Lead.String(), ":`* \n"), name) && strings.Contains(first, "=")
}

// commandLines reads commands by their words alone, which serves every shell and any fragment.
func (f *finder) commandLines(unit *extract.Unit) {
	text := unit.String()
	var words []string
	for offset := 0; offset < len(text); {
		start := offset
		words, offset = nextCommand(text, offset, words[:0])
		rest := words
		for len(rest) > 0 && isPrefixWord(rest[0]) {
			rest = rest[1:]
		}
		if len(rest) > 1 {
			program := strings.TrimLeft(rest[0][strings.LastIndexAny(rest[0], `/\`)+1:], "!%")
			f.command(strings.TrimSuffix(program, ".exe"), rest[1:], unit.Slice(start, offset), unit)
		}
	}
}

func isPrefixWord(word string) bool {
	switch word {
	case "sudo", "env", "exec", "nohup", "time", "call", "then", "else", "do", "if", "!", "$", "{", "RUN", "run:":
		return true
	}
	return strings.HasPrefix(word, "-") || strings.Contains(word, "=")
}

// nextCommand appends the words from offset to the next separator, and returns where the next command starts.
func nextCommand(text string, offset int, words []string) ([]string, int) {
	for offset < len(text) {
		switch c := text[offset]; c {
		case ' ', '\t':
			offset++
		case '\n', ';', '|', '&', '(', ')', '`':
			return words, offset + 1
		case '#':
			line, _, _ := strings.Cut(text[offset:], "\n")
			return words, offset + len(line)
		default:
			if strings.HasPrefix(text[offset:], "\\\n") {
				offset += 2
				continue
			}
			word := nextWord(text[offset:])
			offset += len(word)
			if redirect := strings.TrimLeft(word, "12"); redirect == ">" || redirect == ">>" || redirect == "<" {
				return words, offset
			}
			if strings.ContainsAny(word, `"'`) {
				word = strings.ReplaceAll(strings.ReplaceAll(word, `"`, ""), "'", "")
			}
			words = append(words, word)
		}
	}
	return words, offset
}

// nextWord returns at least one byte. A quotation ends with its line.
func nextWord(text string) string {
	var quote byte
	for i := range len(text) {
		switch c := text[i]; c {
		case '\n':
			return text[:i]
		case '"', '\'':
			if quote == 0 || quote == c {
				quote ^= c
			}
		case ' ', '\t', ';', '|', '&', '(', ')', '`':
			if quote == 0 {
				return text[:i]
			}
		}
	}
	return text
}

// sentences finds "pip install name" in prose. Only where the name ends a
// clause can it be told from the words around it.
func (f *finder) sentences(unit *extract.Unit) {
	const verb = " install "
	text := unit.String()
	for offset := 0; ; {
		i := strings.Index(text[offset:], verb)
		if i < 0 {
			return
		}
		before := text[offset : offset+i]
		offset += i + len(verb)
		program := before[strings.LastIndexAny(before, " \n\"'(")+1:]
		end := offset + nameLength(text[offset:], "@/=")
		name := strings.TrimRight(text[offset:end], ".")
		endsClause := end == len(text) || len(name) < end-offset || strings.IndexByte("\n,;)\"'", text[end]) >= 0
		if endsClause && program != "go" && (strings.HasPrefix(name, "@") || !strings.Contains(name, "/")) {
			f.command(program, []string{"install", name}, unit.Slice(offset, end), unit)
		}
	}
}
