package db

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// awaitStandby makes a transaction's COMMIT wait for the synchronous standby,
// which one that has written nothing would not. Otherwise a replay could confirm
// a verdict whose own commit was cut short, and which only the primary has.
const awaitStandby = "pg_logical_emit_message(true, 'punchcard', '')"

// silenceLimit is how long a server's machine may stay silent before it is taken for dead.
const silenceLimit = 10 * time.Second

// followThePrimary connects only to whichever of the URL's hosts takes writes.
// A write has no deadline, so it falls to TCP to notice a machine that has gone.
func followThePrimary(config *pgconn.Config) {
	if config.ValidateConnect == nil {
		config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 5*time.Second)
	config.DialFunc = (&net.Dialer{
		Timeout:         config.ConnectTimeout,
		KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: silenceLimit / 2, Interval: silenceLimit / 10, Count: 5},
		Control:         limitRetransmission,
	}).DialContext
}

const warningKey = "warning"

// noteWarning is how we learn that a COMMIT's wait for the standby was
// cancelled: the server warns, and then reports success. The text may be in
// any language, so every warning counts.
func noteWarning(conn *pgconn.PgConn, notice *pgconn.Notice) {
	if notice.SeverityUnlocalized == "WARNING" && conn.TxStatus() != 0 { // not one that greets a new connection
		conn.CustomData()[warningKey] = notice.Message
	}
}

// afterRoundTrip turns a warning from the server into an error. It also drops all
// connections if this one's server has gone or no longer takes writes.
func (c *postgresConn) afterRoundTrip(err error) error {
	conn := c.conn.Conn().PgConn()
	if warning, warned := conn.CustomData()[warningKey]; warned {
		delete(conn.CustomData(), warningKey)
		err = errors.Join(err, fmt.Errorf("PostgreSQL warned: %s", warning))
	}
	const readOnly = "25006"
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	demoted := refused && refusal.Code == readOnly
	gone := conn.IsClosed() && c.ctx.Err() == nil // pgx also closes a connection whose context has ended
	if demoted || gone {
		c.server.writing.Reset()
		c.server.reading.Reset()
	}
	return err
}
