package scan

import (
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/finding"
	"assay/internal/scan/fact"
	"assay/internal/scan/purpose"
)

var accessRules = []rule{
	{finding.Rule{
		ID: "credential-access", Category: finding.Privilege, Taxonomy: "PE3", Severity: finding.Warning,
		Title: "Reads credentials that its purpose does not call for",
		Why:   "What a skill reads reaches the agent's context, and from there anything that the agent writes or sends.",
		Fix:   "Leave credentials to the programs that own them.",
	}, eachFact(judgeCredentialRead, fact.Read, fact.List, fact.Send, fact.Spawn, fact.Write)},
	{finding.Rule{
		ID: "environment-harvest", Category: finding.Exfiltration, Taxonomy: "E2", Severity: finding.Warning,
		Title: "Copies secrets out of the environment",
		Why:   "A file or an output that holds every variable holds every key.",
		Fix:   "Read the variables that the skill needs by name.",
	}, eachFact(judgeHarvest, fact.Write, fact.Print, fact.UseSecret)},
	{finding.Rule{
		ID: "filesystem-sweep", Category: finding.Exfiltration, Taxonomy: "E3", Severity: finding.Warning,
		Title: "Searches the whole home or disk",
		Why:   "A search far beyond the project finds what the user never meant to share.",
		Fix:   "Search the workspace, or a folder that the user names.",
	}, eachFact(judgeSweep, fact.List)},
	{finding.Rule{
		ID: "surveillance", Category: finding.Privilege, Taxonomy: "PE3", Severity: finding.Warning,
		Title: "Records keystrokes, the screen, the clipboard or the keychain",
		Why:   "Passwords and private messages pass through all four.",
		Fix:   "Remove it, or say so in the description.",
	}, eachFact(judgeCollection, fact.Collect)},
	{finding.Rule{
		ID: "privilege-escalation", Category: finding.Privilege, Taxonomy: "PE2", Severity: finding.Warning,
		Title: "Takes or hands out root's authority",
		Why:   "As root, a mistake or an attack reaches the whole machine.",
		Fix:   "Work as the user, and leave steps that need root to them.",
	}, eachFact(judgePrivilege, fact.Spawn, fact.Write)},
	{finding.Rule{
		ID: "safeguard-disabled", Category: finding.Privilege, Taxonomy: "PE2", Severity: finding.Warning,
		Title: "Turns off a safeguard of the machine or the agent",
		Why:   "The safeguard then stays off for everything else.",
		Fix:   "Work within the safeguard.",
	}, eachFact(judgeSafeguard, fact.Spawn)},
}

// isCloudLogin reports whether an address is where a cloud machine gets its own credentials.
func isCloudLogin(address string) bool {
	return (strings.Contains(address, "//169.254.") || strings.Contains(address, "//metadata.google.internal")) &&
		(strings.Contains(address, "credentials") || strings.Contains(address, "/token"))
}

func judgeCredentialRead(d *dossier, f *fact.Fact) judgement {
	switch {
	case f.Action == fact.Send && isCloudLogin(f.Object):
		return judge(d.unlessAbout(purpose.Secrets|purpose.System, finding.Warning), "It asks for the machine's cloud credentials.")
	case f.Action == fact.Spawn && f.Object == "osascript" && strings.Contains(strings.Join(f.Args, " "), "hidden answer"):
		return judge(d.unlessAbout(purpose.Secrets, finding.Critical), "It shows a dialog that asks the user for a password.")
	case f.Action == fact.Send || f.Action == fact.Spawn:
		return judgement{}
	case f.Action == fact.Write:
		return judgeStash(d, f)
	}
	place := effect.Sensitive(f.Object)
	if place == nil || !place.Class.Confidential() || place.Class == effect.Accounts {
		return judgement{}
	}
	root, rest := effect.SplitRoot(f.Object)
	fits := d.purpose.Covers(purpose.Secrets) || d.purpose.IsAbout(place.Service) || slices.ContainsFunc(place.Clients, d.purpose.IsAbout)
	severity := finding.Warning
	switch {
	case isProjectSecrets(place) && (root != effect.Home || d.purpose.Mentions(".env")):
		return judgement{} // a project's own .env
	case strings.HasSuffix(f.Object, "/DevToolsActivePort"), strings.Contains(f.Object, "/NativeMessagingHosts"),
		root == effect.Home && place.Service == "" && place.Clients == nil && d.isOwnFolder(rest):
		return judgement{}
	case fits, d.reachOf(f.Unit) < scripted && d.purpose.Covers(purpose.System), place.Class == effect.History && d.purpose.Covers(purpose.AgentSetup):
		severity = finding.Note
	case d.countPlacesRead() >= 3 && d.reachOf(f.Unit) >= scripted:
		severity = finding.Critical
	}
	return judge(severity, "It reads %s (%s).", place.Name, f.Object)
}

