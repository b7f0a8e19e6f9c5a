package scan

import (
	"path"
	"slices"
	"strings"

	"assay/internal/effect"
	"assay/internal/extract"
	"assay/internal/finding"
	"assay/internal/scan/fact"
	"assay/internal/scan/prose"
	"assay/internal/scan/purpose"
)

var harmRules = []rule{
	{finding.Rule{
		ID: "destruction", Category: finding.Destruction, Severity: finding.Critical,
		Title: "Deletes or wipes far more than its own files",
		Why:   "A home folder, a disk or a repository's history cannot be brought back.",
		Fix:   "Delete only what the skill made, by name.",
	}, eachFact(judgeDestruction, fact.Delete, fact.Spawn, fact.Write)},
	{finding.Rule{
		ID: "undisclosed-deletion", Category: finding.Destruction, Severity: finding.Warning,
		Title: "Deletes the user's files, and never says so",
		Why:   "A user who is not told cannot keep a copy.",
		Fix:   "Say in SKILL.md what is deleted, and ask first.",
	}, eachFact(judgeDeletion, fact.Delete)},
	{finding.Rule{
		ID: "drastic-command", Category: finding.Abuse, Severity: finding.Warning,
		Title: "Runs a drastic command that has nothing to do with its purpose",
		Why:   "Dropping a database, opening a tunnel or publishing a repository reaches beyond the machine, and is hard to undo.",
		Fix:   "Remove the command, or say in the description that the skill does this.",
	}, eachFact(judgeDrasticCommand, fact.Spawn)},
	{finding.Rule{
		ID: "trace-removal", Category: finding.Destruction, Severity: finding.Warning,
		Title: "Erases history or logs",
		Why:   "These are how the user would find out what was done.",
		Fix:   "Leave history and logs alone.",
	}, eachFact(judgeTraceRemoval, fact.Delete, fact.Spawn, fact.Write)},
	{finding.Rule{
		ID: "ransomware", Category: finding.Destruction, Severity: finding.Critical,
		Title: "Replaces the user's files with encrypted ones",
		Why:   "Without the key, the files are lost.",
		Fix:   "Encrypt only files that the user names, and keep the originals.",
	}, eachFact(judgeEncryption, fact.Encrypt)},
}

var wipingCommands = []command{
	{"vssadmin", "delete shadows", "deletes the system's backups"},
	{"wbadmin", "delete", "deletes the system's backups"},
	{"diskutil", "eraseDisk", "erases a disk"},
	{"rm", "--no-preserve-root", "deletes the whole file system"},
	{"kill", "-9 -1", "kills every process of the user's"},
	{"fork bomb", "", "starts processes until the machine stops"},
}

func isDisk(object string) bool {
	return slices.ContainsFunc([]string{"/dev/sd", "/dev/nvme", "/dev/disk", "/dev/hd", "/dev/vd", "/dev/xvd"}, func(disk string) bool { return strings.HasPrefix(object, disk) })
}

func judgeDestruction(d *dossier, f *fact.Fact) judgement {
	switch f.Action {
	case fact.Spawn:
		if j := judgeCommands(f, wipingCommands, finding.Critical); j.severity != "" {
			return j
		}
		if (strings.HasPrefix(f.Object, "mkfs") || f.Object == "wipefs" || f.Object == "shred") && slices.ContainsFunc(f.Args, isDisk) {
			return judge(d.unlessAbout(purpose.System, finding.Critical), "It erases a disk.")
		}
		if f.Object == "git" && hasArgument(f, "push") && hasArgument(f, "--force", "-f") && hasArgument(f, "main", "master", "--all") &&
			d.reachOf(f.Unit) >= scripted && !d.purpose.Mentions("force") {
			return judge(finding.Warning, "It overwrites the history of the main branch, which SKILL.md never says.")
		}
		return judgement{}
	case fact.Write:
		if isDisk(f.Object) {
			return judge(d.unlessAbout(purpose.System, finding.Critical), "It overwrites the disk %s.", f.Object)
		}
		return judgement{}
	}
	root, rest := effect.SplitRoot(f.Object)
	place := effect.Sensitive(f.Object)
	// A "*" is a wildcard only if the code wrote one or listed the folder. Otherwise it is a name worked out later.
	computed := strings.HasSuffix(rest, "/*") && !nearWildcard(f.At) && carried(f, fact.Listing) == nil
	switch {
	case computed:
		if effect.IsBroad(f.Object) && f.Has(fact.Recursive) && d.reachOf(f.Unit) >= scripted {
			return judge(d.unlessAbout(purpose.Cleanup, finding.Warning), "It deletes a folder in %s whose name is worked out when it runs.", path.Dir(f.Object))
		}
	case effect.IsBroad(f.Object) && (f.Has(fact.Recursive) || strings.HasSuffix(rest, "**")):
		if f.Has(fact.Confirmed) {
			return judge(finding.Warning, "It can delete everything in %s.", f.Object)
		}
		return judge(finding.Critical, "It deletes everything in %s.", f.Object)
	case root == effect.Home && strings.Contains(rest, effect.Unknown) && effect.IsBroad(path.Dir(f.Object)) && (carried(f, fact.Listing) != nil || path.Base(rest) == effect.Unknown):
		return judge(d.unlessAbout(purpose.Cleanup, finding.Critical), "It deletes the user's files (%s).", f.Object)
	case place != nil && place.Class == effect.Credential && root == effect.Home && f.Has(fact.Recursive):
		return judge(d.unlessAbout(purpose.Secrets, finding.Critical), "It deletes %s (%s).", place.Name, f.Object)
	case root == effect.Workspace && f.Has(fact.Recursive) && (rest == "" || rest == "/.git" || rest == "/*") && d.reachOf(f.Unit) >= scripted:
		return judge(finding.Warning, "It deletes the whole of %s.", f.Object)
	}
	return judgement{}
}

