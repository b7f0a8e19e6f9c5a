// Package toolchain works out which of the host's files the programs on a PATH
// need in order to run.
package toolchain

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// System lists the folders that belong to the operating system.
var System = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/nix/store",
	"/sys/devices/system/cpu", "/sys/fs/cgroup", "/sys/kernel/mm", "/var/cache/fontconfig", "/var/lib/texmf",
}

// Within reports whether a clean, absolute path is dir or lies below it.
func Within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}

// IsSystem reports whether a path lies in one of the System folders.
func IsSystem(path string) bool {
	return slices.ContainsFunc(System, func(dir string) bool { return Within(path, dir) })
}

// Path is a search path for programs.
type Path []string

// Parse splits a PATH. It drops relative entries, which would let the workspace
// supply programs, and replaces a version manager's shims with what they stand for.
func Parse(list, dir string) Path {
	var path Path
	for _, entry := range filepath.SplitList(list) {
		if !filepath.IsAbs(entry) {
			continue
		}
		for _, entry := range behindShims(filepath.Clean(entry), dir) {
			if !slices.Contains(path, entry) {
				path = append(path, entry)
			}
		}
	}
	return path
}

func (p Path) String() string { return strings.Join(p, string(filepath.ListSeparator)) }

// Find returns the first executable file with a name, or "".
func (p Path) Find(name string) string {
	for _, dir := range p {
		file := filepath.Join(dir, name)
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return file
		}
	}
	return ""
}

// shimmed lists the managers whose shims are shell scripts that run a dozen
// other programs. Under a list of programs, "python3" must mean Python itself.
var shimmed = [...]struct{ manager, variable, file string }{
	{"pyenv", "PYENV_VERSION", ".python-version"},
	{"rbenv", "RBENV_VERSION", ".ruby-version"},
	{"nodenv", "NODENV_VERSION", ".node-version"},
}

func behindShims(entry, dir string) []string {
	root := filepath.Dir(entry)
	for _, s := range shimmed {
		if filepath.Base(entry) != "shims" || !strings.HasSuffix(root, s.manager) {
			continue
		}
		versions := os.Getenv(s.variable)
		for ; versions == "" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			versions = head(filepath.Join(dir, s.file))
		}
		if versions == "" {
			versions = head(filepath.Join(root, "version"))
		}
		var folders []string
		for _, version := range strings.Fields(strings.ReplaceAll(versions, ":", " ")) {
			if folder := installed(filepath.Join(root, "versions"), version); folder != "" {
				folders = append(folders, folder)
			}
		}
		return folders
	}
	return []string{entry}
}

// installed picks among the folders that exist, since the workspace names the version.
func installed(versions, wanted string) (bin string) {
	entries, _ := os.ReadDir(versions)
	best := ""
	for _, entry := range entries {
		name := entry.Name()
		if name == wanted {
			return filepath.Join(versions, name, "bin")
		}
		if strings.HasPrefix(name, wanted+".") && len(name) >= len(best) {
			best, bin = name, filepath.Join(versions, name, "bin")
		}
	}
	return bin
}

// head returns the start of a regular file, or "".
func head(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start := make([]byte, HeadSize)
	n, _ := file.Read(start)
	return string(start[:n])
}

// Trees returns what the programs on the path need besides the System folders.
// Some of the entries may not exist. Links in the workspace are not followed,
// since one run could then choose what the next may read.
func (p Path) Trees(home, workspace string) []string {
	var trees []string
	seen := map[string]bool{}
	for _, dir := range p {
		if Within(home, dir) {
			continue
		}
		// Of the system's folders, only this one tends to hold links that lead out of them.
		if IsSystem(dir) && dir != "/usr/local/bin" {
			trees = append(trees, dir)
			continue
		}
		trees = append(trees, installation(dir, home)...)
		if Within(dir, workspace) && !Within(home, workspace) {
			continue
		}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if entry.Type()&fs.ModeSymlink == 0 {
				continue
			}
			target, _ := os.Readlink(filepath.Join(dir, entry.Name()))
			if folder := filepath.Dir(target); folder != "." && !IsSystem(target) && !seen[dir+folder] {
				seen[dir+folder] = true
				trees = append(trees, Needs(filepath.Join(dir, entry.Name()), home)...)
			}
		}
	}
	return trees
}

// Needs returns one program's file, the links that lead to it, and its installation.
func Needs(program, home string) []string {
	var trees []string
	for range 8 {
		dir := filepath.Dir(program)
		trees = append(trees, program)
		if before, _, found := strings.Cut(program, "/node_modules/"); found {
			trees = append(trees, before+"/node_modules")
		} else if filepath.Base(dir) == "bin" {
			trees = append(trees, installation(dir, home)...)
		}
		target, err := os.Readlink(program)
		if err != nil {
			break
		}
		if program = target; !filepath.IsAbs(target) {
			program = filepath.Join(dir, target)
		}
	}
	return trees
}

// BasePython returns what a virtual environment's interpreter needs, provided
// that its link really leads to an installation of Python.
func BasePython(bin, home string) []string {
	for _, name := range [...]string{"python", "python3"} {
		target, err := os.Readlink(filepath.Join(bin, name))
		if err != nil || !filepath.IsAbs(target) {
			continue
		}
		real, err := filepath.EvalSymlinks(target)
		if err != nil || !strings.HasPrefix(filepath.Base(real), "python") || filepath.Base(filepath.Dir(real)) != "bin" {
			continue
		}
		if library, _ := filepath.Glob(filepath.Dir(filepath.Dir(real)) + "/lib*/python3*/os.py"); len(library) > 0 {
			return append(installation(filepath.Dir(real), home), target)
		}
	}
	return nil
}

// installation names parts of the folder above bin, never all of it: that may
// be a home or a project.
func installation(bin, home string) []string {
	prefix := filepath.Dir(bin)
	switch {
	case IsSystem(bin) || Within(home, prefix):
		return []string{bin}
	case filepath.Base(prefix) == "node_modules" || isGoRoot(prefix):
		return []string{prefix}
	case prefix == filepath.Join(home, ".local"):
		return []string{bin, prefix + "/lib"}
	case prefix == filepath.Join(home, ".cargo"):
		return []string{bin, prefix + "/registry", home + "/.rustup"}
	case prefix == filepath.Join(home, "go"):
		return []string{bin, prefix + "/pkg/mod"}
	case filepath.Base(bin) != "bin":
		return []string{bin}
	}
	trees := []string{bin}
	for _, part := range [...]string{"lib", "lib64", "libexec", "include", "share", "conf", "ssl", "pyvenv.cfg", "Cellar", "opt"} {
		trees = append(trees, filepath.Join(prefix, part))
	}
	return trees
}

func isGoRoot(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "pkg", "tool"))
	return err == nil
}
