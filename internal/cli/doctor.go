package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"assay/internal/agent"
	"assay/internal/report"
	"assay/internal/sandbox"
	"assay/internal/store"
)

func init() { register(newDoctor) }

// diagnosis is one line of `assay doctor`.
type diagnosis struct {
	Name string `json:"name"`
	OK   bool   `json:"ok"`
	// Optional marks what only some commands need.
	Optional bool   `json:"optional,omitempty"`
	Detail   string `json:"detail"`
}

func diagnose(name, detail string, err error) diagnosis {
	if err != nil {
		return diagnosis{Name: name, Detail: err.Error()}
	}
	return diagnosis{Name: name, OK: true, Detail: detail}
}

func newDoctor() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Say what this machine can do, and how to fix what it cannot",
		Long:    "Try the sandbox, and look at the policy, the state folder and the agents.\nThe exit code is 3 if one of the first three does not work.",
		GroupID: groupSetUp,
		Args:    cobra.NoArgs,
	}
	format, loadPolicy := formatFlag(cmd), policyFlag(cmd)
	appArmor := cmd.Flags().Bool("apparmor", false, "print the AppArmor profile that lets this program make user namespaces")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *appArmor {
			return printAppArmorProfile(cmd.OutOrStdout())
		}
		all := append([]diagnosis{diagnose("sandbox", sandbox.Describe(), sandbox.Available()), diagnosePolicy(loadPolicy), diagnoseStore()}, diagnosePrograms(cmd.Context())...)
		var err error
		if *format == "json" {
			err = writeJSON(cmd.OutOrStdout(), struct {
				Schema int         `json:"schema"`
				Checks []diagnosis `json:"checks"`
			}{1, all})
		} else {
			err = printDiagnoses(cmd.OutOrStdout(), all)
		}
		if err == nil && slices.ContainsFunc(all, func(d diagnosis) bool { return !d.OK && !d.Optional }) {
			return errInfrastructure
		}
		return err
	}
	return cmd
}

func diagnosePolicy(load policyLoader) diagnosis {
	p, err := load(".")
	if err != nil {
		return diagnose("policy", "", err)
	}
	return diagnose("policy", cmp.Or(p.File, "the default: the workspace and any program, no network, no secrets"), nil)
}

func diagnoseStore() diagnosis {
	s, err := store.Open()
	if err == nil {
		err = os.MkdirAll(s.Dir, 0o700)
	}
	if err == nil {
		var probe string
		if probe, err = os.MkdirTemp(s.Dir, "doctor-"); err == nil {
			err = os.Remove(probe)
		}
	}
	if err != nil {
		err = fmt.Errorf("%w; set ASSAY_HOME to a folder that you can write", err)
	}
	return diagnose("state", s.Dir, err)
}

func diagnosePrograms(ctx context.Context) []diagnosis {
	all := make([]diagnosis, len(agent.Names()))
	var asking sync.WaitGroup
	for i, name := range agent.Names() {
		asking.Go(func() {
			if a, err := agent.Find(ctx, name); err != nil {
				all[i] = diagnose(name, "", err)
			} else {
				all[i] = diagnose(name, a.Version, nil)
			}
		})
	}
	asking.Wait()
	git, err := exec.LookPath("git")
	if err != nil {
		err = errors.New("not on PATH; it is needed to check a skill by its git URL")
	}
	all = append(all, diagnose("git", git, err))
	for i := range all {
		all[i].Optional = true
	}
	return all
}

func printDiagnoses(w io.Writer, all []diagnosis) error {
	p := report.NewPrinter(w)
	for _, d := range all {
		style, mark := report.Good, report.MarkGood
		if !d.OK && d.Optional {
			style, mark = report.Faint, report.MarkNone
		} else if !d.OK {
			style, mark = report.Bad, report.MarkBad
		}
		// Not wrapped, since a remedy holds a command to copy.
		p.Line("%s %s %s", style.Of(mark), fmt.Sprintf("%-9s", d.Name), d.Detail)
	}
	if !all[0].OK {
		p.Line("\nWithout the sandbox, run, trial and measure refuse to start. Commands that run no skill code still work.")
	}
	return p.Flush()
}

func printAppArmorProfile(w io.Writer) error {
	program, err := os.Executable()
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err == nil {
		_, err = fmt.Fprintf(w, "abi <abi/4.0>,\n\nprofile assay %q flags=(unconfined) {\n  userns,\n}\n", program)
	}
	return err
}
