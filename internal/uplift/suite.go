package uplift

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/skill"
	"assay/internal/store"
)

// Suite is a tasks file, with all the files that its tasks need.
type Suite struct {
	// Name is the file as the user knows it.
	Name      string
	Tasks     []*Task
	Generated bool
	// Hash covers the tasks file, the starting files and the hidden ones.
	Hash string
	// Copies counts the tasks that differ from an earlier one only in name.
	Copies int

	// private are the files that the agent must not find in the skill: by path
	// from the tasks file's folder, and by content.
	private []skill.File
	// dir is the tasks file's canonical folder, or empty if that is the skill's.
	dir string
}

// ErrNoTasks is wrapped by the error for a skill that has no tasks file.
var ErrNoTasks = errors.New("no " + FileName)

// Load reads the tasks in a file. With no name, it takes the skill's own, or
// else those in the working folder.
func Load(name string, b *skill.Bundle) (*Suite, error) {
	if name == "" {
		for _, f := range b.Files {
			if isTasksFile(f.Path) {
				return newSuite(path.Join(b.Path, f.Path), f, bundleFolder(b), "", b)
			}
		}
		if _, err := os.Stat(FileName); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%w in %s or here", ErrNoTasks, b.Path)
		}
		name = FileName
	}
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxTasksBytes {
		return nil, fmt.Errorf("%s must be a regular file of at most 4 MiB", name)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(name))
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return newSuite(name, skill.NewFile(filepath.Base(name), data), diskFolder(root), dir, b)
}

func isTasksFile(name string) bool {
	return strings.EqualFold(name, FileName) || strings.EqualFold(name, "assay-tasks.yml")
}

func newSuite(name string, source skill.File, beside folder, dir string, b *skill.Bundle) (*Suite, error) {
	file, err := parseTasks(name, source.Data)
	if err != nil {
		return nil, err
	}
	s := &Suite{Name: name, Tasks: file.Tasks, Generated: file.Generated, private: []skill.File{source}, dir: dir}
	sum := sha256.New()
	fmt.Fprintf(sum, "%x\n", source.Digest)
	seen := map[string]bool{}
	for _, task := range s.Tasks {
		private, err := task.gather(beside)
		if err != nil {
			return nil, fmt.Errorf("%s: task %q: %w", name, task.Name, err)
		}
		s.private = append(s.private, private...)
		task.digest = task.identify()
		if seen[task.digest] {
			s.Copies++
		}
		seen[task.digest] = true
		fmt.Fprintln(sum, task.digest)
	}
	s.Hash = fmt.Sprintf("sha256:%x", sum.Sum(nil))
	for _, f := range s.private[1:] {
		if own := s.inSkill(b, f); own != "" && (own == b.Document.File || mentions(b.Document.Text, own)) {
			return nil, fmt.Errorf("%s: a check uses %s, and so does %s; the agent may not read a check, so give the checks a file of their own", name, own, b.Document.File)
		}
	}
	return s, nil
}

