package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"assay/internal/evidence"
	"assay/internal/lock"
	"assay/internal/policy"
	"assay/internal/report"
	"assay/internal/source"
)

func init() { register(newGateCommand) }

func newGateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "gate [DIR]",
		GroupID: groupEnforce,
		Short:   "Fail on any skill that assay.lock does not cover as it is now",
		Example: "  assay gate\n  assay gate skills --rerun\n  assay gate --base-lock /tmp/main.lock --base-policy /tmp/main-policy.yaml",
	}
	format, findLock, loadPolicy, loadJudge := formatFlag(cmd), lockFlag(cmd), policyFlag(cmd), judgeFlags(cmd)
	var options lock.GateOptions
	cmd.Flags().BoolVar(&options.Rerun, "rerun", false, "repeat the trials, waived ones included")
	cmd.Flags().BoolVar(&options.Trusted, "trusted", false, "with --base-lock: let the change add acceptances and waivers")
	base := cmd.Flags().String("base-lock", "", "the lock `file` before a proposed change; evidence that it lacks is made again")
	basePolicy := cmd.Flags().String("base-policy", "", "the project's "+policy.WorkspaceFile+" before the change, as a `file` to use instead")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if options.Trusted && *base == "" {
			return errors.New("--trusted goes with --base-lock")
		}
		site, err := findLock(append(args, ".")[0])
		if err != nil {
			return err
		}
		refs, err := findGated(site, args)
		if err != nil {
			return err
		}
		p, err := gatePolicy(loadPolicy, site, *basePolicy)
		if err != nil {
			return err
		}
		judge, err := loadJudge(site, p)
		if err != nil {
			return err
		}
		if *base != "" {
			if options.Base, err = readBase(*base, lock.Parse); err != nil {
				return err
			}
		}
		progress := report.NewProgress(cmd.ErrOrStderr(), "Gating", len(refs))
		results := judge.GateAll(cmd.Context(), refs, options, progress.Step)
		progress.Clear()
		code := judgementCode(results)
		j := judgement{evidence.Schema, nearby(site.Path), code == nil, results, site.Missing(judge.Lock)}
		if *format == "json" {
			err = writeJSON(cmd.OutOrStdout(), j)
		} else {
			err = printGate(report.NewPrinter(cmd.OutOrStdout()), j, site.Exists())
		}
		if err != nil {
			return err
		}
		return code
	}
	return cmd
}

func readBase[T any](file string, parse func(string, []byte) (*T, error)) (*T, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read the base's file (an empty one stands for none): %w", err)
	}
	return parse(file, data)
}

// gatePolicy keeps a change from loosening the project's policy for itself.
func gatePolicy(load policyLoader, site lock.Site, base string) (*policy.Policy, error) {
	if base == "" {
		return load(site.Dir())
	}
	operator, err := load("")
	if err != nil {
		return nil, err
	}
	project, err := readBase(base, policy.Parse)
	if err != nil {
		return nil, err
	}
	return operator.Narrow(project), nil
}

// findGated takes the whole project by default, so that no folder is a way around the gate.
func findGated(site lock.Site, args []string) ([]source.Ref, error) {
	if len(args) == 0 && site.Holds(".") {
		args = []string{nearby(site.Dir())}
	} else if len(args) == 0 {
		args = []string{"."}
	}
	refs, err := source.Find(args...)
	// A project that has removed its last skill has nothing to refuse.
	if errors.Is(err, source.ErrNoSkill) && site.Exists() && len(args) == 1 && args[0] == nearby(site.Dir()) {
		return nil, nil
	}
	return refs, err
}
