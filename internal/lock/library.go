package lock

import (
	"context"
	"errors"
	"slices"
	"time"

	"assay/internal/skill"
	"assay/internal/source"
)

// GateAll judges skills on every core, and tells progress of each. In a proposed
// change it also judges every entry that is new, wherever its skill is.
func (j *Judge) GateAll(ctx context.Context, refs []source.Ref, options GateOptions, progress func(path string)) []Result {
	results := make([]Result, 0, len(refs))
	judged := map[string]bool{}
	for r := range source.Map(refs, func(b *skill.Bundle) Result { return j.Gate(ctx, b, options) }) {
		results, judged[r.Key] = append(results, r), true
		progress(r.Path)
	}
	if options.Base == nil {
		return results
	}
	for _, key := range j.Lock.Proposed(options.Base) {
		if !judged[key] {
			results = append(results, j.gateProposed(ctx, key, options))
		}
	}
	return results
}

func (j *Judge) gateProposed(ctx context.Context, key string, options GateOptions) Result {
	r := Result{Name: j.Lock.Skills[key].Name, Path: key, Key: key, Hash: j.Lock.Skills[key].Hash, Problems: []Problem{}}
	// The key is the change's own text, so it may not lead out of the project.
	if folder := j.Site.Folder(key); j.Site.Holds(folder) {
		refs, _ := source.Find(folder) // no skill is there
		if i := slices.IndexFunc(refs, func(ref source.Ref) bool { return j.Site.Key(ref.Path, ref.Dir) == key }); i >= 0 {
			refs[i].Path = key
			return j.Gate(ctx, refs[i].Load(), options)
		}
	}
	if options.Trusted {
		r.note("This change approves a skill that is not in the project, so its evidence was not checked.")
	} else {
		r.refuse(Untrusted, trustRemedy, "This change approves a skill that is not in the project.")
	}
	return r
}

// saveInterval bounds the work that a kill undoes, without a write for each of hundreds of skills.
const saveInterval = 2 * time.Second

// ApproveAll approves skills on every core, saves those that pass as it goes,
// and tells progress of each.
func (j *Judge) ApproveAll(ctx context.Context, refs []source.Ref, x Exceptions, progress func(path string)) ([]Result, error) {
	results := make([]Result, 0, len(refs))
	var unsaved []Result
	saved := time.Now()
	save := func() error {
		if len(unsaved) == 0 {
			return nil
		}
		defer func() { unsaved, saved = nil, time.Now() }()
		return j.Site.Update(func(skills map[string]*Entry) {
			for _, r := range unsaved {
				skills[r.Key] = r.Entry
			}
		})
	}
	for r := range source.Map(refs, func(b *skill.Bundle) Result { return j.Approve(ctx, b, x) }) {
		// A trial that was interrupted must not pass for one that cannot run, and be waived.
		if ctx.Err() != nil {
			return nil, errors.Join(errors.New("interrupted; the skills that had passed are in the lock"), save())
		}
		results = append(results, r)
		progress(r.Path)
		if r.Passed() && r.Entry != j.Lock.Skills[r.Key] {
			unsaved = append(unsaved, r)
		}
		if time.Since(saved) > saveInterval {
			if err := save(); err != nil {
				return nil, err
			}
		}
	}
	return results, save()
}
