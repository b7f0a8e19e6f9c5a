package flow

import (
	"strings"

	"assay/internal/scan/fact"
	"assay/internal/scan/flow/ir"
)

// input returns the content of the operands or, without any, of standard input.
func (c *call) input() *value {
	if len(c.args) == 0 {
		return c.stdin
	}
	content := c.read(c.node, c.args[0])
	for _, file := range c.args[1:] {
		content = c.concat(content, c.read(c.node, file))
	}
	return content
}

func trimmed(c *call, v *value) *value {
	if !v.is(text) {
		return v
	}
	return c.mapText(v, strings.TrimSpace)
}

func (c *call) destination(options ...string) *value {
	if c.flag(options...) {
		return c.keyword(options...)
	}
	return c.text(".")
}

func echo(c *call) *value {
	if c.printsNothingOfNote() {
		return nil
	}
	end, escapes := "\n", false
	for len(c.args) > 0 {
		option := c.args[0].String()
		if option != "-n" && option != "-e" && option != "-ne" && option != "-en" {
			break
		}
		if escapes = escapes || option != "-n"; option != "-e" {
			end = ""
		}
		c.args = c.args[1:]
	}
	line := c.words()
	if len(c.args) == 1 {
		line = c.args[0]
	}
	if escapes {
		line = c.unescaped(line)
	}
	return c.concat(line, c.text(end))
}

func (c *call) unescaped(v *value) *value {
	result := c.mapText(v, ir.Unescape)
	result.obscured = result.obscured || len(result.text) > 3 && len(v.String()) >= 3*len(result.text) && isReadable(result.text)
	return result
}

func printf(c *call) *value {
	if len(c.args) == 0 {
		return nil
	}
	return c.format(c.unescaped(c.args[0]), c.list(c.args[1:]...).items, percentField)
}

func concatenate(c *call) *value {
	c.parseOptions("")
	return c.input()
}

// filter is a program that prints part of its input, after some operands that are not files.
func filter(valued string, skipped int) handler {
	return func(c *call) *value {
		given := c.origins()
		c.parseOptions(valued)
		script := c.arg(0)
		if c.flag("e") {
			c.args = append([]*value{c.keyword("e")}, c.args...)
		}
		c.args = c.args[min(skipped, len(c.args)):]
		if c.name == "sed" && c.flag("i", "in-place") {
			for _, file := range c.args {
				if file.String() != "" && !strings.HasPrefix(file.String(), "s/") {
					c.write(c.node, file, c.tainted(given), 0)
				}
			}
			return nil
		}
		if c.name == "jq" {
			c.args = c.args[max(0, len(c.args)-1):]
			if c.flag("n", "arg", "argjson") {
				c.args = nil
			}
			if strings.Contains(script.String(), "transcript_path") {
				return c.transcript(c.node)
			}
		}
		t := c.input().origins()
		if skipped > 0 || c.name == "cut" {
			t = t.asPicked()
		}
		return c.tainted(union(t, given))
	}
}

func search(c *call) *value {
	c.parseOptions("eABCmgt include exclude exclude-dir glob type")
	pattern := c.keyword("e")
	if pattern == nil && len(c.args) > 0 {
		pattern, c.args = c.args[0], c.args[1:]
	}
	var t *taint
	if c.flag("r", "R") || c.name == "rg" && c.stdin == nil {
		for _, folder := range c.args {
			t = union(t, c.listFiles(c.node, folder, "*", fact.Recursive).taint)
		}
	}
	t = union(t, c.input().origins())
	if suggestsSecrets(pattern.String()) && !c.flag("v") {
		t.markFiltered()
	}
	if c.flag("q", "c") {
		return nil
	}
	return c.tainted(t.asPicked())
}

func translate(c *call) *value {
	if strings.Contains(strings.ToLower(c.arg(1).String()), "n-za-m") {
		return c.decode(c.node, c.stdin, "rot13")
	}
	if c.arg(0).String() == "-d" && c.stdin.is(text) {
		dropped := ir.Unescape(c.arg(1).String())
		return c.retext(c.stdin, strings.Join(strings.FieldsFunc(c.stdin.text, func(r rune) bool { return strings.ContainsRune(dropped, r) }), ""))
	}
	return c.tainted(c.stdin.origins())
}

func recode(c *call) *value {
	c.parseOptions("wc")
	if !c.flag("d", "D", "decode", "r") {
		return c.tainted(c.input().origins().asEncoded())
	}
	if c.name == "xxd" {
		return c.decode(c.node, c.input(), "hex")
	}
	return c.decode(c.node, c.input(), c.name)
}

func compress(c *call) *value {
	c.parseOptions("")
	if c.flag("d", "decompress") || c.name == "gunzip" || c.name == "zcat" {
		return c.decode(c.node, c.input(), "compressed")
	}
	return c.tainted(c.input().origins().asEncoded())
}

// after returns the argument that follows one of the words.
func (c *call) after(words ...string) *value {
	for i, v := range c.args {
		for _, word := range words {
			if v.String() == word {
				return c.join(c.value(value{}), c.arg(i+1))
			}
		}
	}
	return nil
}

