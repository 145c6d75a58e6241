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

// Panel gives the part of the window that each figure of a sheet gets, and how many stand side by side.
func (t Terminal) Panel(s *Sheet) (panel Terminal, columns int) {
	const narrowest, lowest = 32, 15
	if len(s.Figures) == 1 {
		return t, 1
	}
	columns = max(min(s.Columns, (t.width()+1)/narrowest), 1)
	rows := (len(s.Figures) + columns - 1) / columns
	return Terminal{(t.width() + 1) / columns, min(max(t.Height/rows, lowest), t.Height), t.Colour}, columns
}

// Draw gives the lines of the picture.
func (t Terminal) Draw(s *Sheet) string {
	var text strings.Builder
	if title := shorten(s.Title, t.width()); title != "" {
		text.WriteString(strings.Repeat(" ", (t.width()-length(title))/2) + title + "\n")
	}
	panel, columns := t.Panel(s)
	for row := range slices.Chunk(s.Figures, columns) {
		var lines []string
		for column, f := range row {
			for i, line := range panel.figure(f) {
				if i == len(lines) {
					lines = append(lines, "")
				}
				lines[i] += strings.Repeat(" ", max(column*panel.Width-length(lines[i]), 0)) + line
			}
		}
		for _, line := range lines {
			line = strings.TrimRight(line, " ")
			if line != "" {
				text.WriteString(line + "\n")
			}
		}
	}
	return text.String()
}

// figure gives its lines, with empty ones for the labels that it lacks.
func (t Terminal) figure(f *Figure) []string {
	v := f.view(textMargin)
	size, yTicks, gutter := t.layOut(v)
	cells := newCells(size, t.Colour)
	var key []string
	if f.blank() {
		cells.write(blankText)
	} else {
		key = t.drawData(v, cells)
	}

	centred := func(s string) string {
		s = shorten(s, t.width())
		indent := min(gutter+1+(size.Columns-length(s))/2, t.width()-length(s))
		return strings.Repeat(" ", max(indent, 0)) + s
	}
	lines := []string{centred(f.Title), shorten(f.Y.Label, t.width())}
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
	return slices.Concat(lines, t.xAxis(v.x, gutter, size.Columns), []string{centred(f.X.Label)}, t.flow(key, gutter+1))
}

// drawData gives the items of the key.
func (t Terminal) drawData(v view, cells *cells) (key []string) {
	if v.Image != nil && !v.Image.Values.Empty() {
		cells.image(v.sampled(cells.pixels()))
	}
	for i, s := range v.Series {
		pen := t.pen(v.Figure, i)
		cells.series(v, s, pen)
		if s.Label != "" {
			key = append(key, t.paint(pen.sample(s.Style), pen.colour, 0)+" "+shorten(s.Label, t.width()-sampleWidth-1))
		}
	}
	if scale := v.scale(); scale != nil && (t.Colour || v.Image != nil) {
		key = append(key, t.colourBar(scale)...)
	}
	return key
}

// layOut gives the size of the data's area, and the width of the labels to the left of its edge.
func (t Terminal) layOut(v view) (size Size, yTicks []tick, gutter int) {
	measure := func(rows int) {
		most := rows / rowsPerTick
		if v.Y.Names != nil {
			most = rows
		}
		yTicks, gutter = v.y.ticks(most), 1
		for i, tick := range yTicks {
			if v.Y.Names != nil {
				yTicks[i].label = shorten(tick.label, t.width()/3)
			}
			gutter = max(gutter, length(yTicks[i].label)+1)
		}
		size = Size{max(t.width()-gutter-1, 1), rows}
	}
	columnsPerRow := 2 * v.shape(v.x, v.y) // a character is twice as high as wide
	if columnsPerRow == 0 || v.blank() {
		measure(t.rows(seriesRows))
		if len(v.Series) == 1 && v.count(Bars) == 1 && !v.blank() && v.Series[0].Counts.Columns < size.Columns {
			size.Columns -= size.Columns % v.Series[0].Counts.Columns // bars of one width
		}
		return size, yTicks, gutter
	}
	measure(t.rows(imageRows))
	measure(max(min(size.Rows, int(float64(size.Columns)/columnsPerRow)), fewestRows))
	size.Columns = max(min(size.Columns, int(math.Round(float64(size.Rows)*columnsPerRow))), 1)
	return size, yTicks, gutter
}

func (t Terminal) xAxis(x axis, gutter, columns int) []string {
	const shortestName = 4
	rule, labels, most := []rune(strings.Repeat("─", columns)), "", columns/cellsPerTick+2
	padded := func(label string) float64 { return float64(length(label) + 2) }
	if x.names != nil { // a name that is cut short says more than none
		most, x.names = min(len(x.names), columns), slices.Clone(x.names)
		for i, name := range x.names {
			x.names[i] = shorten(name, max(int(float64(columns)/max(2*x.HalfWidth(), 1))-1, shortestName))
		}
		padded = func(label string) float64 { return float64(length(label) + 1) }
	}
	ticks := x.ticksAcross(float64(columns), most, padded)
	if x.reversed {
		slices.Reverse(ticks)
	}
	for _, tick := range ticks {
		column, width := cellAt(tick.place, columns), length(tick.label)
		start := max(min(gutter+1+column-width/2, t.width()-width), 0)
		if start > length(labels) || labels == "" {
			rule[column] = '┬'
			labels += strings.Repeat(" ", start-length(labels)) + tick.label
		}
	}
	return []string{strings.Repeat(" ", gutter) + "└" + string(rule), labels}
}

func (t Terminal) colourBar(s *Scale) []string {
	const steps = 18
	bar := newCells(Size{steps, 1}, t.Colour)
	bar.image(s.gradient(steps, 1))
	key := []string{fmt.Sprintf("%.6g", s.Values.Lo), t.line(bar.row(0)), fmt.Sprintf("%.6g", s.Values.Hi)}
	if s.Values.Lo == s.Values.Hi {
		key = []string{"all " + key[0]}
	}
	return append(key, shorten(s.Label, t.width()))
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
	case !t.Colour || (ink == 0 && paper == 0):
		return s
	case ink == 0:
		return fmt.Sprintf("\x1b[48;5;%dm%s\x1b[0m", paper, s)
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
