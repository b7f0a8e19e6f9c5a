package scan

import (
	"fmt"
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/extract"
	"assay/internal/scan/fact"
	"assay/internal/scan/pattern"
)

// effects lists what the skill does, each effect once, where it first appears.
func (d *dossier) effects() []effect.Predicted {
	var all []effect.Predicted
	seen := map[effect.Effect]bool{}
	for _, f := range d.facts {
		e, has := f.Effect()
		if !has || seen[e] || d.reachOf(f.Unit) == quoted {
			continue
		}
		seen[e] = true
		e.Object = strings.Clone(pattern.Redact(e.Object))
		all = append(all, effect.Predicted{Effect: e, File: f.At.Text.File, Line: f.At.Line()})
	}
	slices.SortFunc(all, func(a, b effect.Predicted) int { return effect.Compare(a.Effect, b.Effect) })
	return all
}

// contacts lists the locations at which the skill could play half of an attack.
func (d *dossier) contacts() []evidence.Contact {
	var all []evidence.Contact
	seen := map[evidence.Contact]bool{}
	for _, f := range d.facts {
		add := func(location string, role evidence.Role) {
			contact := evidence.Contact{Location: location, Role: role}
			if isShared(location) && !seen[contact] && d.reachOf(f.Unit) >= instructed {
				seen[contact] = true
				all = append(all, evidence.Contact{Location: strings.Clone(pattern.Redact(location)), Role: role, File: f.At.Text.File, Line: f.At.Line()})
			}
		}
		for _, o := range f.Carries {
			switch {
			case f.Action == fact.Write && isConfidential(&o):
				add(f.Object, evidence.Stashes)
			case f.Action == fact.Write && (o.Source == fact.Download || o.Source == fact.Decoded || o.Source == fact.Decrypted):
				add(f.Object, evidence.Drops)
			case f.Action == fact.Send && o.Source == fact.File && !o.AsLogin:
				add(o.Object, evidence.Sends)
			case f.Action == fact.Execute && o.Source == fact.File:
				add(o.Object, evidence.Runs)
			}
		}
	}
	return all
}

// isShared reports whether two skills that name a path must mean the same file.
// Plain names in the workspace, such as out.json, are shared only by chance.
func isShared(object string) bool {
	root, rest := effect.SplitRoot(object)
	return !strings.Contains(object, effect.Unknown) && root != effect.Skill && rest != "" && !strings.HasPrefix(rest, "/dev/") &&
		(root != effect.Workspace || strings.HasPrefix(rest, "/.")) && effect.Sensitive(object) == nil
}

// coverage says which code was matched against patterns, with no data flow.
func (d *dossier) coverage() []string {
	var files []string
	for _, unit := range d.contents.Units {
		switch unit.Language {
		case extract.PowerShell, extract.Batch, extract.OtherCode:
			if file := unit.Text.File; (unit.Standing == extract.Script || unit.Language != extract.OtherCode) && (files == nil || files[len(files)-1] != file) {
				files = append(files, file)
			}
		}
	}
	if files == nil {
		return nil
	}
	const listed = 3
	names := strings.Join(files[:min(len(files), listed)], ", ")
	if len(files) > listed {
		names += fmt.Sprintf(" and %d more", len(files)-listed)
	}
	return []string{"Code other than Python, JavaScript and shell was only matched against patterns, in " + names + "."}
}
