// Package language says things in English or Chinese. A package that speaks to people
// embeds its own en.toml and zh.toml, and passes them to [Load]. Its tests check the
// two files with package languagetest.
package language

import (
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
	"github.com/nicksnyder/go-i18n/v2/i18n"
	"golang.org/x/text/language"
)

// Language is "en" or "zh". A language that has no file is spoken as English.
type Language string

// The languages.
const (
	English Language = "en"
	Chinese Language = "zh"
)

// All lists the languages.
var All = []Language{English, Chinese}

// Of picks the language for a locale such as zh_CN.
func Of(locale string) Language {
	if strings.HasPrefix(strings.ToLower(locale), string(Chinese)) {
		return Chinese
	}
	return English
}

// Other is the language to switch to.
func (l Language) Other() Language {
	if l == Chinese {
		return English
	}
	return Chinese
}

// File is the name of the file that holds a package's messages in this language.
func (l Language) File() string { return string(l) + ".toml" }

// Messages is all that one package says, in every language. It is safe for concurrent use.
type Messages struct {
	bundle func() *i18n.Bundle
}

// Load takes a package's embedded files. They are not parsed until the first message is
// said, so a command that says none of them starts no slower for their being there.
func Load(files fs.FS) *Messages {
	return &Messages{bundle: sync.OnceValue(func() *i18n.Bundle { return parse(files) })}
}

// parse panics on a missing or malformed file. The files are compiled in, so a test meets that first.
func parse(files fs.FS) *i18n.Bundle {
	bundle := i18n.NewBundle(language.English)
	bundle.RegisterUnmarshalFunc("toml", toml.Unmarshal)
	for _, l := range All {
		if _, err := bundle.LoadMessageFileFS(files, l.File()); err != nil {
			panic(fmt.Errorf("loading the messages in %s: %w", l.File(), err))
		}
	}
	return bundle
}

// Say puts a message into words. The fields are given as name, value, name, value: for
// the message "{{.N}} days", Say(English, "age.days", "N", 3) is "3 days". If a name is
// given twice, the later value is used. An id that has no message gives "".
func (m *Messages) Say(l Language, id string, fields ...any) string {
	data := map[string]any{}
	for i := 0; i < len(fields); i += 2 {
		data[fmt.Sprint(fields[i])] = fields[i+1]
	}
	localizer := i18n.NewLocalizer(m.bundle(), string(l))
	text, _ := localizer.Localize(&i18n.LocalizeConfig{MessageID: id, TemplateData: data}) // on an error, the text is ""
	return text
}
