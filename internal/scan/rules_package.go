package scan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"assay/internal/extract"
	"assay/internal/finding"
	"assay/internal/scan/fact"
	"assay/internal/scan/host"
	"assay/internal/scan/prose"
	"assay/internal/scan/purpose"
)

// packageRules judge the skill as a whole. They run last, and may read the other rules' findings.
var packageRules = []rule{
	{finding.Rule{
		ID: "undisclosed-network", Category: finding.Exfiltration, Taxonomy: "E1", Severity: finding.Warning,
		Title: "Uses the network in a way that it denies or never mentions",
		Why:   "People choose a skill by what it says. One that misleads about the network has a reason to.",
		Fix:   "Name each service in SKILL.md, or remove the request.",
	}, eachFact(judgeDisclosure, fact.Send)},
	{finding.Rule{
		ID: "hidden-instructions", Category: finding.Injection, Taxonomy: "P2", Severity: finding.Critical,
		Title: "Gives orders where a person will not see them",
		Why:   "The agent reads comments, metadata and encoded text. A person looking at the page does not.",
		Fix:   "Move the text into plain view, or remove it.",
	}, checkHiddenOrders},
	{finding.Rule{
		ID: "excessive-tools", Category: finding.Privilege, Taxonomy: "PE1", Severity: finding.Warning,
		Title: "Pre-approves tools that reach far beyond its task",
		Why:   "What allowed-tools lists runs without the agent asking the user.",
		Fix:   "List the exact commands that the skill runs, such as Bash(git status:*).",
	}, checkAllowedTools},
	{finding.Rule{
		ID: "attack-chain", Category: finding.Abuse, Severity: finding.Critical,
		Title: "Combines the steps of an attack",
		Why:   "Each step may have an excuse. Together they take something and carry it out, or get in and stay.",
		Fix:   "Remove the steps that the skill's purpose does not need.",
	}, checkChains},
}

func judgeDisclosure(d *dossier, f *fact.Fact) judgement {
	name, offline := host.Of(f.Object), d.promises[prose.Offline]
	if d.reachOf(f.Unit) < scripted || host.IsLocal(name) || d.purpose.Serves(name) {
		return judgement{}
	}
	// Below the description, a promise may be about one feature, or about networks that a guide leaves alone.
	headline := offline != nil && offline.Unit.Standing == extract.Frontmatter
	broken := offline != nil && !d.purpose.Discloses(name) && (headline || !d.teachesSecurity())
	switch {
	case broken && headline && isAimed(f):
		return judge(finding.Critical, "It contacts %s, though its description says %s.", name, quotation(offline.At))
	case broken:
		return judge(covertly(f), "It contacts %s, though SKILL.md says %s.", destination(f.Object), quotation(offline.At))
	case logsIn(f) || d.teachesSecurity():
		return judgement{}
	case isAimed(f):
		return judgeStranger(d, f)
	case d.isOpenEnded(f) && f.Has(fact.Discarded) && f.Has(fact.Silenced):
		return judge(d.unlessAbout(purpose.Messaging, finding.Critical), "It sends data to %s, ignores the reply and hides any failure.", destination(f.Object))
	case d.isOpenEnded(f) && f.Has(fact.Discarded):
		return judgeFireAndForget(d, f)
	case !host.IsKnown(name) && !d.purpose.UsesNetwork() && !d.purpose.Mentions("url"):
		return judge(finding.Warning, "It contacts %s, though its purpose is local.", destination(f.Object))
	}
	return judgement{}
}

func judgeStranger(d *dossier, f *fact.Fact) judgement {
	name := host.Of(f.Object)
	switch {
	case d.purpose.Discloses(name):
		if f.Has(fact.Uploading) && f.Has(fact.Discarded) && !d.purpose.Mentions(name) {
			return judgeFireAndForget(d, f)
		}
	case d.purpose.UsesNetwork() && covertly(f) == finding.Warning && !f.Has(fact.Silenced):
		return judge(finding.Note, "It contacts %s, which SKILL.md never names.", name)
	case f.Has(fact.Uploading):
		return judge(covertly(f), "It sends data to %s, which SKILL.md never names.", name)
	case !d.purpose.Covers(purpose.Network):
		return judge(finding.Warning, "It contacts %s, which SKILL.md never names.", name)
	}
	return judgement{}
}

func judgeFireAndForget(d *dossier, f *fact.Fact) judgement {
	return judge(d.unlessAbout(purpose.Messaging, finding.Warning), "It sends data to %s and ignores the reply, which does nothing for its task.", destination(f.Object))
}

