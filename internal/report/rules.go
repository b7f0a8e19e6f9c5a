package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"assay/internal/finding"
)

// byCategory groups rules, with the categories in order of first appearance.
func byCategory(rules []finding.Rule) (groups [][]finding.Rule) {
	for _, r := range rules {
		if i := slices.IndexFunc(groups, func(g []finding.Rule) bool { return g[0].Category == r.Category }); i >= 0 {
			groups[i] = append(groups[i], r)
		} else {
			groups = append(groups, []finding.Rule{r})
		}
	}
	return groups
}

// RuleList writes a line for each rule.
func RuleList(w io.Writer, rules []finding.Rule) error {
	p := NewPrinter(w)
	width := 0
	for _, r := range rules {
		width = max(width, len(r.ID))
	}
	for _, group := range byCategory(rules) {
		p.Line("%s", Strong.Of(string(group[0].Category)))
		for _, r := range group {
			p.Line("  %-*s  %s%s", width, r.ID, SeverityStyle(r.Severity).Of(fmt.Sprintf("%-*s", severityWidth, r.Severity)), r.Title)
		}
		p.Blank()
	}
	p.Line("%s", Faint.Of(Count(len(rules), "rule")+`. "assay rules ID" explains one.`))
	return p.Flush()
}

// RuleDetails explains rules.
func RuleDetails(w io.Writer, rules []finding.Rule) error {
	p := NewPrinter(w)
	for i, r := range rules {
		if i > 0 {
			p.Blank()
		}
		p.Line("%s  %s  %s", Strong.Of(r.ID), SeverityStyle(r.Severity).Of(string(r.Severity)), Faint.Of(strings.TrimSpace(string(r.Category)+" "+r.Taxonomy)))
		p.Wrap(Plain.Of(""), Plain.Of(r.Title+"."))
		p.Blank()
		p.Wrap(Accent.Of("Why  "), Plain.Of(r.Why))
		p.Wrap(Accent.Of("Fix  "), Plain.Of(r.Fix))
	}
	return p.Flush()
}

// RuleReference writes the rule reference as Markdown.
func RuleReference(w io.Writer, rules []finding.Rule) error {
	var page strings.Builder
	page.WriteString("# Rules\n\n<!-- Generated from the rules' own definitions by: go generate ./cmd/assay -->\n\n" +
		"`assay rules` lists these, and `assay rules ID` explains one. A security rule may report above or below its\n" +
		"default level, depending on where the behaviour stands, and no configuration turns it off. A project sets the\n" +
		"levels of lint rules in [assay.yaml](lint.md#configuration). Codes such as SC2 are the SkillScan taxonomy's.\n")
	for _, group := range byCategory(rules) {
		fmt.Fprintf(&page, "\n## %s\n", group[0].Category)
		for _, r := range group {
			fmt.Fprintf(&page, "\n### %s\n\n**%s** (%s)\n\n%s\n\nFix: %s\n", r.ID, r.Title, strings.TrimSuffix(string(r.Severity)+", "+r.Taxonomy, ", "), r.Why, r.Fix)
		}
	}
	_, err := io.WriteString(w, page.String())
	return err
}
