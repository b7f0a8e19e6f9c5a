package source

import "testing"

func TestParseGitTarget(t *testing.T) {
	const repo = "https://forge.invalid/o/r"
	for target, want := range map[string]gitTarget{
		repo + ".git/":                          {repo + ".git", repo + ".git", ""},
		repo + "#v1/a":                          {repo, repo + "#v1/a", "v1/a"},
		repo + "/tree/main/a%20b?tab=x#readme":  {repo, repo + "/tree/main/a%20b", "main/a b"},
		repo + "/blob/main/a/skill.md":          {repo, repo + "/tree/main/a", "main/a"},
		repo + "/sub/-/tree/main":               {repo + "/sub", repo + "/sub/-/tree/main", "main"},
		"https://me:password@forge.invalid/o/r": {"https://me:password@forge.invalid/o/r", repo, ""},
		"git@forge.invalid:o/r.git#v1":          {"git@forge.invalid:o/r.git", "git@forge.invalid:o/r.git#v1", "v1"},
	} {
		if got, err := parseGitTarget(target); err != nil || got != want || !isURL(target) {
			t.Errorf("%s: got %+v, %v; want %+v", target, got, err, want)
		}
	}
}
