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
	GiveUp  giveUpRefills  `cmd:"" help:"Say that nothing more will come. What still waits goes to the managers' reviews."`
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
	return o.say(left, "%s\n\n%s", describeRecovery(left), lostInARestore)
}

type goOnWithout struct {
	Desks []api.TokenName `arg:""`
}

func (c goOnWithout) Run(o *owner) error {
	return takeRecoveryStep(o, api.RecoveryStep{Without: c.Desks})
}

type confirmTokens struct {
	Tokens []api.TokenName `arg:"" help:"Only those that were not revoked or rotated since the backup."`
}

func (c confirmTokens) Run(o *owner) error {
	return takeRecoveryStep(o, api.RecoveryStep{Confirm: c.Tokens})
}

type giveUpRefills struct{}

func (giveUpRefills) Run(o *owner) error {
	step := api.RecoveryStep{GiveUp: true}
	if _, err := client.Do(o.ctx, o.hq, api.RecoverySteps, step); err != nil {
		return err
	}
	return o.say(step, "What still waits goes to review as each desk next offers it, within seconds.")
}

// takeRecoveryStep ends a wait, and then says what HQ still waits for.
func takeRecoveryStep(o *owner, step api.RecoveryStep) error {
	if _, err := client.Do(o.ctx, o.hq, api.RecoverySteps, step); err != nil {
		return err
	}
	return recoveryStatus{}.Run(o)
}

// describeRecovery gives each thing that HQ waits for, with the command that ends the wait.
func describeRecovery(left api.Recovery) string {
	var paragraphs []string
	var holdingUp, goneOnWithout []api.AwaitedDesk
	for _, desk := range left.Awaited {
		if left.Recovering && desk.HoldsUp() {
			holdingUp = append(holdingUp, desk)
		} else {
			goneOnWithout = append(goneOnWithout, desk)
		}
	}
	if len(holdingUp) > 0 {
		paragraphs = append(paragraphs, describeWait(left.Until)+describeDesks(holdingUp)+
			"Switch them on. To go on without one:  punchcard recovery without NAME")
	}
	giveUp := "If nothing more will come:  punchcard recovery give-up"
	if left.Recovering {
		giveUp = "Nothing need be done about that until HQ has recovered."
	}
	if len(goneOnWithout) > 0 {
		paragraphs = append(paragraphs, "HQ does not wait for these desks, and lacks any work that they did after the backup:\n"+
			describeDesks(goneOnWithout)+giveUp)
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
				"They wait up to %.0f days for a desk or an integration to send it, and then go to review.\n%s",
			left.Waiting, api.RefillsWaitFor.Hours()/24, giveUp))
	}
	return strings.Join(paragraphs, "\n\n")
}

func describeWait(until api.Instant) string {
	if until == 0 {
		return fmt.Sprintf("HQ will first take the desks' work back. Desks queue and integrations get 503 until these\n"+
			"have reported, or for %.0f hours after `serve` starts:\n", api.RecoverFor.Hours())
	}
	return "HQ is recovering. Desks queue and integrations get 503 until these have reported,\nor until " + localTime(until) + ":\n"
}

func describeDesks(desks []api.AwaitedDesk) string {
	var text strings.Builder
	for _, desk := range desks {
		fmt.Fprintf(&text, "  %s, at %s", cell(desk.Name), cell(desk.Branch))
		enrol := fmt.Sprintf("punchcard desks enrol %s --name %s", cell(desk.Branch), cell(desk.Name))
		switch {
		case desk.Revoked:
			text.WriteString(". It was revoked. If you still have it and trust it: " + enrol)
		case desk.Unknown:
			text.WriteString(". It needs a code: " + enrol)
		}
		text.WriteString("\n")
	}
	return text.String()
}
