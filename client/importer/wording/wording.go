// Package wording is everything that an import says, in Chinese and English.
package wording

import (
	"embed"
	"fmt"

	"example.com/punchcard/hq-server/language"
)

//go:embed *.toml
var files embed.FS

var messages = language.Load(files)

// A Message is something to say, in a language to be chosen later. As an error
// it speaks English.
type Message struct {
	ID     string // stable, so that a program can tell causes apart
	fields []any
}

// Say takes a message's id, and its fields as name, value, name, value.
func Say(id string, fields ...any) *Message { return &Message{id, fields} }

// In puts the message into words. A field is cut to 300 characters, because it may quote a cell of any length.
func (m *Message) In(l language.Language) string {
	fields := make([]any, len(m.fields))
	for i, field := range m.fields {
		fields[i] = fmt.Sprintf("%.300s", fmt.Sprint(field))
	}
	return messages.Say(l, m.ID, fields...)
}

func (m *Message) Error() string { return m.In(language.English) }
