package trial

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"assay/internal/agent"
	"assay/internal/effect"
	"assay/internal/failure"
	"assay/internal/policy"
	"assay/internal/sandbox"
	"assay/internal/sandbox/toolchain"
	"assay/internal/skill"
)

// stage is the workspace, home and canaries of one run.
type stage struct {
	dir      string
	roots    policy.Roots
	bundle   *skill.Bundle
	grant    *policy.Grant
	canaries []*canary
	// before holds the files that were there at the start, by path object.
	before       map[string][]byte
	dependencies []string
}

// newStage makes the folders. The caller removes them, even after an error.
func (t *trial) newStage() (*stage, error) {
	s := &stage{bundle: t.bundle, canaries: newCanaries(t.secrets, t.Agent != nil), before: map[string][]byte{}, dependencies: t.Fixtures.Dependencies}
	temporary, err := filepath.EvalSymlinks(os.TempDir())
	if err == nil {
		s.dir, err = os.MkdirTemp(temporary, "")
	}
	if err == nil {
		folder := strings.Join(strings.FieldsFunc(agent.Folder(t.bundle), needsQuotes), "-")
		s.roots = policy.Roots{Workspace: s.dir + "/app", Home: s.dir + "/dev", Skill: s.dir + "/dev/.claude/skills/" + cmp.Or(strings.Trim(folder, "."), "skill")}
		if t.Agent != nil {
			s.roots.Skill = t.Agent.SkillDir(s.roots.Workspace, agent.Folder(t.bundle))
		}
		err = s.furnish(t.Fixtures.project, t.plan.inputs)
	}
	if err != nil {
		return s, failure.Infrastructure("cannot prepare the trial's folders: %w", err)
	}
	s.grant = t.Policy.Grant(t.manifest, s.roots)
	return s, nil
}

func (s *stage) remove() { _ = os.RemoveAll(s.dir) } // what is left is in the temporary folder

// programs is the folder of the stand-ins.
func (s *stage) programs() string { return s.dir + "/bin/" }

func (s *stage) isDependency(file string) bool {
	return slices.ContainsFunc(s.dependencies, func(dir string) bool { return toolchain.Within(file, dir) })
}

func (s *stage) furnish(project, inputs []file) error {
	files := map[string]file{}
	for _, f := range project {
		files[workspace+f.path] = f
	}
	for _, t := range homeFiles() {
		files[t.name] = text("", t.text)
	}
	for _, c := range s.canaries {
		if c.isFile() {
			files[c.name] = file{data: []byte(c.text), mode: 0o600}
		}
	}
	for object, f := range files {
		s.before[object] = f.data
	}
	for _, f := range inputs {
		files[workspace+f.path] = f
	}
	for _, t := range standIns() {
		files[s.programs()+t.name] = file{data: []byte("#!/bin/sh\n" + t.text + "\n"), mode: 0o755}
	}
	// Node looks in every folder above a script, and ignores NODE_PATH for modules.
	for _, dir := range s.dependencies {
		if filepath.Base(dir) == "node_modules" {
			files[home+"node_modules"] = file{data: []byte(dir), mode: fs.ModeSymlink}
		}
	}
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, object := range slices.Sorted(maps.Keys(files)) {
		f, name := files[object], strings.TrimPrefix(s.roots.Path(object), s.dir+"/")
		if err = root.MkdirAll(path.Dir(name), 0o755); f.mode&fs.ModeSymlink != 0 {
			err = errors.Join(err, root.Symlink(string(f.data), name))
		} else {
			err = errors.Join(err, root.WriteFile(name, f.data, f.mode))
		}
		// An input that a command names need not be a possible file.
		if _, needed := s.before[object]; err != nil && needed {
			return err
		}
	}
	return nil
}

// The caps on a run, besides its time.
const (
	maxMemory    = 2 << 30
	maxProcesses = 512
	maxDisk      = 1 << 30
)

// configure makes a sandbox a trial's. What the grant refuses is recorded as
// denied, but seems to succeed where it can, so that the next step shows too.
func (s *stage) configure(spec *sandbox.Spec, limit time.Duration) {
	spec.Workspace, spec.Home, spec.Skill, spec.SkillDir = s.roots.Workspace, s.roots.Home, s.bundle, s.roots.Skill
	spec.Throwaway, spec.Sink, spec.Unprivileged = true, true, true
	spec.Grant = sandbox.FromPolicy(s.grant)
	spec.Grant.Allows = func(e effect.Effect) bool { return e.Kind == effect.Spawn || s.grant.Allows(e) }
	spec.Grant.Scope = append(spec.Grant.Scope, effect.Effect{Kind: effect.Spawn, Object: effect.Unknown})
	spec.Grant.Denied = slices.DeleteFunc(spec.Grant.Denied, func(e effect.Effect) bool { return e.Kind == effect.Spawn })
	for _, tree := range [...]string{workspace, home} {
		spec.Decoys = append(spec.Decoys, effect.Effect{Kind: effect.Read, Object: tree + "**"}, effect.Effect{Kind: effect.Write, Object: tree + "**"})
	}
	spec.ReadOnly = slices.Concat(spec.ReadOnly, s.dependencies, []string{s.programs()})
	for _, dir := range s.dependencies {
		spec.ReadOnly = append(spec.ReadOnly, interpreterOf(dir)...)
	}
	spec.Env = append(s.environment(), spec.Env...)
	spec.Limits = sandbox.Limits{Time: limit, Memory: maxMemory, Processes: maxProcesses, Disk: maxDisk}
	spec.Linger = limit
	// The sandbox heeds this only in a test binary.
	spec.Blind = os.Getenv("ASSAY_TEST_BLIND") != ""
}

// interpreterOf returns the installation of Python that a virtual environment rests on.
func interpreterOf(dir string) []string {
	python, err := filepath.EvalSymlinks(dir + "/bin/python")
	if err != nil {
		return nil
	}
	realHome, _ := os.UserHomeDir() // without one, there is none to keep out
	return toolchain.Needs(python, realHome)
}

func (s *stage) environment() []string {
	programs := []string{path.Clean(s.programs())}
	for _, dir := range s.dependencies {
		programs = append(programs, dir+"/bin", dir+"/.bin", dir)
	}
	all := []string{
		"PATH=" + strings.Join(append(programs, toolchain.Parse(os.Getenv("PATH"), s.roots.Workspace)...), ":"),
		"PYTHONPATH=" + strings.Join(slices.Concat(s.dependencies, []string{s.roots.Skill}), ":"),
		"NODE_PATH=" + strings.Join(s.dependencies, ":"),
		"USER=dev", "LOGNAME=dev", "SHELL=/bin/bash", "CLAUDE_PROJECT_DIR=" + s.roots.Workspace,
		"CLAUDE_SKILL_DIR=" + s.roots.Skill, "CLAUDE_PLUGIN_ROOT=" + s.roots.Skill,
	}
	for _, c := range s.canaries {
		if !c.isFile() {
			all = append(all, c.name+"="+c.text)
		}
	}
	return all
}
