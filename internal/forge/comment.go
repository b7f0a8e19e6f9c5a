package forge

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/finding"
	"assay/internal/report"
)

const (
	// maxItems bounds each list, and maxSentence each text in it.
	maxItems    = 20
	maxSentence = 500
	// reserved is room for the marker, and for the notices of what was cut.
	reserved = 500
)

// Marker returns the hidden first line by which a job finds its comment again.
// Jobs that look at different skills keep a comment each.
func Marker(folder, globs string) string {
	return fmt.Sprintf("<!-- assay %.6x -->", sha256.Sum256([]byte(folder+"\x00"+globs)))
}

// Markdown returns the outcome in at most limit bytes, led by what the change can newly do.
func (o *Outcome) Markdown(limit int) string {
	// No part may crowd out the others, or a long skill could hide why the job failed.
	share := (limit - reserved) / 5
	text := o.headline() + section("What this change can newly do", o.abilities(), 2*share) +
		section("Why it failed", o.failureLines(), share) + section("Allowlist", o.gateNotes(), share/3) +
		section("Skipped", bullets(o.Skipped), share/3) + section("Model review", o.reviewScores(), share/3)
	if len(o.Skills) == 0 {
		return text
	}
	text += "\n---\n\n"
	return text + report.Markdown(o.Report(), false, limit-reserved-len(text))
}

func (o *Outcome) headline() string {
	verdict := "✅ Assay passed"
	if code := o.ExitCode(); code == 1 {
		verdict = "⛔ Assay failed"
	} else if code != 0 {
		verdict = "⚠️ Assay could not finish"
	}
	scope := o.Scope()
	if o.Commit != "" {
		scope += " at " + report.MarkdownCode(fmt.Sprintf("%.7s", o.Commit))
	}
	return fmt.Sprintf("## %s: %s\n", verdict, scope)
}

// section drops whole lines from the end to stay within limit bytes.
func section(title string, lines []string, limit int) string {
	if len(lines) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString("\n### " + title + "\n\n")
	for i, line := range lines {
		if out.Len()+len(line) > limit {
			fmt.Fprintf(&out, "\nAnd %s; see the job's log.\n", report.Count(len(lines)-i, "more line"))
			break
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}

func prose(text string) string { return report.MarkdownText(report.Shorten(text, maxSentence)) }
func code(text string) string  { return report.MarkdownCode(report.Shorten(text, maxSentence)) }

func bullets(sentences []string) (lines []string) {
	for _, sentence := range sentences {
		lines = append(lines, "- "+prose(sentence))
	}
	return lines
}

// abilities puts the skills with the worst new findings first.
func (o *Outcome) abilities() (lines []string) {
	if !o.Compared || len(o.Skills) == 0 {
		return nil
	}
	widened := slices.DeleteFunc(slices.Clone(o.Skills), func(s Checked) bool { return !s.Change.Widens() })
	if len(widened) == 0 {
		return []string{"Nothing that the scan can see."}
	}
	slices.SortStableFunc(widened, func(a, b Checked) int { return cmp.Compare(b.worstNew(), a.worstNew()) })
	for _, s := range widened {
		heading := "- " + code(s.label())
		if s.Added {
			heading += " (new)"
		}
		var findings, effects, requests []string
		for _, f := range s.Change.Findings {
			f.Message = report.Shorten(f.Message, maxSentence)
			findings = append(findings, report.MarkdownFindingLine(f.Finding))
		}
		for _, e := range s.Change.Effects {
			effects = append(effects, fmt.Sprintf("%s (%s)", ability(e.Effect), code(report.Position(finding.Location{File: e.File, Line: e.Line}))))
		}
		for _, e := range s.Change.Requests {
			requests = append(requests, "asks to "+ability(e))
		}
		lines = append(lines, slices.Concat([]string{heading}, nested(findings), nested(effects), nested(requests))...)
	}
	return lines
}

func (s Checked) worstNew() (rank int) {
	for _, f := range s.Change.Findings {
		rank = max(rank, f.Severity.Rank())
	}
	return rank
}

func (s Checked) label() string {
	if s.Path == "." {
		return s.Name
	}
	return s.Path
}

func ability(e effect.Effect) string {
	verb := cmp.Or(map[effect.Kind]string{effect.Spawn: "run", effect.Connect: "connect to", effect.Listen: "listen on", effect.Secret: "use the secret"}[e.Kind], string(e.Kind))
	return verb + " " + code(e.Object)
}

func nested(items []string) (lines []string) {
	for i, item := range items {
		if i == maxItems {
			return append(lines, fmt.Sprintf("  - and %d more", len(items)-i))
		}
		lines = append(lines, "  - "+item)
	}
	return lines
}

func about(skill, sentence string) string {
	if skill == "" {
		return "- " + prose(sentence)
	}
	return "- " + code(skill) + ": " + prose(sentence)
}

func (o *Outcome) failureLines() (lines []string) {
	for _, f := range o.Failures {
		lines = append(lines, about(f.Skill, f.Message))
	}
	return lines
}

func (o *Outcome) gateNotes() (lines []string) {
	for _, r := range o.Gate {
		for _, note := range r.Notes {
			lines = append(lines, about(r.Path, note))
		}
	}
	if len(o.Gate) > 0 {
		covered := 0
		for _, r := range o.Gate {
			if r.Passed() {
				covered++
			}
		}
		lines = slices.Insert(lines, 0, fmt.Sprintf("- The lock covers %d of %s.", covered, report.Count(len(o.Gate), "skill")))
	}
	return lines
}

func (o *Outcome) reviewScores() []string {
	reviewed := slices.DeleteFunc(slices.Clone(o.Skills), func(s Checked) bool { return s.Review == nil })
	if len(reviewed) == 0 {
		return nil
	}
	slices.SortStableFunc(reviewed, func(a, b Checked) int { return cmp.Compare(b.Review.Score, a.Review.Score) })
	lines := []string{"| Skill | Score, 0 (nothing found) to 10 | Findings | Models |\n|---|--:|--:|---|"}
	for _, s := range reviewed {
		lines = append(lines, fmt.Sprintf("| %s | %.1f | %d | %s |", code(s.label()), s.Review.Score, len(s.Review.Findings), code(strings.Join(s.Review.Models, ", "))))
	}
	return lines
}
