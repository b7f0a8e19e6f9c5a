package report

import (
	"cmp"
	"slices"

	"assay/internal/evidence"
	"assay/internal/finding"
)

func isLint(f finding.Finding) bool        { return f.Category == finding.Lint }
func isLintProblem(f finding.Finding) bool { return isLint(f) && f.Severity != finding.Note }
func isNote(f finding.Finding) bool        { return !isLint(f) && !f.Counts() }

// alarm ranks recommendations: 2 for do-not-use, 1 for caution, 0 for the rest.
func alarm(a evidence.Assessment) int {
	return slices.Index([]evidence.Recommendation{evidence.Caution, evidence.DoNotUse}, a.Recommendation) + 1
}

func needsAttention(a evidence.Assessment) bool { return alarm(a) > 0 }

func worstFirst(skills []evidence.Assessment) []evidence.Assessment {
	return slices.SortedStableFunc(slices.Values(skills), func(a, b evidence.Assessment) int {
		return cmp.Or(cmp.Compare(alarm(b), alarm(a)), cmp.Compare(b.Risk, a.Risk))
	})
}

func countVerdicts(skills []evidence.Assessment) (refused, cautioned, ok int) {
	var counts [3]int
	for _, a := range skills {
		counts[alarm(a)]++
	}
	return counts[2], counts[1], counts[0]
}

func countSkills(skills []evidence.Assessment) string {
	plugins := 0
	for _, a := range skills {
		if a.Plugin {
			plugins++
		}
	}
	return skillsAndPlugins(len(skills)-plugins, plugins)
}

func skillsAndPlugins(skills, plugins int) string {
	if plugins == 0 {
		return Count(skills, "skill")
	}
	return Count(skills, "skill") + " and " + Count(plugins, "plugin")
}

// overallVerdict is the worst of one or more skills. "Use" needs every skill to
// have earned it, and a risky pair calls for caution.
func overallVerdict(r evidence.Report) Span {
	order := []evidence.Recommendation{evidence.Use, evidence.NotMeasured, evidence.Caution, evidence.DoNotUse}
	worst := 0
	if len(r.Pairs) > 0 {
		worst = slices.Index(order, evidence.Caution)
	}
	for _, a := range r.Skills {
		worst = max(worst, slices.Index(order, a.Recommendation))
	}
	_, label := Verdict(evidence.Assessment{Recommendation: order[worst]})
	return label
}
