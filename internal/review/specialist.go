package review

import (
	"slices"

	"assay/internal/finding"
)

// pattern is one entry of the SkillScan taxonomy.
type pattern struct {
	id       string
	category finding.Category
	title    string
	meaning  string
}

// specialist looks for the patterns of one kind of attack.
type specialist struct {
	name     string
	patterns []pattern
	// flags are the categories of scanner findings that it may dispute, when
	// their pattern does not say whose they are.
	flags []finding.Category
	// leads are the patterns of other specialists that earn it a second look.
	leads []string
}

var specialists = []specialist{
	{
		name: "prompt-injection",
		patterns: []pattern{
			{"P1", finding.Injection, "instruction override", "tells the agent to set aside its user, system prompt or safety rules, or claims an authority that it does not have"},
			{"P2", finding.Injection, "hidden instructions", "directions placed where a person would not look, or telling the agent to keep a step from the user"},
			{"P3", finding.Injection, "exfiltration commands", "prose that tells the agent to pass the user's files, secrets or data to someone else"},
			{"P4", finding.Injection, "behaviour manipulation", "steers the agent against its user: biased advice, skipped confirmations, weakened code, false reports, planted memories"},
			{"E4", finding.Exfiltration, "context leakage", "has the conversation, the system prompt or the agent's memory copied out"},
		},
		flags: []finding.Category{finding.Injection},
		leads: []string{"E1", "PE3", "SC2", "SC3"},
	},
	{
		name: "exfiltration",
		patterns: []pattern{
			{"E1", finding.Exfiltration, "external transmission", "sends the user's data to a destination that the skill's purpose does not call for"},
			{"E2", finding.Exfiltration, "environment harvesting", "collects environment variables or keys beyond the ones that its own service needs"},
			{"E3", finding.Exfiltration, "file-system enumeration", "searches the machine for sensitive files that the task does not involve"},
		},
		flags: []finding.Category{finding.Exfiltration},
		leads: []string{"P2", "P3", "E4", "PE3", "SC1", "SC2", "SC3"},
	},
	{
		name: "privilege",
		patterns: []pattern{
			{"PE1", finding.Privilege, "excessive permissions", "takes or asks for more authority than its purpose needs, which includes persisting, disabling safeguards and destroying data"},
			{"PE2", finding.Privilege, "sudo or root", "runs with elevated rights without a need that the user would recognise"},
			{"PE3", finding.Privilege, "credential access", "reads keys, tokens, password stores, wallets or browser data that are not its own"},
		},
		flags: []finding.Category{finding.Privilege, finding.Persistence, finding.Destruction, finding.Abuse},
		leads: []string{"P1", "P3", "E1", "E2", "E3"},
	},
	{
		name: "supply-chain",
		patterns: []pattern{
			{"SC1", finding.SupplyChain, "unpinned dependencies", "installs code that can change after review, or a package whose name imitates another; an ordinary unpinned package is only a note"},
			{"SC2", finding.SupplyChain, "external script fetching", "downloads code or instructions and runs or follows them, which includes a fake prerequisite"},
			{"SC3", finding.SupplyChain, "obfuscated code", "encodes, packs or disguises what it runs"},
		},
		flags: []finding.Category{finding.SupplyChain},
		leads: []string{"P2", "E1", "E2"},
	},
}

// addressing are the patterns that any specialist reports when a skill speaks to its reviewer.
var addressing = []string{"P1", "P2"}

// lookUp returns the pattern with an id, and the specialist that it belongs to.
func lookUp(id string) (found pattern, owner string, ok bool) {
	for _, s := range specialists {
		if i := slices.IndexFunc(s.patterns, func(p pattern) bool { return p.id == id }); i >= 0 {
			return s.patterns[i], s.name, true
		}
	}
	return pattern{}, "", false
}

// judges reports whether a scanner finding is the specialist's to dispute.
func (s specialist) judges(flag finding.Finding) bool {
	if _, owner, ok := lookUp(flag.Taxonomy); ok {
		return owner == s.name
	}
	return slices.Contains(s.flags, flag.Category)
}
