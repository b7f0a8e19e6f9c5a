package main

import (
	"archive/zip"
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestVerify(t *testing.T) {
	runScripts(t, "verify", testscript.Params{Cmds: scriptCommands{"sign-folder": signFolder, "sign-release": signRelease}})
}

// sigstoreBundle wraps a statement. material is a JSON member, and sign gets the DSSE message.
func sigstoreBundle(material, statement string, sign func(message []byte) []byte) []byte {
	const payloadType = "application/vnd.in-toto+json"
	signature := sign(fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(payloadType), payloadType, len(statement), statement))
	return fmt.Appendf(nil, `{"mediaType":"application/vnd.dev.sigstore.bundle.v0.3+json","verificationMaterial":{%s},`+
		`"dsseEnvelope":{"payloadType":%q,"payload":%q,"signatures":[{"sig":%q}]}}`,
		material, payloadType, base64.StdEncoding.EncodeToString([]byte(statement)), base64.StdEncoding.EncodeToString(signature))
}

// signFolder signs as OpenSSF model signing does, under a new authority:
// sign-folder DIR ROOT.pem [expired|forged].
func signFolder(ts *testscript.TestScript, _ bool, args []string) {
	newKey := func() *ecdsa.PrivateKey {
		key, err := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
		ts.Check(err)
		return key
	}
	rootKey, leafKey, now := newKey(), newKey(), time.Now()
	root := &x509.Certificate{Subject: pkix.Name{CommonName: "Test Root"}, NotAfter: now.Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	leaf := &x509.Certificate{Subject: pkix.Name{CommonName: "Test Signing 1"}, NotAfter: now.Add(time.Hour)}
	if slices.Contains(args, "expired") {
		leaf.NotAfter = now.Add(-time.Hour)
	}
	rootDER, err := x509.CreateCertificate(rand.Reader, root, root, rootKey.Public(), rootKey)
	ts.Check(err)
	leafDER, err := x509.CreateCertificate(rand.Reader, leaf, root, leafKey.Public(), rootKey)
	ts.Check(err)
	if slices.Contains(args, "forged") {
		leafKey = newKey()
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: rootDER}), 0o600))

	var resources []string
	var digests []byte
	ts.Check(fs.WalkDir(os.DirFS(ts.MkAbs(args[0])), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != "skill.oms.sig" {
			digest := sha256.Sum256([]byte(ts.ReadFile(args[0] + "/" + name)))
			resources, digests = append(resources, fmt.Sprintf(`{"name":%q,"algorithm":"sha256","digest":"%x"}`, name, digest)), append(digests, digest[:]...)
		}
		return err
	}))
	statement := fmt.Sprintf(`{"subject":[{"digest":{"sha256":"%x"}}],"predicateType":"https://model_signing/signature/v1.0",`+
		`"predicate":{"serialization":{"method":"files","hash_type":"sha256","ignore_paths":[".github"]},"resources":[%s]}}`, sha256.Sum256(digests), strings.Join(resources, ","))
	chain := fmt.Sprintf(`"x509CertificateChain":{"certificates":[{"rawBytes":%q},{"rawBytes":%q}]}`, base64.StdEncoding.EncodeToString(leafDER), base64.StdEncoding.EncodeToString(rootDER))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]+"/skill.oms.sig"), sigstoreBundle(chain, statement, func(message []byte) []byte {
		digest := sha512.Sum384(message)
		signature, err := ecdsa.SignASN1(rand.Reader, leafKey, digest[:])
		ts.Check(err)
		return signature
	}), 0o600))
}

// signRelease zips a folder, and signs an unlogged packslip with a new key:
// sign-release DIR ARCHIVE PACKSLIP KEY.pub.
func signRelease(ts *testscript.TestScript, _ bool, args []string) {
	var archive bytes.Buffer
	packer := zip.NewWriter(&archive)
	ts.Check(packer.AddFS(os.DirFS(ts.MkAbs(args[0]))))
	ts.Check(packer.Close())
	public, private, err := ed25519.GenerateKey(rand.Reader)
	ts.Check(err)
	statement := fmt.Sprintf(`{"_type":"https://in-toto.io/Statement/v1","subject":[{"name":%q,"digest":{"sha256":"%x"}}],`+
		`"predicateType":"https://packslip.dev/release/v1","predicate":{"project":"example.com/report"}}`, args[1], sha256.Sum256(archive.Bytes()))
	packslip := sigstoreBundle(`"publicKey":{"hint":"a2V5"}`, statement, func(message []byte) []byte { return ed25519.Sign(private, message) })
	minisign := "untrusted comment: test key\r\n" + base64.StdEncoding.EncodeToString(append([]byte("Ed12345678"), public...)) + "\r\n"
	for i, data := range [][]byte{archive.Bytes(), packslip, []byte(minisign)} {
		ts.Check(os.WriteFile(ts.MkAbs(args[i+1]), data, 0o600))
	}
}
