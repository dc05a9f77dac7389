package main

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox"
)

// manual is the commands in docs/setup.md, in order.
func manual(t *testing.T) (commands [][]string) {
	page, err := os.ReadFile("../../docs/setup.md")
	Check(t, err)
	for _, line := range regexp.MustCompile(`(?m)^punchcard (.*?)\r?$`).FindAllStringSubmatch(string(page), -1) {
		args := regexp.MustCompile(`"[^"]*"|\S+`).FindAllString(line[1], -1)
		for i := range args {
			args[i] = strings.Trim(args[i], `"`)
		}
		commands = append(commands, args)
	}
	return commands
}

// confirm presses Enter after reading the screen, since the desk ignores one that comes sooner.
func (t terminal) confirm() {
	time.Sleep(700 * time.Millisecond)
	t.send("\r")
}

// followTheManual ends with a member who has 10 facials, at a desk on a second machine.
func followTheManual(t *testing.T, office, branch machine, port int) (desk terminal, killHQ func()) {
	commands := manual(t)
	Equal(t, commands[2][0], "serve")
	Equal(t, commands[4][0], "desk")
	office.run(commands[0]...)
	office.run(commands[1]...)
	killHQ = office.serve(port) // as the manual has it, but on loopback
	code := regexp.MustCompile(`PC-\S+`).FindString(office.run(commands[3]...))
	desk = branch.terminal(commands[4]...)
	desk.see("Enrol this desk")
	desk.paste(code)
	desk.confirm()
	desk.see("Swipe a card")
	desk.send(f3)
	desk.send("张三")
	desk.send("\r")
	desk.send("\r")
	desk.send(";0012345?\r")
	desk.see("0012345")
	desk.confirm()
	desk.see("CONFIRMED")
	desk.confirm()
	desk.see("No visits can be used")
	for _, key := range []string{f3, "\r", "\r"} {
		desk.send(key)
	}
	desk.confirm()
	desk.see("CONFIRMED", "Paid 1500.00")
	return desk, killHQ
}

func TestAQueuedSwipeSurvivesKillingTheDeskAndHQ(t *testing.T) {
	OnBothEngines(t, func(t *testing.T, database string) {
		office := newMachine(t, "PUNCHCARD_DB="+database)
		branch := newMachine(t)
		port, err := FreePort()
		Check(t, err)
		desk, killHQ := followTheManual(t, office, branch, port)
		branch.terminal("desk").see("already open in another window")
		killHQ()
		desk.see("OFFLINE")
		desk.send("%E?;0012345?\r\n")
		desk.see("Redeem Facial x 1")
		desk.confirm()
		desk.see("QUEUED")
		desk.kill()

		var queue []outbox.Entry
		Check(t, json.Unmarshal([]byte(branch.run("outbox", "--json")), &queue))
		Equal(t, len(queue), 1)
		office.serve(port)
		branch.terminal("desk").see("HQ: online   Queued: 0")

		ledger, err := hq.Open(t.Context(), database, hq.Options{})
		Check(t, err)
		defer ledger.Close()
		events, err := client.Ask(t.Context(), client.Through(ledger, api.Credentials{}), api.GetEvents, api.After{})
		Check(t, err)
		var redeemed []api.Key
		for _, event := range events.Items {
			if event.Kind == api.Redemptions.Kind && strings.Contains(string(event.Verdict), `"remaining":9`) {
				redeemed = append(redeemed, event.ID)
			}
		}
		Equal(t, redeemed, []api.Key{queue[0].Key})
		office.says("The books agree", "reconcile")
	})
}

func TestTheDemoInATerminal(t *testing.T) {
	t.Parallel()
	desk := newMachine(t, "NO_COLOR=1", "TMPDIR="+t.TempDir()).terminal("demo")
	desk.see("Swipe a card", "8800001")
	for burst, shows := range map[string]string{
		";8800001?\r": "10/10", "；８８００００２？\n": "Yoga class", "8800003\t": "0/10", "%E?\r;404?\r\n": "No member has this card",
		"àà&é\"'(\r": "keyboard layout", ";4111111111111111=2512101?\r": "bank card",
	} {
		desk.send("\x1b" + burst) // Esc and a swipe together
		desk.see(shows)
		desk.send("\x1b")
		desk.send("8800001\r")
		desk.see("Redeem Facial", "Queued: 0")
	}
	desk.send(f8)
	desk.see("OFFLINE")
	desk.confirm()
	desk.see("QUEUED")
	desk.send(f8)
	desk.see("CONFIRMED", "9 left")
	desk.confirm()
	desk.send(f6)
	desk.see("Day's list", "Card 8800001")
	desk.send("8800004\r")
	desk.see("Wallet 1100.00", "Points 300", "Coupons 1")
	desk.send("6901234567892\r")
	desk.see("Checkout", "Hand cream")
}

func TestTheDemoWithoutATerminalPlaysTheFoundingIncident(t *testing.T) {
	t.Parallel()
	output := newMachine(t).run("demo")
	Equal(t, strings.Count(output, "queued"), 1)
	Equal(t, strings.Count(output, "charged, 9 left"), 1)
	Equal(t, strings.Count(output, "9 left"), 5)
}