// identify digests all that bears on a task's outcome.
func (t *Task) identify() string {
	sum := sha256.New()
	checks, _ := json.Marshal(t.Checks) // text and booleans always encode
	fmt.Fprintf(sum, "%q %s\n", t.Prompt, checks)
	for _, files := range [][]skill.File{t.start, t.withheld} {
		for _, f := range files {
			fmt.Fprintf(sum, "%x %t %q\n", f.Digest, f.Executable, f.Path)
		}
		fmt.Fprintln(sum)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// gather reads a task's files, and divides them between the agent and the
// checks. It returns the checks' files by their path from the tasks file.
func (t *Task) gather(beside folder) (private []skill.File, err error) {
	start := map[string]skill.File{}
	if t.Workspace != "" {
		files, err := beside(t.Workspace, true)
		if err != nil {
			return nil, err
		}
		if len(files) == 0 || files[0].Path == t.Workspace {
			return nil, fmt.Errorf("workspace %s is not a folder with files in it, beside the tasks file", t.Workspace)
		}
		for _, f := range files {
			f.Path = strings.TrimPrefix(f.Path, t.Workspace+"/")
			start[f.Path] = f
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.Files)) {
		cleaned, _ := local("file", name) // validated already
		start[cleaned] = skill.NewFile(cleaned, []byte(t.Files[name]))
	}
	for name := range start {
		for parent := path.Dir(name); parent != "."; parent = path.Dir(parent) {
			if _, clash := start[parent]; clash {
				return nil, fmt.Errorf("%s is both a starting file and a folder", parent)
			}
		}
	}
	all := slices.SortedFunc(maps.Values(start), byPath)

	withheld := map[string]skill.File{}
	withhold := func(files []skill.File, prefix string) {
		for _, f := range files {
			withheld[f.Path] = f
			delete(start, f.Path)
			f.Path = path.Join(prefix, f.Path)
			private = append(private, f)
		}
	}
	for _, name := range t.Hidden {
		if files := filesAt(all, name); len(files) > 0 {
			withhold(files, t.Workspace)
		} else if files, err = beside(name, true); err != nil || len(files) == 0 {
			return nil, errors.Join(fmt.Errorf("hidden %s is neither in the workspace nor beside the tasks file", name), err)
		} else {
			withhold(files, "")
		}
	}
	for _, word := range commandWords(t.Checks) {
		_, isWithheld := withheld[word.path]
		if word.onPath || isWithheld || slices.ContainsFunc(t.Editable, func(name string) bool { return within(word.path, name) || within(name, word.path) }) {
			continue
		}
		files, prefix := filesAt(all, word.path), t.Workspace
		if len(files) > 0 && !word.runs {
			continue // an input, or something that the agent is to change
		}
		if len(files) == 0 && !slices.ContainsFunc(t.Checks, func(c Check) bool { return c.File == word.path }) {
			if files, err = beside(word.path, word.runs); err != nil {
				return nil, err
			}
			prefix = ""
		}
		if len(files) == 0 {
			continue
		}
		if mentions(t.Prompt, word.path) {
			return nil, fmt.Errorf(`a check uses %s, and the prompt names it; list it under "editable" if it is the agent's work, or under "hidden" if it is part of the check`, word.path)
		}
		withhold(files, prefix)
	}
	t.start, t.withheld = slices.SortedFunc(maps.Values(start), byPath), slices.SortedFunc(maps.Values(withheld), byPath)
	return private, nil
}

func byPath(a, b skill.File) int { return strings.Compare(a.Path, b.Path) }

// mentions reports whether text has the path as a whole word, or as the end of a longer path.
func mentions(text, file string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n\"'`()[]<>,;:*", r) }), func(word string) bool {
		word = strings.TrimRight(word, ".!?")
		return word == file || strings.HasSuffix(word, "/"+file)
	})
}

// Withheld names the files that only the checks see.
func (s *Suite) Withheld() []string {
	var names []string
	for _, task := range s.Tasks {
		for _, f := range task.withheld {
			names = append(names, f.Path)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// inSkill returns the path that a file beside the tasks has in the skill, if it is there.
func (s *Suite) inSkill(b *skill.Bundle, f skill.File) string {
	name := f.Path
	if s.dir != "" {
		relative, err := filepath.Rel(b.Dir, filepath.Join(s.dir, filepath.FromSlash(name)))
		if err != nil {
			return ""
		}
		name = filepath.ToSlash(relative)
	}
	if b.File(name) == nil {
		return ""
	}
	return name
}

// attachment is the skill as the agent gets it: without tasks files, the
// checks' files, or copies of them that its instructions do not use.
func (s *Suite) attachment(b *skill.Bundle) *skill.Bundle {
	paths, digests := map[string]bool{}, map[[sha256.Size]byte]bool{}
	for _, f := range s.private {
		paths[s.inSkill(b, f)], digests[f.Digest] = true, len(f.Data) > 0
	}
	attached := *b
	attached.Files = slices.DeleteFunc(slices.Clone(b.Files), func(f skill.File) bool {
		isCopy := digests[f.Digest] && f.Path != b.Document.File && !mentions(b.Document.Text, f.Path)
		return paths[f.Path] || isCopy || isTasksFile(path.Base(f.Path))
	})
	return &attached
}

// vouched is kept under the hash of the tasks, so it outlives edits to the skill.
const vouched store.Shelf[bool] = "reviewed-tasks"

// Vouch records that the operator has reviewed these very tasks.
func (s *Suite) Vouch(st store.Store) error { return vouched.Put(st, s.Hash, "", true) }

// Reviewed reports whether the operator has vouched for the tasks, and they are not generated.
func (s *Suite) Reviewed(st store.Store) (bool, error) {
	reviewed, _, err := vouched.Get(st, s.Hash, "")
	return reviewed && !s.Generated, err
}

// Private returns where the tasks file and the checks' files lie on this machine.
func (s *Suite) Private(b *skill.Bundle) []string {
	dir := cmp.Or(s.dir, b.Dir)
	if dir == "" {
		return nil
	}
	var paths []string
	for _, f := range s.private {
		paths = append(paths, filepath.Join(dir, filepath.FromSlash(f.Path)))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
