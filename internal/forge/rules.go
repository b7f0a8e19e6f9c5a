package forge

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"assay/internal/config"
	"assay/internal/lock"
	"assay/internal/policy"
	"assay/internal/textfile"
)

// Rules are what judges a change.
type Rules struct {
	Site   lock.Site
	Policy *policy.Policy
	// Lock is the base's, which is empty if it had none. It is nil unless the change is proposed.
	Lock *lock.Lock
	// Gated says that there is a lock, or that there was one before the change.
	Gated bool
	// ConfigDir is the folder whose assay.yaml names the agent for trials.
	ConfigDir string
}

// OwnRules reads the rules of the work tree. policyFile may be empty.
func (c *Checkout) OwnRules(policyFile string) (Rules, error) {
	site, err := lock.Find(filepath.Join(c.Root, c.Folder))
	if err != nil {
		return Rules{}, err
	}
	p, err := policy.Load(policyFile, site.Dir())
	return Rules{Site: site, Policy: p, Gated: site.Exists(), ConfigDir: site.Dir()}, err
}

// BaseRules reads the rules of the base, so that a change can neither loosen
// them, remove them nor put nearer ones in their place. It copies the files into
// scratch, which must last as long as the rules are used. A policyFile outside
// the repository is read as it is.
func (c *Checkout) BaseRules(ctx context.Context, policyFile, scratch string) (Rules, error) {
	base := baseCopy{c, scratch}
	rules, project, err := c.baseLock(ctx)
	if err != nil {
		return rules, err
	}
	rules.ConfigDir = filepath.Join(scratch, project)
	names := []string{path.Join(project, policy.WorkspaceFile), path.Join(project, strings.TrimSuffix(policy.WorkspaceFile, ".yaml")+".yml")}
	for _, folder := range Lineage(project) {
		for _, name := range config.Names {
			names = append(names, path.Join(folder, name))
		}
	}
	// The search for assay.yaml stops at a repository's root.
	for _, folder := range []string{filepath.Join(scratch, ".git"), rules.ConfigDir} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return rules, err
		}
	}
	for _, name := range names {
		if _, err := base.copy(ctx, name); err != nil {
			return rules, err
		}
	}
	rules.Policy, err = base.policy(ctx, policyFile, rules.ConfigDir)
	return rules, err
}

// baseLock also returns the folder that holds the base's policy: that of its lock, or else the top.
func (c *Checkout) baseLock(ctx context.Context) (rules Rules, project string, err error) {
	for _, folder := range Lineage(c.Folder) {
		name := path.Join(folder, lock.FileName)
		data, found, err := c.BaseFile(ctx, name)
		if err != nil {
			return rules, "", err
		}
		if found {
			approvals, err := lock.Parse("the base branch's "+name, data)
			return Rules{Site: lock.Site{Path: filepath.Join(c.Root, name)}, Lock: approvals, Gated: true}, folder, err
		}
	}
	site, err := lock.Find(filepath.Join(c.Root, c.Folder))
	return Rules{Site: site, Lock: &lock.Lock{}, Gated: site.Exists()}, ".", err
}

// baseCopy is a folder that holds some of the base's files, each in its place.
type baseCopy struct {
	checkout *Checkout
	dir      string
}

func (b baseCopy) copy(ctx context.Context, name string) (found bool, err error) {
	data, found, err := b.checkout.BaseFile(ctx, name)
	if found {
		err = textfile.Write(filepath.Join(b.dir, name), data, 0o600)
	}
	return found, err
}

// relocate points a path that lies under root at a copy of the base's file.
func (b baseCopy) relocate(ctx context.Context, file *string, root string) error {
	name, err := filepath.Rel(root, *file)
	if inside := err == nil && filepath.IsLocal(name); !inside {
		return nil
	}
	found, err := b.copy(ctx, filepath.ToSlash(name))
	if err == nil && !found {
		return fmt.Errorf("%s is not on the base branch, and a change is judged by the policy there; merge the file first", name)
	}
	*file = filepath.Join(b.dir, name)
	return err
}

func (b baseCopy) policy(ctx context.Context, file, workspace string) (*policy.Policy, error) {
	if err := b.relocate(ctx, &file, b.checkout.Root); err != nil {
		return nil, err
	}
	p, err := policy.Load(file, workspace)
	if err != nil {
		return nil, fmt.Errorf("on the base branch: %w", err)
	}
	for i := range p.Signers {
		signer := &p.Signers[i]
		for _, file := range []*string{&signer.Authority, &signer.Key, &signer.TrustedRoot} {
			for _, root := range []string{b.dir, b.checkout.Root} {
				if err := b.relocate(ctx, file, root); err != nil {
					return nil, err
				}
			}
		}
	}
	return p, nil
}
