// Package forge connects a check to GitHub and GitLab: which change a job is
// about, who vouches for it, and how the result is shown there.
package forge

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
)

// Change says which commits a job compares. The zero value is the whole repository.
type Change struct {
	// Number is that of the pull or merge request, or 0 if there is none.
	Number int
	// Proposed says that the change is not merged yet, so the base's rules judge it.
	Proposed bool
	// Vouched says that only someone with write access can have started the job.
	Vouched bool
	// Head is the last commit of a request. The checkout may be a merge of it.
	Head string
	// Base is a commit, or a ref to fetch from Remote.
	Base, Remote string
	// Local says that Base is a name in this clone, so nothing is fetched.
	Local bool
	// ForkPoint is where Head left Base, if the forge says.
	ForkPoint string
}

// Forge is the service that runs the job.
type Forge interface {
	Change() Change
	// Trusted reports whether the request's author has write access, or a
	// reviewer who has it approved Head.
	Trusted(ctx context.Context) (bool, error)
	// Comments returns the discussion of the request, or of an issue if that is not 0.
	Comments(issue int) *Thread
}

// Detect returns the forge that the environment describes, or nil outside CI.
func Detect() (Forge, error) {
	switch {
	case os.Getenv("GITHUB_ACTIONS") == "true":
		return newGitHub()
	case os.Getenv("GITLAB_CI") == "true":
		return newGitLab()
	}
	return nil, nil
}

// pushedOnto is the commit before a push, which is all zeros for a new branch.
func pushedOnto(commit string) string {
	if strings.Trim(commit, "0") == "" {
		return ""
	}
	return commit
}

// Thread is the comments of one request or issue.
type Thread struct {
	// Limit is the most bytes that one comment may have.
	Limit int

	api *api
	// list and edit are paths. A comment's id follows edit.
	list, edit, editMethod string
}

type account struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
	Type  string `json:"type"`
}

// comment has the fields of a GitHub comment and of a GitLab note.
type comment struct {
	ID     int64   `json:"id"`
	Body   string  `json:"body"`
	User   account `json:"user"`
	Author account `json:"author"`
}

type commentBody struct {
	Body string `json:"body"`
}

// Post adds a comment.
func (t *Thread) Post(ctx context.Context, body string) error {
	return t.api.send(ctx, "POST", t.list, commentBody{body})
}

// Update rewrites the job's own comment that starts with marker. If there is
// none it adds one, unless onlyExisting is set.
func (t *Thread) Update(ctx context.Context, marker, body string, onlyExisting bool) error {
	// The token of a GitHub workflow or app may not ask who it is. It writes as a bot.
	self, err := get[account](ctx, t.api, "/user")
	if err != nil && !errors.Is(err, ErrDenied) {
		return err
	}
	body = marker + "\n" + body
	for c, err := range list[comment](ctx, t.api, t.list) {
		if err != nil {
			return err
		}
		own := self.ID == 0 && c.User.Type == "Bot" || self.ID != 0 && (c.User.ID == self.ID || c.Author.ID == self.ID)
		switch {
		case !own || !strings.HasPrefix(c.Body, marker):
		case strings.TrimSpace(c.Body) == strings.TrimSpace(body):
			return nil
		default:
			return t.api.send(ctx, t.editMethod, fmt.Sprintf("%s/%d", t.edit, c.ID), commentBody{body})
		}
	}
	if onlyExisting {
		return nil
	}
	return t.Post(ctx, body)
}
