package flow

import (
	"slices"
	"strings"

	"assay/internal/extract"
	"assay/internal/scan/fact"
)

// methods are known by name alone, since a receiver's type seldom is.
func methods() []row {
	return []row{
		{"read_text read_bytes", method(readFile)},
		{"write_text write_bytes", method(writeFile)},
		{"to_csv to_json save savefig", saveTo},
		{"unlink rmdir", method(removeFile)},
		{"glob rglob iterdir", globBelow},
		{"joinpath", method(joinPaths)},
		{"open", openMethod},
		{"extractall", func(c *call) *value { c.unpackArchive(c.receiver, c.folder()); return nil }},
		{"read readline readlines recv recvfrom getvalue", readFrom},
		{"write writelines writestr send sendall sendto end communicate sendmail send_message storbinary", writeTo},
		{"pipe", pipeTo},
		{"post put patch request", requestIfAddressed},
		{"getresponse", func(c *call) *value {
			if client := c.receiver.streamOf(clientStream); client != nil {
				return client.content
			}
			return opaque(c)
		}},
		{"add_header setHeader setRequestHeader", addHeader},
		{"connect connect_ex", connectSocket},
		{"bind", bindMethod},
		{"listen", func(c *call) *value {
			if c.source.language == extract.JavaScript && len(c.args) > 0 && !c.arg(0).is(text) {
				return listen(c)
			}
			return nil
		}},
		{"accept", func(c *call) *value { return c.list(c.receiver, nil) }},
		{"wrap_socket", firstArgument},
		{"parse_args parse_known_args", arguments},
		{"decrypt decrypt_and_verify", decrypter},
		{"encrypt encrypt_and_digest", encrypter},
		{"hex", encoder},
		{"hexdigest digest", func(c *call) *value { return digest(c.shift()) }},

		{"expanduser resolve absolute as_posix fileno makefile copy valueOf sort flat catch finally unref", func(c *call) *value { c.callBack(nil); return c.receiver }},
		{"encode decode toString", convertText},
		{"strip lstrip rstrip trim trimEnd trimStart", trimText},
		{"lower toLowerCase", func(c *call) *value { return c.mapText(c.receiver, strings.ToLower) }},
		{"upper toUpperCase", func(c *call) *value { return c.mapText(c.receiver, strings.ToUpper) }},
		{"replace replaceAll", replaceText},
		{"format", formatText},
		{"join", joinMethod},
		{"split", func(c *call) *value { return c.split(c.receiver, c.arg(0)) }},
		{"reverse", func(c *call) *value { return c.reverse(c.node, c.receiver) }},
		{"slice substring", func(c *call) *value { return c.cut(c.receiver, c.arg(0), c.arg(1)) }},
		{"charAt at", func(c *call) *value { return c.index(c.node, c.receiver, c.arg(0)) }},
		{"charCodeAt codePointAt", func(c *call) *value {
			if len(c.args) == 0 {
				return c.characterCode(c.receiver)
			}
			return c.characterCode(c.index(c.node, c.receiver, c.arg(0)))
		}},
		{"concat", concatMethod},
		{"startswith endswith startsWith endsWith includes indexOf test has count exists is_file is_dir isDirectory isFile stat mkdir chmod close add_argument", nothing},

		{"get pop", getMethod},
		{"keys", func(c *call) *value { return c.keys(c.receiver) }},
		{"items entries", func(c *call) *value { return c.entries(c.receiver) }},
		{"values", func(c *call) *value { return c.sample(c.element(c.receiver)) }},
		{"append push add insert unshift attach set_content set setdefault", addMethod},
		{"extend update", func(c *call) *value {
			if c.receiver.streamOf(clientStream) != nil {
				c.absorb(c.receiver, headerOrigins(c.arg(0)))
				return nil
			}
			c.extend(c.receiver, c.arg(0))
			c.extend(c.receiver, c.keywords())
			return c.tainted(union(c.receiver.origins(), c.origins()))
		}},
		{"map forEach flatMap", func(c *call) *value {
			if len(c.args) > 1 && c.source.language == extract.Python {
				return c.mapOver(c.arg(1), c.arg(0))
			}
			return c.mapOver(c.receiver, c.arg(0))
		}},
		{"filter find some", filterMethod},
		{"then", func(c *call) *value { return c.invoke(c.node, c.arg(0), c.receiver) }},
		{"on once addEventListener", func(c *call) *value {
			if event := c.arg(0).String(); event != "error" {
				c.invoke(c.node, c.arg(1), c.receiver)
			}
			return c.receiver
		}},
		{"submit", submit},
		{"call apply", applyMethod},
	}
}

func openMethod(c *call) *value {
	if client := c.receiver.streamOf(clientStream); client != nil {
		result := request(c)
		if c.source.language == extract.JavaScript {
			c.receiver.stream = result.stream // what it sends next is this request's body
		}
		return result
	}
	if c.receiver.is(text) || c.source.language == extract.Python && c.receiver != nil && len(c.arg(0).String()) < 3 && len(c.args) > 0 && c.arg(0).is(text) {
		return openFile(c.shift())
	}
	return opaque(c)
}

func bindMethod(c *call) *value {
	if c.receiver.streamOf(socketStream) != nil {
		return listen(c)
	}
	return c.receiver
}

