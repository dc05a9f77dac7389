package webhooks

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"syscall"
	"time"

	"code.dny.dev/ssrf"
)

var (
	errPrivate   = errors.New("the address is private, and HQ was not started with --private-webhooks")
	errReserved  = errors.New("the address is link-local or reserved")
	errPlainHTTP = errors.New("a public address needs https")
)

var public = ssrf.New()

// A guard decides where events may go.
type guard struct{ allowPrivate, encrypted bool }

func (g guard) check(address netip.Addr) error {
	address = address.Unmap()
	private := address.IsLoopback() || address.IsPrivate()
	switch {
	case private && g.allowPrivate:
		return nil
	case private:
		return errPrivate
	case public.SafeAddr(address) != nil:
		return errReserved
	case !g.encrypted:
		return errPlainHTTP
	default:
		return nil
	}
}

// transport checks each address as it is dialled, because a name can resolve
// to another at any time. It uses no proxy, which would dial in its place.
func (g guard) transport() *http.Transport {
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		target, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return g.check(target.Addr())
	}}
	return &http.Transport{
		DialContext: dialer.DialContext, TLSHandshakeTimeout: patience, IdleConnTimeout: time.Minute,
		MaxResponseHeaderBytes: maxAnswer, DisableCompression: true,
	}
}
