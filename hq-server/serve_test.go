package hq

import (
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
)

// Nothing listens here: the addresses are only what Listen would have bound.
func TestOffLoopbackHQSpeaksTLSUnlessToldOtherwise(t *testing.T) {
	database := filepath.Join(t.TempDir(), "hq.db")
	pem := filepath.Join(t.TempDir(), "operator.pem")
	if _, err := Init(t.Context(), database, api.Chain{Name: "A", Timezone: "UTC", Cutoff: "04:00", Currency: "CNY"}); err != nil {
		t.Fatal(err)
	}
	ledger, err := Open(t.Context(), database, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer ledger.Close()
	err = ledger.db.Read(t.Context(), func(tx *db.Tx) error {
		var certificate string
		if _, err := tx.Get([]any{&certificate}, `SELECT certificate FROM secrets`); err != nil {
			return err
		}
		return os.WriteFile(pem, []byte(certificate), 0o600)
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		ip, url     string // no URL means an error
		network     Network
		tls, pinned bool
	}{
		{ip: "127.0.0.1", url: "http://127.0.0.1:8420"},
		{ip: "192.0.2.1", url: "https://192.0.2.1:8420", tls: true, pinned: true},
		{ip: "0.0.0.0", network: Network{PublicURL: "https://hq.example/"}, url: "https://hq.example", tls: true, pinned: true},
		{ip: "192.0.2.1", network: Network{CertFile: pem, KeyFile: pem}, url: "https://192.0.2.1:8420", tls: true},
		{ip: "0.0.0.0", network: Network{PlainHTTP: true, PublicURL: "https://hq.example"}, url: "https://hq.example"},
		{ip: "0.0.0.0", network: Network{PublicURL: "http://hq.example"}},
	} {
		l := &Listener{server: &http.Server{}}
		err := ledger.db.Read(
			t.Context(),
			func(tx *db.Tx) error { return l.secure(tx, c.network, &net.TCPAddr{IP: net.ParseIP(c.ip), Port: 8420}) },
		)
		if (err != nil) != (c.url == "") ||
			(err == nil && (l.URL != c.url || (l.server.TLSConfig != nil) != c.tls || (l.Pin != "") != c.pinned)) {
			t.Errorf("%+v gave %+v, %v", c, l.Address, err)
		}
	}
}
