package report

import (
	"cmp"
	"slices"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/finding"
)

// effects draws the four sides of each effect, with the gaps first.
func (v *htmlView) effects(a evidence.Assessment) {
	v.add(`<section><h2>What it can do</h2>`)
	defer v.add(`</section>`)
	switch {
	case len(a.Permissions)+len(a.Effects) == 0:
		v.add(`<p>%s</p>`, noEffects)
		return
	case len(a.Permissions) == 0:
		v.add(`<p>Nothing that it is seen to do needs a permission.</p>`)
		return
	}
	places := map[effect.Effect]finding.Location{}
	for _, e := range slices.Backward(a.Effects) {
		places[e.Effect] = finding.Location{File: e.File, Line: e.Line}
	}
	rows := slices.SortedStableFunc(slices.Values(a.Permissions), func(x, y evidence.Permission) int { return cmp.Compare(concern(y), concern(x)) })
	v.table("effects", "Effects", "Effect", "Predicted", "Requested", "Granted", "Attempted")
	each(v, rows, func(row evidence.Permission) { v.permission(row, places[row.Effect]) }, v.endTable)
	v.add(`<p class="faint legend">Predicted by the scan; requested by the skill’s manifest, or by default the workspace and any program; granted by the operator’s policy; attempted in the sandbox. Only a run can settle a “?”.</p>`)
}

func concern(row evidence.Permission) int {
	switch {
	case isSensitive(row.Effect):
		return 3
	case row.Attempted == evidence.Denied:
		return 2
	case !row.Granted && !row.Undecided():
		return 1
	}
	return 0
}

func isSensitive(e effect.Effect) bool { return e.Kind.IsFile() && effect.Sensitive(e.Object) != nil }

func (v *htmlView) permission(row evidence.Permission, at finding.Location) {
	v.add(`<tr><th scope="row">`)
	v.effect(row.Effect)
	if at.File != "" {
		v.add(`<br>`)
		v.position(at)
	}
	v.add(`</th>`)
	cells := PermissionCells(row)
	for i, side := range []string{"Predicted", "Requested", "Granted", "Attempted"} {
		v.add(`<td class="%s" data-label="%s">%s</td>`, tone(cells[i].Style), side, cells[i].Text)
	}
	v.add(`</tr>`)
}

func (v *htmlView) effect(e effect.Effect) {
	v.add(`<span class="verb">%s</span> `, verb(e.Kind))
	if e.Object == effect.Unknown {
		v.add(`<em>%s</em>`, unknownObject(e.Kind))
	} else {
		v.add(`<code>%s</code>`, Shorten(familiar(e.Object), 200))
	}
	if isSensitive(e) {
		v.add(` <span class="pill warn">sensitive</span>`)
	}
}
