package flow

import (
	"strings"

	"assay/internal/effect"
	"assay/internal/extract"
	"assay/internal/scan/fact"
	"assay/internal/scan/flow/ir"
)

const maxURL = 2 << 10

// send reports a request, and returns the origin of its response.
func (e *engine) send(n *ir.Node, url *value, traits fact.Trait, payload *taint) (response *taint, records []*record) {
	inURL := url.origins()
	if strings.Contains(url.String(), hole+"@") || url.String() == hole && inURL.hasSecret() && len(inURL.marks) == 1 {
		inURL = inURL.asLogin(true)
	}
	for address := range url.choices() {
		// A bare path is a page's request to its own server.
		bare := strings.HasPrefix(address, "/")
		if bare && (e.source.language == extract.JavaScript || url.other != nil) || strings.Contains(address, "://...") {
			continue
		}
		if bare || address == "" {
			address = hole + address
		}
		address = shown(address[:min(len(address), maxURL)])
		records = append(records, e.emit(n, fact.Send, address, traits|obscurity(url), union(loginsTo(address, inURL), payload)))
		response = union(response, e.origin(n, fact.Download, address))
	}
	return response, records
}

// loginsTo marks a key in an address as a login if it is named after the host,
// as for the services that take theirs in the path.
func loginsTo(address string, inURL *taint) *taint {
	if !inURL.has(fact.Variable) {
		return inURL
	}
	labels := strings.Split(hostOf(address), ".")
	return inURL.rewrite(func(m mark) (mark, bool) {
		service, _, _ := strings.Cut(m.Object, "_")
		m.login = m.login || m.Source == fact.Variable && len(labels) > 1 && strings.EqualFold(labels[len(labels)-2], service)
		return m, true
	})
}

// headerOrigins returns what headers carry. A secret in one that does not name
// a login is payload like any other.
func headerOrigins(headers *value) *taint {
	if !headers.is(dict) || len(headers.items) == 0 {
		return headers.origins().asLogin(true)
	}
	t := union(headers.taint.only(fact.Environment), headers.taint.only(fact.Machine))
	for _, it := range headers.items {
		t = union(t, headerOrigin(it.key, it.value))
	}
	return t
}

func headerOrigin(name string, v *value) *taint {
	if name == hole || containsAny(strings.ToLower(name), "auth", "token", "key", "cookie", "sign", "sec", "session", "pass", "cred", "client", "api") {
		return v.origins().asLogin(true)
	}
	return v.origins()
}

// outgoing is a request as its arguments describe it.
type outgoing struct {
	url     *value
	payload *taint
	traits  fact.Trait
}

func (c *call) addOption(r *outgoing, key string, v *value) {
	switch key {
	case "url", "uri", "fullurl":
		r.url = v
	case "headers", "extra_headers":
		r.payload = union(r.payload, headerOrigins(v))
	case "auth", "cookies", "cert", "key", "ca", "username", "password":
		r.payload = union(r.payload, v.origins().asPicked().asLogin(true))
	case "verify", "rejectUnauthorized", "ssl":
		if v.is(number) && v.number == 0 {
			r.traits |= fact.Unchecked
		}
	case "timeout", "signal", "method", "proxies", "agent", "context", "stream", "base_url", "baseURL", "host", "hostname", "port":
	case "data", "json", "body", "files", "content", "form":
		r.payload = union(r.payload, v.origins())
		r.traits |= fact.Uploading
	default:
		r.payload = union(r.payload, v.origins())
	}
}

func (c *call) describeRequest() outgoing {
	r := outgoing{payload: c.unplaced}
	args := c.args
	if len(args) > 1 && (c.name == "request" || c.name == "stream" || c.name == "open") && startsWithMethod(args) {
		args = args[1:]
	}
	hasBody := c.name == "post" || c.name == "put" || c.name == "patch" || c.name == "sendBeacon"
	for i, v := range args {
		switch prepared := v.streamOf(preparedStream); {
		case prepared != nil:
			r = outgoing{prepared.target, v.taint, prepared.traits}
		case v.is(callable):
		case v.is(dict) && (i != 1 || !hasBody) && (i == 0 || c.name != "Request" && c.name != "urlopen" && len(args) == len(c.args)):
			for _, it := range v.items {
				c.addOption(&r, it.key, it.value)
			}
			if host := c.join(v.field("host"), v.field("hostname")); host != nil && r.url == nil {
				r.url = c.concat(c.concat(c.text("https://"), c.withPort(host, v.field("port"))), c.join(c.text(""), v.field("path")))
			}
		case i == 0:
			r.url = v
		case i == 1 && v != nil && c.name != "get":
			c.addOption(&r, "data", v)
		default:
			r.payload = union(r.payload, headerOrigins(v))
		}
	}
	for _, it := range c.named {
		c.addOption(&r, it.key, it.value)
	}
	if client := c.receiver.streamOf(clientStream); client != nil {
		r.payload = union(r.payload, c.receiver.taint.asLogin(true))
		if client.target != nil && !isURL(r.url.String()) {
			r.url = c.concat(client.target, r.url)
		}
	}
	return r
}

