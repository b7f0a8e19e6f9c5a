package source

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"assay/internal/skill"
)

// gitTarget is a git URL, taken apart.
type gitTarget struct {
	// remote is what git is given, and name is the target without its credentials.
	remote, name string
	// place is a ref and then a folder. A ref may hold slashes, so only the
	// remote can say where one ends.
	place string
}

var gitSchemes = []string{"https", "http", "ssh", "git", "file"}

// isURL also knows git's short form for ssh, user@host:path.
func isURL(target string) bool {
	if strings.Contains(target, "://") {
		return true
	}
	login, _, hasPath := strings.Cut(target, ":")
	return hasPath && strings.Index(login, "@") > 0 && !strings.ContainsAny(login, `/\`) && !exists(target)
}

// parseGitTarget reads REMOTE, REMOTE#REF[/FOLDER], and the address of a folder
// or a SKILL.md on GitHub or GitLab.
func parseGitTarget(target string) (gitTarget, error) {
	remote, place, _ := strings.Cut(target, "#")
	t := gitTarget{remote: remote, name: strings.TrimRight(target, "/"), place: place}
	if !strings.Contains(remote, "://") {
		return t, nil
	}
	address, err := url.Parse(remote)
	if err != nil {
		// The error would quote any password in the URL.
		return t, errors.New("the target is not a valid URL")
	}
	if !slices.Contains(gitSchemes, address.Scheme) {
		return t, fmt.Errorf("cannot fetch %s:// URLs; use one of %s", address.Scheme, strings.Join(gitSchemes, ", "))
	}
	if !strings.HasPrefix(address.Scheme, "http") {
		return t, nil
	}
	address.RawQuery, address.Path = "", strings.TrimRight(address.Path, "/")
	shown := *address
	shown.User = nil
	if repository, place, found := splitPagePath(address.Path); found {
		if skill.IsDocument(path.Base(place)) {
			place, shown.Path = path.Dir(place), strings.Replace(path.Dir(shown.Path), "/blob/", "/tree/", 1)
		}
		address.Path, t.place = repository, place
	} else {
		shown.Fragment = t.place
	}
	t.remote, t.name = address.String(), shown.String()
	return t, nil
}

// splitPagePath knows /OWNER/REPO/tree/PLACE and /GROUP/.../REPO/-/tree/PLACE.
func splitPagePath(page string) (repository, place string, found bool) {
	parts := strings.Split(page, "/")
	end, kind := 3, 3
	if dash := slices.Index(parts, "-"); dash > 0 {
		end, kind = dash, dash+1
	}
	if len(parts) <= kind+1 || parts[kind] != "tree" && parts[kind] != "blob" {
		return "", "", false
	}
	return strings.Join(parts[:end], "/"), strings.Join(parts[kind+1:], "/"), true
}
