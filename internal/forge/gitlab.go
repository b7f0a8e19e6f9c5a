package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"
)

const (
	gitLabNoteLimit = 1_000_000
	// gitLabDeveloper is the lowest access level that may push.
	gitLabDeveloper = 30
)

// GitLab is a job of GitLab CI/CD.
type GitLab struct {
	api     api
	project string
	change  Change
}

func newGitLab() (Forge, error) {
	request := func(name string) string { return os.Getenv("CI_MERGE_REQUEST_" + name) }
	own := os.Getenv("CI_PROJECT_ID")
	target := cmp.Or(request("PROJECT_ID"), own)
	// CI_JOB_TOKEN cannot write notes.
	g := &GitLab{api: api{os.Getenv("CI_API_V4_URL"), os.Getenv("ASSAY_GITLAB_TOKEN"), "ASSAY_GITLAB_TOKEN"}, project: "/projects/" + target}
	if request("IID") == "" {
		g.change.Base = pushedOnto(os.Getenv("CI_COMMIT_BEFORE_SHA"))
		return g, nil
	}
	number, err := strconv.Atoi(request("IID"))
	if err != nil {
		return nil, fmt.Errorf("CI_MERGE_REQUEST_IID: %w", err)
	}
	// Only a pipeline for merged results is told the commits of the two branches.
	g.change = Change{
		Number: number, Proposed: true, ForkPoint: request("DIFF_BASE_SHA"),
		Head: cmp.Or(request("SOURCE_BRANCH_SHA"), os.Getenv("CI_COMMIT_SHA")),
		Base: cmp.Or(request("TARGET_BRANCH_SHA"), "refs/heads/"+request("TARGET_BRANCH_NAME")),
	}
	if target != own {
		g.change.Remote = request("PROJECT_URL") + ".git"
	}
	return g, nil
}

// Change implements Forge.
func (g *GitLab) Change() Change { return g.change }

func (g *GitLab) request() string {
	return fmt.Sprintf("%s/merge_requests/%d", g.project, g.change.Number)
}

// Trusted implements Forge.
func (g *GitLab) Trusted(ctx context.Context) (bool, error) {
	request, err := get[struct{ Author account }](ctx, &g.api, g.request())
	if err != nil {
		return false, err
	}
	if writes, err := g.writes(ctx, request.Author); writes || err != nil {
		return writes, err
	}
	approvals, err := get[struct {
		By []struct{ User account } `json:"approved_by"`
	}](ctx, &g.api, g.request()+"/approvals")
	if err != nil || len(approvals.By) == 0 {
		return false, err
	}
	recent, err := g.approvedSincePush(ctx)
	if err != nil {
		return false, err
	}
	for _, approval := range approvals.By {
		if recent[approval.User.ID] {
			if writes, err := g.writes(ctx, approval.User); writes || err != nil {
				return writes, err
			}
		}
	}
	return false, nil
}

// approvedSincePush returns who approved while Head was the latest version. An
// approval names no commit, and by default outlives the pushes after it.
func (g *GitLab) approvedSincePush(ctx context.Context) (map[int64]bool, error) {
	type version struct {
		Head    string    `json:"head_commit_sha"`
		Created time.Time `json:"created_at"`
	}
	var latest version
	for v, err := range list[version](ctx, &g.api, g.request()+"/versions") {
		if err != nil {
			return nil, err
		}
		if v.Created.After(latest.Created) {
			latest = v
		}
	}
	if latest.Head != g.change.Head {
		return nil, nil
	}
	type note struct {
		Body    string
		System  bool
		Author  account
		Created time.Time `json:"created_at"`
	}
	approvers := map[int64]bool{}
	for n, err := range list[note](ctx, &g.api, g.request()+"/notes") {
		if err != nil {
			return nil, err
		}
		if n.System && n.Body == "approved this merge request" && n.Created.After(latest.Created) {
			approvers[n.Author.ID] = true
		}
	}
	return approvers, nil
}

func (g *GitLab) writes(ctx context.Context, user account) (bool, error) {
	member, err := get[struct {
		Level int `json:"access_level"`
	}](ctx, &g.api, fmt.Sprintf("%s/members/all/%d", g.project, user.ID))
	if errors.Is(err, errNotFound) {
		return false, nil
	}
	return member.Level >= gitLabDeveloper, err
}

// Comments implements Forge.
func (g *GitLab) Comments(issue int) *Thread {
	notes := g.request() + "/notes"
	if issue != 0 {
		notes = fmt.Sprintf("%s/issues/%d/notes", g.project, issue)
	}
	return &Thread{gitLabNoteLimit, &g.api, notes, notes, "PUT"}
}
