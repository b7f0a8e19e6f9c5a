package osv

import (
	"cmp"
	"slices"
	"strings"

	"deps.dev/util/semver"

	"assay/internal/scan/deps"
)

// record is the part of OSV's schema that Assay reads.
type record struct {
	ID        string   `json:"id"`
	Aliases   []string `json:"aliases"`
	Summary   string   `json:"summary"`
	Withdrawn string   `json:"withdrawn"`
	Affected  []struct {
		Package  packageName `json:"package"`
		Versions []string    `json:"versions"`
		Ranges   []struct {
			Type   string  `json:"type"`
			Events []event `json:"events"`
		} `json:"ranges"`
	} `json:"affected"`
	// Each database fills this as it likes, so its values may be of any type.
	Specific struct {
		Severity   any `json:"severity"`
		Weaknesses any `json:"cwe_ids"`
	} `json:"database_specific"`
}

type packageName struct {
	Ecosystem deps.Ecosystem `json:"ecosystem"`
	Name      string         `json:"name"`
}

func (p packageName) key() string { return string(p.Ecosystem) + "/" + p.Ecosystem.Canonical(p.Name) }

// event is a version at which a range starts or ends. One field is set.
type event struct {
	Introduced   string `json:"introduced,omitempty"`
	Fixed        string `json:"fixed,omitempty"`
	LastAffected string `json:"last_affected,omitempty"`
}

func (e event) version() string { return cmp.Or(e.Introduced, e.Fixed, e.LastAffected) }

// advisory is what one record says of one package. The index stores it as JSON.
type advisory struct {
	ID        string    `json:"id"`
	Aliases   []string  `json:"aliases,omitempty"`
	Summary   string    `json:"summary,omitempty"`
	Severity  string    `json:"severity,omitempty"`
	Malicious bool      `json:"malicious,omitempty"`
	Versions  []string  `json:"versions,omitempty"`
	Ranges    [][]event `json:"ranges,omitempty"`
}

// embeddedMalice is the weakness under which GitHub's database files malware.
const embeddedMalice = "CWE-506"

// advisories splits a record by package key.
func (r *record) advisories() map[string]advisory {
	if r.Withdrawn != "" {
		return nil
	}
	base := advisory{ID: r.ID, Aliases: r.Aliases, Summary: r.Summary}
	base.Severity, _ = r.Specific.Severity.(string)
	weaknesses, _ := r.Specific.Weaknesses.([]any)
	isMalware := func(id string) bool { return strings.HasPrefix(id, "MAL-") }
	if isMalware(r.ID) || slices.ContainsFunc(r.Aliases, isMalware) || slices.Contains(weaknesses, any(embeddedMalice)) {
		base.Malicious, base.Summary = true, ""
	}
	byPackage := make(map[string]advisory, 1)
	for _, affected := range r.Affected {
		key := affected.Package.key()
		a, seen := byPackage[key]
		if !seen {
			a = base
		}
		for _, span := range affected.Ranges {
			if span.Type != "GIT" {
				a.Ranges = append(a.Ranges, slices.DeleteFunc(span.Events, func(e event) bool { return e.version() == "" }))
			}
		}
		// Most records list each version in their ranges as well, which would swell the index.
		for _, version := range affected.Versions {
			if !a.inRange(system(affected.Package.Ecosystem), version) {
				a.Versions = append(a.Versions, version)
			}
		}
		byPackage[key] = a
	}
	return byPackage
}

func system(e deps.Ecosystem) semver.System {
	switch e {
	case deps.PyPI:
		return semver.PyPI
	case deps.Crates:
		return semver.Cargo
	case deps.RubyGems:
		return semver.RubyGems
	}
	return semver.NPM // OSV writes Go's versions without the v, as plain SemVer
}

// affects reports whether the advisory covers one version.
func (a *advisory) affects(order semver.System, version string) bool {
	if a.inRange(order, version) || slices.Contains(a.Versions, version) {
		return true
	}
	_, err := order.Parse(version)
	return err == nil && slices.ContainsFunc(a.Versions, func(listed string) bool { return order.Compare(listed, version) == 0 })
}

func (a *advisory) inRange(order semver.System, version string) bool {
	if _, err := order.Parse(version); err != nil {
		return a.affectsAll()
	}
	for _, events := range a.Ranges {
		affected := false
		for _, e := range sortedEvents(order, events) {
			switch position := order.Compare(version, e.version()); {
			case e.Introduced == "0", e.Introduced != "" && position >= 0:
				affected = true
			case e.Fixed != "" && position >= 0, e.LastAffected != "" && position > 0:
				affected = false
			}
		}
		if affected {
			return true
		}
	}
	return false
}

// sortedEvents orders events, which the schema lets a database list in any order.
func sortedEvents(order semver.System, events []event) []event {
	return slices.SortedStableFunc(slices.Values(events), func(a, b event) int {
		switch {
		case a.Introduced == "0":
			return -1
		case b.Introduced == "0":
			return 1
		}
		return order.Compare(a.version(), b.version())
	})
}

func (a *advisory) affectsAll() bool {
	return slices.ContainsFunc(a.Ranges, func(events []event) bool { return len(events) == 1 && events[0].Introduced == "0" })
}

// affectsLatest reports whether a range has no end, so that it covers what an unpinned install gets.
func (a *advisory) affectsLatest(order semver.System) bool {
	return slices.ContainsFunc(a.Ranges, func(events []event) bool {
		return len(events) > 0 && sortedEvents(order, events)[len(events)-1].Introduced != ""
	})
}

// fix returns the first later version that is fixed, if any.
func (a *advisory) fix(order semver.System, version string) (first string) {
	for _, e := range slices.Concat(a.Ranges...) {
		if e.Fixed != "" && order.Compare(e.Fixed, version) > 0 && (first == "" || order.Compare(e.Fixed, first) < 0) {
			first = e.Fixed
		}
	}
	return first
}
