package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/dop251/goja"
	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v4"
)

// TestCISteps runs the shell steps of action.yml and of the GitLab template as they are written.
func TestCISteps(t *testing.T) {
	names := []string{"GOCACHE", "GOMODCACHE", "GOFLAGS"}
	values, err := exec.CommandContext(t.Context(), "go", append([]string{"env"}, names...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	ciScripts(t, "ci-steps", func(env *testscript.Env) error {
		env.Setenv("GOPROXY", "off")
		for i, value := range strings.Split(string(values), "\n")[:len(names)] {
			env.Setenv(names[i], value)
		}
		return nil
	})
}

type actionStep struct {
	Name, ID, If, Uses, Run string
	Dir                     string `yaml:"working-directory"`
	With, Env               map[string]string
}

type stepResult struct {
	Outcome string            `json:"outcome"`
	Outputs map[string]string `json:"outputs"`
}

// actionRunner plays GitHub's runner for one job.
type actionRunner struct {
	ts   *testscript.TestScript
	js   *goja.Runtime
	temp string
	log  strings.Builder
}

// evaluate uses JavaScript, whose operators are those of GitHub's expressions.
func (r *actionRunner) evaluate(text string) string {
	return regexp.MustCompile(`\$\{\{.*?\}\}`).ReplaceAllStringFunc(text, func(expression string) string {
		script := regexp.MustCompile(`'[^']*'|\.[a-zA-Z_][\w-]*`).ReplaceAllStringFunc(expression[3:len(expression)-2], func(token string) string {
			if token[0] == '.' {
				return "?.['" + token[1:] + "']"
			}
			return token
		})
		// A missing value equals the empty string.
		script = regexp.MustCompile(`(\S+) != ''`).ReplaceAllString(script, "!!$1")
		value, err := r.js.RunString("(" + script + ") ?? ''")
		r.ts.Check(err)
		return value.String()
	})
}

// runAction runs the Action in $WORK/job, and prints its log: action [INPUT=VALUE...].
func runAction(ts *testscript.TestScript, negated bool, args []string) {
	var action struct {
		Inputs  map[string]struct{ Default string }
		Outputs map[string]struct{ Value string }
		Runs    struct{ Steps []actionStep }
	}
	ts.Check(yaml.Unmarshal([]byte(ts.ReadFile(filepath.Join(ts.Getenv("REPO"), "action.yml"))), &action))
	temp, err := os.MkdirTemp(ts.Getenv("WORK"), "runner")
	ts.Check(err)
	r := &actionRunner{ts: ts, js: goja.New(), temp: temp}
	r.js.SetFieldNameMapper(goja.TagFieldNameMapper("json", true))
	_, err = r.js.RunString(fmt.Sprintf(`var github = {event: %s, repository: 'acme/skills', token: 'ghs_made-up', action_path: %q},
		runner = {os: 'Linux', arch: 'X64', temp: %q, environment: 'self-hosted'}, env = {},
		cancelled = () => false, format = (text, value) => text.replace('{0}', value)`, ts.ReadFile(ts.Getenv("GITHUB_EVENT_PATH")), ts.Getenv("REPO"), temp))
	inputs, steps := map[string]string{}, map[string]stepResult{}
	ts.Check(errors.Join(err, r.js.Set("inputs", inputs), r.js.Set("steps", steps)))
	for name, input := range action.Inputs {
		inputs[name] = r.evaluate(input.Default)
	}
	for _, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		inputs[name] = value
	}
	failed := false
	for _, step := range action.Runs.Steps {
		if failed && !strings.Contains(step.If, "cancelled()") || step.If != "" && r.evaluate(step.If) != "true" {
			continue
		}
		fmt.Fprintln(&r.log, "STEP", step.Name)
		if step.Uses != "" {
			steps[step.ID] = r.use(step)
		} else {
			steps[step.ID] = r.shell(step)
		}
		failed = failed || steps[step.ID].Outcome != "success"
	}
	for name, output := range action.Outputs {
		fmt.Fprintf(&r.log, "OUTPUT %s=%s\n", name, r.evaluate(output.Value))
	}
	fmt.Fprint(ts.Stdout(), r.log.String())
	if failed != negated {
		ts.Fatalf("the Action failed: %t", failed)
	}
}

func (r *actionRunner) shell(step actionStep) stepResult {
	if strings.Contains(step.Run, "${{") {
		r.ts.Fatalf("%s pastes an expression into a script", step.Name)
	}
	outputs := filepath.Join(r.temp, step.Name)
	r.ts.Check(os.WriteFile(outputs, nil, 0o600))
	dir := r.evaluate(step.Dir)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(r.ts.Getenv("WORK"), "job", dir)
	}
	command := []string{"-C", dir, "RUNNER_TEMP=" + r.temp, "GITHUB_OUTPUT=" + outputs}
	for name, value := range step.Env {
		command = append(command, name+"="+r.evaluate(value))
	}
	result := stepResult{"success", map[string]string{}}
	if r.ts.Exec("env", append(command, "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)...) != nil {
		result.Outcome = "failure"
	}
	r.log.WriteString(r.ts.ReadFile("stdout") + r.ts.ReadFile("stderr"))
	for line := range strings.Lines(r.ts.ReadFile(outputs)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		result.Outputs[name] = value
	}
	return result
}

// use stands in for GitHub's own Actions, with folders in $WORK.
func (r *actionRunner) use(step actionStep) stepResult {
	result, key, folder := stepResult{"success", map[string]string{}}, r.evaluate(step.With["key"]), r.evaluate(step.With["path"])
	cached := filepath.Join(r.ts.Getenv("WORK"), "cache", key)
	switch name, _, _ := strings.Cut(step.Uses, "@"); name {
	case "actions/cache/restore":
		result.Outputs["cache-primary-key"] = key
		result.Outputs["cache-hit"] = fmt.Sprint(os.CopyFS(folder, os.DirFS(cached)) == nil)
	case "actions/cache/save":
		r.ts.Check(os.CopyFS(cached, os.DirFS(folder)))
	case "actions/setup-go":
		if !strings.Contains(r.ts.ReadFile(filepath.Join(r.ts.Getenv("REPO"), "go.mod")), "\ngo "+step.With["go-version"]) {
			r.ts.Fatalf("go.mod does not ask for Go %s", step.With["go-version"])
		}
	case "github/codeql-action/upload-sarif":
		r.ts.Check(os.Rename(r.evaluate(step.With["sarif_file"]), filepath.Join(r.ts.Getenv("WORK"), "uploaded.sarif")))
	default:
		r.ts.Fatalf("no stand-in for %s", name)
	}
	return result
}

// runGitLabJob runs a job of the template in the working folder: gitlab-job NAME [INPUT=VALUE...].
func runGitLabJob(ts *testscript.TestScript, negated bool, args []string) {
	header, body, _ := strings.Cut(ts.ReadFile(filepath.Join(ts.Getenv("REPO"), "templates", "assay.yml")), "\n---\n")
	var template struct {
		Spec struct {
			Inputs map[string]struct{ Default string }
		}
	}
	ts.Check(yaml.Unmarshal([]byte(header), &template))
	type job struct {
		Extends   string
		Variables map[string]string
		Before    []string `yaml:"before_script"`
		Script    []string
	}
	var jobs map[string]job
	ts.Check(yaml.Unmarshal([]byte(body), &jobs))
	// A replacer tries its pairs in order, so the arguments beat the defaults.
	var pairs []string
	for _, arg := range args[1:] {
		name, value, _ := strings.Cut(arg, "=")
		pairs = append(pairs, "$[[ inputs."+name+" ]]", value)
	}
	for name, input := range template.Spec.Inputs {
		pairs = append(pairs, "$[[ inputs."+name+" ]]", input.Default)
	}
	fill, chosen := strings.NewReplacer(pairs...).Replace, jobs[args[0]]
	var command []string
	for name, value := range jobs[chosen.Extends].Variables {
		command = append(command, name+"="+fill(value))
	}
	script := fill(strings.Join(append(jobs[chosen.Extends].Before, chosen.Script...), "\n"))
	if err := ts.Exec("env", append(command, "bash", "-eo", "pipefail", "-c", script)...); (err != nil) != negated {
		ts.Fatalf("the job ended with: %v", err)
	}
}
