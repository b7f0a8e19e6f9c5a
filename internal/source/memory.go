package source

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/archive"
	"assay/internal/skill"
)

// findInFile reads an archive, or a lone Markdown file as a skill of one file.
func findInFile(target string, size int64) ([]Ref, error) {
	if size > archive.MaxBytes {
		return nil, &refusal{target, archive.ErrTooLarge}
	}
	data, err := os.ReadFile(target)
	if err != nil {
		return nil, err
	}
	name := filepath.ToSlash(target)
	switch {
	case archive.Is(data):
		return FromArchive(name, data)
	case !strings.EqualFold(path.Ext(name), ".md"):
		return nil, &refusal{target, fmt.Errorf("is neither a %s nor a zip or tar archive; name the skill's folder", skill.DocumentName)}
	case size > archive.MaxFileBytes:
		return nil, &refusal{target, fmt.Errorf("is %s", archive.TooLarge)}
	}
	return FromEntries(name, []archive.Entry{{Path: skill.DocumentName, Data: data}})
}

// FromArchive lists the skills and plugins in an archive's bytes.
func FromArchive(name string, data []byte) ([]Ref, error) {
	entries, err := archive.Read(name, data, archive.NewBudget())
	if err != nil {
		return nil, &refusal{name, err}
	}
	return FromEntries(name, entries)
}

// FromEntries lists the skills and plugins among files that are in memory, such
// as an upload. A skill's path is name, then its folder among the files.
func FromEntries(name string, files []archive.Entry) ([]Ref, error) {
	return fromEntries(name, files, false)
}

// fromEntries takes whether name ends in the name of the files' folder.
func fromEntries(name string, files []archive.Entry, namesFolder bool) ([]Ref, error) {
	files = slices.Clone(files)
	var err error
	for i := range files {
		if files[i].Path, err = archive.CleanPath(files[i].Path); err != nil {
			return nil, &refusal{name, err}
		}
	}
	if err := archive.Sort(files); err != nil {
		return nil, &refusal{name, err}
	}
	entries := make([]entry, len(files))
	for i, file := range files {
		entries[i] = entry{Entry: file, size: int64(len(file.Data))}
	}
	roots := findRoots(entries)
	var refs []Ref
	for folder, plugin := range roots {
		refs = append(refs, Ref{Path: joinName(name, folder), Plugin: plugin, noFolder: folder == "." && !namesFolder, list: func() listing {
			return listBelow(entries, folder, roots)
		}})
	}
	if len(refs) == 0 {
		return nil, noSkill(name)
	}
	return sorted(refs), nil
}

// joinName is path.Join that leaves a URL's slashes alone.
func joinName(name, folder string) string {
	switch {
	case folder == ".":
		return name
	case name == "" || name == ".":
		return folder
	}
	return name + "/" + folder
}

// findRoots maps the folder of each bundle to whether it is a plugin.
func findRoots(entries []entry) map[string]bool {
	skills, candidates := map[string]bool{}, map[string]bool{}
	for _, e := range entries {
		folder := path.Dir(e.Path)
		if skill.IsDocument(path.Base(e.Path)) && !strings.Contains("/"+e.Path, "/.git/") {
			skills[folder], candidates[folder] = true, true
		}
		if path.Ext(e.Path) == ".json" {
			candidates[folder], candidates[path.Dir(folder)] = true, true
		}
	}
	roots := map[string]bool{}
	for folder := range candidates {
		nesting := 0
		for outer := folder; outer != "."; {
			if outer = path.Dir(outer); skills[outer] {
				nesting++
			}
		}
		has := func(name string) bool {
			_, isFile := search(entries, path.Join(folder, name))
			return isFile || len(below(entries, path.Join(folder, name))) > 0
		}
		if skills[folder] && nesting < maxNesting || nesting == 0 && isPlugin(has) {
			roots[folder] = !skills[folder]
		}
	}
	return roots
}

// listBelow returns the entries of the bundle at a folder.
func listBelow(entries []entry, folder string, roots map[string]bool) listing {
	var l listing
	for _, e := range below(entries, folder) {
		if roots[folder] && owner(e.Path, roots) != folder {
			continue
		}
		if folder != "." {
			e.Path = e.Path[len(folder)+1:]
		}
		l.entries = append(l.entries, e)
	}
	if len(l.entries) > archive.MaxFiles {
		l.refused = archive.ErrTooMany
	}
	return l
}

// owner returns the innermost root that holds a file, or "" if none does.
func owner(file string, roots map[string]bool) string {
	for file != "." {
		file = path.Dir(file)
		if _, found := roots[file]; found {
			return file
		}
	}
	return ""
}
