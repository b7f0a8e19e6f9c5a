package policy

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestAMistakeNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"\npermitt: {}":                                        `:2: unknown key "permitt" in the policy; did you mean "permit"?`,
		"permit:\n  filesystem:\n    reed: []":                 `:3: unknown key "reed" in filesystem; did you mean "read"?`,
		"deny: {}\ndeny: {}":                                   `:2: "deny" appears twice`,
		"deny: {}\n---\npermit: {}":                            `:3: a second YAML document`,
		"deny: [a]":                                            `:1: deny must be a mapping`,
		"deny:\n  filesystem: {read: [${home}/x]}":             `:2: not valid YAML`,
		"deny:\n  filesystem:\n    read:\n    - ~/.ssh/**":     `:4: "~/.ssh/**" in filesystem.read must start with ${workspace}, ${skill}, ${home} or /; did you mean '${home}/.ssh/**'?`,
		"deny: {filesystem: {read: ['${workspace}/a/']}}":      `write '${workspace}/a/**'`,
		"deny: {filesystem: {read: ['${workspace}/../a']}}":    `must not contain ..`,
		"deny: {filesystem: {read: ['/a//b']}}":                `did you mean '/a/b'?`,
		"deny: {filesystem: {read: ['/a[']}}":                  `not a valid glob`,
		"deny: {filesystem: {read: ['${worksapce}/a']}}":       `must start with`,
		"deny: {network: {connect: [example.com]}}":            `did you mean 'example.com:443'?`,
		"deny: {network: {connect: ['http://example.com/a']}}": `did you mean 'example.com:80'?`,
		"deny: {network: {connect: ['a*.com:1']}}":             `needs a host name`,
		"deny: {network: {listen: [70000]}}":                   `needs a port`,
		"deny: {process: {spawn: [git push]}}":                 `no arguments`,
		"deny: {secrets: {use: [$A]}}":                         `a variable's name`,
		"require: [signatures]":                                `did you mean "signature"?`,
		"review-counts: perhaps":                               `true or false`,
		"signers:\n- name: a\n  kee: b":                        `:3: unknown key "kee" in a signer; did you mean "key"?`,
		"signers:\n- name: a":                                  `:2: this signer is not usable: give exactly one of`,
	} {
		if _, err := Parse("policy.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestReadManifest(t *testing.T) {
	const body = "process: {spawn: [git]}"
	for _, files := range [][]string{
		{"SKILL.md", "\ufeff---\r\nname: a\r\nrequested-permissions:\r\n  " + body + "\r\n---\r\n"},
		{"permissions.yaml", body},
		{"Permissions.YML", "\n---\nrequested-permissions:\n  process:\n    spawn: git\n"},
	} {
		m, err := ReadManifest(bundle(files...))
		if err != nil || !slices.Equal(m.Requests(), manifest(t, body).Requests()) || len(m.Requests()) != 1 {
			t.Errorf("%q: got %+v, %v", files, m, err)
		}
	}
	for want, files := range map[string][]string{
		`SKILL.md:3: unknown key "requested_permissions"`: {"SKILL.md", "---\nname: a\nrequested_permissions: {}\n---\n"},
		`SKILL.md:4: unknown key "netwrok"`:               {"SKILL.md", "\n---\nrequested-permissions:\n  netwrok: {}\n---\n"},
		`not valid YAML`:                                  {"SKILL.md", "---\nrequested-permissions: {\n---\n"},
		`another manifest in SKILL.md`:                    {"SKILL.md", "---\nrequested-permissions: {}\n---\n", ManifestFile, body},
	} {
		if _, err := ReadManifest(bundle(files...)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", files, err, want)
		}
	}
}

func TestDigest(t *testing.T) {
	base := parse(t, "permit: {process: {spawn: [a, b]}}")
	same := parse(t, "# ours\npermit:\n  process:\n    spawn: [b, a, b]\n")
	if base.Digest() != same.Digest() || base.Digest() != base.Narrow(same).Digest() {
		t.Error("the digest depends on spelling")
	}
	seen := map[string]bool{base.Digest(): true, base.Narrow(parse(t, "permit: {}")).Digest(): true}
	others := []string{"", "permit: {}", "deny: {process: {spawn: [a, b]}}", "secret-hosts: {A: ['a:1']}", "secret-hosts: {A: ['a:2']}"}
	for _, text := range others {
		seen[parse(t, text).Digest()] = true
	}
	if len(seen) != len(others)+2 {
		t.Error("different policies share a digest")
	}
}

func FuzzManifest(f *testing.F) {
	f.Add(everything)
	f.Add("filesystem: &a {read: ['${workspace}/{a,b}/**'], write: *a}\nnetwork: {connect: ['[::1]:80'], listen: [80]}")
	f.Fuzz(func(t *testing.T, text string) {
		m, err := ReadManifest(bundle(ManifestFile, text))
		if err != nil {
			if _, ok := errors.AsType[*SyntaxError](err); !ok {
				t.Fatalf("an error with no line: %v", err)
			}
			return
		}
		again := manifest(t, Block(ManifestKey, m.Requests()))
		if !slices.Equal(again.Requests().Sorted(), m.Requests().Sorted()) {
			t.Fatalf("%v was written and read back as %v", m.Requests(), again.Requests())
		}
	})
}
