package report

import (
	"fmt"
	"io"
	"time"

	"assay/internal/terminal"
)

// Progress is one status line that is redrawn in place. It shows only on a
// terminal, and only once the work has lasted long enough to notice.
type Progress struct {
	w           io.Writer
	width       int
	verb        string
	done, total int
	next        time.Time
	shown       bool
}

const progressInterval = 100 * time.Millisecond

// NewProgress returns a line such as "Checking 3/20 skills/pdf".
func NewProgress(w io.Writer, verb string, total int) *Progress {
	width, _ := terminalWidth(w)
	return &Progress{w: w, width: width, verb: verb, total: total, next: time.Now().Add(progressInterval)}
}

// Step counts one item as done.
func (p *Progress) Step(item string) {
	p.done++
	if now := time.Now(); p.width > 0 && now.After(p.next) {
		line := fmt.Sprintf("%s %d/%d %s", p.verb, p.done, p.total, terminal.Escape(item))
		fmt.Fprint(p.w, "\r\x1b[K", Shorten(line, p.width-1))
		p.next, p.shown = now.Add(progressInterval), true
	}
}

// Above returns a writer that clears the line before each write to w.
func (p *Progress) Above(w io.Writer) io.Writer { return &clearing{w, p} }

type clearing struct {
	io.Writer
	progress *Progress
}

func (c *clearing) Write(data []byte) (int, error) {
	c.progress.Clear()
	return c.Writer.Write(data)
}

// Clear removes the line. Call it before printing anything else.
func (p *Progress) Clear() {
	if p.shown {
		fmt.Fprint(p.w, "\r\x1b[K")
		p.shown = false
	}
}
