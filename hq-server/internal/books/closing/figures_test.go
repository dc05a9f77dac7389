package closing

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

func TestWhatCameAfterTheCloseShowsForEveryPurpose(t *testing.T) {
	for _, purpose := range ledger.Purposes() {
		var atClose, now api.Figures
		want := api.Figures{Takings: []api.Takings{}}
		purpose.AddTo(&atClose, 100)
		purpose.AddTo(&now, 130)
		purpose.AddTo(&want, 30)
		if difference := cmp.Diff(want, since(now, atClose)); difference != "" {
			t.Errorf("subtract the figure of %q in since, in closing/figures.go (-want +got):\n%s", purpose, difference)
		}
	}
}
