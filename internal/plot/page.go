package plot

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"sort"

	"github.com/clrepl/clrepl/internal/plot/typeset"
)

const (
	inkColour, frameColour, paperColour = 0x1a1d21, 0x3c4147, 0xffffff
	faintGridColour, gridColour         = 0xe9ecef, 0xb8bdc4
)

// page draws a figure on a canvas.
type page struct {
	canvas
	view
	metrics
	face     *typeset.Face
	note     func(string)
	colours  []color.NRGBA // of the series
	shapes   []markerShape // kept once they are needed
	letter   string
	forPrint bool
	scene    *scene // of a relief

	sheet   box
	cell    point // the size of its share of the sheet
	frame   box   // around the data
	margins box   // around the frame; those of its row and column
	spare   point // on each side of a frame that keeps its shape
	// besideFrame and aboveFrame are what is taken before the colour bar, and before the title.
	besideFrame, aboveFrame    float64
	xTicks, yTicks, scaleTicks tickLabels
	legend                     legend
}

func (p *page) draw() {
	if p.scene == nil {
		p.grid()
	}
	switch {
	case p.blank():
		p.write(blankText, label{at: p.at(0.5, 0.5), size: p.font, anchor: 0.5}, p.cell.x)
	case p.scene != nil:
		p.drawRelief()
	default:
		p.drawData()
	}
	if p.scene == nil {
		p.drawAxes()
	}
	if scale := p.scale(); scale != nil {
		p.colourBar(scale)
	}
	p.drawTitle()
	p.drawLegend()
}

// at takes fractions of the frame, from its bottom left corner.
func (p *page) at(across, up float64) point {
	return point{p.frame.left + across*p.frame.width(), p.frame.bottom - up*p.frame.height()}
}

func (p *page) tell(text string) {
	if p.note != nil {
		p.note(text)
	}
}

// write shrinks text to fit a width, and below a readable size cuts it short.
func (p *page) write(text string, l label, width float64) {
	const leastShare = 0.75
	l.line = typeset.Parse(text)
	l.size = min(l.size, max(math.Floor(10*width/p.face.Width(l.line))/10, leastShare*l.size))
	l.line = p.cut(l.line, width/l.size)
	p.show(l)
}

// cut takes a width in sizes of the font.
func (p *page) cut(line typeset.Line, width float64) typeset.Line {
	if p.face.Width(line) <= width {
		return line
	}
	return line.Cut(sort.Search(line.Length(), func(count int) bool { return p.face.Width(line.Cut(count+1)) > width }))
}

// show draws a label, in ink unless it has a colour, and tells what is amiss with it.
func (p *page) show(l label) {
	if l.line.Plain == "" {
		return
	}
	l.colour = cmp.Or(l.colour, rgb(inkColour))
	p.text(l)
	if l.line.Fault != nil {
		p.tell(fmt.Sprintf("%q stays as typed: %v", l.line.Plain, l.line.Fault))
	}
	if l.line.Uncut != "" {
		p.tell(fmt.Sprintf("%.60q is cut short; give a larger size or a smaller font_size", l.line.Uncut))
	}
	if p.Lacks(l.line) {
		p.tell(fmt.Sprintf("the font lacks some characters of %q, which are drawn as boxes; an SVG file leaves them to its viewer", l.line.Plain))
	}
}

func (p *page) grid() {
	isLevel := p.count(Columns)+p.count(Boxes) > 0 // bars are read along one axis only
	draw := func(choice GridLines, labels tickLabels, helps bool, line func(place float64) []point) {
		colour := rgb(gridColour)
		if choice == FaintGrid {
			colour = rgb(faintGridColour)
		}
		var lines [][]point
		for _, t := range labels.ticks {
			lines = append(lines, line(t.place))
		}
		if choice == FullGrid || (choice == FaintGrid && helps && p.Image == nil && !p.forPrint) {
			p.stroke(lines, p.thinWidth(), colour)
		}
	}
	draw(p.X.Grid, p.xTicks, !isLevel || p.isTurned(), func(x float64) []point { return []point{p.at(x, 0), p.at(x, 1)} })
	draw(p.Y.Grid, p.yTicks, !p.isTurned(), func(y float64) []point { return []point{p.at(0, y), p.at(1, y)} })
}

