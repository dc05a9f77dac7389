// Command punchcard is the whole product: HQ, the desk and the owner's commands.
package main

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"
)

type commands struct {
	Demo demoCommand `cmd:"" group:"Try it" help:"Run HQ, a sample chain and a desk, with no set-up."`

	Desk   deskCommand   `cmd:"" group:"At a branch" help:"Run the cashier's desk. It enrols on its first run."`
	Outbox outboxCommand `cmd:"" group:"At a branch" help:"List or export a stopped desk's queue."`

	Init  initCommand  `cmd:"" group:"At HQ" help:"Make a chain in a new database, and print the owner's token."`
	Serve serveCommand `cmd:"" group:"At HQ" help:"Run HQ."`
	operatorCommands
	bookCommands

	Branch   branchCommand   `cmd:"" group:"For the owner" help:"Add, rename and list branches."`
	Service  serviceCommand  `cmd:"" group:"For the owner" help:"Add, edit and list services."`
	Product  productCommand  `cmd:"" group:"For the owner" help:"Add, edit and list the packs on sale."`
	Staff    staffCommand    `cmd:"" group:"For the owner" help:"Add, edit and list staff, and set their PINs."`
	Desks    desksCommand    `cmd:"" group:"For the owner" help:"Enrol, revoke and list desks."`
	Token    tokenCommand    `cmd:"" group:"For the owner" help:"Add, rotate, revoke and list tokens."`
	Settings settingsCommand `cmd:"" group:"For the owner" help:"Show or change the settings of all desks."`
	Audit    auditCommand    `cmd:"" group:"For the owner" help:"Print every change to the catalogue, staff, tokens and settings."`
	Import   importCommand   `cmd:"" group:"For the owner" help:"Bring members in from another system's CSV or XLSX. A preview unless --commit."`

	Webhook   webhookCommand   `cmd:"" group:"For integrators" help:"Add, edit, rotate, remove and list webhooks."`
	Reference referenceCommand `cmd:"" group:"For integrators" help:"Save the API's reference as a page for a browser."`
	OpenAPI   openAPICommand   `cmd:"" group:"For integrators" name:"openapi" help:"Print the API's OpenAPI 3.1 document."`

	Version    versionCommand               `cmd:"" group:"This program" help:"Print the version."`
	Completion kongplete.InstallCompletions `cmd:"" group:"This program" help:"Print the completion script for bash, zsh or fish, as $SHELL says."`
}

type bookCommands struct {
	Report    reportCommand    `cmd:"" group:"The books" help:"Print a report, or save it as .xlsx or .csv."`
	CloseDay  closeDayCommand  `cmd:"" group:"The books" help:"Close a branch's day, against the cash that was counted."`
	Reconcile reconcileCommand `cmd:"" group:"The books" help:"Check the books. Exits with 1 if they do not agree."`
	Repair    repairCommand    `cmd:"" group:"The books" help:"End a difference that reconcile found."`
	Export    exportCommand    `cmd:"" group:"The books" help:"Write everything that the chain owns into a folder."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	closers := []func(){stop}    // a command adds what it has opened
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	parser := kong.Must(&commands{},
		kong.Name("punchcard"),
		kong.Description("Prepaid cards for a chain: one service is charged once, and nothing the desk accepted is lost."),
		kong.DefaultEnvars("PUNCHCARD"),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(&closers),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
	)
	kongplete.Complete(parser, kongplete.WithPredictor("file", complete.PredictFiles("*")))
	parsed, err := parser.Parse(os.Args[1:])
	parser.FatalIfErrorf(err)
	err = parsed.Run()
	for _, closer := range slices.Backward(closers) {
		closer()
	}
	parsed.FatalIfErrorf(err)
}
