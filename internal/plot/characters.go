package plot

import (
	"cmp"
	"math"
	"slices"

	"github.com/clrepl/clrepl/internal/plot/canvas"
)

// This file draws the data in a terminal, as marks.go does on a page.

func (c *cells) series(v view, s Series, p pen) {
	switch s.Style {
	case Columns:
		c.columns(v, s, p)
	case Density:
		for i, count := range s.Counts.Cells {
			at := v.place(s.Counts.centre(i))
			if (count > 0 && s.Scale == nil) || (s.Scale != nil && !math.IsNaN(count)) {
				c.stroke(path{points: []point{at}, level: count}, s, p)
			}
		}
	case Band:
		for _, polygon := range v.bands(s) {
			c.cover(polygon, func(i int) { c.all[i] = cmp.Or(c.all[i], cell{mark: bandMark, ink: p.colour}) })
		}
	case Boxes:
		c.boxes(v.boxes(s), p)
	case Arrows:
		c.arrows(v, s, p)
	case Notes:
		c.arrows(v, s, p)
		c.notes(v, s, p)
	}
	for _, bar := range v.errorBars(s) {
		c.stroke(bar, Series{}, pen{colour: p.colour})
	}
	if s.Style == Line || s.Style == Rules || (s.Style == Dots && p.marker == 0) {
		for _, line := range v.paths(s) {
			c.stroke(line, s, p)
		}
	}
	if p.marker != 0 && s.Style != Density {
		s.Style = Dots
		for _, dot := range v.paths(s) {
			*c.at(dot.points[0]) = cell{mark: p.marker, ink: p.shaded(s, dot.level), scattered: true}
		}
	}
}

func (p pen) shaded(s Series, level float64) uint8 {
	if s.Scale != nil {
		return xterm(s.Scale.Map.shade(level))
	}
	return p.colour
}

// cover visits each cell of a grid in which a polygon crosses the middle of the column. They are numbered from the top.
func (size Size) cover(polygon []point, visit func(cell int)) {
	bounds := canvas.BoxAround(polygon)
	for column := cellAt(bounds.Left, size.Columns); column <= cellAt(bounds.Right, size.Columns); column++ {
		x := (float64(column) + 0.5) / float64(size.Columns)
		var crossings []float64
		for i, a := range polygon {
			if b := polygon[(i+1)%len(polygon)]; (a.X <= x) != (b.X <= x) {
				crossings = append(crossings, a.Y+(b.Y-a.Y)*(x-a.X)/(b.X-a.X))
			}
		}
		slices.Sort(crossings)
		for pair := range slices.Chunk(crossings, 2) {
			for row := cellAt(1-pair[1], size.Rows); row <= cellAt(1-pair[0], size.Rows); row++ {
				visit(row*size.Columns + column)
			}
		}
	}
}

func (c *cells) columns(v view, s Series, p pen) {
	// span gives the cells between two places, and at least one.
	span := func(from, to float64, count int) (first, end int) {
		first, end = int(math.Round(from*float64(count))), int(math.Round(to*float64(count)))
		if first >= end {
			first = cellAt((from+to)/2, count)
		}
		return first, max(end, first+1)
	}
	for _, bar := range v.uprights(s) {
		if s.Colours != nil {
			p.colour = visible(s.Colours[bar.index])
		}
		if !s.Turned {
			for column, end := span(bar.across.Lo, bar.across.Hi, c.Columns); column < end; column++ {
				c.bar(column, bar, p)
			}
			continue
		}
		for row, end := span(1-bar.across.Hi, 1-bar.across.Lo, c.Rows); row < end; row++ {
			for column, end := span(min(bar.base, bar.tip), max(bar.base, bar.tip), c.Columns); column < end; column++ {
				c.row(row)[column] = cell{mark: cmp.Or(p.mark, '▇'), ink: p.colour}
			}
		}
	}
}

func (c *cells) boxes(shapes boxShapes, p pen) {
	for _, body := range shapes.bodies {
		c.stroke(path{points: canvas.Closed(body)}, Series{}, p)
	}
	for _, line := range slices.Concat(shapes.whiskers, shapes.medians) {
		c.stroke(line, Series{}, p)
	}
	for _, outlier := range shapes.outliers {
		*c.at(outlier) = cell{mark: '∘', ink: p.colour}
	}
}

