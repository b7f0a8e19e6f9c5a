package provenance

import (
	"crypto"
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore/pkg/cryptoutils"

	"assay/internal/policy"
	"assay/internal/textfile"
)

// Trust is the operator's signers, with their keys read. It is safe for concurrent use.
type Trust struct {
	signers []signer
	key     string
}

type signer struct {
	policy.Signer
	authority *x509.CertPool
	key       crypto.PublicKey
	services  *root.TrustedRoot
}

// identity is who made a signature. Only a keyless signer has an issuer and a repository.
type identity struct{ name, issuer, repository string }

// Load reads the signers' files.
func Load(signers []policy.Signer) (*Trust, error) {
	t := new(Trust)
	sum := sha256.New()
	for _, configured := range signers {
		s := signer{Signer: configured}
		if err := s.load(sum); err != nil {
			return nil, fmt.Errorf("the policy's signer %q: %w", s.Name, err)
		}
		t.signers = append(t.signers, s)
	}
	t.key = fmt.Sprintf("%x", sum.Sum(nil))
	return t, nil
}

// Key changes with any signer or key, so that a stored result does not outlive the trust behind it.
func (t *Trust) Key() string { return t.key }

// load also writes all that identifies the signer to fingerprint.
func (s *signer) load(fingerprint io.Writer) (err error) {
	var texts [3]string
	for i, file := range []string{s.Authority, s.Key, s.TrustedRoot} {
		if file == "" {
			continue
		}
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		texts[i] = textfile.Decode(data)
	}
	authority, key, services := texts[0], texts[1], texts[2]
	fmt.Fprintf(fingerprint, "%q %q %q %t %q\n", s.Name, s.Issuer, s.Identity, s.AllowUnlogged, texts)
	if s.Authority != "" {
		if s.authority = x509.NewCertPool(); !s.authority.AppendCertsFromPEM([]byte(authority)) {
			return fmt.Errorf("%s holds no PEM certificate", s.Authority)
		}
		return nil
	}
	if s.Key != "" {
		if s.key, err = parseKey(key); err != nil {
			return fmt.Errorf("%s holds no public key in PEM or minisign's format: %w", s.Key, err)
		}
	}
	if s.TrustedRoot == "" {
		services = publicTrustedRoot
	}
	if s.services, err = root.NewTrustedRootFromJSON([]byte(services)); err != nil {
		return fmt.Errorf("%s is not a Sigstore trusted root: %w", s.TrustedRoot, err)
	}
	return nil
}

func parseKey(text string) (crypto.PublicKey, error) {
	if strings.Contains(text, "-----BEGIN") {
		return cryptoutils.UnmarshalPEMToPublicKey([]byte(text))
	}
	// Minisign's last line is "Ed", an eight-byte id and the key.
	const keyStart = 10
	text = strings.TrimSpace(text)
	raw, err := base64.StdEncoding.DecodeString(text[strings.LastIndexByte(text, '\n')+1:])
	if err != nil || len(raw) != keyStart+ed25519.PublicKeySize || string(raw[:2]) != "Ed" {
		return nil, errors.New("its last line is not an Ed25519 key")
	}
	return ed25519.PublicKey(raw[keyStart:]), nil
}

// authenticate finds the trusted signer who made a signature. A signature
// with no statement is checked against the digest.
func (t *Trust) authenticate(s *signature, digest []byte) (identity, error) {
	var refusals []string
	for _, candidate := range t.signers {
		if (candidate.key != nil) != (len(s.chain) == 0) {
			continue
		}
		who, err := candidate.verify(s, digest)
		if err == nil {
			return who, nil
		}
		refusals = append(refusals, fmt.Sprintf("%s: %v", candidate.Name, err))
	}
	claim := "a bare key"
	if len(s.chain) > 0 {
		claim = fmt.Sprintf("a certificate for %q from %q", strings.Join(s.certified(), ", "), s.chain[0].Issuer.CommonName)
	}
	if len(refusals) == 0 {
		return identity{}, fmt.Errorf("the signature has %s, and the policy lists no such signer", claim)
	}
	return identity{}, fmt.Errorf("the signature has %s, and is no trusted signer's (%s)", claim, strings.Join(refusals, "; "))
}

func (by *signer) verify(s *signature, digest []byte) (identity, error) {
	switch {
	case by.authority != nil:
		return identity{name: by.Name}, by.verifyChain(s)
	case by.key != nil && s.format == formatOMS: // which never logs a key's signatures
		return identity{name: by.Name}, s.signedBy(by.key)
	}
	return by.verifyLogged(s, digest)
}

// verifyChain does without sigstore-go, which refuses a current bundle that carries a chain.
func (by *signer) verifyChain(s *signature) error {
	leaf, intermediates := s.chain[0], x509.NewCertPool()
	for _, certificate := range s.chain[1:] {
		intermediates.AddCert(certificate)
	}
	_, err := leaf.Verify(x509.VerifyOptions{Roots: by.authority, Intermediates: intermediates, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageCodeSigning}})
	if _, foreign := errors.AsType[x509.UnknownAuthorityError](err); foreign {
		return errors.New("the certificate does not lead to this authority")
	}
	switch {
	case err != nil:
		return err
	case leaf.KeyUsage != 0 && leaf.KeyUsage&x509.KeyUsageDigitalSignature == 0:
		return errors.New("the certificate is not for signing")
	case by.Identity != "" && !slices.ContainsFunc(s.certified(), regexp.MustCompile(by.identityPattern()).MatchString):
		return fmt.Errorf("the certificate is not for %s", by.Identity)
	}
	return s.signedBy(leaf.PublicKey)
}

func (by *signer) identityPattern() string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(by.Identity), `\*`, ".*") + "$"
}
