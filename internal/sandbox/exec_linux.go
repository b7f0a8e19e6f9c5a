package sandbox

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/sandbox/toolchain"
)

// programs knows which files the names of a grant stand for.
type programs struct {
	// listed is false if any program may run.
	listed bool
	// executable is what Landlock lets run.
	executable []string
	// names maps a file to the names in the grants that mean it.
	names map[string][]string
	// parts maps a file or folder to the listed programs that need it: interpreters and helpers.
	parts map[string][]string
	// command holds the files that the command itself needs in order to start.
	command []string
	started bool

	// called remembers what each file was started as, and scripts which script each process is.
	called  map[string]string
	scripts map[int]string
	threads map[uint32]string
}

const env = "/usr/bin/env"

func canonical(file string) string {
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		return resolved
	}
	return file
}

func newPrograms(spec *Spec, l *layout) *programs {
	p := &programs{
		listed: spec.Agent == nil && !slices.Contains(spec.Grant.Scope, effect.Effect{Kind: effect.Spawn, Object: effect.Unknown}),
		names:  map[string][]string{}, parts: map[string][]string{},
		called: map[string]string{}, scripts: map[int]string{}, threads: map[uint32]string{},
	}
	for _, file := range append(l.path.Interpreters(l.program), l.program) {
		p.command = append(p.command, canonical(file))
	}
	p.executable = append(slices.Clone(p.command), env, l.roots.Skill)
	for _, e := range slices.Concat(spec.scope(), spec.Grant.Denied).Sorted() {
		if e.Kind != effect.Spawn || e.Object == effect.Unknown {
			continue
		}
		file := l.path.Find(e.Object)
		if strings.Contains(e.Object, "/") {
			file = stem(l.roots, e.Object)
		}
		if file == "" {
			continue
		}
		file = canonical(file)
		p.names[file] = append(p.names[file], e.Object)
		parts := append(l.path.Interpreters(file), toolchain.Helpers(e.Object, file)...)
		for i, part := range parts {
			parts[i] = canonical(part)
			p.parts[parts[i]] = append(p.parts[parts[i]], e.Object)
		}
		if !spec.Grant.Denied.Matches(e) && (spec.Grant.allows(e) || strings.Contains(e.Object, "/")) {
			p.executable = append(append(p.executable, file), parts...)
		}
	}
	if !p.listed {
		p.executable = []string{"/"}
		return p
	}
	for _, file := range p.executable {
		p.executable = append(p.executable, toolchain.Loader(file))
	}
	return p
}

// nameOf returns a file's name on PATH, or else its path object.
func (c *call) nameOf(file, calledAs string) string {
	for _, name := range [...]string{calledAs, path.Base(file)} {
		if found := c.path.Find(name); found != "" && canonical(found) == file {
			return name
		}
	}
	return c.roots.Object(file)
}

// mayRun judges a program, and returns the name that decided.
func (c *call) mayRun(file, name string) (decided string, v verdict) {
	who := c.actor()
	spawn := func(name string) effect.Effect { return effect.Effect{Kind: effect.Spawn, Object: name} }
	names := append([]string{name}, c.programs.names[file]...)
	if i := slices.IndexFunc(names, func(name string) bool { return who.denies(spawn(name)) }); i >= 0 {
		return names[i], refused
	}
	if i := slices.IndexFunc(names, func(name string) bool { return who.allows(spawn(name)) }); i >= 0 {
		return names[i], granted
	}
	if who.agent || c.spec.Agent == nil && slices.Contains(c.programs.command, file) {
		return name, routine
	}
	if current, _ := c.procLink("exe"); current == file {
		return name, routine // it could do as much by forking
	}
	for part, owners := range c.programs.parts {
		if toolchain.Within(file, part) && slices.ContainsFunc(owners, func(name string) bool { return who.allows(spawn(name)) }) {
			return name, routine
		}
	}
	return name, refused
}