// arrows draws those that are longer than a character as lines, and a character for the head of each.
func (c *cells) arrows(v view, s Series, p pen) {
	heads, shafts := []rune("→↗↑↖←↙↓↘"), v.arrows(s)
	for _, shaft := range shafts {
		c.stroke(shaft, s, p)
	}
	for _, shaft := range shafts {
		way := shaft.points[1].Minus(shaft.points[0])
		eighths := math.Round(math.Atan2(2*way.Y*float64(c.Rows), way.X*float64(c.Columns)) * 4 / math.Pi)
		if way != (point{}) && !c.at(shaft.points[1]).scattered {
			*c.at(shaft.points[1]) = cell{mark: heads[int(eighths)&7], ink: p.shaded(s, shaft.level)}
		}
	}
}

func (c *cells) notes(v view, s Series, p pen) {
	for i, text := range s.Texts {
		at := v.place(v.scaled(s.X[i], s.Y[i]))
		if !isInside(at) {
			continue
		}
		at.X += (1 - 2*s.Anchor) / float64(c.Columns)
		if s.Anchor == 0.5 && s.ToX == nil {
			at.Y += 1 / float64(c.Rows)
		}
		c.write(text, at, s.Anchor, p.colour)
	}
}

// reliefSide is the columns that the labels beside a relief take.
const reliefSide = 20

// relief draws the facets as an image, with the axes around it.
func (c *cells) relief(s *scene, scale Scale) {
	const rowsBelow = 2
	side, below := min(reliefSide/2/float64(c.Columns), 0.25), rowsBelow/float64(c.Rows)
	inset := func(p point) point { return pt(side+p.X*(1-2*side), below+p.Y*(1-below)) }
	for _, e := range s.edges {
		c.stroke(path{points: []point{inset(e.from), inset(e.to)}}, Series{}, pen{})
	}
	size := c.pixels()
	levels := slices.Repeat([]float64{math.NaN()}, size.Columns*size.Rows)
	for _, facet := range s.facets {
		for i, corner := range facet.points {
			facet.points[i] = inset(corner)
		}
		size.cover(facet.points, func(pixel int) { levels[pixel] = facet.level })
	}
	c.image(&Image{Grid: Grid{Columns: size.Columns, Rows: size.Rows, Cells: levels}, Scale: scale})
	for _, e := range s.edges {
		step, anchor := pt(2*e.outward.X/float64(c.Columns), -e.outward.Y/float64(c.Rows)), max(-math.Copysign(1, e.outward.X), 0)
		for _, t := range e.ticks {
			c.write(t.label, inset(e.at(t.place)).Plus(step, 1.2), anchor, 0)
		}
		c.write(e.label, inset(e.at(0.65)).Plus(step, 3.5), anchor, 0)
	}
}

func (g Grid) centre(cell int) point {
	column, row := float64(cell%g.Columns)+0.5, float64(cell/g.Columns)+0.5
	return pt(g.X.at(column/float64(g.Columns)), g.Y.at(row/float64(g.Rows)))
}

// histograms shows the highest of the bins that share a column. The lower bar stands in front, so each series shows.
func (c *cells) histograms(v view, pens []pen) {
	for column := range c.Columns {
		var bars []upright
		for i, s := range v.Series {
			if s.Style != Bars {
				continue
			}
			if start, end := v.x.ruler(s.Counts.X, s.Counts.Columns, c.Columns, false).under(column); start < end {
				highest := Grid{Columns: 1, Cells: []float64{slices.Max(s.Counts.Cells[start:end])}, X: v.x.Interval}
				for _, bar := range v.uprights(Series{Counts: highest}) {
					bar.index = i
					bars = append(bars, bar)
				}
			}
		}
		slices.SortStableFunc(bars, func(a, b upright) int { return cmp.Compare(math.Abs(b.tip-b.base), math.Abs(a.tip-a.base)) })
		for _, bar := range bars {
			c.bar(column, bar, pens[bar.index])
		}
	}
}

// bar ends in eighths of a character if it rises, and none is too low to see.
func (c *cells) bar(column int, bar upright, p pen) {
	const oneEighth = '▁'
	rows := float64(c.Rows)
	bottom := min(int(math.Round(min(bar.base, bar.tip)*rows)), c.Rows-1)
	eighths := max(int(math.Round(bar.tip*8*rows))-8*bottom, 1)
	if bar.tip < bar.base {
		eighths = 8 * max(int(math.Round(bar.base*rows))-bottom, 1)
	}
	for row := c.Rows - 1 - bottom; eighths > 0; row, eighths = row-1, eighths-8 {
		c.row(row)[column] = cell{mark: cmp.Or(p.mark, oneEighth+rune(min(eighths, 8)-1)), ink: p.colour}
	}
}
