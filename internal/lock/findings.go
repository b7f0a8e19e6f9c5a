package lock

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/skill"
	"assay/internal/textfile"
)

// UnreadRule stands for a rule where a file that could not be analysed is to be accepted.
const UnreadRule = "unread-file"

// Finding is a finding that stands in the way of approval, with the ID that accepts it.
type Finding struct {
	ID string `json:"id"`
	finding.Finding
}

// obstacles returns the security findings and the unread files of an assessment.
func obstacles(b *skill.Bundle, a evidence.Assessment) []Finding {
	var found []Finding
	lines := map[string][]string{}
	for _, f := range a.Findings {
		// A trial's warning is about the policy of that day, and the trial is judged anew.
		fromTrial := a.Trial != nil && slices.ContainsFunc(a.Trial.Findings, func(other finding.Finding) bool { return finding.Compare(f, other) == 0 })
		if !f.Counts() || fromTrial && f.Severity != finding.Critical {
			continue
		}
		parts := []string{f.Rule, string(f.Severity), f.Message, content(b, lines, f.Location)}
		for _, related := range f.Related {
			parts = append(parts, content(b, lines, related.Location))
		}
		found = append(found, Finding{shortDigest(fmt.Appendf(nil, "%q", parts)), f})
	}
	for _, unread := range a.Unread {
		at := finding.Location{File: unread.File}
		f := finding.Finding{Rule: UnreadRule, Category: finding.SupplyChain, Severity: finding.Warning, Location: at, Message: unread.Reason}
		found = append(found, Finding{shortDigest([]byte(UnreadRule + content(b, lines, at))), f})
	}
	return found
}

// content identifies what is at a location: its whole line, or else the file,
// or else the skill. lines holds the files that have been split.
func content(b *skill.Bundle, lines map[string][]string, at finding.Location) string {
	outer, _, _ := strings.Cut(at.File, "!")
	file := b.File(at.File)
	if file != nil && at.Line > 0 {
		if lines[at.File] == nil {
			lines[at.File] = lineKeys(file.Data)
		}
		// Text that was drawn out of a document has lines of its own, which only the evidence shows.
		if at.Line <= len(lines[at.File]) {
			return at.File + "\n" + lines[at.File][at.Line-1] + "\n" + strings.TrimSpace(at.Evidence)
		}
	}
	if file == nil {
		file = b.File(outer)
	}
	if file == nil {
		return at.File + "\n" + b.Hash
	}
	return at.File + "\n" + string(file.Digest[:])
}

// lineKeys splits a file. A long line gives way to its digest, since each of its findings repeats it.
func lineKeys(data []byte) []string {
	const long = 1024
	lines := strings.Split(textfile.Decode(data), "\n")
	for i, line := range lines {
		if lines[i] = strings.TrimSpace(line); len(lines[i]) > long {
			lines[i] = fmt.Sprintf("%x", sha256.Sum256([]byte(lines[i])))
		}
	}
	return lines
}

// match pairs each finding with an acceptance of its own, or with nil. If the
// skill is the one that was approved, a finding that a later release words
// differently is still known by its place.
func match(found []Finding, accepted []Acceptance, sameSkill bool) []*Acceptance {
	matches, used := make([]*Acceptance, len(found)), make([]bool, len(accepted))
	pair := func(ofAcceptance func(Acceptance) string, ofFinding func(Finding) string) {
		free := map[string][]int{}
		for i, a := range accepted {
			if key := ofAcceptance(a); !used[i] {
				free[key] = append(free[key], i)
			}
		}
		for i, f := range found {
			key := ofFinding(f)
			if next := free[key]; matches[i] == nil && len(next) > 0 && accepted[next[0]].Severity.Rank() >= f.Severity.Rank() {
				matches[i], used[next[0]], free[key] = &accepted[next[0]], true, next[1:]
			}
		}
	}
	pair(func(a Acceptance) string { return a.ID }, func(f Finding) string { return f.ID })
	if sameSkill {
		place := func(rule, file string, line int) string { return fmt.Sprintf("%s %q %d", rule, file, line) }
		pair(func(a Acceptance) string { return place(a.Rule, a.File, a.Line) }, func(f Finding) string { return place(f.Rule, f.File, f.Line) })
	}
	return matches
}

func (f Finding) accept(reason string, expires Date) Acceptance {
	return Acceptance{f.ID, f.Rule, f.Severity, f.File, f.Line, f.Message, reason, expires}
}
