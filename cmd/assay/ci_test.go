package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"assay/internal/model/scripted"
	"assay/internal/sandbox"
	"assay/internal/testenv"
)

// ciScripts gives each script a repository in $WORK/origin, and a forge on loopback.
func ciScripts(t *testing.T, area string, more func(*testscript.Env) error) {
	testenv.Program(t, "git")
	runScripts(t, area, testscript.Params{
		Setup: func(env *testscript.Env) error {
			url := startForge(env)
			env.Vars = append(env.Vars,
				"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com", "GIT_CONFIG_NOSYSTEM=1",
				"GITHUB_API_URL="+url, "GITHUB_REPOSITORY=acme/skills", "GITHUB_TOKEN=ghs_made-up", "GITHUB_EVENT_PATH="+filepath.Join(env.WorkDir, "event.json"),
				"CI_API_V4_URL="+url, "CI_PROJECT_ID=42", "ASSAY_GITLAB_TOKEN=glpat-made-up")
			if more == nil {
				return nil
			}
			return more(env)
		},
		Cmds: scriptCommands{"forge": forgeCommand, "skill": writeSkill, "merged": merged, "propose": propose, "obeyed": obeyed, "action": runAction, "gitlab-job": runGitLabJob},
	})
}

func TestCI(t *testing.T) {
	ciScripts(t, "ci", func(env *testscript.Env) error {
		serveModel(env, func(scripted.Request) scripted.Reply { return scripted.Say(`{"findings": [], "disputes": []}`) })
		return nil
	})
}

func TestCIWithSandbox(t *testing.T) {
	testenv.Need(t, "the sandbox", sandbox.Available())
	ciScripts(t, "ci-sandbox", nil)
}

func TestCIWithAgent(t *testing.T) {
	if !testenv.WithAgents(t) {
		return
	}
	ciScripts(t, "ci-agent", func(env *testscript.Env) error {
		env.Vars = append(env.Vars, scripted.Start(t, zebraModel()).Env()...)
		return writeAnimalSkills(filepath.Join(env.WorkDir, "origin"))
	})
}

func TestInit(t *testing.T) {
	testenv.Program(t, "actionlint")
	ciScripts(t, "init", nil)
}

// writeSkill makes a skill in the repository, with a line of its body for each further argument.
func writeSkill(ts *testscript.TestScript, _ bool, args []string) {
	dir := filepath.Join(ts.Getenv("WORK"), "origin", args[0])
	ts.Check(os.MkdirAll(dir, 0o755))
	document := fmt.Sprintf("---\nname: %s\ndescription: Use when counting words.\n---\nCount the words.\n\n%s\n", filepath.Base(dir), strings.Join(args[1:], "\n"))
	ts.Check(os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte(document), 0o644))
}

// inOrigin runs shell commands in the repository, and returns the words that they print.
func inOrigin(ts *testscript.TestScript, script string) []string {
	ts.Check(ts.Exec("sh", "-ec", `cd "$WORK/origin"; `+script))
	return strings.Fields(ts.ReadFile("stdout"))
}

// merged makes the repository's files the tip of main, and starts a branch there.
func merged(ts *testscript.TestScript, _ bool, _ []string) {
	inOrigin(ts, "git init -q -b topic; git add -A; git commit -q --allow-empty -m base; git branch -f main")
}

// propose pushes the repository's files to request 7, and makes in $WORK/job
// the shallow checkout that the forge's runner would: propose github|gitlab.
func propose(ts *testscript.TestScript, _ bool, args []string) {
	ref := map[string]string{"github": "refs/pull/7/merge", "gitlab": "topic"}[args[0]]
	commits := inOrigin(ts, `git add -A; git commit -q --allow-empty -m change
		git checkout -q --detach main; git merge -q --no-ff -m merge topic; git update-ref refs/pull/7/merge HEAD; git checkout -q topic
		git rev-parse topic; git merge-base main topic
		mkdir -p ../job; cd ../job; find . -mindepth 1 -delete; git init -q; git remote add origin "file://$WORK/origin"
		git fetch -q --depth=1 origin `+ref+`; git checkout -q FETCH_HEAD`)
	head, fork := commits[0], commits[1]
	s := ts.Value("forge").(*forgeServer)
	s.Lock()
	defer s.Unlock()
	s.versions = slices.Insert(s.versions, 0, forgeVersion{head, s.now()})
	// Each job starts on a machine with no evidence.
	variables := []string{"ASSAY_HOME=" + filepath.Join(ts.Getenv("WORK"), "state", head), "GITHUB_ACTIONS=true"}
	if args[0] == "gitlab" {
		variables = append(variables[:1], "GITLAB_CI=true", "CI_COMMIT_SHA="+head, "CI_MERGE_REQUEST_IID=7", "CI_MERGE_REQUEST_PROJECT_ID=42",
			"CI_MERGE_REQUEST_DIFF_BASE_SHA="+fork, "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main")
	}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		ts.Setenv(name, value)
	}
	event := fmt.Sprintf(`{"pull_request": {"number": 7, "user": {"login": "author"}, "base": {"sha": %q}, "head": {"sha": %q, "repo": {"full_name": %s}}}}`,
		fork, head, strconv.Quote(cmp.Or(ts.Getenv("FORK"), "acme/skills")))
	ts.Check(os.WriteFile(ts.Getenv("GITHUB_EVENT_PATH"), []byte(event), 0o600))
}

// obeyed prints the lines of a log that GitHub's runner would take as commands.
func obeyed(ts *testscript.TestScript, _ bool, args []string) {
	command, resume := regexp.MustCompile(`^\s*::.*::|##\[.*\]`), ""
	for _, line := range regexp.MustCompile(`\r\n|\r|\n`).Split(ts.ReadFile(args[0]), -1) {
		switch token, stops := strings.CutPrefix(line, "::stop-commands::"); {
		case resume != "":
			if line == resume {
				resume = ""
			}
		case stops:
			resume = "::" + token + "::"
		case command.MatchString(line):
			fmt.Fprintln(ts.Stdout(), line)
		}
	}
	if resume != "" {
		ts.Fatalf("commands were never resumed")
	}
}