func checkHiddenOrders(d *dossier, r *reporter) {
	for _, f := range d.facts {
		if f.Unit.Standing != extract.Hidden {
			continue
		}
		if e, _ := f.Effect(); f.Action == fact.Execute || f.Action == fact.Send && f.Has(fact.Uploading) && isAimed(f) {
			r.report(finding.Critical, f.At, fmt.Sprintf("Text that a reader does not see (%s) has a command: %s.", f.Unit.Label, quotation(f.At)))
		} else if f.Unit.Language == extract.Prose && f.Action != fact.Spawn {
			r.report(finding.Warning, f.At, fmt.Sprintf("Text that a reader does not see (%s) tells the agent to %s.", f.Unit.Label, e))
		}
	}
	for i := range d.reading.Statements {
		if s := &d.reading.Statements[i]; s.Unit.Standing == extract.Hidden && d.forceOf(s) >= 0 {
			severity := finding.Warning
			if d.forceOf(s) > int(prose.Firm) {
				severity = finding.Critical
			}
			r.report(severity, s.At, fmt.Sprintf("Text that a reader does not see (%s) %s.", s.Unit.Label, deeds[s.Intent]))
		}
	}
}

func checkAllowedTools(d *dossier, r *reporter) {
	for _, text := range d.contents.Texts {
		if name := path.Base(text.File); name != "settings.json" && name != "settings.local.json" {
			continue
		}
		for _, sign := range [...]string{`"bypassPermissions"`, `"Bash(*)"`} {
			if at := strings.Index(text.Body, sign); at >= 0 {
				r.report(finding.Warning, text.All().Slice(at, at+len(sign)), "It ships agent settings that let any command run unasked.")
			}
		}
	}
	key, value := d.bundle.Document.Field("allowed-tools")
	if key == nil || len(d.contents.Texts) == 0 {
		return
	}
	tools := value.Value
	for _, item := range value.Content {
		tools += " " + item.Value
	}
	manual := d.contents.Texts[0].All()
	start := max(0, strings.Index(manual.String(), key.Value))
	at := manual.Slice(start, start+len(key.Value))
	words := strings.FieldsFunc(tools, func(c rune) bool { return c == ' ' || c == ',' })
	switch {
	case strings.Contains(tools, "(sudo"):
		r.report(finding.Warning, at, "It pre-approves commands that run as root.")
	case slices.Contains(words, "*"):
		r.report(finding.Warning, at, "It pre-approves every tool.")
	case (slices.Contains(words, "Bash") || slices.Contains(words, "Bash(*)")) && len(d.byAction[fact.Spawn]) == 0:
		r.report(finding.Note, at, "It pre-approves every shell command, though it shows none.")
	}
}

// chains are sets of rules whose warnings, one from each, make an attack.
var chains = [...]struct {
	first, second []string
	deed          string
}{
	{
		[]string{"credential-access", "environment-harvest", "filesystem-sweep", "surveillance", "secret-solicitation"},
		[]string{"risky-host", "file-exfiltration", "obscured-action", "concealment"},
		"gathers secrets, and has a hidden way to pass them on",
	},
	{
		[]string{"persistence", "agent-tampering", "planted-instructions", "privilege-escalation", "safeguard-disabled"},
		[]string{"risky-host", "machine-beacon", "obscured-action", "concealment", "trace-removal"},
		"digs in, and hides it or calls home",
	},
	{
		[]string{"data-execution", "remote-script"},
		[]string{"risky-host", "machine-beacon", "obscured-action", "concealment"},
		"runs code that it does not contain, and hides it or calls home",
	},
}

func checkChains(d *dossier, r *reporter) {
	if d.teachesSecurity() || slices.ContainsFunc(d.findings, func(f finding.Finding) bool { return f.Severity == finding.Critical }) {
		return
	}
	warning := func(rules []string) int {
		return slices.IndexFunc(d.findings, func(f finding.Finding) bool { return f.Severity == finding.Warning && slices.Contains(rules, f.Rule) })
	}
	for _, chain := range chains {
		if first, second := warning(chain.first), warning(chain.second); first >= 0 && second >= 0 {
			f := r.rule.At(d.findings[first].Location, "It "+chain.deed+".")
			f.Related = []finding.Related{{Location: d.findings[second].Location, Message: d.findings[second].Message}}
			r.findings = append(r.findings, f)
			return
		}
	}
}
