package policy

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// The names of a policy in the user's configuration folder, and in a workspace.
const (
	UserFile      = "policy.yaml"
	WorkspaceFile = "assay-policy.yaml"
)

const maxPolicySize = 1 << 20

// ConfigDir returns the user's configuration folder, or "" if there is no home.
func ConfigDir() string {
	if dir := os.Getenv("ASSAY_HOME"); dir != "" {
		return dir
	}
	if dir, err := os.UserConfigDir(); err == nil {
		return filepath.Join(dir, "assay")
	}
	return ""
}

// Load returns the policy in file, else the one in the configuration folder,
// else the default. Unless workspace is empty, the policy there narrows it.
func Load(file, workspace string) (*Policy, error) {
	var p *Policy
	var err error
	config := ConfigDir()
	if file != "" {
		p, err = read(file)
	} else {
		p, err = find(config, UserFile)
	}
	if err != nil {
		return nil, err
	}
	narrower, err := find(workspace, WorkspaceFile)
	if err != nil {
		return nil, err
	}
	p = cmp.Or(p, Default())
	if narrower != nil {
		p = p.Narrow(narrower)
		p.protected = append(p.protected, canonical(narrower.File))
	}
	for _, path := range []string{p.File, config} {
		if path != "" {
			p.protected = append(p.protected, canonical(path))
		}
	}
	return p, nil
}

// find reads the policy called name in dir, as .yaml or .yml, if there is one.
func find(dir, name string) (*Policy, error) {
	if dir == "" {
		return nil, nil
	}
	var found *Policy
	for _, name := range []string{name, strings.TrimSuffix(name, ".yaml") + ".yml"} {
		path := filepath.Join(dir, name)
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case found != nil:
			return nil, fmt.Errorf("both %s and %s exist; keep one", found.File, path)
		case err == nil && info.Mode()&fs.ModeSymlink != 0:
			info, err = os.Stat(path)
		}
		// A workspace could link the name to a device that never ends.
		if err == nil && (!info.Mode().IsRegular() || info.Size() > maxPolicySize) {
			return nil, fmt.Errorf("the policy %s must be a regular file of at most 1 MiB", path)
		}
		if found, err = read(path); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func read(path string) (*Policy, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the policy: %w", err)
	}
	return Parse(path, data)
}

// canonical returns an absolute path with no links in it, as far as the path exists.
func canonical(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return filepath.ToSlash(path)
}
