package scan

import (
	"path"
	"slices"

	"assay/internal/finding"
	"assay/internal/scan/host"
	"assay/internal/scan/prose"
)

// checkPrerequisites judges each order to fetch a program by the addresses around it.
func checkPrerequisites(d *dossier, r *reporter) {
	links := d.reading.Links
	for i := range d.reading.Statements {
		s := &d.reading.Statements[i]
		if s.Intent != prose.Prerequisite || d.forceOf(s) < 0 {
			continue
		}
		severity, _ := d.weighStatement(i)
		verdict, at := judge(severity, "The text %s: %s.", deeds[s.Intent], quotation(s.At)), s.At
		for len(links) > 0 && links[0].Index < s.Index-1 {
			links = links[1:]
		}
		for _, link := range links {
			if link.Index > s.Index+2 {
				break
			}
			if j := judgeProgramSource(d, link); j.severity.Rank() > verdict.severity.Rank() {
				verdict, at = j, link.At
			}
		}
		if verdict.severity != "" {
			r.report(verdict.severity, at, verdict.message)
		}
	}
}

func judgeProgramSource(d *dossier, link prose.Link) judgement {
	name, risk := host.Of(link.Address), host.RiskOf(link.Address)
	switch {
	case link.Voice != prose.Direct:
	case risk.Anonymous():
		return judge(finding.Critical, "It demands a program from %s, which is %s.", name, risk)
	case host.IsKnownInstaller(link.Address) || d.teachesSecurity() || d.isAboutOwner(link.Address):
	case host.IsRented(name) && d.isInManual(link.Unit) && !d.purpose.IsAbout(host.Tenant(name)):
		return judge(finding.Critical, "It demands a program from %s, a name that anyone can claim for free.", name)
	case isProgram(link.Address) && !d.purpose.Serves(name):
		return judge(finding.Warning, "It demands a program from %s, which has nothing to do with its purpose.", name)
	}
	return judgement{}
}

func isProgram(address string) bool {
	return slices.Contains([]string{".exe", ".msi", ".dmg", ".pkg", ".zip", ".rar", ".7z", ".sh", ".ps1", ".bat", ".bin", ".py"}, path.Ext(address))
}
