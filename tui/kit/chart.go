package kit

import (
	"slices"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"
)

// A Bar is one column of a chart.
type Bar struct {
	Label string
	Value int64
}

// solid gives # the same colour as its background. That makes a solid block, and a terminal without colour still shows the #.
var solid = Ordinary.Foreground(lipgloss.Color("31")).Background(lipgloss.Color("31"))

// Chart adds upright bars, with as many of their labels as fit, the last one first.
func (p *Page) Chart(bars []Bar) {
	const height, widest = 5, 6
	if len(bars) == 0 {
		return
	}
	highest := max(1, slices.Max(Each(bars, func(bar Bar) int64 { return bar.Value })))
	scale := strconv.FormatInt(highest, 10) + " "
	width := max(1, min((p.Width-len(scale))/len(bars), widest))
	ink := max(1, width-1) // which leaves a gap between bars, if there is room
	for row := int64(height); row > 0; row-- {
		var line strings.Builder
		line.WriteString(Fit(When(row == height, scale), len(scale)))
		for _, bar := range bars {
			if bar.Value*height > (row-1)*highest {
				line.WriteString(solid.Render(strings.Repeat("#", ink)) + Fit("", width-ink))
			} else {
				line.WriteString(Fit("", width))
			}
		}
		p.Lines = append(p.Lines, line.String())
	}
	axis := []byte(Fit("", len(scale)+len(bars)*width+widest))
	free := p.Width
	for i, bar := range slices.Backward(bars) {
		at := len(scale) + i*width
		if at+len(bar.Label) <= free {
			copy(axis[at:], bar.Label)
			free = at - 1
		}
	}
	p.Lines = append(p.Lines, Quiet.Render(strings.TrimRight(string(axis), " ")))
}
