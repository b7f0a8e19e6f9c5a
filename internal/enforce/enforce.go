// Package enforce runs a user's command under a policy: it builds the sandbox
// from a skill's grant, keeps the audit log, and explains what was denied.
package enforce

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/agent"
	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/policy"
	"assay/internal/sandbox"
	"assay/internal/skill"
	"assay/internal/store"
)

// Options say what to run.
type Options struct {
	Command []string
	// Skill is nil for a command that is only confined to the workspace.
	Skill     *skill.Bundle
	Workspace string
	Policy    *policy.Policy
	// Audit is the log's file. By default it is a new one in the store.
	Audit string
	// Env holds NAME, to pass a variable on, or NAME=value.
	Env   []string
	Store store.Store

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Outcome is a finished run.
type Outcome struct {
	sandbox.Result
	Audit string
	// subjects holds each grant that applied, by the skill's hash.
	subjects map[string]*subject
}

// subject is a skill, or the lack of one, with its grant.
type subject struct {
	bundle *skill.Bundle
	grant  *policy.Grant
}

func (s *subject) hash() string {
	if s.bundle == nil {
		return ""
	}
	return s.bundle.Hash
}

func canonical(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// archivedSkillDir is where a skill from an archive or a URL appears.
const archivedSkillDir = "/opt/skill"

func newSubject(o Options) (*subject, error) {
	var roots policy.Roots
	var err error
	if roots.Workspace, err = canonical(o.Workspace); err != nil {
		return nil, fmt.Errorf("cannot use the workspace: %w", err)
	}
	if roots.Home, err = os.UserHomeDir(); err == nil {
		if home, err := canonical(roots.Home); err == nil {
			roots.Home = home
		}
	}
	if o.Skill == nil {
		return &subject{grant: o.Policy.Grant(nil, roots)}, nil
	}
	if o.Skill.Partial {
		return nil, fmt.Errorf("part of %s cannot be read, so it has no hash to run under; `assay check` says which", o.Skill.Path)
	}
	if roots.Skill = o.Skill.Dir; roots.Skill == "" {
		roots.Skill = archivedSkillDir
	}
	manifest, err := policy.ReadManifest(o.Skill)
	return &subject{o.Skill, o.Policy.Grant(manifest, roots)}, err
}

// Run runs the command. An error means that it did not run, or that its record is incomplete.
func Run(ctx context.Context, o Options) (*Outcome, error) {
	main, err := newSubject(o)
	if err != nil {
		return nil, err
	}
	roots := main.grant.Roots
	spec := sandbox.Spec{
		Command: o.Command, Dir: startingFolder(roots.Workspace), Env: environment(o.Env),
		Stdin: o.Stdin, Stdout: o.Stdout, Stderr: o.Stderr, Foreground: true,
		Workspace: roots.Workspace, Skill: o.Skill, SkillDir: roots.Skill, Grant: sandbox.FromPolicy(main.grant),
		Hidden: []string{o.Store.Dir},
	}
	log, err := openAudit(o.Audit, o.Store)
	if err != nil {
		return nil, fmt.Errorf("cannot write the audit log: %w", err)
	}
	if log.regular {
		spec.Hidden = append(spec.Hidden, log.path)
	}
	// A command must not go on unrecorded.
	ctx, log.failed = context.WithCancelCause(ctx)
	defer log.failed(nil)
	spec.Observe = log.attempt
	log.start(o, main)

	outcome := &Outcome{Audit: log.path, subjects: map[string]*subject{main.hash(): main}}
	warnings := addSecrets(&spec, main.grant)
	finish := func(sandbox.Result) error { return nil }
	if profile := agent.ProfileOf(o.Command); profile != nil {
		if finish, err = confineAgent(&spec, profile, newActivations(o, main, outcome, log)); err != nil {
			return nil, errors.Join(err, log.end(sandbox.Result{}, err))
		}
	}
	outcome.Result, err = sandbox.Run(ctx, spec)
	outcome.Notes = append(warnings, outcome.Notes...)
	if err := errors.Join(err, log.end(outcome.Result, err), finish(outcome.Result)); err != nil {
		return nil, err
	}
	if err := outcome.remember(o.Store); err != nil {
		outcome.Notes = append(outcome.Notes, fmt.Sprintf("`assay permissions` will not show this run: %v", err))
	}
	return outcome, nil
}

// startingFolder is the current one if that lies in the workspace.
func startingFolder(workspace string) string {
	if dir, err := canonical("."); err == nil && strings.HasPrefix(dir, workspace+"/") {
		return dir
	}
	return workspace
}

// harmless are the variables that describe the terminal, the user and the toolchains.
var harmless = []string{
	"TERM", "COLORTERM", "TERM_PROGRAM", "COLUMNS", "LINES", "NO_COLOR", "FORCE_COLOR", "LANG", "LANGUAGE", "TZ", "CI",
	"USER", "LOGNAME", "SHELL", "EDITOR", "PAGER", "VIRTUAL_ENV", "CONDA_PREFIX", "JAVA_HOME", "GOROOT", "GOFLAGS", "GOTOOLCHAIN",
	"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL",
}

func environment(chosen []string) []string {
	var all []string
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if slices.Contains(harmless, name) || strings.HasPrefix(name, "LC_") || slices.Contains(chosen, name) {
			all = append(all, variable)
		}
	}
	return append(all, slices.DeleteFunc(slices.Clone(chosen), func(entry string) bool { return !strings.Contains(entry, "=") })...)
}

// addSecrets gives each granted variable a placeholder, and says which cannot work.
func addSecrets(spec *sandbox.Spec, grant *policy.Grant) (warnings []string) {
	for _, name := range grant.Secrets() {
		value := os.Getenv(name)
		if !grant.HasSecretHosts(name) {
			warnings = append(warnings, name+" stays a placeholder everywhere: list its hosts under secret-hosts in your policy")
		}
		switch {
		case value == "":
			warnings = append(warnings, name+" is granted, but is not set")
		case !slices.ContainsFunc(spec.Secrets, func(s sandbox.Secret) bool { return s.Name == name }):
			spec.Secrets = append(spec.Secrets, sandbox.Secret{Name: name, Value: value, SendsTo: func(endpoint string) bool { return grant.SendsSecret(name, endpoint) }})
		}
	}
	for _, request := range grant.Requests() {
		if d := grant.DecidePattern(request); request.Kind == effect.Secret && !d.Granted {
			warnings = append(warnings, fmt.Sprintf("%s was withheld: %s", request.Object, d.Reason))
		}
	}
	return warnings
}

// remember keeps each skill's last run for `assay permissions`.
func (o *Outcome) remember(s store.Store) error {
	for hash := range o.subjects {
		if hash == "" {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(o.Attempts), func(a evidence.Attempt) bool { return a.Skill != hash || a.Runtime || a.Agent })
		if err := store.Attempts.Put(s, hash, "last run", own); err != nil {
			return err
		}
	}
	return nil
}
