package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"assay/internal/check"
	"assay/internal/config"
	"assay/internal/evidence"
	"assay/internal/failure"
	"assay/internal/finding"
	"assay/internal/lint"
	"assay/internal/lint/plugin"
	"assay/internal/report"
	"assay/internal/skill"
	"assay/internal/source"
	"assay/internal/textfile"
)

func init() { register(newLintCommand) }

func newLintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "lint [TARGET...]",
		GroupID: groupAuthor,
		Short:   "Check how a skill is written",
		Long: `Check skills against the Agent Skills specification and good practice, with the
levels and plugins of the nearest assay.yaml or tripwire.yaml. Exits with 1 on an error.`,
		Example: "  assay lint\n  assay lint --fix skills/pdf",
	}
	format := formatFlag(cmd, "sarif")
	failOn := choiceFlag(cmd, "fail-on", "when to exit with 1", "error", "warning", "never")
	l := &linter{warn: warnOnce()}
	cmd.Flags().BoolVar(&l.fix, "fix", false, "make the safe edits, and keep every other byte")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		refs, err := findSkills(args)
		if err != nil {
			return err
		}
		var skills []report.Linted
		var result error
		problems := map[string]bool{}
		ctx, stop := cmd.Context(), func() {}
		if l.fix { // the edits that are under way get to finish
			ctx, stop = interruptible(ctx)
		}
		defer stop()
		for outcome := range source.Map(refs, l.lint) {
			if ctx.Err() != nil {
				return failure.Infrastructure("interrupted; each file is either fixed or as it was")
			}
			skills = append(skills, outcome.Linted)
			if outcome.err != nil {
				problems[outcome.err.Error()] = true
			}
			if *failOn != "never" && slices.ContainsFunc(outcome.Findings, func(f finding.Finding) bool {
				return f.Severity.Rank() >= finding.Severity(*failOn).Rank()
			}) {
				result = errSkillFailed
			}
		}
		if len(problems) > 0 {
			// A report would pass for a full one, though some rules were not applied.
			return errors.New(strings.Join(slices.Sorted(maps.Keys(problems)), "\n"))
		}
		switch out := cmd.OutOrStdout(); *format {
		case "json":
			err = writeJSON(out, struct {
				Schema int             `json:"schema"`
				Skills []report.Linted `json:"skills"`
			}{evidence.Schema, skills})
		case "sarif":
			err = report.LintSARIF(out, skills, report.Options{Version: version(), Rules: check.Rules()})
		default:
			err = report.Lint(out, skills)
		}
		return cmp.Or(err, result)
	}
	return cmd
}

// linter lints skills on many goroutines.
type linter struct {
	fix     bool
	warn    func(error)
	configs config.Finder
	// projects maps a configuration file to a function that loads its plugins once.
	projects sync.Map
}

type lintOutcome struct {
	report.Linted
	// err is what is wrong outside the skill, such as a broken plugin.
	err error
}

func (l *linter) lint(b *skill.Bundle) (outcome lintOutcome) {
	outcome.Path = b.Path
	settings, err := l.configs.Find(b.Dir)
	if err != nil {
		return lintOutcome{err: err}
	}
	load, _ := l.projects.LoadOrStore(settings.File, sync.OnceValues(func() ([]*plugin.Plugin, error) { return l.loadPlugins(settings) }))
	plugins, err := load.(func() ([]*plugin.Plugin, error))()
	if err != nil {
		return lintOutcome{err: err}
	}
	if file := b.File(b.Document.File); file != nil && b.Dir != "" {
		switch fixed, edits := lint.Fix(*file, settings); {
		case !l.fix:
			outcome.Fixable = len(edits)
		case len(edits) > 0:
			outcome.err = textfile.Write(filepath.Join(b.Dir, file.Path), fixed, 0o644)
			outcome.Fixed, b.Document = edits, skill.Parse(skill.NewFile(file.Path, fixed))
		}
	} else if l.fix {
		l.warn(errors.New("--fix changes only skills in folders, not those in archives or at URLs"))
	}
	findings := check.Lint(b, settings)
	for _, p := range plugins {
		more, err := p.Check(b, func(id string) bool { return settings.Rules[id] != config.Off })
		findings, outcome.err = append(findings, more...), cmp.Or(outcome.err, err)
	}
	outcome.Name, outcome.Findings = b.Name(), append([]finding.Finding{}, lint.Configure(findings, settings)...)
	return outcome
}

// loadPlugins also warns of what the settings name in vain.
func (l *linter) loadPlugins(settings config.Config) (plugins []*plugin.Plugin, err error) {
	for _, warning := range settings.Warnings {
		l.warn(errors.New(warning))
	}
	unknown := maps.Clone(settings.Rules)
	for _, file := range settings.PluginPaths() {
		p, err := plugin.Load(file)
		if err != nil {
			return nil, err
		}
		for _, skipped := range p.Skipped {
			l.warn(skipped)
		}
		for _, id := range p.IDs() {
			delete(unknown, id)
		}
		plugins = append(plugins, p)
	}
	for _, r := range check.Rules() {
		if _, set := unknown[r.ID]; set && r.Category != finding.Lint {
			l.warn(fmt.Errorf("%s: %s is a security rule, and its level cannot be set", settings.File, r.ID))
		}
		delete(unknown, r.ID)
	}
	for _, id := range slices.Sorted(maps.Keys(unknown)) {
		l.warn(fmt.Errorf(`%s: there is no rule %q; "assay rules lint" lists them`, settings.File, id))
	}
	return plugins, nil
}
