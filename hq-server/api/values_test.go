package api_test

import (
	"testing"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func TestMaskingHidesSomethingAndCanBeRepeated(t *testing.T) {
	for name, want := range map[api.Name]api.Name{"": "", "张三": "张*", "张 三": "张*", "王小明": "王*明", "Mary Ann Smith": "Mary S*"} {
		Equal(t, []api.Name{name.Masked(), name.Masked().Masked()}, []api.Name{want, want})
	}
	for phone, want := range map[api.Phone]api.Phone{"": "", "+86 138-0013-8000": "****8000", "1234": "****34"} {
		Equal(t, phone.Masked(), want)
	}
}
