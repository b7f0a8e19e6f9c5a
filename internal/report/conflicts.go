package report

import (
	"fmt"
	"io"
	"strings"

	"assay/internal/conflict"
)

// Conflicts writes duplicate names, and then overlaps from the closest down.
func Conflicts(w io.Writer, r conflict.Result) error {
	p := NewPrinter(w)
	for _, d := range r.Duplicates {
		p.Line("%s %s are called %s", Bad.Of(MarkBad), Count(len(d.Paths), "skill"), Strong.Of(d.Name))
		for _, path := range d.Paths {
			p.Line("    %s", path)
		}
	}
	for _, o := range r.Overlaps {
		p.Line("%s %s and %s overlap by %s", Warn.Of(MarkWarn), Strong.Of(o.Skills[0]), Strong.Of(o.Skills[1]), Warn.Of(fmt.Sprintf("%.0f%%", 100*o.Score)))
		p.Line("    %s\n    %s", o.Paths[0], o.Paths[1])
		p.Line("    %s", Faint.Of(Shorten("both say: "+strings.Join(o.Shared, ", "), p.Width-4)))
	}
	if more := r.OverlapCount - len(r.Overlaps); more > 0 {
		p.Line("%s", Faint.Of("and "+Count(more, "more overlap")+"; see --limit"))
	}
	if len(r.Duplicates)+r.OverlapCount == 0 {
		p.Line("%s No conflicts among %s.", Good.Of(MarkGood), Count(r.Skills, "skill"))
		return p.Flush()
	}
	p.Line("\n%s and %s among %s.", Count(len(r.Duplicates), "duplicate name"), Count(r.OverlapCount, "overlap"), Count(r.Skills, "skill"))
	p.Line("%s", Faint.Of("Give each skill its own name, and say in its description what sets it apart."))
	return p.Flush()
}
