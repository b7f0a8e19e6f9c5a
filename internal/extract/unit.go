// Package extract finds a bundle's code, prose and commands, wherever they are kept.
package extract

import "assay/internal/finding"

// Language is what a unit is written in.
type Language uint8

// The languages. Python, JavaScript and Shell are parsed; the rest of the code
// is matched against patterns.
const (
	Prose Language = iota
	Python
	JavaScript // and TypeScript
	Shell
	PowerShell
	Batch
	OtherCode
	Data // JSON, YAML, tables, logs and the like
)

// Standing is where a unit stands, which bears on whether it runs or is obeyed.
type Standing uint8

// The standings.
const (
	Paragraph   Standing = iota // a paragraph, or a list item's own text
	Heading                     // a heading's text
	TableRow                    // one row of a table
	Quotation                   // a paragraph in a block quote
	Frontmatter                 // a text value in the frontmatter, such as the description
	Value                       // a sentence-like value in a data file
	Hidden                      // unseen by a person who views the file: an HTML comment, picture metadata
	Comment                     // a comment or docstring in code
	Script                      // a whole file of code or data
	Fence                       // a fenced or indented block, or a notebook's cell
	InlineCode                  // a code span that reads as a command
	Automatic                   // runs without being asked for: a hook, !`command`, server or install script
)

// Unit is a piece of a file in one language.
type Unit struct {
	Span
	Language Language
	Standing Standing
	// Label is a fence's info word, a key of the frontmatter, or what makes an
	// Automatic or Hidden unit so, such as "PreToolUse hook".
	Label string
	// Listed says that the unit is in a list item.
	Listed bool
	// Section is the nearest heading above, or nil.
	Section *Unit
	// Lead is the prose that introduces the unit, or nil: the paragraph around
	// inline code, the one before a fence or a list, a table's header row.
	Lead *Unit
}

// Contents is all that was found in a bundle.
type Contents struct {
	// Texts has each file that is or holds text, once.
	Texts []*Text
	// Units is in reading order within each file, and SKILL.md comes first.
	Units    []*Unit
	Unread   []finding.Unread
	Oddities []Oddity
	// Decodings is filled by the pattern layer.
	Decodings []Decoding
}

// Decoding is text or a file that was found in an encoded form.
type Decoding struct {
	At       Span
	Encoding string
	// Text is what it decodes to. For a file that is not text, Kind names it instead.
	Text, Kind string
	// Within is the unit that holds the encoded form, or nil.
	Within *Unit
	Units  []*Unit
}

// Oddity is something about a file as a whole that a person would not expect.
type Oddity struct {
	Kind OddityKind
	// At is the start of the file.
	At     Span
	Detail string
}

// OddityKind is what is odd about a file.
type OddityKind uint8

// The kinds, with what an oddity's Detail is for each.
const (
	Executable        OddityKind = iota + 1 // the format
	Disguised                               // what the file is, though its name says otherwise
	Appended                                // what follows the end of a picture, font or PDF
	Locked                                  // empty: an archive needs a password
	ActiveDocument                          // what a document runs or loads on opening
	OrphanBytecode                          // empty: it has no source
	StaleBytecode                           // what it has that its source lacks
	ShadowingBytecode                       // the same, and Python would load it in the source's place
)
