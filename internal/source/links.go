package source

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"assay/internal/archive"
)

// maxHops is how many links one path may pass through, as on Linux.
const maxHops = 40

// followLinks replaces each link with what it names inside the bundle. It
// looks only at the sorted entries, never at the disk, so no link can lead out.
func followLinks(entries []entry) listing {
	if !slices.ContainsFunc(entries, func(e entry) bool { return e.Link != "" }) {
		return listing{entries: entries}
	}
	f := follower{entries: entries}
	for _, e := range entries {
		f.add(e.Path, e, nil)
	}
	sortEntries(f.out.entries)
	return f.out
}

type follower struct {
	entries []entry
	out     listing
}

// add lists e under a name. Open holds the links that led here.
func (f *follower) add(name string, e entry, open []string) {
	if len(f.out.entries) >= archive.MaxFiles {
		f.out.refused = archive.ErrTooMany
		return
	}
	if e.Link != "" {
		target, inside := f.resolve(e.Path)
		i, isFile := search(f.entries, target)
		files := below(f.entries, target)
		switch {
		case !inside:
			e.Unread = fmt.Sprintf("a link that leaves the skill, to %s", e.Link)
		case isFile:
			e = f.entries[i]
		case len(files) == 0:
			e.Unread = fmt.Sprintf("a link to %s, which is not among the skill's files", e.Link)
		case target == "." || strings.HasPrefix(e.Path, target+"/") || slices.Contains(open, e.Path) || len(open) >= maxHops:
			// A loop. All that it reaches is read under another name.
		default:
			for i := 0; i < len(files) && f.out.refused == nil; i++ {
				f.add(name+files[i].Path[len(target):], files[i], append(open, e.Path))
			}
			return
		}
	}
	e.Path = name
	f.out.entries = append(f.out.entries, e)
}

// resolve follows a path part by part, as the kernel would. The target is
// empty for a chain of links that never ends.
func (f *follower) resolve(name string) (target string, inside bool) {
	target, parts := ".", strings.Split(name, "/")
	for hops := 0; len(parts) > 0; {
		next := path.Join(target, parts[0])
		parts = parts[1:]
		if next == ".." {
			return "", false
		}
		i, found := search(f.entries, next)
		if !found || f.entries[i].Link == "" {
			target = next
			continue
		}
		link := f.entries[i].Link
		if path.IsAbs(link) {
			return "", false
		}
		if hops++; hops > maxHops || len(link) > 4096 {
			return "", true
		}
		parts = append(strings.Split(link, "/"), parts...)
	}
	return target, true
}