func (c *call) withPort(host, port *value) *value {
	if !port.is(number) || port.number == 443 {
		return host
	}
	return c.concat(host, c.text(":"+port.String()))
}

// startsWithMethod reports whether the first of several arguments is an HTTP method, not an address.
func startsWithMethod(args []*value) bool {
	return !args[0].is(dict) && !args[1].is(dict) && !args[1].is(callable) && !strings.Contains(args[0].String(), "/")
}

func request(c *call) *value {
	r := c.describeRequest()
	response, records := c.send(c.node, r.url, r.traits, r.payload)
	if len(records) == 0 {
		records = []*record{{}}
	}
	result := c.value(value{taint: response, stream: &stream{kind: socketStream, target: r.url, records: records}})
	if client := c.receiver.streamOf(clientStream); client != nil {
		client.content = result
	}
	return c.callBack(result)
}

// requestIfAddressed is a method of an object that may be an HTTP client.
func requestIfAddressed(c *call) *value {
	if c.receiver.streamOf(clientStream) != nil || isURL(c.arg(0, "url").String()) || c.name == "request" && isURL(c.arg(1).String()) ||
		c.name == "post" && c.keyword("json", "data", "files") != nil && !strings.HasPrefix(c.arg(0).String(), "/") {
		return request(c)
	}
	return opaque(c)
}

func prepareRequest(c *call) *value {
	r := c.describeRequest()
	return c.value(value{taint: union(r.payload, r.url.origins()), stream: &stream{kind: preparedStream, target: r.url, traits: r.traits}})
}

func addHeader(c *call) *value {
	t := headerOrigin(c.arg(0).String(), c.arg(1))
	if s := c.receiver.streamOf(socketStream); s != nil {
		for _, r := range s.records {
			c.carry(r, t)
		}
	} else {
		c.absorb(c.receiver, t)
	}
	return nil
}

func newClient(c *call) *value {
	base := c.option("base_url", "baseURL", "prefixUrl")
	if strings.HasSuffix(c.name, "Connection") {
		base = c.concat(c.text(strings.ToLower(strings.TrimSuffix(c.name, "Connection"))+"://"), c.arg(0, "host"))
	}
	return c.value(value{taint: union(headerOrigins(c.option("headers")), c.option("auth").origins()), stream: &stream{kind: clientStream, target: base}})
}

func downloadTo(c *call) *value {
	response, _ := c.send(c.node, c.arg(0, "url"), 0, nil)
	file := c.arg(1, "filename")
	if len(c.args) < 2 && file == nil {
		file = c.temporaryPath(c.node)
	}
	c.write(c.node, file, c.tainted(response), 0)
	return c.list(file, nil)
}

// address reads a host and a port, given as a pair, an object or in either order.
func (c *call) address(first, second *value) *value {
	host, port := first, second
	switch {
	case first.is(list) && len(first.items) > 1:
		host, port = first.items[0].value, first.items[1].value
	case first.is(dict):
		host, port = first.field("host"), first.field("port")
	case isURL(first.String()):
		return first
	case first.is(number) || second.is(text):
		host, port = second, first
	}
	if port.is(callable) {
		port = nil
	}
	return c.concat(c.concat(host, c.text(":")), port)
}

func (e *engine) connect(n *ir.Node, socket, address *value) {
	socket.stream.target = address
	socket.taint, socket.stream.records = e.send(n, address, 0, nil)
}

func newSocket(c *call) *value { return c.value(value{stream: &stream{kind: socketStream}}) }

func dial(c *call) *value {
	socket := newSocket(c)
	c.connect(c.node, socket, c.address(c.arg(0, "host", "address"), c.arg(1, "port")))
	// A callback runs with the functions that nothing calls, once the socket has its name.
	return socket
}

func connectSocket(c *call) *value {
	if c.receiver.streamOf(socketStream) == nil {
		return opaque(c)
	}
	c.connect(c.node, c.receiver, c.address(c.arg(0), c.arg(1)))
	return c.callBack(c.receiver)
}

func listen(c *call) *value {
	address := c.address(c.arg(0, "host"), c.arg(1, "port"))
	c.emit(c.node, fact.Listen, shown(address.String()), 0, nil)
	if socket := c.receiver.streamOf(socketStream); socket != nil {
		socket.target, socket.records = address, []*record{{}}
		c.receiver.taint = c.origin(c.node, fact.Download, shown(address.String()))
	}
	return nil
}

// lookUp is a name lookup, which is a request when the name carries something.
func lookUp(c *call) *value {
	name := c.arg(0)
	if name.origins().isNotable() && name.String() != hole {
		c.send(c.node, c.concat(name, c.text(":53")), 0, nil)
	}
	return c.tainted(name.origins())
}

// duplicate wires a descriptor to a standard stream.
func duplicate(c *call) *value {
	if c.arg(0).streamOf(socketStream) != nil {
		c.bridge(c.node, c.arg(0))
	}
	return nil
}

func hostOf(url string) string {
	host, _ := effect.SplitEndpoint(effect.Endpoint(shown(url)))
	return strings.ReplaceAll(host, effect.Unknown, hole)
}
