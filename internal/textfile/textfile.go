// Package textfile reads text and YAML as people really save them, and writes
// files atomically.
package textfile

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/natefinch/atomic"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode turns a file's bytes into UTF-8 text with LF line ends.
func Decode(data []byte) string {
	if !utf8.Valid(data) || bytes.HasPrefix(data, []byte("\ufeff")) {
		// A BOM is dropped without a look at the rest, so a second pass replaces
		// what is invalid. Neither can fail.
		data, _, _ = transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), unicode.UTF8.NewDecoder()), data)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// Write replaces the file at path, or leaves it as it was. An existing file
// keeps its mode, a new one gets mode, and missing folders are made.
func Write(path string, data []byte, mode os.FileMode) error {
	// Renaming over a link would cut it off from the file that it names.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return atomic.WriteFile(target, bytes.NewReader(data))
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := atomic.WriteFile(path, bytes.NewReader(data)); err != nil {
		return err
	}
	return os.Chmod(path, mode)
}
