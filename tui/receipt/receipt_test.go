package receipt

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	. "example.com/punchcard/hq-server/hqtest"
)

var slip = Slip{Heading: []string{"荷塘"}, Sections: [][]string{{"张\x1dV\x1bp😀"}}}

func TestESCPOSIsGBKAndObeysNothingInAName(t *testing.T) {
	want := "\x1b@\x1c&" + strings.Repeat(" ", 14) + "\xba\xc9\xcc\xc1\n" + strings.Repeat("-", 32) + "\n\xd5\xc5Vp?\n\x1bd\x04\x1dV\x01"
	Equal(t, string(slip.ESCPOS(Narrow)), want)
}

func TestLinesFitThePaper(t *testing.T) {
	long := Slip{Heading: []string{strings.Repeat("荷", 50)}, Sections: [][]string{{"x" + strings.Repeat("张", 50)}}}
	for paper, columns := range map[Paper]int{Narrow: 32, Wide: 48} {
		widest := 0
		for _, line := range long.Lines(paper) {
			widest = max(widest, ansi.StringWidth(line))
		}
		Equal(t, widest, columns)
		Equal(t, strings.Count(string(long.Text(paper)), "张"), 50)
	}
}

func TestASlipReachesAFileOrANetworkPrinter(t *testing.T) {
	file := Printer{Target: filepath.Join(t.TempDir(), "slips"), Paper: Wide}
	Check(t, file.Print(t.Context(), slip))
	Check(t, file.Print(t.Context(), slip))
	printed, err := os.ReadFile(file.Target)
	Check(t, err)
	Equal(t, string(printed), strings.Repeat(string(slip.ESCPOS(Wide)), 2))

	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	Check(t, err)
	network := Printer{Target: "tcp://" + listener.Addr().String()}
	Check(t, network.Print(t.Context(), slip))
	conn, err := listener.Accept()
	Check(t, err)
	printed, err = io.ReadAll(conn)
	Check(t, err)
	Equal(t, printed, slip.ESCPOS(Narrow))
	Check(t, listener.Close())
	Equal(t, network.Print(t.Context(), slip) != nil, true)
}

func TestACouponIsPrintedAsAQRCode(t *testing.T) {
	printed := string(Slip{Coupon: "CP0123456789ABCDEF"}.ESCPOS(Narrow))
	Equal(t, strings.Contains(printed, "\x1d(k\x15\x001P0CP0123456789ABCDEF\x1d(k\x03\x001Q0"), true)
}
