package uplift

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"strings"
	"time"

	"assay/internal/failure"
	"assay/internal/sandbox"
	"assay/internal/skill"
	"assay/internal/textfile"
)

// maxChecked bounds the file or output that a pattern is matched against.
const maxChecked = 16 << 20

var checkLimits = sandbox.Limits{Time: 2 * time.Minute, Memory: 4 << 30, Processes: 512, Disk: 1 << 30}

// place writes files into a workspace, in place of whatever has their names.
// A link that the agent left can neither redirect a write nor stand in for a folder.
func place(root *os.Root, files []skill.File) error {
	for _, f := range files {
		for i, c := range f.Path {
			if info, err := root.Lstat(f.Path[:i]); c == '/' && err == nil && !info.IsDir() {
				if err := root.Remove(f.Path[:i]); err != nil {
					return err
				}
			}
		}
		mode := os.FileMode(0o644)
		if f.Executable {
			mode = 0o755
		}
		if err := errors.Join(root.RemoveAll(f.Path), root.MkdirAll(path.Dir(f.Path), 0o755), root.WriteFile(f.Path, f.Data, mode)); err != nil {
			return err
		}
	}
	return nil
}

// judge applies a task's checks to the workspace that the agent has left, and
// returns why the first failed. An error is the infrastructure's.
func (t *Task) judge(ctx context.Context, root *os.Root, answer string) (failed string, err error) {
	// Files come first, so that they are seen as the agent left them.
	for _, c := range t.Checks {
		switch {
		case c.File != "":
			failed = c.inspect(root)
		case c.Command == "":
			failed = c.compare("the answer", answer)
		}
		if failed != "" {
			return failed, nil
		}
	}
	for _, c := range t.Checks {
		if c.Command == "" {
			continue
		}
		// One check may run the agent's code, so each gets the hidden files anew.
		if err := place(root, t.withheld); errors.Is(err, fs.ErrPermission) {
			return "the agent left no room for the checks' files", nil
		} else if err != nil {
			return "", failure.Infrastructure("placing the checks' files: %w", err)
		}
		if failed, err = c.execute(ctx, root.Name()); failed != "" || err != nil {
			return failed, err
		}
	}
	return "", nil
}

// inspect reads through the root, so a link cannot lead it out of the workspace.
func (c Check) inspect(root *os.Root) string {
	if c.Absent {
		if _, err := root.Lstat(c.File); errors.Is(err, fs.ErrNotExist) {
			return ""
		}
		return c.File + " exists"
	}
	info, err := root.Stat(c.File)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return c.File + " is missing"
	case err != nil || !info.Mode().IsRegular():
		return c.File + " is not a regular file in the workspace"
	case c.matches == nil && c.lacks == nil:
		return ""
	case info.Size() > maxChecked:
		return c.File + " is larger than 16 MiB"
	}
	data, err := root.ReadFile(c.File)
	if err != nil {
		return c.File + " cannot be read"
	}
	return c.compare(c.File, textfile.Decode(data))
}

func (c Check) compare(subject, text string) string {
	switch {
	case c.matches != nil && !c.matches.MatchString(text):
		return fmt.Sprintf("%s does not match %s", subject, c.Matches)
	case c.lacks != nil && c.lacks.MatchString(text):
		return fmt.Sprintf("%s matches %s", subject, c.Lacks)
	}
	return ""
}

// execute runs a command in a sandbox of its own, with an empty home and no network.
func (c Check) execute(ctx context.Context, workspace string) (string, error) {
	home, err := temporaryFolder("assay-check-")
	if err != nil {
		return "", failure.Infrastructure("%w", err)
	}
	defer os.RemoveAll(home)
	var stdout, stderr capped
	result, err := sandbox.Run(ctx, sandbox.Spec{
		Command: []string{"sh", "-c", c.Command}, Workspace: workspace, Home: home,
		Grant: sandbox.Workspace(), Limits: checkLimits, Stdout: &stdout, Stderr: &stderr,
	})
	name := "`" + strings.TrimSpace(c.Command) + "`"
	switch {
	case err != nil:
		return "", err
	case result.StartError != "":
		return "", failure.Infrastructure("the check %s did not start: %s", name, result.StartError)
	case result.Exceeded != "":
		return fmt.Sprintf("%s passed its limit of %s", name, result.Exceeded), nil
	case result.ExitCode != 0:
		said := strings.TrimSpace(stderr.String())
		said = said[strings.LastIndexByte(said, '\n')+1:]
		if program := c.missingProgram(said); result.ExitCode == notFound && program != "" {
			return "", failure.Infrastructure("the check %s needs %s, which is not on PATH", name, program)
		}
		return strings.TrimSuffix(fmt.Sprintf("%s exited with %d: %.200s", name, result.ExitCode, said), ": "), nil
	case stdout.overflowed && (c.matches != nil || c.lacks != nil):
		return name + " printed more than 16 MiB", nil
	}
	return c.compare("the output of "+name, textfile.Decode([]byte(stdout.String()))), nil
}

// notFound is a shell's exit code for a program that it cannot find.
const notFound = 127

// missingProgram returns the program of the command that a shell's complaint
// names, if this machine lacks it. A script that the agent failed to write is not one.
func (c Check) missingProgram(complaint string) string {
	for _, w := range commandWords([]Check{c}) {
		if _, err := exec.LookPath(w.path); err != nil && w.onPath && strings.Contains(complaint, " "+w.path+": ") {
			return w.path
		}
	}
	return ""
}

// capped keeps the first maxChecked bytes that are written to it.
type capped struct {
	text       strings.Builder
	overflowed bool
}

func (c *capped) String() string { return c.text.String() }

func (c *capped) Write(data []byte) (int, error) {
	room := min(len(data), maxChecked-c.text.Len())
	c.text.Write(data[:room])
	c.overflowed = c.overflowed || room < len(data)
	return len(data), nil
}
