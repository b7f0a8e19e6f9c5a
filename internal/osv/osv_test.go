package osv

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"assay/internal/extract"
	"assay/internal/failure"
	"assay/internal/scan/deps"
)

func dependency(e deps.Ecosystem, name, version string) deps.Dependency {
	return deps.Dependency{Ecosystem: e, Name: name, Version: version, At: (&extract.Text{File: "f", Body: name}).All()}
}

func TestAffects(t *testing.T) {
	for _, c := range []struct {
		ecosystem            deps.Ecosystem
		affected, hit, clear string
	}{
		{deps.PyPI, `"ranges":[{"type":"ECOSYSTEM","events":[{"introduced":"0"},{"fixed":"2.10"}]}]`, "0.0.1 2.9 2.10rc1", "2.10 2.10.0 2.10.post1 10.0"},
		{deps.PyPI, `"versions":["1.0","odd build"]`, "1.0 1.0.0", "1.0.1 odd"},
		{deps.NPM, `"ranges":[{"type":"SEMVER","events":[{"fixed":"3.1.0"},{"introduced":"3.0.0"},{"introduced":"1.0.0"},{"last_affected":"1.2.0"}]}]`, "1.0.0 1.2.0 3.0.9", "0.9.0 1.2.1 3.1.0"},
		{deps.Go, `"ranges":[{"type":"SEMVER","events":[{"introduced":"0"},{"fixed":"0.1.0"}]},{"type":"GIT","events":[{"introduced":"0"}]}]`, "0.0.0-20200101000000-abcdef123456", "0.1.0 2.0.0+incompatible"},
		{deps.RubyGems, `"ranges":[{"type":"ECOSYSTEM","events":[{"introduced":"6.0.0"},{"fixed":"6.0.3.1"}]}]`, "6.0.3", "6.0.3.1 5.2"},
	} {
		var r record
		if err := json.Unmarshal(fmt.Appendf(nil, `{"affected":[{"package":{"ecosystem":%q,"name":"p"},%s}]}`, c.ecosystem, c.affected), &r); err != nil {
			t.Fatal(err)
		}
		a := r.advisories()[string(c.ecosystem)+"/p"]
		for versions, want := range map[string]bool{c.hit: true, c.clear: false} {
			for version := range strings.FieldsSeq(versions) {
				if a.affects(system(c.ecosystem), version) != want {
					t.Errorf("%s %s in %s: want %t", c.ecosystem, version, c.affected, want)
				}
			}
		}
	}
}

func TestOnlineBatchesPagesRetriesAndRemembers(t *testing.T) {
	var batches atomic.Int32
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/querybatch", func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Queries []query }
		if batches.Add(1) == 1 {
			w.Header().Set("Retry-After", "0")
			http.Error(w, "slow down", http.StatusTooManyRequests)
			return
		}
		if json.NewDecoder(r.Body).Decode(&request) != nil || len(request.Queries) > 1000 {
			http.Error(w, "bad batch", http.StatusBadRequest)
			return
		}
		var results []string
		for _, q := range request.Queries {
			switch {
			case q.Package.Name != "p1200":
				results = append(results, `{}`)
			case q.PageToken == "":
				results = append(results, `{"next_page_token":"two"}`)
			default:
				results = append(results, `{"vulns":[{"id":"MAL-1"}]}`)
			}
		}
		fmt.Fprintf(w, `{"results":[%s]}`, strings.Join(results, ","))
	})
	mux.HandleFunc("GET /v1/vulns/MAL-1", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"id":"MAL-1","affected":[{"package":{"ecosystem":"npm","name":"p1200"},"versions":["1.0.0"]}]}`)
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	var all []deps.Dependency
	for i := range 1500 {
		all = append(all, dependency(deps.NPM, "p"+strconv.Itoa(i), "1.0.0"))
	}
	db := Online(server.URL)
	for range 2 {
		findings, _ := db.Check(all)
		if db.Err() != nil || len(findings) != 1 || findings[0].Evidence != "p1200" {
			t.Fatalf("got %+v, %v", findings, db.Err())
		}
	}
	if got := batches.Load(); got != 4 {
		t.Errorf("%d requests, want one refused, two batches and one further page", got)
	}
}

func TestOnlineTakesNoBadAnswerForAClearOne(t *testing.T) {
	for _, answer := range []string{`<html>`, `{}`, `{"results":[{"next_page_token":"again"}]}`, `{"results":[{"vulns":[{"id":"gone"}]}]}`, `{"results":[{"vulns":[{"id":"empty"}]}]}`} {
		mux := http.NewServeMux()
		mux.HandleFunc("GET /v1/vulns/empty", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") })
		mux.HandleFunc("POST /", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, answer) })
		server := httptest.NewServer(mux)
		db := Online(server.URL)
		if _, coverage := db.Check([]deps.Dependency{dependency(deps.NPM, "p", "")}); len(coverage) != 1 || !failure.IsInfrastructure(db.Err()) {
			t.Errorf("%s: got %q, %v", answer, coverage, db.Err())
		}
		server.Close()
	}
}

// buildIndex returns an index of malicious packages p0, p1 and so on.
func buildIndex(t testing.TB, packages int, built time.Time) []byte {
	builder := new(indexBuilder)
	for i := range packages {
		a := advisory{ID: "MAL-2025-" + strconv.Itoa(i), Malicious: true, Ranges: [][]event{{{Introduced: "0"}}}}
		if err := builder.add("npm/p"+strconv.Itoa(i), a); err != nil {
			t.Fatal(err)
		}
	}
	data, err := builder.encode(built)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func install(t testing.TB, data []byte) (stateDir string) {
	stateDir = t.TempDir()
	if err := os.WriteFile(IndexPath(stateDir), data, 0o600); err != nil {
		t.Fatal(err)
	}
	return stateDir
}

func TestOldIndexIsUsedAndSaidToBeOld(t *testing.T) {
	db := Offline(install(t, buildIndex(t, 1, time.Now().Add(-40*24*time.Hour))))
	findings, coverage := db.Check([]deps.Dependency{dependency(deps.NPM, "p0", "")})
	if len(findings) != 1 || !strings.Contains(strings.Join(coverage, ""), "40 days old") {
		t.Errorf("got %+v, %q", findings, coverage)
	}
}

func TestDamagedIndexIsAFailure(t *testing.T) {
	whole := buildIndex(t, 1, time.Now())
	flipped := func(i int) []byte { return append(append(whole[:i:i], ^whole[i]), whole[i+1:]...) }
	for i, data := range [][]byte{nil, whole[:len(whole)-1], flipped(0), flipped(len(indexMagic)), flipped(100), flipped(len(whole) - 20)} {
		db := Offline(install(t, data))
		db.Check([]deps.Dependency{dependency(deps.NPM, "p0", "")})
		if err := db.Err(); err == nil || !strings.Contains(err.Error(), "assay update") {
			t.Errorf("damage %d: got %v", i, err)
		}
	}
}

// BenchmarkColdLookup opens a large index and looks up ten packages.
func BenchmarkColdLookup(b *testing.B) {
	data := buildIndex(b, 300_000, time.Now())
	stateDir := install(b, data)
	var ten []deps.Dependency
	for i := range 10 {
		ten = append(ten, dependency(deps.NPM, "p"+strconv.Itoa(i), ""))
	}
	for b.Loop() {
		Offline(stateDir).Check(ten)
	}
	b.ReportMetric(float64(len(data))/1e6, "MB")
}
