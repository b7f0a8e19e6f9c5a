package archive

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"strings"
)

func isZip(data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("PK\x05\x06"))
}

func (r *reader) zip(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return damaged(err)
	}
	// The directory states every size and the library holds entries to it, so
	// a bomb is refused before any of it is unpacked.
	var files []*zip.File
	for _, file := range archive.File {
		// Some Windows tools write backslashes, and unzip takes them as folders.
		if !strings.Contains(file.Name, "/") && file.CreatorVersion>>8 != creatorUnix {
			file.Name = strings.ReplaceAll(file.Name, `\`, "/")
		}
		isFolder := strings.HasSuffix(file.Name, "/")
		if file.Name, err = CleanPath(file.Name); err != nil {
			return err
		}
		if isFolder && file.UncompressedSize64 == 0 {
			continue
		}
		if err := r.spend(1, int64(file.UncompressedSize64)); err != nil {
			return err
		}
		files = append(files, file)
	}
	for _, file := range files {
		entry, err := zipEntry(file)
		if err != nil {
			return damaged(err)
		}
		r.entries = append(r.entries, entry)
	}
	return nil
}

const (
	creatorUnix   = 3
	flagEncrypted = 1
)

func zipEntry(file *zip.File) (Entry, error) {
	entry := Entry{Path: file.Name, Executable: file.Mode()&0o100 != 0}
	if file.Flags&flagEncrypted != 0 {
		return sealedEntry(entry, file, Encrypted)
	}
	content, err := file.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return sealedEntry(entry, file, "compressed by a method other than deflate")
	}
	if err != nil {
		return entry, err
	}
	defer content.Close()
	if err := entry.Fill(content, int64(file.UncompressedSize64)); err != nil {
		return entry, err
	}
	// Reading to the end is what verifies the size and the checksum.
	if _, err := io.Copy(io.Discard, content); err != nil {
		return entry, err
	}
	if file.Mode()&fs.ModeSymlink != 0 && len(entry.Data) > 0 {
		return Entry{Path: entry.Path, Link: string(entry.Data)}, nil
	}
	return entry, nil
}

// sealedEntry stands for content that cannot be unpacked by its packed bytes.
func sealedEntry(entry Entry, file *zip.File, reason string) (Entry, error) {
	packed, err := file.OpenRaw()
	if err != nil {
		return entry, err
	}
	sum := sha256.New()
	_, err = io.CopyN(sum, packed, int64(min(file.CompressedSize64, file.UncompressedSize64+1024)))
	entry.Unread, entry.Digest = reason, [sha256.Size]byte(sum.Sum(nil))
	return entry, err
}
