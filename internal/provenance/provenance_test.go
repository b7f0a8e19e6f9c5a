package provenance

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"testing"

	"github.com/sigstore/sigstore-go/pkg/testing/data"

	"assay/internal/evidence"
	"assay/internal/policy"
	"assay/internal/skill"
	"assay/internal/store"
)

const actions = "https://token.actions.githubusercontent.com"

// publicBundle returns a keyless signature from Sigstore's public services, which sigstore-go ships for tests.
func publicBundle(t *testing.T) []byte {
	encoded, err := data.Bundle(t, "sigstore.js@2.0.0-provenance.sigstore.json").MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func trusting(t testing.TB, signers ...policy.Signer) *Trust {
	trust, err := Load(signers)
	if err != nil {
		t.Fatal(err)
	}
	return trust
}

func TestKeylessSignerAgainstTheBuiltInRoot(t *testing.T) {
	right := policy.Signer{Name: "Sigstore", Issuer: actions, Identity: "https://github.com/sigstore/sigstore-js/*"}
	for name, c := range map[string]struct {
		change func(*policy.Signer, *signature)
		passes bool
	}{
		"as signed":        {func(*policy.Signer, *signature) {}, true},
		"another identity": {func(by *policy.Signer, _ *signature) { by.Identity = "https://github.com/sigstore/sigstore/*" }, false},
		"only a prefix":    {func(by *policy.Signer, _ *signature) { by.Identity = "https://github.com/sigstore/sigstore-js" }, false},
		"another issuer":   {func(by *policy.Signer, _ *signature) { by.Issuer = "https://gitlab.com" }, false},
		"not logged":       {func(_ *policy.Signer, s *signature) { s.bundle.VerificationMaterial.TlogEntries = nil }, false},
		"changed":          {func(_ *policy.Signer, s *signature) { s.bundle.GetDsseEnvelope().Payload[40]++ }, false},
	} {
		s, err := parseSignature(publicBundle(t))
		if err != nil {
			t.Fatal(err)
		}
		by := right
		c.change(&by, s)
		who, err := trusting(t, by).authenticate(s, nil)
		if (err == nil) != c.passes || c.passes && who.repository != "https://github.com/sigstore/sigstore-js" {
			t.Errorf("%s: got %+v, %v", name, who, err)
		}
	}
	if result := trusting(t, right).Release(publicBundle(t), make([]byte, sha256.Size)); result.Verified {
		t.Error("a true signature of another archive was accepted")
	}
}

func TestPackslipMustBeFromItsOwnRepository(t *testing.T) {
	digest := make([]byte, sha256.Size)
	s := statement{PredicateType: predicatePackslip, Subject: make([]subject, 1)}
	s.Subject[0].Digest.SHA256, s.packslip.Identity.Issuer = hex.EncodeToString(digest), actions
	for project, passes := range map[string]bool{"github.com/Acme/tool": true, "github.com/acme/tool/cli": true, "github.com/acme/tools": false, "github.com/other/tool": false} {
		s.packslip.Project = project
		if err := s.coversRelease(digest, identity{"Acme", actions, "https://github.com/acme/tool"}); (err == nil) != passes {
			t.Errorf("%s: got %v", project, err)
		}
	}
}

func TestStoredReleaseLastsOnlyAsLongAsItsSigners(t *testing.T) {
	records, b := store.Store{Dir: t.TempDir()}, skill.New("s", []skill.File{skill.NewFile("SKILL.md", nil)}, nil)
	before := policy.Signer{Name: "Acme", Issuer: actions, Identity: "a"}
	after := policy.Signer{Name: "Acme", Issuer: actions, Identity: "b"}
	if err := store.Provenances.Put(records, b.Hash, trusting(t, before).Key(), evidence.Provenance{Verified: true}); err != nil {
		t.Fatal(err)
	}
	for by, want := range map[policy.Signer]bool{before: true, after: false} {
		if result, err := Establish(b, []policy.Signer{by}, records); err != nil || result.Verified != want {
			t.Errorf("%s: got %+v, %v", by.Identity, result, err)
		}
	}
}

func FuzzSignature(f *testing.F) {
	f.Add(`{"verificationMaterial":{"publicKey":{}},"dsseEnvelope":{"payloadType":"application/vnd.in-toto+json","payload":"e30=","signatures":[{}]}}`)
	f.Add(`{"verificationMaterial":{"x509CertificateChain":{"certificates":[]}},"messageSignature":{}}`)
	trust := trusting(f, policy.Signer{Name: "Acme", Issuer: actions, Identity: "a"})
	f.Fuzz(func(t *testing.T, text string) {
		b := skill.New("s", []skill.File{skill.NewFile("skill.oms.sig", []byte(text))}, nil)
		for _, result := range []evidence.Provenance{trust.Skill(b, nil), trust.Release([]byte(text), nil)} {
			if result.Verified || strings.Join(result.Problems, "") == "" {
				t.Errorf("got %+v", result)
			}
		}
	})
}
