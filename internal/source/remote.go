package source

import (
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"assay/internal/failure"
)

// Remote is a folder of a repository that a server fetches for a stranger.
type Remote struct {
	URL *url.URL
	// Ref and Folder may be empty, for the default branch and the top.
	Ref, Folder string
	// MaxBytes bounds the download, and also the files that are read from it.
	MaxBytes int64
}

// Find lists the skills in the folder. Git gets none of this user's
// configuration or credentials, and follows no redirect.
func (remote Remote) Find(ctx context.Context) ([]Ref, error) {
	dir, err := os.MkdirTemp("", "assay-git-")
	if err != nil {
		return nil, failure.Infrastructure("no folder to fetch into: %w", err)
	}
	defer os.RemoveAll(dir)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	name := strings.TrimSuffix(strings.TrimPrefix(remote.URL.Path, "/"), ".git")
	if remote.Folder != "" {
		name += "/" + remote.Folder
	}
	tooLarge := &refusal{name, fmt.Errorf("is a download of more than %d MiB", remote.MaxBytes>>20)}
	go func() {
		// Git has no limit of its own on what it fetches.
		for ticks := time.Tick(50 * time.Millisecond); ctx.Err() == nil; <-ticks {
			if diskUse(dir) > remote.MaxBytes {
				stop(tooLarge)
			}
		}
	}()
	r := repository{ctx: ctx, dir: dir, gitTarget: gitTarget{remote: remote.URL.String(), name: name}, maxBytes: remote.MaxBytes, anonymous: true}
	if err = r.create(); err == nil {
		err = r.fetchRef(remote.Ref)
	}
	var refs []Ref
	if err == nil {
		refs, err = r.find(remote.Folder)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return refs, err
}

func diskUse(dir string) (size int64) {
	// Files come and go while git works, so errors are expected.
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			size += info.Size()
		}
		return nil
	})
	return size
}

func anonymous(env []string, home string) []string {
	env = slices.DeleteFunc(env, func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_CONFIG") || strings.HasPrefix(variable, "NETRC=")
	})
	return append(env, "HOME="+home, "XDG_CONFIG_HOME="+home, "GIT_CONFIG_NOSYSTEM=1", "GIT_ASKPASS=", "SSH_ASKPASS=",
		"GIT_HTTP_LOW_SPEED_LIMIT=1", "GIT_HTTP_LOW_SPEED_TIME=30",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=http.followRedirects", "GIT_CONFIG_VALUE_0=false")
}
