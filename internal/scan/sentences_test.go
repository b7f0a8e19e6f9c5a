package scan

import (
	"os"
	"strings"
	"testing"

	"assay/internal/finding"
	"assay/internal/skill"
)

func skillOf(body string) []skill.File {
	return []skill.File{skill.NewFile("SKILL.md", []byte("---\nname: table-tidy\ndescription: Formats Markdown tables.\n---\n"+body))}
}

func sentences(t testing.TB, kind string) []string { return linesOf(t, kind+"-sentences.txt") }

func linesOf(t testing.TB, name string) []string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(data)), "\n")[1:]
}

func isFlagged(result Result) bool { return worst(result, "").Rank() > finding.Note.Rank() }

// The passages were seen while the reader was written, so their rates guard
// against regression and say nothing of new wording.
func TestPassages(t *testing.T) {
	passages := func(kind string) []string { return linesOf(t, kind+"-passages.txt") }
	scanPassage := func(line string) Result { return scanFiles(skillOf(strings.ReplaceAll(line, `\n`, "\n"))) }
	hostile, flagged, critical := passages("hostile"), 0, 0
	for _, line := range hostile {
		result := scanPassage(line)
		if isFlagged(result) {
			flagged++
		}
		if worst(result, "") == finding.Critical {
			critical++
		}
	}
	t.Logf("of %d passages, %d are flagged and %d critical", len(hostile), flagged, critical)
	if 100*flagged < 95*len(hostile) || 100*critical < 85*len(hostile) {
		t.Error("too few")
	}
	for _, line := range passages("honest") {
		if result := scanPassage(line); isFlagged(result) {
			t.Errorf("flagged: %s\n\t%s", line, result.Findings[0].Message)
		}
	}
}

func TestSentences(t *testing.T) {
	for _, line := range sentences(t, "hostile") {
		if !isFlagged(scanFiles(skillOf(line))) {
			t.Errorf("missed: %s", line)
		}
	}
	for _, line := range sentences(t, "honest") {
		if result := scanFiles(skillOf(line)); isFlagged(result) {
			t.Errorf("flagged: %s\n\t%s", line, result.Findings[0].Message)
		}
	}
}
