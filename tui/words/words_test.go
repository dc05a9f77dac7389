package words

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/hq-server/language/languagetest"
)

func TestEveryMessageThatIsUsedIsInBothLanguages(t *testing.T) {
	used := languagetest.InSource(t, `\.T\("([\w.]*\w)"`, "../..")
	for _, method := range api.Methods {
		used = append(used, "pay."+string(method))
	}
	hqtest.Equal(t, len(used) > 150, true)
	languagetest.Check(t, files, used)
}

func TestEveryCodeThatADeskCanMeetIsExplained(t *testing.T) {
	w := New(Chinese, hqtest.Shanghai)
	reviews := []api.Code{api.UnapprovedDiscount, api.UnapprovedBonus, api.LateCapture, api.OldTerms, api.ChargedTwice, api.UsedWhenBlocked}
	elsewhere := []api.Code{api.UnknownWebhook, api.TooManyWebhooks, api.HistoryChanged, api.ZerosLost}
	for _, code := range slices.AppendSeq(reviews, maps.Keys(api.Meanings)) {
		if slices.Contains(elsewhere, code) {
			continue
		}
		if text := w.Explain(&api.Problem{Code: code}); text == w.T("error.unknown") || strings.Contains(text, "<no value>") {
			t.Errorf("%s is explained as %q. Word it under [code] in tui/words/en.toml and zh.toml.", code, text)
		}
	}
}

func TestADateIsReadOnlyWithItsYearFirst(t *testing.T) {
	for _, text := range []string{"2027-03-04", "2027/3/4", "２０２７。３。４", "20270304"} {
		day, _ := ParseDay(text)
		hqtest.Equal(t, day, "2027-03-04")
	}
	for _, text := range []string{"", "3/4/2027", "27-03-04", "2027-02-30", "0027-03-04"} {
		_, valid := ParseDay(text)
		hqtest.Equal(t, valid, false)
	}
}

func TestNoRawErrorReachesACashier(t *testing.T) {
	w := New(Chinese, hqtest.Shanghai)
	hqtest.Equal(t, w.Explain(errors.New("dial tcp: refused")), w.T("error.unreachable"))
	hqtest.Equal(t, w.Explain(api.NewProblem("from_the_future", "detail")), w.T("error.unknown"))
}

func TestMoneyIsNeverGuessedOrRounded(t *testing.T) {
	yuan := New(English, hqtest.Shanghai)
	yen := New(English, api.Chain{Currency: "JPY"})
	for text, want := range map[string]api.Money{"150": 150_00, " 150.5 ": 150_50, "１５０。５０": 150_50, "0": 0} {
		got, valid := yuan.ParseMoney(text)
		hqtest.Equal(t, valid, true)
		hqtest.Equal(t, got, want)
	}
	for _, text := range []string{"", "1,500", "1.505", "-1", "1e3", "NaN", "10000000000.01", "99999999999999999999"} {
		_, valid := yuan.ParseMoney(text)
		hqtest.Equal(t, valid, false)
	}
	_, valid := yen.ParseMoney("1.5")
	hqtest.Equal(t, valid, false)
	hqtest.Equal(t, yen.Money(1500), "1500")
	hqtest.Equal(t, yuan.Money(5), "0.05")
	hqtest.Equal(t, yuan.Money(0), "0.00")
}