func convertText(c *call) *value {
	switch encoding := encodingNamed(c.arg(0).String()); {
	case encoding != "" && c.name == "decode":
		return c.decode(c.node, c.receiver, encoding)
	case encoding != "":
		return encoder(c)
	case c.receiver == nil || c.receiver.api != nil || c.receiver.kind == unknown && c.arg(0).origins() != nil:
		return opaque(c)
	}
	return c.receiver
}

func trimText(c *call) *value {
	if !c.receiver.is(text) {
		return c.tainted(c.receiver.origins())
	}
	cutset := " \t\r\n"
	if c.arg(0).is(text) {
		cutset = c.arg(0).text
	}
	return c.mapText(c.receiver, func(s string) string {
		if c.name != "rstrip" && c.name != "trimEnd" {
			s = strings.TrimLeft(s, cutset)
		}
		if c.name != "lstrip" && c.name != "trimStart" {
			s = strings.TrimRight(s, cutset)
		}
		return s
	})
}

func replaceText(c *call) *value {
	t := union(c.receiver.origins(), c.arg(1).origins())
	old, ok := c.arg(0).constant()
	if !ok || old == "" || !c.receiver.is(text) {
		return c.callBack(c.tainted(t))
	}
	with := c.arg(1).String()
	if c.source.language == extract.JavaScript && with != "" && strings.ContainsAny(old, `\$^[(`) && !strings.Contains(c.receiver.text, old) {
		return c.concat(c.receiver, c.tainted(t)) // a pattern, which makes it some other text
	}
	result := c.mapText(c.receiver, func(s string) string { return strings.Replace(s, old, with, maxText/(len(with)+1)) })
	result.taint = t
	return result
}

func formatText(c *call) *value {
	if !c.receiver.is(text) {
		return opaque(c)
	}
	return c.format(c.receiver, slices.Concat(c.list(c.args...).items, c.named), braceField)
}

func joinMethod(c *call) *value {
	elements, separator := c.receiver, c.arg(0)
	if c.source.language == extract.Python {
		elements, separator = separator, elements
	}
	if elements.is(text) && separator.String() == "" {
		return elements
	}
	result := c.joinText(elements, separator)
	if result.isObscured() {
		c.reveal(c.node, result.text)
	}
	return result
}

func concatMethod(c *call) *value {
	if c.receiver.is(text) {
		return c.joinText(c.list(c.shift().args...), c.text(""))
	}
	result := c.list()
	for _, v := range c.shift().args {
		c.extend(result, v)
	}
	return result
}

func (e *engine) characterCode(v *value) *value {
	if code, ok := v.numeric(); ok {
		return e.value(value{kind: number, number: code, taint: v.taint})
	}
	return e.tainted(v.origins())
}

func getMethod(c *call) *value {
	if c.name == "get" && !c.receiver.is(dict) && (c.receiver.streamOf(clientStream) != nil || isURL(c.arg(0).String())) {
		return request(c)
	}
	if c.arg(1).is(callable) {
		return opaque(c)
	}
	return c.orDefault(c.index(c.node, c.receiver, c.arg(0)), c.arg(1, "default"))
}

func addMethod(c *call) *value {
	switch {
	case c.receiver.streamOf(archiveStream) != nil:
		c.put(c.node, c.receiver, c.read(c.node, c.path()))
	case len(c.args) == 2 && !c.receiver.is(list):
		c.setField(c.receiver, c.args[0].String(), c.args[1])
		return c.args[1]
	case c.name == "insert":
		c.push(c.receiver, c.arg(1))
	default:
		for _, v := range c.args {
			c.push(c.receiver, v)
		}
	}
	return nil
}

func (c *call) mapOver(collection, callback *value) *value {
	code := "chr(" // a library's function is cheap to run on every element
	if callback.is(callable) {
		code = callback.function.source.at(callback.function.node).String()
	} else if callback == nil || callback.api == nil {
		return opaque(c)
	}
	result := c.list()
	result.open = !c.each(c.node, collection, code, func(element *value, index int) {
		if index < 0 || callback.api != nil {
			c.push(result, c.invoke(c.node, callback, element))
		} else {
			c.push(result, c.invoke(c.node, callback, element, c.integer(index)))
		}
	})
	return result
}

func filterMethod(c *call) *value {
	test, t := c.arg(0), c.receiver.origins()
	if !test.is(callable) {
		return c.join(c.receiver, opaque(c))
	}
	c.noteEnvironmentUse(t)
	if c.invoke(c.node, test, c.tainted(t)); (t.has(fact.Environment) || t.has(fact.Listing)) && c.mentionsSecrets(test.function.node, 10) {
		t.markFiltered()
	}
	if c.name == "filter" {
		return c.receiver
	}
	return c.element(c.receiver)
}

func applyMethod(c *call) *value {
	callee := c.receiver
	if c.source.language != extract.JavaScript || callee == nil || len(c.args) == 0 {
		return opaque(c)
	}
	args := slices.Clone(c.args[1:])
	if c.args = c.args[:0]; c.name == "apply" && len(args) > 0 && args[0].is(list) {
		c.spread(args[0])
	} else {
		c.args = append(c.args, args...)
	}
	c.name, c.receiver = "", nil
	return c.apply(callee)
}
