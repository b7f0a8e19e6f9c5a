package provenance

import (
	_ "embed"
	"errors"
	"time"

	"github.com/sigstore/sigstore-go/pkg/bundle"
	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/verify"
	sigstore "github.com/sigstore/sigstore/pkg/signature"
)

// publicTrustedRoot holds the public keys of Sigstore's public services, as the
// Sigstore project distributes them with sigstore-go 1.3.0 (Apache-2.0).
//
//go:embed trusted_root.json
var publicTrustedRoot string

// verifyLogged checks a signature by a key or a keyless signer, with its entry in a transparency log.
func (by *signer) verifyLogged(s *signature, digest []byte) (identity, error) {
	entity, err := bundle.NewBundle(s.bundle)
	if err != nil {
		return identity{}, err
	}
	material := root.TrustedMaterialCollection{by.services}
	options := []verify.VerifierOption{verify.WithTransparencyLog(1), verify.WithObserverTimestamps(1)}
	who := verify.WithKey()
	if by.key == nil {
		certified, err := verify.NewShortCertificateIdentity(by.Issuer, "", "", by.identityPattern())
		if err != nil {
			return identity{}, err
		}
		who = verify.WithCertificateIdentity(certified)
		if len(by.services.CTLogs()) > 0 {
			options = append(options, verify.WithSignedCertificateTimestamps(1))
		}
	} else {
		material = append(material, root.NewTrustedPublicKeyMaterial(by.keyVerifier))
		if by.AllowUnlogged {
			options = []verify.VerifierOption{verify.WithNoObserverTimestamps()}
		} else if len(s.bundle.GetVerificationMaterial().GetTlogEntries()) == 0 {
			return identity{}, errors.New("it is in no transparency log, and this signer has no allow-unlogged")
		}
	}
	// The caller matches a statement's subjects, as it can say which file differs.
	artifact := verify.WithoutArtifactUnsafe()
	if s.statement == nil {
		artifact = verify.WithArtifactDigest("sha256", digest)
	}
	verifier, err := verify.NewVerifier(material, options...)
	if err != nil {
		return identity{}, err
	}
	result, err := verifier.Verify(entity, verify.NewPolicy(artifact, who))
	if err != nil {
		return identity{}, err
	}
	if by.key != nil {
		return identity{name: by.Name}, nil
	}
	return identity{by.Name, by.Issuer, result.Signature.Certificate.SourceRepositoryURI}, nil
}

func (by *signer) keyVerifier(string) (root.TimeConstrainedVerifier, error) {
	verifier, err := sigstore.LoadDefaultVerifier(by.key)
	return root.NewExpiringKey(verifier, time.Time{}, time.Time{}), err
}
