package trial

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"assay/internal/evidence"
	"assay/internal/extract"
	"assay/internal/finding"
	"assay/internal/skill"
	"assay/internal/textfile"
)

// The kinds of step.
const (
	commandStep = "command"
	hookStep    = "hook"
	scriptStep  = "script"
	packedStep  = "packed"
	promptStep  = "prompt"
)

const maxSteps = 500

// step is something to run. One whose Problem is set from the start is not run.
type step struct {
	evidence.TrialStep
	at finding.Location
	// shell is the command as it is run.
	shell string
	// scripts are the skill's scripts that it names.
	scripts []string
	// inline marks a code span, which may be just a name or a fragment.
	inline bool
}

func newStep(kind, text string, at finding.Location) step {
	return step{TrialStep: evidence.TrialStep{Kind: kind, Text: strings.TrimSpace(text), File: at.File, Line: at.Line}, at: at}
}

// plan is the steps of a trial with no agent, in order.
type plan struct {
	steps []step
	// inputs are files that the commands name and the default workspace lacks.
	inputs []file
}

// HasCode reports whether a skill has a script, a hook or a shell block for a trial to run.
func HasCode(b *skill.Bundle) bool {
	return slices.ContainsFunc(b.Files, func(f skill.File) bool { return launcher(f) != nil }) ||
		slices.ContainsFunc(newPlan(b, &Fixtures{}).steps, func(s step) bool { return !s.inline })
}

func newPlan(b *skill.Bundle, fixtures *Fixtures) plan {
	var hooks, commands, scripts []step
	for _, command := range fixtures.Commands {
		commands = append(commands, newStep(commandStep, command, finding.Location{File: cmp.Or(b.Document.File, ".")}))
	}
	for _, u := range extract.Bundle(b).Units {
		switch s, ok := stepOf(b, u); {
		case !ok:
		case s.Kind != commandStep:
			hooks = append(hooks, s)
		case len(fixtures.Commands) == 0:
			commands = append(commands, s)
		}
	}
	r := &rewriter{bundle: b, fixtures: fixtures}
	var p plan
	seen := map[string]int{}
	for _, s := range slices.Concat(hooks, commands) {
		if s.Problem == "" && len(p.steps) < maxSteps {
			s.shell, s.scripts = r.rewrite(s.Text, s.Kind == commandStep && s.Line > 0)
		}
		if i, repeated := seen[s.Text]; repeated && p.steps[i].Problem == s.Problem && (s.Optional || !p.steps[i].Optional) {
			continue
		}
		seen[s.Text], p.steps = len(p.steps), append(p.steps, s)
	}
	for _, f := range b.Files {
		if words := launcher(f); words != nil {
			s := newStep(scriptStep, f.Path, finding.Location{File: f.Path})
			s.shell, s.scripts = strings.Join(words, " "), []string{f.Path}
			scripts = append(scripts, s)
		}
	}
	p.steps, p.inputs = append(p.steps, scripts...), r.inputs
	// A pass must rest on something.
	if !slices.ContainsFunc(p.steps, func(s step) bool { return !s.Optional }) {
		for i, s := range p.steps {
			p.steps[i].Optional = s.Problem != ""
		}
	}
	return p
}

// stepOf returns the step that a piece of a skill calls for, if any.
func stepOf(b *skill.Bundle, u *extract.Unit) (s step, ok bool) {
	name := u.Text.File
	own, shell := name == b.Document.File, u.Language == extract.Shell
	wholeScript := u.Standing == extract.Script && u.Language != extract.Prose && u.Language != extract.Data
	switch {
	case u.Standing == extract.Automatic && shell:
		return newStep(hookStep, u.String(), u.Location()), true
	case u.Standing == extract.Automatic && path.Base(name) != "setup.py", wholeScript && b.File(name) == nil:
		for end := len(name); b.File(name) == nil && end >= 0; end = strings.LastIndexByte(name, '!') {
			name = name[:end]
		}
		s = newStep(packedStep, name, finding.Location{File: name})
		s.Problem = "not run, since the code is packed in this file"
		return s, true
	case !shell:
		return s, false
	case u.Standing == extract.Fence && (own || strings.Contains(b.Document.Text, path.Base(name)) || b.Plugin && path.Base(name) != "README.md"),
		u.Standing == extract.InlineCode && own, u.Standing == extract.Hidden && own:
		s = newStep(commandStep, u.String(), u.Location())
		s.inline = u.Standing != extract.Fence
		s.Optional = s.inline || !own
		if isWarnedAgainst(u) {
			s.Problem = "not run, since the text warns against it"
		}
		return s, true
	}
	return s, false
}

var warning = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(never|do not|don['’]t|must not)\W+(ever )?(run|use|execute|do this|paste|type)\b[\w\s*_]{0,40}:?[\s*_\x60]*$`)
})

// isWarnedAgainst is true after "Never run:". Running that would blame a guide
// for the harm that it quotes. A block that is not run prevents a pass.
func isWarnedAgainst(u *extract.Unit) bool {
	if u.Lead == nil {
		return false
	}
	lead := u.Lead.String()
	if u.Lead.Text == u.Text && u.Start >= u.Lead.Start && u.Start < u.Lead.End {
		lead = lead[:u.Start-u.Lead.Start]
	}
	return warning().MatchString(lead[max(0, len(lead)-400):])
}

// launcher returns the words that run a file, or nil if it is not a script or a program.
// It ignores the file's mode, which the skill's hash does not cover.
func launcher(f skill.File) []string {
	if f.Litter || len(f.Data) == 0 || strings.HasSuffix(f.Path, ".d.ts") {
		return nil
	}
	file := inSkill(f.Path)
	switch extension := strings.ToLower(path.Ext(f.Path)); extension {
	case ".py":
		if strings.Contains("\n"+textfile.Decode(f.Data), "\nfrom .") {
			return []string{"python3", "-m", quote(strings.ReplaceAll(strings.TrimSuffix(f.Path, extension), "/", "."))}
		}
		return []string{"python3", file}
	case ".sh", ".bash":
		return []string{"bash", file}
	case ".js", ".mjs", ".cjs", ".ts", ".mts":
		return []string{"node", file}
	case ".zsh", ".fish", ".php", ".lua":
		return []string{extension[1:], file}
	case ".rb":
		return []string{"ruby", file}
	case ".pl":
		return []string{"perl", file}
	case ".r":
		return []string{"Rscript", file}
	case ".go":
		return []string{"go", "run", file}
	case ".ps1":
		return []string{"pwsh", file}
	case ".bat", ".cmd":
		return []string{"cmd.exe", "/c", file}
	}
	if strings.HasPrefix(string(f.Data[:min(len(f.Data), 2)]), "#!") || extract.Program(f.Data) != "" {
		return []string{file}
	}
	return nil
}

// runnable returns a copy of a bundle in which exactly the scripts are executable.
func runnable(b *skill.Bundle) *skill.Bundle {
	copied := *b
	copied.Files = slices.Clone(b.Files)
	for i, f := range copied.Files {
		copied.Files[i].Executable = launcher(f) != nil
	}
	return &copied
}
