package lint_test

import (
	"bytes"
	"strings"
	"testing"

	"assay/internal/config"
	"assay/internal/lint"
	"assay/internal/skill"
)

func bundleOf(data []byte) *skill.Bundle {
	return skill.New("a", []skill.File{skill.NewFile(skill.DocumentName, data)}, nil)
}

func TestLengthsCountCharacters(t *testing.T) {
	for _, c := range []struct {
		field, letter, rule string
		limit               int
	}{{"name", "a", "name-length", 64}, {"description", "😀", "description-length", 1024}, {"compatibility", "é", "compatibility-length", 500}} {
		for _, length := range []int{c.limit, c.limit + 1} {
			fired := false
			for _, f := range lint.Bundle(bundleOf([]byte("---\n"+c.field+": "+strings.Repeat(c.letter, length)+"\n---\n")), config.Default()) {
				fired = fired || f.Rule == c.rule
			}
			if fired != (length > c.limit) {
				t.Errorf("%s at %d characters: fired is %v", c.rule, length, fired)
			}
		}
	}
}

func TestLineEndsOfAnyKind(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		d := bundleOf([]byte(strings.Join([]string{"", "--- ", "name: a", "description: b: c", "---", "d"}, end))).Document
		if d.Name != "a" || d.Description != "b: c" || d.Body() != "\nd" {
			t.Errorf("%q: got %+v", end, d)
		}
	}
}

func FuzzLintAndFix(f *testing.F) {
	f.Add([]byte("\n---\nname: aB\ndescription: a: \xff b\n---\n- ```\n[a](b.md) `c` TODO references/d.md\n"))
	f.Add([]byte("\xff\xfe-\x00-\x00-\x00\n\x00"))
	f.Add([]byte("---\r\nname: &a A\r\ndescription: *a\r\nmetadata: {a: [b]}\r\n---\r\n1. see task 2"))
	f.Fuzz(func(t *testing.T, data []byte) {
		b := bundleOf(data)
		for _, found := range lint.Bundle(b, config.Default()) {
			if found.Line < 1 || found.Column < 1 {
				t.Errorf("%s has no position", found.Rule)
			}
		}
		fixed, edits := lint.Fix(b.Files[0], config.Default())
		if bytes.Equal(fixed, data) != (len(edits) == 0) || bundleOf(fixed).Document.Body() != b.Document.Body() {
			t.Errorf("%q became %q by %q", data, fixed, edits)
		}
	})
}
