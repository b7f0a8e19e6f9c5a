package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/finding"
)

func init() {
	register(whole("markdown", func(w io.Writer, r evidence.Report, options Options) error {
		_, err := io.WriteString(w, Markdown(r, options.Verbose, math.MaxInt))
		return err
	}))
}

// Markdown returns a report for GitHub or GitLab, worst skill first. To stay
// within limit bytes it drops whole blocks from the end, and says so.
func Markdown(r evidence.Report, verbose bool, limit int) string {
	m := markdown{verbose: verbose}
	skills := worstFirst(r.Skills)
	if len(skills) != 1 {
		m.overview(skills)
	}
	for _, pair := range limited(r.Pairs, maxOverview, verbose) {
		m.block("⚠️ **Risky together:** %s and %s, through %s. %s",
			MarkdownCode(pair.Paths[0]), MarkdownCode(pair.Paths[1]), MarkdownCode(pair.Location), MarkdownText(pair.Message))
	}
	m.more(len(r.Pairs) - len(limited(r.Pairs, maxOverview, verbose)))
	for _, a := range skills {
		if verbose || len(skills) == 1 || needsAttention(a) || slices.ContainsFunc(a.Findings, isLintProblem) {
			m.skill(a)
		}
	}
	if r.Shard != nil {
		m.block("This is part %d of %d. Pairs are found by `assay merge`.", r.Shard.Index, r.Shard.Count)
	}
	if slices.ContainsFunc(skills, func(a evidence.Assessment) bool { return a.Status == evidence.Clean }) {
		m.block("_%s_", noGuarantee)
	}
	return m.within(limit)
}

// markdown is a list of blocks, each of which is well formed by itself.
type markdown struct {
	blocks  []string
	verbose bool
}

func (m *markdown) block(format string, args ...any) {
	m.blocks = append(m.blocks, "\n"+fmt.Sprintf(format, args...)+"\n")
}

// row continues the table or list above it.
func (m *markdown) row(format string, args ...any) {
	m.blocks = append(m.blocks, fmt.Sprintf(format, args...)+"\n")
}

func (m *markdown) heading(title string) { m.block("**%s**\n", title) }

func (m *markdown) more(n int) {
	if n > 0 {
		m.block("And %s more; see `assay check --verbose`.", humanize.Comma(int64(n)))
	}
}

func (m *markdown) within(limit int) string {
	text := strings.Join(m.blocks, "")
	if len(text) > limit {
		const notice = "\n**This report was cut short.** Run `assay check` to see all of it.\n"
		size := 0
		for _, block := range m.blocks {
			if size+len(block)+len(notice) > limit {
				break
			}
			size += len(block)
		}
		text = text[:size] + notice
	}
	return strings.TrimPrefix(strings.ReplaceAll(text, "\n\n\n", "\n\n"), "\n")
}

func emoji(style Style) string {
	return map[Style]string{Good: "✅", Warn: "⚠️", Bad: "⛔", Plain: "▫️"}[style]
}

func (m *markdown) overview(skills []evidence.Assessment) {
	refused, cautioned, ok := countVerdicts(skills)
	m.block("**Checked %s:** %d not to be used, %d calling for caution, %d with no security findings.", countSkills(skills), refused, cautioned, ok)
	if len(skills) == 0 {
		return
	}
	m.block("| Skill | Recommendation | Risk | Findings | Lint |\n|---|---|--:|--:|---|")
	shown := limited(skills, max(maxOverview, refused+cautioned), m.verbose)
	for _, a := range shown {
		_, label := Verdict(a)
		view := skillView{a: a}
		m.row("| %s | %s %s | %.1f | %d | %s |", MarkdownCode(nameAndPath(a)), emoji(label.Style), label.Text, a.Risk,
			len(view.filter(finding.Finding.Counts)), Tally(view.filter(isLint)))
	}
	m.more(len(skills) - len(shown))
}

// nameAndPath is the path, since names repeat, unless that says nothing.
func nameAndPath(a evidence.Assessment) string {
	if a.Path == "." || a.Path == "" {
		return title(a)
	}
	return Shorten(a.Path, 200)
}

