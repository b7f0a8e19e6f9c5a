package provenance

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"assay/internal/skill"
)

const (
	predicateOMS      = "https://model_signing/signature/v1.0"
	predicatePackslip = "https://packslip.dev/release/v1"
)

// statement is an in-toto statement. Its predicate is read only for the types that Assay knows.
type statement struct {
	Subject       []subject `json:"subject"`
	PredicateType string    `json:"predicateType"`

	oms      omsPredicate
	packslip packslipPredicate
}

type subject struct {
	Name   string `json:"name"`
	Digest struct {
		SHA256 string `json:"sha256"`
	} `json:"digest"`
}

type omsPredicate struct {
	Serialization struct {
		Method   string `json:"method"`
		HashType string `json:"hash_type"`
	} `json:"serialization"`
	Resources []struct {
		Name   string `json:"name"`
		Digest string `json:"digest"`
	} `json:"resources"`
}

type packslipPredicate struct {
	Project  string `json:"project"`
	Identity struct {
		Issuer string `json:"issuer"`
	} `json:"identity"`
}

// files returns the files that the statement lists, with only their paths and digests.
func (s *statement) files() (files []skill.File, err error) {
	add := func(name, hexDigest string) {
		digest, decodeErr := hex.DecodeString(hexDigest)
		if decodeErr != nil || len(digest) != sha256.Size {
			err = fmt.Errorf("the signature gives no SHA-256 digest for %s", name)
			return
		}
		files = append(files, skill.File{Path: path.Clean(name), Digest: [sha256.Size]byte(digest)})
	}
	if s.PredicateType != predicateOMS {
		for _, subject := range s.Subject {
			add(subject.Name, subject.Digest.SHA256)
		}
		return files, err
	}
	if how := s.oms.Serialization; how.Method != "files" || how.HashType != "sha256" {
		return nil, fmt.Errorf("it was signed with method %q and hash %q; only whole files with sha256 can be verified", how.Method, how.HashType)
	}
	for _, resource := range s.oms.Resources {
		add(resource.Name, resource.Digest)
	}
	var digests []byte
	for _, file := range files {
		digests = append(digests, file.Digest[:]...)
	}
	if whole := sha256.Sum256(digests); err == nil && !s.names(whole[:]) {
		err = errors.New("the signature's list of files does not match its own digest")
	}
	return files, err
}

func (s *statement) names(digest []byte) bool {
	return slices.ContainsFunc(s.Subject, func(subject subject) bool {
		return strings.EqualFold(subject.Digest.SHA256, hex.EncodeToString(digest))
	})
}

// coversRelease checks that the statement is about an archive, and that a
// packslip claims no project but its signer's.
func (s *statement) coversRelease(digest []byte, by identity) error {
	if !s.names(digest) {
		return errors.New("the archive is not among those that were signed, or has changed since")
	}
	if s.PredicateType != predicatePackslip || by.issuer == "" {
		return nil
	}
	if claimed := s.packslip.Identity.Issuer; claimed != by.issuer {
		return fmt.Errorf("the packslip names the issuer %q, but its certificate is from %s", claimed, by.issuer)
	}
	project := strings.ToLower("https://" + s.packslip.Project + "/")
	onForge := strings.HasPrefix(project, "https://github.com/") || strings.HasPrefix(project, "https://gitlab.com/")
	if onForge && (by.repository == "" || !strings.HasPrefix(project, strings.ToLower(by.repository)+"/")) {
		return fmt.Errorf("the packslip is for %s, but was not signed by a workflow of that repository", s.packslip.Project)
	}
	return nil
}
