package webhooks

import (
	"errors"
	"net/netip"
	"testing"
)

func TestWhereEventsMayGo(t *testing.T) {
	guards := []guard{{encrypted: true}, {}, {allowPrivate: true, encrypted: true}, {allowPrivate: true}}
	for _, kind := range []struct {
		addresses []string
		want      []error // from each of the guards
	}{
		{[]string{"8.8.8.8", "::ffff:8.8.8.8", "2400:3200::1"}, []error{nil, errPlainHTTP, nil, errPlainHTTP}},
		{
			[]string{"127.0.0.1", "127.9.9.9", "::1", "::ffff:127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "fd12::1"},
			[]error{errPrivate, errPrivate, nil, nil},
		},
		{
			[]string{"0.0.0.0", "::", "169.254.1.1", "::ffff:169.254.1.1", "fe80::1%eth0", "100.64.0.1", "224.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::"},
			[]error{errReserved, errReserved, errReserved, errReserved},
		},
	} {
		for _, address := range kind.addresses {
			for i, g := range guards {
				if got := g.check(netip.MustParseAddr(address)); !errors.Is(got, kind.want[i]) {
					t.Errorf("%+v of %s: got %v, want %v", g, address, got, kind.want[i])
				}
			}
		}
	}
}
