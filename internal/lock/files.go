package lock

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"assay/internal/skill"
)

// How a file differs from the one that was approved.
const (
	Added    = "added"
	Removed  = "removed"
	Edited   = "edited"
	LineEnds = "line-ends"
)

// FileChange is one file that differs between two versions of a skill.
type FileChange struct {
	File   string `json:"file"`
	Change string `json:"change"`
}

const shortDigestBytes = 8

func shortDigest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:shortDigestBytes])
}

func fileDigests(b *skill.Bundle) map[string]string {
	digests := make(map[string]string, len(b.Files))
	for _, f := range b.Files {
		if !f.Litter {
			digests[f.Path] = hex.EncodeToString(f.Digest[:shortDigestBytes])
		}
	}
	return digests
}

func changedFiles(before map[string]string, b *skill.Bundle) []FileChange {
	var changes []FileChange
	after := fileDigests(b)
	for name, digest := range after {
		switch old, existed := before[name]; {
		case !existed:
			changes = append(changes, FileChange{name, Added})
		case old == digest:
		case differsInLineEnds(b.File(name).Data, old):
			changes = append(changes, FileChange{name, LineEnds})
		default:
			changes = append(changes, FileChange{name, Edited})
		}
	}
	for name := range before {
		if _, exists := after[name]; !exists {
			changes = append(changes, FileChange{name, Removed})
		}
	}
	slices.SortFunc(changes, func(a, b FileChange) int { return cmp.Compare(a.File, b.File) })
	return changes
}

func differsInLineEnds(data []byte, digest string) bool {
	unix := bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	return shortDigest(unix) == digest || shortDigest(bytes.ReplaceAll(unix, []byte("\n"), []byte("\r\n"))) == digest
}

func isBytecode(file string) bool { return strings.Contains("/"+file, "/__pycache__/") }

// accidentRemedy says how to undo changes that tools make unasked, if there are no others.
func accidentRemedy(changes []FileChange) string {
	var remedies []string
	for _, c := range changes {
		switch {
		case c.Change == LineEnds:
			remedies = append(remedies, "Only line ends differ, as when git converts them: put `* -text` for the skill's folder in .gitattributes, and check it out again.")
		case isBytecode(c.File) && c.Change == Added:
			remedies = append(remedies, "Python has left __pycache__ there, which it would run in place of the source: delete it, and set PYTHONDONTWRITEBYTECODE=1.")
		case isBytecode(c.File):
			remedies = append(remedies, "The skill was approved with __pycache__ in it: delete that, set PYTHONDONTWRITEBYTECODE=1, and approve it again.")
		default:
			return ""
		}
	}
	slices.Sort(remedies)
	return strings.Join(slices.Compact(remedies), " ")
}
