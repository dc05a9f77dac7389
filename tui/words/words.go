// Package words is everything that the desk says, in Chinese and English.
package words

import (
	"embed"
	"time"
	_ "time/tzdata" // Windows has no zone files

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/language"
)

// Language is one that the desk speaks.
type Language = language.Language

// The languages.
const (
	English = language.English
	Chinese = language.Chinese
)

// LanguageOf picks the language for a locale such as zh_CN.
func LanguageOf(locale string) Language { return language.Of(locale) }

//go:embed *.toml
var files embed.FS

var messages = language.Load(files)

// Words speaks one language, for one chain.
type Words struct {
	language Language
	zone     *time.Location
	currency string
}

// New speaks a language for a chain. A desk that has not enrolled yet passes the zero
// chain, and then times are in the computer's own zone.
func New(l Language, chain api.Chain) *Words {
	zone, err := time.LoadLocation(chain.Timezone)
	if err != nil || chain.Timezone == "" {
		zone = time.Local
	}
	return &Words{language: l, zone: zone, currency: chain.Currency}
}

// Language is the one being spoken.
func (w *Words) Language() Language { return w.language }

// T is a message from en.toml or zh.toml, given its id and its fields as name, value, name,
// value: T("age.days", "N", 3) is "3 days". An id that has no message gives "".
func (w *Words) T(id string, fields ...any) string { return messages.Say(w.language, id, fields...) }
