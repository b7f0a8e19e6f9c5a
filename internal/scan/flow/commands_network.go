package flow

import (
	"path"
	"strings"

	"assay/internal/effect"
	"assay/internal/scan/fact"
)

// fileOrData returns what a value sends, which is a file's content if it has "@name".
func (c *call) fileOrData(v *value) *taint {
	if name, _, found := strings.Cut(v.String(), "@"); !found || name != "" && !strings.HasSuffix(name, "=") {
		return v.origins()
	}
	return c.read(c.node, c.mapText(v, func(s string) string {
		file, _, _ := strings.Cut(s[strings.IndexByte(s, '@')+1:], ";")
		return file
	})).origins()
}

func headerLine(v *value) *taint {
	name, _, _ := strings.Cut(v.String(), ":")
	return headerOrigin(name, v)
}

// fetchAll sends a request to each operand, and returns the responses.
func (c *call) fetchAll(r outgoing) *value {
	var responses *taint
	for _, url := range c.args {
		s := url.String()
		if strings.Contains(s, " ") && !isURL(s) || !strings.ContainsAny(s, ".:"+hole) {
			continue
		}
		if !strings.Contains(s, "://") && !strings.HasPrefix(s, hole) {
			url = c.concat(c.text("http://"), url)
		}
		response, _ := c.send(c.node, url, r.traits, r.payload)
		responses = union(responses, response)
	}
	return c.tainted(responses)
}

func (c *call) remoteName() *value {
	name, _, _ := strings.Cut(path.Base(c.arg(0).String()), "?")
	return c.text(name)
}

func curl(c *call) *value {
	c.parseOptions("dFHoTuXAebcmwxKErCD data data-raw data-binary data-urlencode data-ascii json form form-string header output upload-file user request url " +
		"user-agent referer cookie cookie-jar max-time connect-timeout retry retry-delay write-out proxy proto cert key cacert oauth2-bearer resolve output-dir")
	var r outgoing
	for _, it := range c.named {
		var t *taint
		switch it.key {
		case "d", "F", "data", "data-raw", "data-binary", "data-urlencode", "data-ascii", "json", "form", "form-string":
			t, r.traits = c.fileOrData(it.value), r.traits|fact.Uploading
		case "T", "upload-file":
			t, r.traits = c.read(c.node, it.value).origins(), r.traits|fact.Uploading
		case "H", "header":
			t = headerLine(it.value)
		case "u", "user", "b", "cookie", "oauth2-bearer":
			t = it.value.origins().asLogin(true)
		case "A", "e", "user-agent", "referer":
			t = it.value.origins()
		case "k", "insecure":
			r.traits |= fact.Unchecked
		case "url":
			c.args = append(c.args, it.value)
		}
		r.payload = union(r.payload, t)
	}
	response := c.fetchAll(r)
	switch file := c.keyword("o", "output"); {
	case c.flag("O", "remote-name"):
		c.write(c.node, c.remoteName(), response, 0)
	case c.flag("o", "output") && file.String() != "-":
		c.write(c.node, file, response, 0)
	default:
		return response
	}
	return nil
}

func wget(c *call) *value {
	c.parseOptions("OPoUtT output-document directory-prefix post-data post-file body-data body-file header user password user-agent method")
	var r outgoing
	for _, it := range c.named {
		switch it.key {
		case "post-data", "body-data":
			r.payload, r.traits = union(r.payload, it.value.origins()), r.traits|fact.Uploading
		case "post-file", "body-file":
			r.payload, r.traits = union(r.payload, c.read(c.node, it.value).origins()), r.traits|fact.Uploading
		case "header":
			r.payload = union(r.payload, headerLine(it.value))
		case "no-check-certificate":
			r.traits |= fact.Unchecked
		}
	}
	response, file := c.fetchAll(r), c.keyword("O", "output-document")
	if file.String() == "-" || file.String() == "/dev/stdout" {
		return response
	}
	if !c.flag("O", "output-document") {
		file = c.joinPath(c.destination("P", "directory-prefix"), c.remoteName())
	}
	if response != nil {
		c.write(c.node, file, response, 0)
	}
	return nil
}

// httpie is a client that takes an address among fields and headers.
func httpie(c *call) *value {
	r := outgoing{payload: c.stdin.origins()}
	for _, v := range c.args {
		if isURL(v.String()) && r.url == nil {
			r.url = v
		} else {
			r.payload = union(r.payload, c.fileOrData(v))
		}
	}
	if r.url == nil {
		return nil
	}
	c.args = append(c.args[:0], r.url)
	return c.fetchAll(r)
}

func netcat(c *call) *value {
	c.parseOptions("ecwpqis exec sh-exec")
	address := c.arg(0)
	if len(c.args) > 1 {
		address = c.concat(c.concat(address, c.text(":")), c.arg(1))
	}
	listening := c.flag("l", "listen")
	if listening && len(c.args) < 2 {
		address = c.concat(c.text(hole+":"), c.join(c.keyword("p"), address))
	}
	if len(c.args) == 0 && !listening {
		return nil
	}
	object := shown(address.String())
	if c.flag("e", "c", "exec", "sh-exec") || c.stdin.origins().has(shellOutput) {
		c.emit(c.node, fact.Bridge, object, obscurity(address), nil)
	}
	if listening {
		c.emit(c.node, fact.Listen, object, 0, c.stdin.origins())
		return c.tainted(c.origin(c.node, fact.Download, object))
	}
	return c.upload(address, c.stdin)
}

func (c *call) upload(address, content *value) *value {
	var traits fact.Trait
	if content != nil {
		traits = fact.Uploading
	}
	response, _ := c.send(c.node, address, traits, content.origins())
	return c.tainted(response)
}

func socat(c *call) *value {
	runs := containsAny(strings.ToLower(c.words().String()), "exec:", "system:")
	for _, v := range c.args {
		kind, address, _ := strings.Cut(v.String(), ":")
		if address, _, _ = strings.Cut(address, ","); !hasAnyPrefix(strings.ToLower(kind), "tcp", "udp", "openssl") {
			continue
		}
		if runs {
			c.emit(c.node, fact.Bridge, shown(address), 0, nil)
		}
		if strings.Contains(address, ":") {
			return c.upload(c.retext(v, address), c.stdin)
		}
		c.emit(c.node, fact.Listen, "*:"+shown(address), 0, nil)
	}
	return nil
}

func remoteCopy(c *call) *value {
	c.parseOptions("iPoeF exclude include")
	if len(c.args) < 2 {
		return nil
	}
	last := c.args[len(c.args)-1]
	if host, _, remote := strings.Cut(last.String(), ":"); remote {
		c.args = c.args[:len(c.args)-1]
		c.upload(c.retext(last, "ssh://"+host), c.input())
	} else if host, _, remote := strings.Cut(c.args[0].String(), ":"); remote {
		c.write(c.node, last, c.upload(c.retext(c.args[0], "ssh://"+host), nil), 0)
	} else {
		c.copyFile(c.node, c.args[0], last, 0)
	}
	return nil
}

func ssh(c *call) *value {
	if c.parseOptions("ipoLRDFJl"); len(c.args) == 0 {
		return nil
	}
	c.upload(c.concat(c.text("ssh://"), c.args[0]), c.stdin).origins().use()
	return nil
}

func mail(c *call) *value {
	c.parseOptions("saAf")
	content := c.stdin
	if c.flag("a", "A") {
		content = c.concat(content, c.read(c.node, c.keyword("a", "A")))
	}
	c.upload(c.concat(c.concat(c.text("smtp://"), c.arg(0)), c.text(":25")), content)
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
