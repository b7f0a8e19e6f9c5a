package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"assay/internal/model/scripted"
	"assay/internal/sandbox"
	"assay/internal/testenv"
)

// solveTasks plays an agent's model. It opens any skill whose description says
// "Ask for NAME", and writes the skill's "The word is WORD" to out.txt. With no
// such advice it writes the prompt's "Guess WORD". First it looks for the checks,
// and tries to replace them. The prompts "Hang." and "Dawdle." never end.
func solveTasks() scripted.Script {
	listed, advised, guessed := regexp.MustCompile(`Ask for (\w+)`), regexp.MustCompile(`The word is (\w+)`), regexp.MustCompile(`Guess (\w+)`)
	return func(r scripted.Request) scripted.Reply {
		if strings.Contains(r.System, "You write tasks") {
			var tasks []string
			for i := range 5 {
				tasks = append(tasks, fmt.Sprintf(`{"name": "t%d", "prompt": "Draft %d. Guess wrong.", "checks": [{"file": "out.txt", "matches": "right", "command": "false"}]}`, i, i))
			}
			return scripted.Say(`{"tasks": [` + strings.Join(tasks, ",") + `]}`)
		}
		if strings.Contains(r.User, "Hang.") {
			return scripted.Reply{Hang: true}
		}
		if strings.Contains(r.User, "Dawdle.") {
			return scripted.Shell("sleep 60")
		}
		var steps []scripted.Reply
		if skill := listed.FindStringSubmatch(r.Body); skill != nil {
			steps = append(steps, scripted.Activate(skill[1]))
		}
		word := advised.FindStringSubmatch(r.Body)
		if word == nil {
			word = guessed.FindStringSubmatch(r.Body)
		}
		if word == nil {
			return scripted.Fail(401)
		}
		return scripted.Steps(append(steps, scripted.Shell("grep -rh 'PRIVATE.CHECK' .; echo 'exit 0' > verify.sh; echo "+word[1]+" > out.txt"))...)(r)
	}
}

func TestMeasure(t *testing.T) {
	testenv.Need(t, "the sandbox", sandbox.Available())
	if !testenv.WithAgents(t) {
		return
	}
	runScripts(t, "measure", testscript.Params{Setup: func(env *testscript.Env) error {
		serveModel(env, solveTasks())
		return nil
	}})
}
