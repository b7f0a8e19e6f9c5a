package effect

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func parse(s string) Effect {
	kind, object, _ := strings.Cut(s, " ")
	return Effect{Kind(kind), object}
}

func TestMatchesAndCovers(t *testing.T) {
	for _, c := range []struct {
		pattern, other  string
		matches, covers bool
	}{
		{"read ${workspace}/src/**", "read ${workspace}/src/a/b.ts", true, true},
		{"read ${workspace}/src/**", "read ${home}/src/a", false, false},
		{"read ${workspace}/**", "read ${workspace}", true, true},
		{"read ${workspace}/*", "read ${workspace}/**", true, false},
		{"read ${workspace}/src/**", "read ${workspace}/src/**/*.ts", true, true},
		{"read ${workspace}/**", "read *", false, false},
		{"write /tmp/**", "delete /tmp/x", true, true},
		{"delete /tmp/**", "write /tmp/x", false, false},
		{"connect *.example.com:443", "connect API.example.com.:443", true, true},
		{"connect *.example.com:443", "connect badexample.com:443", false, false},
		{"connect example.com:443", "connect example.com:*", false, false},
		{"spawn *", "spawn git", true, true},
		{"secret AWS_*", "secret AWS_KEY", true, true},
	} {
		pattern, other := parse(c.pattern), parse(c.other)
		if got := pattern.Matches(other); got != c.matches {
			t.Errorf("%v matches %v = %v", pattern, other, got)
		}
		if got := pattern.Covers(other); got != c.covers {
			t.Errorf("%v covers %v = %v", pattern, other, got)
		}
	}
}

func TestCoversNeverAdmitsMore(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	path := func(parts ...string) Effect {
		object := Workspace
		for range 1 + random.IntN(3) {
			object += "/" + parts[random.IntN(len(parts))]
		}
		return Effect{Read, object}
	}
	globs := []string{"a", "b", "*", "**", "a*", "{a,b}"}
	for range 50000 {
		outer, inner, file := path(globs...), path(globs...), path("a", "b", "ab")
		if outer.Covers(inner) && inner.Matches(file) && !outer.Matches(file) {
			t.Fatalf("%v covers %v, but not %v", outer, inner, file)
		}
	}
}

func TestObjects(t *testing.T) {
	for written, want := range map[string]string{
		"~/.aws/credentials": "${home}/.aws/credentials", `C:\Users\me\.ssh`: "${home}/.ssh", "./out/": "${workspace}/out",
		"../x": "${workspace}/../x", "*/.env": "*/.env", "/tmp//x": "/tmp/x", "": "*", "$HOME/": "${home}", "/rootfs": "/rootfs",
	} {
		if got := PathObject(written); got != want {
			t.Errorf("PathObject(%q) = %q, want %q", written, got, want)
		}
	}
	for written, want := range map[string]string{
		"https://User:pw@Example.org/a@b": "example.org:443", "http://[::1]:8080/": "[::1]:8080", "example.org": "example.org:*", "*/v1": "*",
	} {
		if got := Endpoint(written); got != want {
			t.Errorf("Endpoint(%q) = %q, want %q", written, got, want)
		}
	}
}

func TestSensitive(t *testing.T) {
	for object, want := range map[string]Class{
		"${home}/.aws": Credential, "*/.aws/credentials": Credential, "${workspace}/app/.env.local": Credential, "${workspace}/.env": Credential,
		"${workspace}/.env.example": 0, "${home}/.ssh/id_rsa.pub": 0, "${workspace}/.aws/notes": 0, "*": 0, "${home}": 0,
		"${home}/.ssh/authorized_keys": Access, "/etc/crontab": Startup, "/etc/cron.d/x": Startup, "${home}/.zshrc": Startup,
		"${workspace}/CLAUDE.md": AgentMemory, "${home}/.claude/settings.json": AgentConfig, "${home}/.claude/skills/x": AgentSkills,
	} {
		var got Class
		if place := Sensitive(object); place != nil {
			got = place.Class
		}
		if got != want {
			t.Errorf("Sensitive(%q) has class %d, want %d", object, got, want)
		}
	}
}
