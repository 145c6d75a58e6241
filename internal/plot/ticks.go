package plot

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/internal/plot/canvas"
	"github.com/clrepl/clrepl/internal/plot/typeset"
)

// This file chooses the ticks that fit along a frame, and draws them.

const (
	// tickSpacing is the least distance between ticks that are not chosen, in sizes of the font.
	tickSpacing = 2.6
	// closestNames is the same for names that are stacked like lines of text.
	closestNames = 1.05
	// smallestNames is the size, in points, down to which names shrink before some are left out.
	smallestNames = 5
)

// tickLabels is those of one axis.
type tickLabels struct {
	ticks       []tickLabel
	size, angle float64
	depth       float64 // how far they reach from the frame
	leftOut     bool
}

type tickLabel struct {
	place float64
	line  typeset.Line
}

func (p *page) typesetTicks(a axis, ticks []tick) tickLabels {
	labels := tickLabels{size: p.font}
	if !a.log && !a.keepsLabels() {
		alignDecimals(ticks)
	}
	for _, t := range ticks {
		if a.log && t.label == "1" && t.isNumber && slices.ContainsFunc(ticks, func(t tick) bool { return t.formula(true)[0] == '$' }) {
			t.label = "1e0" // like the other powers
		}
		labels.ticks = append(labels.ticks, tickLabel{t.place, typeset.Parse(t.formula(a.log))})
	}
	return labels
}

func (p *page) widest(labels tickLabels) (width float64) {
	for _, t := range labels.ticks {
		width = max(width, p.face.Width(t.line)*labels.size)
	}
	return width
}

// closest is the least distance between two ticks, along an axis of some length.
func (labels tickLabels) closest(length float64) float64 {
	least := 1.0
	for i := 1; i < len(labels.ticks); i++ {
		least = min(least, math.Abs(labels.ticks[i].place-labels.ticks[i-1].place))
	}
	return least * length
}

// stacked fits names that stand like lines of text: it shrinks them, cuts those longer than room, and last leaves some out.
func (p *page) stacked(labels tickLabels, length, room float64) tickLabels {
	labels.size = min(p.font, max(labels.closest(length)/closestNames, smallestNames))
	reached := math.Inf(-1)
	for i, t := range labels.ticks {
		if math.Abs(t.place-reached)*length < labels.size {
			labels.ticks[i].line, labels.leftOut = typeset.Line{}, true
			continue
		}
		labels.ticks[i].line, reached = p.cut(t.line, room/labels.size), t.place
	}
	return labels
}

// allTicks gives each tick of an axis that keeps its labels, or as many as could ever fit.
func (p *page) allTicks(a axis, length float64) tickLabels {
	ticks := a.ticks(int(length / smallestNames / closestNames))
	labels := p.typesetTicks(a, ticks)
	labels.leftOut = len(ticks) < len(a.ticks(math.MaxInt32))
	return labels
}

func (p *page) ticksAcross() (labels tickLabels) {
	const mostTicks = 11
	length := p.frame.Width()
	if !p.x.keepsLabels() {
		width := func(t tick) float64 { return (p.face.Width(typeset.Parse(t.formula(p.x.log))) + 1.2) * p.font }
		labels = p.typesetTicks(p.x, p.x.ticksAcross(length, min(int(length/p.font/tickSpacing), mostTicks), width))
	} else {
		labels = p.allTicks(p.x, length)
	}
	if len(labels.ticks) == 0 {
		return labels
	}
	labels.depth = p.tickLength() + p.lineHeight()
	if !p.x.keepsLabels() || p.fitSideBySide(labels, length) {
		return labels
	}
	labels.angle = 90
	if labels.closest(length) > math.Sqrt2*closestNames*p.font {
		labels.angle = 45
	}
	sin, cos := math.Sincos(labels.angle * math.Pi / 180)
	labels = p.stacked(labels, length, 0.4*p.cell.Y/sin)
	labels.depth = p.tickLength() + p.gap()/2 + p.widest(labels)*sin + labels.size*cos
	return labels
}

func (p *page) fitSideBySide(labels tickLabels, length float64) bool {
	for i := 1; i < len(labels.ticks); i++ {
		a, b := labels.ticks[i-1], labels.ticks[i]
		if (p.face.Width(a.line)+p.face.Width(b.line))*labels.size/2+p.gap() > math.Abs(b.place-a.place)*length {
			return false
		}
	}
	return p.widest(labels) <= max(length, p.cell.X/2)
}

// ticksUp is for the y axis, or a colour bar.
func (p *page) ticksUp(a axis) (labels tickLabels) {
	const fewestTicks, mostTicks = 4, 10
	length := p.frame.Height()
	if a.keepsLabels() {
		labels = p.stacked(p.allTicks(a, length), length, 0.45*p.cell.X)
	} else {
		most := min(max(int(length/p.font/tickSpacing)+2, fewestTicks), mostTicks, int(length/p.lineHeight()))
		for len(a.ticks(most)) < 2 && most < int(length/p.font) && most < mostTicks { // one tick gives no scale
			most++
		}
		labels = p.typesetTicks(a, a.ticks(most))
	}
	if len(labels.ticks) > 0 {
		labels.depth = p.tickLength() + p.gap()/2 + p.widest(labels)
	}
	return labels
}

// drawTicks takes the place of each on the page, and the way that they point.
func (p *page) drawTicks(labels tickLabels, minor []float64, at func(place float64) point, outward point) {
	var marks [][]point
	for _, place := range minor {
		marks = append(marks, []point{at(place), at(place).Plus(outward, 0.55*p.tickLength())})
	}
	for _, t := range labels.ticks {
		tip := at(t.place).Plus(outward, p.tickLength())
		marks = append(marks, []point{at(t.place), tip})
		l := canvas.Label{Line: t.line, At: tip.Plus(outward, p.gap()/2), Size: labels.size, Angle: labels.angle, Anchor: 1}
		sin, cos := math.Sincos(labels.angle * math.Pi / 180)
		switch middle := (metrics{labels.size}).middle(); {
		case math.Abs(outward.X) > 0.4:
			l.At.Y, l.Anchor = l.At.Y+middle*(1+outward.Y), max(-math.Copysign(1, outward.X), 0)
		case labels.angle == 0:
			l.At.Y, l.Anchor = l.At.Y+2.4*middle, 0.5
		default:
			l.At = l.At.Plus(pt(sin, 2*cos), middle)
		}
		p.show(l)
	}
	p.Stroke(marks, p.thinWidth(), rgb(frameColour))
	if labels.leftOut {
		p.tell("some labels of an axis are left out, for lack of room; give a larger size")
	}
}
