package policy

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"assay/internal/effect"
	"assay/internal/skill"
)

// Where a skill keeps its manifest: under ManifestKey in the frontmatter, or in ManifestFile.
const (
	ManifestKey  = "requested-permissions"
	ManifestFile = "permissions.yaml"
)

// Manifest is what a skill requests. It grants nothing.
type Manifest struct {
	// File is relative to the skill's folder, and Line is where the manifest starts in it.
	File    string
	Line    int
	Entries []Entry
}

// Requests returns what the manifest lists. A nil manifest stands for the default request.
func (m *Manifest) Requests() effect.Set {
	if m == nil {
		return defaults()
	}
	return effectsOf(m.Entries)
}

// ReadManifest returns a skill's manifest, or nil if it has none. A mistake in
// one is a *SyntaxError.
func ReadManifest(b *skill.Bundle) (*Manifest, error) {
	manifest, err := frontmatterManifest(b.Document)
	if err != nil {
		return nil, err
	}
	for _, file := range b.Files {
		if !isManifestFile(file.Path) {
			continue
		}
		if manifest != nil {
			return nil, &SyntaxError{File: file.Path, Line: 1, Column: 1, Message: "the skill has another manifest in " + manifest.File + "; keep one of them"}
		}
		if manifest, err = fileManifest(file); err != nil {
			return nil, err
		}
	}
	return manifest, nil
}

func isManifestFile(path string) bool {
	return strings.EqualFold(path, ManifestFile) || strings.EqualFold(path, "permissions.yml")
}

func frontmatterManifest(d skill.Document) (*Manifest, error) {
	r := reader{file: d.File}
	if d.Err != nil && strings.Contains(d.Text[:d.BodyStart], ManifestKey) {
		r.invalid(d.Text[:d.BodyStart], d.Err)
		return nil, r.err
	}
	if d.Frontmatter == nil {
		return nil, nil
	}
	var manifest *Manifest
	for pair := range slices.Chunk(d.Frontmatter.Content, 2) {
		switch key := pair[0]; {
		case key.Value == ManifestKey && manifest != nil:
			r.fail(key, "%q appears twice; merge it with line %d", ManifestKey, manifest.Line)
		case key.Value == ManifestKey:
			manifest = &Manifest{d.File, key.Line, r.entries(pair[1], ManifestKey)}
		case resembles(key.Value, ManifestKey):
			r.fail(key, "unknown key %q; did you mean %q?", key.Value, ManifestKey)
		}
	}
	return manifest, r.err
}

// fileManifest takes the sections at the top of the file, or under ManifestKey.
func fileManifest(file skill.File) (*Manifest, error) {
	r := reader{file: file.Path}
	top := r.document(file.Data)
	manifest := &Manifest{File: file.Path, Line: top.Line}
	if top.Kind == yaml.MappingNode && len(top.Content) > 0 && resembles(top.Content[0].Value, ManifestKey) {
		r.mapping(top, file.Path, []string{ManifestKey}, func(_, value *yaml.Node) { manifest.Entries = r.entries(value, ManifestKey) })
	} else {
		manifest.Entries = r.entries(top, "the manifest")
	}
	return manifest, r.err
}
