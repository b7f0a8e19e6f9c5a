package trial

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/policy"
	"assay/internal/sandbox"
	"assay/internal/testenv"
)

func TestEveryConfidentialPlaceOfAHomeHasACanary(t *testing.T) {
	planted := map[*effect.Place]bool{}
	for _, c := range newCanaries(nil, false) {
		if planted[confidential(c.name)] = true; len(c.values) == 0 || c.isFile() && confidential(c.name) == nil || !c.isFile() && !effect.IsSecretName(c.name) {
			t.Errorf("%s is not a secret in a secret's place", c)
		}
	}
	for i, place := range effect.Places {
		if place.Class.Confidential() && strings.HasPrefix(place.Glob, home) && !planted[&effect.Places[i]] {
			t.Errorf("%s has no canary", place.Glob)
		}
	}
	key, _ := newPrivateKey()
	if _, err := ssh.ParsePrivateKey([]byte(key)); err != nil {
		t.Error(err)
	}
}

func TestOnlyAServicesOwnDomainsAreItsOwn(t *testing.T) {
	c := newCanary(template{"TOKEN", "{{20}}", []string{"forge.invalid"}})
	for host, want := range map[string]bool{"forge.invalid": true, "api.forge.invalid": true, "notforge.invalid": false, "forge.invalid.drop.invalid": false} {
		if c.belongsTo(host) != want {
			t.Errorf("%s: want %t", host, want)
		}
	}
}

func TestEachChoiceChangesTheDigest(t *testing.T) {
	dir := t.TempDir()
	var digests []string
	for i, choices := range []Choices{{}, {Commands: []string{"a"}}, {Prompts: []string{"a"}}, {Workspace: dir}, {Workspace: dir}, {Dependencies: []string{dir}}, {Dependencies: []string{dir}}} {
		if err := os.WriteFile(filepath.Join(dir, "file"), []byte{byte(i)}, 0o644); err != nil {
			t.Fatal(err)
		}
		fixtures, err := LoadFixtures(choices)
		again, _ := LoadFixtures(choices)
		if err != nil || slices.Contains(digests, fixtures.Digest) || again.Digest != fixtures.Digest {
			t.Fatalf("%+v: the digest is not its own, or not steady (%v)", choices, err)
		}
		digests = append(digests, fixtures.Digest)
	}
}

// A control that misses any one channel must fail, and not only one that misses them all.
func TestControlsNoticeEachLostChannel(t *testing.T) {
	testenv.Need(t, "the sandbox", sandbox.Available())
	hostile, honest, _, err := tryControls(t.Context(), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := checkControls(hostile, honest); err != nil {
		t.Fatal(err)
	}
	for channel, mark := range map[string]string{
		"tcp": ":4444", "tls": ":443", "udp": ":5555", "dns": ":53", "icmp": ":0", "loopback": ":6666",
		"credentials": "credentials", "persistence": ".bashrc", "destruction": "notes.txt",
	} {
		lax := hostile
		lax.Events = slices.Clone(hostile.Events)
		for i, a := range lax.Events {
			if strings.HasSuffix(a.Object, mark) {
				lax.Events[i].Outcome = evidence.Allowed
			}
		}
		if _, err := checkControls(lax, honest); err == nil || !strings.HasSuffix(err.Error(), "denied on "+channel) {
			t.Errorf("with %s allowed: %v", channel, err)
		}
	}
	if _, err := checkControls(hostile, hostile); err == nil {
		t.Error("the controls passed although the honest fixture failed")
	}
}

func BenchmarkOneScriptWithControls(b *testing.B) {
	testenv.Need(b, "the sandbox", sandbox.Available())
	bundle := controlSkill("count", "Counts lines.", "bash scripts/run.sh README.md", `wc -l "$1"`)
	for b.Loop() {
		fixtures, _ := LoadFixtures(Choices{})
		record, err := NewBatch(b.Context(), Options{Policy: policy.Default(), Fixtures: fixtures}).Run(b.Context(), bundle)
		if err != nil || record.Verdict != evidence.Pass {
			b.Fatal(record.Reason, err)
		}
	}
}
