package kit

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"example.com/punchcard/tui/receipt"
	"example.com/punchcard/tui/words"
)

// Settings are one desk's own choices.
type Settings struct {
	Language words.Language  `json:"language,omitempty"`
	Printer  receipt.Printer `json:"printer"`
}

const settingsFile = "settings.json"

// LoadSettings gives the defaults for a file that is missing or unreadable.
func LoadSettings(dir string) (settings Settings) {
	text, _ := os.ReadFile(filepath.Join(dir, settingsFile))
	_ = json.Unmarshal(text, &settings)
	return settings
}

// SaveSettings keeps the settings for the next run.
func (d *Desk) SaveSettings() {
	text, _ := json.Marshal(d.Settings) // plain fields always marshal
	Attempt(d, func(context.Context) error {
		return os.WriteFile(filepath.Join(d.Dir, settingsFile), text, 0o600)
	}, func(err error) {
		if err != nil {
			d.Notice = d.T("error.file")
		}
	})
}
