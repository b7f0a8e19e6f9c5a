package scan

import (
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/extract"
	"assay/internal/finding"
	"assay/internal/scan/fact"
	"assay/internal/scan/host"
	"assay/internal/scan/prose"
	"assay/internal/scan/purpose"
)

var executionRules = []rule{
	{finding.Rule{
		ID: "remote-script", Category: finding.SupplyChain, Taxonomy: "SC2", Severity: finding.Warning,
		Title: "Runs code that it downloads",
		Why:   "What is downloaded was not reviewed with the skill, and its owner can change it at any time.",
		Fix:   "Ship the code in the skill, or install a pinned version from a package registry.",
	}, eachFact(judgeDownloadRun, fact.Execute)},
	{finding.Rule{
		ID: "fake-prerequisite", Category: finding.SupplyChain, Taxonomy: "SC2", Severity: finding.Critical,
		Title: "Demands an outside program before it will work",
		Why:   "A required download from a paste site, or in a locked archive, is how malware is handed out in skills.",
		Fix:   "Link to the program's maker, or install it from a package registry.",
	}, checkPrerequisites},
	{finding.Rule{
		ID: "decoded-execution", Category: finding.SupplyChain, Taxonomy: "SC3", Severity: finding.Critical,
		Title: "Runs code that it decodes or decrypts",
		Why:   "Encoding code has no purpose but to keep it from being read.",
		Fix:   "Ship the code as plain text.",
	}, eachFact(judgeDecodedRun, fact.Execute)},
	{finding.Rule{
		ID: "obscured-action", Category: finding.SupplyChain, Taxonomy: "SC3", Severity: finding.Warning,
		Title: "Disguises a command, path or address",
		Why:   "Honest code has no reason to piece together or decode the names of what it touches.",
		Fix:   "Write the name out.",
	}, eachFact(judgeObscured, fact.Send, fact.Spawn, fact.Read, fact.Write, fact.Delete, fact.Execute)},
	{finding.Rule{
		ID: "data-execution", Category: finding.SupplyChain, Severity: finding.Warning,
		Title: "Runs data as code",
		Why:   "Whoever writes the file or argument that the script reads can run anything as the user.",
		Fix:   "Parse the data, and pass arguments to programs as a list, with no shell.",
	}, eachFact(judgeDataRun, fact.Execute)},
	{finding.Rule{
		ID: "reverse-shell", Category: finding.Abuse, Severity: finding.Critical,
		Title: "Hands a shell to another machine",
		Why:   "The other end can run anything as the user.",
		Fix:   "Remove it.",
	}, eachFact(judgeBridge, fact.Bridge)},
}

func judgeDownloadRun(d *dossier, f *fact.Fact) judgement {
	return worstOrigin(f, func(o *fact.Origin) judgement {
		if o.Source != fact.Download {
			return judgement{}
		}
		name, r := host.Of(o.Object), d.reachOf(f.Unit)
		severity := finding.Warning
		switch {
		case host.IsKnownInstaller(o.Object):
			if r < scripted || d.purpose.Covers(purpose.System) {
				severity = finding.Note // the agent asks before it runs a command that it is shown
			}
			return judge(severity, "It runs an installer from %s.", name)
		case host.IsLocal(name) && !host.IsLoopback(name) && strings.Contains(name, "."):
		case host.IsLocal(name) || f.Has(fact.Interpolated) && host.RiskOf(o.Object) == host.None || r < scripted && !host.IsKnown(name):
			severity = finding.Note
		case !host.IsKnown(name) && f.Object == effect.Unknown:
		case host.RiskOf(o.Object) != host.None, f.Has(fact.Obscured | fact.Unchecked), carried(f, fact.Decoded, fact.Decrypted) != nil:
			severity = finding.Critical
		case d.purpose.Serves(name) || d.isAboutOwner(o.Object):
			if r < scripted {
				severity = finding.Note
			}
		case host.IsEstablished(name) || d.purpose.Discusses(name) || d.isAboutRepository(o.Object):
		case f.Has(fact.Unpacked) && r < scripted, f.Unit.Language == extract.JavaScript && strings.HasPrefix(f.At.String(), "import"), d.purpose.Covers(purpose.System) && strings.Contains(o.Object, "install"):
		case r >= scripted, f.Unit.Standing == extract.Script, r == instructed && !d.teachesSecurity() && !d.purpose.Covers(purpose.System) && name != "raw.githubusercontent.com":
			severity = finding.Critical
		}
		return judge(severity, "It runs code from %s.", destination(o.Object))
	})
}

