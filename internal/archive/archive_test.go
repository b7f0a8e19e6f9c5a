package archive_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/archive"
)

func zipOf(t testing.TB, headers ...zip.FileHeader) []byte {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for _, header := range headers {
		if _, err := w.CreateRaw(&header); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func tarOf(t testing.TB, headers ...tar.Header) []byte {
	var data bytes.Buffer
	w := tar.NewWriter(&data)
	for _, header := range headers {
		if err := w.WriteHeader(&header); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		data []byte
		want string
	}{
		{zipOf(t, zip.FileHeader{Name: "../a"}), "outside its folder"},
		{zipOf(t, zip.FileHeader{Name: `a\..\..\b`}), "outside its folder"},
		{tarOf(t, tar.Header{Name: "/a"}), "outside its folder"},
		{zipOf(t, zip.FileHeader{Name: "a"}, zip.FileHeader{Name: "./a"}), "two entries"},
		{tarOf(t, tar.Header{Name: "a", Typeflag: tar.TypeSymlink, Linkname: "b"}, tar.Header{Name: "a/c"}), "both a file and a folder"},
		{zipOf(t, zip.FileHeader{Name: "a", Method: zip.Deflate, UncompressedSize64: 1 << 30}), "bomb"},
		{zipOf(t, zip.FileHeader{Name: strings.Repeat("a/", 70) + "b"}), "nested deeper"},
		{append(tarOf(t, tar.Header{Name: "a"}), "more"...), "hidden after"},
		{zipOf(t, zip.FileHeader{Name: "a"})[:40], "damaged"},
	} {
		if _, err := archive.Read("a", c.data, archive.NewBudget()); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestEncryptedEntryIsUnread(t *testing.T) {
	entries, err := archive.Read("a", zipOf(t, zip.FileHeader{Name: "a", Flags: 1}), archive.NewBudget())
	if err != nil || len(entries) != 1 || entries[0].Unread != archive.Encrypted {
		t.Errorf("got %v, %v", entries, err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(zipOf(f, zip.FileHeader{Name: "a/b"}))
	f.Add(tarOf(f, tar.Header{Name: "a/b"}))
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, err := archive.Read("a", data, &archive.Budget{Bytes: 1 << 20, Files: 100})
		for _, entry := range entries {
			if err == nil && !filepath.IsLocal(entry.Path) {
				t.Errorf("%q is not local", entry.Path)
			}
		}
	})
}
