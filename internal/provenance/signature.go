package provenance

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"

	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	sigstore "github.com/sigstore/sigstore/pkg/signature"
	"google.golang.org/protobuf/encoding/protojson"

	"assay/internal/textfile"
)

// MaxSignatureBytes is the size of the largest signature file that is read.
const MaxSignatureBytes = 16 << 20

const inTotoPayload = "application/vnd.in-toto+json"

// signature is a Sigstore bundle, which every supported format uses. It is
// parsed once, so that what is verified is what is then believed.
type signature struct {
	format string
	bundle *protobundle.Bundle
	// chain has the signer's certificate first. It is empty for a bare key.
	chain []*x509.Certificate
	// statement is nil if an artifact's digest was signed directly.
	statement *statement
}

func parseSignature(data []byte) (*signature, error) {
	if len(data) > MaxSignatureBytes {
		return nil, fmt.Errorf("the signature is larger than %d MiB", MaxSignatureBytes>>20)
	}
	s := &signature{format: formatSigstore, bundle: new(protobundle.Bundle)}
	err := protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal([]byte(textfile.Decode(data)), s.bundle)
	if err == nil {
		err = errors.Join(s.parseChain(), s.parseStatement())
	}
	if err != nil {
		return nil, fmt.Errorf("the signature is not a Sigstore bundle: %w", err)
	}
	return s, nil
}

func (s *signature) parseChain() error {
	material := s.bundle.GetVerificationMaterial()
	encoded := material.GetX509CertificateChain().GetCertificates()
	if only := material.GetCertificate(); only != nil {
		encoded = append(encoded, only)
	}
	for _, raw := range encoded {
		certificate, err := x509.ParseCertificate(raw.GetRawBytes())
		if err != nil {
			return err
		}
		s.chain = append(s.chain, certificate)
	}
	return nil
}

func (s *signature) parseStatement() error {
	if s.bundle.GetMessageSignature() != nil {
		return nil
	}
	envelope := s.bundle.GetDsseEnvelope()
	if envelope.GetPayloadType() != inTotoPayload || len(envelope.GetSignatures()) != 1 {
		return errors.New("it holds no in-toto statement with one signature")
	}
	s.statement = new(statement)
	if err := json.Unmarshal(envelope.GetPayload(), s.statement); err != nil {
		return err
	}
	var body struct {
		Predicate any `json:"predicate"`
	}
	switch s.statement.PredicateType {
	case predicateOMS:
		s.format, body.Predicate = formatOMS, &s.statement.oms
	case predicatePackslip:
		s.format, body.Predicate = formatPackslip, &s.statement.packslip
	default:
		return nil
	}
	return json.Unmarshal(envelope.GetPayload(), &body)
}

// signedBy checks the statement's signature alone, with no log or timestamp.
func (s *signature) signedBy(key crypto.PublicKey) error {
	envelope := s.bundle.GetDsseEnvelope()
	if s.statement == nil {
		return errors.New("it holds no in-toto statement")
	}
	verifier, err := sigstore.LoadDefaultVerifier(key)
	if err != nil {
		return err
	}
	message := fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(inTotoPayload), inTotoPayload, len(envelope.GetPayload()), envelope.GetPayload())
	if verifier.VerifySignature(bytes.NewReader(envelope.GetSignatures()[0].GetSig()), bytes.NewReader(message)) != nil {
		return errors.New("the signature does not match its statement and this key")
	}
	return nil
}

// certified lists the names in the signer's certificate.
func (s *signature) certified() (names []string) {
	leaf := s.chain[0]
	for _, uri := range leaf.URIs {
		names = append(names, uri.String())
	}
	names = append(append(names, leaf.EmailAddresses...), leaf.DNSNames...)
	if name := leaf.Subject.CommonName; name != "" {
		names = append(names, name)
	}
	return names
}
