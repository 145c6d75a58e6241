package plot

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// Terminal draws figures as text that fits a window of this size.
type Terminal struct {
	Width, Height int
	Colour        bool // use the 256 colours of xterm
}

const (
	widestText   = 120 // wider plots are too flat to read
	seriesRows   = 15
	imageRows    = 30
	fewestRows   = 4
	linesAround  = 7 // title, labels, ticks, legend and the next prompt
	mostStretch  = 4 // an image keeps its proportions up to this ratio of its sides
	rowsPerTick  = 2
	cellsPerTick = 8
	textMargin   = 0.001 // less than a dot, but data that all but reaches a tick gets it
)

// Resolution is in braille dots, of which a character has two by four.
func (t Terminal) Resolution() Resolution {
	image := Size{t.width(), t.rows(imageRows)}
	if t.Colour {
		image.Rows *= 2
	}
	return Resolution{Line: 2 * t.width(), Density: Size{2 * t.width(), 4 * t.rows(seriesRows)}, Image: image}
}

// width leaves the last column free, where some terminals wrap early.
func (t Terminal) width() int { return max(min(t.Width, widestText)-1, 1) }

func (t Terminal) rows(most int) int { return max(min(most, t.Height-linesAround), fewestRows) }

// Draw gives the lines of the picture.
func (t Terminal) Draw(f *Figure) string {
	x, y := f.axes(textMargin)
	size, yTicks, gutter := t.layOut(f, y)
	cells := newCells(size, t.Colour)
	var key []string
	switch {
	case f.blank():
		cells.write(blankText)
	case f.Image != nil:
		cells.image(f.Image)
		key = t.colourBar(f.Image)
	default:
		for i, s := range f.Series {
			pen := t.pen(i)
			cells.series(f, s, x, y, pen)
			if s.Label != "" {
				key = append(key, t.paint(pen.sample(s.Style), pen.colour, 0)+" "+shorten(s.Label, t.width()-sampleWidth-1))
			}
		}
	}

	centred := func(s string) string {
		s = shorten(s, t.width())
		indent := min(gutter+1+(size.Columns-length(s))/2, t.width()-length(s))
		return strings.Repeat(" ", max(indent, 0)) + s
	}
	lines := []string{centred(f.Title), shorten(f.YLabel, t.width())}
	rowLabels := make([]string, size.Rows)
	for _, tick := range yTicks {
		rowLabels[cellAt(1-tick.place, size.Rows)] = tick.label
	}
	for row, label := range rowLabels {
		edge := "│"
		if label != "" {
			edge = "┤"
		}
		lines = append(lines, fmt.Sprintf("%*s %s%s", gutter-1, label, edge, t.line(cells.row(row))))
	}
	lines = slices.Concat(lines, t.xAxis(x, gutter, size.Columns), []string{centred(f.XLabel)}, t.flow(key, gutter+1))

	var text strings.Builder
	for _, line := range lines {
		if line = strings.TrimRight(line, " "); line != "" {
			text.WriteString(line + "\n")
		}
	}
	return text.String()
}

// layOut gives the size of the data's area, and the width of the labels to the left of its edge.
func (t Terminal) layOut(f *Figure, y axis) (size Size, yTicks []tick, gutter int) {
	measure := func(rows int) {
		yTicks, gutter = y.ticks(rows/rowsPerTick), 1
		for _, tick := range yTicks {
			gutter = max(gutter, length(tick.label)+1)
		}
		size = Size{max(t.width()-gutter-1, 1), rows}
	}
	if f.Image == nil || f.blank() {
		measure(t.rows(seriesRows))
		if f.hasBars() && !f.blank() && f.Series[0].Counts.Columns < size.Columns {
			size.Columns -= size.Columns % f.Series[0].Counts.Columns // bars of one width
		}
		return size, yTicks, gutter
	}
	measure(t.rows(imageRows))
	columnsPerRow := 2 * f.Image.aspect() // a character is twice as high as wide
	measure(max(min(size.Rows, int(float64(size.Columns)/columnsPerRow)), fewestRows))
	size.Columns = min(size.Columns, int(math.Round(float64(size.Rows)*columnsPerRow)))
	return size, yTicks, gutter
}