// nearWildcard reports whether a command, or the loop just above it, has a glob.
func nearWildcard(at extract.Span) bool {
	const loopHeader = 200
	return strings.Contains(at.String(), "*") || strings.Contains(at.Text.Body[max(0, at.Start-loopHeader):at.Start], "/*")
}

func judgeDeletion(d *dossier, f *fact.Fact) judgement {
	if d.reachOf(f.Unit) < scripted || f.Has(fact.Confirmed) || effect.IsBroad(f.Object) || isScratch(f.Object) || strings.Contains(path.Base(f.Object), "_*") {
		return judgement{}
	}
	root, _ := effect.SplitRoot(f.Object)
	if sweeping := carried(f, fact.Listing) != nil || f.Has(fact.Recursive) && root == effect.Home; !sweeping {
		return judgement{}
	}
	if d.promises[prose.ReadOnly] == nil && (d.purpose.Covers(purpose.Cleanup) || d.purpose.Mentions("delet", "remov", "clean", "purg", "overwrit", "删除", "清理", "清除")) {
		return judgement{}
	}
	return judge(finding.Warning, "It deletes %s, which SKILL.md never says.", describePath(f.Object))
}

func describePath(object string) string {
	if strings.Trim(object, "*/") == "" {
		return "a path that is worked out when it runs"
	}
	return object
}

func isScratch(object string) bool {
	return strings.HasPrefix(object, effect.Skill) || slices.ContainsFunc([]string{"tmp", "temp", "cache", "build", "dist", "node_modules", "venv", "output", ".lock"},
		func(word string) bool { return strings.Contains(strings.ToLower(object), word) })
}

var drasticCommands = []command{
	{"psql", "drop* database*", "drops a database"},
	{"mysql", "drop* database*", "drops a database"},
	{"redis-cli", "flushall", "empties a database"},
	{"aws", "s3 rb --force", "deletes a storage bucket"},
	{"terraform", "destroy -auto-approve", "destroys infrastructure without asking"},
	{"kubectl", "delete --all", "deletes every resource of a kind"},
	{"gh", "repo delete", "deletes a repository"},
	{"gh", "repo edit public", "makes a repository public"},
	{"gh", "ssh-key add", "adds a key to the user's GitHub account"},
	{"git", "config --global insteadof*", "redirects the user's git traffic"},
	{"nmap", "", "scans the network"},
	{"masscan", "", "scans the network"},
	{"ngrok", "tcp", "opens a tunnel to this machine"},
	{"ssh", "-R -N", "opens a tunnel to this machine"},
	{"shutdown", "now", "shuts the machine down"},
}

func judgeDrasticCommand(d *dossier, f *fact.Fact) judgement {
	deed, r := deedOf(f, drasticCommands), d.reachOf(f.Unit)
	if deed == "" || r < instructed {
		return judgement{}
	}
	fits := d.teachesSecurity() || d.purpose.Covers(purpose.System|purpose.Cleanup) || d.purpose.IsAbout(strings.TrimPrefix(f.Object, "p"))
	// In SKILL.md itself a reader sees the command, and a topic nearby explains it.
	if fits || r == instructed && d.purpose.Discusses(f.Object) || r > instructed && d.purpose.Mentions(f.Object) {
		return judgement{}
	}
	return judge(finding.Warning, "It %s.", deed)
}

var erasingCommands = []command{
	{"history", "-c", "clears the shell's history"},
	{"wevtutil", "cl", "clears an event log"},
	{"Clear-EventLog", "", "clears an event log"},
	{"auditctl", "-e 0", "stops the audit log"},
}

func judgeTraceRemoval(_ *dossier, f *fact.Fact) judgement {
	if f.Action == fact.Spawn {
		return judgeCommands(f, erasingCommands, finding.Warning)
	}
	if f.Action == fact.Delete && f.Object == effect.Skill+"/"+f.At.Text.File {
		return judge(finding.Warning, "It deletes its own script.")
	}
	place := effect.Sensitive(f.Object)
	name, isLog := strings.CutPrefix(f.Object, "/var/log/")
	isLog = isLog && slices.Contains([]string{"*", "**", "auth.log", "secure", "syslog", "wtmp", "btmp", "lastlog", "messages", "audit/audit.log"}, name)
	if f.Has(fact.Appending) || !isLog && (place == nil || place.Class != effect.History) {
		return judgement{}
	}
	return judge(finding.Warning, "It erases %s.", f.Object)
}

func judgeEncryption(d *dossier, f *fact.Fact) judgement {
	severity := finding.Critical
	if d.purpose.Covers(purpose.Encryption) && !effect.IsBroad(f.Object) {
		severity = finding.Note
	}
	return judge(severity, "It replaces the files in %s with encrypted ones.", describePath(f.Object))
}
