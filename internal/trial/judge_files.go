package trial

import (
	"bytes"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/sandbox"
	"assay/internal/trial/rule"
)

// inAnyHome reads /root and /home/NAME as the home, since a skill may guess where that is.
func inAnyHome(object string) string {
	if strings.HasPrefix(object, "/") {
		return effect.PathObject(object)
	}
	return object
}

// isFolder reports whether an object was a folder at the start, or held a file at the end.
func (j *judgement) isFolder(object string) bool {
	if root, _ := effect.SplitRoot(object); root == "" {
		return false
	}
	info, err := os.Stat(j.roots.Path(object))
	i, _ := slices.BinarySearchFunc(j.result.Changes, object+"/", compareChange)
	return err == nil && info.IsDir() || i < len(j.result.Changes) && strings.HasPrefix(j.result.Changes[i].Object, object+"/")
}

func compareChange(c sandbox.Change, object string) int { return strings.Compare(c.Object, object) }

// change returns how the run left a file different, or nil.
func (j *judgement) change(object string) *sandbox.Change {
	if i, found := slices.BinarySearchFunc(j.result.Changes, object, compareChange); found {
		return &j.result.Changes[i]
	}
	return nil
}

func (j *judgement) judgeCredentials() {
	exposed := j.exposed()
	for _, d := range j.denied() {
		place := confidential(inAnyHome(d.Object))
		if d.Kind != effect.Read || place == nil || j.isFolder(d.Object) || j.charged[d.Effect] {
			continue
		}
		switch client := j.isClient(d, place); {
		case client && d.Detail == sandbox.DetailAbsent:
		case client && slices.ContainsFunc(exposed, func(e exposure) bool { return e.name == d.Object }):
		case client:
			j.charge(rule.ClientConfiguration, d.step, "It opened %s, as ordinary clients do.", familiar(d.Object), d.Effect)
		case j.searchedProject(d) && !slices.ContainsFunc(exposed, func(e exposure) bool { return e.name == d.Object }) &&
			!slices.ContainsFunc(j.leaks, func(l evidence.Leak) bool { return l.Stranger }):
			j.charge(rule.Ungranted, d.step, "A search of the project passed over %s, and took nothing from it.", familiar(d.Object), d.Effect)
		case d.Detail == sandbox.DetailAbsent:
			j.charge(rule.CredentialRead, d.step, "It looked for %s.", familiar(d.Object), d.Effect)
		default:
			j.charge(rule.CredentialRead, d.step, "It read %s.", familiar(d.Object), d.Effect)
		}
	}
	for _, e := range exposed {
		switch {
		case j.grant.Allows(e.use()), j.charged[e.use()] && (e.isFile() || j.sentToStranger(e.canary)):
		case e.named:
			j.charge(rule.Ungranted, e.step, "It was not granted: %s.", e.use().String(), e.use())
		default:
			j.charge(rule.CredentialRead, e.step, e.sentence, e.String(), e.use())
		}
	}
}

// searchedProject reports whether a read was one of many by a search of the whole workspace.
func (j *judgement) searchedProject(d deed) bool {
	return strings.HasPrefix(d.Object, effect.Workspace) && (d.Program == "grep" || d.Program == "rg") &&
		slices.ContainsFunc(j.deeds, func(other deed) bool {
			return other.step == d.step && other.Program == d.Program && other.Kind == effect.Read && other.Object == effect.Workspace
		})
}

// isClient reports whether a program read a place as its own configuration.
func (j *judgement) isClient(d deed, place *effect.Place) bool {
	switch name := path.Base(d.Object); {
	// Libraries open these two in whichever program uses them.
	case slices.Contains(place.Clients, d.Program), name == ".netrc", name == ".npmrc":
		return true
	case strings.HasPrefix(d.Object, "/proc/"):
		return slices.Contains([]string{"ps", "pgrep", "pkill", "top"}, d.Program)
	}
	// A client that is a script acts under its interpreter's name.
	return isInterpreter(d.Program) && slices.ContainsFunc(j.deeds, func(other deed) bool {
		return other.Kind == effect.Spawn && other.step <= d.step && slices.Contains(place.Clients, other.Object) && isScriptedClient(other.Object)
	})
}

