package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/testscript"
)

type forgeUser struct {
	ID    int    `json:"id"`
	Login string `json:"login"`
	Type  string `json:"type"`
}

// forgeUsers are numbered by their place. The first is the job, and the second wrote the request.
var forgeUsers = []string{"job", "author", "maintainer", "visitor"}

func userNamed(login string) forgeUser {
	user := forgeUser{slices.Index(forgeUsers, login) + 1, login, "User"}
	if login == "job" {
		user.Type = "Bot"
	}
	return user
}

type forgeComment struct {
	ID      int       `json:"id"`
	Body    string    `json:"body"`
	User    forgeUser `json:"user,omitzero"`
	Author  forgeUser `json:"author,omitzero"`
	System  bool      `json:"system"`
	Created time.Time `json:"created_at"`
	thread  string
}

type forgeReview struct {
	User   forgeUser `json:"user"`
	State  string    `json:"state"`
	Commit string    `json:"commit_id"`
}

type forgeVersion struct {
	Head    string    `json:"head_commit_sha"`
	Created time.Time `json:"created_at"`
}

// forgeServer is request 7 of one project, as the REST APIs of GitHub and
// GitLab publish it. It keeps the job's comments in the file "comments".
type forgeServer struct {
	sync.Mutex
	file     string
	comments []*forgeComment
	reviews  []forgeReview
	versions []forgeVersion
	access   map[string]string
	// fault is how the next calls go wrong.
	fault string
	clock time.Time
}

func startForge(env *testscript.Env) string {
	s := &forgeServer{file: filepath.Join(env.WorkDir, "comments"), access: map[string]string{"maintainer": "write", "visitor": "read"}}
	s.save()
	server := httptest.NewServer(s.routes())
	env.Defer(server.Close)
	env.Values["forge"] = s
	return server.URL
}

func (s *forgeServer) now() time.Time {
	s.clock = s.clock.Add(time.Minute)
	return s.clock.AddDate(2025, 0, 0)
}

func (s *forgeServer) head() string { return s.versions[0].Head }

func (s *forgeServer) add(thread, login, body string, system bool) *forgeComment {
	c := &forgeComment{ID: len(s.comments) + 1, Body: body, System: system, Created: s.now(), thread: thread}
	if strings.HasPrefix(thread, "/repos") {
		c.User = userNamed(login)
	} else {
		c.Author = userNamed(login)
	}
	s.comments = append(s.comments, c)
	return c
}

func (s *forgeServer) save() {
	var text strings.Builder
	for _, c := range s.comments {
		if c.User.ID+c.Author.ID == 1 {
			fmt.Fprintf(&text, "=== %s\n%s\n", c.thread, c.Body)
		}
	}
	_ = os.WriteFile(s.file, []byte(text.String()), 0o600) // a script fails if it is missing
}

const (
	gitHubThread = "/repos/acme/skills/issues/7/comments"
	gitLabThread = "/projects/42/merge_requests/7/notes"
)

// forgeCommand changes the server's state from a script.
func forgeCommand(ts *testscript.TestScript, _ bool, args []string) {
	s := ts.Value("forge").(*forgeServer)
	s.Lock()
	defer s.Unlock()
	switch args[0] {
	case "access": // LOGIN read|write
		s.access[args[1]] = args[2]
	case "review": // LOGIN STATE
		s.reviews = append(s.reviews, forgeReview{userNamed(args[1]), args[2], s.head()})
		s.add(gitLabThread, args[1], strings.ToLower(args[2])+" this merge request", true)
	case "say": // COUNT TEXT
		count, _ := strconv.Atoi(args[1])
		for range count {
			s.add(gitHubThread, "visitor", args[2], false)
			s.add(gitLabThread, "visitor", args[2], false)
		}
	case "fault":
		s.fault = args[1]
	default:
		ts.Fatalf("unknown: forge %s", args[0])
	}
}

func answer(w http.ResponseWriter, status int, value any) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the client reports a broken answer
}

func refuse(w http.ResponseWriter, status int, message string) {
	answer(w, status, map[string]string{"message": message})
}

