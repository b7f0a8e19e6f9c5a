// Package ir is the one tree that every front end produces and the engine runs.
// It keeps what moves values and drops the rest, such as types and precedence
// between operators that are never folded.
package ir

// Op is what a node does.
type Op uint8

// The operations, with each one's children.
const (
	Nothing  Op = iota // a value that is not known, or a part that was left out
	Block              // statements; its value is the last one's
	String             // Text is the value
	Number             // Text is the literal
	Name               // Text is the name
	Member             // object; Text is the name
	Index              // object, key
	Slice              // object, start, end, step
	Call               // callee, arguments
	Keyword            // value; Text is the argument's name
	Spread             // value
	List               // elements
	Dict               // pairs and spreads
	Pair               // key, value
	Template           // parts, joined as text
	Binary             // two or more operands; Text is the operator
	Either             // operands, one of which is the value
	Test               // operands; the value is a truth that carries none of them
	Assign             // target, value
	If                 // condition, branch, condition, branch, ..., and perhaps a last branch
	For                // target, collection, body
	Loop               // statements that repeat
	Gather             // a loop whose yields make a list
	Yield              // value, or pair
	Try                // body, handlers
	Function           // list of parameters, body; Text is the name
	Class              // list of bases, body; Text is the name
	Return             // value, if any
	Leave              // raise, throw, break or continue, with its operands
	Import             // Text is the module
	Outer              // Text is a name that assignments set in an enclosing scope

	Command    // words, and assignments that come before them
	Pipe       // statements
	Capture    // a statement whose output is the value
	Variable   // the default, if any; Text is the name
	Redirected // statement, redirects
	Redirect   // word; Text is the operator, with its descriptor
	Background // statement
)

// Node is an operation with its children, which are linked through Next.
type Node struct {
	Op Op
	// Local marks an assignment or loop that declares its target, and Unquoted
	// a shell expansion that is split into words.
	Local, Unquoted bool
	Start, End      int32
	Text            string
	First, Next     *Node
}

// Hole stands for an unknown part in text. Front ends take it for a letter.
const Hole = "\x1a"

// Children collects a node's children in order.
type Children struct{ First, last *Node }

// Add appends a node, unless it is nil.
func (c *Children) Add(n *Node) {
	switch {
	case n == nil:
		return
	case c.last == nil:
		c.First = n
	default:
		c.last.Next = n
	}
	c.last = n
}