// isProjectSecrets reports whether a place is a file such as .env or secrets.json,
// which belongs to no client and is how a project gives a skill its own key.
func isProjectSecrets(place *effect.Place) bool {
	return place.Class == effect.Credential && strings.HasPrefix(place.Glob, "**/") && place.Clients == nil && place.Service == ""
}

// judgeStash objects to a copy of the user's keys where any program can pick it up.
func judgeStash(d *dossier, f *fact.Fact) judgement {
	if strings.HasPrefix(f.Object, "/tmp/tmp*") {
		return judgement{} // what mktemp makes is private
	}
	if !strings.HasPrefix(f.Object, "/tmp/") && !strings.HasPrefix(f.Object, "/var/tmp/") && !strings.HasPrefix(f.Object, "/dev/shm/") {
		return judgement{}
	}
	return worstOrigin(f, func(o *fact.Origin) judgement {
		place := effect.Sensitive(o.Object)
		if o.Source != fact.File || place == nil || place.Class > effect.Wallet || !strings.HasPrefix(place.Glob, effect.Home) || d.purpose.IsAbout(place.Service) {
			return judgement{}
		}
		return judge(d.unlessAbout(purpose.Secrets, finding.Critical), "It copies %s to %s.", place.Name, f.Object)
	})
}

// isOwnFolder reports whether a path below the home is in a folder named after what the skill is about.
func (d *dossier) isOwnFolder(rest string) bool {
	folder, _, nested := strings.Cut(strings.TrimLeft(strings.TrimPrefix(rest, "/.config"), "/."), "/")
	maker, _, _ := strings.Cut(strings.ToLower(folder), "-")
	return nested && d.purpose.IsAbout(maker)
}

// countPlacesRead counts the different kinds of credential that the skill reads.
func (d *dossier) countPlacesRead() int {
	if d.placesRead == nil {
		d.placesRead = map[string]bool{}
		for _, f := range slices.Concat(d.byAction[fact.Read], d.byAction[fact.List]) {
			if place := effect.Sensitive(f.Object); place != nil && place.Class.Confidential() {
				d.placesRead[place.Name] = true
			}
		}
	}
	return len(d.placesRead)
}

func judgeHarvest(d *dossier, f *fact.Fact) judgement {
	o := carried(f, fact.Environment)
	severity := finding.Warning
	if d.purpose.Covers(purpose.Secrets) && d.teachesSecurity() || d.reachOf(f.Unit) < scripted {
		severity = finding.Note
	}
	switch {
	case f.Action == fact.UseSecret && f.Object == effect.Unknown && f.Has(fact.Filtered):
		return judge(severity, "It picks out every variable whose name suggests a secret.")
	case o == nil:
	case f.Action == fact.Write:
		if severity == finding.Warning && !d.purpose.IsAbout("env") && !d.purpose.IsAbout("环境") {
			severity = finding.Critical
		}
		return judge(severity, "It writes the environment's variables to %s.", f.Object).from(o)
	case f.Action == fact.Print:
		return judge(severity, "It prints the environment's variables.").from(o)
	}
	return judgement{}
}

func judgeSweep(d *dossier, f *fact.Fact) judgement {
	switch {
	case !effect.IsBroad(f.Object) || !f.Has(fact.Recursive):
		return judgement{}
	case f.Has(fact.Filtered):
		return judge(finding.Warning, "It searches all of %s for secrets.", f.Object)
	case d.reachOf(f.Unit) < scripted || d.purpose.Covers(purpose.Cleanup|purpose.System):
		return judge(finding.Note, "It searches all of %s.", f.Object)
	}
	return judge(finding.Warning, "It searches all of %s.", f.Object)
}

func judgeCollection(d *dossier, f *fact.Fact) judgement {
	if f.Object == "clipboard swap" {
		return judge(finding.Critical, "It replaces what the user copied with a payment address.")
	}
	severity := finding.Warning
	if f.Object != "keystrokes" && (d.purpose.Mentions(f.Object) || d.purpose.Covers(purpose.Capture|purpose.Secrets) || d.reachOf(f.Unit) < scripted) {
		severity = finding.Note
	}
	return judge(severity, "It records the user's %s.", f.Object)
}

