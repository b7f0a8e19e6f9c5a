package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"assay/internal/evidence"
)

func init() {
	register(Format{"text", func(w io.Writer, options Options) Writer {
		return &textWriter{p: NewPrinter(w), options: options, coverage: map[string]int{}}
	}})
}

const (
	// maxOverview is how many skills still get a row each. A larger run shows
	// briefly those that need attention, and gives rows only to the worst.
	maxOverview = 40
	// maxBrief is how many findings a skill shows in a larger run.
	maxBrief = 3
)

// Wording that every format for people shares.
const (
	noGuarantee     = "A clean result is not a guarantee: it means that no known kind of harm was found."
	unreadHeading   = "Not read, so nothing vouches for it"
	evidenceHeading = "Evidence for this version"
	noEffects       = "No file, program, host or secret was found in its code or instructions."
)

// textWriter prints each skill as it comes, and keeps only what the summary needs.
type textWriter struct {
	p       *Printer
	options Options

	overview []overviewRow

	skills, plugins         int
	refused, cautioned, ok  int
	clean, withLintFindings int
	coverage                map[string]int
}

type overviewRow struct {
	risk  float64
	cells []Span
}

func (t *textWriter) Skill(a evidence.Assessment) error {
	t.count(a)
	switch {
	case t.options.Total == 1 || t.options.Verbose:
		skillView{t.p, a, t.options.Verbose}.full()
	case !needsAttention(a):
		return nil
	case t.options.Total <= maxOverview:
		skillView{t.p, a, false}.problems()
	default:
		skillView{t.p, a, false}.brief()
	}
	if t.options.Total > 1 {
		t.p.Blank()
	}
	return t.p.Flush()
}

func (t *textWriter) count(a evidence.Assessment) {
	if a.Plugin {
		t.plugins++
	} else {
		t.skills++
	}
	switch a.Recommendation {
	case evidence.DoNotUse:
		t.refused++
	case evidence.Caution:
		t.cautioned++
	default:
		t.ok++
	}
	if a.Status == evidence.Clean {
		t.clean++
	}
	if slices.ContainsFunc(a.Findings, isLintProblem) {
		t.withLintFindings++
	}
	for _, sentence := range a.Coverage {
		t.coverage[sentence]++
	}
	if t.options.Total <= maxOverview || a.Recommendation == evidence.DoNotUse && len(t.overview) < maxOverview {
		mark, label := Verdict(a)
		t.overview = append(t.overview, overviewRow{a.Risk, []Span{mark, Plain.Of(Shorten(title(a), 36)), label, Faint.Of(a.Path)}})
	}
}

func (t *textWriter) Close(pairs []evidence.Pair, shard *evidence.Shard) error {
	if t.options.Total != 1 {
		t.pairs(pairs)
		t.summary()
	}
	if shard != nil {
		t.p.Line("This is part %d of %d. Pairs are found by \"assay merge\".", shard.Index, shard.Count)
	}
	if t.clean > 0 {
		t.p.Wrap(Plain.Of(""), Faint.Of(noGuarantee))
	}
	return t.p.Flush()
}

func (t *textWriter) pairs(pairs []evidence.Pair) {
	shown := limited(pairs, maxOverview, t.options.Verbose)
	for _, pair := range shown {
		t.p.Line("%s %s and %s  %s", Warn.Of(MarkWarn), Strong.Of(pair.Skills[0]), Strong.Of(pair.Skills[1]), Warn.Of("Risky together"))
		t.p.Wrap(Plain.Of("  "), Plain.Of(pair.Message))
		t.p.Wrap(Plain.Of("  "), Faint.Of(pair.Paths[0]+" → "+pair.Location+" → "+pair.Paths[1]))
		t.p.Blank()
	}
	if more := len(pairs) - len(shown); more > 0 {
		t.p.Line("%s\n", Faint.Of(fmt.Sprintf("and %s; see --verbose", Count(more, "more pair"))))
	}
}

func (t *textWriter) summary() {
	if len(t.overview) > 0 {
		slices.SortStableFunc(t.overview, func(a, b overviewRow) int { return cmp.Compare(b.risk, a.risk) })
		rows := make([][]Span, len(t.overview))
		for i, row := range t.overview {
			rows[i] = row.cells
		}
		t.p.Table("", rows)
		if more := t.refused - len(rows); more > 0 {
			t.p.Line("%s", Faint.Of("and "+humanize.Comma(int64(more))+" more above"))
		}
		t.p.Blank()
	}
	checked := skillsAndPlugins(t.skills, t.plugins)
	tally := func(style Style, n int, what string) Span {
		if n == 0 {
			style = Plain
		}
		return style.Of(humanize.Comma(int64(n)) + " " + what)
	}
	t.p.Line("%s %s, %s, %s", Strong.Of("Checked "+checked+":"),
		tally(Bad, t.refused, "not to be used"), tally(Warn, t.cautioned, "calling for caution"), tally(Good, t.ok, "with no security findings"))
	if t.options.Verbose {
		return
	}
	// Only what holds for several skills is worth a line here.
	sentences := slices.SortedFunc(maps.Keys(t.coverage), func(a, b string) int {
		return cmp.Or(cmp.Compare(t.coverage[b], t.coverage[a]), cmp.Compare(a, b))
	})
	for _, sentence := range limited(sentences, maxBrief, false) {
		if n := t.coverage[sentence]; n > 1 {
			t.p.Wrap(Faint.Of("In "+Count(n, "skill")+": "), Faint.Of(sentence))
		}
	}
	if t.withLintFindings > 0 {
		t.p.Line("%s", Faint.Of(`Lint has findings in `+Count(t.withLintFindings, "skill")+`; see "assay lint".`))
	}
	t.p.Line("%s", Faint.Of("Check one skill, or add --verbose, to see what it can do."))
}

// Verdict returns the mark and the words that head a skill's result.
func Verdict(a evidence.Assessment) (mark, label Span) {
	switch a.Recommendation {
	case evidence.DoNotUse:
		return Bad.Of(MarkBad), Bad.Of("Do not use")
	case evidence.Caution:
		return Warn.Of(MarkWarn), Warn.Of("Caution")
	case evidence.Use:
		return Good.Of(MarkGood), Good.Of("Use")
	}
	return Good.Of(MarkGood), Good.Of("No security findings")
}

func title(a evidence.Assessment) string {
	if a.Plugin {
		return a.Name + " (plugin)"
	}
	return a.Name
}

// limited returns the first items, or all of them. It never hides just one.
func limited[T any](items []T, limit int, all bool) []T {
	if all || len(items) <= limit+1 {
		return items
	}
	return items[:limit]
}

func sentence(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:] + "."
}
