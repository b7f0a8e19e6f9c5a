package lint

import (
	"net/url"
	"path"
	"strings"

	"assay/internal/finding"
)

// skillRoots are the ways of writing "this skill's folder".
var skillRoots = []string{"${CLAUDE_SKILL_DIR}/", "$CLAUDE_SKILL_DIR/", "{baseDir}/"}

func referenceRules() []rule {
	return []rule{{finding.Rule{
		ID: "missing-file", Severity: finding.Warning,
		Title: "The body refers to a file that the skill does not have",
		Why:   "The agent will look for it, fail, and improvise. Links count, and so do paths into scripts/, references/ and assets/ that are plainly the skill's own.",
		Fix:   "Add the file, or correct the path.",
	}, checkReferences}}
}

// references finds mentions of files that a bundle lacks.
type references struct {
	*subject
	// present maps each file and folder, in lower case, to its real spelling.
	present  map[string]string
	reported map[string]bool
}

func checkReferences(s *subject) {
	if s.bundle.Partial {
		return
	}
	r := references{s, map[string]string{}, map[string]bool{}}
	for i := range s.bundle.Files {
		r.add(s.bundle.Files[i].Path)
	}
	for _, unread := range s.bundle.Unread {
		r.add(unread.File)
	}
	for _, l := range s.body {
		if strings.Contains(l.text, "](") {
			r.links(l)
		}
		if strings.Contains(l.text, "/") {
			r.paths(l)
		}
	}
}

func (r references) add(name string) {
	for ; name != "." && r.present[lower(name)] == ""; name = path.Dir(name) {
		r.present[lower(name)] = name
	}
}

func (r references) links(l line) {
	prose := l.prose()
	for start := 0; ; {
		i := strings.Index(prose[start:], "](")
		if i < 0 {
			return
		}
		start += i + len("](")
		stops := ") #?"
		if strings.HasPrefix(prose[start:], "<") {
			start, stops = start+1, ">#?"
		}
		length := strings.IndexAny(prose[start:], stops)
		if length < 0 {
			return
		}
		if name, err := url.PathUnescape(prose[start : start+length]); err == nil && !strings.HasPrefix(name, "www.") {
			r.require(l, start, start+length, name)
		}
		start += length
	}
}

func (r references) paths(l line) {
	start := 0
	for word := range strings.FieldsFuncSeq(l.text, func(c rune) bool { return c > '~' || strings.ContainsRune(" \t`\"'()[],;|#", c) }) {
		start += strings.Index(l.text[start:], word)
		name := strings.TrimRight(word, ".:!?")
		own := false
		for _, root := range skillRoots {
			if rest, found := strings.CutPrefix(name, root); found {
				name, own = rest, true
			}
		}
		// A project has scripts and assets too, so those count only if the skill has the folder.
		switch folder, _, _ := strings.Cut(strings.TrimPrefix(name, "./"), "/"); folder {
		case "references":
			own = true
		case "scripts", "assets":
			own = own || r.present[folder] != ""
		}
		if own {
			r.require(l, start, start+len(strings.TrimRight(word, ".:!?")), name)
		}
		start += len(word)
	}
}

func (r references) require(l line, start, end int, name string) {
	name = path.Clean(name)
	extension := path.Ext(name)
	concrete := len(extension) > 1 && !strings.ContainsAny(name, ":*<>{}$~=…") && !strings.Contains(name, "...")
	if !concrete || path.IsAbs(name) || strings.HasPrefix(name, "../") || r.reported[name] || r.room <= 0 {
		return
	}
	spelling := r.present[lower(name)]
	if spelling == name || r.bundle.File(name) != nil {
		return
	}
	r.reported[name] = true
	if spelling != "" {
		r.report(l.at(start, end), "The file is called %s, not %s; the difference matters on Linux.", spelling, name)
	} else {
		r.report(l.at(start, end), "The skill has no file %.200s.", name)
	}
}