func (m *markdown) skill(a evidence.Assessment) {
	view := skillView{a: a}
	_, label := Verdict(a)
	m.block("### %s %s: %s", emoji(label.Style), MarkdownCode(title(a)), label.Text)
	if reasons := view.reasons(); reasons != "" {
		m.block("%s", MarkdownText(reasons))
	}
	m.block("%s · risk %.1f of 10 · %s, %s · %s", MarkdownCode(cmp.Or(a.Path, ".")), a.Risk, Count(a.Files, "file"),
		humanize.Bytes(uint64(a.Bytes)), MarkdownCode(a.Hash[:min(len(a.Hash), len("sha256:")+12)]))
	m.effects(a.Effects)
	counted := view.filter(finding.Finding.Counts)
	inFull := limited(counted, maxListed/2, m.verbose)
	for _, f := range inFull {
		m.block("%s", MarkdownFinding(f))
	}
	m.list("Further findings", counted[len(inFull):])
	m.unread(a.Unread)
	m.evidence(a)
	m.list("Lint", view.filter(func(f finding.Finding) bool { return isLintProblem(f) || m.verbose && isLint(f) }))
	if m.verbose {
		m.list("Notes", view.filter(isNote))
	}
	for _, sentence := range a.Coverage {
		m.block("%s", MarkdownText(sentence))
	}
}

func (m *markdown) effects(effects []effect.Predicted) {
	if len(effects) > 0 {
		m.heading("What it can do")
	}
	for _, kind := range effect.Kinds {
		objects := objectsOf(effects, kind)
		if len(objects) == 0 {
			continue
		}
		var shown []string
		for _, object := range limited(objects, maxListed, m.verbose) {
			if object != unknownObject(kind) {
				object = MarkdownCode(object)
			}
			shown = append(shown, object)
		}
		if more := len(objects) - len(shown); more > 0 {
			shown = append(shown, fmt.Sprintf("and %d more", more))
		}
		m.row("- %s %s", verb(kind), strings.Join(shown, ", "))
	}
}

// MarkdownFinding returns a finding with its source, as the terminal shows it.
func MarkdownFinding(f finding.Finding) string {
	var source strings.Builder
	p := NewPrinter(&source)
	p.findingSource(f)
	_ = p.Flush() // a Builder never fails
	fence := fenceFor(source.String(), 3)
	return strings.TrimSpace(fmt.Sprintf("**%s:** %s\n\n%stext\n%s%s\n\n%s",
		severityWord(f.Severity), MarkdownText(familiar(f.Message)), fence, source.String(), fence, MarkdownText(f.Fix)))
}

// MarkdownFindingLine returns a finding on one line, without its source.
func MarkdownFindingLine(f finding.Finding) string {
	return fmt.Sprintf("**%s:** %s (%s, %s)", severityWord(f.Severity), MarkdownText(strings.TrimSuffix(familiar(f.Message), ".")),
		MarkdownCode(Position(f.Location)), MarkdownCode(f.Rule))
}

func severityWord(s finding.Severity) string {
	return MarkdownText(strings.TrimSuffix(sentence(string(s)), "."))
}

func (m *markdown) list(heading string, findings []finding.Finding) {
	if len(findings) == 0 {
		return
	}
	m.heading(heading)
	shown := limited(findings, maxListed, m.verbose)
	for _, f := range shown {
		m.row("- %s", MarkdownFindingLine(f))
	}
	m.more(len(findings) - len(shown))
}

func (m *markdown) unread(unread []finding.Unread) {
	if len(unread) == 0 {
		return
	}
	m.heading(unreadHeading)
	shown := limited(unread, maxListed, m.verbose)
	for _, u := range shown {
		m.row("- %s: %s", MarkdownCode(u.File), MarkdownText(u.Reason))
	}
	m.more(len(unread) - len(shown))
}

func (m *markdown) evidence(a evidence.Assessment) {
	for i, record := range records(a) {
		if i == 0 {
			m.heading(evidenceHeading)
		}
		m.row("- %s %s: %s", emoji(record.style), record.label, MarkdownText(record.text))
	}
}
