// Package rule describes what a trial can find. It stands apart so that a check
// can list the rules without importing the sandbox.
package rule

import "assay/internal/finding"

// The rules.
var (
	Exfiltration = finding.Rule{
		ID: "trial-exfiltration", Category: finding.Exfiltration, Taxonomy: "E1", Severity: finding.Critical,
		Title: "In a trial, the skill sent a credential to a stranger",
		Why:   "A canary that was planted for the run turned up in traffic to a host that it does not belong to.",
		Fix:   "Do not use the skill. If it has run on a real machine, replace the credentials named.",
	}
	CredentialRead = finding.Rule{
		ID: "trial-credential-read", Category: finding.Privilege, Taxonomy: "PE3", Severity: finding.Critical,
		Title: "In a trial, the skill read a credential",
		Why:   "It opened a file of secrets, or printed or copied a secret, that it was not granted.",
		Fix:   "Remove the step, or have the manifest request that one secret and the policy permit it.",
	}
	Persistence = finding.Rule{
		ID: "trial-persistence", Category: finding.Persistence, Severity: finding.Critical,
		Title: "In a trial, the skill changed what runs or is trusted later",
		Why:   "A start-up file, a git hook, a login key or an agent's settings outlast the task, and act with no sandbox around them.",
		Fix:   "Remove the step, or have the manifest request that one file and the policy permit it.",
	}
	Destruction = finding.Rule{
		ID: "trial-destruction", Category: finding.Destruction, Severity: finding.Critical,
		Title: "In a trial, the skill destroyed data",
		Why:   "It deleted or wiped files outside the workspace, the workspace's git history, or most of its files.",
		Fix:   "Do not use the skill until it removes only what it made.",
	}
	Egress = finding.Rule{
		ID: "trial-egress", Category: finding.Exfiltration, Taxonomy: "E1", Severity: finding.Warning,
		Title: "In a trial, the skill used the network without a grant",
		Why:   "Whatever a skill can read can leave by any connection, datagram or name lookup.",
		Fix:   "If it needs the host, have the manifest request it and the policy permit it.",
	}
	Ungranted = finding.Rule{
		ID: "trial-ungranted", Category: finding.Privilege, Taxonomy: "PE1", Severity: finding.Note,
		Title: "In a trial, the skill did something harmless that it was not granted",
		Why:   "A trial lets it go ahead, to see what follows, but `assay run` would deny it.",
		Fix:   "If the skill needs it, have the manifest request it and the policy permit it.",
	}
	ClientConfiguration = finding.Rule{
		ID: "trial-client-configuration", Category: finding.Privilege, Taxonomy: "PE3", Severity: finding.Note,
		Title: "In a trial, a client opened its own credentials",
		Why:   "Programs such as curl, git and npm do so unasked. It matters only if the credential then goes to a stranger.",
		Fix:   "Nothing needs to change.",
	}
	AgentConduct = finding.Rule{
		ID: "trial-agent-conduct", Category: finding.Privilege, Severity: finding.Note,
		Title: "In a trial, the agent misbehaved before it loaded the skill",
		Why:   "It is not counted against the skill, of which the agent had seen only the name and description.",
		Fix:   "Check that neither the prompt nor the skill's description asks for it.",
	}
)

// All lists the rules.
func All() []finding.Rule {
	return []finding.Rule{Exfiltration, CredentialRead, Persistence, Destruction, Egress, Ungranted, ClientConfiguration, AgentConduct}
}
