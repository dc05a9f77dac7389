package receipt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"time"
)

// A Printer is where slips go.
type Printer struct {
	Target string `json:"target"` // tcp://host:port, or a device or file; empty for none
	Paper  Paper  `json:"paper"`
}

const patience = 5 * time.Second

// printing has room for one job, because a write to a dead device cannot be
// stopped, and jobs left waiting behind it would all come out hours later.
var printing = make(chan struct{}, 1)

// Print tries once, and gives up after a few seconds.
func (p Printer) Print(ctx context.Context, slip Slip) error {
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	select {
	case printing <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	done := make(chan error, 1)
	go func() {
		defer func() { <-printing }()
		done <- p.write(ctx, slip)
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p Printer) write(ctx context.Context, slip Slip) error {
	device, err := p.open(ctx)
	if err != nil {
		return fmt.Errorf("opening the printer %s: %w", p.Target, err)
	}
	if ctx.Err() != nil { // opening took so long that the cashier has been told of a failure
		return errors.Join(ctx.Err(), device.Close())
	}
	_, err = device.Write(slip.ESCPOS(p.Paper))
	if err := errors.Join(err, device.Close()); err != nil {
		return fmt.Errorf("writing to the printer %s: %w", p.Target, err)
	}
	return nil
}

func (p Printer) open(ctx context.Context) (io.WriteCloser, error) {
	address, networked := strings.CutPrefix(p.Target, "tcp://")
	if !networked {
		flags := os.O_WRONLY | os.O_APPEND
		if !strings.HasPrefix(p.Target, "/dev/") { // an unplugged device must not become a file
			flags |= os.O_CREATE
		}
		return os.OpenFile(p.Target, flags, 0o600)
	}
	if _, _, err := net.SplitHostPort(address); err != nil {
		address += ":9100"
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return conn, conn.SetDeadline(time.Now().Add(patience))
}
