package source

import (
	"crypto/sha256"
	"path"
	"slices"
	"strings"

	"assay/internal/archive"
	"assay/internal/finding"
	"assay/internal/skill"
)

// entry is a file or link of a bundle. Every kind of source is reduced to
// entries, so that all of them agree on the files and the hash.
type entry struct {
	archive.Entry
	size int64
	// disk is where the content is, if it has not been read yet.
	disk string
	// unhashed says that the content could not be reached at all.
	unhashed bool
}

// listing is a bundle's entries, with paths relative to it.
type listing struct {
	entries []entry
	// refused says why the listing stopped short.
	refused error
}

func (l listing) size() (size int64) {
	for i := range l.entries {
		size += l.entries[i].size
	}
	return size
}

func sortEntries(entries []entry) {
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.Path, b.Path) })
}

// search returns the position of a path among sorted entries.
func search(entries []entry, path string) (int, bool) {
	return slices.BinarySearchFunc(entries, path, func(e entry, path string) int { return strings.Compare(e.Path, path) })
}

// below returns the sorted entries that lie in a folder, at any depth.
func below(entries []entry, folder string) []entry {
	if folder == "." {
		return entries
	}
	start, _ := search(entries, folder+"/")
	end, _ := search(entries, folder+string('/'+1))
	return entries[start:end]
}

func (r Ref) assemble(l listing) *skill.Bundle {
	sortEntries(l.entries)
	checkout := isCheckout(l.entries)
	if checkout {
		l.entries = slices.DeleteFunc(l.entries, func(e entry) bool { return isGitsOwn(e.Path) })
	}
	if l.refused == nil {
		l = followLinks(l.entries)
	}
	if l.refused == nil && l.size() > archive.MaxBytes {
		l.refused = archive.ErrTooLarge
	}
	var files, hashOnly []skill.File
	var unread []finding.Unread
	partial := l.refused != nil
	if partial {
		l.entries = slices.DeleteFunc(l.entries, func(e entry) bool {
			return !skill.IsDocument(e.Path) || e.Link != "" || e.size > archive.MaxFileBytes
		})
		reason := "not analysed: it " + l.refused.Error()
		unread = append(unread, finding.Unread{File: ".", Reason: reason})
		hashOnly = append(hashOnly, standIn(".", reason))
	}
	for _, e := range l.entries {
		if e.disk != "" {
			e.read()
		}
		switch {
		case e.Unread == "" && e.Link == "":
			file := skill.NewFile(e.Path, e.Data)
			file.Executable = e.Executable
			file.Litter = file.Litter || checkout && strings.HasPrefix(e.Path, ".git/")
			files = append(files, file)
		case e.Link != "":
			hashOnly = append(hashOnly, standIn(e.Path, e.Link))
		case e.Digest == [sha256.Size]byte{}:
			hashOnly = append(hashOnly, standIn(e.Path, ""))
		default:
			hashOnly = append(hashOnly, skill.File{Path: e.Path, Digest: e.Digest})
		}
		if e.Unread != "" {
			unread = append(unread, finding.Unread{File: e.Path, Reason: e.Unread})
		}
		partial = partial || e.unhashed
	}
	bundle := skill.New(r.Path, files, unread, hashOnly...)
	bundle.Dir, bundle.Plugin, bundle.NoFolder, bundle.Partial = r.Dir, r.Plugin, r.noFolder, partial
	if r.Plugin {
		describePlugin(bundle)
	}
	return bundle
}

// standIn is the line of the hash for something without content. No file's
// path ends in a slash, so no file can take its place.
func standIn(path, text string) skill.File {
	return skill.File{Path: path + "/", Digest: sha256.Sum256([]byte(text))}
}

// isCheckout reports whether the bundle's own .git is a repository, or a file
// that points to one. A folder that only has the name is content like any other.
func isCheckout(entries []entry) bool {
	pointer, prefix := ".git/HEAD", "ref: refs/"
	if _, isFile := search(entries, ".git"); isFile {
		pointer, prefix = ".git", "gitdir: "
	}
	i, found := search(entries, pointer)
	if !found || entries[i].size > 4096 {
		return false
	}
	e := entries[i]
	if e.disk != "" {
		e.read()
	}
	line := strings.TrimSpace(string(e.Data))
	detached := len(line) >= 40 && isHex(line)
	return detached || strings.HasPrefix(line, prefix) && !strings.ContainsAny(line, "\n;|&`$")
}

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdef") == "" }

// isGitsOwn reports whether git itself keeps a file or folder at this path.
// Anything else that was put in .git is scanned.
func isGitsOwn(file string) bool {
	rest, inside := strings.CutPrefix(file, ".git/")
	if !inside {
		return file == ".git"
	}
	first, _, _ := strings.Cut(rest, "/")
	switch first {
	case "objects", "refs", "logs", "reftable", "modules", "worktrees", "lfs", "rr-cache":
		return true
	case "hooks":
		return path.Ext(rest) == ".sample"
	}
	return strings.HasSuffix(rest, "HEAD") || strings.HasPrefix(rest, "sharedindex.") || slices.Contains([]string{
		"config", "description", "index", "packed-refs", "shallow", "COMMIT_EDITMSG", "info/exclude", "info/refs",
	}, rest)
}
