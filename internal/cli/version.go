package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func init() { register(newVersionCommand) }

// release is set by the release build: -ldflags "-X assay/internal/cli.release=v1.2.3".
var release string

// version is the release, or else what the Go toolchain made of the checkout.
func version() string {
	built := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok {
		built = cmp.Or(info.Main.Version, built)
	}
	return cmp.Or(release, built)
}

func newVersionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "version", GroupID: groupSetUp, Short: "Print Assay's version", Args: cobra.NoArgs}
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *format == "json" {
			return writeJSON(cmd.OutOrStdout(), struct {
				Version  string `json:"version"`
				Go       string `json:"go"`
				Platform string `json:"platform"`
			}{version(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH})
		}
		_, err := fmt.Fprintln(cmd.OutOrStdout(), "assay version", version())
		return err
	}
	return cmd
}