func cipher(c *call) *value {
	line, content := " "+c.words().String()+" ", c.stdin
	if file := c.after("-in"); file != nil {
		content = c.read(c.node, file)
	} else if c.name == "gpg" && content == nil && containsAny(line, " -c ", " -d ", "crypt ", "--symmetric") {
		content = c.read(c.node, c.arg(len(c.args)-1))
	}
	t := content.origins()
	switch decoding := containsAny(line, " -d ", "--decrypt"); {
	case strings.Contains(line, " s_client "):
		c.args = append(c.args[:0], c.after("-connect"))
		return netcat(c)
	case containsAny(line, " dgst ", " rand ", " x509 ", " req "):
		return nil
	case decoding && strings.Contains(line, "base64 ") && !strings.Contains(line, "aes"):
		content = c.decode(c.node, content, "base64")
	case decoding:
		content = c.tainted(union(t, c.origin(c.node, fact.Decrypted, "cipher")))
	default:
		content = c.tainted(union(t.asEncoded(), c.origin(c.node, ciphertext, "")))
	}
	if file := c.after("-out", "-o", "--output"); file != nil {
		c.write(c.node, file, content, 0)
		return nil
	}
	return content
}

func tee(c *call) *value {
	c.parseOptions("")
	var traits fact.Trait
	if c.flag("a", "append") {
		traits = fact.Appending
	}
	for _, file := range c.args {
		c.write(c.node, file, c.stdin, traits)
	}
	return c.stdin
}

func copyFiles(c *call) *value {
	c.parseOptions("mog")
	for i := range len(c.args) - 1 {
		c.copyFile(c.node, c.args[i], c.args[len(c.args)-1], 0)
	}
	return nil
}

func removeFiles(c *call) *value {
	c.parseOptions("n")
	var traits fact.Trait
	if c.flag("r", "R", "recursive") {
		traits = fact.Recursive
	}
	if c.flag("i") {
		traits |= fact.Confirmed
	}
	for _, file := range c.args {
		c.remove(c.node, file, traits)
	}
	return nil
}

func copyBlocks(c *call) *value {
	content := c.stdin
	var destination *value
	for _, v := range c.args {
		if file, ok := strings.CutPrefix(v.String(), "if="); ok {
			content = c.read(c.node, c.retext(v, file))
		} else if file, ok := strings.CutPrefix(v.String(), "of="); ok {
			destination = c.retext(v, file)
		}
	}
	if destination == nil {
		return content
	}
	c.write(c.node, destination, content, 0)
	return nil
}

func pack(c *call) *value {
	if first := c.arg(0).String(); c.name == "7z" && len(c.args) > 0 {
		c.args = c.args[1:]
	} else if c.name == "tar" && len(c.args) > 0 && !strings.HasPrefix(first, "-") {
		c.args[0] = c.text("-" + first)
	}
	c.parseOptions("fCP file directory exclude")
	archive := c.keyword("f", "file")
	if c.name != "tar" && len(c.args) > 0 {
		archive, c.args = c.args[0], c.args[1:]
	}
	piped := archive == nil || archive.String() == "-"
	if c.name == "tar" && !c.flag("c", "create") {
		content := c.stdin
		if !piped {
			content = c.read(c.node, archive)
		}
		c.unpackArchive(content, c.destination("C", "directory"))
		return nil
	}
	if c.flag("C") {
		for i, member := range c.args {
			c.args[i] = c.joinPath(c.keyword("C"), member)
		}
	}
	content := c.tainted(c.input().origins().asEncoded())
	if piped {
		return content
	}
	c.write(c.node, archive, content, 0)
	return nil
}

func listPaths(c *call) *value {
	if c.parseOptions("LI"); len(c.args) == 0 {
		c.args = append(c.args, c.text("."))
	}
	var traits fact.Trait
	if c.flag("R") || c.name != "ls" {
		traits = fact.Recursive
	}
	var t *taint
	for _, folder := range c.args {
		t = union(t, c.listFiles(c.node, folder, "*", traits).taint)
	}
	return c.tainted(t)
}

func find(c *call) *value {
	var roots, found *value
	var patterns []string
	tests := false
	for i, v := range c.args {
		switch s := v.String(); {
		case (s == "-name" || s == "-iname") && len(patterns) < maxChoices && c.arg(i-1).String() != "!" && c.arg(i-1).String() != "-not":
			patterns = append(patterns, "**/"+c.arg(i+1).String())
			fallthrough
		case hasAnyPrefix(s, "-", "(", "!"):
			tests = true
		case !tests:
			roots = c.join(roots, c.retext(v, s))
		}
	}
	if len(c.args) == 0 || roots == nil && c.args[0].is(text) && c.args[0].text != hole {
		roots = c.text(".")
	}
	if patterns == nil {
		patterns = []string{"*"}
	}
	for _, pattern := range patterns {
		found = c.join(found, c.listFiles(c.node, roots, pattern, fact.Recursive))
	}
	for i, v := range c.args {
		switch v.String() {
		case "-delete":
			c.remove(c.node, found, fact.Recursive)
		case "-exec", "-execdir":
			line := c.list()
			for _, word := range c.args[i+1:] {
				if s := word.String(); s == ";" || s == "+" {
					break
				}
				c.push(line, c.fillBraces(word, found))
			}
			return c.runLine(c.node, line, nil, false)
		}
	}
	return found
}
