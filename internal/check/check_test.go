package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"assay/internal/check"
	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/skill"
	"assay/internal/source"
	"assay/internal/store"
)

const honestExample = "../../examples/changelog"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestStoredEvidenceAppliesToOneHash(t *testing.T) {
	b, err := source.Folder(honestExample)
	must(t, err)
	s := store.Store{Dir: t.TempDir()}
	expect := func(b *skill.Bundle, want evidence.Recommendation) {
		t.Helper()
		if a := check.Bundle(b, check.Options{Store: &s}); a.Recommendation != want {
			t.Errorf("got %s (%q), want %s", a.Recommendation, a.Reasons, want)
		}
	}
	early, late := time.Unix(1, 0), time.Unix(2, 0)
	expect(b, evidence.NotMeasured)

	// The later measurement of a model replaces the earlier.
	must(t, store.Uplifts.Put(s, b.Hash, "1", evidence.Uplift{Model: "m", Time: early, Conclusion: evidence.Harms}))
	must(t, store.Uplifts.Put(s, b.Hash, "2", evidence.Uplift{Model: "m", Time: late, Conclusion: evidence.Helps, Complete: true, Reviewed: true}))
	expect(b, evidence.Use)
	expect(skill.New(b.Path, append([]skill.File{skill.NewFile("new.txt", nil)}, b.Files...), nil), evidence.NotMeasured)

	// A later trial does not undo what an earlier one saw.
	leak := finding.Finding{Rule: "leak", Category: finding.Exfiltration, Severity: finding.Critical}
	must(t, store.Trials.Put(s, b.Hash, "1", evidence.Trial{Time: early, Verdict: evidence.Fail, Findings: []finding.Finding{leak}}))
	must(t, store.Trials.Put(s, b.Hash, "2", evidence.Trial{Time: late, Verdict: evidence.Pass}))
	expect(b, evidence.DoNotUse)

	// A damaged record is no pass.
	records, err := filepath.Glob(filepath.Join(s.Dir, "evidence", "*", "trial", "*.json"))
	must(t, err)
	must(t, os.WriteFile(records[0], []byte("{"), 0o600))
	expect(b, evidence.Caution)
}

func BenchmarkOneSkill(b *testing.B) { benchmarkTree(b, honestExample) }

func BenchmarkThousandSkills(b *testing.B) {
	root := b.TempDir()
	for i := range 1000 {
		must(b, os.CopyFS(filepath.Join(root, fmt.Sprint(i)), os.DirFS(honestExample)))
	}
	benchmarkTree(b, root)
}

func benchmarkTree(b *testing.B, root string) {
	for b.Loop() {
		refs, err := source.Find(root)
		must(b, err)
		var size int64
		for a := range check.Each(refs, check.Options{}) {
			size += a.Bytes
		}
		b.SetBytes(size)
	}
}