func (p *page) outline(b box) {
	p.polygons([][]point{b.corners()}, paint{edge: rgb(frameColour), width: p.thinWidth()})
}

// widthAround is the most that a line of text centred on the frame can take.
func (p *page) widthAround() float64 {
	return p.frame.width() + 2*(p.spare.x+min(p.margins.left, p.margins.right))
}

func (p *page) heightAround() float64 {
	return p.frame.height() + 2*(p.spare.y+min(p.margins.top, p.margins.bottom))
}

func (p *page) drawAxes() {
	p.outline(p.frame)
	p.drawTicks(p.xTicks, p.x.minorTicks(), func(x float64) point { return p.at(x, 0) }, point{0, 1})
	p.drawTicks(p.yTicks, p.y.minorTicks(), func(y float64) point { return p.at(0, y) }, point{-1, 0})
	middle := p.at(0.5, 0.5)
	below := point{middle.x, p.frame.bottom + p.xTicks.depth + 1.2*p.font}
	p.write(p.X.Label, label{at: below, size: p.font, anchor: 0.5}, p.widthAround())
	// The labels of a column line up, unless that would take one far from its axis.
	distance := p.yTicks.depth + p.room(p.Y.Label)
	if shared := p.margins.left - p.gap(); shared-distance < 3*p.font {
		distance = shared
	}
	beside := point{max(p.frame.left-distance, p.sheet.left) + p.font, middle.y}
	p.write(p.Y.Label, label{at: beside, size: p.font, anchor: 0.5, angle: 90}, p.heightAround())
}

func (p *page) drawTitle() {
	l, width := label{size: p.titleSize()}, p.widthAround()
	baseline := max(p.frame.top-p.aboveFrame-0.2*l.size, p.sheet.top+l.size)
	if p.letter != "" {
		l.line, l.at = typeset.Literal(p.letter), point{p.frame.left - p.margins.left + p.gap(), baseline}
		p.show(l)
		width = min(width, 2*(p.at(0.5, 0).x-l.at.x-p.face.Width(l.line)*l.size-p.gap()))
	}
	l.at, l.anchor = point{p.at(0.5, 0).x, baseline}, 0.5
	p.write(p.Title, l, width)
}

// measureColourBar gives the margin that it needs.
func (p *page) measureColourBar(s *Scale) float64 {
	p.scaleTicks = p.ticksUp(axis{Interval: s.Values.Spread()})
	return p.colourBarBox().right - p.frame.right + p.scaleTicks.depth + p.room(s.Label)
}

func (p *page) colourBarBox() box {
	left := p.frame.right + max(p.besideFrame, 0.8*p.font)
	return box{left, p.frame.top, left + p.font, p.frame.bottom}
}

func (p *page) colourBar(s *Scale) {
	const shades = 128
	bar := p.colourBarBox()
	for i := range shades { // each lies partly under the next, so that no seam shows
		strip := box{bar.left, p.at(0, min(float64(i+2)/shades, 1)).y, bar.right, p.at(0, float64(i)/shades).y}
		p.fill(strip, s.Map.shade(float64(i)/(shades-1)))
	}
	p.outline(bar)
	p.drawTicks(p.scaleTicks, nil, func(place float64) point { return point{bar.right, p.at(0, place).y} }, point{1, 0})
	beside := point{bar.right + p.scaleTicks.depth + 1.3*p.font, p.at(0, 0.5).y}
	p.write(s.Label, label{at: beside, size: p.font, anchor: 0.5, angle: 90}, p.heightAround())
}
