package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"path"
	"slices"
	"strings"
	"time"

	"assay/internal/archive"
	"assay/internal/failure"
)

const gitTimeLimit = 10 * time.Minute

// findInGit fetches one commit into a bare repository and reads its objects.
// Nothing is checked out, so no hook, filter or attribute can run a program or
// hide a file.
func findInGit(target string) ([]Ref, error) {
	t, err := parseGitTarget(target)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "assay-git-")
	if err != nil {
		return nil, failure.Infrastructure("no folder to fetch into: %w", err)
	}
	defer os.RemoveAll(dir)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, gitTimeLimit)
	defer cancel()

	r := repository{ctx: ctx, dir: dir, gitTarget: t, maxBytes: archive.MaxBytes}
	folder, err := r.fetch()
	if err != nil {
		return nil, err
	}
	return r.find(folder)
}

// find lists the skills in a folder of the commit that was fetched.
func (r repository) find(folder string) ([]Ref, error) {
	objects, err := r.list(folder)
	if err != nil {
		return nil, err
	}
	files, err := r.read(withinBundles(objects))
	if err != nil {
		return nil, err
	}
	return fromEntries(r.name, files, folder != "")
}

// repository is a temporary bare repository.
type repository struct {
	ctx context.Context
	dir string
	gitTarget
	// maxBytes bounds the files that are read.
	maxBytes int64
	// anonymous keeps the user's configuration and credentials from git.
	anonymous bool
	// commit is the one to read, if that is not the one that was fetched.
	commit string
}

func (r repository) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.ctx, "git", append([]string{
		"--git-dir=" + r.dir, "-c", "core.hooksPath=" + os.DevNull, "-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "fetch.unpackLimit=1",
	}, args...)...)
	// A git hook that calls Assay sets these to its own repository.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE", "GIT_QUARANTINE_PATH"}, name)
	})
	cmd.Env = append(cmd.Env, "GIT_ALLOW_PROTOCOL="+strings.Join(gitSchemes, ":"), "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1", "GIT_NO_REPLACE_OBJECTS=1", "LC_ALL=C")
	if r.anonymous {
		cmd.Env = anonymous(cmd.Env, r.dir)
	}
	cmd.Dir, cmd.WaitDelay = r.dir, time.Second
	return cmd
}

// wrongTarget is what git says when the fault lies in the URL, not in the network.
var wrongTarget = []string{
	"not found", "not appear to be a git repository", "couldn't find remote ref", "not our ref", "could not read Username",
	"Authentication failed", "invalid refspec", "Permission denied", "is this a git repository",
}

func (r repository) run(args ...string) (string, error) {
	out, err := r.command(args...).Output()
	exit, ran := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return string(out), nil
	case r.ctx.Err() != nil:
		return "", failure.Infrastructure("fetching %s was interrupted, or took longer than %s", r.name, gitTimeLimit)
	case !ran:
		return "", failure.Infrastructure("checking a URL needs git: %w", err)
	}
	said, _, _ := strings.Cut(strings.TrimSpace(string(exit.Stderr)), "\n\n")
	if address, err := url.Parse(r.remote); err == nil && address.User != nil && strings.HasPrefix(address.Scheme, "http") {
		said = strings.NewReplacer(address.User.String()+"@", "", address.User.Username()+"@", "").Replace(said)
	}
	if slices.ContainsFunc(wrongTarget, func(phrase string) bool { return strings.Contains(said, phrase) }) {
		return "", fmt.Errorf("cannot fetch %s: %s", r.name, said)
	}
	return "", failure.Infrastructure("cannot fetch %s: %s", r.name, said)
}

// fetch leaves the commit in FETCH_HEAD, and returns the folder that was asked for.
func (r repository) fetch() (folder string, err error) {
	if err := r.create(); err != nil {
		return "", err
	}
	place := strings.Trim(strings.Replace(r.place, ":", "/", 1), "/")
	ref, folder, _ := strings.Cut(place, "/")
	if folder != "" {
		refs, err := r.run("ls-remote", "--heads", "--tags", "--", r.remote)
		if err != nil {
			return "", err
		}
		for name := place; name != "."; name = path.Dir(name) {
			if strings.Contains(refs, "\trefs/heads/"+name+"\n") || strings.Contains(refs, "\trefs/tags/"+name+"\n") {
				ref, folder = name, strings.TrimPrefix(place[len(name):], "/")
				break
			}
		}
	}
	return folder, r.fetchRef(ref)
}

func (r repository) create() error {
	_, err := r.run("init", "--quiet", "--bare", "--template=")
	return err
}

func (r repository) fetchRef(ref string) error {
	if strings.ContainsAny(ref, "*:^") {
		return fmt.Errorf("%q is not a branch, a tag or a commit", ref)
	}
	_, err := r.run("fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", r.remote, cmp.Or(ref, "HEAD"))
	return err
}
