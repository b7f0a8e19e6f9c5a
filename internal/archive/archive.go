// Package archive reads zip, tar, gzip, bzip2 and xz data in memory, within
// limits. Nothing is written to disk, so no entry can escape or overwrite.
package archive

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// The limits on a bundle, wherever it comes from.
const (
	MaxFileBytes = 64 << 20
	MaxBytes     = 512 << 20
	MaxFiles     = 50_000
	// MaxDepth is how many archives may lie inside one another.
	MaxDepth = 4
	// MaxFolderDepth is how many folders may.
	MaxFolderDepth = 64
	// maxRatio bounds how far an archive may expand, once it is past MaxFileBytes.
	maxRatio = 200
)

// Why a file has no data.
const (
	TooLarge  = "larger than the limit of 64 MiB for a file"
	Encrypted = "encrypted"
	Special   = "not a regular file (a pipe, socket or device)"
)

// The refusals that a folder shares with an archive.
var (
	ErrTooLarge = errors.New("holds more than the limit of 512 MiB")
	ErrTooMany  = errors.New("holds more than the limit of 50,000 files")
	ErrTooDeep  = errors.New("has folders nested deeper than the limit of 64")
	errBomb     = errors.New("expands to more than 200 times its size, as a decompression bomb does")
)

// Entry is one file or link. Folders are implied by paths.
type Entry struct {
	// Path is clean and relative, with forward slashes.
	Path       string
	Data       []byte
	Executable bool
	// Link is the target, if the entry is a symbolic link.
	Link string
	// Unread says why there is no Data. Digest then stands for the content.
	Unread string
	Digest [sha256.Size]byte
}

// Budget is what may still be unpacked. Archives in one bundle share one.
type Budget struct {
	Bytes int64
	Files int
}

// NewBudget returns the budget of one bundle.
func NewBudget() *Budget { return &Budget{MaxBytes, MaxFiles} }

// Is reports whether data starts as one of the formats that Read knows.
func Is(data []byte) bool { return isZip(data) || isTar(data) || decompressor(data) != nil }

// Read unpacks one level of an archive, sorted by path. A compressed file that
// holds no tar gives one entry, called name less its extension. An error is a
// refusal of the whole archive, worded to follow its name: "a.zip " + err.
func Read(name string, data []byte, budget *Budget) ([]Entry, error) {
	r := &reader{budget: budget, room: max(MaxFileBytes, maxRatio*int64(len(data)))}
	var err error
	switch {
	case isZip(data):
		err = r.zip(data)
	case isTar(data):
		err = r.tar(bytes.NewReader(data))
	case decompressor(data) != nil:
		err = r.compressed(name, data)
	default:
		err = errors.New("is not a zip, tar, gzip, bzip2 or xz archive")
	}
	if err != nil {
		return nil, err
	}
	return r.entries, Sort(r.entries)
}

// Sort orders entries by path, and refuses two that claim one place: tools
// disagree on which of them wins.
func Sort(entries []Entry) error {
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	for i, entry := range entries {
		if i > 0 && entries[i-1].Path == entry.Path {
			return fmt.Errorf("has two entries called %q", entry.Path)
		}
		folder := entry.Path + "/"
		next, _ := slices.BinarySearchFunc(entries, folder, func(e Entry, p string) int { return strings.Compare(e.Path, p) })
		if next < len(entries) && strings.HasPrefix(entries[next].Path, folder) {
			return fmt.Errorf("has both a file and a folder called %q", entry.Path)
		}
	}
	return nil
}

// CleanPath returns an entry's name as a relative path, or refuses it.
func CleanPath(name string) (string, error) {
	slashed := strings.ReplaceAll(name, `\`, "/")
	drive := len(slashed) > 2 && slashed[1] == ':' && slashed[2] == '/'
	if drive || path.IsAbs(slashed) || strings.Contains("/"+slashed+"/", "/../") || strings.Contains(name, "\x00") {
		return "", fmt.Errorf("has an entry that would land outside its folder: %q", name)
	}
	if name = path.Clean(name); strings.Count(name, "/") > MaxFolderDepth {
		return "", ErrTooDeep
	}
	return name, nil
}

type reader struct {
	budget *Budget
	// room is what this archive may still expand to.
	room    int64
	entries []Entry
}

// spend accounts for content before it is unpacked.
func (r *reader) spend(files int, size int64) error {
	switch {
	case files > r.budget.Files:
		return ErrTooMany
	case size < 0 || size > r.room:
		return errBomb
	case size > r.budget.Bytes:
		return ErrTooLarge
	}
	r.budget.Files -= files
	r.budget.Bytes -= size
	r.room -= size
	return nil
}

// Fill reads exactly size bytes of content. A file over the limit is only hashed.
func (e *Entry) Fill(content io.Reader, size int64) error {
	if size <= MaxFileBytes {
		e.Data = make([]byte, size)
		_, err := io.ReadFull(content, e.Data)
		return err
	}
	sum := sha256.New()
	_, err := io.CopyN(sum, content, size)
	e.Unread, e.Digest = TooLarge, [sha256.Size]byte(sum.Sum(nil))
	return err
}

func damaged(err error) error { return fmt.Errorf("is damaged or cut short (%w)", err) }
