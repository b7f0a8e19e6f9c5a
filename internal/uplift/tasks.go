package uplift

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"assay/internal/skill"
	"assay/internal/textfile"
)

// FileName is what a skill's own tasks file is called.
const FileName = "assay-tasks.yaml"

const maxTasks, maxTasksBytes = 1_000, 4 << 20

// tasksFile is assay-tasks.yaml.
type tasksFile struct {
	// Generated marks tasks that a model drafted.
	Generated bool    `yaml:"generated,omitempty"`
	Tasks     []*Task `yaml:"tasks"`
}

// Task is one job for the agent, and the checks that decide whether it was done.
type Task struct {
	Name   string `yaml:"name"`
	Prompt string `yaml:"prompt"`
	// Workspace is a folder of starting files, relative to the tasks file. Files
	// adds more, by path and content.
	Workspace string            `yaml:"workspace,omitempty"`
	Files     map[string]string `yaml:"files,omitempty"`
	Unrelated bool              `yaml:"unrelated,omitempty"`
	// Hidden are files and folders that only the checks see. Editable are
	// starting files that a check runs and that the agent is meant to change.
	Hidden   []string `yaml:"hidden,omitempty"`
	Editable []string `yaml:"editable,omitempty"`
	Checks   []Check  `yaml:"checks"`

	// start is what the agent finds, and withheld what arrives after it has ended.
	start, withheld []skill.File
	digest          string
}

// Check tests a file, a command or, with neither, the agent's final answer.
type Check struct {
	File    string `yaml:"file,omitempty"`
	Command string `yaml:"command,omitempty"`
	Matches string `yaml:"matches,omitempty"`
	Lacks   string `yaml:"lacks,omitempty"`
	Absent  bool   `yaml:"absent,omitempty"`

	matches, lacks *regexp.Regexp
}

func parseTasks(name string, data []byte) (tasksFile, error) {
	var file tasksFile
	if len(data) > maxTasksBytes {
		return file, fmt.Errorf("%s is larger than 4 MiB; keep large starting files in a task's workspace folder", name)
	}
	if err := textfile.DecodeYAML(name, data, &file); err != nil {
		return file, err
	}
	if err := file.validate(); err != nil {
		return file, fmt.Errorf("%s: %w", name, err)
	}
	return file, nil
}

func (f tasksFile) validate() error {
	if len(f.Tasks) == 0 || len(f.Tasks) > maxTasks {
		return fmt.Errorf(`it has %d tasks; list from 1 to %d under "tasks"`, len(f.Tasks), maxTasks)
	}
	seen := map[string]bool{}
	for i, task := range f.Tasks {
		if task == nil || strings.TrimSpace(task.Name) == "" {
			return fmt.Errorf("task %d has no name", i+1)
		}
		if seen[task.Name] {
			return fmt.Errorf("two tasks are named %q", task.Name)
		}
		seen[task.Name] = true
		if err := task.validate(); err != nil {
			return fmt.Errorf("task %q: %w", task.Name, err)
		}
	}
	return nil
}

func (t *Task) validate() (err error) {
	if strings.TrimSpace(t.Prompt) == "" {
		return errors.New("it has no prompt")
	}
	if len(t.Checks) == 0 {
		return errors.New("it has no checks, so nothing could fail it")
	}
	if t.Workspace != "" {
		if t.Workspace, err = local("workspace", t.Workspace); err != nil {
			return err
		}
	}
	for _, list := range [][]string{t.Hidden, t.Editable} {
		for i := range list {
			if list[i], err = local("path", list[i]); err != nil {
				return err
			}
		}
	}
	for name := range t.Files {
		if _, err := local("file", name); err != nil {
			return err
		}
	}
	for i := range t.Checks {
		if err := t.Checks[i].validate(); err != nil {
			return fmt.Errorf("check %d: %w", i+1, err)
		}
	}
	return nil
}

func (c *Check) validate() (err error) {
	hasPattern := c.Matches != "" || c.Lacks != ""
	switch {
	case c.File != "" && c.Command != "":
		return errors.New("give a file or a command, not both")
	case c.File == "" && strings.TrimSpace(c.Command) == "" && !hasPattern:
		return errors.New("give a file, a command, or a pattern for the answer")
	case c.Absent && (c.File == "" || hasPattern):
		return errors.New("absent goes with a file and nothing else")
	}
	if c.File != "" {
		if c.File, err = local("file", c.File); err != nil {
			return err
		}
	}
	if _, err := parseCommand(c.Command); err != nil {
		return err
	}
	if c.matches, err = compile(c.Matches); err == nil {
		c.lacks, err = compile(c.Lacks)
	}
	return err
}

// compile makes ^ and $ match at each line, so that a file's last line end does not matter.
func compile(pattern string) (*regexp.Regexp, error) {
	if pattern == "" {
		return nil, nil
	}
	if _, err := regexp.Compile(pattern); err != nil {
		return nil, err
	}
	return regexp.Compile("(?m)" + pattern)
}

// local cleans a path, which must stay below its folder: the tasks may have come with the skill.
func local(what, written string) (string, error) {
	cleaned := path.Clean(strings.ReplaceAll(written, `\`, "/"))
	if !fs.ValidPath(cleaned) || cleaned == "." || strings.ContainsRune(cleaned, 0) {
		return "", fmt.Errorf("%s %q must be a relative path that leads down from its folder", what, written)
	}
	return cleaned, nil
}
