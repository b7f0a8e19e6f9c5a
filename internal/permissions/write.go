package permissions

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/policy"
	"assay/internal/skill"
	"assay/internal/textfile"
)

// Write saves requests as the manifest of a skill in a folder, where the
// present one is or else in permissions.yaml. Every other byte is kept.
func Write(b *skill.Bundle, present *policy.Manifest, requests effect.Set) (path string, changed bool, err error) {
	name, data := policy.ManifestFile, []byte(policy.Block(policy.ManifestKey, requests))
	if present != nil {
		name = present.File
		if slices.Equal(present.Requests().Sorted(), requests.Sorted()) {
			return filepath.Join(b.Path, name), false, nil
		}
		if data, err = replace(b, present, string(data)); err != nil {
			return "", false, err
		}
	}
	if err := verify(b, skill.NewFile(name, data), requests); err != nil {
		return "", false, err
	}
	return filepath.Join(b.Path, name), true, textfile.Write(filepath.Join(b.Dir, name), data, 0o644)
}

// replace puts block in the place of the present manifest, in the file's own encoding and line ends.
func replace(b *skill.Bundle, present *policy.Manifest, block string) ([]byte, error) {
	data := b.File(present.File).Data
	mark, codec := textfile.Codec(data)
	text, err := codec.NewDecoder().Bytes(data[len(mark):])
	if err != nil {
		return nil, err
	}
	lines := strings.SplitAfter(string(text), "\n")
	start, end := present.Line-1, len(lines)
	if present.File == b.Document.File {
		end = strings.Count(b.Document.Text[:b.Document.BodyStart], "\n")
		for pair := range slices.Chunk(b.Document.Frontmatter.Content, 2) {
			if pair[0].Line > present.Line {
				end = min(end, pair[0].Line-1)
			}
		}
	}
	for end > start && (strings.TrimSpace(lines[end-1]) == "" || strings.HasPrefix(lines[end-1], "#")) {
		end--
	}
	if strings.HasSuffix(lines[0], "\r\n") {
		block = strings.ReplaceAll(block, "\n", "\r\n")
	}
	edited, err := codec.NewEncoder().Bytes([]byte(strings.Join(slices.Replace(lines, start, end, block), "")))
	return slices.Concat(mark, edited), err
}

// verify reads the edit back, since YAML has layouts in which lines cannot be swapped.
func verify(b *skill.Bundle, edited skill.File, requests effect.Set) error {
	after := skill.New(b.Path, []skill.File{edited}, nil)
	manifest, err := policy.ReadManifest(after)
	intact := after.Document.File == "" || len(cmp.Or(after.Document.Frontmatter, b.Document.Frontmatter).Content) == len(b.Document.Frontmatter.Content)
	if err != nil || manifest == nil || !intact || !slices.Equal(manifest.Requests().Sorted(), requests.Sorted()) {
		return fmt.Errorf("%s is laid out in a way that cannot be edited safely; put this in it by hand:\n%s", edited.Path, policy.Block(policy.ManifestKey, requests))
	}
	return nil
}
