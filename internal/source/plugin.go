package source

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// pluginManifests mark the root of a plugin or an extension.
var pluginManifests = []string{".claude-plugin/plugin.json", ".codex-plugin/plugin.json", "gemini-extension.json"}

// pluginParts run without being asked for. A manifest is optional, so one of
// these beside a skills folder marks a plugin too.
var pluginParts = []string{"hooks/hooks.json", ".mcp.json"}

// isPlugin takes a test of whether a folder has a file or folder at a path.
func isPlugin(has func(string) bool) bool {
	return slices.ContainsFunc(pluginManifests, has) || has("skills") && slices.ContainsFunc(pluginParts, has)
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
