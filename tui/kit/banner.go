package kit

import (
	"strings"

	"charm.land/lipgloss/v2"
)

// A Sign is a state that can be told from a metre away, by shape as well as colour.
type Sign struct {
	style lipgloss.Style
	shape string
}

// The signs.
var (
	Tick      = Sign{Good, "      #|     # |#   #  | # #   |  #    "}
	Cross     = Sign{Bad, " #   # |  # #  |   #   |  # #  | #   # "}
	Hourglass = Sign{Unsure, " ##### |  ###  |   #   |  # #  | ##### "}
	Dots      = Sign{Ordinary, "       |       | # # # |       |       "}
)

var digits = [10]string{
	"###|# #|# #|# #|###", " # |## | # | # |###", "###|  #|###|#  |###", "###|  #|###|  #|###", "# #|# #|###|  #|  #",
	"###|#  |###|  #|###", "###|#  |###|# #|###", "###|  #|  #|  #|  #", "###|# #|###|# #|###", "###|# #|###|  #|###",
}

// Banner adds a sign with its word, and a large number with its caption if there is room.
func (p *Page) Banner(sign Sign, word, number, caption string) {
	const shapeRows, margin = 5, "  "
	if len(number) > 3 {
		number = ""
	}
	blank := sign.style.Render(Fit("", p.Width))
	p.Lines = append(p.Lines, blank)
	for row := range shapeRows {
		left, right := margin+rowOf(sign.shape, row)+margin, margin
		for i := len(number) - 1; i >= 0; i-- {
			right = margin + rowOf(digits[number[i]-'0'], row) + right
		}
		text := map[int]string{1: word, 3: caption}[row]
		p.Lines = append(
			p.Lines,
			sign.pixels(left)+sign.style.Render(Fit(margin+text, max(0, p.Width-len(left)-len(right))))+sign.pixels(right),
		)
	}
	p.Lines = append(p.Lines, blank, "")
}

// rowOf doubles each pixel, since a cell is twice as tall as it is wide.
func rowOf(shape string, row int) string {
	return strings.NewReplacer("#", "##", " ", "  ").Replace(strings.Split(shape, "|")[row])
}

// pixels are spaces in reverse video, which need neither colour nor a font.
func (s Sign) pixels(row string) string {
	var drawn strings.Builder
	for row != "" {
		rest := strings.TrimLeft(row, row[:1])
		drawn.WriteString(s.style.Reverse(row[0] == '#').Render(strings.Repeat(" ", len(row)-len(rest))))
		row = rest
	}
	return drawn.String()
}
