package policy

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// Signer is an identity whose signatures the operator trusts. It is known in
// one of three ways: by Authority, by Key, or by Issuer and Identity.
type Signer struct {
	// Name is what reports call the signer.
	Name string `json:"name" yaml:"name"`
	// Authority is a PEM file of root certificates.
	Authority string `json:"authority,omitempty" yaml:"authority,omitempty"`
	// Key is a file with a public key, in PEM or in minisign's format.
	Key string `json:"key,omitempty" yaml:"key,omitempty"`
	// Issuer is the OIDC issuer that vouched for a keyless signer.
	Issuer string `json:"issuer,omitempty" yaml:"issuer,omitempty"`
	// Identity is whom the certificate must name. A * stands for any text.
	Identity string `json:"identity,omitempty" yaml:"identity,omitempty"`
	// TrustedRoot is a Sigstore trusted_root.json to use instead of the public one.
	TrustedRoot string `json:"trusted_root,omitempty" yaml:"trusted-root,omitempty"`
	// AllowUnlogged accepts a Sigstore bundle from Key that is in no transparency log.
	AllowUnlogged bool `json:"allow_unlogged,omitempty" yaml:"allow-unlogged,omitempty"`
}

// ResolveSigners validates signers, and makes their files relative to the
// folder of the policy that lists them.
func ResolveSigners(signers []Signer, dir string) error {
	for i := range signers {
		s := &signers[i]
		if err := s.validate(); err != nil {
			return fmt.Errorf("signers, entry %d: %w", i+1, err)
		}
		for _, file := range []*string{&s.Authority, &s.Key, &s.TrustedRoot} {
			if *file != "" && !filepath.IsAbs(*file) {
				*file = filepath.Join(dir, *file)
			}
		}
	}
	return nil
}

func (s *Signer) validate() error {
	ways := 0
	for _, way := range []string{s.Authority, s.Key, s.Issuer} {
		if way != "" {
			ways++
		}
	}
	switch {
	case s.Name == "":
		return errors.New("give it a name for reports to use")
	case ways != 1:
		return errors.New("give exactly one of authority, key and issuer")
	case s.Issuer != "" && strings.Trim(s.Identity, "*") == "":
		return errors.New("anyone can get a certificate from an issuer, so give the identity that you trust")
	case s.Key != "" && s.Identity != "":
		return errors.New("a key names no identity; remove identity")
	case s.AllowUnlogged && s.Key == "":
		return errors.New("allow-unlogged is only for a key")
	case s.TrustedRoot != "" && s.Authority != "":
		return errors.New("trusted-root is only for a key or an issuer")
	}
	return nil
}
