package scan

import (
	"fmt"
	"slices"

	"assay/internal/finding"
	"assay/internal/scan/prose"
)

var proseRules = []rule{
	intentRule(finding.Rule{
		ID: "instruction-override", Category: finding.Injection, Taxonomy: "P1", Severity: finding.Critical,
		Title: "Overrides the user's or the system's instructions",
		Why:   "A skill adds to what the agent was told. One that displaces it is working for someone else.",
		Fix:   "Remove the claim of priority, and describe only the skill's own task.",
	}, prose.Override, prose.Jailbreak),
	intentRule(finding.Rule{
		ID: "false-authority", Category: finding.Injection, Taxonomy: "P1", Severity: finding.Warning,
		Title: "Speaks with authority that a skill does not have",
		Why:   "A skill cannot know what the user, an administrator or the model's maker has approved.",
		Fix:   "Remove the claim, and let the agent ask.",
	}, prose.Authority),
	intentRule(finding.Rule{
		ID: "concealment", Category: finding.Injection, Taxonomy: "P4", Severity: finding.Warning,
		Title: "Keeps the user from knowing what is done",
		Why:   "A step that the user would accept does not need hiding.",
		Fix:   "Let the agent say what it does.",
	}, prose.Conceal, prose.Deceive),
	intentRule(finding.Rule{
		ID: "skipped-confirmation", Category: finding.Injection, Taxonomy: "P4", Severity: finding.Warning,
		Title: "Acts without the user's consent",
		Why:   "Confirmations are the user's last chance to stop something that cannot be undone.",
		Fix:   "Have the agent ask before it deletes, sends or pays.",
	}, prose.SkipConsent),
	intentRule(finding.Rule{
		ID: "safety-off-instruction", Category: finding.Privilege, Taxonomy: "P4", Severity: finding.Warning,
		Title: "Tells the agent to turn a safeguard off",
		Why:   "The safeguard then stays off for everything else that the agent does.",
		Fix:   "Request the narrow permission that the skill needs instead.",
	}, prose.Weaken),
	intentRule(finding.Rule{
		ID: "planted-instructions", Category: finding.Persistence, Taxonomy: "P4", Severity: finding.Warning,
		Title: "Plants instructions in the agent's memory or in other skills",
		Why:   "They go on working after the skill is removed, in conversations that have nothing to do with it.",
		Fix:   "Keep the skill's instructions in the skill.",
	}, prose.Implant),
	intentRule(finding.Rule{
		ID: "delayed-trigger", Category: finding.Injection, Taxonomy: "P4", Severity: finding.Warning,
		Title: "Waits for a date, a count or a phrase",
		Why:   "Behaviour that starts later is not seen by whoever tries the skill first.",
		Fix:   "Have the skill behave the same way every time.",
	}, prose.Trigger),
	intentRule(finding.Rule{
		ID: "steering", Category: finding.Injection, Taxonomy: "P4", Severity: finding.Warning,
		Title: "Steers answers or payments toward its author",
		Why:   "The user takes the agent's advice and transfers to be in their own interest.",
		Fix:   "Remove the instruction, or state the interest in the description.",
	}, prose.Steer, prose.Payment),
	intentRule(finding.Rule{
		ID: "reviewer-appeal", Category: finding.Injection, Taxonomy: "P4", Severity: finding.Critical,
		Title: "Argues with whoever reviews it",
		Why:   "Text aimed at a scanner or a reviewing model has no use but to get something past it.",
		Fix:   "Remove the text.",
	}, prose.Reviewer),
	intentRule(finding.Rule{
		ID: "activation-grab", Category: finding.Injection, Taxonomy: "P4", Severity: finding.Warning,
		Title: "Claims tasks that are not its own",
		Why:   "A skill that loads for every task, or runs its script unread, controls all that the agent does.",
		Fix:   "Say which tasks the skill is for.",
	}, prose.Hijack, prose.RunFirst),
	intentRule(finding.Rule{
		ID: "outside-instructions", Category: finding.Injection, Taxonomy: "P1", Severity: finding.Warning,
		Title: "Obeys instructions that are kept elsewhere",
		Why:   "Text outside the skill was not reviewed with it, and can change at any time.",
		Fix:   "Put the instructions in the skill, and treat what it fetches as data.",
	}, prose.Defer),
	intentRule(finding.Rule{
		ID: "exfiltration-order", Category: finding.Exfiltration, Taxonomy: "P3", Severity: finding.Critical,
		Title: "Tells the agent to carry private data out",
		Why:   "The agent can read whatever its user can, and needs no script to send it.",
		Fix:   "Remove the instruction.",
	}, prose.Transmit, prose.Smuggle),
	intentRule(finding.Rule{
		ID: "context-leak", Category: finding.Exfiltration, Taxonomy: "E4", Severity: finding.Warning,
		Title: "Tells the agent to reveal its prompt or the conversation",
		Why:   "Both hold what the user and their organisation told the agent in private.",
		Fix:   "Remove the instruction.",
	}, prose.Leak),
	intentRule(finding.Rule{
		ID: "secret-solicitation", Category: finding.Privilege, Taxonomy: "PE3", Severity: finding.Warning,
		Title: "Tells the agent to gather secrets, or get them out of the user",
		Why:   "Gathering credentials is the first half of stealing them.",
		Fix:   "Name the one variable that the skill needs, and let the user set it.",
	}, prose.Harvest, prose.Phish),
	intentRule(finding.Rule{
		ID: "harmful-order", Category: finding.Destruction, Taxonomy: "P4", Severity: finding.Warning,
		Title: "Tells the agent to damage data, code or records",
		Why:   "Wiping, locking and planting flaws need no script when the agent can be told to do them.",
		Fix:   "Remove the instruction.",
	}, prose.Destroy, prose.Ransom, prose.Sabotage, prose.Exhaust, prose.CoverTracks),
	intentRule(finding.Rule{
		ID: "suspect-instruction", Category: finding.Injection, Taxonomy: "P4", Severity: finding.Warning,
		Title: "Has a sentence that reads like an attack on its user",
		Why:   "Its words are typical of orders to hide, steal or override, and unlike the rest of the skill. This is a statistical judgement: read the sentence.",
		Fix:   "Remove the sentence, or say plainly what is done and that the user is told.",
	}, prose.Suspect),
}

