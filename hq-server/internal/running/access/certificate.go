package access

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"time"

	"example.com/punchcard/hq-server/internal/db"
)

// Certificate is HQ's own. It is in the database so that every HQ process, and
// a restored backup, has the one that the desks have pinned.
func Certificate(tx *db.Tx) (tls.Certificate, error) {
	var text string
	if _, err := tx.Get([]any{&text}, `SELECT certificate FROM secrets WHERE id = 1`); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair([]byte(text), []byte(text))
}

// newCertificate makes a certificate and its key, as one PEM text. It names no host and
// lasts a hundred years, because desks check nothing but its key.
func newCertificate() (string, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return "", fmt.Errorf("making HQ's key: %w", err)
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "Punchcard HQ"},
		NotBefore:   time.Now().AddDate(0, 0, -1),
		NotAfter:    time.Now().AddDate(100, 0, 0),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return "", fmt.Errorf("making HQ's certificate: %w", err)
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return "", fmt.Errorf("encoding HQ's key: %w", err)
	}
	certificateText := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	keyText := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})
	return string(certificateText) + string(keyText), nil
}
