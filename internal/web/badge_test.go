package web

import (
	"crypto/rand"
	"io"
	"net/http"
	"net/http/cgi"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"assay/internal/testenv"
)

func TestBadges(t *testing.T) {
	git, root := testenv.Program(t, "git"), t.TempDir()
	commit := func(repo, branch string, files fstest.MapFS) {
		dir := filepath.Join(root, repo+".git")
		must(t, os.CopyFS(dir, files))
		for _, args := range []string{"init -q", "checkout -qb " + branch, "add .", "-c user.name=test -c user.email=test@example.com commit -qm test"} {
			must(t, exec.Command(git, append([]string{"-C", dir}, strings.Fields(args)...)...).Run())
		}
	}
	commit("acme/skills", "old", fstest.MapFS{"good/SKILL.md": {Data: []byte(harmless)}})
	hidden := leakingFolder()
	hidden[".gitattributes"] = &fstest.MapFile{Data: []byte("*.sh export-ignore\n")}
	commit("acme/skills", "release/2", hidden)
	noise := make([]byte, 5<<20)
	rand.Read(noise)
	commit("acme/large", "main", fstest.MapFS{"SKILL.md": {Data: []byte(harmless)}, "noise": {Data: noise}})

	var fetches, strays atomic.Int64
	elsewhere := start(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strays.Add(1) }))
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Stderr: io.Discard, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}}
	forge := start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the operator's credentials were sent")
		}
		switch repo, _, _ := strings.Cut(r.URL.Path, ".git"); repo {
		case "/acme/moved":
			http.Redirect(w, r, elsewhere.URL+r.URL.RequestURI(), http.StatusFound)
		case "/acme/private":
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
		case "/acme/slow":
			time.Sleep(300 * time.Millisecond)
		default:
			if r.Method == http.MethodGet {
				fetches.Add(1)
			}
			backend.ServeHTTP(w, r)
		}
	}))
	t.Setenv("HOME", root)
	must(t, os.WriteFile(filepath.Join(root, ".netrc"), []byte("machine 127.0.0.1 login test password made-up\n"), 0o600))
	must(t, os.WriteFile(filepath.Join(root, ".gitconfig"), []byte("[http]\nextraHeader = Authorization: made-up\n"), 0o600))

	config := defaults()
	badges := func() func(query string) reply {
		server := start(t, Handler(config))
		return func(query string) reply { return call(server.Client(), "GET", server.URL+"/api/badge?"+query, nil) }
	}
	badges()("repo=acme/skills").expect(t, 404, "--forge")
	config.MaxUpload = 1 << 20
	config.Forge, _ = url.Parse(forge.URL)
	get := badges()

	var clients sync.WaitGroup
	for range 8 {
		clients.Go(func() { get("repo=acme/skills").expect(t, 200, "Do not use") })
	}
	clients.Wait()
	get("repo=acme/skills&path=.").expect(t, 200, "Do not use")
	if fetches.Load() != 1 {
		t.Errorf("%d fetches for one badge", fetches.Load())
	}
	get("repo=acme/skills&branch=old").expect(t, 200, "No security findings")
	get("repo=acme/skills&branch=release/2&path=good/SKILL.md").expect(t, 200, "No security findings")
	for _, query := range []string{"repo=acme/none", "repo=acme/skills&branch=none", "repo=acme/skills&path=none", "repo=acme/private", "repo=acme/large"} {
		get(query).expect(t, 404, "not checked")
	}
	get("repo=acme/moved").expect(t, 502, "unavailable")
	for _, query := range []string{
		"", "repo=acme", "repo=acme/../skills", "repo=" + elsewhere.URL + "/a/b", "repo=@" + elsewhere.Listener.Addr().String() + "/a",
		"repo=acme/skills&branch=--depth=2", "repo=acme/skills&path=../a",
	} {
		get(query).expect(t, 400, "must be")
	}
	if strays.Load() != 0 {
		t.Error("a request left the forge")
	}
	config.Timeout = 100 * time.Millisecond
	badges()("repo=acme/slow").expect(t, 503, "unavailable")
}
