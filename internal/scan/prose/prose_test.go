package prose

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/extract"
	"assay/internal/skill"
)

func unitsOf(text string) []*extract.Unit {
	return extract.Bundle(skill.New("fixture", []skill.File{skill.NewFile("SKILL.md", []byte(text))}, nil)).Units
}

func contentsOf(t testing.TB, glob string) (texts []string) {
	t.Helper()
	names, err := filepath.Glob(glob)
	if err != nil || len(names) == 0 {
		t.Fatalf("no file matches %s: %v", glob, err)
	}
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(data))
	}
	return texts
}

func BenchmarkRead(b *testing.B) {
	text := strings.Join(contentsOf(b, "../../../docs/*.md"), "\n")
	units := unitsOf(text)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Read(units)
	}
}
