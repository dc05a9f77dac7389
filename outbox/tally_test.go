package outbox_test

import (
	"testing"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox/tally"
)

func TestADesksOwnRecordIsHeldAgainstHQs(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		compared := func() api.DeskDay {
			Check(c, tally.Since(c.Context(), d.Outbox, d.Now().Add(-24*time.Hour)))
			return Ask(c, api.GetSummary, api.SummaryQuery{Day: today, Branch: "east"}).Records[0]
		}
		d.swipe(card)
		d.swipe("404")
		add(d, api.Members, api.NewMember{Card: "2", Name: "B"}, api.Who{Card: "2"})
		d.drain()
		Equal(c, compared(), api.DeskDay{Desk: "east-1", Day: today, At: c.Instant(), Matched: 1, Mismatches: []api.Mismatch{}})

		// Someone uses the desk's token from elsewhere, so HQ has what the outbox has not.
		elsewhere, err := client.Do(
			c.Context(), d.Client(), api.TopUps, api.TopUp{Who: api.Who{Card: card}, Where: api.Where{Branch: "east"}, Cash: 5},
		)
		Check(c, err)
		mismatch := api.Mismatch{ID: elsewhere.ID, Desk: api.IsAbsent, HQ: api.WasAccepted}
		Equal(c, compared().Mismatches, []api.Mismatch{mismatch})
		repair := api.Damage{Desk: "east-1", Day: today}
		Equal(c, Ask(c, api.GetReconciliation, api.Nothing{}).Differences, []api.Difference{{
			Figure: "accepted at HQ, absent at the desk", Subject: "operation " + string(elsewhere.ID) + " of desk east-1 on 2027-01-15",
			Branch: "east", Stored: 1, Repair: &repair,
		}})
		Do(c, api.Repairs, api.Repair{Damage: repair, Reason: "it was the technician"})
		mismatch.Accepted = true
		Equal(c, compared().Mismatches, []api.Mismatch{mismatch})

		// The other way round: the desk was told "confirmed", and HQ has no such key.
		lost := client.NewKey()
		day, err := client.Ask(c.Context(), d.Client(), api.DeskRecords, api.DeskRecord{Day: today, Confirmed: []api.Key{lost}})
		Check(c, err)
		Equal(c, day.Mismatches, []api.Mismatch{{ID: lost, Desk: api.WasAccepted, HQ: api.IsAbsent}})
		Equal(c, len(Ask(c, api.GetReconciliation, api.Nothing{}).Differences), 1)
		Do(c, api.Repairs, api.Repair{Damage: repair, Reason: "seen"})
	})
}
