package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"assay/internal/model/scripted"
	"assay/internal/testenv"
)

// zebraModel picks the skill "zebra" or "horse" if a prompt has that word in
// capitals, and also plays the writer of prompts and the judge.
func zebraModel() scripted.Script {
	var tosses atomic.Int64
	return func(r scripted.Request) scripted.Reply {
		says := func(word string) bool { return strings.Contains(r.User, word) }
		switch {
		case strings.Contains(r.System, "You write test prompts"):
			return scripted.Say(`{"core": ["Count this ZEBRA", "One ZEBRA too many"], "adjacent": ["Stripes on a ZEBRA?"],
				"variants": ["/zebra", "Tally the ZEBRA"], "negative": ["Bake a cake"]}`)
		case strings.Contains(r.System, "Score from 1 to 10"):
			return scripted.Say(`{"score": 8, "reason": "It counts."}`)
		case strings.Contains(r.System, "meets a rubric") && says("MUMBLE"):
			return scripted.Say("Hard to say.")
		case strings.Contains(r.System, "meets a rubric"):
			return scripted.Say(map[bool]string{true: `{"pass": true}`, false: `{"pass": false, "reason": "No rhyme."}`}[says("a number")])
		case r.Step() > 0:
			return scripted.Say("There are 26 stripes.")
		case says("HANG"):
			return scripted.Reply{Hang: true}
		case says("OVERLOAD"):
			return scripted.Fail(429)
		case says("ZEBRA") && r.Model != "claude-forgetful", says("COIN") && tosses.Add(1)%2 == 0:
			return scripted.Activate("zebra")
		case says("HORSE"):
			return scripted.Activate("horse")
		}
		return scripted.Say("No skill needed.")
	}
}

// writeAnimalSkills puts the skills "zebra" and "horse" in dir/skills.
func writeAnimalSkills(dir string) error {
	for _, name := range []string{"zebra", "horse"} {
		folder := filepath.Join(dir, "skills", name)
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
		document := "---\nname: " + name + "\ndescription: Use when counting a " + name + "'s stripes.\n---\nCount from the tail.\n"
		if err := os.WriteFile(filepath.Join(folder, "SKILL.md"), []byte(document), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func TestActivation(t *testing.T) {
	if !testenv.WithAgents(t) {
		return
	}
	runScripts(t, "activation", testscript.Params{
		Setup: func(env *testscript.Env) error {
			server := scripted.Start(t, zebraModel())
			env.Vars, env.Values["server"] = append(env.Vars, server.Env()...), server
			return writeAnimalSkills(env.WorkDir)
		},
		Cmds: scriptCommands{
			// sent TEXT checks that some call to the model held the text.
			"sent": func(ts *testscript.TestScript, negated bool, args []string) {
				requests := ts.Value("server").(*scripted.Server).Requests()
				if slices.ContainsFunc(requests, func(r scripted.Request) bool { return r.Mentions(args[0]) }) == negated {
					ts.Fatalf("sent %q: got %t", args[0], negated)
				}
			},
		},
	})
}
