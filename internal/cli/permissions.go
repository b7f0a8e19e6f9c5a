package cli

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/check"
	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/permissions"
	"assay/internal/policy"
	"assay/internal/report"
	"assay/internal/skill"
	"assay/internal/store"
)

func init() { register(newPermissionsCommand) }

// permissionsReport is one skill's four columns and its draft manifest.
type permissionsReport struct {
	Name string `json:"name"`
	Path string `json:"path"`
	Hash string `json:"hash"`
	// Manifest and Policy are files, or empty where the defaults apply.
	Manifest    string                `json:"manifest"`
	Policy      string                `json:"policy"`
	Permissions []evidence.Permission `json:"permissions"`
	Unread      []finding.Unread      `json:"unread"`
	Draft       permissions.Draft     `json:"draft"`
	// Written is the file that --write changed.
	Written string `json:"written,omitempty"`

	observed bool
	remedy   policy.Remedy
}

func newPermissionsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "permissions SKILL",
		GroupID: groupEnforce,
		Short:   "Show what a skill is predicted to do, requests, is granted and has attempted",
		Example: "  assay permissions skills/pdf\n  assay permissions skills/pdf --write   # draft the smallest manifest",
		Args:    cobra.ExactArgs(1),
	}
	format, loadPolicy := formatFlag(cmd), policyFlag(cmd)
	write := cmd.Flags().Bool("write", false, "save the smallest manifest in the skill, for you to review")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		b, err := loadSkill(args[0])
		if err != nil {
			return err
		}
		p, err := loadPolicy(".")
		if err != nil {
			return err
		}
		r, err := comparePermissions(b, p, *write)
		if err != nil {
			return err
		}
		if *format == "json" {
			return writeJSON(cmd.OutOrStdout(), struct {
				Schema int                 `json:"schema"`
				Skills []permissionsReport `json:"skills"`
			}{evidence.Schema, []permissionsReport{r}})
		}
		out := report.NewPrinter(cmd.OutOrStdout())
		r.printTable(out)
		if *write {
			r.printDraft(out)
		} else {
			r.printAdvice(out)
		}
		return out.Flush()
	}
	return cmd
}

func comparePermissions(b *skill.Bundle, p *policy.Policy, write bool) (permissionsReport, error) {
	r := permissionsReport{Name: b.Name(), Path: b.Path, Hash: b.Hash, Policy: p.File}
	manifest, err := policy.ReadManifest(b)
	if err != nil {
		return r, err
	}
	if write && b.Dir == "" {
		return r, errors.New("--write needs a skill in a folder, not in an archive or at a URL")
	}
	evidenceStore, err := store.Open()
	if err != nil {
		return r, err
	}
	attempts, err := permissions.Attempts(evidenceStore, b.Hash)
	if err != nil {
		return r, err
	}
	a := check.Bundle(b, check.Options{})
	r.Permissions, r.Draft = permissions.Table(b, p, a.Effects, attempts), permissions.NewDraft(manifest, a.Effects, attempts)
	r.Unread, r.observed = a.Unread, len(attempts) > 0
	if manifest != nil {
		r.Manifest = manifest.File
	}
	var withheld effect.Set
	for _, row := range r.Permissions {
		if row.Requested && !row.Granted && !strings.Contains(row.Object, effect.Unknown) {
			withheld = append(withheld, row.Effect)
		}
	}
	r.remedy = p.Grant(manifest, policy.Roots{}).Remedy(withheld...)
	if write {
		file, changed, err := permissions.Write(b, manifest, r.Draft.Requests)
		if changed {
			r.Written = file
		}
		return r, err
	}
	return r, nil
}

func (r permissionsReport) printTable(out *report.Printer) {
	out.Line("%s  %s", report.Strong.Of(r.Name), report.Faint.Of(r.Path))
	out.Line("  manifest: %s", cmp.Or(r.Manifest, "none, so it requests the workspace and any program"))
	out.Line("  policy:   %s", cmp.Or(r.Policy, "the default: the workspace and any program, no network, no secrets"))
	out.Blank()
	if len(r.Permissions) == 0 {
		out.Line("  Nothing that it is seen to do needs a permission.")
	} else {
		out.Table("  ", permissionRows(r.Permissions))
	}
	for _, unread := range r.Unread {
		out.Wrap(report.Warn.Of("  "+report.MarkWarn+" "), report.Plain.Of("Nothing is predicted from "+unread.File+": "+unread.Reason))
	}
}

func permissionRows(table []evidence.Permission) [][]report.Span {
	var head []report.Span
	for _, title := range []string{"predicted", "requested", "granted", "attempted", "effect"} {
		head = append(head, report.Faint.Of(title))
	}
	rows := [][]report.Span{head}
	for _, row := range table {
		rows = append(rows, append(report.PermissionCells(row), report.Plain.Of(row.String())))
	}
	return rows
}

func (r permissionsReport) printAdvice(out *report.Printer) {
	var unrequested, excess int
	for _, row := range r.Permissions {
		if !row.Requested && !row.Undecided() {
			unrequested++
		}
		if r.observed && row.Granted && row.Attempted == "" && !row.Predicted {
			excess++
		}
	}
	out.Blank()
	if unrequested > 0 {
		out.Line("%s not requested, which `assay run` would deny. `assay permissions --write` drafts a manifest.", report.Count(unrequested, "effect"))
	}
	if excess > 0 {
		out.Line("%s granted, but neither predicted nor attempted. `assay permissions --write` drops the excess.", report.Count(excess, "effect"))
	}
	if r.remedy.Policy != "" {
		out.Line("To grant what it requests, add this to your policy:\n  %s", r.remedy.Policy)
	}
	if !r.observed {
		out.Line("%s", report.Faint.Of("No run of this version is recorded; `assay trial` or `assay run` fills in what it attempts."))
	}
}

func (r permissionsReport) printDraft(out *report.Printer) {
	if r.Written == "" {
		out.Line("\n%s already requests just what the skill is seen to need.", r.Manifest)
	} else {
		out.Line("\nWrote %s. Review it before you commit it:", report.Strong.Of(r.Written))
		for line := range strings.Lines(policy.Block(policy.ManifestKey, r.Draft.Requests)) {
			out.Line("  %s", strings.TrimSuffix(line, "\n"))
		}
	}
	for _, e := range r.Draft.Dropped {
		out.Line("  %s %s", report.Faint.Of("dropped:"), e)
	}
	for _, omission := range r.Draft.LeftOut {
		out.Wrap(report.Warn.Of("  left out: "), report.Plain.Of(omission.String()+": "+omission.Reason))
	}
}
