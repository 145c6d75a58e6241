package plot

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strings"
)

// cell is one character of the data's area in a terminal.
type cell struct {
	mark       rune
	dots       uint8 // of a braille character, shown if there is no mark
	ink, paper uint8
	scattered  bool
}

func (c cell) character() rune {
	const emptyBraille = 0x2800
	switch {
	case c.mark != 0:
		return c.mark
	case c.dots != 0:
		return emptyBraille + rune(c.dots)
	}
	return ' '
}

type cells struct {
	Size
	colour bool
	all    []cell
}

func newCells(size Size, colour bool) *cells {
	return &cells{size, colour, make([]cell, size.Columns*size.Rows)}
}

func (c *cells) row(i int) []cell { return c.all[i*c.Columns : (i+1)*c.Columns] }

// cellAt finds a place from 0 to 1 among count cells.
func cellAt(place float64, count int) int { return min(max(int(place*float64(count)), 0), count-1) }

func (c *cells) write(text string) {
	row := c.row(c.Rows / 2)
	row = row[max(len(row)-len(text), 0)/2:]
	for i := range min(len(text), len(row)) {
		row[i].mark = rune(text[i])
	}
}

// pen tells a series from the others: by colour, or without that by a mark in place of dots.
type pen struct {
	colour   uint8
	mark     rune
	scatters bool
}

func (t Terminal) pen(f *Figure, series int) pen {
	const marks = "+ox*#=%"
	colours := [...]uint8{33, 208, 35, 197, 135, 37, 137, 244} // like seriesColour, and clear on dark and light
	p := pen{colour: colours[f.turn(series)%len(colours)], scatters: f.Series[series].Style == Dots}
	if chosen := f.Series[series].Colour; chosen.A != 0 {
		p.colour = visible(chosen)
	}
	if !t.Colour && series > 0 {
		p.mark = rune(marks[(series-1)%len(marks)])
	}
	return p
}

// visible leaves black and white to the terminal, which may have either for its background.
func visible(c color.NRGBA) uint8 {
	if max(c.R, c.G, c.B) < 48 || min(c.R, c.G, c.B) > 235 {
		return 0
	}
	return xterm(c)
}

const sampleWidth = 2

func (p pen) sample(style Style) string {
	switch {
	case p.mark != 0:
		return strings.Repeat(string(p.mark), sampleWidth)
	case style == Bars, style == Columns:
		return "██"
	case style == Line:
		return "⠒⠒"
	}
	return "⠢⠊"
}

func (c *cells) dot(column, row int, p pen) {
	bits := [4][2]uint8{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}
	target := &c.row(row / 4)[column/2]
	if target.scattered && !p.scatters { // a fitted line must not hide its points
		return
	}
	target.dots |= bits[row%4][column%2]
	target.scattered = p.scatters
	target.mark, target.ink = p.mark, p.colour
}

func (c *cells) series(v view, s Series, p pen) {
	switch s.Style {
	case Bars:
		c.histogram(v, s.Counts, p)
	case Columns:
		for _, bar := range v.uprights(s) {
			first := min(int(math.Round(bar.across.Lo*float64(c.Columns))), c.Columns-1)
			for column := first; column < max(int(math.Round(bar.across.Hi*float64(c.Columns))), first+1); column++ {
				c.bar(column, bar, p)
			}
		}
	case Density:
		for i, count := range s.Counts.Cells {
			at := v.place(s.Counts.centre(i))
			if (count > 0 && s.Scale == nil) || (s.Scale != nil && !math.IsNaN(count)) {
				c.stroke(path{[]point{at}, count}, s, p)
			}
		}
	}
	for _, bar := range v.errorBars(s) {
		c.stroke(bar, Series{}, pen{colour: p.colour})
	}
	if s.Style == Line || s.Style == Dots {
		for _, line := range v.paths(s) {
			c.stroke(line, s, p)
		}
	}
}

func (c *cells) stroke(line path, s Series, p pen) {
	const dash, period = 3, 6 // in dots
	if s.Scale != nil {
		p.colour = xterm(s.Scale.Map.shade(line.level))
	}
	locate := func(at point) (column, row int) { return cellAt(at.x, 2*c.Columns), cellAt(1-at.y, 4*c.Rows) }
	lastColumn, lastRow := locate(line.points[0])
	drawn := 0
	for k, at := range line.points {
		column, row := locate(at)
		across, down := float64(lastColumn-column), float64(lastRow-row)
		steps := max(math.Abs(across), math.Abs(down))
		if k == 0 {
			steps = 1
		}
		for i := steps - 1; i >= 0; i, drawn = i-1, drawn+1 {
			if s.Dashes == nil || drawn%period < dash {
				c.dot(column+int(math.Round(across*i/steps)), row+int(math.Round(down*i/steps)), p)
			}
		}
		lastColumn, lastRow = column, row
	}
}

func (g Grid) centre(cell int) point {
	column, row := float64(cell%g.Columns)+0.5, float64(cell/g.Columns)+0.5
	return point{g.X.at(column / float64(g.Columns)), g.Y.at(row / float64(g.Rows))}
}

// histogram shows the highest of the bins that share a column.
func (c *cells) histogram(v view, counts Grid, p pen) {
	bins := v.x.ruler(counts.X, counts.Columns, c.Columns, false)
	for column := range c.Columns {
		if start, end := bins.under(column); start < end {
			highest := Grid{Columns: 1, Cells: []float64{slices.Max(counts.Cells[start:end])}, X: v.x.Interval}
			for _, bar := range v.uprights(Series{Counts: highest}) {
				c.bar(column, bar, p)
			}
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

// pixels is what image takes: two to each character in colour, and else one.
func (c *cells) pixels() Size {
	if c.colour {
		return Size{c.Columns, 2 * c.Rows}
	}
	return c.Size
}

// image draws a character of growing weight for each pixel if there is no colour.
func (c *cells) image(m *Image) {
	const weights = ".:-=+*#%@"
	for i := range c.all {
		if !c.colour {
			if level := m.level(i); !math.IsNaN(level) {
				c.all[i].mark = rune(weights[cellAt(min(max(level, 0), 1), len(weights))])
			}
			continue
		}
		first := i + i/c.Columns*c.Columns
		switch upper, lower := m.colour(first), m.colour(first+(m.Rows/c.Rows-1)*c.Columns); {
		case upper.A != 0 && lower.A != 0:
			c.all[i] = cell{mark: '▀', ink: xterm(upper), paper: xterm(lower)}
		case upper.A != 0:
			c.all[i] = cell{mark: '▀', ink: xterm(upper)}
		case lower.A != 0:
			c.all[i] = cell{mark: '▄', ink: xterm(lower)}
		}
	}
}

// xterm finds the nearest in its cube of colours, whose levels are 0, 95, 135, 175, 215 and 255.
func xterm(c color.NRGBA) uint8 {
	level := func(x uint8) uint8 {
		if x < 48 {
			return 0
		}
		return max((x-35)/40, 1)
	}
	return 16 + 36*level(c.R) + 6*level(c.G) + level(c.B)
}
