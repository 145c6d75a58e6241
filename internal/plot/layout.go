package plot

import (
	"cmp"
	"math"

	"github.com/clrepl/clrepl/internal/plot/canvas"
	"github.com/clrepl/clrepl/internal/plot/typeset"
)

// This file places the frames of a sheet, so that they line up and leave room for their text.

// dataMargin is a fraction of the data's extent, so that it clears the frame.
const dataMargin = 0.04

func (s *Sheet) drawOn(c canvas.Canvas, face *typeset.Face) {
	width, height := s.Size()
	c.Fill(rect(0, 0, width, height), rgb(paperColour))
	whole := page{Canvas: c, face: face, metrics: metrics{s.fontSize()}, note: s.Note, forPrint: s.ForPrint, cell: s.cell(), sheet: rect(0, 0, width, height)}
	area := whole.sheet.Grown(-whole.gap() / 2)
	if s.Title != "" {
		size := 1.1 * whole.titleSize()
		whole.write(s.Title, canvas.Label{At: pt(width/2, area.Top+1.2*size), Size: size, Anchor: 0.5}, area.Width())
		area.Top += 1.6 * size
	}
	pages := make([]*page, len(s.Figures))
	for i, v := range s.views(dataMargin) {
		p := whole
		p.view, p.letter, p.font, p.frame = v, s.letter(i), cmp.Or(v.FontSize, whole.font), rect(0, 0, p.cell.X, p.cell.Y)
		p.colours, p.legend.place = v.colours(), v.Legend
		if v.Relief != nil {
			p.scene = v.scene(reliefTicks)
		}
		if s.isFrame && v.Legend == "" { // the best place would change from frame to frame
			p.legend.place = legendAbove
		}
		pages[i] = &p
	}
	// A legend that moves out of its frame shrinks the others, which must then look again. None moves back in.
	for moved := true; moved; {
		arrange(pages, s.Columns, area)
		moved = false
		for _, p := range pages {
			moved = p.settleLegend() || moved
		}
	}
	for _, p := range pages {
		p.draw()
	}
}

// arrange gives all frames one size. The margins depend on the ticks, and those on the frame, so it takes a few rounds.
func arrange(pages []*page, columns int, area box) {
	const rounds = 4
	rows := (len(pages) + columns - 1) / columns
	for range rounds {
		sides, ends := make([][2]float64, columns), make([][2]float64, rows)
		for i, p := range pages {
			needs, side, end := p.measure(), &sides[i%columns], &ends[i/columns]
			*side = [2]float64{max(side[0], needs.Left), max(side[1], needs.Right)}
			*end = [2]float64{max(end[0], needs.Top), max(end[1], needs.Bottom)}
		}
		across, down := divide(Interval{area.Left, area.Right}, sides), divide(Interval{area.Top, area.Bottom}, ends)
		for i, p := range pages {
			column, row := i%columns, i/columns
			p.margins = rect(sides[column][0], ends[row][0], sides[column][1], ends[row][1])
			p.setFrame(rect(across[column].Lo, down[row].Lo, across[column].Hi, down[row].Hi))
		}
		followShapes(pages, columns)
	}
}

// followShapes gives a frame the height of a picture in its row, and the width of one in its column, if that keeps its shape.
// It does not follow one that is much smaller.
func followShapes(pages []*page, columns int) {
	for i, p := range pages {
		if p.keptShape() > 0 {
			continue
		}
		var spare point
		for j, other := range pages {
			if other.keptShape() > 0 && j/columns == i/columns && other.spare.Y < p.frame.Height()/4 {
				spare.Y = max(spare.Y, other.spare.Y)
			}
			if other.keptShape() > 0 && j%columns == i%columns && other.spare.X < p.frame.Width()/4 {
				spare.X = max(spare.X, other.spare.X)
			}
		}
		p.inset(spare)
	}
}

// divide gives equal parts of an interval, each between its two margins. Where text would take it all, the margins shrink.
func divide(whole Interval, margins [][2]float64) (parts []Interval) {
	const mostForText = 0.85
	length, taken := max(whole.Hi-whole.Lo, 1), 0.0
	for _, pair := range margins {
		taken += pair[0] + pair[1]
	}
	shrink := min(mostForText*length/taken, 1)
	each, at := (length-taken*shrink)/float64(len(margins)), whole.Lo
	for _, pair := range margins {
		at += pair[0] * shrink
		parts = append(parts, Interval{at, at + each})
		at += each + pair[1]*shrink
	}
	return parts
}

// keptShape is the frame's width for a height of 1, or 0 if any will do.
func (p *page) keptShape() float64 {
	if p.scene != nil {
		return p.scene.shape
	}
	return p.shape(p.x, p.y)
}

// setFrame takes the middle of the space, if the figure has a shape to keep.
func (p *page) setFrame(space box) {
	p.frame, p.spare = space, point{}
	if shape := p.keptShape(); shape > 0 {
		p.inset(pt(max(space.Width()-space.Height()*shape, 0)/2, max(space.Height()-space.Width()/shape, 0)/2))
	}
}

func (p *page) inset(spare point) {
	p.frame, p.spare = rect(p.frame.Left+spare.X, p.frame.Top+spare.Y, p.frame.Right-spare.X, p.frame.Bottom-spare.Y), spare
}

// measure chooses the ticks and the legend's columns for the frame as it is, and gives the margins that its text needs.
func (p *page) measure() (needs box) {
	if p.scene != nil {
		needs = p.reliefMargins()
	} else {
		needs = p.axisMargins()
	}
	p.besideFrame = needs.Right
	if scale := p.scale(); scale != nil {
		needs.Right = p.measureColourBar(scale)
	}
	p.measureLegend()
	switch p.legend.place {
	case legendAbove:
		needs.Top = max(needs.Top, p.legend.size.Y)
	case legendOutside:
		p.legend.corner = pt(p.frame.Width()+needs.Right, 0)
		needs.Right += p.legend.size.X
	}
	p.aboveFrame = needs.Top
	p.title = p.wrapped(p.Title, p.titleSize(), p.titleWidth())
	if p.title != nil || p.letter != "" {
		needs.Top += leading * p.titleSize() * float64(max(len(p.title), 1))
	}
	return rect(needs.Left+p.gap(), needs.Top+p.gap(), needs.Right+p.gap(), needs.Bottom+p.gap())
}

func (p *page) axisMargins() box {
	p.xTicks, p.yTicks = p.ticksAcross(), p.ticksUp(p.y)
	p.xLabel, p.yLabel = p.wrapped(p.X.Label, p.font, p.widthAround()), p.wrapped(p.Y.Label, p.font, p.heightAround())
	needs := box{Left: p.yTicks.depth + p.room(len(p.yLabel)), Top: p.gap(), Bottom: p.xTicks.depth + p.room(len(p.xLabel))}
	needs.Bottom = max(needs.Bottom, p.gap())
	for _, t := range p.xTicks.ticks { // a label may jut out past the end of its axis
		width := p.face.Width(t.line) * p.xTicks.size
		before, after := width/2, width/2
		if p.xTicks.angle != 0 {
			before, after = width*math.Cos(p.xTicks.angle*math.Pi/180), p.gap()
		}
		needs.Left, needs.Right = max(needs.Left, before-t.place*p.frame.Width()), max(needs.Right, after-(1-t.place)*p.frame.Width())
	}
	return needs
}

// room is what the label of an axis takes, in so many lines.
func (p *page) room(lines int) float64 {
	if lines == 0 {
		return 0
	}
	return p.lineHeight() + p.gap()/2 + float64(lines-1)*leading*p.font
}
