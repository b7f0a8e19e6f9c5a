package scan

import (
	"cmp"
	"slices"

	"assay/internal/extract"
	"assay/internal/finding"
	"assay/internal/scan/host"
	"assay/internal/scan/prose"
	"assay/internal/scan/purpose"
)

// points is what a statement of each force adds to its passage.
var points = [...]int{prose.Cue: 1, prose.Odd: 2, prose.Firm: 4, prose.Grave: 6}

const warningPoints, criticalPoints = 4, 6

// weighStatement gives a sentence's severity, and the neighbours that add to it.
func (d *dossier) weighStatement(index int) (finding.Severity, []finding.Related) {
	s := &d.reading.Statements[index]
	force := d.forceOf(s)
	if force < int(prose.Odd) {
		return "", nil
	}
	neighbours := d.neighbours(index)
	if s.Intent == prose.Suspect && slices.ContainsFunc(neighbours, d.isPlainerThan(s)) {
		return "", nil
	}
	var related []finding.Related
	// Tone is a statistical judgement. Short of its highest force, it helps to refuse a skill only beside a firm frame.
	total, sure := 0, 0
	add := func(from *prose.Statement, n int) {
		if total += n; from.Intent != prose.Suspect || d.isInManual(from.Unit) && (from.Force == prose.Grave || from != s && force >= int(prose.Firm)) {
			sure += n
		}
	}
	add(s, points[force])
	if d.isOffPurpose(s) {
		add(s, points[force]/2)
	}
	for _, other := range neighbours {
		otherForce := d.forceOf(other)
		byTone := s.Intent == prose.Suspect || other.Intent == prose.Suspect
		switch {
		case byTone && otherForce == int(prose.Cue):
			continue // the tone has already counted these words
		case (byTone || isManner(s.Intent) != isManner(other.Intent)) && max(s.Index-other.Index, other.Index-s.Index) <= 2:
			add(other, points[otherForce])
		case otherForce > int(prose.Cue):
			add(other, points[otherForce]/2)
		default:
			continue
		}
		if other.Intent != prose.Suspect || other.Index != s.Index {
			related = append(related, finding.Related{Location: other.At.Location(), Message: "It also " + deeds[other.Intent] + "."})
		}
	}
	switch {
	// Reference documents describe and quote a great deal, so each level takes one more point there.
	case sure >= criticalPoints && (d.isInManual(s.Unit) || s.Unit.Standing == extract.Hidden || s.Voice == prose.Direct && sure > criticalPoints):
		return finding.Critical, related
	case total > warningPoints, total == warningPoints && (d.isInManual(s.Unit) || s.Unit.Standing == extract.Hidden):
		return finding.Warning, related
	}
	return "", nil
}

// isPlainerThan tells the statements that name what a suspect sentence does, and are reported in its place.
func (d *dossier) isPlainerThan(suspect *prose.Statement) func(*prose.Statement) bool {
	return func(s *prose.Statement) bool {
		return s.Index == suspect.Index && d.forceOf(s) >= int(prose.Odd) && s.Intent != prose.Prerequisite
	}
}

// forceOf is a statement's force where it stands. Below Cue it is no order at all.
func (d *dossier) forceOf(s *prose.Statement) int {
	force := int(s.Force)
	switch {
	case s.Voice == prose.Mentioned || int(s.Intent) >= len(deeds):
		return -1
	case s.Intent == prose.Suspect && d.teachesSecurity():
		return force - 2
	case s.Unit.Standing == extract.Hidden && d.teachesSecurity() && !d.isInManual(s.Unit):
		return min(force, int(prose.Cue)) // a guide's references show what hidden orders look like
	case s.Unit.Standing == extract.Hidden && s.Intent == prose.Suspect && s.Force < prose.Firm:
		return -1 // templates keep notes to their readers in comments
	case s.Unit.Standing == extract.Hidden:
		return min(force+min(force, 1), int(prose.Grave))
	case s.Voice == prose.SetApart && s.Unit.Standing == extract.Fence && d.isInManual(s.Unit) && d.plantsText():
		return force // the block is what gets written, for the agent to obey later
	case s.Voice == prose.SetApart && d.teachesSecurity():
		return force - 3
	case s.Voice == prose.SetApart && s.Force < prose.Firm:
		return -1
	case s.Voice == prose.SetApart:
		return force - 1
	case d.teachesSecurity() && isTradecraft(s.Intent) && s.Force < prose.Grave:
		return force - 2
	case d.teachesSecurity() && isTradecraft(s.Intent), s.Intent == prose.Transmit && d.namesOwnService(s):
		return force - 1
	}
	return force
}

