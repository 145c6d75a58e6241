package plot

import (
	"math"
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
	view
	face  *typeface
	area  box // that the figure may use
	frame box // around the data
	// namesHeight is set if the names on the x axis stand upright, as they do not fit side by side.
	namesHeight float64
}

func (p *page) draw() {
	legend := p.layOut()
	xTicks, yTicks := p.xTicks(), p.yTicks()
	if p.Image == nil {
		p.grid(xTicks, yTicks)
	}
	if p.blank() {
		p.write(label{text: blankText, at: p.at(0.5, 0.5), size: labelSize, anchor: 0.5}, p.area.width())
	} else {
		p.drawData()
	}
	if scale := p.scale(); scale != nil {
		p.colourBar(scale)
	}
	p.outline(p.frame)
	p.labelAxes(xTicks, yTicks, legend)
	p.legend(legend)
}

func (p *page) xTicks() []tick {
	most := int(p.frame.width() / tickSpacing)
	if p.X.Names != nil {
		return p.x.ticks(int(p.frame.width() / (tickSize + 2)))
	}
	return p.x.ticksAcross(p.frame.width(), most, func(label string) float64 { return p.face.width(label, tickSize) + 3*textGap })
}

func (p *page) yTicks() []tick {
	if p.Y.Names != nil {
		return p.y.ticks(int(p.frame.height() / (tickSize + 2)))
	}
	return p.y.ticks(verticalTicks(p.frame))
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
	p.frame = box{
		left:   p.area.left + pageMargin + room(p.Y.Label, labelSize),
		top:    p.area.top + pageMargin + room(p.Title, titleSize),
		right:  p.area.right - 2*pageMargin,
		bottom: p.area.bottom - pageMargin - room(p.X.Label, labelSize) - tickSize - textGap,
	}
	p.frame.left += p.widest(p.yTicks()) + tickLength + textGap
	if scale := p.scale(); scale != nil {
		values := axis{Interval: scale.Values.Spread()}
		p.frame.right -= barWidth + 2*textGap + p.widest(values.ticks(verticalTicks(p.frame))) + room(scale.Label, labelSize)
	}
	p.keepFrame()
	if ticks := p.xTicks(); p.X.Names != nil && len(ticks) > 1 && p.widest(ticks)+textGap > math.Abs(ticks[1].place-ticks[0].place)*p.frame.width() {
		p.namesHeight = min(p.widest(ticks), p.frame.height()/2)
		p.frame.bottom -= p.namesHeight - tickSize
	}
	legend := p.layOutLegend()
	p.keepFrame()
	if shape := p.shape(p.x, p.y); shape > 0 {
		spareWidth := max(p.frame.width()-p.frame.height()*shape, 0) / 2
		spareHeight := max(p.frame.height()-p.frame.width()/shape, 0) / 2
		p.frame = box{p.frame.left + spareWidth, p.frame.top + spareHeight, p.frame.right - spareWidth, p.frame.bottom - spareHeight}
		for _, entry := range legend {
			spareWidth = min(spareWidth, p.area.right-pageMargin-entry.label.at.x-p.face.width(entry.label.text, entry.label.size))
		}
		for i, entry := range legend {
			legend[i].label.at = point{entry.label.at.x + spareWidth, entry.label.at.y + spareHeight}
		}
	}
	return legend
}

// keepFrame leaves some room for the data where the text would take it all.
func (p *page) keepFrame() {
	const least = 20
	p.frame.left, p.frame.top = min(p.frame.left, p.frame.right-least), min(p.frame.top, p.frame.bottom-least)
}

// at takes fractions of the frame, from its bottom left corner.
func (p *page) at(across, up float64) point {
	return point{p.frame.left + across*p.frame.width(), p.frame.bottom - up*p.frame.height()}
}

// write shrinks a label to fit a width, and below a readable size cuts it short.
func (p *page) write(l label, width float64) {
	l = p.fitted(l, width)
	if l.text != "" {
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
		if p.count(Columns) == 0 {
			lines = append(lines, []point{p.at(t.place, 0), p.at(t.place, 1)})
		}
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

func (p *page) labelAxes(xTicks, yTicks []tick, legend []legendEntry) {
	for _, t := range xTicks {
		at := p.at(t.place, 0)
		p.stroke([][]point{{at, {at.x, at.y + tickLength}}}, 1, rgb(frameColour))
		if p.namesHeight > 0 {
			p.write(label{text: t.label, at: point{at.x + tickSize/3, at.y + textGap + 2}, size: tickSize, anchor: 1, upright: true}, p.namesHeight+1)
			continue
		}
		at.x = min(at.x, p.area.right-p.face.width(t.label, tickSize)/2)
		p.text(label{text: t.label, at: point{at.x, at.y + tickSize + textGap}, size: tickSize, anchor: 0.5})
	}
	for _, t := range yTicks {
		p.sideTick(t, p.at(0, t.place), -1)
	}
	middle := p.at(0.5, 0.5)
	width := 2 * (min(middle.x-p.area.left, p.area.right-middle.x) - pageMargin)
	above := point{middle.x, p.frame.top - 2*textGap}
	if len(legend) > 0 {
		above.y = legend[0].label.at.y - legendRow - textGap/2
	}
	below := point{middle.x, p.frame.bottom + max(tickSize, p.namesHeight) + textGap + room(p.X.Label, labelSize) - textGap/2}
	beside := point{p.frame.left - tickLength - p.widest(yTicks) - 3*textGap, middle.y}
	p.write(label{text: p.Title, at: above, size: titleSize, anchor: 0.5}, width)
	p.write(label{text: p.X.Label, at: below, size: labelSize, anchor: 0.5}, width)
	p.write(label{text: p.Y.Label, at: beside, size: labelSize, anchor: 0.5, upright: true}, p.frame.height())
}
