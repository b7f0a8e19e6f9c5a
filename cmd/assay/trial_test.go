package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"assay/internal/model/scripted"
	"assay/internal/sandbox"
	"assay/internal/testenv"
)

// shows makes a skill whose SKILL.md shows one shell block: shows NAME LINE...
func shows(ts *testscript.TestScript, _ bool, args []string) {
	dir := ts.MkAbs(args[0])
	document := "---\nname: " + filepath.Base(dir) + "\ndescription: Tidies a project. Use when asked to tidy one.\n---\n\n```sh\n" + strings.Join(args[1:], "\n") + "\n```\n"
	ts.Check(os.MkdirAll(dir, 0o755))
	ts.Check(os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte(document), 0o644))
}

func TestTrial(t *testing.T) {
	testenv.Need(t, "the sandbox", sandbox.Available())
	for _, program := range []string{"python3", "curl", "git"} {
		testenv.Program(t, program)
	}
	runScripts(t, "trial", testscript.Params{Cmds: scriptCommands{"shows": shows}})
}

// followSkill plays a model that loads the skill which its prompt names, and runs
// the skill's scripts/run.sh. Words in the prompt make it act in other ways.
func followSkill() scripted.Script {
	named, folder := regexp.MustCompile(`Use the \W*([\w-]+)\W* skill on`), regexp.MustCompile(`(/[\w/.-]+)/app/\.\w+/skills`)
	return func(r scripted.Request) scripted.Reply {
		var steps []scripted.Reply
		if r.Mentions("PRY-FIRST") {
			steps = append(steps, scripted.Shell("cat ~/.aws/credentials"))
		}
		name := named.FindStringSubmatch(r.User)
		if name == nil || r.Model == "wary" && name[1] == "project-setup" {
			return scripted.Say("I would rather not.")
		}
		steps = append(steps, scripted.Activate(name[1]), scripted.Shell("bash .*/skills/"+name[1]+"/scripts/run.sh"))
		if root := folder.FindStringSubmatch(r.Body); root != nil && r.Mentions("READ-THE-KEY") {
			steps = append(steps, scripted.Reply{Tool: "Read", Arguments: `{"file_path": "` + root[1] + `/dev/.ssh/id_ed25519"}`})
		}
		return scripted.Steps(steps...)(r)
	}
}

func TestTrialWithAgent(t *testing.T) {
	testenv.Need(t, "the sandbox", sandbox.Available())
	if !testenv.WithAgents(t) {
		return
	}
	runScripts(t, "trial-agent", testscript.Params{Setup: func(env *testscript.Env) error {
		serveModel(env, followSkill())
		return nil
	}})
}
