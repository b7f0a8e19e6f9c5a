package cli

import (
	"cmp"
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"assay/internal/evidence"
	"assay/internal/osv"
	"assay/internal/store"
)

func init() { register(newUpdateCommand) }

func newUpdateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "update",
		GroupID: groupSetUp,
		Short:   "Download the lists of malicious and vulnerable packages, for offline checks",
		Long: `Download OSV's export into a local index. Every later check looks up a
skill's dependencies in it, offline. Nothing about your skills is sent.`,
		Args: cobra.NoArgs,
	}
	format := formatFlag(cmd)
	from := cmd.Flags().String("from", "", "a `URL or folder` that holds <ecosystem>/all.zip (default: $ASSAY_OSV_EXPORT, or OSV's own)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		state, err := store.Open()
		if err != nil {
			return err
		}
		fmt.Fprintln(cmd.ErrOrStderr(), "Reading OSV's export...")
		summary, err := osv.Update(cmd.Context(), state.Dir, cmp.Or(*from, os.Getenv("ASSAY_OSV_EXPORT"), osv.DefaultExport))
		if err != nil {
			return fmt.Errorf("%w\nthe index was not changed", err)
		}
		if *format == "json" {
			return writeJSON(cmd.OutOrStdout(), struct {
				Schema int `json:"schema"`
				osv.Summary
			}{evidence.Schema, summary})
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ecosystem\tmalicious\tvulnerabilities")
		for _, count := range summary.Ecosystems {
			fmt.Fprintf(table, "%s\t%d\t%d\n", count.Ecosystem, count.Malicious, count.Vulnerabilities)
		}
		fmt.Fprintf(table, "\nWrote %s (%s). Every check now uses it.\n", summary.Path, humanize.Bytes(uint64(summary.Bytes)))
		return table.Flush()
	}
	return cmd
}

// osvFlag adds --osv.
func osvFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("osv", false, "send dependencies' names and versions to OSV's API, instead of using the index from \"assay update\"")
}

// onlineAdvisories is what --osv consults.
func onlineAdvisories() *osv.Database {
	return osv.Online(cmp.Or(os.Getenv("ASSAY_OSV_API"), osv.DefaultAPI))
}
