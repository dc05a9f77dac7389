// Package uptime is a clock that nobody can set, and that runs on while the
// computer sleeps. Go's own monotonic clock stops during sleep on some systems,
// and starts again with each process.
package uptime

import (
	"sync"
	"time"

	"github.com/google/uuid"
)

// A Boot names one start of the computer. Only readings of one boot can be compared.
type Boot string

// A Reading is how long the computer has been on.
type Reading struct {
	Boot    Boot          `json:"boot"`
	Elapsed time.Duration `json:"elapsed"`
}

// Read reads the clock.
func Read() Reading { return Reading{Boot: thisBoot(), Elapsed: elapsed()} }

// thisBoot makes a name up if the system will not say. Each process then counts as
// a boot of its own, which is cautious and never wrong.
var thisBoot = sync.OnceValue(func() Boot {
	boot, err := bootID()
	if err != nil || boot == "" {
		return Boot(uuid.NewString())
	}
	return Boot(boot)
})
