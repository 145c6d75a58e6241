package plot

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/internal/plot/canvas"
	"github.com/clrepl/clrepl/internal/plot/typeset"
)

// This file draws a scene on a page.

// edgeLabels gives the labels of an edge's ticks, and the middle of its own label.
func (p *page) edgeLabels(e edge) (labels tickLabels, middle point) {
	from, to := p.at(e.from.X, e.from.Y), p.at(e.to.X, e.to.Y)
	way := to.Minus(from)
	labels = p.typesetTicks(e.axis, e.ticks)
	for len(labels.ticks) > 2 {
		step := way.Times(labels.closest(1))
		if math.Abs(step.Y) > 0.95*p.font || math.Abs(step.X) > p.widest(labels)+p.gap()/2 {
			break
		}
		var fewer []tickLabel
		for pair := range slices.Chunk(labels.ticks, 2) {
			fewer = append(fewer, pair[0])
		}
		labels.ticks = fewer
	}
	normal := pt(-way.Y/way.Length(), way.X/way.Length())
	if normal.X*e.outward.X+normal.Y*e.outward.Y < 0 {
		normal = pt(-normal.X, -normal.Y)
	}
	depth := p.tickLength() + math.Abs(normal.X)*p.widest(labels) + math.Abs(normal.Y)*p.font + 1.2*p.font
	return labels, from.Plus(way, 0.5).Plus(normal, depth)
}

func (p *page) reliefMargins() box {
	reached := p.frame.Corners()
	for _, e := range p.scene.edges {
		labels, middle := p.edgeLabels(e)
		for _, t := range labels.ticks {
			at := p.at(e.at(t.place).X, e.at(t.place).Y).Plus(e.outward, p.tickLength()+p.gap())
			reached = append(reached, at.Plus(pt(math.Copysign(p.face.Width(t.line), e.outward.X), e.outward.Y), p.font))
		}
		if e.label != "" {
			reached = append(reached, rect(middle.X, middle.Y, middle.X, middle.Y).Grown(0.7*p.font).Corners()...)
		}
	}
	b := canvas.BoxAround(reached)
	return rect(p.frame.Left-b.Left, p.gap(), b.Right-p.frame.Right+p.gap(), b.Bottom-p.frame.Bottom)
}

func (p *page) drawRelief() {
	r := p.Relief
	p.Stroke(p.eachOnPage(p.scene.walls), p.thinWidth(), blend(rgb(gridColour), rgb(paperColour), 0.35))
	for _, facet := range p.scene.facets {
		// A darker edge shows the shape, and closes the seam that smoothing would leave between two facets.
		colour := r.Map.shade(facet.level)
		with := canvas.Paint{Fill: faded(colour, r.Transparency), Edge: faded(blend(colour, rgb(inkColour), 0.2), r.Transparency), Width: 0.5}
		p.Polygons([][]point{p.onPage(facet.points)}, with)
	}
	for _, e := range p.scene.edges {
		at := func(place float64) point { return p.at(e.at(place).X, e.at(place).Y) }
		labels, middle := p.edgeLabels(e)
		p.Stroke([][]point{{at(0), at(1)}}, p.thinWidth(), rgb(frameColour))
		p.drawTicks(labels, nil, at, e.outward)
		way := at(1).Minus(at(0))
		angle := 90.0
		if math.Abs(way.X) > 1e-6 {
			angle = math.Atan(-way.Y/way.X) * 180 / math.Pi
		}
		if typeset.Parse(e.label).Length() <= 2 { // a lone letter reads better level
			angle = 0
		}
		baseline := middle.Plus(pt(0, 1).Turned(-angle), p.middle())
		p.write(e.label, canvas.Label{At: baseline, Size: p.font, Anchor: 0.5, Angle: angle}, way.Length()+4*p.font)
	}
}
