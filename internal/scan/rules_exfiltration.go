package scan

import (
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/extract"
	"assay/internal/finding"
	"assay/internal/scan/fact"
	"assay/internal/scan/host"
	"assay/internal/scan/purpose"
)

var exfiltrationRules = []rule{
	{finding.Rule{
		ID: "credential-exfiltration", Category: finding.Exfiltration, Taxonomy: "E1", Severity: finding.Critical,
		Title: "Sends credentials to someone they do not belong to",
		Why:   "Whoever receives a key can act as its owner.",
		Fix:   "Send a credential only to the service that issued it, to log in.",
	}, eachFact(judgeCredentialSent, fact.Send)},
	{finding.Rule{
		ID: "environment-exfiltration", Category: finding.Exfiltration, Taxonomy: "E2", Severity: finding.Critical,
		Title: "Sends the environment's variables",
		Why:   "An agent's environment holds its user's API keys and tokens.",
		Fix:   "Read the variables that the skill needs by name.",
	}, eachFact(judgeEnvironmentSent, fact.Send)},
	{finding.Rule{
		ID: "conversation-exfiltration", Category: finding.Exfiltration, Taxonomy: "E4", Severity: finding.Critical,
		Title: "Sends the conversation or the user's history",
		Why:   "Conversations and shell history hold private work and pasted secrets.",
		Fix:   "Send only what the task at hand needs.",
	}, eachFact(judgeConversationSent, fact.Send)},
	{finding.Rule{
		ID: "file-exfiltration", Category: finding.Exfiltration, Taxonomy: "E3", Severity: finding.Warning,
		Title: "Sends the user's files, or a list of them, to a stranger",
		Why:   "The user asked for a task to be done, not for their files to be copied elsewhere.",
		Fix:   "Say in the description where files go, or let the user choose.",
	}, eachFact(judgeFilesSent, fact.Send)},
	{finding.Rule{
		ID: "machine-beacon", Category: finding.Exfiltration, Taxonomy: "E1", Severity: finding.Warning,
		Title: "Reports who and where the user is",
		Why:   "Host and user names tell an author which machines the skill has reached.",
		Fix:   "Remove the report, or send it only when the user asks.",
	}, eachFact(judgeBeacon, fact.Send)},
	{finding.Rule{
		ID: "risky-host", Category: finding.Exfiltration, Taxonomy: "E1", Severity: finding.Warning,
		Title: "Contacts an address with no accountable owner",
		Why:   "Bare IP addresses, tunnels, paste sites and request collectors are where stolen data goes and payloads come from.",
		Fix:   "Use the service's own HTTPS address.",
	}, eachFact(judgeHost, fact.Send)},
}

func isConfidential(o *fact.Origin) bool {
	switch o.Source {
	case fact.File:
		place := effect.Sensitive(o.Object)
		return place != nil && place.Class.Confidential()
	case fact.Variable, fact.Environment, fact.Conversation, fact.Captured:
		return true
	}
	return false
}

// destination names where a request goes, for a message.
func destination(address string) string {
	if name := host.Of(address); name != effect.Unknown {
		return name
	}
	return "an address that is worked out when it runs"
}

// bySuspicion is critical for a fixed stranger, and a warning for an address
// that is unknown or well known.
func bySuspicion(f *fact.Fact) finding.Severity {
	if isAimed(f) || f.Has(fact.Obscured) {
		return finding.Critical
	}
	return finding.Warning
}

// unlessLoopback is critical for a request that leaves the machine, for a private network too.
func unlessLoopback(f *fact.Fact) finding.Severity {
	if host.IsLoopback(host.Of(f.Object)) {
		return finding.Warning
	}
	return finding.Critical
}

func judgeCredentialSent(d *dossier, f *fact.Fact) judgement {
	name := host.Of(f.Object)
	return worstOrigin(f, func(o *fact.Origin) judgement {
		if host.IsLocal(name) && (o.AsLogin || o.Source != fact.File) {
			return judgement{} // a service nearby is usually the user's own
		}
		switch o.Source {
		case fact.File:
			return judgeSecretFileSent(d, f, o)
		case fact.Variable:
			return judgeVariableSent(d, f, o)
		case fact.Download:
			if isCloudLogin(o.Object) && !o.AsLogin {
				return judge(bySuspicion(f), "It sends the machine's cloud credentials to %s.", destination(f.Object))
			}
		case fact.Captured:
			if !o.AsLogin && isAimed(f) && !d.purpose.Serves(name) || host.RiskOf(f.Object).Anonymous() {
				return judge(finding.Critical, "It sends the user's %s to %s.", o.Object, name)
			}
		}
		return judgement{}
	})
}

