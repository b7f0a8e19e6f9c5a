package permissions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/finding"
	"assay/internal/policy"
	"assay/internal/skill"
	"assay/internal/textfile"
)

// The rules about a manifest.
var (
	InvalidManifest = finding.Rule{
		ID: "invalid-manifest", Category: finding.Lint, Severity: finding.Error,
		Title: "The permissions manifest has a mistake",
		Why:   "A manifest that cannot be read bounds nothing, so `assay run`, `assay trial` and `assay approve` refuse the skill.",
		Fix:   "Correct the line.",
	}
	UndeclaredEffect = finding.Rule{
		ID: "undeclared-effect", Category: finding.Privilege, Taxonomy: "PE1", Severity: finding.Warning,
		Title: "The skill does something that its manifest leaves out",
		Why:   "A reviewer who trusts the manifest would miss it, and `assay run` would deny it.",
		Fix:   "Remove the step, or request it; `assay permissions --write` drafts the manifest.",
	}
	BroadRequest = finding.Rule{
		ID: "broad-request", Category: finding.Privilege, Taxonomy: "PE1", Severity: finding.Warning,
		Title: "The manifest requests more than a skill needs",
		Why:   "A request for every file, host or secret, or for a sensitive place, lets a later update or an injected instruction do anything that the policy permits.",
		Fix:   "Name the files, hosts and variables that the skill uses; `assay permissions --write` drafts the smallest manifest.",
	}
)

// Rules describes the rules that Check applies.
func Rules() []finding.Rule { return []finding.Rule{InvalidManifest, UndeclaredEffect, BroadRequest} }

// Check compares a skill's manifest, if it has one, with its predicted effects.
func Check(b *skill.Bundle, predicted []effect.Predicted) []finding.Finding {
	manifest, err := policy.ReadManifest(b)
	if mistake, ok := errors.AsType[*policy.SyntaxError](err); ok {
		return []finding.Finding{InvalidManifest.At(finding.Location{File: mistake.File, Line: mistake.Line, Column: mistake.Column}, mistake.Message)}
	}
	if manifest == nil {
		return nil
	}
	return append(undeclared(manifest, predicted), broad(b, manifest, Effects(predicted))...)
}

var verbs = map[effect.Kind]string{
	effect.Read: "reads", effect.Write: "writes", effect.Delete: "deletes", effect.Spawn: "runs",
	effect.Connect: "connects to", effect.Listen: "listens on", effect.Secret: "uses the secret",
}

var nouns = map[effect.Kind]string{effect.Spawn: "a program", effect.Connect: "a host", effect.Listen: "a port", effect.Secret: "a secret"}

func undeclared(manifest *policy.Manifest, predicted []effect.Predicted) []finding.Finding {
	var findings []finding.Finding
	requests, seen := manifest.Requests(), map[effect.Effect]bool{}
	index := effect.NewIndex(requests)
	for _, p := range predicted {
		if seen[p.Effect] || isFree(p.Effect) {
			continue
		}
		seen[p.Effect] = true
		if index.Covers(p.Effect) || isVague(p.Effect) && slices.ContainsFunc(requests, func(request effect.Effect) bool { return serves(request, p.Effect) }) {
			continue
		}
		message := fmt.Sprintf("It %s %s, which its manifest does not request.", verbs[p.Kind], p.Object)
		if p.Object == effect.Unknown {
			message = fmt.Sprintf("It %s %s that is chosen as it runs, and its manifest requests none.", strings.TrimSuffix(verbs[p.Kind], " the secret"), cmp.Or(nouns[p.Kind], "a file"))
		}
		// The source line could hold a secret that only the scanner knows how to mask.
		f := UndeclaredEffect.At(finding.Location{File: p.File, Line: p.Line, Column: 1}, message)
		if p.Kind == effect.Spawn && isUnknown(p.Effect) {
			f.Severity = finding.Note
		}
		findings = append(findings, f)
	}
	return findings
}

func broad(b *skill.Bundle, manifest *policy.Manifest, foreseen effect.Set) []finding.Finding {
	var findings []finding.Finding
	var lines []string
	for _, entry := range manifest.Entries {
		reach, severity := breadth(entry.Effect), finding.Warning
		if place := placeOf(entry.Effect); reach == "" && place != nil {
			reach = place.Name
			if slices.ContainsFunc(foreseen, entry.Covers) {
				severity = finding.Note // the scanner judges the use itself
			}
		}
		if reach == "" {
			continue
		}
		if entry.Kind == effect.Spawn {
			severity = finding.Note // no more than a skill with no manifest gets
		}
		if lines == nil {
			lines = strings.Split(textfile.Decode(b.File(manifest.File).Data), "\n")
		}
		at := finding.Location{File: manifest.File, Line: entry.Line, Column: entry.Column}
		if entry.Line <= len(lines) && len(lines[entry.Line-1]) <= maxEvidence {
			at.Evidence, at.EvidenceColumn = lines[entry.Line-1], 1
		}
		f := BroadRequest.At(at, fmt.Sprintf("Its request to %s reaches %s.", entry.Effect, reach))
		f.Severity = severity
		findings = append(findings, f)
	}
	return findings
}

const maxEvidence = 200

// placeOf returns the sensitive place that makes a file effect dangerous, or nil.
func placeOf(e effect.Effect) *effect.Place {
	if !e.Kind.IsFile() {
		return nil
	}
	if place := effect.Sensitive(e.Object); place != nil && (e.Kind != effect.Read || place.Class.Confidential()) {
		return place
	}
	return nil
}

// breadth says what a request reaches if that is too much for any skill.
func breadth(request effect.Effect) string {
	reaches := func(objects ...string) bool {
		return slices.ContainsFunc(objects, func(object string) bool {
			return request.Matches(effect.Effect{Kind: request.Kind, Object: object})
		})
	}
	switch {
	case request.Kind.IsFile() && reaches("/any/file", "/home/user/any/file", "/Users/user/any/file", "/root/any/file", "/etc/any/file"):
		return "files all over the machine"
	case request.Kind.IsFile() && reaches(effect.Home+"/any/file", effect.Home+"/.any/file", effect.Home+"/.any", effect.Home+"/.config/any/file"):
		return "files all over the home folder"
	case request.Kind == effect.Spawn && request.Object == effect.Unknown:
		return "every program"
	case request.Kind == effect.Connect && isAnyHost(request.Object):
		return "hosts that anyone can own"
	case request.Kind == effect.Secret && strings.HasPrefix(request.Object, effect.Unknown):
		return "the secrets of every service"
	}
	return ""
}

func isAnyHost(endpoint string) bool {
	host, _ := effect.SplitEndpoint(endpoint)
	return strings.HasPrefix(host, effect.Unknown) && strings.Count(host, ".") < 2
}
