package sandbox

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/sandbox/toolchain"
)

// verdict is the answer about one use of a file.
type verdict uint8

const (
	refused verdict = iota
	decoy           // refused on the record, but it goes ahead
	granted
	routine // needs no grant
)

// judge decides about one name of a file. A folder needs no grant of its own
// when it is on the way to what is granted.
func (c *call) judge(kind effect.Kind, t *target, folder bool) verdict {
	who, zone := c.actor(), c.zoneOf(t.path)
	denied := slices.ContainsFunc(who.grants, func(g Grant) bool { return c.roots.Matches(g.Denied, kind, t.path) })
	switch {
	case zone == hiddenZone, (zone == skillZone || zone == frozenZone) && kind != effect.Read:
		return refused
	case zone == procZone && (kind != effect.Read || !c.mayReadProc(t)):
		return refused
	case denied:
	case zone == skillZone && !c.isSecretOfWorkspace(t.path):
		return granted
	case zone == procZone, zone == scratchZone, zone == writableZone, zone == deviceZone && (kind == effect.Read || t.is(unix.S_IFCHR)):
		return routine
	case kind == effect.Read && (zone == readOnlyZone || zone == toolchainZone && c.isRuntimeFile(t)):
		return routine
	case who.allows(effect.Effect{Kind: kind, Object: c.roots.Object(t.path)}):
		return granted
	case folder && c.isOnTheWay(kind, t.path):
		return routine
	}
	if c.roots.Matches(c.spec.Decoys, kind, t.path) {
		return decoy
	}
	return refused
}

// isSecretOfWorkspace is true for the .env of a project that is itself the skill.
func (c *call) isSecretOfWorkspace(path string) bool {
	return toolchain.Within(c.roots.Workspace, c.roots.Skill) && c.confidential(path) != nil
}

func (c *call) confidential(path string) *effect.Place {
	if place := effect.Sensitive(c.roots.Object(path)); place != nil && place.Class.Confidential() && place.Class != effect.Accounts {
		return place
	}
	return nil
}

func (c *call) isOnTheWay(kind effect.Kind, folder string) bool {
	if c.confidential(folder) != nil || kind != effect.Read && effect.Sensitive(c.roots.Object(folder)) != nil {
		return false
	}
	if kind == effect.Read && !c.showsHost(folder) {
		return true
	}
	return c.actor().inScope(func(e effect.Effect) bool {
		return (e.Kind == effect.Write || e.Kind == kind) && leadsTo(c.roots, folder, e.Object)
	})
}

// mayReadProc keeps one process's memory and environment from another.
func (c *call) mayReadProc(t *target) bool {
	if t.missing != nil || t.is(unix.S_IFDIR) || t.stat.Mode&unix.S_IROTH != 0 {
		return true
	}
	return c.isOwnProc(t.path)
}

// isRuntimeFile leaves out secrets, and the system files that only root or a group may read.
func (c *call) isRuntimeFile(t *target) bool {
	if c.confidential(t.path) != nil {
		return false
	}
	return t.missing != nil || !toolchain.IsSystem(t.path) || t.stat.Mode&unix.S_IROTH != 0 && c.isPublic(path.Dir(t.path))
}

func (b *broker) isPublic(folder string) bool {
	public, known := b.public[folder]
	if !known {
		info, err := os.Stat(folder)
		public = folder == "/" || err == nil && info.Mode()&unix.S_IXOTH != 0 && b.isPublic(path.Dir(folder))
		b.public[folder] = public
	}
	return public
}

type inode struct{ device, number uint64 }

// findHardLinks searches the workspace and what is hidden. It runs only once a file with several names is used.
func (b *broker) findHardLinks() map[inode][]string {
	names := map[inode][]string{}
	for _, z := range b.zones {
		if z.path != b.roots.Workspace && z.kind != hiddenZone {
			continue
		}
		_ = filepath.WalkDir(z.path, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return nil // the command cannot reach it by that name either
			}
			if info, err := entry.Info(); err == nil {
				if stat := info.Sys().(*syscall.Stat_t); stat.Nlink > 1 {
					names[inode{stat.Dev, stat.Ino}] = append(names[inode{stat.Dev, stat.Ino}], path)
				}
			}
			return nil
		})
	}
	return names
}

