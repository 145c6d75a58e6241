package plot

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/clrepl/clrepl/internal/plot/canvas"
)

// This file turns grids of cells into pixels.

// ruler finds the cells of a grid under each of some equal parts of an axis, counted from the left or the top.
type ruler struct {
	first, parts, cells int
	backward            bool
}

func (a axis) ruler(covers Interval, cells, parts int, fromTop bool) ruler {
	edge := func(scaled float64) int {
		place := min(max(a.place(scaled), -far), far)
		if fromTop {
			place = 1 - place
		}
		return int(math.Round(place * float64(parts)))
	}
	from, to := edge(covers.Lo), edge(covers.Hi)
	return ruler{min(from, to), max(max(from, to)-min(from, to), 1), cells, from > to}
}

// under gives an empty range beyond the grid.
func (r ruler) under(part int) (start, end int) {
	part -= r.first
	if part < 0 || part >= r.parts || r.cells == 0 {
		return 0, 0
	}
	if r.backward {
		part = r.parts - 1 - part
	}
	return canvas.Covered(part, r.parts, r.cells)
}

// sampled gives the image as pixels that cover the whole area, from the top. Each is the mean of its cells, gaps aside.
func (v view) sampled(size Size) *Image {
	m := v.Image
	across, down := v.x.ruler(m.X, m.Columns, size.Columns, false), v.y.ruler(m.Y, m.Rows, size.Rows, true)
	sample := func(cells []float64) (pixels []float64) {
		for i := 0; cells != nil && i < size.Columns*size.Rows; i++ {
			left, right := across.under(i % size.Columns)
			var sum, count float64
			for row, end := down.under(i / size.Columns); row < end; row++ {
				for _, level := range cells[row*m.Columns:][left:right] {
					if !math.IsNaN(level) {
						sum, count = sum+level, count+1
					}
				}
			}
			pixels = append(pixels, sum/count)
		}
		return pixels
	}
	return &Image{Grid: Grid{Columns: size.Columns, Rows: size.Rows, Cells: sample(m.Cells)}, Scale: m.Scale, Green: sample(m.Green), Blue: sample(m.Blue)}
}

func (size Size) pixels(colour func(cell int) color.NRGBA) *image.NRGBA {
	m := image.NewNRGBA(image.Rect(0, 0, size.Columns, size.Rows))
	for i := range size.Columns * size.Rows {
		m.SetNRGBA(i%size.Columns, i/size.Columns, colour(i))
	}
	return m
}

// drawGrid makes a block of pixels of each cell, whichever way the axes run. Some viewers would blur a few large pixels.
func (p *page) drawGrid(g Grid, colour func(cell int) color.NRGBA) {
	const enoughPixels = 400
	across, down := max(enoughPixels/g.Columns, 1), max(enoughPixels/g.Rows, 1)
	size, cells := Size{across * g.Columns, down * g.Rows}, Size{g.Columns, g.Rows}.pixels(colour)
	pixels := size.pixels(func(pixel int) color.NRGBA {
		column, row := pixel%size.Columns/across, pixel/size.Columns/down
		if p.x.reversed {
			column = g.Columns - 1 - column
		}
		if !p.y.reversed {
			row = g.Rows - 1 - row
		}
		return cells.NRGBAAt(column, row)
	})
	b := canvas.BoxAround(p.onPage([]point{p.place(pt(g.X.Lo, g.Y.Lo)), p.place(pt(g.X.Hi, g.Y.Hi))}))
	p.Picture(rect(b.Left, b.Top, max(b.Right, b.Left+p.speck()), max(b.Bottom, b.Top+p.speck())), pixels)
}

// drawImage samples one that the frame cuts through, and else keeps its cells.
func (p *page) drawImage() {
	const samplesPerPoint = 4
	m := p.Image
	colour := func(cell int) color.NRGBA { return faded(m.colour(cell), p.Image.Transparency) }
	if isInside(p.place(pt(m.X.Lo, m.Y.Lo))) && isInside(p.place(pt(m.X.Hi, m.Y.Hi))) {
		p.drawGrid(m.Grid, colour)
		return
	}
	count := func(length float64, cells int) int { return max(int(min(length*samplesPerPoint, 2000))+1, cells) }
	m = p.sampled(Size{count(p.frame.Width(), m.Columns), count(p.frame.Height(), m.Rows)})
	p.Picture(p.frame, Size{m.Columns, m.Rows}.pixels(colour))
}

// density darkens a cell by the logarithm of its count, unless it has a level.
func (p *page) density(s Series, colour color.NRGBA) {
	g := s.Counts
	if len(g.Cells) == 0 {
		return
	}
	light, dark := blend(colour, rgb(paperColour), 0.3), blend(colour, color.NRGBA{}, 0.75)
	most := math.Log(max(slices.Max(g.Cells), 2))
	p.drawGrid(g, func(cell int) color.NRGBA {
		switch count := g.Cells[cell]; {
		case s.Scale != nil:
			return faded(s.Scale.Map.shade(count), s.Transparency)
		case count == 0:
			return color.NRGBA{}
		default:
			return faded(blend(light, dark, math.Log(count)/most), s.Transparency)
		}
	})
}