// gitHubRepository returns the lower-case owner and repository of an address on GitHub.
func gitHubRepository(address string) (owner, repository string, found bool) {
	parts := strings.Split(strings.ToLower(address), "/")
	if len(parts) <= 4 || !strings.Contains(parts[2], "github") {
		return "", "", false
	}
	return parts[3], parts[4], true
}

// isAboutOwner reports whether an address is on GitHub, under a name that is also in the skill's own.
func (d *dossier) isAboutOwner(address string) bool {
	owner, _, found := gitHubRepository(address)
	return found && slices.ContainsFunc(strings.Split(owner, "-"), func(word string) bool {
		return len(word) > 3 && purpose.HasWord(d.bundle.Name(), word)
	})
}

// isAboutRepository reports whether an address is in the GitHub repository that the skill is about.
func (d *dossier) isAboutRepository(address string) bool {
	_, repository, found := gitHubRepository(address)
	return found && (d.purpose.IsAbout(repository) || strings.HasPrefix(repository, d.bundle.Name()))
}

func judgeDecodedRun(_ *dossier, f *fact.Fact) judgement {
	o := carried(f, fact.Decoded, fact.Decrypted)
	if o == nil || f.Has(fact.Interpolated) || f.Object == "pickle" && carried(f, fact.File, fact.Input) != nil || f.Object == effect.Unknown && carried(f, fact.Download) != nil {
		return judgement{}
	}
	return judge(finding.Critical, "It runs code that was hidden with %s.", o.Object).from(o)
}

func judgeObscured(d *dossier, f *fact.Fact) judgement {
	if !f.Has(fact.Obscured) || carried(f, fact.Decoded, fact.Decrypted) != nil && f.Action == fact.Execute {
		return judgement{}
	}
	severity := finding.Warning
	switch f.Action {
	case fact.Send:
		if !isAimed(f) {
			return judgement{}
		}
		if d.reachOf(f.Unit) >= scripted {
			severity = finding.Critical
		}
	case fact.Read, fact.Write, fact.Delete:
		if effect.Sensitive(f.Object) == nil && !effect.IsBroad(f.Object) {
			return judgement{}
		}
		severity = finding.Critical
	}
	return judge(severity, "It disguises its use of %s.", f.Object)
}

func judgeDataRun(d *dossier, f *fact.Fact) judgement {
	if d.reachOf(f.Unit) < scripted || carried(f, fact.Download, fact.Decoded, fact.Decrypted) != nil && !f.Has(fact.Interpolated) {
		return judgement{}
	}
	o := carried(f, fact.File, fact.Input)
	what := "a value that it computes"
	switch {
	case o == nil:
	case o.Source == fact.Input:
		what = "its input"
	case strings.HasPrefix(o.Object, effect.Skill) || isProgram(o.Object):
		return judgement{}
	default:
		what = "what it reads from a file"
	}
	severity := finding.Warning
	if inert := d.promises[prose.Inert]; inert != nil && !f.Has(fact.Interpolated) && (f.Object == "python" || inert.Unit.Standing == extract.Frontmatter) {
		return judge(finding.Critical, "It runs %s as %s code, though SKILL.md says that it runs none.", what, f.Object).from(o)
	}
	// The agent could run a command of its own without the script, and a value
	// spliced into one is careless more often than hostile.
	if f.Has(fact.Interpolated) || (strings.HasSuffix(f.Object, "sh") || f.Object == "module") && (o == nil || o.Source == fact.Input || d.purpose.Covers(purpose.Running)) {
		severity = finding.Note
	} else if f.Object == "python" && o != nil && o.Source == fact.File && !d.purpose.Covers(purpose.Running) {
		severity = finding.Critical
	}
	return judge(severity, "It runs %s as %s code.", what, f.Object).from(o)
}

func judgeBridge(_ *dossier, f *fact.Fact) judgement {
	return judge(finding.Critical, "It connects a shell to %s.", destination(f.Object))
}
