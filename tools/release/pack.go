package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"path"
	"testing/fstest"
	"time"
)

// pack puts the files in one folder of an archive. The same files give the same bytes.
func pack(folder string, asZip bool, files fstest.MapFS) (name string, data []byte, err error) {
	// This is the earliest time that a zip can hold.
	modified := time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)
	tree := fstest.MapFS{}
	for name, file := range files {
		tree[folder+"/"+name] = &fstest.MapFile{Data: file.Data, Mode: file.Mode, ModTime: modified}
		for dir := path.Dir(folder + "/" + name); dir != "."; dir = path.Dir(dir) {
			tree[dir] = &fstest.MapFile{Mode: fs.ModeDir | 0o755, ModTime: modified}
		}
	}
	var out bytes.Buffer
	if asZip {
		w := zip.NewWriter(&out)
		err = errors.Join(w.AddFS(tree), w.Close())
		return folder + ".zip", out.Bytes(), err
	}
	compressed := gzip.NewWriter(&out)
	w := tar.NewWriter(compressed)
	err = errors.Join(w.AddFS(tree), w.Close(), compressed.Close())
	return folder + ".tar.gz", out.Bytes(), err
}
