package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"assay/internal/failure"
	"assay/internal/skill"
	"assay/internal/source"
)

// Checkout is the git work tree of a job.
type Checkout struct {
	// Root is canonical, and Folder is the way from it to the working folder.
	Root, Folder string
	// Base is the commit whose rules apply, and ForkPoint the one that the
	// change is compared with. Both are empty when there is no change.
	Base, ForkPoint string

	gitDir  string
	shallow bool
}

// Open finds the checkout around the working folder, and the commits of a
// change. It fetches those that a shallow clone lacks.
func Open(ctx context.Context, change Change) (*Checkout, error) {
	c := &Checkout{}
	facts, err := c.git(ctx, "", "rev-parse", "--show-toplevel", "--absolute-git-dir", "--is-shallow-repository", "--show-prefix")
	if err != nil {
		return nil, fmt.Errorf("this needs a git checkout: %w", err)
	}
	lines := strings.Split(facts, "\n")
	c.gitDir, c.shallow, c.Folder = lines[1], lines[2] == "true", path.Clean(lines[3])
	if c.Root, err = filepath.EvalSymlinks(lines[0]); err != nil || change.Base == "" {
		return c, err
	}
	if change.Head != "" {
		parents := c.parents(ctx)
		if len(parents) == 2 && parents[1] == change.Head {
			// The forge merged the request into the base as it is now, which may be newer than the event says.
			change.Base, change.ForkPoint = parents[0], parents[0]
		} else if _, err := c.git(ctx, "", "merge-base", "--is-ancestor", change.Head, "HEAD"); err != nil {
			return nil, fmt.Errorf("the checkout does not hold the request's commit %.12s, so nothing of it would be checked; "+
				"on GitHub, run on pull_request and let actions/checkout choose the ref", change.Head)
		}
	}
	if c.Base, err = c.commit(ctx, change.Base, change); err != nil {
		return c, err
	}
	if change.ForkPoint != "" {
		c.ForkPoint, err = c.commit(ctx, change.ForkPoint, change)
		return c, err
	}
	// Without the history, what the base has changed since is checked too.
	common, _ := c.git(ctx, "", "merge-base", c.Base, "HEAD")
	c.ForkPoint = cmp.Or(strings.TrimSpace(common), c.Base)
	return c, nil
}

func (c *Checkout) git(ctx context.Context, input string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stdin = c.Root, strings.NewReader(input)
	cmd.Env = append(os.Environ(), "GIT_TERMINAL_PROMPT=0", "GIT_NO_REPLACE_OBJECTS=1")
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		said, _, _ := strings.Cut(strings.TrimSpace(string(exit.Stderr)), "\n")
		err = fmt.Errorf("git %s: %s", args[0], said)
	}
	return string(out), err
}

// parents reads the commit itself, since a shallow clone hides them from rev-parse.
func (c *Checkout) parents(ctx context.Context) (parents []string) {
	text, _ := c.git(ctx, "", "cat-file", "commit", "HEAD") // with no commit there are none
	header, _, _ := strings.Cut(text, "\n\n")
	for line := range strings.SplitSeq(header, "\n") {
		if parent, ok := strings.CutPrefix(line, "parent "); ok {
			parents = append(parents, parent)
		}
	}
	return parents
}

func (c *Checkout) commit(ctx context.Context, name string, change Change) (string, error) {
	resolve := func(name string) (string, error) {
		id, err := c.git(ctx, "", "rev-parse", "--verify", "--end-of-options", name+"^{commit}")
		return strings.TrimSpace(id), err
	}
	switch id, err := resolve(name); {
	case change.Local && err != nil:
		return "", fmt.Errorf("this clone has no commit or branch called %s", name)
	// A local copy of the forge's branch may be stale, or be the request's own.
	case change.Local || err == nil && !strings.HasPrefix(name, "refs/heads/"):
		return id, nil
	}
	args := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}
	if c.shallow {
		args = append(args, "--depth=1")
	}
	if _, err := c.git(ctx, "", append(args, "--", cmp.Or(change.Remote, "origin"), name)...); err != nil {
		return "", failure.Infrastructure("the checkout lacks the base, %s, and cannot fetch it (%w); check out more history, such as with fetch-depth: 0", name, err)
	}
	return resolve("FETCH_HEAD")
}

