package flow

import (
	"assay/internal/scan/fact"
	"assay/internal/scan/flow/ir"
)

type streamKind uint8

const (
	fileStream      streamKind = iota
	archiveStream              // target is the file's stream
	memoryStream               // a buffer
	consoleStream              // standard output
	socketStream               // a socket, or a request whose body is still to be written
	clientStream               // an HTTP client; target is its base address, if any
	addressedStream            // an unknown library's object that was given a URL, its target
	preparedStream             // a request that has not been sent
	processStream              // a running program; target is its command line
	partialStream              // a function with some arguments given; content is their list and their keywords
	promiseStream              // a promise's resolve function; target is the promise
)

// stream is something open, which later calls read from or write to.
type stream struct {
	kind   streamKind
	target *value
	// content is what a file holds, or what is to be sent with every request.
	content *value
	traits  fact.Trait
	// records are the facts of its opening, to which what is written is added.
	records []*record
}

func (v *value) streamOf(kind streamKind) *stream {
	if v == nil || v.stream == nil || v.stream.kind != kind {
		return nil
	}
	return v.stream
}

// put writes data to whatever the destination is.
func (e *engine) put(n *ir.Node, destination, data *value) {
	if destination == nil || destination.stream == nil {
		e.absorb(destination, data.origins())
		return
	}
	switch s := destination.stream; s.kind {
	case consoleStream:
		e.show(n, data)
	case fileStream:
		for _, r := range s.records {
			e.fill(n, r, s.target, data, true)
		}
	case archiveStream:
		e.put(n, s.target, e.tainted(data.origins().asEncoded()))
	case socketStream:
		if data.streamOf(processStream) != nil && isShell(programName(data.stream.target.String())) {
			e.bridge(n, destination)
		}
		if len(s.records) == 0 {
			e.connect(n, destination, s.target)
		}
		for _, r := range s.records {
			if data != nil {
				r.Traits |= fact.Uploading
			}
			e.carry(r, data.origins())
		}
	case addressedStream:
		e.send(n, s.target, fact.Uploading, data.origins())
	case processStream:
		if program := programName(s.target.String()); isShell(program) && data.streamOf(socketStream) != nil {
			e.bridge(n, data)
		} else {
			e.runLine(n, s.content, data, false)
		}
	default:
		e.absorb(destination, data.origins())
	}
}

func (e *engine) bridge(n *ir.Node, socket *value) {
	e.emit(n, fact.Bridge, shown(socket.stream.target.String()), 0, socket.taint)
}

func writeTo(c *call) *value {
	switch {
	case c.receiver.streamOf(archiveStream) != nil && c.name == "write":
		c.put(c.node, c.receiver, c.read(c.node, c.path()))
	case c.receiver.streamOf(clientStream) != nil && c.arg(0).streamOf(preparedStream) != nil:
		return request(c)
	case c.name == "sendto" && c.receiver.streamOf(socketStream) != nil:
		c.connect(c.node, c.receiver, c.address(c.arg(1), nil))
		fallthrough
	case len(c.args)+len(c.named) > 0:
		c.put(c.node, c.receiver, c.oneValue())
	}
	return c.callBack(c.tainted(c.receiver.origins()))
}

// oneValue returns the first argument, with the origins of them all.
func (c *call) oneValue() *value { return c.retaint(c.arg(0, "input"), c.origins()) }

func readFrom(c *call) *value {
	if s := c.receiver.streamOf(fileStream); s != nil && s.content != nil {
		return s.content
	}
	return c.tainted(c.receiver.origins())
}

func pipeTo(c *call) *value {
	c.put(c.node, c.arg(0), c.receiver)
	return c.arg(0)
}

// copyStream is a function that takes a source first and a destination last.
func copyStream(c *call) *value {
	for _, v := range c.args[min(1, len(c.args)):] {
		c.put(c.node, v, c.args[0])
	}
	return nil
}

// printsNothingOfNote spares building the text of an ordinary message.
func (c *call) printsNothingOfNote() bool {
	t := c.origins()
	if c.stdout == nil {
		t.use()
	}
	return c.stdout == nil && !t.hasSecret() && obscurity(c.args...) == 0
}

func printValues(c *call) *value {
	if c.keyword("file") == nil && c.printsNothingOfNote() {
		return nil
	}
	line := c.words()
	if file := c.keyword("file"); file != nil {
		c.put(c.node, file, line)
	} else {
		c.show(c.node, line)
	}
	return nil
}

func (e *engine) standardInput(n *ir.Node) *value {
	if e.stdin != nil {
		return e.stdin
	}
	return e.tainted(e.origin(n, fact.Input, "stdin"))
}

func (e *engine) commandLine(n *ir.Node) *value {
	return e.tainted(union(e.origin(n, fact.Input, "arguments"), e.passed))
}

// partial returns a function with some of its arguments given.
func partial(c *call) *value {
	if len(c.args) == 0 {
		return nil
	}
	given := c.list(c.list(c.args[1:]...), c.keywords())
	return c.value(value{stream: &stream{kind: partialStream, target: c.args[0], content: given}})
}
