package reader

import (
	"strings"
	"testing"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/hqtest"
)

// play types keys at a pace. A | is a pause of 150 ms.
func play(keys string, pace time.Duration) (swipes []string, typed string) {
	var r Reader
	var events []Event
	now := time.Unix(1e9, 0)
	for _, key := range keys {
		now = now.Add(pace)
		if key == '|' {
			now = now.Add(150 * time.Millisecond)
		} else {
			events = append(events, r.Key(key, now)...)
		}
	}
	for _, event := range append(events, r.Tick(now.Add(time.Minute))...) {
		typed += event.Typed
		if event.Swipe != nil {
			swipes = append(swipes, string(event.Swipe.Card)+string(event.Swipe.Fault))
		}
	}
	return swipes, typed
}

func TestAReadersBurstIsOneSwipeAndNoKeys(t *testing.T) {
	for keys, want := range map[string]string{
		"0012345": "0012345", ";0012345?": "0012345", "%E?;0012345?": "0012345", "；００１２３４５？": "0012345",
		"%E?\r;0012345?": "0012345", "%E?\r|;0012345?": "0012345", "%0012345^ZHANG?;E?": "0012345", "%999?;0012345=49?+555?": "0012345",
		"001|2345": "0012345", ";|001|||2345?": "0012345", "0012345|": "0012345", "VIP-07": "VIP-07", "07": "07",
		";E?": "unreadable", ";0012": "unreadable",
		`àà&é"'(`: "wrong_layout", `màà&é"'(§`: "wrong_layout", "-_-_": "wrong_layout", "VIP-": "wrong_layout",
		"%B4111111111111111^ZHANG/SAN^2512101?;4111111111111111=2512101?": "bank_card", ";6222020200112233445=4912?": "bank_card",
		"％B4111111111111111……ZHANG": "bank_card", "4111111111111111=2512101": "bank_card", "%B3782 822463 10005^DOE/J^25?;E?": "bank_card",
	} {
		for _, ending := range []string{"\r", "\n", "\r\n", "\t", "\r|\n"} {
			for _, pace := range []time.Duration{0, 8 * time.Millisecond, 16 * time.Millisecond} {
				if swipes, typed := play(keys+ending, pace); strings.Join(swipes, " ") != want || typed != "" {
					t.Errorf("%q at %v: swipes %q and keys %q, want %s", keys+ending, pace, swipes, typed, want)
				}
			}
		}
	}
}

func TestABurstCutInTwoIsNeverAnotherCard(t *testing.T) {
	for _, keys := range []string{"0|012345\r", "00|||12345\r"} {
		swipes, _ := play(keys, 10*time.Millisecond)
		hqtest.Equal(t, swipes, []string{"unreadable"})
	}
}

func TestAPersonsKeysPassUnchanged(t *testing.T) {
	for keys, pace := range map[string]time.Duration{
		"0012345\r\t2\r": 85 * time.Millisecond,
		"12|3|4|\r":      20 * time.Millisecond, // two keys rolled together
		"欧阳小明|\r":        0,                     // an input method
		"SO-1001||\r":    0,                     // a paste on an old console
	} {
		swipes, typed := play(keys, pace)
		hqtest.Equal(t, swipes, []string(nil))
		hqtest.Equal(t, typed, strings.ReplaceAll(keys, "|", ""))
	}
}

func FuzzDecode(f *testing.F) {
	f.Add("%E?;0012345?")
	f.Add("%B4111111111111111^A^25?")
	f.Fuzz(func(t *testing.T, raw string) {
		swipe := Decode(raw)
		hqtest.Equal(t, swipe.Card == "", swipe.Fault != "")
		hqtest.Equal(t, len([]rune(swipe.Card)) <= api.MaxNumber, true)
		if swipe.Fault == BankCard {
			hqtest.Equal(t, swipe.Raw, "")
		}
	})
}
