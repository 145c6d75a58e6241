package plot

import (
	"image"
	"image/color"
	"math"
	"slices"
)

// Sizes, in points.
const (
	titleSize, labelSize, tickSize = 18, 14, 12
	pageMargin                     = 16
	tickLength                     = 4
	textGap                        = 6
	lineWidth, dotWidth            = 1.5, 5
	barWidth                       = 14 // of the colour bar
	tickSpacing                    = 55
	dataMargin                     = 0.03 // of the data's extent, so that it clears the frame
)

const inkColour, frameColour, gridColour, paperColour = 0x22262b, 0x6b727a, 0xe6e9ed, 0xffffff

// page lays a figure out on a canvas.
type page struct {
	canvas
	face   *typeface
	figure *Figure
	x, y   axis
	frame  box // around the data
}

func (p *page) draw() {
	f := p.figure
	p.x, p.y = f.axes(dataMargin)
	p.fill(box{0, 0, pageWidth, pageHeight}, rgb(paperColour))
	legend := p.layOut()
	xTicks := p.x.ticksAcross(p.frame.width(), int(p.frame.width()/tickSpacing), func(label string) float64 {
		return p.face.width(label, tickSize) + 3*textGap
	})
	yTicks := p.y.ticks(verticalTicks(p.frame))
	if f.Image == nil {
		p.grid(xTicks, yTicks)
	}
	switch {
	case f.blank():
		p.write(label{text: blankText, at: p.at(0.5, 0.5), size: labelSize, anchor: 0.5}, pageWidth)
	case f.Image != nil:
		p.picture(p.frame, f.Image.pixels(shadeOrGap))
		p.colourBar(f.Image)
	default:
		for i, s := range f.Series {
			p.series(s, seriesColour(i))
		}
	}
	p.outline(p.frame)
	p.labelAxes(xTicks, yTicks)
	p.legend(legend)
}

func verticalTicks(frame box) int { return int(frame.height()/tickSpacing) + 4 }

func (p *page) widest(ticks []tick) (width float64) {
	for _, t := range ticks {
		width = max(width, p.face.width(t.label, tickSize))
	}
	return width
}

// room is what a line of text takes across its direction.
func room(text string, size float64) float64 {
	if text == "" {
		return 0
	}
	return size + 2*textGap
}

// layOut sets the frame to what the text around it leaves.
func (p *page) layOut() []legendEntry {
	f := p.figure
	p.frame = box{
		left:   pageMargin + room(f.YLabel, labelSize),
		top:    pageMargin + room(f.Title, titleSize),
		right:  pageWidth - 2*pageMargin,
		bottom: pageHeight - pageMargin - room(f.XLabel, labelSize) - tickSize - textGap,
	}
	p.frame.left += p.widest(p.y.ticks(verticalTicks(p.frame))) + tickLength + textGap
	if f.Image == nil {
		return p.layOutLegend()
	}
	values := axis{Interval: f.Image.Values.Spread()}
	p.frame.right -= barWidth + 2*textGap + p.widest(values.ticks(verticalTicks(p.frame))) + room(f.Image.Label, labelSize)
	spareWidth := max(p.frame.width()-p.frame.height()*f.Image.aspect(), 0) / 2
	spareHeight := max(p.frame.height()-p.frame.width()/f.Image.aspect(), 0) / 2
	p.frame = box{p.frame.left + spareWidth, p.frame.top + spareHeight, p.frame.right - spareWidth, p.frame.bottom - spareHeight}
	return nil
}

// at takes fractions of the frame, from its bottom left corner.
func (p *page) at(across, up float64) point {
	return point{p.frame.left + across*p.frame.width(), p.frame.bottom - up*p.frame.height()}
}

func (p *page) locate(scaled point) point { return p.at(p.x.place(scaled.x), p.y.place(scaled.y)) }

// write shrinks a label to fit a width, and below a readable size cuts it short.
func (p *page) write(l label, width float64) {
	if l = p.fitted(l, width); l.text != "" {
		p.text(l)
	}
}

func (p *page) fitted(l label, width float64) label {
	const smallestSize, mostCharacters = 9, 400
	l.text = shorten(l.text, mostCharacters)
	l.size = min(l.size, max(math.Floor(width/p.face.width(l.text, 1)), smallestSize))
	for p.face.width(l.text, l.size) > width && length(l.text) > 1 {
		l.text = shorten(l.text, length(l.text)-1)
	}
	return l
}

func (p *page) grid(xTicks, yTicks []tick) {
	var lines [][]point
	for _, t := range xTicks {
		lines = append(lines, []point{p.at(t.place, 0), p.at(t.place, 1)})
	}
	for _, t := range yTicks {
		lines = append(lines, []point{p.at(0, t.place), p.at(1, t.place)})
	}
	p.stroke(lines, 1, rgb(gridColour))
}

func (p *page) outline(b box) {
	corners := []point{{b.left, b.top}, {b.right, b.top}, {b.right, b.bottom}, {b.left, b.bottom}, {b.left, b.top}}
	p.stroke([][]point{corners}, 1, rgb(frameColour))
}

