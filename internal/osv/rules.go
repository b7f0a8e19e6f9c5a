package osv

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"assay/internal/finding"
	"assay/internal/scan/deps"
)

var (
	maliciousPackage = finding.Rule{
		ID: "malicious-package", Category: finding.SupplyChain, Severity: finding.Critical,
		Title: "Installs a package that is known to be malicious",
		Why:   "A package's code runs with your authority when it is installed or imported.",
		Fix:   "Remove the package. If it was ever installed, change the credentials that were on that machine.",
	}
	vulnerablePackage = finding.Rule{
		ID: "vulnerable-dependency", Category: finding.SupplyChain, Severity: finding.Warning,
		Title: "Pins a version with known vulnerabilities",
		Why:   "A skill often feeds untrusted files and pages to its libraries, which is how such flaws are reached.",
		Fix:   "Pin a version in which the flaws are fixed.",
	}
)

// Rules describes the rules that Check applies.
func Rules() []finding.Rule { return []finding.Rule{maliciousPackage, vulnerablePackage} }

// judge returns at most one finding for a dependency.
func judge(d *deps.Dependency, version string, advisories []advisory) (finding.Finding, bool) {
	order := system(d.Ecosystem)
	var malware, flaws []advisory
	for _, a := range advisories {
		switch {
		case version != "" && !a.affects(order, version):
		case a.Malicious:
			malware = append(malware, a)
		case version != "":
			flaws = append(flaws, a)
		}
	}
	slices.SortFunc(malware, func(a, b advisory) int { return strings.Compare(a.ID, b.ID) })
	switch {
	case len(malware) > 0:
		return malicious(d, version, malware), true
	case len(flaws) > 0:
		return vulnerable(d, version, distinct(flaws)), true
	}
	return finding.Finding{}, false
}

func malicious(d *deps.Dependency, version string, malware []advisory) finding.Finding {
	current := slices.ContainsFunc(malware, func(a advisory) bool { return a.affectsLatest(system(d.Ecosystem)) })
	if version != "" || current {
		return maliciousPackage.At(location(d), fmt.Sprintf("OSV lists the %s package %s as malicious (%s).", d.Ecosystem, strings.TrimSpace(d.Name+" "+version), ids(malware)))
	}
	f := maliciousPackage.At(location(d), fmt.Sprintf("OSV lists some releases of the %s package %s as malicious (%s), and the skill pins none.", d.Ecosystem, d.Name, ids(malware)))
	f.Severity, f.Fix = finding.Warning, "Pin a release that the advisory does not list, or remove the package."
	if d.Established() {
		f.Severity = finding.Note // a hijacked release of a package that lives on
	}
	return f
}

func vulnerable(d *deps.Dependency, version string, flaws []advisory) finding.Finding {
	order := system(d.Ecosystem)
	message := fmt.Sprintf("%s %s has %d known vulnerabilities (%s)", d.Name, version, len(flaws), ids(flaws))
	if len(flaws) == 1 {
		message = fmt.Sprintf("%s %s has a known vulnerability (%s)", d.Name, version, ids(flaws))
	}
	if summary := flaws[0].Summary; summary != "" {
		message += ": " + strings.TrimSuffix(summary, ".")
	}
	f := vulnerablePackage.At(location(d), message+".")
	if d.Use == deps.Locked || flaws[0].rank() > unrated {
		f.Severity = finding.Note
	}
	fixes := make([]string, len(flaws))
	for i := range flaws {
		fixes[i] = flaws[i].fix(order, version)
	}
	if !slices.Contains(fixes, "") {
		f.Fix = fmt.Sprintf("Pin %s %s or later.", d.Name, slices.MaxFunc(fixes, order.Compare))
	}
	return f
}

// unrated is the rank of a flaw with no severity, which may be a grave one.
const unrated = 2

// rank is lowest for the gravest.
func (a *advisory) rank() int {
	if i := slices.Index([]string{"CRITICAL", "HIGH", "", "MODERATE", "MEDIUM", "LOW"}, strings.ToUpper(a.Severity)); i >= 0 {
		return i
	}
	return unrated
}

// distinct keeps one record of each flaw, a rated one if it can, gravest first.
func distinct(flaws []advisory) (kept []advisory) {
	slices.SortFunc(flaws, func(a, b advisory) int {
		return cmp.Or(cmp.Compare(min(len(b.Severity), 1), min(len(a.Severity), 1)), strings.Compare(a.ID, b.ID))
	})
	seen := map[string]bool{}
	for _, a := range flaws {
		names := append([]string{a.ID}, a.Aliases...)
		if !slices.ContainsFunc(names, func(name string) bool { return seen[name] }) {
			kept = append(kept, a)
		}
		for _, name := range names {
			seen[name] = true
		}
	}
	slices.SortStableFunc(kept, func(a, b advisory) int { return cmp.Compare(a.rank(), b.rank()) })
	return kept
}

func ids(advisories []advisory) string {
	const shown = 3
	var names []string
	for _, a := range advisories[:min(shown, len(advisories))] {
		names = append(names, a.ID)
	}
	if len(advisories) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(advisories)-shown)
	}
	return strings.Join(names, ", ")
}

// location quotes only the package's name, because the rest of its line may
// hold a registry's token.
func location(d *deps.Dependency) finding.Location {
	where := d.At.Location()
	where.Evidence, where.EvidenceColumn, where.EndColumn = strings.Clone(d.Name), where.Column, where.Column+len(d.Name)
	return where
}
