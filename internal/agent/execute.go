package agent

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"assay/internal/effect"
	"assay/internal/sandbox"
)

func (r run) executeInSandbox(ctx context.Context, stdout, stderr io.Writer) (sandbox.Result, error) {
	own := effect.Set{{Kind: effect.Read, Object: r.vault + "/**"}, {Kind: effect.Spawn, Object: effect.Unknown}}
	spec := sandbox.Spec{
		Command: append([]string{r.agent.program}, r.launch.args...), Env: r.launch.env,
		Stdin: strings.NewReader(r.Prompt), Stdout: stdout, Stderr: stderr,
		Workspace: r.Workspace, Home: r.Home, Unprivileged: true,
		ReadOnly: []string{r.agent.install}, Writable: []string{r.state},
		Endpoints: r.launch.endpoints, Grant: sandbox.Workspace(),
	}
	if node, err := exec.LookPath("node"); err == nil {
		if node, err = filepath.EvalSymlinks(node); err == nil {
			spec.ReadOnly = append(spec.ReadOnly, node)
		}
	}
	for _, key := range r.launch.keys {
		key.Hosts = r.launch.endpoints
		spec.Secrets = append(spec.Secrets, key)
	}
	if r.Mode != Work {
		spec.Grant.Scope = effect.Set{{Kind: effect.Read, Object: effect.Workspace + "/**"}}
		for _, program := range r.launch.programs {
			spec.Grant.Scope = append(spec.Grant.Scope, effect.Effect{Kind: effect.Spawn, Object: program})
		}
		// Where a skill's code runs, a login is neither renewed nor taken back.
		if r.launch.login != nil {
			spec.Endpoints = slices.Concat(spec.Endpoints, r.launch.login.renewal)
			own = append(own, effect.Effect{Kind: effect.Write, Object: r.vault + "/**"})
		}
	} else if len(r.Skills) == 1 {
		spec.Skill, spec.SkillDir = r.Skills[0], r.agent.SkillDir(r.Workspace, r.staged[0].folder)
	}
	spec.Agent = &sandbox.Agent{Grant: sandbox.Grant{Scope: own}}
	if r.Sandbox != nil {
		r.Sandbox(&spec)
	}
	return sandbox.Run(ctx, spec)
}

// inherited are the variables that a CLI needs to start and to reach its model.
var inherited = []string{
	"PATH", "LANG", "USER", "LOGNAME", "SystemRoot", "ComSpec", "PATHEXT",
	"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS",
}

// executeDirectly is for inert skills on a machine without the sandbox.
func (r run) executeDirectly(ctx context.Context, stdout, stderr io.Writer) (sandbox.Result, error) {
	cmd := exec.CommandContext(ctx, r.agent.program, r.launch.args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = r.Workspace, strings.NewReader(r.Prompt), stdout, stderr
	home := r.Home
	if r.launch.keychain {
		home = userDir("HOME", "")
	}
	cmd.Env = append([]string{"HOME=" + home, "USERPROFILE=" + home, "TMPDIR=" + r.root, "TEMP=" + r.root, "PWD=" + r.Workspace}, r.launch.env...)
	for _, name := range inherited {
		if value, set := os.LookupEnv(name); set {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	for _, key := range r.launch.keys {
		cmd.Env = append(cmd.Env, key.Name+"="+key.Value)
	}
	cmd.WaitDelay = time.Second
	err := runGroup(cmd)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return sandbox.Result{ExitCode: exit.ExitCode()}, nil
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return sandbox.Result{}, err
}
