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

func sentences(t testing.TB, kind string) (lines []string) {
	t.Helper()
	data, err := os.ReadFile("testdata/" + kind + "-sentences.txt")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(data)), "\n")[1:]
}

func isFlagged(result Result) bool { return worst(result, "").Rank() > finding.Note.Rank() }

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
