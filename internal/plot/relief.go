package plot

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/internal/plot/typeset"
)

// This file draws a scene on a page.

// edgeLabels gives the labels of an edge's ticks, and the middle of its own label.
func (p *page) edgeLabels(e edge) (labels tickLabels, middle point) {
	from, to := p.at(e.from.x, e.from.y), p.at(e.to.x, e.to.y)
	way := to.minus(from)
	labels = p.typesetTicks(e.axis, e.ticks)
	for len(labels.ticks) > 2 {
		step := way.times(labels.closest(1))
		if math.Abs(step.y) > 0.95*p.font || math.Abs(step.x) > p.widest(labels)+p.gap()/2 {
			break
		}
		var fewer []tickLabel
		for pair := range slices.Chunk(labels.ticks, 2) {
			fewer = append(fewer, pair[0])
		}
		labels.ticks = fewer
	}
	normal := point{-way.y / way.length(), way.x / way.length()}
	if normal.x*e.outward.x+normal.y*e.outward.y < 0 {
		normal = point{-normal.x, -normal.y}
	}
	depth := p.tickLength() + math.Abs(normal.x)*p.widest(labels) + math.Abs(normal.y)*p.font + 1.2*p.font
	return labels, from.plus(way, 0.5).plus(normal, depth)
}

func (p *page) reliefMargins() box {
	reached := p.frame.corners()
	for _, e := range p.scene.edges {
		labels, middle := p.edgeLabels(e)
		for _, t := range labels.ticks {
			at := p.at(e.at(t.place).x, e.at(t.place).y).plus(e.outward, p.tickLength()+p.gap())
			reached = append(reached, at.plus(point{math.Copysign(p.face.Width(t.line), e.outward.x), e.outward.y}, p.font))
		}
		if e.label != "" {
			reached = append(reached, box{middle.x, middle.y, middle.x, middle.y}.grown(0.7*p.font).corners()...)
		}
	}
	b := boxAround(reached)
	return box{p.frame.left - b.left, p.gap(), b.right - p.frame.right + p.gap(), b.bottom - p.frame.bottom}
}

func (p *page) drawRelief() {
	r := p.Relief
	p.stroke(p.eachOnPage(p.scene.walls), p.thinWidth(), blend(rgb(gridColour), rgb(paperColour), 0.35))
	for _, facet := range p.scene.facets {
		// A darker edge shows the shape, and closes the seam that smoothing would leave between two facets.
		colour := r.Map.shade(facet.level)
		with := paint{fill: faded(colour, r.Transparency), edge: faded(blend(colour, rgb(inkColour), 0.2), r.Transparency), width: 0.5}
		p.polygons([][]point{p.onPage(facet.points)}, with)
	}
	for _, e := range p.scene.edges {
		at := func(place float64) point { return p.at(e.at(place).x, e.at(place).y) }
		labels, middle := p.edgeLabels(e)
		p.stroke([][]point{{at(0), at(1)}}, p.thinWidth(), rgb(frameColour))
		p.drawTicks(labels, nil, at, e.outward)
		way := at(1).minus(at(0))
		angle := 90.0
		if math.Abs(way.x) > 1e-6 {
			angle = math.Atan(-way.y/way.x) * 180 / math.Pi
		}
		if typeset.Parse(e.label).Length() <= 2 { // a lone letter reads better level
			angle = 0
		}
		baseline := middle.plus(point{0, 1}.turned(-angle), p.middle())
		p.write(e.label, label{at: baseline, size: p.font, anchor: 0.5, angle: angle}, way.length()+4*p.font)
	}
}
