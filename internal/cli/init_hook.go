package cli

import (
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"assay/internal/hook"
	"assay/internal/lock"
	"assay/internal/report"
)

func init() {
	scaffolds = append(scaffolds, scaffold{
		flag: "hook", usage: "make Claude Code refuse any skill that assay.lock does not cover",
		prepare: func(*cobra.Command) func(string, *report.Printer) error { return installHook },
	})
}

func installHook(project string, out *report.Printer) error {
	warn := func(text string) { out.Wrap(report.Warn.Of(report.MarkWarn+" "), report.Plain.Of(text)) }
	// The settings are shared with the team, so a name is better than this machine's path.
	program := "assay"
	_, notOnPath := exec.LookPath(program)
	if notOnPath != nil {
		var err error
		if program, err = os.Executable(); err != nil {
			return err
		}
	}
	file := filepath.Join(project, ".claude", "settings.json")
	changed, err := hook.Install(file, hook.Command(program))
	if err != nil {
		return err
	}
	if changed {
		out.Line("%s Added the hook to %s. Claude Code now refuses skills that %s does not cover.", report.Good.Of(report.MarkGood), file, lock.FileName)
	} else {
		out.Line("%s %s has the hook already.", report.Good.Of(report.MarkGood), file)
	}
	if changed && notOnPath != nil {
		warn("assay is not on your PATH, so the hook names " + program + ". Change that before you share the file.")
	}
	for _, settings := range []string{file, filepath.Join(project, ".claude", "settings.local.json"), filepath.Join(hook.UserDir(), "settings.json")} {
		if hook.Disables(settings) {
			warn(settings + " sets disableAllHooks, which turns this hook off too.")
		}
	}
	if site, err := lock.Find(project); err == nil && !site.Exists() {
		warn("There is no " + lock.FileName + " yet, so every skill is refused. `assay approve .` starts one.")
	}
	return nil
}
