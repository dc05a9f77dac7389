package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// importing times the real command on a file of new members, against redemptions on the same ledger.
func (b *bench) importing() error {
	const rows = 100_000
	c, err := b.emptyChain()
	if err != nil {
		return err
	}
	defer c.stop()
	swipes, err := b.inTurn(run{c.server, load{next: c.swipes(c.members, timeOrderedKey)}})
	if err != nil {
		return err
	}
	c.redeemed += swipes[0].done
	file := bytes.NewBufferString("卡号,姓名,手机,卡项,总次数,剩余次数,实付金额,有效期至,储值余额,积分\n")
	path := filepath.Join(b.scratch, "members.csv")
	for i := range rows {
		m := personOf(c.members + i)
		visits := 10 + i%3*10
		left := i % 10
		lastDay := 1 + i%30
		wallet := i % 4 * 100
		points := i % 2 * 50
		fmt.Fprintf(file, "%s,%s,%s,面部护理%d次卡,%d,%d,1500.00,2035-06-%02d,%d,%d\n",
			m.Card, m.Name, m.Phone, visits, visits, left, lastDay, wallet, points)
	}
	if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
		return err
	}
	took, err := timed(1, func() error {
		return b.punchcard(b.ctx, "import", path, "--commit", "--hq", "http://"+c.address, "--token", c.token)
	})
	if err != nil {
		return err
	}
	worth := took.Seconds() * swipes[0].rate
	report(
		"Importing 100,000 rows", fmt.Sprintf("%s, the time of %.0f redemptions", took.Round(100*time.Millisecond), worth),
		"300,000", worth <= 300_000,
	)
	return c.checkBooks()
}
