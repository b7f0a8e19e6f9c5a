package source

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"assay/internal/skill"
	"assay/internal/textfile"
)

// pluginManifests mark the root of a plugin or an extension.
var pluginManifests = []string{".claude-plugin/plugin.json", ".codex-plugin/plugin.json", "gemini-extension.json"}

// isPlugin takes a test of whether a folder has a file or folder at a path. A
// manifest is optional, so what runs without being asked for marks a plugin too.
func isPlugin(has func(string) bool) bool {
	return slices.ContainsFunc(pluginManifests, has) || has("hooks/hooks.json") || has("skills") && has(".mcp.json")
}

// describePlugin takes a plugin's name and purpose from its manifest.
func describePlugin(b *skill.Bundle) {
	for _, name := range pluginManifests {
		if file := b.File(name); file != nil {
			fields := gjson.GetMany(textfile.Decode(file.Data), "name", "description")
			b.Document.Name, b.Document.Description = fields[0].String(), fields[1].String()
			return
		}
	}
}

func isPluginFolder(dir string, children []fs.DirEntry) bool {
	return isPlugin(func(name string) bool {
		first, _, _ := strings.Cut(name, "/")
		if !slices.ContainsFunc(children, func(c fs.DirEntry) bool { return c.Name() == first }) {
			return false
		}
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}
