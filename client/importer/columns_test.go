package importer

import (
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	. "example.com/punchcard/hq-server/hqtest"
)

func TestHeadersAsDifferentTillsWriteThem(t *testing.T) {
	for want, headers := range map[Field][]string{
		Card:    {"會員卡號", "*会员卡号(必填)", "CARD_NO.", "Ｃａｒｄ　＃", "卡号\nCard No", "卡 号", "卡号(Card)"},
		Left:    {"剩餘次數", "剩余次数（次）", "SessionsRemaining", "剩餘堂數"},
		Paid:    {"實付金額(NT$)", "实收金额/元", "Price paid [USD]"},
		Expires: {"有效期至", "Expiry (YYYY-MM-DD)", "到期時間"},
		Branch:  {"開卡門市", "Location"},
		Bonus:   {"余额(赠送)", "贈送金"},
		Points:  {"紅利點數", "Bonus points"},
		"":      {"开卡日期", "剩余金额", "卡号 Name", "生日", ""},
	} {
		for _, header := range headers {
			if got := recognise(header).field; got != want {
				t.Errorf("%q is taken for %q, want %q", header, got, want)
			}
		}
	}
}

func TestNoNameBelongsToTwoFields(t *testing.T) {
	var lists map[Field]string
	_, err := toml.Decode(columnNames, &lists)
	Check(t, err)
	for _, field := range fields {
		for name := range strings.SplitSeq(lists[field]+","+string(field), ",") {
			Equal(t, name+string(recognise(name).field), name+string(field))
		}
	}
}

func TestTheMoreExactOfTwoNamesWins(t *testing.T) {
	names := []string{"会员编号", "卡号", "余额", "本金余额", "备注"}
	Equal(t, readHeader(1, names, nil).columns, map[Field]int{Card: 1, Wallet: 3})
	Equal(t, readHeader(1, names, Mapping{Card: "a", Wallet: "", Name: "备注"}).columns, map[Field]int{Card: 0, Name: 4})
}
