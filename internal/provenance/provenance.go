// Package provenance answers who shipped a skill, offline, against the
// identities that the operator trusts.
package provenance

import (
	"cmp"
	"errors"
	"time"

	"assay/internal/evidence"
	"assay/internal/policy"
	"assay/internal/skill"
	"assay/internal/store"
)

// The formats.
const (
	formatOMS      = "openssf-model-signing"
	formatPackslip = "packslip"
	formatSigstore = "sigstore"
)

// signatureNames are the files in a skill's folder that may hold its signature.
var signatureNames = []string{"skill.oms.sig", "model.sig", "skill.sigstore.json"}

// Establish verifies the signature in a skill. Failing that, it takes the
// record of a release that was verified under these very signers.
func Establish(b *skill.Bundle, signers []policy.Signer, records store.Store) (evidence.Provenance, error) {
	trust, err := Load(signers)
	if err != nil {
		return evidence.Provenance{}, err
	}
	result := trust.Skill(b, nil)
	if result.Verified || result.Format != "" || b.Partial {
		return result, nil
	}
	recorded, _, err := store.Provenances.Get(records, b.Hash, trust.Key())
	if recorded.Verified {
		return recorded, nil
	}
	return result, err
}

// Skill verifies a signature that lists a skill's files: the one given, or
// else the one in its folder.
func (t *Trust) Skill(b *skill.Bundle, detached []byte) evidence.Provenance {
	data, own := detached, ""
	for _, name := range signatureNames {
		if file := b.File(name); file != nil && data == nil {
			data = file.Data
		}
		if file := b.File(name); file != nil && string(file.Data) == string(data) {
			own = cmp.Or(own, name)
		}
	}
	if data == nil {
		return conclude(nil, "", errors.New("it is not signed: there is no "+signatureNames[0]))
	}
	s, err := parseSignature(data)
	if err != nil {
		return conclude(&signature{format: formatSigstore}, "", err)
	}
	if s.format == formatPackslip || s.statement == nil {
		return conclude(s, "", errors.New("this signature is for a release archive: name that with --artifact"))
	}
	signer, err := t.authenticate(s, nil)
	if err != nil {
		return conclude(s, "", err)
	}
	signed, err := s.statement.files()
	if err != nil {
		return conclude(s, signer.name, err)
	}
	return conclude(s, signer.name, compare(b, signed, own)...)
}

// Release verifies the signature of an archive, given its SHA-256. The result
// holds for every skill in it; Within extends it to a copy of one.
func (t *Trust) Release(data, digest []byte) evidence.Provenance {
	s, err := parseSignature(data)
	if err != nil {
		return conclude(&signature{format: formatSigstore}, "", err)
	}
	signer, err := t.authenticate(s, digest)
	if err != nil {
		return conclude(s, "", err)
	}
	if s.statement == nil {
		return conclude(s, signer.name) // what was signed is the digest itself
	}
	return conclude(s, signer.name, s.statement.coversRelease(digest, signer))
}

// ListsFiles reports whether a signature is one that only Skill can verify.
func ListsFiles(data []byte) bool {
	s, err := parseSignature(data)
	return err == nil && s.format == formatOMS
}

// Within says whether a skill is one of those that a release shipped.
func Within(release evidence.Provenance, shipped []*skill.Bundle, b *skill.Bundle) evidence.Provenance {
	if !release.Verified {
		return release
	}
	problems := []error{errors.New("the signed archive holds no skill of this name")}
	for _, original := range shipped {
		if original.Hash == b.Hash && !original.Partial && !b.Partial {
			return release
		}
		if original.Name() == b.Name() {
			problems = differences(b, original.Files, "")
		}
	}
	return conclude(&signature{format: release.Format}, release.Signer, problems...)
}

func conclude(s *signature, signer string, problems ...error) evidence.Provenance {
	result := evidence.Provenance{Time: time.Now().UTC(), Signer: signer}
	if s != nil {
		result.Format = s.format
	}
	for _, problem := range problems {
		if problem != nil {
			result.Problems = append(result.Problems, problem.Error())
		}
	}
	result.Verified = signer != "" && len(result.Problems) == 0
	return result
}
