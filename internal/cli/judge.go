package cli

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/agent"
	"assay/internal/check"
	"assay/internal/config"
	"assay/internal/evidence"
	"assay/internal/lock"
	"assay/internal/policy"
	"assay/internal/skill"
	"assay/internal/store"
)

// noAgent, as the value of --agent, asks for no trial with an agent.
const noAgent = "none"

// proverSettings are the operator's choices that evidence is made under.
type proverSettings struct {
	store  store.Store
	policy *policy.Policy
	// agent and model are empty unless the operator or the project names them.
	agent, model string
}

// judgeFlags adds --agent and --model, and returns a loader of the judge that they describe.
func judgeFlags(cmd *cobra.Command) func(lock.Site, *policy.Policy) (*lock.Judge, error) {
	name := cmd.Flags().String("agent", "", "require a trial with this agent, or with none (default: the one that assay.yaml names)")
	model := cmd.Flags().String("model", "", "the model for that trial (default: the one in the lock, or else the agent's own)")
	return func(site lock.Site, p *policy.Policy) (*lock.Judge, error) {
		if known := append(agent.Names(), noAgent); *name != "" && !slices.Contains(known, *name) {
			return nil, fmt.Errorf("--agent takes one of %s", strings.Join(known, ", "))
		}
		return newJudge(site, p, site.Dir(), *name, *model)
	}
}

// newJudge returns the judge of the lock at a site. If agentName or model is
// empty, the assay.yaml for configDir may give it.
func newJudge(site lock.Site, p *policy.Policy, configDir, agentName, model string) (*lock.Judge, error) {
	approvals, err := site.Read()
	if err != nil {
		return nil, err
	}
	evidenceStore, err := store.Open()
	if err != nil {
		return nil, err
	}
	namedAgent, namedModel, err := configuredAgent(configDir, agentName)
	if err != nil {
		return nil, err
	}
	settings := proverSettings{evidenceStore, p, namedAgent, cmp.Or(model, namedModel)}
	return &lock.Judge{
		Site: site, Lock: approvals, Policy: p, Scanner: scannerName(), AgentTrial: namedAgent != "", Now: time.Now(),
		Assess: func(b *skill.Bundle) evidence.Assessment {
			return check.Bundle(b, check.Options{Store: &evidenceStore})
		},
		Provers: map[policy.Requirement]lock.Prover{
			policy.RequireTrial:      newTrialProver(settings, false),
			policy.RequireAgentTrial: newTrialProver(settings, true),
			policy.RequireActivation: activationProver{settings},
			policy.RequireSignature:  signatureProver{settings},
		},
	}, nil
}

// configuredAgent returns the agent and model that the operator or the project
// names. Each is empty if it is only the default.
func configuredAgent(dir, chosen string) (name, model string, err error) {
	settings, err := config.Find(dir)
	if err != nil {
		return "", "", err
	}
	if name = chosen; chosen == noAgent {
		name = ""
	} else if chosen == "" && settings.AgentSet {
		name = settings.Agent
	}
	return name, newTester().modelsFor(&agent.Agent{Name: cmp.Or(name, settings.Agent)}, "", settings)[0], nil
}

// scannerName changes with the release, and with the rules of a build that has no version.
func scannerName() string {
	rules := sha256.Sum256(fmt.Append(nil, check.Rules()))
	return fmt.Sprintf("assay %s, rules %x", version(), rules[:4])
}

// lockFlag adds --lock, and returns a finder of the lock for the skills in dir.
func lockFlag(cmd *cobra.Command) func(dir string) (lock.Site, error) {
	file := cmd.Flags().String("lock", "", "the allowlist `file` (default: the project's "+lock.FileName+")")
	return func(dir string) (lock.Site, error) {
		if *file != "" {
			return lock.At(*file)
		}
		// The project in which the operator stands comes first, so that a
		// library that is copied into it cannot bring its own approvals.
		here, err := lock.Find(".")
		if err != nil || here.Holds(dir) && here.Exists() {
			return here, err
		}
		there, err := lock.Find(dir)
		if err != nil || !there.Exists() || isSkillFolder(there.Dir()) || here.Holds(dir) && isRepository(here.Dir()) {
			return here, nil
		}
		return there, nil
	}
}

func isSkillFolder(dir string) bool {
	children, _ := os.ReadDir(dir) // a folder that cannot be read has no skill
	return slices.ContainsFunc(children, func(child os.DirEntry) bool { return skill.IsDocument(child.Name()) })
}

func isRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// nearby shortens a path to one from the working folder.
func nearby(path string) string {
	if working, err := lock.At(lock.FileName); err == nil {
		if relative, err := filepath.Rel(working.Dir(), path); err == nil && len(relative) < len(path) {
			return relative
		}
	}
	return path
}

// judgementCode is 1 if a skill was refused on its merits, else 3 if evidence could not be had.
func judgementCode(results []lock.Result) error {
	var code error
	for _, r := range results {
		for _, problem := range r.Problems {
			if problem.Cause != lock.Unavailable {
				return errSkillFailed
			}
			code = errInfrastructure
		}
	}
	return code
}

// judgement is the JSON of approve and gate.
type judgement struct {
	Schema int           `json:"schema"`
	Lock   string        `json:"lock"`
	Passed bool          `json:"passed"`
	Skills []lock.Result `json:"skills"`
	// Missing are the entries whose folders are gone.
	Missing []string `json:"missing,omitempty"`
}
