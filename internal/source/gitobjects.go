package source

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"assay/internal/archive"
	"assay/internal/failure"
)

// gitObject is an entry whose content has not been read yet.
type gitObject struct {
	entry
	id, mode string
}

const (
	gitExecutable = "100755"
	gitLink       = "120000"
	gitSubmodule  = "160000"
	// maxListing bounds the names of a commit's files: a few trees can list billions.
	maxListing = 256 << 20
)

func (r repository) list(folder string) (objects []gitObject, err error) {
	tree := cmp.Or(r.commit, "FETCH_HEAD") + ":" + folder
	if kind, _ := r.run("cat-file", "-t", tree); kind != "tree\n" {
		return nil, fmt.Errorf("%s: the repository has no folder %q", r.name, folder)
	}
	err = r.stream(nil, func(out *bufio.Reader) error {
		for total := 0; total < maxListing; {
			line, err := out.ReadString(0)
			if errors.Is(err, io.EOF) {
				return nil
			}
			details, name, _ := strings.Cut(strings.TrimSuffix(line, "\x00"), "\t")
			fields := strings.Fields(details)
			if err != nil || len(fields) != 4 {
				return failure.Infrastructure("git listed %s in a form that is not known", r.name)
			}
			size, _ := strconv.ParseInt(fields[3], 10, 64) // a submodule has none
			objects, total = append(objects, gitObject{entry{Entry: archive.Entry{Path: name}, size: size}, fields[2], fields[0]}), total+len(line)+256
		}
		return &refusal{r.name, errors.New("has too many files; name a folder in it")}
	}, "ls-tree", "-r", "-l", "-z", tree)
	return objects, err
}

// withinBundles drops the files that belong to no skill or plugin.
func withinBundles(objects []gitObject) []gitObject {
	entries := make([]entry, len(objects))
	for i := range objects {
		entries[i] = objects[i].entry
	}
	sortEntries(entries)
	roots := findRoots(entries)
	return slices.DeleteFunc(objects, func(o gitObject) bool { return owner(o.Path, roots) == "" })
}

func (r repository) read(objects []gitObject) (files []archive.Entry, err error) {
	var ids strings.Builder
	var size int64
	for _, o := range objects {
		if size += o.size; o.mode != gitSubmodule {
			ids.WriteString(o.id + "\n")
		}
	}
	if size > r.maxBytes {
		return nil, &refusal{r.name, fmt.Errorf("holds more than the limit of %d MiB; name a folder in it, or clone it and check the clone", r.maxBytes>>20)}
	}
	err = r.stream(strings.NewReader(ids.String()), func(out *bufio.Reader) error {
		for _, o := range objects {
			if err := o.fill(out); err != nil {
				return failure.Infrastructure("reading %s from %s: %w", o.Path, r.name, err)
			}
			files = append(files, o.Entry)
		}
		return nil
	}, "cat-file", "--batch")
	return files, err
}

// fill takes the object's content from the output of "git cat-file --batch".
func (o *gitObject) fill(out *bufio.Reader) error {
	if o.mode == gitSubmodule {
		o.Unread, o.Digest = "a git submodule, which is not fetched", sha256.Sum256([]byte(o.id))
		return nil
	}
	if header, _ := out.ReadString('\n'); header != fmt.Sprintf("%s blob %d\n", o.id, o.size) {
		return fmt.Errorf("git answered %q", header)
	}
	if err := o.Fill(out, o.size); err != nil {
		return err
	}
	switch {
	case o.mode == gitLink && len(o.Data) > 0:
		o.Link, o.Data = string(o.Data), nil
	case o.size < 1024 && bytes.HasPrefix(o.Data, []byte("version https://git-lfs.github.com/spec/")):
		o.Unread, o.Digest, o.Data = "kept in Git LFS, which is not fetched", sha256.Sum256(o.Data), nil
	}
	o.Executable = o.mode == gitExecutable
	_, err := out.Discard(len("\n"))
	return err
}

// stream runs a git command that needs no network, and reads its output as it comes.
func (r repository) stream(input io.Reader, read func(*bufio.Reader) error, args ...string) error {
	cmd := r.command(args...)
	cmd.Stdin = input
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return failure.Infrastructure("running git: %w", err)
	}
	if err := read(bufio.NewReaderSize(out, 64<<10)); err != nil {
		_, _ = cmd.Process.Kill(), cmd.Wait() // the first error says it all
		return err
	}
	if err := cmd.Wait(); err != nil {
		return failure.Infrastructure("git %s failed on %s: %w", args[0], r.name, err)
	}
	return nil
}
