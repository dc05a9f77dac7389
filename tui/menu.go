package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/counter"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/manager"
	"example.com/punchcard/tui/owner"
)

// globalActions is the actions that every screen has. Esc opens the menu where it
// has nothing else to do, for keyboards without function keys.
func (r *Root) globalActions() []kit.Action {
	actions := []kit.Action{
		kit.Harmless("f2", r.T("key.menu"), r.menu),
		kit.Harmless("ctrl+o", "", r.menu),
		kit.Harmless("esc", "", r.menu),
	}
	if r.options.Keys != nil {
		actions = append(actions, r.options.Keys(r.Words)...)
	}
	return append(actions,
		kit.Harmless("f9", r.T("key.language"), func() {
			r.Settings.Language = r.Settings.Language.Other()
			r.SaveSettings()
		}),
		kit.Action{Label: r.T("key.quit"), Do: r.quitKey().Do},
		r.quitKey())
}

func (r *Root) quitKey() kit.Action { return kit.Harmless("ctrl+c", "", func() { r.Run(tea.Quit) }) }

func (r *Root) homeActions() []kit.Action {
	var actions kit.HarmlessActions
	actions.Add("f6", r.T("day.title"), func() { manager.Day(r.Desk) })
	actions.AddIf(r.Session.Staff.Code != "", "f7", r.T("sign_in.switch"), func() { r.Session = api.Session{} })
	actions.Add("", r.T("review.title"), func() { manager.Reviews(r.Desk, r.Here().Branch) })
	actions.Add("", r.T("reports.title"), func() { manager.Reports(r.Desk) })
	actions.AddIf(r.IsManager() && len(r.Cache.Catalogue().Goods) > 0, "", r.T("stock.title"), func() { manager.Stock(r.Desk) })
	actions.AddIf(r.IsOwner(), "", r.T("owner.title"), func() { owner.Open(r.Desk) })
	actions.AddIf(r.IsOwner() && r.restoreIsUnfinished(), "", r.T("recovery.title"), func() { owner.Recovery(r.Desk) })
	actions.Add("", r.T("enrol.again"), func() { r.Open(counter.NewEnrol(r.Desk)) })
	return actions
}

// menu lists all that a function key does here, and what has no key.
func (r *Root) menu() {
	if r.Top() == r.menuShown {
		r.Back()
		return
	}
	var options []kit.Option
	others := r.globalActions()[1:] // the first is the menu itself
	for _, action := range append(r.Top().Actions(), others...) {
		isFunctionKey := strings.HasPrefix(action.Key, "f")
		listed := action.Key == "" || action.Key == "tab" || isFunctionKey
		if !listed || action.Do == nil || action.Label == "" {
			continue
		}
		option := kit.Option{Cells: []string{action.Label, keyName(action.Key)}, Do: action.Do, Care: action.Care}
		if isFunctionKey {
			option.Key = action.Key // the menu shows these keys, so they work there
		}
		options = append(options, option)
	}
	r.Choose(r.T("key.menu"), nil, options...)
	r.menuShown = r.Top()
}

func keyName(key string) string {
	if key == "" || key[0] < 'a' || key[0] > 'z' {
		return key
	}
	return strings.ToUpper(key[:1]) + key[1:]
}
