package archive

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/ulikunitz/xz"
)

const tarBlock = 512

func isTar(data []byte) bool {
	return len(data) >= tarBlock && (string(data[257:263]) == "ustar\x00" || string(data[257:265]) == "ustar  \x00")
}

func decompressor(data []byte) func(io.Reader) (io.Reader, error) {
	switch {
	case bytes.HasPrefix(data, []byte("\x1f\x8b\x08")):
		return func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }
	case len(data) > 10 && string(data[:3]) == "BZh" && string(data[4:10]) == "1AY&SY":
		return func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }
	case bytes.HasPrefix(data, []byte("\xfd7zXZ\x00")):
		return func(r io.Reader) (io.Reader, error) { return xz.NewReader(r) }
	}
	return nil
}

func (r *reader) compressed(name string, data []byte) error {
	stream, err := decompressor(data)(bytes.NewReader(data))
	if err != nil {
		return damaged(err)
	}
	// Headers and padding are no file's content, so they get a bound of their own.
	content := bufio.NewReader(io.LimitReader(stream, min(r.room, r.budget.Bytes)+MaxFiles*4*tarBlock))
	head, err := content.Peek(tarBlock)
	if err != nil && !errors.Is(err, io.EOF) {
		return damaged(err)
	}
	if isTar(head) {
		return r.tar(content)
	}
	plain, err := io.ReadAll(io.LimitReader(content, min(MaxFileBytes, r.budget.Bytes)+1))
	if err != nil {
		return damaged(err)
	}
	if err := r.spend(1, int64(len(plain))); err != nil {
		return err
	}
	if len(plain) > MaxFileBytes {
		return errors.New("unpacks to a file " + TooLarge)
	}
	name = path.Base(name[strings.LastIndexByte(name, '!')+1:])
	if stem := strings.TrimSuffix(name, path.Ext(name)); strings.Trim(stem, ".") != "" {
		name = stem
	}
	r.entries = []Entry{{Path: name, Data: plain}}
	return nil
}

func (r *reader) tar(content io.Reader) error {
	archive := tar.NewReader(content)
	earlier := map[string]Entry{}
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return expectPadding(content)
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return damaged(err)
		}
		if header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		entry := Entry{Executable: header.Mode&0o100 != 0}
		if entry.Path, err = CleanPath(header.Name); err != nil {
			return err
		}
		size := header.Size
		switch header.Typeflag {
		case tar.TypeDir:
			continue
		case tar.TypeLink:
			original, found := earlier[path.Clean(header.Linkname)]
			if !found {
				return fmt.Errorf("has a hard link, %q, to a file that it does not hold", header.Name)
			}
			original.Path = entry.Path
			entry, size = original, int64(len(original.Data))
		case tar.TypeSymlink:
			entry.Link = header.Linkname
		case tar.TypeChar, tar.TypeBlock, tar.TypeFifo:
			entry.Unread = Special
		}
		if err := r.spend(1, size); err != nil {
			return err
		}
		// Like tar itself, take an entry of an unknown type as a file.
		if entry.Data == nil && entry.Link == "" && entry.Unread == "" {
			if err := entry.Fill(archive, size); err != nil {
				return damaged(err)
			}
		}
		earlier[entry.Path] = entry
		r.entries = append(r.entries, entry)
	}
}

// expectPadding refuses data after the end marker, which "tar -i" would unpack.
func expectPadding(rest io.Reader) error {
	const maxPadding = 4 << 20
	padding, err := io.ReadAll(io.LimitReader(rest, maxPadding))
	if err != nil {
		return damaged(err)
	}
	if len(padding) == maxPadding || len(bytes.Trim(padding, "\x00")) > 0 {
		return errors.New("has data hidden after its last entry")
	}
	return nil
}
