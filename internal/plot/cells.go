package plot

import (
	"image/color"
	"math"
	"strings"
)

// cell is one character of the data's area in a terminal.
type cell struct {
	mark       rune
	dots       uint8 // of a braille character, shown if there is no mark
	ink, paper uint8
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
	colour uint8
	mark   rune
}

func (t Terminal) pen(series int) pen {
	const marks = "+ox*#=%"
	colours := [...]uint8{33, 208, 35, 197, 135, 37, 137, 244} // like seriesColour, and clear on dark and light
	p := pen{colour: colours[series%len(colours)]}
	if !t.Colour && series > 0 {
		p.mark = rune(marks[(series-1)%len(marks)])
	}
	return p
}

const sampleWidth = 2

func (p pen) sample(style Style) string {
	switch {
	case p.mark != 0:
		return strings.Repeat(string(p.mark), sampleWidth)
	case style == Bars:
		return "██"
	case style == Line:
		return "⠒⠒"
	}
	return "⠢⠊"
}

func (c *cells) dot(column, row int, p pen) {
	bits := [4][2]uint8{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}
	target := &c.row(row / 4)[column/2]
	target.dots |= bits[row%4][column%2]
	target.mark, target.ink = p.mark, p.colour
}

func (c *cells) series(f *Figure, s Series, x, y axis, p pen) {
	locate := func(at point) (column, row int) {
		return cellAt(x.place(at.x), 2*c.Columns), cellAt(1-y.place(at.y), 4*c.Rows)
	}
	for _, path := range f.paths(s) {
		lastColumn, lastRow := locate(path[0])
		for _, at := range path {
			column, row := locate(at)
			across, down := float64(lastColumn-column), float64(lastRow-row)
			steps := max(math.Abs(across), math.Abs(down), 1)
			for i := 0.0; i < steps; i++ {
				c.dot(column+int(math.Round(across*i/steps)), row+int(math.Round(down*i/steps)), p)
			}
			lastColumn, lastRow = column, row
		}
	}
	if s.Style == Bars {
		c.bars(s.Counts.Cells, y, p)
		return
	}
	for i, count := range s.Counts.Cells {
		if count > 0 {
			column, row := locate(s.Counts.centre(i))
			c.dot(column, row, p)
		}
	}
}

func (g Grid) centre(cell int) point {
	column, row := float64(cell%g.Columns)+0.5, float64(cell/g.Columns)+0.5
	return point{g.X.at(column / float64(g.Columns)), g.Y.at(row / float64(g.Rows))}
}

// covered gives the range of count items that part i of parts shows. It is never empty.
func covered(i, parts, count int) (start, end int) {
	if count <= parts {
		start = (2*i + 1) * count / (2 * parts)
		return start, start + 1
	}
	return i * count / parts, (i + 1) * count / parts
}

// bars draws in eighths of a character. Where bins share a column the highest shows, and no bin
// with a count is too low to see.
func (c *cells) bars(counts []float64, y axis, p pen) {
	const oneEighth = '▁'
	for column := range c.Columns {
		highest := 0.0
		start, end := covered(column, c.Columns, len(counts))
		for _, count := range counts[start:end] {
			highest = max(highest, count)
		}
		if highest == 0 {
			continue
		}
		eighths := max(int(math.Round(y.place(Scaled(highest, y.log))*float64(8*c.Rows))), 1)
		for row := c.Rows - 1; eighths > 0; row, eighths = row-1, eighths-8 {
			c.row(row)[column] = cell{mark: oneEighth + rune(min(eighths, 8)-1), ink: p.colour}
		}
	}
}

// image draws two coloured pixels in each character, or without colour one of growing weight.
func (c *cells) image(m *Image) {
	const weights = ".:-=+*#%@"
	for i := range c.all {
		column, row := i%c.Columns, i/c.Columns
		if !c.colour {
			if level := m.mean(column, row, c.Size); !math.IsNaN(level) {
				c.all[i].mark = rune(weights[cellAt(level, len(weights))])
			}
			continue
		}
		pixels := Size{c.Columns, 2 * c.Rows}
		switch upper, lower := m.mean(column, 2*row, pixels), m.mean(column, 2*row+1, pixels); {
		case !math.IsNaN(upper) && !math.IsNaN(lower):
			c.all[i] = cell{mark: '▀', ink: xterm(shade(upper)), paper: xterm(shade(lower))}
		case !math.IsNaN(upper):
			c.all[i] = cell{mark: '▀', ink: xterm(shade(upper))}
		case !math.IsNaN(lower):
			c.all[i] = cell{mark: '▄', ink: xterm(shade(lower))}
		}
	}
}

// mean is that of the cells under one pixel of a picture of the given size, gaps aside.
func (g Grid) mean(column, row int, size Size) float64 {
	left, right := covered(column, size.Columns, g.Columns)
	top, bottom := covered(row, size.Rows, g.Rows)
	var sum, count float64
	for r := top; r < bottom; r++ {
		for _, level := range g.Cells[r*g.Columns:][left:right] {
			if !math.IsNaN(level) {
				sum, count = sum+level, count+1
			}
		}
	}
	return sum / count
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
