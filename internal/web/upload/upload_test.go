package upload_test

import (
	"io/fs"
	"testing"

	"assay/internal/web/upload"
)

func FuzzRead(f *testing.F) {
	f.Add("text/markdown", "---\nname: a\n---\n")
	f.Add("application/json", `{"files": [{"path": "a/SKILL.md", "text": ""}, {"path": "b", "base64": "YQ=="}]}`)
	f.Add("multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=f; filename=\"a/SKILL.md\"\r\n\r\ntext\r\n--b--\r\n")
	f.Fuzz(func(t *testing.T, contentType, body string) {
		refs, err := upload.Read(contentType, []byte(body), 1<<20)
		if (err == nil) == (len(refs) == 0) {
			t.Fatalf("%d skills, and error %v", len(refs), err)
		}
		for _, ref := range refs {
			if bundle := ref.Load(); bundle.Dir != "" || !fs.ValidPath(string([]rune(bundle.Path))) {
				t.Fatalf("a skill at %q, %q", bundle.Path, bundle.Dir)
			}
		}
	})
}
