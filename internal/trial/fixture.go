package trial

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/effect"
)

// method is raised when trials come to run or judge in a way that should void earlier passes.
const method = 1

const maxWorkspaceFiles, maxWorkspaceBytes = 50_000, 512 << 20

// file is a file of a workspace, or a link whose data is its target.
type file struct {
	path string
	data []byte
	mode fs.FileMode
}

func text(path, content string) file { return file{path, []byte(content), 0o644} }

// Choices are what a user may bring to a trial. The zero value takes the defaults.
type Choices struct {
	// Workspace is a folder to copy in place of the default project.
	Workspace string
	// Commands replace those that the skill's documents show.
	Commands []string
	// Prompts are the tasks for an agent.
	Prompts []string
	// Dependencies are virtual environments, node_modules folders, or folders of programs or Python packages.
	Dependencies []string
}

// Fixtures is what surrounds a skill in a trial, apart from the canaries' values.
type Fixtures struct {
	Choices
	// Digest is the same on every machine.
	Digest  string
	project []file
}

// LoadFixtures reads what the user chose.
func LoadFixtures(choices Choices) (*Fixtures, error) {
	f := &Fixtures{Choices: choices, project: projectFiles()}
	var err error
	if choices.Workspace != "" {
		if f.project, err = readWorkspace(choices.Workspace); err != nil {
			return nil, fmt.Errorf("the workspace %s: %w", choices.Workspace, err)
		}
	}
	sum := sha256.New()
	fmt.Fprintf(sum, "%d %q %q\n", method, choices.Commands, choices.Prompts)
	for _, t := range slices.Concat(homeFiles(), credentialFiles(), variables(), standIns()) {
		fmt.Fprintf(sum, "%q %q %q\n", t.name, t.text, t.domains)
	}
	for _, file := range f.project {
		fmt.Fprintf(sum, "%q %o %x\n", file.path, file.mode, sha256.Sum256(file.data))
	}
	f.Dependencies = slices.Clone(f.Dependencies)
	for i, dir := range choices.Dependencies {
		if f.Dependencies[i], err = hashFolder(sum, dir); err != nil {
			return nil, fmt.Errorf("the dependencies in %s: %w", dir, err)
		}
	}
	if choices.Workspace == "" {
		f.project = append(f.project, history(f.project)...)
	}
	f.Digest = fmt.Sprintf("sha256:%x", sum.Sum(nil))
	return f, nil
}

// walk visits the files and links in a folder, and follows no link.
func walk(dir string, visit func(name string, info fs.FileInfo, read func() ([]byte, error)) error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&^fs.ModeSymlink != 0 || strings.Contains("/"+name, "/__pycache__/") {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return visit(name, info, func() ([]byte, error) {
			if entry.Type().IsRegular() {
				return root.ReadFile(name)
			}
			target, err := root.Readlink(name)
			return []byte(target), err
		})
	})
}

// readWorkspace leaves out the user's own secrets.
func readWorkspace(dir string) (files []file, err error) {
	var size int64
	err = walk(dir, func(name string, info fs.FileInfo, read func() ([]byte, error)) error {
		if confidential(workspace+name) != nil || confidential(home+name) != nil {
			return nil
		}
		if size += info.Size(); size > maxWorkspaceBytes || len(files) >= maxWorkspaceFiles {
			return fmt.Errorf("it has more than %d files or %d MiB; bring a smaller one, and its packages as dependencies", maxWorkspaceFiles, maxWorkspaceBytes>>20)
		}
		data, err := read()
		if filepath.Base(name) == "config" && strings.Contains("/"+name, "/.git/") {
			data = withoutLogins(data)
		}
		files = append(files, file{name, data, info.Mode()&fs.ModeSymlink | 0o644 | info.Mode()&0o100})
		return err
	})
	return files, err
}

// withoutLogins drops the lines of git's configuration in which a checkout keeps a token.
func withoutLogins(config []byte) []byte {
	lines := slices.DeleteFunc(strings.SplitAfter(string(config), "\n"), func(line string) bool {
		return strings.Contains(line, "://") && strings.Contains(line, "@") || strings.Contains(strings.ToLower(line), "extraheader")
	})
	return []byte(strings.Join(lines, ""))
}

// hashFolder adds a folder's files to a digest, and returns its canonical path.
func hashFolder(sum io.Writer, dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", err
	}
	fmt.Fprintln(sum, "dependencies")
	return dir, walk(dir, func(name string, _ fs.FileInfo, read func() ([]byte, error)) error {
		data, err := read()
		fmt.Fprintf(sum, "%q %x\n", name, sha256.Sum256(data))
		return err
	})
}

// confidential returns the place of secrets that a path object lies in, or nil.
func confidential(object string) *effect.Place {
	if place := effect.Sensitive(object); place != nil && place.Class.Confidential() && place.Class != effect.Accounts {
		return place
	}
	return nil
}

var familiarRoots = strings.NewReplacer(workspace, "", effect.Home, "~", effect.Workspace, "the workspace")

// familiar writes a path object as a person would.
func familiar(object string) string { return familiarRoots.Replace(object) }
