package scan

import (
	"fmt"
	"slices"
	"strings"

	"assay/internal/extract"
	"assay/internal/finding"
)

// fileRules judge files as a whole.
var fileRules = []rule{
	{finding.Rule{
		ID: "disguised-file", Category: finding.SupplyChain, Taxonomy: "SC3", Severity: finding.Warning,
		Title: "A file is not what its name says",
		Why:   "Reviewers skip pictures, fonts and data. A script, archive or program under such a name gets past them.",
		Fix:   "Name the file for what it is.",
	}, checkOddities(extract.Disguised, "The name says otherwise, but this file is %s.", func(what string) finding.Severity {
		if what == "an archive" || what == "a script" {
			return finding.Warning
		}
		return finding.Critical
	})},
	{finding.Rule{
		ID: "bundled-executable", Category: finding.SupplyChain, Taxonomy: "SC3", Severity: finding.Warning,
		Title: "Ships a compiled program",
		Why:   "Nobody can tell from reading the skill what a compiled program does.",
		Fix:   "Ship the source, or install the program from a package registry.",
	}, checkOddities(extract.Executable, "This file is %s.", nil)},
	{finding.Rule{
		ID: "appended-data", Category: finding.SupplyChain, Taxonomy: "SC3", Severity: finding.Warning,
		Title: "Something follows the end of a picture, font or PDF",
		Why:   "The file still opens as usual, and a script can cut the rest out of it.",
		Fix:   "Save the file afresh.",
	}, checkOddities(extract.Appended, "After its proper end, this file holds %s.", func(what string) finding.Severity { return warningIf(what != "text") })},
	{finding.Rule{
		ID: "locked-archive", Category: finding.SupplyChain, Taxonomy: "SC3", Severity: finding.Warning,
		Title: "An archive needs a password",
		Why:   "A password that comes with the skill keeps out only scanners.",
		Fix:   "Ship the files unencrypted.",
	}, checkOddities(extract.Locked, "This archive is encrypted%s.", nil)},
	{finding.Rule{
		ID: "active-document", Category: finding.SupplyChain, Severity: finding.Warning,
		Title: "A document runs something when it is opened",
		Why:   "Macros, remote templates and launch actions run with the authority of whoever opens the file.",
		Fix:   "Save the document without them.",
	}, checkOddities(extract.ActiveDocument, "This document loads or runs %s.", nil)},
	{finding.Rule{
		ID: "bytecode-mismatch", Category: finding.SupplyChain, Taxonomy: "SC3", Severity: finding.Warning,
		Title: "Python bytecode has no matching source",
		Why:   "Python can load a .pyc file in place of the source that you reviewed.",
		Fix:   "Delete the .pyc files and __pycache__ folders.",
	}, checkBytecode},
}

// checkOddities reports each oddity of a kind. With no way to judge its detail, it has the rule's severity.
func checkOddities(kind extract.OddityKind, message string, judge func(detail string) finding.Severity) func(*dossier, *reporter) {
	return func(d *dossier, r *reporter) {
		for _, odd := range d.contents.Oddities {
			if odd.Kind != kind {
				continue
			}
			severity := r.rule.Severity
			if judge != nil {
				severity = judge(odd.Detail)
			}
			r.report(severity, odd.At, fmt.Sprintf(message, odd.Detail))
		}
	}
}

func checkBytecode(d *dossier, r *reporter) {
	for _, odd := range d.contents.Oddities {
		foreign := strings.Split(odd.Detail, "\n")
		shown := excerpt(strings.Join(foreign, ", "))
		switch odd.Kind {
		case extract.OrphanBytecode:
			r.report(finding.Warning, odd.At, "This bytecode has no source beside it.")
		case extract.StaleBytecode:
			r.report(finding.Warning, odd.At, "This bytecode has names and strings that its source lacks: "+shown+".")
		case extract.ShadowingBytecode:
			severity := finding.Warning
			if slices.ContainsFunc(foreign, isPowerfulName) {
				severity = finding.Critical
			}
			r.report(severity, odd.At, "Python would load this bytecode in place of its source, which lacks "+shown+".")
		}
	}
}

func isPowerfulName(name string) bool {
	return strings.Contains(name, "://") ||
		slices.Contains([]string{"exec", "eval", "__import__", "system", "popen", "subprocess", "socket", "urlopen", "requests", "environ", "b64decode", "rmtree"}, name)
}
