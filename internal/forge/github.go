package forge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
)

const gitHubCommentLimit = 65536

// GitHub is a job of GitHub Actions.
type GitHub struct {
	api    api
	repo   string
	change Change
	author string
}

type gitHubEvent struct {
	PullRequest struct {
		Number     int
		User       account
		Base, Head struct{ SHA string }
	} `json:"pull_request"`
	MergeGroup struct {
		BaseSHA string `json:"base_sha"`
	} `json:"merge_group"`
	Before string
}

func newGitHub() (Forge, error) {
	var event gitHubEvent
	data, err := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH"))
	if err == nil {
		err = json.Unmarshal(data, &event)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the event in GITHUB_EVENT_PATH: %w", err)
	}
	request := event.PullRequest
	g := &GitHub{
		api:  api{os.Getenv("GITHUB_API_URL"), os.Getenv("GITHUB_TOKEN"), "GITHUB_TOKEN"},
		repo: "/repos/" + os.Getenv("GITHUB_REPOSITORY"), author: request.User.Login,
	}
	switch {
	case request.Number != 0:
		g.change = Change{Number: request.Number, Proposed: true, Head: request.Head.SHA, Base: request.Base.SHA}
	case event.MergeGroup.BaseSHA != "":
		g.change = Change{Proposed: true, Vouched: true, Base: event.MergeGroup.BaseSHA}
	default:
		g.change.Base = pushedOnto(event.Before)
	}
	return g, nil
}

// Change implements Forge.
func (g *GitHub) Change() Change { return g.change }

// Trusted implements Forge.
func (g *GitHub) Trusted(ctx context.Context) (bool, error) {
	if writes, err := g.writes(ctx, g.author); writes || err != nil {
		return writes, err
	}
	type review struct {
		User   account
		State  string
		Commit string `json:"commit_id"`
	}
	// Reviews come oldest first, and one that only comments changes nothing.
	approves := map[string]bool{}
	for r, err := range list[review](ctx, &g.api, fmt.Sprintf("%s/pulls/%d/reviews", g.repo, g.change.Number)) {
		if err != nil {
			return false, err
		}
		if r.State != "COMMENTED" && r.State != "PENDING" {
			approves[r.User.Login] = r.State == "APPROVED" && r.Commit == g.change.Head
		}
	}
	for _, login := range slices.Sorted(maps.Keys(approves)) {
		if approves[login] {
			if writes, err := g.writes(ctx, login); writes || err != nil {
				return writes, err
			}
		}
	}
	return false, nil
}

// writes asks the API, since an event's author_association says MEMBER of one who may only read.
func (g *GitHub) writes(ctx context.Context, login string) (bool, error) {
	access, err := get[struct{ Permission string }](ctx, &g.api, g.repo+"/collaborators/"+url.PathEscape(login)+"/permission")
	if errors.Is(err, errNotFound) {
		return false, nil
	}
	// The maintain role is given as write, and triage as read.
	return access.Permission == "admin" || access.Permission == "write", err
}

// Comments implements Forge.
func (g *GitHub) Comments(issue int) *Thread {
	return &Thread{gitHubCommentLimit, &g.api, fmt.Sprintf("%s/issues/%d/comments", g.repo, cmp.Or(issue, g.change.Number)), g.repo + "/issues/comments", "PATCH"}
}
