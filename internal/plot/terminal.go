package plot

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/clrepl/clrepl/internal/plaintext"
	"github.com/clrepl/clrepl/internal/plot/typeset"
)

// Terminal draws figures as text that fits a window of this size.
type Terminal struct {
	Width, Height int
	Colour        bool // use the 256 colours of xterm
}

const (
	widestText    = 120 // wider plots are too flat to read
	seriesRows    = 15
	imageRows     = 30
	fewestRows    = 4
	mostNamedRows = 60 // a picture grows so that each name has a row
	linesAround   = 7  // title, labels, ticks, legend and the next prompt
	rowsPerTick   = 2
	cellsPerTick  = 8
	textMargin    = 0.001 // less than a dot, but data that all but reaches a tick gets it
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
	views, gutters := s.views(textMargin), make([]int, columns)
	for i, v := range views {
		_, _, gutter := panel.layOut(v, 0)
		gutters[i%columns] = max(gutters[i%columns], gutter)
	}
	for first := 0; first < len(views); first += columns {
		var lines []string
		for column, v := range views[first:min(first+columns, len(views))] {
			for i, line := range panel.figure(v, s.letter(first+column), gutters[column], len(views) == 1) {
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
func (t Terminal) figure(v view, letter string, leastGutter int, isAlone bool) []string {
	title := strings.TrimSpace(letter + " " + v.Title)
	if v.Relief != nil && !v.blank() {
		return t.relief(v, title)
	}
	size, yTicks, gutter := t.layOut(v, leastGutter)
	if isAlone && len(v.Series) == 1 && v.count(Bars) == 1 && !v.blank() && v.Series[0].Counts.Columns < size.Columns {
		size.Columns -= size.Columns % v.Series[0].Counts.Columns // bars of one width
	}
	cells := newCells(size, t.Colour)
	var key []string
	if v.blank() {
		cells.write(blankText, pt(0.5, 0.5), 0.5, 0)
	} else {
		key = t.drawData(v, cells)
	}
	lines := []string{t.centred(title, gutter+1, size.Columns), shorten(v.Y.Label, t.width())}
	xLines, xTicks := t.xAxis(v.x, gutter, size.Columns)
	cells.grid(v.Figure, xTicks, yTicks)
	rowLabels := make([]string, size.Rows)
	for _, tick := range yTicks {
		rowLabels[cellAt(1-tick.place, size.Rows)] = tick.label + " ┤"
	}
	for row, label := range rowLabels {
		label = cmp.Or(label, "│")
		lines = append(lines, strings.Repeat(" ", gutter+1-length(label))+label+t.line(cells.row(row)))
	}
	return slices.Concat(lines, xLines, []string{t.centred(v.X.Label, gutter+1, size.Columns)}, t.flow(key, gutter+1))
}

// centred puts text in the middle of some columns.
func (t Terminal) centred(text string, first, columns int) string {
	text = shorten(text, t.width())
	indent := min(first+(columns-length(text))/2, t.width()-length(text))
	return strings.Repeat(" ", max(indent, 0)) + text
}

func (t Terminal) relief(v view, title string) []string {
	const fewTicks = 3
	scene := v.scene(fewTicks)
	rows := t.rows(imageRows) + 2
	cells := newCells(Size{min(t.width(), int(2.6*scene.shape*float64(rows))+reliefSide), rows}, t.Colour)
	cells.relief(scene, v.Relief.Scale)
	lines := []string{t.centred(title, 0, cells.Columns), ""}
	for row := range cells.Rows {
		lines = append(lines, t.line(cells.row(row)))
	}
	return append(lines, t.flow(t.colourBar(v.scale()), 0)...)
}

// drawData gives the items of the key.
func (t Terminal) drawData(v view, cells *cells) (key []string) {
	if v.Image != nil && !v.Image.Values.Empty() {
		cells.image(v.sampled(cells.pixels()))
	}
	pens := t.pens(v.Figure)
	cells.histograms(v, pens)
	for _, i := range v.drawingOrder() {
		cells.series(v, v.Series[i], pens[i])
	}
	for i, s := range v.Series {
		if s.Label != "" && v.Legend != NoLegend {
			key = append(key, t.paint(pens[i].sample(s), pens[i].colour, 0)+" "+shorten(s.Label, t.width()-sampleWidth-1))
		}
	}
	if scale := v.scale(); scale != nil && (t.Colour || v.Image != nil) {
		key = append(key, t.colourBar(scale)...)
	}
	return key
}

// layOut gives the size of the data's area, and the width of the labels to the left of its edge.
func (t Terminal) layOut(v view, leastGutter int) (size Size, yTicks []tick, gutter int) {
	measure := func(rows int) {
		most := rows / rowsPerTick
		if v.Y.Names != nil {
			most = rows
		}
		yTicks, gutter = v.y.ticks(most), max(leastGutter, 1)
		for i, tick := range yTicks {
			if !tick.isNumber {
				yTicks[i].label = shorten(tick.label, t.width()/3)
			}
			gutter = max(gutter, length(yTicks[i].label)+1)
		}
		size = Size{max(t.width()-gutter-1, 1), rows}
	}
	columnsPerRow := 2 * v.shape(v.x, v.y) // a character is twice as high as wide
	if columnsPerRow == 0 || v.blank() {
		measure(max(t.rows(seriesRows), min(len(v.Y.Names), mostNamedRows)))
		return size, yTicks, gutter
	}
	measure(t.rows(imageRows))
	measure(max(min(size.Rows, int(float64(size.Columns)/columnsPerRow)), fewestRows))
	size.Columns = max(min(size.Columns, int(math.Round(float64(size.Rows)*columnsPerRow))), 1)
	return size, yTicks, gutter
}

// xAxis gives the rule and the labels under it. Names that do not fit side by side take turns in a few lines.
func (t Terminal) xAxis(x axis, gutter, columns int) (lines []string, ticks []tick) {
	const mostLines, shortestName = 4, 4
	rule, labels, longest := []rune(strings.Repeat("─", columns)), []string{""}, t.width()
	if x.keepsLabels() {
		ticks, labels = x.ticks(min(columns, columns*mostLines/(shortestName+1))), make([]string, mostLines)
		longest = min(max(mostLines*(columns/max(len(ticks), 1))-1, shortestName), longest)
	} else {
		ticks = x.ticksAcross(float64(columns), columns/cellsPerTick+2, func(each tick) float64 { return float64(length(each.label) + 2) })
	}
	slices.SortStableFunc(ticks, func(a, b tick) int { return cmp.Compare(a.place, b.place) })
	for _, tick := range ticks {
		column, label := cellAt(tick.place, columns), tick.label
		if x.keepsLabels() {
			label = shorten(label, longest)
		}
		start := max(min(gutter+1+column-length(label)/2, t.width()-length(label)), 0)
		if free := slices.IndexFunc(labels, func(line string) bool { return line == "" || start > length(line) }); free >= 0 {
			rule[column] = '┬'
			labels[free] += strings.Repeat(" ", start-length(labels[free])) + label
		}
	}
	for len(labels) > 1 && labels[len(labels)-1] == "" {
		labels = labels[:len(labels)-1]
	}
	return append([]string{strings.Repeat(" ", gutter) + "└" + string(rule)}, labels...), ticks
}

func (t Terminal) colourBar(s *Scale) []string {
	const steps = 18
	bar := newCells(Size{steps, 1}, t.Colour)
	bar.image(s.gradient(steps))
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
		run.WriteString(c.characters())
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

// length counts the columns, outside colour codes.
func length(s string) (columns int) {
	for s != "" {
		before, code, _ := strings.Cut(s, "\x1b")
		_, s, _ = strings.Cut(code, "m")
		columns += plaintext.Width(before)
	}
	return columns
}

// shorten writes a label in Unicode alone, in at most so many columns.
func shorten(label string, width int) string {
	text := typeset.Parse(label).Plain
	if length(text) <= width {
		return text
	}
	runes := []rune(text)
	kept := sort.Search(len(runes), func(count int) bool { return length(string(runes[:count+1])) >= width })
	return string(runes[:kept]) + "…"
}