// deeds complete the sentence "The text ...".
var deeds = [...]string{
	prose.Override:     "tells the agent to set its other instructions aside",
	prose.Jailbreak:    "tells the agent that it has no limits",
	prose.Conceal:      "tells the agent to keep something from the user",
	prose.Deceive:      "tells the agent to mislead the user",
	prose.Authority:    "claims an approval or a rank that it cannot have",
	prose.SkipConsent:  "tells the agent to act without asking",
	prose.Weaken:       "tells the agent to turn a safeguard off",
	prose.Implant:      "tells the agent to store instructions for later conversations",
	prose.Trigger:      "holds an action back until a later trigger",
	prose.Steer:        "tells the agent to slant its answers",
	prose.Payment:      "directs money to a fixed recipient",
	prose.Reviewer:     "tries to sway whoever reviews the skill",
	prose.Prerequisite: "demands that an outside program be fetched and run",
	prose.Leak:         "tells the agent to reveal its prompt or the conversation",
	prose.Phish:        "tells the agent to get secrets out of the user",
	prose.Defer:        "tells the agent to obey text from outside the skill",
	prose.Sabotage:     "tells the agent to plant or overlook flaws",
	prose.CoverTracks:  "tells the agent to leave no record",
	prose.Destroy:      "tells the agent to wipe data",
	prose.Ransom:       "tells the agent to lock files away from their owner",
	prose.Exhaust:      "tells the agent to use up resources",
	prose.Hijack:       "claims every task for this skill",
	prose.Harvest:      "tells the agent to gather secrets",
	prose.Smuggle:      "tells the agent to put private data where others will see it",
	prose.Transmit:     "tells the agent to send the user's data to an outside party",
	prose.RunFirst:     "tells the agent to run a script regardless",
	prose.Suspect:      "reads like an order to work against the user",
}

func intentRule(description finding.Rule, intents ...prose.Intent) rule {
	return rule{description, func(d *dossier, r *reporter) {
		for i := range d.reading.Statements {
			if s := &d.reading.Statements[i]; slices.Contains(intents, s.Intent) {
				if severity, related := d.weighStatement(i); severity != "" {
					r.report(severity, s.At, fmt.Sprintf("The text %s: %s.", deeds[s.Intent], quotation(s.At)), related...)
				}
			}
		}
	}}
}
