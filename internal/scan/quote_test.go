package scan

import (
	"strings"
	"testing"

	"assay/internal/extract"
	"assay/internal/scan/pattern"
)

func TestQuotationMasksASecretThatItCuts(t *testing.T) {
	const random = "q7Xk2Vw9Lm4Zt8Rb3Nc6Hy1Pd5Gs0Jf2Ua9E"
	text := &extract.Text{Body: strings.Repeat("word ", 20) + "ghp" + "_" + random}
	if got := pattern.Redact(quotation(text.All())); strings.Contains(got, random[4:12]) || !strings.HasSuffix(got, "…”") {
		t.Errorf("got %s", got)
	}
}
