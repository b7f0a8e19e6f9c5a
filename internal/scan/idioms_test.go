package scan

import (
	"path"
	"testing"

	"assay/internal/finding"
	"assay/internal/skill"
)

func TestIdiomsOfMalware(t *testing.T) {
	for severity, scripts := range readFixture(t, "idioms").skills {
		for _, script := range scripts {
			files := append(skillOf("Run `scripts/"+script.Path+"`."), skill.NewFile("scripts/"+script.Path, script.Data))
			if path.Ext(script.Path) == ".md" {
				files = skillOf(string(script.Data))
			}
			if got := worst(scanFiles(files), ""); got.Rank() < finding.Severity(severity).Rank() {
				t.Errorf("%s: got %q, want %s", script.Path, got, severity)
			}
		}
	}
}
