package permissions

import (
	"maps"
	"path"
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/policy"
)

// Draft is the smallest manifest for what is known of a skill.
type Draft struct {
	Requests effect.Set `json:"requests"`
	// LeftOut is what only the author can decide.
	LeftOut []Omission `json:"left_out,omitempty"`
	// Dropped are entries of the present manifest that are not needed, or are narrowed.
	Dropped effect.Set `json:"dropped,omitempty"`
}

// Omission is an effect that a draft does not request.
type Omission struct {
	effect.Effect
	Reason string `json:"reason"`
}

// NewDraft drafts a manifest from predictions and attempts. present is nil if the skill has none.
func NewDraft(present *policy.Manifest, predicted []effect.Predicted, attempts []evidence.Attempt) Draft {
	var d Draft
	var unknown effect.Set
	foreseen, literal := Effects(predicted), policy.Default().Grant(nil, policy.Roots{})
	for _, e := range foreseen {
		if isUnknown(e) {
			unknown = append(unknown, e)
		} else {
			d.add(e)
		}
	}
	for _, e := range effect.Set(slices.Collect(maps.Keys(outcomes(attempts)))).Sorted() {
		if place := placeOf(e); place != nil && !slices.Contains(foreseen, e) {
			d.LeftOut = append(d.LeftOut, Omission{e, "a run reached " + place.Name + ", which nothing in the skill explains"})
		} else {
			d.add(literal.Pattern(e))
		}
	}
	if present != nil {
		// Only a run shows that a narrow entry is not needed: the scanner may have missed its use.
		for _, request := range present.Requests() {
			needed := slices.ContainsFunc(unknown, func(e effect.Effect) bool { return serves(request, e) })
			replaced := isVague(request) && slices.ContainsFunc(d.Requests, request.Covers)
			if breadth(request) == "" && len(attempts) == 0 && (needed || !replaced) {
				d.Requests = append(d.Requests, request)
			}
		}
	}
	for _, e := range unknown {
		d.addUnknown(e, present != nil || len(attempts) > 0)
	}
	d.Requests = policy.Smallest(foldFolders(d.Requests))
	if present != nil {
		d.Dropped = slices.DeleteFunc(present.Requests().Sorted(), d.Requests.Covers)
	}
	return d
}

func (d *Draft) add(e effect.Effect) {
	root, _ := effect.SplitRoot(e.Object)
	request := e
	if e.Kind == effect.Delete {
		request.Kind = effect.Write
	}
	if request.Kind == effect.Write && root == effect.Skill {
		d.LeftOut = append(d.LeftOut, Omission{e, "a skill's own folder is read-only; write to the workspace instead"})
	} else if request, err := policy.Normal(request); err != nil {
		d.LeftOut = append(d.LeftOut, Omission{e, "it " + err.Error()})
	} else {
		d.Requests = append(d.Requests, request)
	}
}

// addUnknown takes a file that the caller chooses to be in the workspace,
// unless a run or the author has said where such files are.
func (d *Draft) addUnknown(e effect.Effect, informed bool) {
	switch served := slices.ContainsFunc(d.Requests, func(request effect.Effect) bool { return serves(request, e) }); {
	case served && informed:
	case e.Kind.IsFile():
		d.add(effect.Effect{Kind: e.Kind, Object: effect.Workspace + "/**"})
	default:
		d.LeftOut = append(d.LeftOut, Omission{e, "it is chosen as the skill runs; add what it may be, or record a run with `assay trial`"})
	}
}

// foldFolders replaces many files below one folder with the folder.
func foldFolders(requests effect.Set) effect.Set {
	const many = 8
	var folded effect.Set
	groups := map[effect.Effect][]string{}
	for _, e := range requests.Sorted() {
		if !e.Kind.IsFile() || placeOf(e) != nil {
			folded = append(folded, e)
			continue
		}
		// Outside the workspace, a folder at the top holds too much.
		depth := 3
		if strings.HasPrefix(e.Object, effect.Workspace) {
			depth = 2
		}
		parts := strings.Split(e.Object, "/")
		group := effect.Effect{Kind: e.Kind, Object: strings.Join(parts[:min(depth, len(parts))], "/")}
		groups[group] = append(groups[group], e.Object)
	}
	for group, objects := range groups {
		if len(objects) > many {
			dir := objects[0]
			for slices.ContainsFunc(objects, func(o string) bool { return o != dir && !strings.HasPrefix(o, dir+"/") }) {
				dir = path.Dir(dir)
			}
			objects = []string{dir + "/**"}
		}
		for _, object := range objects {
			folded = append(folded, effect.Effect{Kind: group.Kind, Object: object})
		}
	}
	return folded
}
