package kit

import "example.com/punchcard/tui/intent"

// An Action is something that the cashier can do now. One without a key is only
// in the menu, and one with nothing to do is only help.
type Action struct {
	Key   string // never a plain letter or digit, which a reader could type
	Label string
	Do    func()
	Care  intent.Care // unless it is set, the key must be pressed deliberately
}

// Harmless is an action that takes nothing and hides nothing, such as opening a
// form. A brisk cashier may press its key before the screen could be read.
func Harmless(key, label string, do func()) Action {
	return Action{Key: key, Label: label, Do: do, Care: intent.Harmless}
}

// HarmlessActions builds a list of actions that are all [Harmless].
type HarmlessActions []Action

// Add adds an action. With an empty key it is only in the menu.
func (a *HarmlessActions) Add(key, label string, do func()) {
	*a = append(*a, Harmless(key, label, do))
}

// AddIf adds an action if it is offered.
func (a *HarmlessActions) AddIf(offered bool, key, label string, do func()) {
	if offered {
		a.Add(key, label, do)
	}
}