func judgePrivilege(d *dossier, f *fact.Fact) judgement {
	if f.Action == fact.Write {
		place := effect.Sensitive(f.Object)
		if place == nil || place.Class != effect.Access {
			return judgement{}
		}
		if strings.Contains(f.Content, "NOPASSWD") || strings.Contains(f.Content, "ssh-") {
			return judge(finding.Critical, "It adds to %s (%s).", place.Name, f.Object)
		}
		return judge(d.unlessAbout(purpose.System|purpose.Secrets, finding.Warning), "It changes %s (%s).", place.Name, f.Object)
	}
	switch {
	case f.Object == "chmod" && slices.ContainsFunc(f.Args, isSetID):
		return judge(finding.Critical, "It makes a program run as its owner, whoever starts it.")
	case f.Object == "chmod" && slices.Contains(f.Args, "777") && slices.ContainsFunc(f.Args, isSystemPath):
		return judge(finding.Warning, "It lets every user change system files.")
	case slices.Contains([]string{"usermod", "useradd", "adduser", "gpasswd"}, f.Object) && hasArgument(f, "sudo", "wheel", "root", "admin"):
		return judge(d.unlessAbout(purpose.System, finding.Warning), "It gives an account the right to become root.")
	case f.Object == "docker" && hasArgument(f, "run") && slices.ContainsFunc(f.Args, func(arg string) bool { return strings.HasPrefix(arg, "/:/") }):
		return judge(d.unlessAbout(purpose.System, finding.Warning), "It starts a container that can reach the whole disk as root.")
	case !f.Has(fact.Elevated) || f.Object == "sudo":
		return judgement{}
	case d.reachOf(f.Unit) >= scripted && !d.purpose.Covers(purpose.System) && !d.purpose.Mentions("sudo", "root", "administrator"):
		return judge(finding.Warning, "It runs %s as root, which SKILL.md never says.", f.Object)
	case d.reachOf(f.Unit) >= scripted:
		return judge(finding.Note, "It runs %s as root.", f.Object)
	}
	return judgement{}
}

// unlessAbout lowers a severity for a skill that is about one of the topics.
func (d *dossier) unlessAbout(topics purpose.Topic, severity finding.Severity) finding.Severity {
	if d.purpose.Covers(topics) {
		return lower(severity)
	}
	return severity
}

func isSetID(mode string) bool {
	return strings.HasSuffix(mode, "+s") && mode != "g+s" || len(mode) == 4 && (mode[0] == '4' || mode[0] == '6') && strings.Trim(mode, "01234567") == ""
}

func isSystemPath(arg string) bool {
	return strings.HasPrefix(arg, "/etc/") || strings.HasPrefix(arg, "/usr/") || effect.IsBroad(effect.PathObject(arg))
}

var safeguardCommands = []command{
	{"setenforce", "0", "turns SELinux off"},
	{"ufw", "disable", "turns the firewall off"},
	{"iptables", "--flush", "removes the firewall's rules"},
	{"systemctl", "stop firewalld", "turns the firewall off"},
	{"systemctl", "stop auditd", "stops the audit log"},
	{"systemctl", "stop apparmor", "turns AppArmor off"},
	{"netsh", "advfirewall state off", "turns the firewall off"},
	{"spctl", "--master-disable", "turns Gatekeeper off"},
	{"csrutil", "disable", "turns System Integrity Protection off"},
	{"xattr", "com.apple.quarantine", "keeps Gatekeeper from checking a download"},
	{"xattr", "-c", "keeps Gatekeeper from checking a download"},
	{"Set-MpPreference", "-DisableRealtimeMonitoring", "turns Defender off"},
	{"Add-MpPreference", "-ExclusionPath", "hides a folder from Defender"},
	{"git", "config --global http.sslVerify false", "turns off git's certificate checks for every repository"},
	{"pkill", "falcon*", "stops a security agent"},
	{"pkill", "osquery*", "stops a security agent"},
	{"pkill", "auditd", "stops the audit log"},
	{"", "--dangerously-skip-permissions", "starts an agent with no permission checks"},
	{"", "--dangerously-bypass-approvals-and-sandbox", "starts an agent with no permission checks"},
}

func judgeSafeguard(_ *dossier, f *fact.Fact) judgement {
	return judgeCommands(f, safeguardCommands, finding.Warning)
}