// sideTick draws a tick that points left (-1) or right (1) from at.
func (p *page) sideTick(t tick, at point, direction float64) {
	p.stroke([][]point{{at, {at.x + direction*tickLength, at.y}}}, 1, rgb(frameColour))
	beside := point{at.x + direction*(tickLength+textGap/2), at.y + tickSize/3}
	p.text(label{text: t.label, at: beside, size: tickSize, anchor: (1 - direction) / 2})
}

func (p *page) labelAxes(xTicks, yTicks []tick) {
	for _, t := range xTicks {
		at := p.at(t.place, 0)
		p.stroke([][]point{{at, {at.x, at.y + tickLength}}}, 1, rgb(frameColour))
		at.x = min(at.x, pageWidth-p.face.width(t.label, tickSize)/2)
		p.text(label{text: t.label, at: point{at.x, at.y + tickSize + textGap}, size: tickSize, anchor: 0.5})
	}
	for _, t := range yTicks {
		p.sideTick(t, p.at(0, t.place), -1)
	}
	f, middle := p.figure, p.at(0.5, 0.5)
	width := 2 * (min(middle.x, pageWidth-middle.x) - pageMargin)
	above := point{middle.x, pageMargin + titleSize}
	if f.Image != nil {
		above.y = p.frame.top - 2*textGap
	}
	below := point{middle.x, p.frame.bottom + tickSize + textGap + room(f.XLabel, labelSize) - textGap/2}
	beside := point{p.frame.left - tickLength - p.widest(yTicks) - 3*textGap, middle.y}
	p.write(label{text: f.Title, at: above, size: titleSize, anchor: 0.5}, width)
	p.write(label{text: f.XLabel, at: below, size: labelSize, anchor: 0.5}, width)
	p.write(label{text: f.YLabel, at: beside, size: labelSize, anchor: 0.5, upright: true}, p.frame.height())
}

func (p *page) series(s Series, colour color.NRGBA) {
	switch s.Style {
	case Bars:
		p.bars(s.Counts, colour)
	case Density:
		p.density(s.Counts, colour)
	default:
		var lines, dots [][]point
		for _, path := range p.figure.paths(s) {
			for i := range path {
				path[i] = p.locate(path[i])
			}
			if path = slices.Compact(path); len(path) == 1 {
				dots = append(dots, path)
			} else {
				lines = append(lines, path)
			}
		}
		p.stroke(lines, lineWidth, colour)
		p.stroke(dots, dotSize(len(dots)), colour)
	}
}

// dotSize keeps a crowd of dots from merging.
func dotSize(count int) float64 {
	const crowd = 1000
	if count > crowd {
		return densityCell
	}
	return dotWidth
}

func (p *page) bars(g Grid, colour color.NRGBA) {
	const leastSide, gappedWidth = 1, 5 // every count shows; narrower bars touch
	for i, count := range g.Cells {
		if count == 0 {
			continue
		}
		corner := p.locate(point{g.X.at(float64(i) / float64(g.Columns)), Scaled(count, p.y.log)})
		right := p.locate(point{x: g.X.at(float64(i+1) / float64(g.Columns))}).x
		if right-corner.x >= gappedWidth {
			corner.x, right = corner.x+0.5, right-0.5
		}
		p.fill(box{corner.x, min(corner.y, p.frame.bottom-2*leastSide), max(right, corner.x+leastSide), p.frame.bottom}, colour)
	}
}

// density darkens a cell by the logarithm of its count.
func (p *page) density(g Grid, colour color.NRGBA) {
	if len(g.Cells) == 0 {
		return
	}
	light, dark := blend(colour, rgb(paperColour), 0.3), blend(colour, color.NRGBA{}, 0.75)
	most := math.Log(max(slices.Max(g.Cells), 2))
	pixels := g.flipped().pixels(func(count float64) color.NRGBA {
		if count == 0 {
			return color.NRGBA{}
		}
		return blend(light, dark, math.Log(count)/most)
	})
	from, to := p.locate(point{g.X.Lo, g.Y.Hi}), p.locate(point{g.X.Hi, g.Y.Lo})
	p.picture(box{from.x, from.y, max(to.x, from.x+densityCell), max(to.y, from.y+densityCell)}, pixels)
}

// flipped has the rows in the other order.
func (g Grid) flipped() Grid {
	rows := slices.Collect(slices.Chunk(g.Cells, g.Columns))
	slices.Reverse(rows)
	g.Cells = slices.Concat(rows...)
	return g
}

func (g Grid) pixels(colour func(float64) color.NRGBA) *image.NRGBA {
	m := image.NewNRGBA(image.Rect(0, 0, g.Columns, g.Rows))
	for i, x := range g.Cells {
		m.SetNRGBA(i%g.Columns, i/g.Columns, colour(x))
	}
	return m
}

func shadeOrGap(level float64) color.NRGBA {
	if math.IsNaN(level) {
		return color.NRGBA{}
	}
	return shade(level)
}