// ChangedFiles lists what differs from the fork point, new and deleted files included, from Root.
func (c *Checkout) ChangedFiles(ctx context.Context) ([]string, error) {
	tracked, err := c.git(ctx, "", "diff", "--name-only", "-z", "--no-renames", "--ignore-submodules=none", c.ForkPoint, "--")
	if err != nil {
		return nil, failure.Infrastructure("%w", err)
	}
	untracked, err := c.git(ctx, "", "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, failure.Infrastructure("%w", err)
	}
	return strings.FieldsFunc(tracked+untracked, func(r rune) bool { return r == 0 }), nil
}

// BaseFile reads a file of the base, through any links that stay in the repository.
func (c *Checkout) BaseFile(ctx context.Context, name string) (data []byte, found bool, err error) {
	out, err := c.git(ctx, c.Base+":"+name+"\n", "cat-file", "--batch=%(objecttype)", "--follow-symlinks")
	switch header, content, _ := strings.Cut(out, "\n"); {
	case err != nil:
		return nil, false, failure.Infrastructure("%w", err)
	case header == "blob":
		return []byte(strings.TrimSuffix(content, "\n")), true, nil
	case strings.HasSuffix(header, " missing"):
		return nil, false, nil
	}
	return nil, false, fmt.Errorf("on the base branch, %s is neither a file nor a link to one in the repository", name)
}

// manySkills is where reading their whole folder once beats running git for each.
const manySkills = 16

// Earlier returns a function that gives each of the skills as it was at the fork
// point, or nil if it was not there. The function is safe for concurrent use.
func (c *Checkout) Earlier(ctx context.Context, refs []source.Ref) func(*skill.Bundle) *skill.Bundle {
	var together map[string]source.Ref
	if len(refs) >= manySkills {
		together = c.earlierIn(ctx, c.commonFolder(refs))
	}
	return func(b *skill.Bundle) *skill.Bundle {
		folder, known := c.folderOf(b.Dir), together
		if len(known) == 0 {
			known = c.earlierIn(ctx, folder)
		}
		if ref, found := known[folder]; found {
			return ref.Load()
		}
		return nil
	}
}

func (c *Checkout) earlierIn(ctx context.Context, folder string) map[string]source.Ref {
	// Whatever keeps an old version from being read, all that the new one does is shown as new.
	refs, _ := source.FindInCommit(ctx, c.gitDir, c.ForkPoint, strings.TrimPrefix(path.Clean("/"+folder), "/"))
	byFolder := make(map[string]source.Ref, len(refs))
	for _, ref := range refs {
		byFolder[ref.Path] = ref
	}
	return byFolder
}

func (c *Checkout) commonFolder(refs []source.Ref) string {
	common := c.folderOf(refs[0].Dir)
	for _, ref := range refs {
		for folder := c.folderOf(ref.Dir) + "/"; common != "." && !strings.HasPrefix(folder, common+"/"); {
			common = path.Dir(common)
		}
	}
	return common
}

// Holds reports whether a skill's files are in the work tree, and not behind a link out of it.
func (c *Checkout) Holds(ref source.Ref) bool {
	return ref.Dir == "" || filepath.IsLocal(c.folderOf(ref.Dir))
}

// folderOf returns the way from Root to a canonical folder.
func (c *Checkout) folderOf(dir string) string {
	relative, _ := filepath.Rel(c.Root, dir) // a skill that could not be reached has no folder
	return filepath.ToSlash(relative)
}
