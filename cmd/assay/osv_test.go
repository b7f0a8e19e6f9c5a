package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestOSV serves each script's records/ folder as both OSV's export and its API.
func TestOSV(t *testing.T) {
	runScripts(t, "osv", testscript.Params{Setup: func(env *testscript.Env) error {
		server := httptest.NewServer(fakeOSV(filepath.Join(env.WorkDir, "records")))
		env.Defer(server.Close)
		env.Setenv("ASSAY_OSV_API", server.URL)
		env.Setenv("ASSAY_OSV_EXPORT", server.URL)
		return nil
	}})
}

func fakeOSV(records string) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{ecosystem}/all.zip", func(w http.ResponseWriter, _ *http.Request) {
		export := zip.NewWriter(w)
		defer export.Close()
		_ = export.AddFS(os.DirFS(records)) // the client notices a short export
	})
	mux.HandleFunc("GET /v1/vulns/{id}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, filepath.Join(records, r.PathValue("id")+".json"))
	})
	mux.HandleFunc("POST /v1/querybatch", func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Queries []struct{ Package struct{ Name string } }
		}
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		files, _ := filepath.Glob(filepath.Join(records, "*.json"))
		var results []string
		for _, q := range request.Queries {
			var vulns []string
			for _, file := range files {
				if data, _ := os.ReadFile(file); bytes.Contains(data, fmt.Appendf(nil, `"name": %q`, q.Package.Name)) {
					vulns = append(vulns, fmt.Sprintf(`{"id":%q}`, strings.TrimSuffix(filepath.Base(file), ".json")))
				}
			}
			results = append(results, `{"vulns":[`+strings.Join(vulns, ",")+`]}`)
		}
		fmt.Fprintf(w, `{"results":[%s]}`, strings.Join(results, ","))
	})
	return mux
}
