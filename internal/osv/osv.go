// Package osv looks up a skill's dependencies in the Open Source
// Vulnerabilities database: in a local index, or through its API.
package osv

import (
	"cmp"
	"errors"
	"strings"
	"sync"
	"time"

	"assay/internal/failure"
	"assay/internal/finding"
	"assay/internal/scan/deps"
)

// query is one package, and its version if that is pinned.
type query struct {
	Package   packageName `json:"package"`
	Version   string      `json:"version,omitempty"`
	PageToken string      `json:"page_token,omitempty"`
}

// source answers each query with advisories that include all that apply to it.
type source interface {
	lookUp(queries []query) ([][]advisory, error)
	// caveat says what a reader should know of the answers, if anything.
	caveat() string
}

// Database is where advisories come from. It is safe for concurrent use, and
// a nil one looks nothing up.
type Database struct {
	open func() (source, error)

	mutex sync.Mutex
	err   error
}

// Offline uses the index that Update keeps in a state folder, if there is one.
func Offline(stateDir string) *Database {
	return &Database{open: sync.OnceValues(func() (source, error) { return openIndex(IndexPath(stateDir), time.Now()) })}
}

// Online asks the API at a base URL. It sends packages' names and versions.
func Online(baseURL string) *Database {
	return &Database{open: sync.OnceValues(func() (source, error) { return newAPI(baseURL), nil })}
}

// Err returns the first failure of a lookup. Nothing is looked up after one.
func (db *Database) Err() error {
	if db == nil {
		return nil
	}
	db.mutex.Lock()
	defer db.mutex.Unlock()
	return db.err
}

// Check returns findings on dependencies, and sentences on what was not looked up.
func (db *Database) Check(dependencies []deps.Dependency) (findings []finding.Finding, coverage []string) {
	queries, asked := distinctQueries(dependencies)
	if len(queries) == 0 {
		return nil, nil
	}
	answers, caveat, err := db.lookUp(queries)
	switch {
	case errors.Is(err, errNoIndex):
		return nil, []string{"Dependencies were not looked up for known malware or vulnerabilities: run `assay update` once, or pass --osv."}
	case err != nil:
		db.mutex.Lock()
		defer db.mutex.Unlock()
		db.err = cmp.Or(db.err, failure.Infrastructure("dependencies were not looked up in OSV: %w", err))
		return nil, []string{"Dependencies were not looked up for known malware or vulnerabilities, because the lookup failed."}
	}
	for i, advisories := range answers {
		if f, found := judge(asked[i], queries[i].Version, advisories); found {
			findings = append(findings, f)
		}
	}
	if caveat != "" {
		coverage = []string{caveat}
	}
	return findings, coverage
}

var errNoIndex = errors.New("no OSV index")

func (db *Database) lookUp(queries []query) (answers [][]advisory, caveat string, err error) {
	if db == nil {
		return nil, "", errNoIndex
	}
	from, err := db.open()
	if err = cmp.Or(err, db.Err()); err != nil {
		return nil, "", err
	}
	answers, err = from.lookUp(queries)
	return answers, from.caveat(), err
}

// distinctQueries returns each query once, with the first dependency that asks it.
func distinctQueries(dependencies []deps.Dependency) (queries []query, asked []*deps.Dependency) {
	seen := map[query]bool{}
	for i := range dependencies {
		d := &dependencies[i]
		if !d.Published() {
			continue
		}
		q := query{Package: packageName{d.Ecosystem, d.Ecosystem.Canonical(d.Name)}, Version: strings.TrimPrefix(d.Version, "v")}
		for _, name := range filedUnder(d, q.Package.Name) {
			if q.Package.Name = name; !seen[q] {
				seen[q] = true
				queries, asked = append(queries, q), append(asked, d)
			}
		}
	}
	return queries, asked
}

// maxModuleDepth is the most path elements that a Go module is taken to have.
const maxModuleDepth = 6

// filedUnder lists the names that OSV may know a dependency by.
func filedUnder(d *deps.Dependency, canonical string) []string {
	names := []string{canonical}
	switch {
	case d.Ecosystem == deps.Crates && d.Name != canonical:
		return []string{d.Name} // the API does not fold a crate's name
	case d.Ecosystem == deps.Go && d.Unit != nil:
		// A command names a package, and OSV names the module that holds it.
		parts := strings.Split(canonical, "/")
		for depth := 2; depth < min(len(parts), maxModuleDepth+1); depth++ {
			names = append(names, strings.Join(parts[:depth], "/"))
		}
	}
	return names
}
