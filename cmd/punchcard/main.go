// Command punchcard is the whole product: HQ, the desk and the owner's commands.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Init  initCommand  `cmd:"" group:"HQ" help:"Make a chain in a new database, and print the owner's token."`
	Serve serveCommand `cmd:"" group:"HQ" help:"Run HQ."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	parsed := kong.Parse(&commands{},
		kong.Name("punchcard"),
		kong.Description("Prepaid cards for a chain: one service is charged once, and nothing the desk accepted is lost."),
		kong.DefaultEnvars("PUNCHCARD"),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
	)
	parsed.FatalIfErrorf(parsed.Run())
}
