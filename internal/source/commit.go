package source

import (
	"cmp"
	"context"

	"assay/internal/archive"
)

// FindInCommit lists the skills and plugins that a folder had at a commit of
// the repository in gitDir. The folder is "" for the top.
func FindInCommit(ctx context.Context, gitDir, commit, folder string) ([]Ref, error) {
	return repository{ctx: ctx, dir: gitDir, gitTarget: gitTarget{name: cmp.Or(folder, ".")}, maxBytes: archive.MaxBytes, commit: commit}.find(folder)
}
