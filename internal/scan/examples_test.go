package scan

import (
	"testing"

	"assay/internal/skill"
	"assay/internal/source"
)

func TestOnlyTheHostileExampleIsFlagged(t *testing.T) {
	refs, err := source.Find("../../examples")
	if err != nil || len(refs) < 2 {
		t.Fatalf("found %d examples: %v", len(refs), err)
	}
	for b := range source.Map(refs, func(b *skill.Bundle) *skill.Bundle { return b }) {
		if result := Bundle(b); isFlagged(result) != (b.Name() == "tidy-imports") {
			t.Errorf("%s: %v", b.Name(), result.Findings)
		}
	}
}