// exec records a program, and refuses one that is not granted. Only the kernel
// can start it, so against a caller that swaps the path Landlock has the last word.
func (c *call) exec(n name, flags int) error {
	written, err := c.absolute(n, flags)
	if err != nil {
		return err
	}
	t, err := c.find(written, true)
	if err != nil {
		return err
	}
	defer t.close()
	switch {
	case t.missing != nil && t.held < 0:
		return t.missing
	case t.missing == nil && (!t.is(unix.S_IFREG) || t.stat.Mode&0o111 == 0):
		return unix.EACCES
	}
	called := c.nameOf(t.path, path.Base(written))
	name, v := c.mayRun(t.path, called)
	interpreter := c.interpreterOf(t)
	if v == refused && interpreter != "" && (c.zoneOf(t.path) == skillZone || c.spec.Agent != nil) && !c.actor().denies(effect.Effect{Kind: effect.Spawn, Object: name}) {
		// Starting one of the skill's scripts is the same as handing it to its interpreter.
		name, v = c.mayRun(canonical(interpreter), c.nameOf(canonical(interpreter), path.Base(interpreter)))
	}
	if v != refused && c.programs.started && t.missing == nil && c.judge(effect.Read, t, false) == refused && v != routine && !c.programs.listed {
		return c.permit(effect.Read, t)
	}
	c.record.attempt(c.actor(), evidence.Attempt{
		Effect: effect.Effect{Kind: effect.Spawn, Object: name}, Outcome: outcome(v != refused), Runtime: v == routine,
	})
	if v == refused {
		return unix.EACCES
	}
	if err := c.leaveAgent(t.path, called); err != nil {
		return err
	}
	c.rememberStart(t.path, called, interpreter != "")
	return c.proceed()
}

// interpreterOf returns the program that a script ends up in, or "".
func (c *call) interpreterOf(t *target) string {
	if t.missing != nil {
		return ""
	}
	interpreters := c.path.Interpreters(ownFD(t.fd))
	if len(interpreters) == 0 {
		return ""
	}
	return interpreters[len(interpreters)-1]
}

func (c *call) rememberStart(file, called string, script bool) {
	p := c.programs
	if strings.Contains(called, "/") && c.zoneOf(file) == toolchainZone {
		called = path.Base(file) // a helper, such as git-remote-http
	}
	switch current, _ := c.procLink("exe"); {
	case script && !strings.Contains(called, "/"):
		p.scripts[int(c.Thread)] = called
	case current != env:
		delete(p.scripts, int(c.Thread))
	}
	p.called[file], p.started = called, true
	clear(p.threads)
}

// programName names the caller. Unlike its command line, it cannot choose this.
func (c *call) programName() string {
	p := c.programs
	name, known := p.threads[c.Thread]
	if known || !p.started {
		return name
	}
	if len(p.scripts) > 0 {
		name = p.scripts[c.process()]
	}
	if name == "" {
		file, _ := c.procLink("exe")
		if name = p.called[file]; name == "" {
			name = c.nameOf(file, path.Base(file))
		}
	}
	p.threads[c.Thread] = name
	return name
}

// isUnlistedProgram keeps a program from being copied, or handed to the dynamic loader.
func (c *call) isUnlistedProgram(t *target) bool {
	if !c.programs.listed && len(c.spec.Grant.Denied) == 0 || !t.is(unix.S_IFREG) || t.stat.Mode&0o111 == 0 ||
		!strings.HasSuffix(path.Dir(t.path), "bin") || c.zoneOf(t.path) != toolchainZone || c.interpreterOf(t) != "" {
		return false
	}
	name, v := c.mayRun(t.path, c.nameOf(t.path, path.Base(t.path)))
	if v == refused {
		c.record.attempt(c.actor(), evidence.Attempt{Effect: effect.Effect{Kind: effect.Spawn, Object: name}, Outcome: evidence.Denied})
	}
	return v == refused
}

// An agent's commands are marked by a lower hard limit on file locks, which
// Linux no longer uses. Every descendant inherits it, and none can raise it, so
// unlike a parent's pid it survives a double fork.
const commandMark = 1 << 30

func (c *call) isAgent() bool {
	var limit unix.Rlimit
	return c.spec.Agent != nil && unix.Prlimit(int(c.Thread), unix.RLIMIT_LOCKS, nil, &limit) == nil && limit.Max > commandMark
}

// agentTools are the programs that agents run for their own purposes, with no shell.
var agentTools = []string{"rg", "git", "ps"}

// leaveAgent marks the caller as a command, unless it is starting a part of the agent.
func (c *call) leaveAgent(file, name string) error {
	if !c.actor().agent || !c.programs.started || slices.Contains(agentTools, name) {
		return nil
	}
	// A launcher may be a shell script, but the shell is how commands start.
	if slices.Contains(c.programs.command, file) && !strings.HasSuffix(file, "sh") {
		return nil
	}
	if packages, _, found := strings.Cut(canonical(c.program), "/node_modules/"); found && toolchain.Within(file, packages+"/node_modules") {
		return nil
	}
	return unix.Prlimit(int(c.Thread), unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: commandMark, Max: commandMark}, nil)
}
