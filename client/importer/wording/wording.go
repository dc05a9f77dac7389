// Package wording is everything that an import says, in Chinese and English.
package wording

import (
	"embed"
	"fmt"

	"github.com/BurntSushi/toml"
	"github.com/nicksnyder/go-i18n/v2/i18n"
	"golang.org/x/text/language"
)

// Language is "en" or "zh". Any other is read as "en".
type Language string

//go:embed *.toml
var files embed.FS

var bundle = i18n.NewBundle(language.English)

func init() {
	bundle.RegisterUnmarshalFunc("toml", toml.Unmarshal)
	for _, name := range []string{"en.toml", "zh.toml"} {
		if _, err := bundle.LoadMessageFileFS(files, name); err != nil {
			panic(err)
		}
	}
}

// A Message is something to say, in a language to be chosen later. As an error
// it speaks English.
type Message struct {
	ID     string // stable, so that a program can tell causes apart
	fields []any
}

// Say takes a message's id, and its fields as name, value, name, value.
func Say(id string, fields ...any) *Message { return &Message{id, fields} }

// In puts the message into words.
func (m *Message) In(l Language) string {
	data := map[string]string{}
	for i := 0; i < len(m.fields); i += 2 {
		data[fmt.Sprint(m.fields[i])] = fmt.Sprintf("%.300s", fmt.Sprint(m.fields[i+1]))
	}
	text, _ := i18n.NewLocalizer(bundle, string(l)).
		Localize(&i18n.LocalizeConfig{MessageID: m.ID, TemplateData: data})
		// a test checks the ids
	return text
}

func (m *Message) Error() string { return m.In("en") }
