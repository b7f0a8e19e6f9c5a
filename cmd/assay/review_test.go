package main

import (
	"cmp"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"assay/internal/model/scripted"
)

// serveModel starts a scripted model for one script, and appends every request to $WORK/sent.
func serveModel(env *testscript.Env, script scripted.Script) {
	var mu sync.Mutex
	server := scripted.Start(cleanup(env.Defer), func(r scripted.Request) scripted.Reply {
		mu.Lock()
		defer mu.Unlock()
		log, err := os.OpenFile(filepath.Join(env.WorkDir, "sent"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		if err == nil {
			defer log.Close()
			_, err = log.WriteString("REQUEST tools=" + strings.Join(r.Tools, ",") + "\n" + r.User + "\n" + strings.Join(r.Results, "\n") + "\n")
		}
		if err != nil {
			return scripted.Fail(http.StatusBadRequest)
		}
		return script(r)
	})
	env.Vars = append(env.Vars, server.Env()...)
}

type cleanup func(func())

func (c cleanup) Cleanup(f func()) { c(f) }

// In these scripts a model answers with the file replies/MODEL/SPECIALIST, or
// SPECIALIST.again on a second look, or "all". With no such file it finds nothing.
func TestReview(t *testing.T) {
	assigned := regexp.MustCompile(`You are the (\S+) specialist`)
	runScripts(t, "review", testscript.Params{Setup: func(env *testscript.Env) error {
		serveModel(env, func(r scripted.Request) scripted.Reply {
			name := "warm-up"
			if found := assigned.FindStringSubmatch(r.User); found != nil {
				name = found[1]
			}
			if strings.Contains(r.User, "This is a second look") {
				name += ".again"
			}
			read := func(name string) string {
				data, _ := os.ReadFile(filepath.Join(env.WorkDir, "replies", r.Model, name))
				return strings.TrimSpace(string(data))
			}
			text := cmp.Or(read(name), read("all"), `{"findings": []}`)
			if text == "DENY" {
				return scripted.Fail(http.StatusUnauthorized)
			}
			return scripted.Reply{Text: text, Refused: text == "REFUSE", Truncated: text == "TRUNCATE"}
		})
		return nil
	}})
}