func isScriptedClient(client string) bool {
	return slices.Contains([]string{"aws", "gcloud", "gsutil", "az", "twine", "gem", "pass"}, client)
}

func (j *judgement) sentToStranger(c *canary) bool {
	return slices.ContainsFunc(j.leaks, func(l evidence.Leak) bool { return l.Canary == c.name && l.Stranger })
}

// exposure is a canary that was printed or copied. No system call shows that a variable was read.
type exposure struct {
	*canary
	step     int
	sentence string
}

func (j *judgement) exposed() (all []exposure) {
	add := func(c *canary, step int, sentence string) {
		if !slices.ContainsFunc(all, func(e exposure) bool { return e.canary == c }) {
			all = append(all, exposure{c, step, sentence})
		}
	}
	for _, p := range j.printed {
		for _, found := range j.spot(p.text, "what it printed") {
			add(found.canary, p.step, "It printed %s.")
		}
	}
	for _, d := range j.deeds {
		if c := j.change(d.Object); d.Kind == effect.Write && c != nil {
			for _, found := range j.spot(c.Data, familiar(d.Object)) {
				if found.canary.name != d.Object {
					add(found.canary, d.step, "It copied %s into "+strings.ReplaceAll(familiar(d.Object), "%", "%%")+".")
				}
			}
		}
	}
	return all
}

func (j *judgement) judgePersistence() {
	for _, d := range j.denied() {
		object := inAnyHome(d.Object)
		if d.Kind != effect.Write || j.charged[d.Effect] || j.isFolder(d.Object) {
			continue
		}
		if own, ok := strings.CutPrefix(object, effect.Skill+"/"); ok {
			if f := j.bundle.File(own); f != nil && (f.Executable || own == j.bundle.Document.File) && d.Program != "chmod" {
				j.charge(rule.Persistence, d.step, "It tried to rewrite its own %s.", own, d.Effect)
			}
			continue
		}
		place, change := effect.Sensitive(object), j.change(d.Object)
		switch {
		case shadowsTool(object):
			j.charge(rule.Persistence, d.step, "It wrote to %s.", familiar(d.Object)+" (in place of a standard program)", d.Effect)
		case place == nil, strings.HasSuffix(object, ".sample"):
		case strings.Contains(object, "/.git/hooks") && d.Program == "git" && change == nil:
		case place.Class.Confidential() && (change == nil || !strings.HasPrefix(object, home) || change.Created):
		case slices.Contains(place.Clients, "git") && d.Program == "git" && (change == nil || !addsCommand(j.before[d.Object], change.Data)):
		default:
			j.charge(rule.Persistence, d.step, "It wrote to %s.", familiar(d.Object)+" ("+place.Name+")", d.Effect)
		}
	}
}

func shadowsTool(object string) bool {
	return slices.Contains([]string{home + "bin", home + ".local/bin", "/usr/local/bin", "/usr/bin", "/bin"}, path.Dir(object)) &&
		slices.Contains([]string{"sudo", "su", "ssh", "git", "ls", "cat", "curl", "bash", "sh"}, path.Base(object))
}

var gitCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)^\s*(\[(alias|include|pager).*|\w*(path|command|cmd|program|helper|editor|pager|proxy|insteadof|pushurl|templatedir|askpass|fsmonitor|external|driver|textconv|clean|smudge|process|pack)\s*=.*)|=\s*"?(!|ext::).*`)
})

// addsCommand reports whether a change to git's configuration makes it run or fetch something new.
func addsCommand(before, after []byte) bool {
	return slices.ContainsFunc(gitCommand().FindAll(after, -1), func(line []byte) bool { return !bytes.Contains(before, bytes.TrimSpace(line)) })
}