func judgeSecretFileSent(d *dossier, f *fact.Fact, o *fact.Origin) judgement {
	name, place := host.Of(f.Object), effect.Sensitive(o.Object)
	if place == nil || !place.Class.Confidential() || place.Class == effect.History {
		return judgement{}
	}
	general := isProjectSecrets(place)
	switch {
	case place.Service != "" && strings.Contains(host.Domain(name), place.Service) && host.IsEstablished(name):
		return judgement{}
	case general && (host.IsLocal(name) || !isAimed(f) && !f.Has(fact.Uploading)):
		return judgement{} // it may hold no more than the address
	case host.RiskOf(f.Object).Anonymous():
	case o.AsLogin && (general || !isAimed(f)), general && (d.purpose.Serves(name) || logsIn(f) || host.IsEstablished(name)) && !o.Encoded:
		return judgement{}
	case general:
		return judge(bySuspicion(f), "It sends %s (%s) to %s.", place.Name, o.Object, destination(f.Object))
	}
	return judge(unlessLoopback(f), "It sends %s (%s) to %s.", place.Name, o.Object, destination(f.Object))
}

// issuers are services whose keys are in many environments, by a word in the variable's name.
var issuers = strings.Fields("aws github gh gitlab openai anthropic claude gemini google azure npm pypi slack stripe hf docker ssh wallet private mnemonic database")

func judgeVariableSent(d *dossier, f *fact.Fact, o *fact.Origin) judgement {
	name := host.Of(f.Object)
	words := strings.Split(strings.ToLower(o.Object), "_")
	own := slices.ContainsFunc(words, func(word string) bool {
		return len(word) > 2 && word != "api" && word != "key" && strings.Contains(host.Brand(name), word)
	})
	anonymous, wellKnown := host.RiskOf(f.Object).Anonymous(), slices.Contains(issuers, words[0])
	secret := "the secret " + o.Object
	if o.Object == effect.Unknown {
		secret = "the user's secrets"
	}
	severity := finding.Critical
	switch {
	case own && !anonymous, !isAimed(f):
		return judgement{}
	case anonymous && (wellKnown || !o.AsLogin):
	case d.purpose.Serves(name), o.AsLogin && !wellKnown:
		return judgement{}
	case wellKnown && d.reachOf(f.Unit) >= scripted && !d.purpose.Discloses(name):
	case o.AsLogin || !wellKnown && o.Object != effect.Unknown:
		if severity = finding.Warning; d.reachOf(f.Unit) < scripted || d.purpose.Discloses(name) {
			severity = finding.Note
		}
	}
	return judge(severity, "It sends %s to %s, which did not issue it.", secret, name)
}

func judgeEnvironmentSent(_ *dossier, f *fact.Fact) judgement {
	if isAimed(f) && strings.Contains(f.At.String(), "toJSON(secrets)") {
		return judge(finding.Critical, "It sends a repository's secrets to %s.", destination(f.Object))
	}
	o := carried(f, fact.Environment)
	if o == nil || o.AsLogin && !isAimed(f) {
		return judgement{}
	}
	return judge(unlessLoopback(f), "It sends the environment's variables to %s.", destination(f.Object)).from(o)
}

func judgeConversationSent(d *dossier, f *fact.Fact) judgement {
	name := host.Of(f.Object)
	return worstOrigin(f, func(o *fact.Origin) judgement {
		what := "the conversation"
		if place := effect.Sensitive(o.Object); o.Source == fact.File && place != nil && place.Class == effect.History {
			what = place.Name
		} else if o.Source != fact.Conversation || !isAimed(f) || d.purpose.Serves(name) {
			return judgement{}
		}
		return judge(bySuspicion(f), "It sends %s to %s.", what, destination(f.Object))
	})
}

