// Package shell lowers shell scripts, and fragments of them, to the shared tree.
package shell

import (
	"errors"
	"runtime"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"assay/internal/scan/flow/ir"
)

// After this many syntax errors, the rest is parsed a line at a time. Each
// error can cost a pass over the source.
const maxRestarts = 8

// maxSource is the most shell that is parsed at once: its tree is many times larger.
const maxSource = 4 << 20

var parsers = sync.Pool{New: func() any { return syntax.NewParser(syntax.KeepComments(true)) }}

type lowerer struct {
	*ir.Builder
	parser *syntax.Parser
	reader guardedReader
	source string
	// base is the offset in source of what the parser is reading.
	base int
}

// Parse never fails: it splits into words what is not shell, and counts that in b.Errors.
func Parse(b *ir.Builder, source string) *ir.Node {
	b.Begin()
	if len(source) > maxSource {
		source = source[:maxSource]
		defer func() { b.Exceeded = true }()
	}
	var body ir.Children
	l := lowerer{Builder: b, source: source}
	if isPlain(source) {
		l.plainLines(&body, 0, len(source))
		return b.Parent(ir.Block, 0, len(source), body)
	}
	l.parser = parsers.Get().(*syntax.Parser)
	defer parsers.Put(l.parser)
	for offset := 0; offset < len(source) && !b.Exceeded; {
		done, failed := l.statements(&body, offset, len(source))
		if failed < 0 {
			break
		}
		offset = ir.LineEnd(source, failed)
		if b.Errors++; b.Errors > maxRestarts {
			offset = len(source)
		}
		l.lineByLine(&body, done, offset)
		offset++
	}
	return b.Parent(ir.Block, 0, len(source), body)
}

// statements lowers a part of the source. It returns where the last whole
// statement ends, and where the first error is, or -1.
func (l *lowerer) statements(body *ir.Children, start, end int) (done, failed int) {
	l.base, done, failed = start, start, -1
	l.reader.Reset(l.source[start:end])
	for statement, err := range l.parser.StmtsSeq(&l.reader) {
		if failed >= 0 {
			continue // the parser yields its error again even if told to stop, so breaking would panic
		}
		if err != nil {
			l.Exceeded = l.Exceeded || errors.Is(err, errTooDeep)
			failed = done
			if parseError, ok := errors.AsType[syntax.ParseError](err); ok {
				failed = max(done, l.offset(parseError.Pos))
			}
			continue
		}
		body.Add(l.statement(statement))
		done = max(done, min(end, l.offset(statement.End())))
	}
	if failed < 0 && strings.IndexByte(l.source[done:end], '#') >= 0 {
		l.trailingComments(done, end)
	}
	return done, failed
}

// trailingComments notes the comments that no statement follows.
func (l *lowerer) trailingComments(start, end int) {
	for line := range strings.Lines(l.source[start:end]) {
		if i := strings.IndexByte(line, '#'); i >= 0 {
			l.Comment(l.source, start+i+1, start+max(i+1, len(strings.TrimRight(line, "\r\n"))))
		}
		start += len(line)
	}
}

func (l *lowerer) lineByLine(body *ir.Children, start, end int) {
	for start < end && !l.Exceeded {
		stop := ir.LineEnd(l.source, start)
		for stop < end && strings.HasSuffix(strings.TrimRight(l.source[start:stop], "\r"), `\`) {
			stop = ir.LineEnd(l.source, stop+1)
		}
		if done, failed := l.statements(body, start, stop); failed >= 0 {
			l.plainLines(body, done, stop)
		}
		start = stop + 1
	}
}

func (l *lowerer) offset(pos syntax.Pos) int { return min(len(l.source), l.base+int(pos.Offset())) }

var errTooDeep = errors.New("nested too deeply")

// guardedReader stops the parser, which has no limit of its own, before deep
// nesting overflows the stack.
type guardedReader struct{ strings.Reader }

func (r *guardedReader) Read(buffer []byte) (int, error) {
	const maxFrames, checkEvery = 20 * ir.MaxNesting, 8 << 10
	if read := int(r.Size()) - r.Len(); read/checkEvery != (read+len(buffer))/checkEvery {
		var frame [1]uintptr
		if runtime.Callers(maxFrames, frame[:]) > 0 {
			return 0, errTooDeep
		}
	}
	return r.Reader.Read(buffer)
}
