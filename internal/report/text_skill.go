package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/finding"
)

// What a skill shows without --verbose.
const (
	maxInFull  = 8
	maxPerRule = 2
	maxListed  = 8
)

// skillView prints one skill for a person.
type skillView struct {
	p       *Printer
	a       evidence.Assessment
	verbose bool
}

func (v skillView) full() {
	v.header()
	v.effects()
	v.findings()
	v.unread()
	v.evidence()
	v.asides()
}

// problems is full without what can wait.
func (v skillView) problems() {
	v.header()
	v.findings()
	v.unread()
}

func (v skillView) brief() {
	mark, label := Verdict(v.a)
	v.p.Line("%s %s  %s  %s", mark, Strong.Of(title(v.a)), label, Faint.Of(v.a.Path))
	counted := v.filter(finding.Finding.Counts)
	if len(counted)+len(v.a.Unread) == 0 {
		v.p.Wrap(Plain.Of("  "), Plain.Of(v.reasons()))
	}
	shown, unread := limited(counted, maxBrief, false), limited(v.a.Unread, maxBrief, false)
	for _, f := range shown {
		v.p.FindingLine("  ", f)
	}
	for _, u := range unread {
		v.p.Wrap(Warn.Of("  unread    "), Plain.Of(u.File+": "+u.Reason))
	}
	v.more(len(counted) - len(shown) + len(v.a.Unread) - len(unread))
}

func (v skillView) header() {
	mark, label := Verdict(v.a)
	risk := ""
	if v.a.Risk > 0 {
		risk = fmt.Sprintf("risk %.1f of 10", v.a.Risk)
	}
	v.p.Line("%s %s  %s  %s", mark, Strong.Of(title(v.a)), label, Faint.Of(risk))
	if reasons := v.reasons(); reasons != "" {
		v.p.Wrap(Plain.Of("  "), Plain.Of(reasons))
	}
	hash := v.a.Hash
	if !v.verbose {
		hash = hash[:min(len(hash), len("sha256:")+12)]
	}
	v.p.Wrap(Plain.Of("  "), Faint.Of(fmt.Sprintf("%s · %s, %s · %s", v.a.Path, Count(v.a.Files, "file"), humanize.Bytes(uint64(v.a.Bytes)), hash)))
}

// reasons leaves out the one that the verdict has just said.
func (v skillView) reasons() string {
	_, label := Verdict(v.a)
	reasons := slices.DeleteFunc(slices.Clone(v.a.Reasons), func(reason string) bool { return reason == label.Text })
	return sentence(strings.Join(reasons, "; "))
}

func verb(kind effect.Kind) string {
	switch kind {
	case effect.Spawn:
		return "run"
	case effect.Connect:
		return "connect to"
	case effect.Listen:
		return "listen on"
	case effect.Secret:
		return "use secrets"
	}
	return string(kind)
}

func (v skillView) effects() {
	v.p.Heading("What it can do")
	if len(v.a.Effects) == 0 {
		v.p.Line("  %s", noEffects)
	}
	for _, kind := range effect.Kinds {
		objects := objectsOf(v.a.Effects, kind)
		if len(objects) == 0 {
			continue
		}
		shown := limited(objects, maxListed, v.verbose)
		list := strings.Join(shown, ", ")
		if more := len(objects) - len(shown); more > 0 {
			list += fmt.Sprintf(" and %d more", more)
		}
		v.p.Wrap(Accent.Of(fmt.Sprintf("  %-13s", verb(kind))), Plain.Of(list))
	}
}

// objectsOf words the objects of one kind, with what reaches furthest first, so
// that a long list cannot push a credential out of sight.
func objectsOf(effects []effect.Predicted, kind effect.Kind) []string {
	type object struct {
		rank int
		text string
	}
	var objects []object
	for _, e := range effects {
		if e.Kind != kind {
			continue
		}
		o := object{2, e.Object}
		switch {
		case e.Object == effect.Unknown:
			o = object{4, unknownObject(kind)}
		case kind == effect.Connect:
			o.text = strings.TrimSuffix(e.Object, ":443")
		case kind.IsFile():
			o.text = familiar(e.Object)
			if effect.Sensitive(e.Object) != nil {
				o.rank = 0
			} else if strings.HasPrefix(e.Object, "${home}") || strings.HasPrefix(e.Object, "/") {
				o.rank = 1
			} else if strings.HasPrefix(e.Object, "${skill}") || strings.HasPrefix(e.Object, effect.Unknown) {
				o.rank = 3
			}
		}
		objects = append(objects, object{o.rank, Shorten(o.text, 80)})
	}
	slices.SortFunc(objects, func(a, b object) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.text, b.text)) })
	var texts []string
	for _, o := range slices.Compact(objects) {
		texts = append(texts, o.text)
	}
	return texts
}

