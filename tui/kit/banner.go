package kit

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
)

// A Sign is a state that can be told from a metre away, by shape as well as colour.
type Sign struct {
	style lipgloss.Style
	shape string // five rows of pixels, separated by |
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
	scale := 1
	if p.Height >= 40 && p.Width >= 120 {
		scale = 2
	}
	blank := sign.style.Render(Fit("", p.Width))
	p.Lines = append(p.Lines, blank)
	for line := range shapeRows * scale {
		left := margin + rowOf(sign.shape, line, scale) + margin
		right := margin
		for _, digit := range slices.Backward([]byte(number)) {
			right = margin + rowOf(digits[digit-'0'], line, scale) + right
		}
		text := margin
		switch line {
		case scale:
			text += word
		case 3 * scale:
			text += caption
		}
		text = Fit(text, max(0, p.Width-len(left)-len(right)))
		p.Lines = append(p.Lines, sign.pixels(left)+sign.style.Render(text)+sign.pixels(right))
	}
	p.Lines = append(p.Lines, blank, "")
}

// rowOf is one line of a shape at a scale. It doubles each pixel's width, since a cell is twice as tall as it is wide.
func rowOf(shape string, line, scale int) string {
	widen := strings.NewReplacer("#", strings.Repeat("#", 2*scale), " ", strings.Repeat(" ", 2*scale))
	return widen.Replace(strings.Split(shape, "|")[line/scale])
}

// pixels draws each # as a space in reverse video, which needs neither colour nor a special font.
func (s Sign) pixels(row string) string {
	var drawn strings.Builder
	for row != "" {
		rest := strings.TrimLeft(row, row[:1])
		drawn.WriteString(s.style.Reverse(row[0] == '#').Render(strings.Repeat(" ", len(row)-len(rest))))
		row = rest
	}
	return drawn.String()
}
