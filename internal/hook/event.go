package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/skill"
	"assay/internal/source"
)

// Event is what Claude Code sends to a hook. It names a skill, but not its folder.
type Event struct {
	Kind  string `json:"hook_event_name"`
	Dir   string `json:"cwd"`
	Tool  string `json:"tool_name"`
	Input struct {
		Skill string `json:"skill"`
	} `json:"tool_input"`
	Command string `json:"command_name"`
	Source  string `json:"command_source"`
}

// ReadEvent reads one event.
func ReadEvent(r io.Reader) (Event, error) {
	var e Event
	err := json.NewDecoder(r).Decode(&e)
	if err == nil && e.Kind != ToolEvent && e.Kind != SlashEvent {
		err = fmt.Errorf("unknown event %q", e.Kind)
	}
	if err != nil {
		return e, fmt.Errorf("expected a %s or %s event from Claude Code on standard input: %w", ToolEvent, SlashEvent, err)
	}
	return e, nil
}

// Name is the skill or command that is being activated.
func (e Event) Name() string {
	return strings.TrimPrefix(strings.TrimSpace(cmp.Or(e.Input.Skill, e.Command)), "/")
}

// Exempt reports whether the event is known not to be about a skill on disk.
func (e Event) Exempt() bool {
	if e.Kind == ToolEvent {
		return e.Tool != "Skill"
	}
	return slices.Contains([]string{"builtin", "bundled", "mcp"}, e.Source)
}

// Project is the folder in which Claude Code was started.
func (e Event) Project() string { return cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), e.Dir, ".") }

// UserDir is Claude Code's own folder.
func UserDir() string {
	home, _ := os.UserHomeDir() // with no home, there is nothing to find in it
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
}

// ErrNotFound says that the event's name is that of no skill, plugin or command on disk.
var ErrNotFound = errors.New("no such skill was found")

// Skills returns every skill that the event's name could mean, since which of
// them wins is Claude Code's to change. For a plain command it returns none.
func (e Event) Skills() ([]*skill.Bundle, error) {
	name := e.Name()
	owner, short, qualified := strings.Cut(name, ":")
	var folders []string
	for _, dir := range e.settingsDirs() {
		folders = append(folders, filepath.Join(dir, "skills"))
	}
	found := named(name, folders...)
	if qualified {
		found = append(found, inPlugins(owner, short)...)
		if filepath.IsLocal(owner) {
			found = append(found, named(short, filepath.Join(e.Project(), owner, ".claude", "skills"))...)
		}
	}
	if len(found) == 0 {
		// Claude Code finds the skills of a subfolder once it works there.
		refs, _ := source.Find(e.Project()) // a project may have no skills
		for _, ref := range refs {
			if dir := filepath.ToSlash(filepath.Dir(ref.Path)); strings.HasSuffix(dir, "/.claude/skills") && isNamed(ref.Path, name) {
				found = append(found, ref.Load())
			}
		}
	}
	if len(found) == 0 && !e.isCommand() {
		return nil, ErrNotFound
	}
	return found, nil
}

// settingsDirs lists the .claude folders that apply, from the working folder up.
func (e Event) settingsDirs() []string {
	dirs := []string{UserDir(), "/etc/claude-code/.claude", "/Library/Application Support/ClaudeCode/.claude"}
	for _, start := range []string{e.Dir, e.Project()} {
		for dir, _ := filepath.Abs(start); ; dir = filepath.Dir(dir) {
			dirs = append(dirs, filepath.Join(dir, ".claude"))
			if dir == filepath.Dir(dir) {
				break
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

func (e Event) isCommand() bool {
	file := strings.ReplaceAll(e.Name(), ":", "/") + ".md"
	return filepath.IsLocal(file) && slices.ContainsFunc(e.settingsDirs(), func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, "commands", file))
		return err == nil
	})
}

// named loads the skills with a name that lie directly in the folders.
func named(name string, folders ...string) []*skill.Bundle {
	var found []*skill.Bundle
	for _, folder := range folders {
		children, _ := os.ReadDir(folder) // most of the folders do not exist
		for _, child := range children {
			if dir := filepath.Join(folder, child.Name()); isNamed(dir, name) {
				if b, err := source.Folder(dir); err == nil {
					found = append(found, b)
				}
			}
		}
	}
	return found
}

// isNamed takes the folder's name or the one in the frontmatter.
func isNamed(dir, name string) bool {
	if strings.EqualFold(filepath.Base(dir), name) {
		return true
	}
	file := filepath.Join(dir, skill.DocumentName)
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return false
	}
	data, _ := os.ReadFile(file) // Claude Code cannot read it either
	return name != "" && strings.EqualFold(skill.Parse(skill.File{Data: data}).Name, name)
}
