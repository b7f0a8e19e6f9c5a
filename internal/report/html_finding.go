package report

import (
	"slices"
	"strings"

	"assay/internal/finding"
)

// excerptWidth is how many columns of a source line a page shows.
const excerptWidth = 320

// finding draws each place in its source. Several are joined by arrows that
// end at the finding's own.
func (v *htmlView) finding(f finding.Finding) {
	style := SeverityStyle(f.Severity)
	v.add(`<div class="card finding %s"><h3>`, tone(style))
	v.pill(style.Of(string(f.Severity)))
	v.add(`<span>%s</span></h3>`, familiar(f.Message))
	class := "places"
	if len(f.Related) > 0 {
		class += " flow"
	}
	v.add(`<ol class="%s">`, class)
	for _, place := range append(slices.Clone(f.Related), finding.Related{Location: f.Location}) {
		v.add(`<li><p>`)
		v.position(place.Location)
		v.add(` %s</p>`, familiar(place.Message))
		if strings.TrimSpace(place.Evidence) != "" {
			before, marked, after := window(place.Location, excerptWidth)
			v.add(`<pre><code>%s<mark>%s</mark>%s</code></pre>`, before, marked, after)
		}
		v.add(`</li>`)
	}
	v.add(`</ol><dl class="facts">`)
	if why := v.rules[f.Rule].Why; why != "" {
		v.add(`<dt>Why</dt><dd>%s</dd>`, why)
	}
	if f.Fix != "" {
		v.add(`<dt>Fix</dt><dd>%s</dd>`, f.Fix)
	}
	v.add(`<dt>Rule</dt><dd><code>%s</code> · %s</dd></dl></div>`, ruleName(f), f.Category)
}

// position carries its file and line, so that a page with an editor can go there.
func (v *htmlView) position(at finding.Location) {
	v.add(`<code class="position" data-file="%s" data-line="%d">%s</code>`, at.File, at.Line, Position(at))
}

func (v *htmlView) findingLines(heading string, findings []finding.Finding) {
	if len(findings) == 0 {
		return
	}
	v.add(`<section><h2>%s <span class="count">%d</span></h2><ul class="lines">`, heading, len(findings))
	each(v, findings, func(f finding.Finding) {
		v.add(`<li>`)
		v.pill(SeverityStyle(f.Severity).Of(string(f.Severity)))
		v.add(`<span>%s <span class="faint">%s</span><br>`, familiar(f.Message), f.Fix)
		v.position(f.Location)
		v.add(` <code class="faint">%s</code></span></li>`, f.Rule)
	}, func() { v.add(`</ul>`) })
	v.add(`</section>`)
}
