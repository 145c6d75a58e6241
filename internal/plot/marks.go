package plot

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"slices"
)

// This file draws the data on a page.

func (p *page) drawData() {
	if m := p.Image; m != nil && !m.Values.Empty() {
		if p.x.Interval != m.X || p.y.Interval != m.Y || p.x.reversed || !p.y.reversed {
			m = p.sampled(Size{int(p.frame.width()*pixelsPerPoint) + 1, int(p.frame.height()*pixelsPerPoint) + 1})
		}
		p.picture(p.frame, m.pixels(m.colour))
	}
	// Histograms would hide one another, so then each is pale, and outlined over them all.
	overlap := p.count(Bars) > 1
	for i, s := range p.Series {
		if s.Style == Bars && overlap {
			p.bars(s, blend(p.colour(i), rgb(paperColour), 0.7), false)
		}
	}
	for i, s := range p.Series {
		switch colour := p.colour(i); {
		case s.Style == Bars && overlap:
			p.skyline(s, colour)
		case s.Style == Bars, s.Style == Columns:
			p.bars(s, colour, s.Style == Bars)
			p.whiskers(s, rgb(inkColour))
		case s.Style == Density:
			p.density(s, colour)
		default:
			p.whiskers(s, colour)
			p.linesAndDots(s, colour)
		}
	}
}

func (p *page) onPage(placed []point) []point {
	for i, at := range placed {
		placed[i] = p.at(at.x, at.y)
	}
	return slices.Compact(placed)
}

func (l Look) dashesAt(width float64) (lengths []float64) {
	for _, each := range l.Dashes {
		lengths = append(lengths, each*max(width, 1))
	}
	return lengths
}

// linesAndDots strokes each run of paths that have one colour at once.
func (p *page) linesAndDots(s Series, colour color.NRGBA) {
	paths, width, lone := p.paths(s), cmp.Or(s.Width, lineWidth), 0
	for i := range paths {
		paths[i].points = p.onPage(paths[i].points)
		if len(paths[i].points) == 1 {
			lone++
		}
	}
	size := dotSize(lone)
	if s.Style == Dots {
		size = cmp.Or(s.Width, size)
	}
	var lines, dots [][]point
	for i, each := range paths {
		if len(each.points) == 1 {
			dots = append(dots, each.points)
		} else {
			lines = append(lines, dashed(each.points, s.dashesAt(width))...)
		}
		if i+1 < len(paths) && paths[i+1].level == each.level {
			continue
		}
		if s.Scale != nil {
			colour = s.Scale.Map.shade(each.level)
		}
		p.stroke(lines, width, colour)
		p.stroke(dots, size, colour)
		lines, dots = nil, nil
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

// whiskers draws error bars, with a cap at each end that the frame has not cut off.
func (p *page) whiskers(s Series, colour color.NRGBA) {
	const halfCap, inside = 3, 1e-6
	var lines [][]point
	for _, bar := range p.errorBars(s) {
		reach := point{halfCap, 0}
		if bar.points[0].y == bar.points[1].y {
			reach = point{0, halfCap}
		}
		for _, end := range bar.points {
			at := p.at(end.x, end.y)
			if min(end.x, end.y, 1-end.x, 1-end.y) > inside {
				lines = append(lines, []point{{at.x - reach.x, at.y - reach.y}, {at.x + reach.x, at.y + reach.y}})
			}
		}
		lines = append(lines, p.onPage(bar.points))
	}
	p.stroke(lines, 1, colour)
}

func (p *page) bars(s Series, colour color.NRGBA, parted bool) {
	const leastSide, gappedWidth = 1, 5 // every bar shows; narrower ones touch
	for _, bar := range p.uprights(s) {
		base, tip := p.at(bar.across.Lo, bar.base), p.at(bar.across.Hi, bar.tip)
		if parted && tip.x-base.x >= gappedWidth {
			base.x, tip.x = base.x+0.5, tip.x-0.5
		}
		tip.y = base.y + math.Copysign(max(math.Abs(tip.y-base.y), 2*leastSide), bar.base-bar.tip)
		p.fill(box{base.x, min(base.y, tip.y), max(tip.x, base.x+leastSide), max(base.y, tip.y)}, colour)
	}
}

func (p *page) skyline(s Series, colour color.NRGBA) {
	var lines [][]point
	reached := math.NaN()
	for _, bar := range p.uprights(s) {
		left, right := bar.across.Lo, bar.across.Hi
		if left == reached {
			last := &lines[len(lines)-1]
			*last = (*last)[:len(*last)-1]
		} else {
			lines = append(lines, []point{p.at(left, bar.base)})
		}
		lines[len(lines)-1], reached = append(lines[len(lines)-1], p.at(left, bar.tip), p.at(right, bar.tip), p.at(right, bar.base)), right
	}
	p.stroke(lines, lineWidth, colour)
}

// density darkens a cell by the logarithm of its count, unless it has a level.
func (p *page) density(s Series, colour color.NRGBA) {
	g := s.Counts
	if len(g.Cells) == 0 {
		return
	}
	if !p.y.reversed {
		g = g.flipped()
	}
	light, dark := blend(colour, rgb(paperColour), 0.3), blend(colour, color.NRGBA{}, 0.75)
	most := math.Log(max(slices.Max(g.Cells), 2))
	pixels := g.pixels(func(cell int) color.NRGBA {
		if p.x.reversed {
			cell += g.Columns - 1 - 2*(cell%g.Columns)
		}
		switch count := g.Cells[cell]; {
		case s.Scale != nil:
			return s.Scale.Map.shade(count)
		case count == 0:
			return color.NRGBA{}
		default:
			return blend(light, dark, math.Log(count)/most)
		}
	})
	a, b := p.place(point{g.X.Lo, g.Y.Hi}), p.place(point{g.X.Hi, g.Y.Lo})
	from, to := p.at(min(a.x, b.x), max(a.y, b.y)), p.at(max(a.x, b.x), min(a.y, b.y))
	p.picture(box{from.x, from.y, max(to.x, from.x+densityCell), max(to.y, from.y+densityCell)}, pixels)
}

func (g Grid) pixels(colour func(cell int) color.NRGBA) *image.NRGBA {
	m := image.NewNRGBA(image.Rect(0, 0, g.Columns, g.Rows))
	for i := range g.Cells {
		m.SetNRGBA(i%g.Columns, i/g.Columns, colour(i))
	}
	return m
}
