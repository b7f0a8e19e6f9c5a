package sandbox

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/failure"
	"assay/internal/policy"
	"assay/internal/sandbox/inside"
	"assay/internal/sandbox/toolchain"
)

// zoneKind says who decides about the files in a tree. Of two zones with one
// path, the later kind wins.
type zoneKind uint8

const (
	toolchainZone zoneKind = iota // readable without a grant, secrets aside
	scratchZone                   // private to the run
	governedZone                  // up to the grant
	procZone
	deviceZone
	readOnlyZone
	writableZone
	frozenZone // up to the grant, but never changed
	skillZone
	hiddenZone
)

type zone struct {
	path string
	kind zoneKind
}

const scratch = "/tmp"

// layout is the file tree that a command sees.
type layout struct {
	roots  policy.Roots
	path   toolchain.Path
	mounts []inside.Mount
	zones  []zone
	// program is the command's file, or empty if there is none.
	program, dir string
	// installation holds the command's own files.
	installation []string
	followed     map[string]string
}

func newLayout(spec *Spec) (*layout, error) {
	l := &layout{followed: map[string]string{"/": "/"}}
	realHome, _ := os.UserHomeDir()
	realHome = cmp.Or(realHome, "/nonexistent")
	l.roots.Workspace, l.roots.Home = l.follow(spec.Workspace), l.follow(cmp.Or(spec.Home, realHome))
	if info, err := os.Stat(spec.Workspace); err != nil || !info.IsDir() || l.roots.Workspace == "/" {
		return nil, fmt.Errorf("the workspace %q must be a folder, other than /", spec.Workspace)
	}
	if ignoresCase(l.roots.Workspace) {
		return nil, failure.Infrastructure("%s is on a file system that ignores letter case, where .ENV would open .env; "+
			"move the project to a Linux file system (in WSL, out of /mnt)", l.roots.Workspace)
	}
	l.dir = l.follow(cmp.Or(spec.Dir, l.roots.Workspace))
	l.path = toolchain.Parse(os.Getenv("PATH"), l.dir)
	l.zones = []zone{{"/proc", procZone}, {"/dev", deviceZone}}
	for _, path := range spec.Hidden {
		l.zones = append(l.zones, zone{l.follow(path), hiddenZone})
	}
	l.add(scratch, inside.Scratch, scratchZone)
	l.add("/dev/shm", inside.Scratch, scratchZone)
	if spec.Skill != nil {
		l.roots.Skill = l.follow(cmp.Or(spec.SkillDir, spec.Skill.Dir, "/opt/skill"))
		l.add(l.roots.Skill, inside.Filled, skillZone)
	}

	changeable := inside.Writable
	if spec.Throwaway {
		changeable = inside.Overlay
	}
	l.add(l.roots.Workspace, changeable, governedZone)
	if spec.Home != "" {
		l.add(l.roots.Home, changeable, governedZone)
	} else if l.roots.Home != "/" && l.roots.Home != scratch {
		l.add(l.roots.Home, inside.Scratch, governedZone)
	}
	for _, path := range spec.Volatile {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			l.expose(path, inside.Overlay, governedZone)
		}
	}
	for _, path := range spec.ReadOnly {
		l.expose(path, inside.ReadOnly, readOnlyZone)
	}
	for _, path := range spec.Writable {
		l.expose(path, inside.Writable, writableZone)
	}
	l.findProgram(spec, realHome)
	for _, path := range slices.Concat(toolchain.System, l.path.Trees(realHome, l.roots.Workspace), l.installation, l.pythons(realHome)) {
		l.expose(path, inside.ReadOnly, toolchainZone)
	}
	if !spec.Throwaway {
		for _, e := range spec.scope() {
			l.exposeScope(e)
		}
	}
	l.settle()
	if l.emptyHome() < 0 {
		for _, path := range spec.Volatile {
			if info, err := os.Stat(path); err != nil || !info.IsDir() {
				l.zones = append(l.zones, zone{filepath.Join(l.roots.Home, filepath.Base(path)), frozenZone})
			}
		}
	}
	return l, nil
}

