package plot

import (
	"cmp"
	"fmt"
	"math"
	"sort"

	"github.com/clrepl/clrepl/internal/plot/canvas"
	"github.com/clrepl/clrepl/internal/plot/typeset"
)

// This file fits text into the room that a page has for it.

// leading is the distance between the baselines of one label, in sizes of its font.
const leading = 1.25

// leastShare is the fraction of its size down to which text shrinks to fit.
const leastShare = 0.75

// write puts text in one line.
func (p *page) write(text string, l canvas.Label, width float64) {
	p.writeLines([]typeset.Line{typeset.Parse(text)}, l, width)
}

// wrapped gives text in two lines if it is clearly too wide for one, and no line for no text.
func (p *page) wrapped(text string, size, width float64) []typeset.Line {
	const mostShrinking = 0.9
	switch line := typeset.Parse(text); {
	case text == "":
		return nil
	case mostShrinking*size*p.face.Width(line) > width:
		return line.Halves()
	default:
		return []typeset.Line{line}
	}
}

// writeLines starts on the label's baseline. It shrinks the text to fit a width, and below a readable size cuts it short.
func (p *page) writeLines(lines []typeset.Line, l canvas.Label, width float64) {
	size, down := l.Size, pt(0, leading*l.Size).Turned(-l.Angle)
	for _, line := range lines {
		l.Size = min(l.Size, max(math.Floor(10*width/p.face.Width(line))/10, leastShare*size))
	}
	for _, line := range lines {
		l.Line = p.cut(line, width/l.Size)
		p.show(l)
		l.At = l.At.Plus(down, 1)
	}
}

// cut takes a width in sizes of the font.
func (p *page) cut(line typeset.Line, width float64) typeset.Line {
	if p.face.Width(line) <= width {
		return line
	}
	return line.Cut(sort.Search(line.Length(), func(count int) bool { return p.face.Width(line.Cut(count+1)) > width }))
}

// show draws a label, in ink unless it has a colour, and tells what is amiss with it.
func (p *page) show(l canvas.Label) {
	if l.Line.Plain == "" {
		return
	}
	l.Colour = cmp.Or(l.Colour, rgb(inkColour))
	p.Text(l)
	if l.Line.Fault != nil {
		p.tell(fmt.Sprintf("%q stays as typed: %v", l.Line.Plain, l.Line.Fault))
	}
	if l.Line.Uncut != "" {
		p.tell(fmt.Sprintf("%.60q is cut short; give a larger size or a smaller font_size", l.Line.Uncut))
	}
	if p.Lacks(l.Line) {
		p.tell(fmt.Sprintf("the font lacks some characters of %q, which are drawn as boxes; an SVG file leaves them to its viewer", l.Line.Plain))
	}
}
