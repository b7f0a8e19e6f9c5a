package web

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"assay/internal/evidence"
	"assay/internal/report"
	"assay/internal/skill"
	"assay/internal/source"
	"assay/internal/web/upload"
)

const (
	maxBadges       = 4096
	maxFetches      = 4
	badgeLife       = 5 * time.Minute
	failedBadgeLife = 30 * time.Second
)

// place is what a badge is about.
type place struct{ repo, branch, folder string }

type badge struct {
	status  int
	svg     string
	expires time.Time
}

// badges fetches each place once, however many ask, and remembers the result.
type badges struct {
	*server
	cache   *lru.Cache[place, badge]
	flights singleflight.Group
	fetches chan struct{}
	// name matches a repository or a branch: no part of it starts like an option or "..".
	name *regexp.Regexp
}

func newBadges(s *server) *badges {
	cache, _ := lru.New[place, badge](maxBadges) // fails only for a size below 1
	return &badges{server: s, cache: cache, fetches: make(chan struct{}, maxFetches), name: regexp.MustCompile(`^\.?\w[\w.+-]*(/\.?\w[\w.+-]*)*$`)}
}

func (b *badges) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	at, err := b.parse(r.URL.Query())
	if err != nil {
		sendError(w, err)
		return
	}
	result, cached := b.cache.Get(at)
	if !cached || time.Now().After(result.expires) {
		shared, _, _ := b.flights.Do(fmt.Sprintf("%q", at), func() (any, error) {
			fresh := b.draw(at)
			b.cache.Add(at, fresh)
			return fresh, nil
		})
		result = shared.(badge)
	}
	w.Header().Set("Cache-Control", fmt.Sprintf("max-age=%.0f", max(0, time.Until(result.expires).Seconds())))
	send(w, result.status, "image/svg+xml", []byte(result.svg))
}

func (b *badges) parse(query url.Values) (place, error) {
	at := place{strings.TrimSuffix(query.Get("repo"), ".git"), query.Get("branch"), strings.TrimPrefix(strings.Trim(query.Get("path"), "/"), "./")}
	const maxLength = 500
	switch {
	case b.Forge == nil:
		return at, statusError{http.StatusNotFound, errors.New("badges are off; start the server with --forge")}
	case len(at.repo)+len(at.branch)+len(at.folder) > maxLength:
		return at, fmt.Errorf("repo, branch and path hold more than %d bytes", maxLength)
	case !b.name.MatchString(at.repo) || !strings.Contains(at.repo, "/"):
		return at, errors.New("repo must be OWNER/NAME")
	case at.branch != "" && !b.name.MatchString(at.branch):
		return at, errors.New("branch must be a branch, a tag or a commit")
	case at.folder != "" && !fs.ValidPath(at.folder):
		return at, errors.New("path must be a folder or a SKILL.md in the repository")
	}
	if skill.IsDocument(path.Base(at.folder)) {
		at.folder = path.Dir(at.folder)
	}
	if at.folder == "." {
		at.folder = ""
	}
	return at, nil
}

// draw never quotes an error, which may name the forge's credentials.
func (b *badges) draw(at place) badge {
	r, err := b.assess(at)
	if err == nil {
		return badge{http.StatusOK, report.Badge(r), time.Now().Add(badgeLife)}
	}
	status, why := statusOf(err), "unavailable"
	if status == http.StatusBadRequest {
		status, why = http.StatusNotFound, "not checked"
	}
	return badge{status, report.NoBadge(why), time.Now().Add(failedBadgeLife)}
}

func (b *badges) assess(at place) (evidence.Report, error) {
	// Others may be waiting for this result, so one client's leaving does not end it.
	ctx, cancel := b.withTimeout(context.Background())
	defer cancel()
	remote := source.Remote{URL: b.Forge.JoinPath(at.repo + ".git"), Ref: at.branch, Folder: at.folder, MaxBytes: b.MaxUpload * upload.Expansion}
	return within(ctx, b.fetches, func() (evidence.Report, error) {
		refs, err := remote.Find(ctx)
		if err != nil {
			return evidence.Report{}, err
		}
		return within(ctx, b.workers, func() (evidence.Report, error) { return b.Checker.Check(ctx, refs) })
	})
}
