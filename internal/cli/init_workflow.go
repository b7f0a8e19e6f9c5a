package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/forge"
	"assay/internal/lock"
	"assay/internal/report"
	"assay/internal/textfile"
)

const actionFlag = "action"

func init() {
	scaffolds = append(scaffolds, scaffold{
		impliedBy: actionFlag,
		prepare: func(cmd *cobra.Command) func(string, *report.Printer) error {
			cmd.Flags().String(actionFlag, "", "write a GitHub workflow that runs the Action at this `address`: OWNER/REPO@REF or ./FOLDER")
			return workflowScaffold(cmd, forge.PullRequestWorkflow, "It checks the skills that each pull request changes.")
		},
	}, scaffold{
		flag: "drift", usage: "also write a workflow that replays the activation tests each week",
		prepare: func(cmd *cobra.Command) func(string, *report.Printer) error {
			return workflowScaffold(cmd, forge.DriftWorkflow, "It runs on Mondays, and needs the repository secret ANTHROPIC_API_KEY.")
		},
	})
}

func workflowScaffold(cmd *cobra.Command, name, effect string) func(string, *report.Printer) error {
	return func(project string, out *report.Printer) error {
		root, folder, err := repositoryAround(project)
		if err != nil {
			return err
		}
		file := filepath.Join(root, ".github", "workflows", name)
		if _, err := os.Lstat(file); err == nil {
			out.Line("%s %s exists, and is left as it is.", report.Faint.Of(report.MarkNone), nearby(file))
			return nil
		}
		action := cmd.Flag(actionFlag).Value.String()
		if action == "" {
			return errors.New("say where your copy of the Action is: --action OWNER/REPO@REF, or --action ./FOLDER for one in this repository")
		}
		text, err := forge.Workflow(name, action, folder)
		if err != nil {
			return err
		}
		if err := textfile.Write(file, text, 0o644); err != nil {
			return fmt.Errorf("cannot write the workflow: %w", err)
		}
		out.Line("%s Wrote %s. %s", report.Good.Of(report.MarkGood), nearby(file), effect)
		if name == forge.PullRequestWorkflow && strings.HasPrefix(action, "./") {
			out.Wrap(report.Warn.Of(report.MarkWarn+" "), report.Plain.Of("A pull request can edit a copy in this repository, so have changes to "+action+" reviewed."))
		}
		return nil
	}
}

// repositoryAround returns the repository's root and the way from there to dir.
// Outside a repository, dir is the root.
func repositoryAround(dir string) (root, folder string, err error) {
	site, err := lock.At(filepath.Join(dir, lock.FileName))
	if err != nil {
		return "", "", err
	}
	for root = site.Dir(); !isRepository(root); root = filepath.Dir(root) {
		if root == filepath.Dir(root) {
			return site.Dir(), ".", nil
		}
	}
	folder, err = filepath.Rel(root, site.Dir())
	return root, filepath.ToSlash(folder), err
}
