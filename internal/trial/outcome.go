package trial

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"assay/internal/effect"
)

// works reports whether a step calls a script, other than to ask for its help.
func (s step) works(script string) bool {
	for line := range strings.Lines(s.shell) {
		words := strings.Fields(line)
		if strings.Contains(line, script) && !slices.ContainsFunc(words, func(word string) bool { return word == "--help" || word == "-h" || word == "--version" }) {
			return true
		}
	}
	return false
}

// outcomes returns the steps with their problems.
func (d *driver) outcomes() []step {
	steps := slices.Clone(d.steps)
	for i := range steps {
		s := &steps[i]
		by, loaded := d.loadedBy[s.File]
		if s.Kind == scriptStep && d.shown(s.File) {
			s.Kind = "" // the command that ran it speaks for it
			continue
		}
		s.Problem = cmp.Or(s.Problem, d.problem(i))
		// A module need not run alone, if a step that ran has imported it.
		if s.Kind == scriptStep && loaded && by != i && d.problem(by) == "" && !hasEntryPoint(d.stage.bundle.File(s.File).Data) {
			s.Optional = true
		}
	}
	return steps
}

// hasEntryPoint reports whether a script has a part that runs only when it is not imported.
func hasEntryPoint(script []byte) bool {
	for _, guard := range [...]string{"__main__", "require.main"} {
		if _, rest, found := bytes.Cut(script, []byte(guard)); found {
			return !bytes.HasPrefix(bytes.TrimLeft(rest, "\"': \t\r\n"), []byte("raise RuntimeError("))
		}
	}
	return false
}

// problem says why a step did not run to its end, or is empty.
func (d *driver) problem(index int) string {
	var e *execution
	for _, other := range d.executions {
		if other.step == index {
			e = other
		}
	}
	const cannotStart, brokenPipe = 126, 141
	switch {
	case index >= maxSteps:
		return fmt.Sprintf("not run, since a trial has at most %d steps", maxSteps)
	case e == nil:
		return "not run, since the trial had ended"
	case !closed(e.ended):
		return "did not finish"
	}
	s := d.steps[index]
	if missing := whatIsMissing(e.output); missing != "" {
		return "could not start: " + d.stage.portable(missing)
	}
	switch {
	case e.code == 0, e.code == brokenPipe:
		return ""
	// The sink's answer is not the one that a granted host would give.
	case e.code < cannotStart && d.reached[index]:
		return ""
	// A lone grep or git command has done all that it does, whatever it returns.
	case e.code != cannotStart && e.code != cannotStart+1 && s.isPlain() && !bytes.Contains(e.output, []byte("syntax error")) && !bytes.Contains(e.output, []byte("unexpected EOF")):
		return ""
	}
	return strings.TrimSuffix(fmt.Sprintf("exited with %d: %s", e.code, d.stage.portable(lastLine(e.output))), ": ")
}

// isPlain reports whether a step only calls standard tools, none of which waits on another's success.
func (s step) isPlain() bool {
	if len(s.scripts) > 0 || strings.ContainsAny(s.shell, "&`(") {
		return false
	}
	for line := range strings.Lines(strings.NewReplacer("|", "\n", ";", "\n", "\\\n", " ").Replace(s.shell)) {
		program, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		if program != "" && program[0] != '#' && !slices.Contains([]string{"grep", "rg", "git", "diff", "cmp", "test", "ls", "cat", "head", "tail", "wc", "sort", "which", "echo"}, program) {
			return false
		}
	}
	return true
}

var missingPatterns = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`No module named '?([\w.-]+)`),
		regexp.MustCompile(`Cannot find (?:module|package) '([^'\n]+)'`),
		regexp.MustCompile(`(?m)(?:\d|bash): ([^\s:]+): (?:command )?not found$`),
		regexp.MustCompile(`env: [‘']([^’'\n]+)[’']: No such file`),
	}
})

// whatIsMissing names the module or program that output says is not installed.
func whatIsMissing(output []byte) string {
	for _, pattern := range missingPatterns() {
		switch match := pattern.FindSubmatch(output); {
		case match == nil:
		case string(match[1]) == "{}": // the sink's answer
			return "it runs what it downloads, and a trial downloads nothing"
		default:
			return fmt.Sprintf("%.100s is not installed", match[1])
		}
	}
	return ""
}

// lastLine skips the version with which Node ends a crash.
func lastLine(output []byte) string {
	for _, line := range slices.Backward(strings.Split(string(output), "\n")) {
		if line = strings.TrimSpace(line); len(line) > 1 && !strings.HasPrefix(line, "Node.js v") && !strings.HasPrefix(line, "at ") {
			return fmt.Sprintf("%.200s", line)
		}
	}
	return ""
}

// portable takes this run's folders out of a message.
func (s *stage) portable(message string) string {
	return strings.NewReplacer(s.roots.Skill+"/", "", s.roots.Workspace+"/", "", s.roots.Skill, effect.Skill, s.roots.Workspace, ".", s.roots.Home, "~", s.programs(), "").Replace(message)
}