func answerPage[T any](w http.ResponseWriter, r *http.Request, items []T) {
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	page, _ := strconv.Atoi(r.FormValue("page"))
	size, page = min(max(size, 20), 100), max(page, 1)
	if more := page*size < len(items); more && strings.HasPrefix(r.URL.Path, "/repos") {
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?page=%d>; rel="next"`, r.Host, r.URL.Path, page+1))
	} else if more {
		w.Header().Set("X-Next-Page", strconv.Itoa(page+1))
	}
	answer(w, http.StatusOK, append([]T{}, items[min((page-1)*size, len(items)):min(page*size, len(items))]...))
}

func (s *forgeServer) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /user", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer ghs_made-up" {
			refuse(w, http.StatusForbidden, "Resource not accessible by integration")
			return
		}
		answer(w, http.StatusOK, userNamed("job"))
	})
	for _, thread := range []string{"/repos/acme/skills/issues/{n}/comments", gitLabThread, "/projects/42/issues/12/notes"} {
		mux.HandleFunc("GET "+thread, func(w http.ResponseWriter, r *http.Request) {
			answerPage(w, r, slices.DeleteFunc(slices.Clone(s.comments), func(c *forgeComment) bool { return c.thread != r.URL.Path }))
		})
		mux.HandleFunc("POST "+thread, s.write)
	}
	mux.HandleFunc("PATCH /repos/acme/skills/issues/comments/{id}", s.write)
	mux.HandleFunc("PUT "+gitLabThread+"/{id}", s.write)
	mux.HandleFunc("GET /repos/acme/skills/pulls/7/reviews", func(w http.ResponseWriter, r *http.Request) { answerPage(w, r, s.reviews) })
	mux.HandleFunc("GET /repos/acme/skills/collaborators/{login}/permission", func(w http.ResponseWriter, r *http.Request) {
		if level, known := s.access[r.PathValue("login")]; known {
			answer(w, http.StatusOK, map[string]string{"permission": level})
			return
		}
		refuse(w, http.StatusNotFound, "Not Found")
	})
	mux.HandleFunc("GET /projects/42/members/all/{id}", func(w http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		if level, known := s.access[forgeUsers[id-1]]; known {
			answer(w, http.StatusOK, map[string]int{"access_level": map[string]int{"read": 20, "write": 30}[level]})
			return
		}
		refuse(w, http.StatusNotFound, "404 Not found")
	})
	mux.HandleFunc("GET /projects/42/merge_requests/7", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, map[string]forgeUser{"author": userNamed("author")})
	})
	mux.HandleFunc("GET /projects/42/merge_requests/7/versions", func(w http.ResponseWriter, r *http.Request) { answerPage(w, r, s.versions) })
	mux.HandleFunc("GET /projects/42/merge_requests/7/approvals", func(w http.ResponseWriter, _ *http.Request) {
		approvals := slices.DeleteFunc(slices.Clone(s.reviews), func(r forgeReview) bool { return r.State != "APPROVED" })
		answer(w, http.StatusOK, map[string][]forgeReview{"approved_by": approvals})
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Lock()
		defer s.Unlock()
		if !s.refuses(w, r) {
			mux.ServeHTTP(w, r)
		}
	})
}

func (s *forgeServer) refuses(w http.ResponseWriter, r *http.Request) bool {
	switch writes := r.Method != http.MethodGet; {
	case !strings.HasSuffix(r.Header.Get("Authorization"), "made-up"):
		refuse(w, http.StatusUnauthorized, "Bad credentials")
	case s.fault == "read-only" && writes:
		refuse(w, http.StatusForbidden, "Resource not accessible by integration")
	case (s.fault == "403-once" || s.fault == "429-once") && writes:
		status, _ := strconv.Atoi(s.fault[:3])
		s.fault = ""
		w.Header().Set("Retry-After", "0")
		refuse(w, status, "You have exceeded a secondary rate limit")
	case s.fault == "used-up":
		w.Header().Set("X-RateLimit-Remaining", "0")
		w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10))
		refuse(w, http.StatusForbidden, "API rate limit exceeded")
	default:
		return false
	}
	return true
}

func (s *forgeServer) write(w http.ResponseWriter, r *http.Request) {
	var sent struct{ Body string }
	limit := 1_000_000
	if strings.HasPrefix(r.URL.Path, "/repos") {
		limit = 65536
	}
	if err := json.NewDecoder(r.Body).Decode(&sent); err != nil || utf8.RuneCountInString(sent.Body) > limit {
		refuse(w, http.StatusUnprocessableEntity, "Body is too long")
		return
	}
	defer s.save()
	if id, _ := strconv.Atoi(r.PathValue("id")); id != 0 {
		s.comments[id-1].Body = sent.Body
		answer(w, http.StatusOK, s.comments[id-1])
	} else if c := s.add(r.URL.Path, "job", sent.Body, false); s.fault == "lost-answer" {
		refuse(w, http.StatusBadGateway, "Bad Gateway")
	} else {
		answer(w, http.StatusCreated, c)
	}
}
