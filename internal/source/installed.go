package source

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/tidwall/gjson"

	"assay/internal/textfile"
)

// agentFolders are where agents look for skills, in a project and at home.
var agentFolders = []string{
	".claude/skills", ".agents/skills", ".codex/skills", ".gemini/skills", ".gemini/extensions", ".opencode/skills", ".opencode/skill",
}

// InstalledFolders lists where Claude Code, Codex, Gemini CLI and OpenCode load
// skills and plugins from, when started in the working folder.
func InstalledFolders() ([]string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	working, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	var folders []string
	add := func(parent string, names ...string) {
		for _, name := range names {
			folders = append(folders, filepath.Join(parent, name))
		}
	}
	add(".", agentFolders...)
	for dir := working; !exists(filepath.Join(dir, ".git")) && filepath.Dir(dir) != dir; {
		dir = filepath.Dir(dir)
		add(dir, agentFolders...)
	}
	add(home, agentFolders...)
	folderIn := func(variable, fallback string) string {
		return cmp.Or(os.Getenv(variable), filepath.Join(home, fallback))
	}
	claude := folderIn("CLAUDE_CONFIG_DIR", ".claude")
	add(claude, "skills")
	add(folderIn("CODEX_HOME", ".codex"), "skills", "plugins")
	add(folderIn("GEMINI_CLI_HOME", ""), ".gemini/skills", ".gemini/extensions")
	add(folderIn("XDG_CONFIG_HOME", ".config"), "opencode/skills", "opencode/skill")
	add(folderIn("OPENCODE_CONFIG_DIR", ".config/opencode"), "skills", "skill")
	add("/etc/codex", "skills")
	return append(folders, claudePlugins(filepath.Join(claude, "plugins"))...), nil
}

// claudePlugins leaves out the marketplaces' catalogues, which are on offer
// and not installed, unless the list of installed plugins points into one.
func claudePlugins(dir string) (folders []string) {
	children, _ := os.ReadDir(dir) // there may be no plugins
	for _, child := range children {
		if child.Name() != "marketplaces" && !child.Type().IsRegular() {
			folders = append(folders, filepath.Join(dir, child.Name()))
		}
	}
	list, _ := os.ReadFile(filepath.Join(dir, "installed_plugins.json"))
	for _, installs := range gjson.Get(textfile.Decode(list), "plugins.@values").Array() {
		for _, install := range installs.Array() {
			if folder := install.Get("installPath").String(); folder != "" {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// FindAmong is Find with further folders, which need not exist or hold a skill.
func FindAmong(folders []string, targets ...string) ([]Ref, error) {
	all, err := Find(targets...)
	if err != nil {
		return nil, err
	}
	for _, folder := range folders {
		refs, err := findInFolder(folder)
		if err != nil && !errors.Is(err, os.ErrNotExist) && !errors.Is(err, ErrNoSkill) && !errors.Is(err, syscall.ENOTDIR) {
			return nil, err
		}
		all = append(all, refs...)
	}
	return distinct(all), nil
}
