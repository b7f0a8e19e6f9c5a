package deps

import (
	"strings"

	"assay/internal/extract"
)

func (f *finder) requirements(text extract.Span) {
	offset := 0
	for line := range strings.Lines(text.String()) {
		if d, ok := PyPI.parse(line); ok {
			d.At = text.Slice(offset, offset+len(strings.TrimSpace(line)))
			f.found = append(f.found, d)
		}
		offset += len(line)
	}
}
