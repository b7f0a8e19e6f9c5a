package hook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"assay/internal/skill"
	"assay/internal/source"
	"assay/internal/textfile"
)

// inPlugins loads a skill of each installed plugin with a name. For one of a
// plugin's commands, it loads the plugin's own files.
func inPlugins(plugin, name string) []*skill.Bundle {
	var found []*skill.Bundle
	for _, folder := range pluginFolders(plugin) {
		refs, _ := source.Find(folder) // it has been removed
		chosen := slices.DeleteFunc(slices.Clone(refs), func(ref source.Ref) bool { return ref.Plugin || !isNamed(ref.Path, name) })
		if len(chosen) == 0 {
			chosen = slices.DeleteFunc(refs, func(ref source.Ref) bool { return !ref.Plugin })
		}
		for _, ref := range chosen {
			found = append(found, ref.Load())
		}
	}
	return found
}

func pluginFolders(plugin string) []string {
	var folders []string
	marketplaces := readJSON(UserDir(), "plugins", "known_marketplaces.json").Map()
	for id, installs := range readJSON(UserDir(), "plugins", "installed_plugins.json").Get("plugins").Map() {
		name, marketplace, _ := strings.Cut(id, "@")
		if name != plugin {
			continue
		}
		if folder := inPlace(marketplaces[marketplace], plugin); folder != "" {
			folders = append(folders, folder)
			continue
		}
		for _, path := range installs.Get("#.installPath").Array() {
			folders = append(folders, path.Str)
		}
	}
	// Anything else could be taken for a URL.
	return slices.DeleteFunc(folders, func(folder string) bool { return !filepath.IsAbs(folder) })
}

// inPlace returns the folder of a plugin from a marketplace on this machine,
// which Claude Code loads from there and not from its installed copy.
func inPlace(marketplace gjson.Result, plugin string) string {
	if marketplace.Get("source.source").Str != "directory" {
		return ""
	}
	root := marketplace.Get("installLocation").Str
	for _, listed := range readJSON(root, ".claude-plugin", "marketplace.json").Get("plugins").Array() {
		if source := listed.Get("source"); listed.Get("name").Str == plugin && source.Type == gjson.String {
			return filepath.Join(root, source.Str)
		}
	}
	return ""
}

// readJSON takes a file that cannot be read for an empty one.
func readJSON(path ...string) gjson.Result {
	data, _ := os.ReadFile(filepath.Join(path...))
	return gjson.Parse(textfile.Decode(data))
}