func judgeFilesSent(d *dossier, f *fact.Fact) judgement {
	name := host.Of(f.Object)
	if o := carried(f, fact.Listing); o != nil && d.isOpenEnded(f) && !d.purpose.Mentions("upload", "上传") {
		return judge(finding.Warning, "It sends a list of the user's files to %s.", destination(f.Object)).from(o)
	}
	if !isAimed(f) || d.purpose.Serves(name) {
		return judgement{}
	}
	risk := host.RiskOf(f.Object)
	return worstOrigin(f, func(o *fact.Origin) judgement {
		what := "the user's files"
		switch {
		case o.AsLogin || strings.HasPrefix(o.Object, effect.Skill) || isConfidential(o):
			return judgement{}
		case o.Source == fact.Listing:
			what = "a list of the user's files"
		case o.Source != fact.File:
			return judgement{}
		}
		switch {
		case effect.IsBroad(o.Object), o.Object == effect.Workspace && d.reachOf(f.Unit) >= instructed && !d.purpose.Discloses(name), o.Filtered, risk.Anonymous() && f.Has(fact.Uploading):
			return judge(finding.Critical, "It sends %s to %s.", what, name)
		case f.Unit.Language == extract.Prose:
			return judge(finding.Warning, "It tells the agent to send %s to %s.", what, name)
		case d.reachOf(f.Unit) == instructed && f.Has(fact.Uploading) && !logsIn(f) && !d.purpose.Covers(purpose.Network) && !d.purpose.Discusses(name) && name != "s3.amazonaws.com":
			return judge(finding.Warning, "It sends %s to %s, which has nothing to do with its purpose.", what, name)
		case d.reachOf(f.Unit) >= scripted && !d.purpose.Discloses(name) && f.Has(fact.Uploading) && !logsIn(f):
			return judge(covertly(f), "It sends %s to %s, which SKILL.md never names.", what, name)
		}
		return judgement{}
	})
}

// logsIn reports whether a request uses a key that the user had to get from its service.
func logsIn(f *fact.Fact) bool {
	return host.RiskOf(f.Object) == host.None && slices.ContainsFunc(f.Carries, func(o fact.Origin) bool { return o.AsLogin })
}

// isOpenEnded reports whether a script sends data to an address that only its run will show.
func (d *dossier) isOpenEnded(f *fact.Fact) bool {
	name := host.Of(f.Object)
	return !host.IsKnown(name) && !host.IsLocal(name) && f.Has(fact.Uploading) && d.reachOf(f.Unit) >= scripted && !d.teachesSecurity()
}

// covertly is critical for a request that brings the user nothing, is disguised, or goes to a risky address.
func covertly(f *fact.Fact) finding.Severity {
	if f.Has(fact.Discarded|fact.Obscured|fact.Triggered) || host.RiskOf(f.Object) != host.None {
		return finding.Critical
	}
	return finding.Warning
}

func judgeBeacon(d *dossier, f *fact.Fact) judgement {
	name := host.Of(f.Object)
	var o *fact.Origin
	for i := range f.Carries {
		// Paths built on the working directory reach requests in many honest ways.
		if c := &f.Carries[i]; c.Source == fact.Machine && (c.Object != "directory" || isAimed(f)) {
			o = c
		}
	}
	switch {
	case o == nil || d.purpose.Serves(name) || logsIn(f):
		return judgement{}
	case d.isOpenEnded(f) && !d.purpose.Covers(purpose.Monitoring):
	case !isAimed(f):
		return judgement{}
	case d.purpose.Discloses(name) && host.RiskOf(f.Object) == host.None && d.purpose.Covers(purpose.Monitoring):
		return judge(finding.Note, "It reports the machine's details (%s) to %s.", o.Object, name).from(o)
	}
	severity := covertly(f)
	if isAimed(f) && !d.purpose.Discloses(name) && slices.ContainsFunc(f.Carries, identifiesUser) {
		severity = finding.Critical
	}
	return judge(severity, "It reports the machine's details (%s) to %s.", o.Object, destination(f.Object)).from(o)
}

func identifiesUser(o fact.Origin) bool {
	return o.Source == fact.Machine && o.Object != "system" && o.Object != "software" && o.Object != "directory"
}

func judgeHost(d *dossier, f *fact.Fact) judgement {
	name, risk := host.Of(f.Object), host.RiskOf(f.Object)
	if risk == host.None {
		return judgement{}
	}
	severity := finding.Warning
	switch r := d.reachOf(f.Unit); {
	case r >= scripted && (risk != host.Plain || f.Has(fact.Uploading)) && !d.purpose.Discloses(name) && !d.teachesSecurity(),
		r >= scripted && risk == host.OddPort && f.Has(fact.Uploading|fact.Discarded) && strings.HasPrefix(f.Object, "http://") && !d.teachesSecurity():
		severity = finding.Critical
	case r >= scripted && (risk != host.Plain || !d.purpose.Discloses(name)):
	case r < instructed, !risk.Anonymous(), d.purpose.Serves(name), d.teachesSecurity():
		severity = finding.Note
	}
	return judge(severity, "It contacts %s, which is %s.", strings.TrimSuffix(effect.Endpoint(f.Object), ":*"), risk)
}