// aspect is the width to draw for a height of 1.
func (m *Image) aspect() float64 {
	return min(max(m.X.Spread().HalfWidth()/m.Y.Spread().HalfWidth(), 1.0/mostStretch), mostStretch)
}

func (t Terminal) xAxis(x axis, gutter, columns int) []string {
	rule, labels := []rune(strings.Repeat("─", columns)), ""
	padded := func(label string) float64 { return float64(length(label) + 2) }
	for _, tick := range x.ticksAcross(float64(columns), columns/cellsPerTick+2, padded) {
		column := cellAt(tick.place, columns)
		start := max(min(gutter+1+column-len(tick.label)/2, t.width()-len(tick.label)), 0)
		if start > len(labels) || labels == "" {
			rule[column] = '┬'
			labels += strings.Repeat(" ", start-len(labels)) + tick.label
		}
	}
	return []string{strings.Repeat(" ", gutter) + "└" + string(rule), labels}
}

func (t Terminal) colourBar(m *Image) []string {
	const steps = 18
	bar := newCells(Size{steps, 1}, t.Colour)
	bar.image(&Image{Grid: gradient(steps, 1)})
	key := []string{fmt.Sprintf("%.6g", m.Values.Lo), t.line(bar.row(0)), fmt.Sprintf("%.6g", m.Values.Hi)}
	if m.Values.Lo == m.Values.Hi {
		key = []string{"all " + key[0]}
	}
	return append(key, shorten(m.Label, t.width()))
}

// gradient is one row or one column that goes from 0 to 1.
func gradient(columns, rows int) Grid {
	g := Grid{Columns: columns, Rows: rows, Cells: make([]float64, columns*rows)}
	for i := range g.Cells {
		g.Cells[i] = float64(i) / float64(len(g.Cells)-1)
	}
	return g
}

// flow fills lines with items.
func (t Terminal) flow(items []string, indent int) []string {
	const gap = "  "
	var lines []string
	for _, item := range items {
		if last := len(lines) - 1; last >= 0 && length(lines[last]+gap+item) <= t.width() {
			lines[last] += gap + item
		} else {
			lines = append(lines, strings.Repeat(" ", max(min(indent, t.width()-length(item)), 0))+item)
		}
	}
	return lines
}

// line joins cells, with one colour code for each run that is alike.
func (t Terminal) line(cells []cell) string {
	var line, run strings.Builder
	for i, c := range cells {
		run.WriteRune(c.character())
		if i+1 == len(cells) || cells[i+1].ink != c.ink || cells[i+1].paper != c.paper {
			line.WriteString(t.paint(run.String(), c.ink, c.paper))
			run.Reset()
		}
	}
	return line.String()
}

// paint takes xterm's colour numbers, or 0 for the terminal's own.
func (t Terminal) paint(s string, ink, paper uint8) string {
	switch {
	case !t.Colour || ink == 0:
		return s
	case paper == 0:
		return fmt.Sprintf("\x1b[38;5;%dm%s\x1b[0m", ink, s)
	}
	return fmt.Sprintf("\x1b[38;5;%d;48;5;%dm%s\x1b[0m", ink, paper, s)
}

// length counts the characters outside colour codes.
func length(s string) int {
	before, code, found := strings.Cut(s, "\x1b")
	if !found {
		return utf8.RuneCountInString(s)
	}
	_, after, _ := strings.Cut(code, "m")
	return utf8.RuneCountInString(before) + length(after)
}

func shorten(s string, width int) string {
	runes := []rune(printable(s))
	if len(runes) <= width {
		return string(runes)
	}
	return string(runes[:max(width-1, 0)]) + "…"
}
