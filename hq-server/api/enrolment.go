package api

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/base32"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Address is how to reach HQ and know that it is HQ.
type Address struct {
	URL string         `json:"url"`
	Pin CertificatePin `json:"pin,omitempty"`
}

// CertificatePin identifies the key of HQ's own certificate. Without a pin, the certificate is checked
// against the system's certificate authorities.
type CertificatePin string

var plainLetters = base32.StdEncoding.WithPadding(base32.NoPadding)

// PinOf is a certificate's pin.
func PinOf(certificate *x509.Certificate) CertificatePin {
	sum := sha256.Sum256(certificate.RawSubjectPublicKeyInfo)
	return CertificatePin(plainLetters.EncodeToString(sum[:20]))
}

// Credentials are an address and a token that works there.
type Credentials struct {
	Address
	Token Secret `json:"token"`
}

// ErrBadCode means that an enrolment code was mistyped or cut short.
var ErrBadCode = errors.New("this is not a whole enrolment code")

// Code writes credentials as an enrolment code. It holds only capitals, digits
// and hyphens, so a chat program will not turn it into a link.
func (c Credentials) Code() Secret {
	sum := crc32.ChecksumIEEE([]byte(c.URL + string(c.Pin) + string(c.Token)))
	url := plainLetters.EncodeToString([]byte(c.URL))
	return Secret(fmt.Sprintf("PC-%s-%s-%s-%08X", url, c.Pin, c.Token, sum))
}

// ParseCode reads an enrolment code, whatever its case and line breaks.
func ParseCode(code string) (Credentials, error) {
	code = strings.ToUpper(strings.Join(strings.Fields(norm.NFKC.String(code)), ""))
	parts := strings.Split(code, "-")
	if len(parts) != 5 {
		return Credentials{}, ErrBadCode
	}
	url, err := plainLetters.DecodeString(parts[1])
	parsed := Credentials{Address{string(url), CertificatePin(parts[2])}, Secret(parts[3])}
	if err != nil || parsed.Code() != Secret(code) {
		return Credentials{}, ErrBadCode
	}
	return parsed, nil
}