// ignoresCase reports whether a folder answers to a spelling that it does not list.
func ignoresCase(dir string) bool {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		for _, other := range [...]string{strings.ToUpper(entry.Name()), strings.ToLower(entry.Name())} {
			if other != entry.Name() {
				return exists(filepath.Join(dir, other)) && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == other })
			}
		}
	}
	return false
}

func (l *layout) findProgram(spec *Spec, realHome string) {
	search := l.path
	for _, entry := range spec.Env {
		if list, ok := strings.CutPrefix(entry, "PATH="); ok {
			search = toolchain.Parse(list, l.dir)
		}
	}
	switch l.program = spec.Command[0]; {
	case !strings.Contains(l.program, "/"):
		l.program = search.Find(l.program)
	case !filepath.IsAbs(l.program):
		l.program = filepath.Join(l.dir, l.program)
	}
	// What lies in the workspace could be a link to anything.
	if l.program != "" && !toolchain.Within(filepath.Join(l.follow(filepath.Dir(l.program)), "-"), l.roots.Workspace) {
		l.installation = toolchain.Needs(l.program, realHome)
	}
}

// pythons returns the installations behind the workspace's virtual environments.
func (l *layout) pythons(realHome string) (trees []string) {
	for _, bin := range append([]string{l.roots.Workspace + "/.venv/bin", l.roots.Workspace + "/venv/bin", filepath.Dir(l.program)}, l.path...) {
		if toolchain.Within(bin, l.roots.Workspace) {
			trees = append(trees, toolchain.BasePython(bin, realHome)...)
		}
	}
	return trees
}

// follow returns a path's canonical form, and recreates inside the links that lead there.
func (l *layout) follow(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if known, ok := l.followed[path]; ok {
		return known
	}
	link := filepath.Join(l.follow(filepath.Dir(path)), filepath.Base(path))
	l.followed[path] = link // also ends a loop of links
	if target, err := os.Readlink(link); err == nil {
		l.mounts = append(l.mounts, inside.Mount{Kind: inside.Link, Path: link, Target: target})
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(link), target)
		}
		l.followed[path] = l.follow(target)
	}
	return l.followed[path]
}

func (l *layout) add(path string, mount inside.MountKind, kind zoneKind) {
	l.mounts = append(l.mounts, inside.Mount{Kind: mount, Path: path})
	l.zones = append(l.zones, zone{path, kind})
}

// expose mounts a file or folder of the host, if it exists.
func (l *layout) expose(written string, mount inside.MountKind, kind zoneKind) {
	if _, err := os.Stat(written); err != nil {
		return
	}
	path := l.follow(written)
	if kind == toolchainZone && !l.mayBeToolchain(written, path) {
		return
	}
	l.add(path, mount, kind)
}

// mayBeToolchain is false for what would make a whole workspace or home readable,
// and for a place that a link in the workspace chose.
func (l *layout) mayBeToolchain(written, path string) bool {
	if toolchain.IsSystem(path) {
		return true
	}
	if toolchain.Within(l.roots.Workspace, path) || toolchain.Within(l.roots.Home, path) || path == scratch || l.zoneOf(path) == hiddenZone {
		return false
	}
	return written == path || !toolchain.Within(written, l.roots.Workspace)
}

// exposeScope mounts what a pattern of the grant could match.
func (l *layout) exposeScope(e effect.Effect) {
	if !e.Kind.IsFile() && (e.Kind != effect.Spawn || !strings.Contains(e.Object, "/")) {
		return
	}
	path, mount := stem(l.roots, e.Object), inside.ReadOnly
	if strings.Contains(path, "\x00") || toolchain.Within(path, l.roots.Workspace) {
		return
	}
	if e.Kind == effect.Write || e.Kind == effect.Delete {
		// A file is made, replaced and removed in its folder.
		for mount = inside.Writable; path != "/"; path = filepath.Dir(path) {
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				break
			}
		}
	}
	paths := []string{path}
	if path == "/" {
		paths, _ = filepath.Glob("/*")
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			continue
		}
		switch path = l.follow(path); l.zoneOf(path) {
		case procZone, deviceZone, hiddenZone:
		case scratchZone:
			if path != scratch && path != "/dev/shm" {
				l.add(path, mount, governedZone)
			}
		default:
			if path != "/" && !toolchain.Within(path, "/sys") {
				l.mounts = append(l.mounts, inside.Mount{Kind: mount, Path: path})
			}
		}
	}
}

