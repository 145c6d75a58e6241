package plot

import (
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
	// text, if the cell is written on, is a character with its accents. It is empty under the right half of a wide one.
	text      string
	isWritten bool
}

func (c cell) characters() string {
	const emptyBraille = 0x2800
	switch {
	case c.isWritten:
		return c.text
	case c.mark != 0:
		return string(c.mark)
	case c.dots != 0:
		return string(emptyBraille + rune(c.dots))
	}
	return " "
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

func (c *cells) at(p point) *cell { return &c.row(cellAt(1-p.Y, c.Rows))[cellAt(p.X, c.Columns)] }

// write puts a label in the row of a point, with the fraction anchor of it to the left. It leaves out one that would overlap another.
func (c *cells) write(label string, at point, anchor float64, ink uint8) {
	text := shorten(label, c.Columns)
	start := cellAt(at.X, c.Columns) - int(anchor*float64(length(text)))
	row := c.row(cellAt(1-at.Y, c.Rows))[max(min(start, c.Columns-length(text)), 0):][:length(text)]
	if slices.ContainsFunc(row, func(c cell) bool { return c.isWritten }) {
		return
	}
	column, last := 0, 0
	for _, r := range text {
		width := min(length(string(r)), len(row)-column)
		for i := range width {
			row[column+i], last = cell{isWritten: true, ink: ink}, column
		}
		if len(row) > 0 {
			row[last].text += string(r)
		}
		column += width
	}
}

// grid dots the free cells in line with the ticks, where that was asked for.
func (c *cells) grid(f *Figure, xTicks, yTicks []tick) {
	dot := func(choice GridLines, target *cell) {
		if choice == FullGrid && *target == (cell{}) {
			target.mark = '·'
		}
	}
	for _, t := range xTicks {
		for row := range c.Rows {
			dot(f.X.Grid, &c.row(row)[cellAt(t.place, c.Columns)])
		}
	}
	for _, t := range yTicks {
		for column := 0; column < c.Columns; column += 2 {
			dot(f.Y.Grid, &c.row(cellAt(1-t.place, c.Rows))[column])
		}
	}
}

// pen tells a series from the others: by colour, or without that by a mark in place of dots.
type pen struct {
	colour   uint8
	mark     rune
	marker   rune // at each point, if one was chosen
	scatters bool
}

func (t Terminal) pens(f *Figure) []pen {
	const marks = "+ox*#=%"
	colours := [...]uint8{33, 208, 35, 197, 135, 37, 137, 244} // like seriesColour, and clear on dark and light
	cycled, _ := cycle()
	pens, shapes, drawn := make([]pen, len(f.Series)), markerShapes(), 0
	for i, colour := range f.colours() {
		s := f.Series[i]
		pens[i] = pen{colour: visible(colour), scatters: s.Style == Dots}
		if turn := slices.IndexFunc(cycled, func(hex uint32) bool { return rgb(hex) == colour }); turn >= 0 {
			pens[i].colour = colours[turn]
		}
		if s.isGuide() || s.Style == Arrows {
			continue
		}
		if s.Marker != NoMarker {
			pens[i].marker = shapes[s.Marker].character
			continue
		}
		if !t.Colour && drawn > 0 {
			pens[i].mark = rune(marks[(drawn-1)%len(marks)])
		}
		drawn++
	}
	return pens
}

// visible leaves black and white to the terminal, which may have either for its background.
func visible(c color.NRGBA) uint8 {
	if max(c.R, c.G, c.B) < 48 || min(c.R, c.G, c.B) > 235 {
		return 0
	}
	return xterm(c)
}

const sampleWidth = 2

const bandMark = '░'

func (p pen) sample(s Series) string {
	switch {
	case p.marker != 0:
		return " " + string(p.marker)
	case p.mark != 0:
		return strings.Repeat(string(p.mark), sampleWidth)
	case s.Style == Band:
		return strings.Repeat(string(bandMark), sampleWidth)
	case s.Style == Bars, s.Style == Columns:
		return "██"
	case s.Style == Dots, s.Style == Density:
		return "⠢⠊"
	}
	return "⠒⠒"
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

func (c *cells) stroke(line path, s Series, p pen) {
	const dash, period = 3, 6 // in dots
	p.colour = p.shaded(s, line.level)
	locate := func(at point) (column, row int) { return cellAt(at.X, 2*c.Columns), cellAt(1-at.Y, 4*c.Rows) }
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
