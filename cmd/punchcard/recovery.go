package main

import (
	"fmt"
	"strings"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

type recoveryCommand struct {
	connection
	Status  recoveryStatus `cmd:"" default:"1" help:"Say what HQ still waits for."`
	Without goOnWithout    `cmd:"" help:"Go on without some desks. They can still give their work back later."`
	Confirm confirmTokens  `cmd:"" help:"Let some integrations' tokens work again."`
	GiveUp  giveUpRefills  `cmd:"" help:"Send the operations that still wait for something to the managers' reviews."`
}

type recoveryStatus struct{}

func (recoveryStatus) Run(o *owner) error {
	left, err := client.Ask(o.ctx, o.hq, api.GetRecovery, api.Nothing{})
	if err != nil {
		return err
	}
	if left.Done() {
		return o.say(left, "HQ is not recovering, and waits for nothing.")
	}
	return o.say(left, "%s\n\n%s", describeRecovery(left, o.words().Stamp), lostInARestore)
}

type goOnWithout struct {
	Desks []api.TokenName `arg:""`
}

func (c goOnWithout) Run(o *owner) error { return stepOn(o, api.RecoveryStep{Without: c.Desks}) }

type confirmTokens struct {
	Tokens []api.TokenName `arg:"" help:"Only those that were not revoked or rotated since the backup."`
}

func (c confirmTokens) Run(o *owner) error { return stepOn(o, api.RecoveryStep{Confirm: c.Tokens}) }

type giveUpRefills struct{}

func (giveUpRefills) Run(o *owner) error { return stepOn(o, api.RecoveryStep{GiveUp: true}) }

func stepOn(o *owner, step api.RecoveryStep) error {
	if _, err := client.Do(o.ctx, o.hq, api.RecoverySteps, step); err != nil {
		return err
	}
	return recoveryStatus{}.Run(o)
}

// describeRecovery gives each thing that HQ waits for, with the command that ends the wait.
func describeRecovery(left api.Recovery, stamp func(api.Instant) string) string {
	var paragraphs []string
	if len(left.Awaited) > 0 {
		paragraphs = append(paragraphs, describeAwaited(left, stamp))
	}
	if len(left.Suspended) > 0 {
		paragraphs = append(paragraphs, fmt.Sprintf(
			"These tokens are suspended, in case they were revoked after the backup: %s\n"+
				"For each that should work:  punchcard recovery confirm NAME\n"+
				"For each that should not:   punchcard token revoke NAME", cell(left.Suspended)))
	}
	if left.Waiting > 0 {
		paragraphs = append(paragraphs, fmt.Sprintf(
			"Operations from desks that depend on something that has not come back: %d\n"+
				"They wait up to %.0f days for a desk or an integration to send it, and then go to review.\n"+
				"If nothing more will be sent:  punchcard recovery give-up", left.Waiting, api.RefillsWaitFor.Hours()/24))
	}
	return strings.Join(paragraphs, "\n\n")
}

func describeAwaited(left api.Recovery, stamp func(api.Instant) string) string {
	var text strings.Builder
	switch {
	case !left.Recovering:
		text.WriteString("HQ has gone on without these desks. It still lacks any work that they hold:\n")
	case left.Until == 0:
		fmt.Fprintf(&text, "HQ will first take the desks' work back. Desks queue and integrations get 503 until these\n"+
			"have reported, or for %.0f hours after `serve` starts:\n", api.RecoverFor.Hours())
	default:
		fmt.Fprintf(&text, "HQ is recovering. Desks queue and integrations get 503 until these have reported,\nor until %s:\n",
			stamp(left.Until))
	}
	for _, desk := range left.Awaited {
		fmt.Fprintf(&text, "  %s, at %s", cell(desk.Name), cell(desk.Branch))
		if desk.Unknown {
			fmt.Fprintf(&text, ". It needs a code: punchcard desks enrol %s --name %s", cell(desk.Branch), cell(desk.Name))
		}
		text.WriteString("\n")
	}
	text.WriteString("Switch them on. To go on without one:  punchcard recovery without NAME")
	return text.String()
}
