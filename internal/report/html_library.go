package report

import (
	"strings"

	"github.com/dustin/go-humanize"

	"assay/internal/evidence"
	"assay/internal/finding"
)

// library draws the totals, an overview that the script sorts and filters, and
// each skill folded away below it.
func (v *htmlView) library(r evidence.Report) {
	skills := worstFirst(r.Skills)
	refused, cautioned, ok := countVerdicts(skills)
	v.add(`<h1>Checked %s</h1><div class="totals">`, countSkills(skills))
	total := func(style Style, n int, what string) {
		if n == 0 {
			style = Plain
		}
		v.add(`<div class="card %s"><b>%s</b>%s</div>`, tone(style), humanize.Comma(int64(n)), what)
	}
	total(Bad, refused, "not to be used")
	total(Warn, cautioned, "calling for caution")
	total(Good, ok, "with no security findings")
	v.add(`</div>`)
	v.pairs(r.Pairs)
	if len(skills) == 0 {
		return
	}
	v.overview(skills)
	v.add(`<section><h2>Each skill</h2>`)
	for i, a := range skills {
		_, label := Verdict(a)
		v.add("\n"+`<details class="skill" id="skill-%d" data-alarm="%d"><summary>`, i, alarm(a))
		v.pill(label)
		v.add(` <b>%s</b> <code class="faint">%s</code></summary>`, title(a), a.Path)
		v.skill(a, "h2")
		v.add(`</details>`)
	}
	v.add(`</section>`)
}

func (v *htmlView) pairs(pairs []evidence.Pair) {
	if len(pairs) == 0 {
		return
	}
	v.add(`<section><h2>Risky together <span class="count">%d</span></h2><ul class="lines">`, len(pairs))
	each(v, pairs, func(pair evidence.Pair) {
		v.add(`<li><span class="pill warn">pair</span><span>%s<br><code>%s</code> → <code>%s</code> → <code>%s</code></span></li>`,
			pair.Message, pair.Paths[0], familiar(pair.Location), pair.Paths[1])
	}, func() { v.add(`</ul>`) })
	v.add(`</section>`)
}

func (v *htmlView) overview(skills []evidence.Assessment) {
	v.add(`<section class="overview"><h2>Overview</h2><div class="filters"><input type="search" aria-label="Filter skills" placeholder="Filter by name, path or rule">`)
	v.add(`<select aria-label="Recommendation"><option value="">Every recommendation</option><option value="2">Do not use</option><option value="1">Caution</option><option value="0">No security findings</option></select><output></output></div>`)
	v.add(`<div class="scroll"><table><thead><tr>`)
	for _, column := range []string{"Skill", "Recommendation", "Risk", "Findings", "Lint"} {
		v.add(`<th scope="col"><button type="button">%s</button></th>`, column)
	}
	v.add(`</tr></thead><tbody>`)
	for i, a := range skills {
		_, label := Verdict(a)
		view := skillView{a: a}
		counted := view.filter(finding.Finding.Counts)
		v.add("\n"+`<tr data-skill="skill-%d" data-alarm="%d"><th scope="row"><a href="#skill-%[1]d">%[3]s</a><br><code class="faint">%s</code></th><td data-value="%[2]d">`, i, alarm(a), title(a), a.Path)
		v.pill(label)
		v.add(`</td><td data-value="%.1f">%.1f`, a.Risk, a.Risk)
		v.bar(label.Style, a.Risk/10)
		lint := len(view.filter(isLintProblem))
		v.add(`</td><td data-value="%d">%[1]d<br><span class="faint">%s</span></td><td data-value="%d">%[3]d</td></tr>`, len(counted), causes(counted, a.Unread), lint)
	}
	v.endTable()
	v.add(`</section>`)
}

// causes names each rule once.
func causes(findings []finding.Finding, unread []finding.Unread) string {
	var names []string
	seen := map[string]bool{}
	for _, f := range findings {
		if !seen[f.Rule] {
			seen[f.Rule], names = true, append(names, f.Rule)
		}
	}
	if len(unread) > 0 {
		names = append(names, Count(len(unread), "unread file"))
	}
	return strings.Join(names, ", ")
}
