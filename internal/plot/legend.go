package plot

const (
	legendSample = 20 // the length of the line beside a label
	legendRow    = tickSize + textGap
)

type legendEntry struct {
	series int
	label  label
}

// layOutLegend puts the labels in rows above the frame, where they hide no data, and lowers its top.
func (p *page) layOutLegend() []legendEntry {
	var entries []legendEntry
	left := p.frame.right
	for i, s := range p.Series {
		if s.Label == "" {
			continue
		}
		l := p.fitted(label{text: s.Label, size: tickSize}, p.frame.width()/3)
		width := legendSample + textGap + p.face.width(l.text, l.size)
		if left+width > p.frame.right {
			left = p.frame.left
			p.frame.top += legendRow
		}
		l.at = point{left + legendSample + textGap, p.frame.top - textGap - 2}
		entries = append(entries, legendEntry{i, l})
		left += width + 3*textGap
	}
	return entries
}

func (p *page) legend(entries []legendEntry) {
	for _, entry := range entries {
		right, y := entry.label.at.x-textGap, entry.label.at.y-tickSize/3
		switch s, colour := p.Series[entry.series], p.colour(entry.series); s.Style {
		case Line:
			width := max(s.Width, 2)
			p.stroke(dashed([]point{{right - legendSample, y}, {right, y}}, s.dashesAt(lineWidth)), width, colour)
		case Bars, Columns:
			p.fill(box{right - legendSample*0.7, y - dotWidth, right, y + dotWidth}, colour)
		default:
			p.stroke([][]point{{{right - dotWidth, y}}}, 1.5*dotWidth, colour)
		}
		p.text(entry.label)
	}
}

func (p *page) colourBar(s *Scale) {
	const shades = 256
	left := p.frame.right + 2*textGap
	bar := box{left, p.frame.top, left + barWidth, p.frame.bottom}
	gradient := s.gradient(1, shades)
	p.picture(bar, gradient.pixels(gradient.colour))
	p.outline(bar)
	ticks := axis{Interval: s.Values.Spread()}.ticks(verticalTicks(bar))
	for _, t := range ticks {
		p.sideTick(t, point{bar.right, p.at(0, t.place).y}, 1)
	}
	beside := point{bar.right + tickLength + p.widest(ticks) + textGap + labelSize, p.at(0, 0.5).y}
	p.write(label{text: s.Label, at: beside, size: labelSize, anchor: 0.5, upright: true}, bar.height())
}
