package outbox

import (
	"fmt"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox/internal/vault"
)

const (
	format    = 1
	headerKey = "header"
)

// The header is the record in which the outbox keeps what it knows of itself and of HQ.
type header struct {
	Format  int           `json:"format"`
	ID      string        `json:"id"`
	Run     int64         `json:"run"`             // how many times it has been opened
	Chain   api.ChainID   `json:"chain,omitempty"` // whose operations these are
	Anchor  anchor        `json:"anchor"`
	Offset  time.Duration `json:"offset"`            // HQ's clock less the computer's, for a guess after a restart
	Pulse   api.Pulse     `json:"pulse"`             // the last one that was saved
	Damaged string        `json:"damaged,omitempty"` // the file that was set aside, until HQ has been told

	Checkpoint checkpoint  `json:"vouched"`
	Restored   api.Instant `json:"restored,omitempty"` // when the desk last found that HQ's ledger had gone back
	Heard      api.Edition `json:"heard,omitempty"`    // the edition of the [api.Word] that the desk keeps
}

func (h header) refuseNewer() error {
	if h.Format > format {
		return fmt.Errorf("it is from a newer Punchcard (format %d; this one knows %d); nothing was changed", h.Format, format)
	}
	return nil
}

// changeHeader changes the header in memory, and then on disk. Memory has the change even after an error.
func (o *Outbox) changeHeader(change func(*header)) error {
	o.saving.Lock()
	defer o.saving.Unlock()
	o.mu.Lock()
	change(&o.header)
	changed := o.header
	o.mu.Unlock()
	return vault.Write(o.file, map[string]header{headerKey: changed})
}
