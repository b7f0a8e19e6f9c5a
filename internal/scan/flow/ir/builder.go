package ir

import "strings"

// The limits of one bundle's trees.
const (
	MaxNodes   = 2 << 20
	MaxNesting = 400
)

const slabSize, keptSlabs = 1024, 64

// Range is a run of bytes in the source.
type Range struct{ Start, End int }

// Builder allocates nodes and keeps what a front end notes on its way.
type Builder struct {
	// Prose is where the last source has comments and sentence-like strings.
	Prose []Range
	// Errors counts what was skipped in the last source as not being code.
	Errors int
	// Exceeded says that the last source was cut short by a limit.
	Exceeded bool
	// Nodes counts the nodes made since Reset.
	Nodes int

	slabs [][]Node
	depth int
}

// Begin prepares for another source.
func (b *Builder) Begin() { b.Prose, b.Errors, b.Exceeded, b.depth = b.Prose[:0], 0, false, 0 }

// Reset gives up every node, so that its memory can be used again.
func (b *Builder) Reset() {
	for i := 0; i*slabSize < b.Nodes && i < keptSlabs; i++ {
		clear(b.slabs[i][:min(slabSize, b.Nodes-i*slabSize)])
	}
	if len(b.slabs) > keptSlabs {
		b.slabs = append([][]Node(nil), b.slabs[:keptSlabs]...)
	}
	b.Nodes = 0
}

// Leaf returns a node without children.
func (b *Builder) Leaf(op Op, text string, start, end int) *Node {
	slab := b.Nodes / slabSize
	if slab == len(b.slabs) {
		b.slabs = append(b.slabs, make([]Node, slabSize))
	}
	n := &b.slabs[slab][b.Nodes%slabSize]
	if b.Nodes++; b.Nodes > MaxNodes {
		b.Exceeded = true
	}
	n.Op, n.Text, n.Start, n.End = op, text, int32(start), int32(max(start, end))
	return n
}

// Parent returns a node with children that are already linked.
func (b *Builder) Parent(op Op, start, end int, children Children) *Node {
	n := b.Leaf(op, "", start, end)
	n.First = children.First
	return n
}

// Join returns a node that spans its children, of which the first is not nil.
func (b *Builder) Join(op Op, text string, nodes ...*Node) *Node {
	var children Children
	start, end := nodes[0].Start, nodes[0].End
	for _, child := range nodes {
		if child != nil {
			children.Add(child)
			start, end = min(start, child.Start), max(end, child.End)
		}
	}
	n := b.Leaf(op, text, int(start), int(end))
	n.First = children.First
	return n
}

// Copy returns a node that shares n's children and can have other siblings.
func (b *Builder) Copy(n *Node) *Node {
	twin := b.Leaf(n.Op, n.Text, int(n.Start), int(n.End))
	twin.First = n.First
	return twin
}

// Enter goes one level deeper, and reports whether that is within the limit.
// Exit follows only if it is.
func (b *Builder) Enter() bool {
	if b.depth >= MaxNesting {
		b.Exceeded = true
		return false
	}
	b.depth++
	return true
}

// Exit undoes Enter.
func (b *Builder) Exit() { b.depth-- }

// Comment notes a comment, as part of the one on the line above if there is one.
func (b *Builder) Comment(source string, start, end int) {
	if last := len(b.Prose) - 1; last >= 0 {
		previous := &b.Prose[last]
		if start < previous.End {
			return // seen before, while looking ahead
		}
		if start-previous.End < 40 {
			if gap := strings.TrimLeft(source[previous.End:start], "\r"); len(gap) > 0 && gap[0] == '\n' && strings.Trim(gap[1:], " \t#/") == "" {
				previous.End = end
				return
			}
		}
	}
	b.Prose = append(b.Prose, Range{start, end})
}

// Quoted notes a string's content if it is long enough to be a sentence.
func (b *Builder) Quoted(start, end int) {
	if end-start >= 28 && (len(b.Prose) == 0 || b.Prose[len(b.Prose)-1].End <= start) {
		b.Prose = append(b.Prose, Range{start, end})
	}
}

// IsLetter reports whether a byte may be part of a name.
func IsLetter(c byte) bool { return letters[c] == 'y' }

const letters = "" +
	"..........................y....." + "....y...........yyyyyyyyyy......" +
	".yyyyyyyyyyyyyyyyyyyyyyyyyy....y" + ".yyyyyyyyyyyyyyyyyyyyyyyyyy....." +
	"yyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy" + "yyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy" +
	"yyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy" + "yyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy"

// IsDigit reports whether a byte is a decimal digit.
func IsDigit(c byte) bool { return c-'0' < 10 }

// StartsNumber reports whether a numeric literal starts at an offset.
func StartsNumber(source string, offset int) bool {
	c := source[offset]
	return IsDigit(c) || c == '.' && offset+1 < len(source) && IsDigit(source[offset+1])
}

// NumberEnd returns the offset after the numeric literal that starts at an offset.
func NumberEnd(source string, offset int) int {
	for offset++; offset < len(source) && (IsLetter(source[offset]) || source[offset] == '.'); {
		offset++
	}
	return offset
}

// LineEnd returns the offset of the line break at or after an offset.
func LineEnd(source string, offset int) int {
	if i := strings.IndexByte(source[offset:], '\n'); i >= 0 {
		return offset + i
	}
	return len(source)
}

// CommentEnd is LineEnd for a language in which a lone carriage return also ends a line.
func CommentEnd(source string, offset int) int {
	for offset < len(source) && source[offset] != '\n' && source[offset] != '\r' {
		offset++
	}
	return offset
}
