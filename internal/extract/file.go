package extract

import (
	"bytes"

	"assay/internal/skill"
	"assay/internal/textfile"
)

func (x *extractor) files(prefix string, files []skill.File, done string) {
	for _, f := range files {
		if f.Path != done && bytes.IndexByte(f.Data, 0) < 0 {
			x.textFile(prefix+f.Path, textfile.Decode(f.Data))
		}
	}
}
