package report

import (
	"fmt"
	"html"
	"strings"

	"github.com/dustin/go-humanize"

	"assay/internal/terminal"
)

// markup is HTML that was made here, and is not escaped again.
type markup string

// page builds HTML or SVG. Like a Printer, it escapes every argument.
type page struct{ strings.Builder }

func (p *page) add(format string, args ...any) {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case int, int64, float64, markup:
			safe[i] = arg
		case string:
			safe[i] = html.EscapeString(terminal.Escape(arg))
		default:
			safe[i] = html.EscapeString(terminal.Escape(fmt.Sprint(arg)))
		}
	}
	fmt.Fprintf(p, format, safe...)
}

// table opens a table that can scroll sideways, also from the keyboard.
func (p *page) table(class, label string, columns ...string) {
	p.add(`<div class="scroll" tabindex="0" role="group" aria-label="%s"><table class="%s"><thead><tr>`, label, class)
	for _, column := range columns {
		p.add(`<th scope="col">%s</th>`, column)
	}
	p.add(`</tr></thead><tbody>`)
}

func (p *page) endTable() { p.add(`</tbody></table></div>`) }

func (p *page) more(n int) {
	if n > 0 {
		p.add(`<p class="faint">And %s more; see <code>assay check --verbose</code>.</p>`, humanize.Comma(int64(n)))
	}
}

func (p *page) pill(label Span) {
	p.add(`<span class="pill %s">%s</span>`, tone(label.Style), label.Text)
}

// bar draws a share from 0 to 1. It is SVG because the page's policy forbids
// style attributes.
func (p *page) bar(style Style, share float64) {
	p.add(`<svg class="bar %s" aria-hidden="true"><rect width="%.0f%%" height="100%%"/></svg>`, tone(style), 100*share)
}

// tone is the CSS class of a style.
func tone(style Style) markup {
	switch style {
	case Bad:
		return "bad"
	case Warn:
		return "warn"
	case Good:
		return "good"
	}
	return "plain"
}