// settle orders the mounts, and drops those that an outer one already provides.
func (l *layout) settle() {
	// Of several mounts at one path, the first in this list is kept.
	precedence := []inside.MountKind{inside.Filled, inside.Overlay, inside.Writable, inside.ReadOnly, inside.Scratch, inside.Link}
	slices.SortFunc(l.mounts, func(a, b inside.Mount) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), slices.Index(precedence, a.Kind)-slices.Index(precedence, b.Kind))
	})
	var kept []inside.Mount
	for _, m := range slices.CompactFunc(l.mounts, func(a, b inside.Mount) bool { return a.Path == b.Path }) {
		outer := inside.Scratch
		for _, other := range kept {
			if toolchain.Within(m.Path, other.Path) {
				outer = other.Kind
			}
		}
		switch {
		case outer == inside.Scratch:
		case outer == inside.Filled, m.Kind == inside.ReadOnly, m.Kind == inside.Link, m.Kind == inside.Scratch && m.Path == l.roots.Home, m.Kind == inside.Writable && outer == inside.Writable:
			continue
		}
		kept = append(kept, m)
	}
	l.mounts = kept
}

func (l *layout) zoneOf(path string) zoneKind {
	if l.roots.Skill != "" && toolchain.Within(path, l.roots.Skill) {
		return skillZone
	}
	found := zone{kind: governedZone}
	for _, z := range l.zones {
		if (len(z.path) > len(found.path) || len(z.path) == len(found.path) && z.kind > found.kind) && toolchain.Within(path, z.path) {
			found = z
		}
	}
	return found.kind
}

// showsHost is false for the folders that exist inside only to lead to a mount.
func (l *layout) showsHost(path string) bool {
	return slices.ContainsFunc(l.mounts, func(m inside.Mount) bool { return m.Kind != inside.Scratch && toolchain.Within(path, m.Path) })
}

// memory returns the folder, below the storage, that backs a mount.
func memory(storage, mount int) string { return fmt.Sprintf("%s/%d", ownFD(storage), mount) }

// emptyHome returns the mount that stands in for the home, or -1 if the grant needs the real one.
func (l *layout) emptyHome() int {
	return slices.Index(l.mounts, inside.Mount{Kind: inside.Scratch, Path: l.roots.Home})
}

// fillHome copies the volatile files into the empty home.
func (l *layout) fillHome(spec *Spec, storage int) error {
	mount := l.emptyHome()
	for _, path := range spec.Volatile {
		if data, err := os.ReadFile(path); err == nil && mount >= 0 {
			if err := os.WriteFile(filepath.Join(memory(storage, mount), filepath.Base(path)), data, 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}

// fillSkill copies the bundle from memory, so that it is what was hashed, and stays so.
func (l *layout) fillSkill(spec *Spec, storage int) error {
	mount := slices.IndexFunc(l.mounts, func(m inside.Mount) bool { return m.Kind == inside.Filled })
	if mount < 0 {
		return nil
	}
	root, err := os.OpenRoot(memory(storage, mount))
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range spec.Skill.Files {
		if file.Litter {
			continue
		}
		mode := fs.FileMode(0o644)
		if file.Executable {
			mode = 0o755
		}
		if err := root.MkdirAll(filepath.Dir(file.Path), 0o755); err != nil {
			return err
		}
		if err := root.WriteFile(file.Path, file.Data, mode); err != nil {
			return err
		}
	}
	return nil
}
