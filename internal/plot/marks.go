package plot

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"github.com/clrepl/clrepl/internal/plot/canvas"
	"github.com/clrepl/clrepl/internal/plot/typeset"
)

// This file draws the data on a page.

func (p *page) drawData() {
	if p.Image != nil && !p.Image.Values.Empty() {
		p.drawImage()
		if p.X.Grid == FullGrid || p.Y.Grid == FullGrid {
			p.grid()
		}
	}
	for _, i := range p.drawingOrder() {
		s := p.Series[i]
		colour := faded(p.colours[i], s.Transparency)
		switch s.Style {
		case Bars:
			p.histogram(s, colour)
		case Columns:
			p.bars(s, colour)
		case Density:
			p.density(s, p.colours[i])
		case Band:
			p.Polygons(p.eachOnPage(p.bands(s)), canvas.Paint{Fill: colour})
		case Boxes:
			p.drawBoxes(s, colour)
		case Arrows:
			p.drawArrows(s, colour)
		case Notes:
			p.drawNotes(s, colour)
		default:
			p.whiskers(s, colour)
			p.linesAndDots(s, colour)
		}
	}
	for _, s := range p.Series {
		if s.Style == Columns { // over the bars that are stacked on them
			p.whiskers(s, rgb(inkColour))
		}
	}
}

func (p *page) onPage(placed []point) []point {
	for i, at := range placed {
		placed[i] = p.at(at.X, at.Y)
	}
	return slices.Compact(placed)
}

func (p *page) eachOnPage(shapes [][]point) [][]point {
	for i := range shapes {
		shapes[i] = p.onPage(shapes[i])
	}
	return shapes
}

func (p *page) pathsOnPage(paths []path) (lines [][]point) {
	for _, each := range paths {
		lines = append(lines, p.onPage(each.points))
	}
	return lines
}

func (l Look) dashesAt(width float64) (lengths []float64) {
	for _, each := range l.Dashes {
		lengths = append(lengths, each*max(width, 0.75))
	}
	return lengths
}

func (p *page) widthOf(s Series) float64 {
	if s.Style == Line {
		return cmp.Or(s.Width, p.lineWidth())
	}
	return cmp.Or(s.Width, 1.2*p.thinWidth())
}

// paintOf makes boxes pale inside, and histograms too where they would hide one another.
func (p *page) paintOf(s Series, colour color.NRGBA) canvas.Paint {
	if s.Style == Boxes || (s.Style == Bars && p.count(Bars) > 1 && s.Transparency == 0) {
		return canvas.Paint{Fill: faded(colour, 0.7), Edge: colour, Width: p.widthOf(s)}
	}
	return canvas.Paint{Fill: colour}
}

// linesAndDots draws each run of paths that look alike at once.
func (p *page) linesAndDots(s Series, colour color.NRGBA) {
	const crowd = 1000 // more dots would merge at their full size
	paths, width, look := p.paths(s), p.widthOf(s), s.Look
	if s.Size == 0 && len(paths) > crowd {
		look.Size = p.speck()
	}
	var lines [][]point
	var dots []point
	for i, each := range paths {
		if points := p.onPage(each.points); len(points) > 1 {
			lines = append(lines, dashed(points, s.dashesAt(width))...)
		} else if s.Style == Dots || s.Marker == NoMarker {
			dots = append(dots, points[0])
		}
		if i+1 < len(paths) && paths[i+1].level == each.level && s.Sizes == nil {
			continue
		}
		if s.Scale != nil {
			colour = faded(s.Scale.Map.shade(each.level), s.Transparency)
		}
		if s.Sizes != nil {
			look.Size = s.Sizes[each.index]
		}
		p.Stroke(lines, width, colour)
		if s.Sizes == nil || look.Size > 0 {
			p.markers(look, dots, colour)
		}
		lines, dots = nil, nil
	}
	if s.Style == Line && s.Marker != NoMarker {
		s.Style = Dots
		p.linesAndDots(s, colour)
	}
}

// whiskers draws error bars, with a cap at each end that the frame has not cut off.
func (p *page) whiskers(s Series, colour color.NRGBA) {
	const inside = 1e-6
	var lines [][]point
	for _, bar := range p.errorBars(s) {
		reach := pt(p.font/4, 0)
		if bar.points[0].Y == bar.points[1].Y {
			reach = pt(0, p.font/4)
		}
		for _, end := range bar.points {
			if min(end.X, end.Y, 1-end.X, 1-end.Y) > inside {
				lines = append(lines, []point{p.at(end.X, end.Y).Minus(reach), p.at(end.X, end.Y).Plus(reach, 1)})
			}
		}
		lines = append(lines, p.onPage(bar.points))
	}
	p.Stroke(lines, 1.2*p.thinWidth(), colour)
}

