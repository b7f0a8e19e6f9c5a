package report

import (
	"io"

	"assay/internal/evidence"
)

func init() {
	register(whole("badge", func(w io.Writer, r evidence.Report, _ Options) error {
		_, err := io.WriteString(w, Badge(r))
		return err
	}))
}

// Badge returns an SVG image of the worst recommendation in a report. It holds
// no text from a skill.
func Badge(r evidence.Report) string {
	if len(r.Skills) == 0 {
		return NoBadge("no skills")
	}
	label := overallVerdict(r)
	if r.Shard != nil && label.Style != Bad {
		return NoBadge("incomplete")
	}
	return badge(label)
}

// NoBadge returns a grey badge that says why there is no result.
func NoBadge(why string) string { return badge(Plain.Of(why)) }

func badge(label Span) string {
	colour := map[Style]string{Good: "#1a7f37", Warn: "#9a6700", Bad: "#cf222e", Plain: "#6e7781"}[label.Style]
	// textLength fits the text to this estimate, whichever font the viewer has.
	const left, padding = 44, 7
	text := len(label.Text)*6 + 2
	width := left + text + 2*padding
	var svg page
	svg.add(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="20" role="img" aria-label="assay: %s"><title>assay: %[2]s</title>`, width, label.Text)
	svg.add(`<clipPath id="r"><rect width="%d" height="20" rx="3"/></clipPath>`, width)
	svg.add(`<g clip-path="url(#r)"><rect width="%d" height="20" fill="%s"/><rect width="%d" height="20" fill="#444d56"/></g>`, width, colour, left)
	svg.add(`<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11"><text x="%d" y="14" textLength="%d">assay</text>`, padding, left-2*padding)
	svg.add(`<text x="%d" y="14" textLength="%d">%s</text></g></svg>`+"\n", left+padding, text, label.Text)
	return svg.String()
}