func unknownObject(kind effect.Kind) string {
	noun := "files"
	switch kind {
	case effect.Spawn:
		noun = "programs"
	case effect.Connect:
		noun = "hosts"
	case effect.Listen:
		noun = "ports"
	case effect.Secret:
		noun = "variables"
	}
	return noun + " chosen at run time"
}

func (v skillView) filter(keep func(finding.Finding) bool) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(v.a.Findings), func(f finding.Finding) bool { return !keep(f) })
}

// findings shows the worst in full. Repeats of a rule, and warnings about a
// line that a critical finding has shown, get a line each.
func (v skillView) findings() {
	var rest []finding.Finding
	inFull, perRule, shown := 0, map[string]int{}, map[string]bool{}
	lineOf := func(at finding.Location) string { return fmt.Sprint(at.File, ":", at.Line) }
	for _, f := range v.filter(finding.Finding.Counts) {
		perRule[f.Rule]++
		repeats := perRule[f.Rule] > maxPerRule || f.Severity != finding.Critical && shown[lineOf(f.Location)]
		if !v.verbose && (inFull == maxInFull || repeats) {
			rest = append(rest, f)
			continue
		}
		inFull++
		v.p.Blank()
		v.p.Finding(f)
		if f.Severity == finding.Critical {
			shown[lineOf(f.Location)] = true
			for _, related := range f.Related {
				shown[lineOf(related.Location)] = true
			}
		}
	}
	v.list("Further findings", rest, maxListed)
}

func (v skillView) list(heading string, findings []finding.Finding, limit int) {
	if len(findings) == 0 {
		return
	}
	v.p.Heading(heading)
	shown := limited(findings, limit, v.verbose)
	for _, f := range shown {
		v.p.FindingLine("  ", f)
	}
	v.more(len(findings) - len(shown))
}

func (v skillView) more(n int) {
	if n > 0 {
		v.p.Line("  %s", Faint.Of(fmt.Sprintf("and %s more; see --verbose", humanize.Comma(int64(n)))))
	}
}

func (v skillView) unread() {
	if len(v.a.Unread) == 0 {
		return
	}
	v.p.Heading(unreadHeading)
	shown := limited(v.a.Unread, maxListed, v.verbose)
	for _, u := range shown {
		name := u.File
		if name == "." {
			name = "the whole skill"
		}
		v.p.Wrap(Warn.Of("  "+MarkWarn+" "), Plain.Of(name+": "+u.Reason))
	}
	v.more(len(v.a.Unread) - len(shown))
}

// asides are what does not bear on the verdict: notes, lint and the scan's reach.
func (v skillView) asides() {
	v.list("Notes", v.filter(isNote), maxBrief)
	lint := v.filter(isLint)
	if v.verbose {
		v.list("Lint", lint, 0)
	}
	tally := Tally(lint)
	if len(v.a.Coverage) > 0 || tally != "" && !v.verbose || v.a.Status == evidence.Clean {
		v.p.Blank()
	}
	for _, sentence := range v.a.Coverage {
		v.p.Wrap(Plain.Of(""), Faint.Of(sentence))
	}
	if tally != "" && !v.verbose {
		v.p.Line("%s", Faint.Of("Lint: "+tally+`; see "assay lint".`))
	}
}

// Tally returns "1 error, 2 warnings", or nothing if there are no findings.
func Tally(findings []finding.Finding) string {
	counts := map[finding.Severity]int{}
	for _, f := range findings {
		counts[f.Severity]++
	}
	var parts []string
	for _, severity := range []finding.Severity{finding.Error, finding.Warning, finding.Note} {
		if n := counts[severity]; n > 0 {
			parts = append(parts, Count(n, string(severity)))
		}
	}
	return strings.Join(parts, ", ")
}
