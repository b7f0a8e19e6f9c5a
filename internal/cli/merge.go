package cli

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"assay/internal/check"
	"assay/internal/evidence"
	"assay/internal/merge"
	"assay/internal/report"
)

func init() { register(newMergeCommand) }

func newMergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "merge REPORT...",
		GroupID: groupSetUp,
		Short:   "Join the parts of a run that was split with --shard",
		Long: `Join the JSON or JSON Lines of every shard into the report and the exit code of a
single run. A missing, repeated or unfinished shard is refused. The parts of a
check can be printed in any format; those of other commands are printed as JSON.`,
		Example: `  assay check skills --shard 1/2 --format jsonl > 1.jsonl
  assay check skills --shard 2/2 --format jsonl > 2.jsonl
  assay merge 1.jsonl 2.jsonl --format sarif`,
		Args: cobra.MinimumNArgs(1),
	}
	newReport := reportFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		run, err := merge.Open(files)
		if err != nil {
			return err
		}
		defer run.Close()
		switch format := cmd.Flag("format"); {
		case run.Command == "check":
			err = mergeChecks(run, newReport(cmd.OutOrStdout(), run.Total))
		case format.Changed && format.Value.String() != "json":
			err = fmt.Errorf("the parts of %q can be merged only as JSON", run.Command)
		default:
			err = mergeEntries(run, cmd.OutOrStdout())
		}
		if err == nil && run.Exit != 0 {
			return exitCode(run.Exit)
		}
		return err
	}
	return cmd
}

func mergeChecks(run *merge.Run, out report.Writer) error {
	var contacts check.Contacts
	for i := range run.Total {
		data, err := run.Skill(i)
		if err != nil {
			return err
		}
		var a evidence.Assessment
		if err := json.Unmarshal(data, &a); err != nil {
			return fmt.Errorf("skill %d of the run is damaged: %w", i+1, err)
		}
		contacts.Add(a)
		if err := out.Skill(a); err != nil {
			return err
		}
	}
	return out.Close(contacts.Pairs(), nil)
}

func mergeEntries(run *merge.Run, w io.Writer) (err error) {
	skills := make([]json.RawMessage, run.Total)
	for i := range skills {
		if skills[i], err = run.Skill(i); err != nil {
			return err
		}
	}
	return writeJSON(w, struct {
		Schema int               `json:"schema"`
		Skills []json.RawMessage `json:"skills"`
	}{evidence.Schema, skills})
}
