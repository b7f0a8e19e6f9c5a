package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// Write replaces the file at path, or leaves it as it was. An existing file
// keeps its mode, a new one gets mode, and missing folders are made.
func Write(path string, data []byte, mode os.FileMode) error {
	target := path
	// Renaming over a link would cut it off from the file that it names.
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	if info, err := os.Stat(target); err == nil {
		mode = info.Mode()
	}
	err := os.MkdirAll(filepath.Dir(target), 0o755)
	if err == nil {
		err = replace(target, data, mode)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // its path is the temporary file's
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func replaceByName(path string, data []byte, mode os.FileMode) error {
	if err := atomic.WriteFile(path, bytes.NewReader(data)); err != nil {
		return err
	}
	return os.Chmod(path, mode)
}
