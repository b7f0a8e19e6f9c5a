// Package skill holds a bundle: a skill's files, its SKILL.md and its hash.
package skill

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/finding"
)

// DocumentName is the file that makes a folder a skill.
const DocumentName = "SKILL.md"

// IsDocument reports whether a file's name is SKILL.md, in any letter case.
func IsDocument(name string) bool { return strings.EqualFold(name, DocumentName) }

// File is one file of a bundle.
type File struct {
	// Path is relative to the skill's folder, with forward slashes.
	Path       string
	Data       []byte
	Executable bool
	Digest     [sha256.Size]byte
	// Litter is scanned, but left out of the hash: Finder's metadata, and stray
	// files in a checkout's own .git.
	Litter bool
}

// NewFile returns a file with its digest.
func NewFile(path string, data []byte) File {
	return File{Path: path, Data: data, Digest: sha256.Sum256(data), Litter: IsFinderMetadata(path, data)}
}

// IsFinderMetadata reports whether a file is a .DS_Store or an AppleDouble
// file, by both its name and its content.
func IsFinderMetadata(file string, data []byte) bool {
	name := path.Base(file)
	return name == ".DS_Store" && bytes.HasPrefix(data, []byte("\x00\x00\x00\x01Bud1")) ||
		strings.HasPrefix(name, "._") && bytes.HasPrefix(data, []byte("\x00\x05\x16\x07\x00\x02\x00\x00"))
}

// Bundle is everything in a skill's folder, read once.
type Bundle struct {
	// Path is the skill's folder as reached from the user's argument.
	Path string
	// Dir is the canonical folder on this machine, or empty if there is none.
	Dir string
	// NoFolder says that the files lay at the top of an archive or a repository.
	NoFolder bool
	// Plugin marks the files of a plugin that lie outside its skills. Such a
	// bundle's Document has no File, only the manifest's name and description.
	Plugin bool
	// Files is sorted bytewise by path.
	Files  []File
	Unread []finding.Unread
	// Hash is "sha256:" and the digest that all evidence is tied to.
	Hash string
	// Partial says that some content could not even be hashed, so a change to
	// it would go unnoticed. Such a bundle must not be approved.
	Partial bool
	// Document is the parsed SKILL.md.
	Document Document
}

// New makes a bundle of files. Those in hashOnly have no data, but their paths
// and digests are part of the hash.
func New(folder string, files []File, unread []finding.Unread, hashOnly ...File) *Bundle {
	slices.SortFunc(files, byPath)
	b := &Bundle{Path: folder, Files: files, Unread: unread}
	// SKILL.md sorts before its other spellings.
	if i := slices.IndexFunc(files, func(f File) bool { return IsDocument(f.Path) }); i >= 0 {
		b.Document = Parse(files[i])
	}
	if errors.Is(b.Document.Err, errFrontmatterTooLarge) {
		b.Unread = append(b.Unread, finding.Unread{File: b.Document.File, Reason: b.Document.Err.Error()})
	}
	if len(hashOnly) > 0 {
		files = slices.SortedFunc(slices.Values(slices.Concat(files, hashOnly)), byPath)
	}
	b.Hash = hash(files)
	return b
}

func byPath(a, b File) int { return strings.Compare(a.Path, b.Path) }

// Name is the name in the frontmatter, or else the folder's.
func (b *Bundle) Name() string { return cmp.Or(b.Document.Name, b.Folder()) }

// Folder is the name of the skill's folder.
func (b *Bundle) Folder() string {
	name := path.Base(filepath.ToSlash(b.Path))
	if (name == "." || name == "..") && b.Dir != "" {
		return filepath.Base(b.Dir)
	}
	return name
}

// File returns the file at a path, or nil.
func (b *Bundle) File(path string) *File {
	i, found := slices.BinarySearchFunc(b.Files, File{Path: path}, byPath)
	if !found {
		return nil
	}
	return &b.Files[i]
}

// Size is the number of bytes in the files that were read.
func (b *Bundle) Size() (size int64) {
	for i := range b.Files {
		size += int64(len(b.Files[i].Data))
	}
	return size
}

func hash(files []File) string {
	sum := sha256.New()
	var line []byte
	for _, f := range files {
		if f.Litter {
			continue
		}
		name := f.Path
		line = line[:0]
		// Escaping follows sha256sum, so that a name cannot forge a line.
		if strings.ContainsAny(name, "\\\n\r") {
			name = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`).Replace(name)
			line = append(line, '\\')
		}
		line = append(hex.AppendEncode(line, f.Digest[:]), "  "...)
		line = append(append(line, name...), '\n')
		sum.Write(line)
	}
	return "sha256:" + hex.EncodeToString(sum.Sum(nil))
}
