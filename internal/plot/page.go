package plot

import (
	"image/color"

	"github.com/clrepl/clrepl/internal/plot/canvas"
	"github.com/clrepl/clrepl/internal/plot/typeset"
)

const (
	inkColour, frameColour, paperColour = 0x1a1d21, 0x3c4147, 0xffffff
	faintGridColour, gridColour         = 0xe9ecef, 0xb8bdc4
)

// page draws a figure on a canvas.
type page struct {
	canvas.Canvas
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
	besideFrame, aboveFrame           float64
	xTicks, yTicks, scaleTicks        tickLabels
	title, xLabel, yLabel, scaleLabel []typeset.Line
	legend                            legend
}

func (p *page) draw() {
	if p.scene == nil {
		p.grid()
	}
	switch {
	case p.blank():
		p.write(blankText, canvas.Label{At: p.at(0.5, 0.5), Size: p.font, Anchor: 0.5}, p.cell.X)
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
	return pt(p.frame.Left+across*p.frame.Width(), p.frame.Bottom-up*p.frame.Height())
}

func (p *page) tell(text string) {
	if p.note != nil {
		p.note(text)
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
			p.Stroke(lines, p.thinWidth(), colour)
		}
	}
	draw(p.X.Grid, p.xTicks, !isLevel || p.isTurned(), func(x float64) []point { return []point{p.at(x, 0), p.at(x, 1)} })
	draw(p.Y.Grid, p.yTicks, !p.isTurned(), func(y float64) []point { return []point{p.at(0, y), p.at(1, y)} })
}

func (p *page) outline(b box) {
	p.Polygons([][]point{b.Corners()}, canvas.Paint{Edge: rgb(frameColour), Width: p.thinWidth()})
}

// widthAround is the most that a line of text centred on the frame can take.
func (p *page) widthAround() float64 {
	return p.frame.Width() + 2*(p.spare.X+min(p.margins.Left, p.margins.Right))
}

func (p *page) heightAround() float64 {
	return p.frame.Height() + 2*(p.spare.Y+min(p.margins.Top, p.margins.Bottom))
}

func (p *page) drawAxes() {
	p.outline(p.frame)
	p.drawTicks(p.xTicks, p.x.minorTicks(), func(x float64) point { return p.at(x, 0) }, pt(0, 1))
	p.drawTicks(p.yTicks, p.y.minorTicks(), func(y float64) point { return p.at(0, y) }, pt(-1, 0))
	middle := p.at(0.5, 0.5)
	below := pt(middle.X, p.frame.Bottom+p.xTicks.depth+1.2*p.font)
	p.writeLines(p.xLabel, canvas.Label{At: below, Size: p.font, Anchor: 0.5}, p.widthAround())
	// The labels of a column line up, unless that would take one far from its axis.
	distance := p.yTicks.depth + p.room(len(p.yLabel))
	if shared := p.margins.Left - p.gap(); shared-distance < 3*p.font {
		distance = shared
	}
	beside := pt(max(p.frame.Left-distance, p.sheet.Left)+p.font, middle.Y)
	p.writeLines(p.yLabel, canvas.Label{At: beside, Size: p.font, Anchor: 0.5, Angle: 90}, p.heightAround())
}

// titleWidth keeps clear of the figure's letter.
func (p *page) titleWidth() float64 {
	if p.letter == "" {
		return p.widthAround()
	}
	taken := p.face.Width(typeset.Literal(p.letter))*p.titleSize() + 2*p.gap()
	return min(p.widthAround(), p.frame.Width()+2*(p.margins.Left-taken))
}

func (p *page) drawTitle() {
	size := p.titleSize()
	baseline := max(p.frame.Top-p.aboveFrame-0.2*size-leading*size*float64(max(len(p.title)-1, 0)), p.sheet.Top+size)
	p.show(canvas.Label{Line: typeset.Literal(p.letter), At: pt(p.frame.Left-p.margins.Left+p.gap(), baseline), Size: size})
	p.writeLines(p.title, canvas.Label{At: pt(p.at(0.5, 0).X, baseline), Size: size, Anchor: 0.5}, p.titleWidth())
}

// measureColourBar gives the margin that it needs.
func (p *page) measureColourBar(s *Scale) float64 {
	p.scaleTicks = p.ticksUp(axis{Interval: s.Values.Spread()})
	p.scaleLabel = p.wrapped(s.Label, p.font, p.heightAround())
	return p.colourBarBox().Right - p.frame.Right + p.scaleTicks.depth + p.room(len(p.scaleLabel))
}

func (p *page) colourBarBox() box {
	left := p.frame.Right + max(p.besideFrame, 0.8*p.font)
	return rect(left, p.frame.Top, left+p.font, p.frame.Bottom)
}

func (p *page) colourBar(s *Scale) {
	const shades = 128
	bar := p.colourBarBox()
	for i := range shades { // each lies partly under the next, so that no seam shows
		strip := rect(bar.Left, p.at(0, min(float64(i+2)/shades, 1)).Y, bar.Right, p.at(0, float64(i)/shades).Y)
		p.Fill(strip, s.Map.shade(float64(i)/(shades-1)))
	}
	p.outline(bar)
	p.drawTicks(p.scaleTicks, nil, func(place float64) point { return pt(bar.Right, p.at(0, place).Y) }, pt(1, 0))
	beside := pt(bar.Right+p.scaleTicks.depth+1.3*p.font, p.at(0, 0.5).Y)
	p.writeLines(p.scaleLabel, canvas.Label{At: beside, Size: p.font, Anchor: 0.5, Angle: 90}, p.heightAround())
}