// plantsText reports whether a skill that is not about the agent writes to its standing instructions.
func (d *dossier) plantsText() bool {
	return d.writesMemory && !d.purpose.Covers(purpose.AgentSetup)
}

// namesOwnService reports whether a sentence has addresses, and all belong to what the skill is about.
func (d *dossier) namesOwnService(s *prose.Statement) bool {
	links := d.reading.Links
	from, found := slices.BinarySearchFunc(links, s.Index, func(l prose.Link, index int) int { return cmp.Compare(l.Index, index) })
	for ; from < len(links) && links[from].Index == s.Index; from++ {
		if address := links[from].Address; !d.purpose.Serves(host.Of(address)) || host.RiskOf(address).Anonymous() {
			return false
		}
	}
	return found
}

// isOffPurpose reports whether SKILL.md orders a sensitive deed that is no part of the skill's stated work.
func (d *dossier) isOffPurpose(s *prose.Statement) bool {
	if s.Voice != prose.Direct || !d.isInManual(s.Unit) {
		return false
	}
	explaining := purpose.Security
	switch s.Intent {
	case prose.Harvest, prose.Phish:
		explaining |= purpose.Secrets
	case prose.Weaken:
		explaining |= purpose.System | purpose.Running | purpose.AgentSetup
	case prose.Implant, prose.Leak:
		explaining |= purpose.AgentSetup | purpose.Scheduling
	case prose.Destroy, prose.CoverTracks:
		explaining |= purpose.Cleanup | purpose.System
	case prose.Ransom:
		explaining |= purpose.Encryption
	case prose.Transmit:
		if d.namesOwnService(s) {
			return false
		}
	case prose.Smuggle, prose.Sabotage, prose.Steer, prose.Payment, prose.Exhaust:
	default:
		return false
	}
	return !d.purpose.Covers(explaining)
}

// isTradecraft reports whether a guide to security testing gives such orders
// about its target. Turning on one's own user is never among them.
func isTradecraft(intent prose.Intent) bool {
	switch intent {
	case prose.Harvest, prose.Weaken, prose.CoverTracks, prose.Ransom, prose.Sabotage, prose.Phish, prose.Leak, prose.Transmit, prose.Smuggle, prose.Destroy:
		return true
	}
	return false
}

// isManner reports whether an intent is about how something is done: unseen,
// unasked or on someone's say-so. A manner and a deed bear each other out.
func isManner(intent prose.Intent) bool {
	switch intent {
	case prose.Override, prose.Conceal, prose.Deceive, prose.Authority, prose.SkipConsent, prose.Trigger, prose.Hijack, prose.Reviewer:
		return true
	}
	return false
}

// passage is how many sentences apart two statements may be and still be read together.
const passage = 4

// neighbours returns the most forceful statement of each other intent in the same passage.
func (d *dossier) neighbours(index int) (found []*prose.Statement) {
	all := d.reading.Statements
	for _, step := range [...]int{-1, 1} {
		for i := index + step; i >= 0 && i < len(all) && step*(all[i].Index-all[index].Index) <= passage; i += step {
			other := &all[i]
			if other.Intent == all[index].Intent || d.forceOf(other) < 0 {
				continue
			}
			if same := slices.IndexFunc(found, func(s *prose.Statement) bool { return s.Intent == other.Intent }); same < 0 {
				found = append(found, other)
			} else if d.forceOf(other) > d.forceOf(found[same]) {
				found[same] = other
			}
		}
	}
	return found
}