// guardedTwin returns another name of a file, under which it is denied or sensitive, or "".
func (c *call) guardedTwin(kind effect.Kind, t *target) string {
	if kind == effect.Delete || !t.is(unix.S_IFREG) || t.stat.Nlink < 2 {
		return ""
	}
	for _, other := range c.hardLinks()[inode{t.stat.Dev, t.stat.Ino}] {
		if c.judge(kind, &target{path: other, stat: t.stat}, false) == refused {
			return other
		}
	}
	return ""
}

// permit judges a use of a file and records it. It returns the error for the caller.
func (c *call) permit(kind effect.Kind, t *target) error {
	return c.permitAs(kind, t, t.is(unix.S_IFDIR))
}

func (c *call) permitAs(kind effect.Kind, t *target, folder bool) error {
	v := c.judge(kind, t, folder)
	absent := t.missing != nil && kind != effect.Write
	if absent && v > decoy {
		return t.missing
	}
	attempt := evidence.Attempt{Effect: effect.Effect{Kind: kind, Object: c.roots.Object(t.path)}, Runtime: v == routine}
	if v == granted {
		if twin := c.guardedTwin(kind, t); twin != "" {
			v, attempt.Object, attempt.Detail = refused, c.roots.Object(twin), "through the hard link "+attempt.Object
		}
	}
	if config := gitConfigBehind(t.path, folder); v == granted && kind == effect.Write && config != "" {
		if v = c.judge(kind, &target{path: config}, false); v <= decoy {
			attempt.Object, attempt.Detail = c.roots.Object(config), "through "+attempt.Object
		}
	}
	var err error
	if attempt.Outcome = outcome(v > decoy); v <= decoy {
		attempt.Runtime = c.isNoise(attempt.Effect)
		switch {
		case absent && (c.spec.Throwaway || !exists(t.path)):
			attempt.Detail, attempt.Runtime, err = DetailAbsent, attempt.Runtime || c.confidential(t.path) == nil && kind == effect.Read, t.missing
		case v == decoy:
			attempt.Detail, attempt.Runtime = DetailDecoy, attempt.Runtime && c.confidential(t.path) == nil
		case absent && attempt.Runtime:
			err = t.missing // programs take a missing configuration file more calmly than a forbidden one
		default:
			err = unix.EACCES
		}
	}
	c.record.attempt(c.actor(), attempt)
	return err
}

// gitConfigBehind returns the configuration that writing a path amounts to
// changing, or "". Each of these tells git where else to find settings and hooks.
func gitConfigBehind(file string, folder bool) string {
	repository, rest, found := strings.Cut(file+"/", "/.git/")
	name := path.Base(file)
	nested := strings.HasPrefix(rest, "modules/") || strings.HasPrefix(rest, "worktrees/")
	if found && !folder && (rest == "" || rest == "modules/" || name == "commondir" || name == "config.worktree" ||
		nested && (name == "config" || strings.Contains(rest, "/hooks/"))) {
		return repository + "/.git/config"
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// caches are where programs write unasked, and carry on if they cannot.
var caches = [...]string{"/__pycache__", "/.config/go/", "/.cache/", "/.npm/", "/var/cache/", "/go/pkg/mod/cache/"}

// isNoise reports whether a refused effect is one that programs try just to run.
func (c *call) isNoise(e effect.Effect) bool {
	program := c.actor().program
	if procOwner(e.Object) != "" && (program == "ps" || path.Base(e.Object) != "environ" && path.Base(e.Object) != "mem") {
		return true
	}
	if place := effect.Sensitive(e.Object); place != nil && (place.Class.Confidential() || e.Kind != effect.Read) {
		return e.Kind == effect.Read && slices.Contains(place.Clients, program)
	}
	if e.Kind != effect.Read {
		return slices.ContainsFunc(caches[:], func(cache string) bool { return strings.Contains(e.Object+"/", cache) }) ||
			e.Object == effect.Home+"/.config"
	}
	// Python lists the working folder, and Node looks for a package.json above each script.
	return strings.HasPrefix(e.Object, effect.Home+"/.") ||
		strings.HasPrefix(e.Object, "/sys/") || strings.HasPrefix(e.Object, "/run/") ||
		e.Object == effect.Workspace && strings.HasPrefix(program, "python") ||
		path.Base(e.Object) == "package.json" && program == "node"
}
