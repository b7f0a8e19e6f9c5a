// Package skill holds a bundle: a skill's files, its SKILL.md and its hash.
package skill

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"assay/internal/finding"
)

// File is one file of a bundle.
type File struct {
	// Path is relative to the skill's folder, with forward slashes.
	Path       string
	Data       []byte
	Executable bool
	Digest     [sha256.Size]byte
}

// NewFile returns a file with its digest.
func NewFile(path string, data []byte) File {
	return File{Path: path, Data: data, Digest: sha256.Sum256(data)}
}

// Bundle is everything in a skill's folder, read once.
type Bundle struct {
	// Path is the skill's folder as reached from the user's argument.
	Path string
	// Dir is the canonical folder on this machine, or empty if there is none.
	Dir string
	// Files is sorted bytewise by path.
	Files  []File
	Unread []finding.Unread
	// Hash is "sha256:" and the digest that all evidence is tied to.
	Hash string
	// Document is the parsed SKILL.md.
	Document Document
}

// New makes a bundle of files.
func New(folder string, files []File, unread []finding.Unread) *Bundle {
	slices.SortFunc(files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	b := &Bundle{Path: folder, Files: files, Unread: unread, Hash: hash(files)}
	if i := slices.IndexFunc(files, func(f File) bool { return strings.EqualFold(f.Path, "SKILL.md") }); i >= 0 {
		b.Document = Parse(files[i])
	}
	return b
}

// Name is the name in the frontmatter, or else the folder's.
func (b *Bundle) Name() string { return cmp.Or(b.Document.Name, path.Base(b.Path)) }

// File returns the file at a path, or nil.
func (b *Bundle) File(path string) *File {
	i, found := slices.BinarySearchFunc(b.Files, path, func(f File, path string) int { return cmp.Compare(f.Path, path) })
	if !found {
		return nil
	}
	return &b.Files[i]
}

// nameEscaper follows sha256sum, so that a name cannot forge a line.
var nameEscaper = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`)

func hash(files []File) string {
	sum := sha256.New()
	for _, f := range files {
		name, mark := nameEscaper.Replace(f.Path), ""
		if name != f.Path {
			mark = `\`
		}
		_, _ = fmt.Fprintf(sum, "%s%x  %s\n", mark, f.Digest, name)
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil))
}