func (p *page) bars(s Series, colour color.NRGBA) {
	least := p.thinWidth() // so that every bar shows
	for _, bar := range p.uprights(s) {
		b := canvas.BoxAround(p.onPage(s.back(pt(bar.across.Lo, bar.base), pt(bar.across.Hi, bar.tip))))
		if s.Style == Bars && p.count(Bars) == 1 && b.Width() >= 5*least { // narrower bins touch
			b.Left, b.Right = b.Left+least/2, b.Right-least/2
		}
		b.Right = max(b.Right, b.Left+least)
		if bar.tip > bar.base && !s.Turned && !s.Stacked {
			b.Top = min(b.Top, b.Bottom-2*least)
		}
		b.Bottom = max(b.Bottom, b.Top+least)
		if s.Colours != nil {
			colour = faded(s.Colours[bar.index], s.Transparency)
		}
		p.Fill(b, colour)
	}
}

// histogram draws the outline of bins that overlap another's, so that both show.
func (p *page) histogram(s Series, colour color.NRGBA) {
	if p.count(Bars) == 1 {
		p.bars(s, colour)
		return
	}
	var skylines [][]point
	reached := math.NaN()
	for _, bar := range p.uprights(s) {
		left, right := bar.across.Lo, bar.across.Hi
		if p.x.reversed {
			left, right = right, left
		}
		if left == reached {
			last := &skylines[len(skylines)-1]
			*last = (*last)[:len(*last)-1]
		} else {
			skylines = append(skylines, []point{p.at(left, bar.base)})
		}
		last := len(skylines) - 1
		skylines[last], reached = append(skylines[last], p.at(left, bar.tip), p.at(right, bar.tip), p.at(right, bar.base)), right
	}
	p.Polygons(skylines, p.paintOf(s, colour))
}

func (p *page) drawBoxes(s Series, colour color.NRGBA) {
	shapes, with := p.boxes(s), p.paintOf(s, colour)
	p.Polygons(p.eachOnPage(shapes.bodies), with)
	p.Stroke(p.pathsOnPage(shapes.whiskers), with.Width, colour)
	p.Stroke(p.pathsOnPage(shapes.medians), 1.6*with.Width, rgb(inkColour))
	p.markers(Look{Hollow: true, Size: 0.8 * p.markerSize()}, p.onPage(shapes.outliers), colour)
}

func (p *page) drawArrows(s Series, colour color.NRGBA) {
	for _, shaft := range p.arrows(s) {
		if s.Scale != nil {
			colour = faded(s.Scale.Map.shade(shaft.level), s.Transparency)
		}
		from, to := shaft.points[0], shaft.points[1]
		p.arrow(p.at(from.X, from.Y), p.at(to.X, to.Y), p.widthOf(s), colour)
	}
}

// arrow is one polygon, so that a transparent one is even. One that is too short to see is a dot.
func (p *page) arrow(from, to point, width float64, colour color.NRGBA) {
	way := to.Minus(from)
	if way.Length() < width {
		p.Dots([]point{from}, width, colour)
		return
	}
	head := arrowhead(from, to, 5*width)
	neck := head[0].Plus(head[2].Minus(head[0]), 0.5)
	side := head[0].Minus(neck)
	side = side.Times(min(width/2/side.Length(), 0.5))
	corners := slices.Concat([]point{from.Plus(side, 1), neck.Plus(side, 1)}, head, []point{neck.Minus(side), from.Minus(side)})
	p.Polygons([][]point{corners}, canvas.Paint{Fill: colour})
}

// drawNotes puts centred text over its point and other text beside it, and keeps both in the frame.
func (p *page) drawNotes(s Series, colour color.NRGBA) {
	m := metrics{cmp.Or(s.Size, p.font)}
	for i, text := range s.Texts {
		place := p.place(p.scaled(s.X[i], s.Y[i]))
		if !isInside(place) {
			continue
		}
		line := p.cut(typeset.Parse(text), (p.frame.Width()-m.gap())/m.font)
		half := pt(p.face.Width(line)*m.font/2, 0.6*m.font)
		centre := p.at(place.X, place.Y).Plus(pt(1-2*s.Anchor, 0), half.X+m.gap())
		if s.Anchor == 0.5 && s.ToX == nil {
			centre.Y -= half.Y + m.gap()/2
		}
		inner := p.frame.Grown(-m.gap() / 2)
		centre = pt(min(max(centre.X, inner.Left+half.X), inner.Right-half.X), min(max(centre.Y, inner.Top+half.Y), inner.Bottom-half.Y))
		p.show(canvas.Label{Line: line, At: centre.Plus(pt(0, 1), m.middle()), Size: m.font, Anchor: 0.5, Colour: colour})
		if s.ToX == nil {
			continue
		}
		if target := p.place(p.scaled(s.ToX[i], s.ToY[i])); isInside(target) {
			way := p.at(target.X, target.Y).Minus(centre)
			// The arrow starts where it leaves the text, and stops short of a marker.
			start, end := min((half.X+m.gap()/2)/math.Abs(way.X), half.Y/math.Abs(way.Y)), 1-p.markerSize()/2/way.Length()
			if start < end {
				p.arrow(centre.Plus(way, start), centre.Plus(way, end), p.widthOf(s), colour)
			}
		}
	}
}
