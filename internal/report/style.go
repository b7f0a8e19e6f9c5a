package report

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"assay/internal/finding"
	"assay/internal/terminal"
)

// Style is a way of showing text, as the parameters of an SGR sequence.
type Style string

// The styles. They use the terminal's own palette, so they suit any theme.
const (
	Plain  Style = ""
	Strong Style = "1"
	Faint  Style = "2"
	Bad    Style = "1;31"
	Good   Style = "1;32"
	Warn   Style = "1;33"
	Accent Style = "36"
)

// The marks that lead a result.
const (
	MarkGood = "✓"
	MarkWarn = "!"
	MarkBad  = "✗"
	MarkNone = "·"
)

// SeverityStyle returns the style of a severity.
func SeverityStyle(s finding.Severity) Style {
	switch s {
	case finding.Critical, finding.Error:
		return Bad
	case finding.Warning:
		return Warn
	}
	return Accent
}

// Span is text with a style. A Printer escapes it like any other text.
type Span struct {
	Style Style
	Text  string
}

// Of returns text in the style.
func (s Style) Of(text string) Span { return Span{s, text} }

// Printer writes text for a person. It escapes every argument, so a skill's
// control characters cannot reach the terminal.
type Printer struct {
	out    *bufio.Writer
	colour bool
	// Width is the number of columns that text is wrapped to.
	Width int
}

const defaultWidth, minWidth = 100, 40

// NewPrinter returns a printer that uses colour only on a terminal, and never
// if NO_COLOR is set. Call Flush when done.
func NewPrinter(w io.Writer) *Printer {
	p := &Printer{out: bufio.NewWriter(w), Width: defaultWidth}
	if width, ok := terminalWidth(w); ok {
		p.colour, p.Width = os.Getenv("NO_COLOR") == "", max(minWidth, min(width, 120))
	}
	return p
}

func terminalWidth(w io.Writer) (width int, isTerminal bool) {
	if wrapped, ok := w.(*clearing); ok {
		w = wrapped.Writer
	}
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" || !term.IsTerminal(int(file.Fd())) {
		return 0, false
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width, true
	}
	return defaultWidth, true
}

// Flush writes what is buffered, and returns the first error of any write.
func (p *Printer) Flush() error { return p.out.Flush() }

// Line prints one line. Numbers are formatted as usual; a Span (use %s) keeps
// its style; any other argument is turned into text and escaped.
func (p *Printer) Line(format string, args ...any) {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case int, int64, float64:
			safe[i] = arg
		case Span:
			safe[i] = p.paint(arg.Style, terminal.Escape(arg.Text))
		default:
			safe[i] = terminal.Escape(fmt.Sprint(arg))
		}
	}
	p.raw(fmt.Sprintf(format, safe...))
}

// Blank prints an empty line.
func (p *Printer) Blank() { p.raw("") }

// Heading starts a section.
func (p *Printer) Heading(title string) { p.Line("\n%s", Strong.Of(title)) }

// Wrap prints a lead, and then text that is wrapped to stay clear of the lead.
func (p *Printer) Wrap(lead, text Span) {
	prefix := terminal.Escape(lead.Text)
	indent := uniseg.StringWidth(prefix)
	prefix = p.paint(lead.Style, prefix)
	for _, line := range wrap(terminal.Escape(text.Text), max(p.Width-indent, minWidth/2)) {
		p.raw(prefix + p.paint(text.Style, line))
		prefix = strings.Repeat(" ", indent)
	}
}

// Table prints rows in aligned columns, after an indent.
func (p *Printer) Table(indent string, rows [][]Span) {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], uniseg.StringWidth(terminal.Escape(cell.Text)))
		}
	}
	for _, row := range rows {
		line := indent
		for i, cell := range row {
			text := terminal.Escape(cell.Text)
			line += p.paint(cell.Style, text) + strings.Repeat(" ", widths[i]-uniseg.StringWidth(text)+2)
		}
		p.raw(line)
	}
}

func (p *Printer) raw(line string) {
	_, _ = p.out.WriteString(strings.TrimRight(line, " ") + "\n") // Flush reports any error
}

func (p *Printer) paint(style Style, text string) string {
	if !p.colour || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// wrap breaks text at spaces. A word longer than the width keeps its line.
func wrap(text string, width int) []string {
	var lines []string
	start, used := 0, 0
	for offset := 0; offset < len(text); {
		word, _, _ := strings.Cut(text[offset:], " ")
		size := uniseg.StringWidth(word)
		if used > 0 && used+size > width {
			lines, start, used = append(lines, text[start:offset-1]), offset, 0
		}
		used += size + 1
		offset += len(word) + 1
	}
	return append(lines, text[start:])
}

// Count returns "1 file" or "2,000 files".
func Count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

// Shorten cuts text to a width in columns, and marks the cut.
func Shorten(text string, width int) string {
	state, used := -1, 0
	for rest := text; rest != ""; {
		_, next, size, nextState := uniseg.FirstGraphemeClusterInString(rest, state)
		if used += max(size, 1); used > width || used == width && next != "" {
			return text[:len(text)-len(rest)] + "…"
		}
		rest, state = next, nextState
	}
	return text
}
