package cli

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/lock"
	"assay/internal/policy"
	"assay/internal/report"
)

func printGate(out *report.Printer, j judgement, hasLock bool) error {
	refused := 0
	var newRules []lock.Result
	var waivers []lock.Date
	for _, r := range j.Skills {
		if len(r.NewRules) > 0 {
			newRules = append(newRules, r)
		}
		for _, waiver := range r.Waivers {
			waivers = append(waivers, waiver.Expires)
		}
		switch {
		case !r.Passed():
			refused++
			printRefusal(out, r)
		case r.Widens() || len(r.Notes) > 0:
			out.Line("%s %s", report.Good.Of(report.MarkGood), report.Strong.Of(r.Path))
			printNotes(out, r)
			printChange(out, r.Path, r.Change)
			out.Blank()
		}
	}
	if len(newRules) > 0 {
		out.Line("%s", report.Strong.Of("Newer rules warn of these unchanged skills. That does not fail the gate."))
		for _, r := range newRules {
			printFindings(out, r.Path, r.NewRules)
		}
		out.Blank()
	}
	if len(waivers) > 0 {
		out.Line("%s %s waived; the first waiver ends on %s.", report.Faint.Of(report.MarkNone), report.Count(len(waivers), "trial"), slices.Min(waivers))
	}
	printMissing(out, j.Missing)
	switch total := report.Count(len(j.Skills), "skill"); {
	case refused == 0:
		out.Line("%s %s, all covered by %s.", report.Good.Of(report.MarkGood), total, j.Lock)
	case !hasLock:
		out.Line("%s There is no %s, so every skill is new. `assay approve .` starts one.", report.Bad.Of(report.MarkBad), j.Lock)
	default:
		out.Line("%s %d of %s not covered by %s.", report.Bad.Of(report.MarkBad), refused, total, j.Lock)
	}
	return out.Flush()
}

func printApprovals(out *report.Printer, j judgement, before *lock.Lock, pruned bool) error {
	var approved, kept int
	for _, r := range j.Skills {
		switch {
		case !r.Passed():
		case r.Entry == before.Skills[r.Key]:
			kept++
		default:
			approved++
			out.Line("%s %s  %s", report.Good.Of(report.MarkGood), report.Strong.Of(r.Path), report.Faint.Of(grounds(r.Entry)))
			printNotes(out, r)
			printChange(out, r.Path, lock.Change{Effects: r.Effects, Requests: r.Requests})
		}
	}
	if approved > 0 {
		out.Blank()
	}
	for _, r := range j.Skills {
		if !r.Passed() {
			printRefusal(out, r)
		}
	}
	if pruned {
		printField(out, "dropped", j.Missing)
	} else {
		printMissing(out, j.Missing)
	}
	out.Line("%s: %d approved, %d approved already, %d refused.", j.Lock, approved, kept, len(j.Skills)-approved-kept)
	return out.Flush()
}

// grounds says what stands behind an entry.
func grounds(entry *lock.Entry) string {
	parts := []string{"no findings"}
	if len(entry.Accepted) > 0 {
		parts[0] = report.Count(len(entry.Accepted), "finding") + " accepted"
	}
	for _, requirement := range policy.Requirements {
		switch proof, has := entry.Evidence[requirement]; {
		case !has && requirement == policy.RequireTrial:
			parts = append(parts, "no code to try")
		case !has:
		case proof.Waived != "":
			parts = append(parts, fmt.Sprintf("%s waived until %s", requirement, proof.Expires))
		case proof.Signer != "":
			parts = append(parts, "signed by "+proof.Signer)
		default:
			parts = append(parts, string(requirement)+" passed")
		}
	}
	return strings.Join(parts, ", ")
}

func printRefusal(out *report.Printer, r lock.Result) {
	out.Line("%s %s", report.Bad.Of(report.MarkBad), report.Strong.Of(r.Path))
	for _, problem := range r.Problems {
		out.Wrap(report.Bad.Of(fieldLead(string(problem.Cause))), report.Plain.Of(problem.Message))
	}
	printNotes(out, r)
	printChange(out, r.Path, r.Change)
	shown := map[string]bool{"": true}
	for _, problem := range r.Problems {
		if !shown[problem.Remedy] {
			shown[problem.Remedy] = true
			out.Wrap(report.Faint.Of(fieldLead("next")), report.Plain.Of(problem.Remedy))
		}
	}
	out.Blank()
}

func printNotes(out *report.Printer, r lock.Result) {
	for _, note := range r.Notes {
		out.Wrap(report.Faint.Of(fieldLead("note")), report.Plain.Of(note))
	}
}

func printMissing(out *report.Printer, keys []string) {
	if len(keys) > 0 {
		out.Wrap(report.Faint.Of(report.MarkNone+" "), report.Plain.Of("In the lock, but gone: "+strings.Join(keys, ", ")+". Tidy up with `assay approve --prune`."))
	}
}

func printChange(out *report.Printer, folder string, c lock.Change) {
	var files, effects []string
	for _, f := range c.Files {
		files = append(files, fmt.Sprintf("%s (%s)", f.File, strings.ReplaceAll(f.Change, "-", " ")))
	}
	for _, e := range c.Effects {
		effects = append(effects, fmt.Sprintf("%s  (%s:%d)", e.Effect, e.File, e.Line))
	}
	printField(out, "files", files)
	printField(out, "can now", effects)
	printField(out, "requests", effectLines(c.Requests))
	printFindings(out, folder, c.Findings)
}

func printFindings(out *report.Printer, folder string, findings []lock.Finding) {
	for _, f := range findings {
		place := path.Join(folder, f.File)
		if f.Line > 0 {
			place += fmt.Sprintf(":%d", f.Line)
		}
		out.Line("%s%s  %s  %s", report.SeverityStyle(f.Severity).Of(fieldLead(string(f.Severity))), report.Strong.Of(f.Rule), place, report.Faint.Of("id "+f.ID))
		out.Wrap(report.Plain.Of(fieldLead("")), report.Plain.Of(f.Message))
		if source := strings.TrimSpace(f.Evidence); source != "" {
			out.Line("%s%s", fieldLead(""), report.Faint.Of("│ "+report.Shorten(source, out.Width-len(fieldLead(""))-2)))
		}
	}
}

func effectLines(set effect.Set) []string {
	lines := make([]string, len(set))
	for i, e := range set {
		lines[i] = e.String()
	}
	return lines
}

func fieldLead(name string) string { return fmt.Sprintf("  %-12s ", name) }

// printField lists values beside a name.
func printField(out *report.Printer, name string, values []string) {
	const most = 40
	for i, value := range values {
		if i == most {
			out.Line("%s%s", fieldLead(""), report.Warn.Of(fmt.Sprintf("and %d more; --format json lists all", len(values)-most)))
			return
		}
		out.Wrap(report.Faint.Of(fieldLead(name)), report.Plain.Of(value))
		name = ""
	}
}
