package cli

import (
	"fmt"
	"os"
	"strings"
	"sync"

	"assay/internal/skill"
	"assay/internal/source"
)

// defaultFolders are where a project keeps its skills.
var defaultFolders = []string{".claude/skills", "skills", ".agents/skills", ".codex/skills", ".gemini/skills", ".opencode/skills", ".opencode/skill"}

// findTargets lists the skills and plugins that the arguments name. With none,
// it takes the skill in the working folder, or else the project's skills.
func findTargets(args []string) ([]source.Ref, error) {
	if len(args) > 0 {
		return source.Find(args...)
	}
	children, _ := os.ReadDir(".") // a folder that cannot be read has no skill
	for _, child := range children {
		if skill.IsDocument(child.Name()) {
			return source.Find(".")
		}
	}
	refs, err := source.FindAmong(defaultFolders)
	if err == nil && len(refs) == 0 {
		err = fmt.Errorf("%w here or in %s; name a skill, or a folder of skills", source.ErrNoSkill, strings.Join(defaultFolders[:3], ", "))
	}
	return refs, err
}

// findSkills is findTargets without the plugins.
func findSkills(args []string) ([]source.Ref, error) {
	refs, err := findTargets(args)
	if refs = source.Skills(refs); err == nil && len(refs) == 0 {
		err = fmt.Errorf("%w in %s", source.ErrNoSkill, strings.Join(args, ", "))
	}
	return refs, err
}

// loadSkill reads the one skill that an argument names: a folder, a SKILL.md,
// an archive or a git URL. The bundle's Dir is empty for the last two.
func loadSkill(target string) (*skill.Bundle, error) {
	refs, err := findSkills([]string{target})
	if err != nil {
		return nil, err
	}
	for _, ref := range refs[1:] {
		if refs[0].Path != "." && !strings.HasPrefix(ref.Path, refs[0].Path+"/") {
			return nil, fmt.Errorf("%s holds %d skills; name one of them, such as %s", target, len(refs), refs[0].Path)
		}
	}
	return refs[0].Load(), nil
}

// warnOnce returns a function that prints each distinct warning once. It is
// safe for concurrent use.
func warnOnce() func(error) {
	var seen sync.Map
	return func(err error) {
		if _, repeated := seen.LoadOrStore(err.Error(), true); !repeated {
			printError(fmt.Errorf("warning: %w", err))
		}
	}
}
