package proxy

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"slices"
	"sync"
	"time"
)

// authority signs for the hosts whose TLS ends here. It lives for one run, and its key stays in memory.
type authority struct {
	key  *ecdsa.PrivateKey
	root *x509.Certificate
}

func newAuthority() (*authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	root := template("Root CA " + rand.Text()[:6])
	root.IsCA, root.KeyUsage = true, x509.KeyUsageCertSign
	der, err := x509.CreateCertificate(rand.Reader, root, root, &key.PublicKey, key)
	if err != nil {
		return nil, err
	}
	root, err = x509.ParseCertificate(der)
	return &authority{key, root}, err
}

func template(name string) *x509.Certificate {
	const month = 30 * 24 * time.Hour
	return &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-month), NotAfter: time.Now().Add(2 * month),
	}
}

func (a *authority) issue(host string) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	leaf := template(host[:min(len(host), 64)])
	leaf.KeyUsage, leaf.ExtKeyUsage = x509.KeyUsageDigitalSignature, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	if ip := net.ParseIP(host); ip != nil {
		leaf.IPAddresses = []net.IP{ip}
	} else {
		leaf.DNSNames = []string{host}
	}
	if isLoopback(host) {
		leaf.DNSNames, leaf.IPAddresses = []string{"localhost"}, append(leaf.IPAddresses, net.IPv4(127, 0, 0, 1))
	}
	der, err := x509.CreateCertificate(rand.Reader, leaf, a.root, &key.PublicKey, a.key)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
}

// serverFor ends TLS as the host that name picks, given the client's SNI.
func (p *Proxy) serverFor(conn net.Conn, name func(sni string) (string, error)) *tls.Conn {
	return tls.Server(conn, &tls.Config{
		SessionTicketsDisabled: true,
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			host, err := name(hello.ServerName)
			if err != nil {
				return nil, err
			}
			a, err := p.authority()
			if err != nil {
				return nil, err
			}
			return a.issue(host)
		},
	})
}

// SystemBundle returns the path of the system's list of authorities.
func SystemBundle() string { return systemBundle() }

var systemBundle = sync.OnceValue(func() string {
	known := []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}
	return known[max(0, slices.IndexFunc(known, func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}))]
})

// operatorCertificates returns the authorities that the operator's own clients are told to trust.
func operatorCertificates() []byte {
	var all []byte
	seen := []string{"", SystemBundle()}
	for _, variable := range [...]string{"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"} {
		path := os.Getenv(variable)
		if slices.Contains(seen, path) {
			continue
		}
		seen = append(seen, path)
		rest, _ := os.ReadFile(path) // clients ignore a missing one too
		for block, rest := pem.Decode(rest); block != nil; block, rest = pem.Decode(rest) {
			if block.Type == "CERTIFICATE" { // such a file may hold a key as well
				all = append(all, pem.EncodeToMemory(block)...)
			}
		}
	}
	return all
}

// ExtraCertificates returns, as PEM, the run's authority and the operator's own.
func (p *Proxy) ExtraCertificates() []byte {
	a, err := p.authority()
	if err != nil {
		return nil
	}
	return append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.root.Raw}), operatorCertificates()...)
}

// Certificates returns those and the system's.
func (p *Proxy) Certificates() []byte {
	system, _ := os.ReadFile(SystemBundle())
	return append(p.ExtraCertificates(), system...)
}

func upstreamRoots() *x509.CertPool {
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	pool.AppendCertsFromPEM(operatorCertificates())
	return pool
}
