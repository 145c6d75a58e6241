package eval

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/graph"
	"github.com/clrepl/clrepl/internal/ir"
)

const (
	// mostShownWhole is the number of elements past which only the ends are shown.
	mostShownWhole = 100
	// endLength is how many positions are then shown at each end of an axis.
	endLength = 3
)

// show gives the text of a value.
func (in *Interpreter) show(at site, x value) string {
	switch x.kind {
	case numberKind, boolKind, complexKind:
		n := x.operand().Number
		return elementText(ir.NewScalar(n.Type, n.Value), n.Type, in.digits)
	case stringKind:
		return x.text()
	case listKind:
		return listText(x.list(), mostShownWhole)
	case arrayKind:
		return in.arrayText(at, x.array(), mostShownWhole)
	case tableKind:
		return in.tableText(at, x.table())
	case tupleKind:
		return in.showAll(at, x.tuple(), ", ")
	}
	fn := x.function()
	if fn.builtin != nil {
		return "built-in " + fn.builtin.name
	}
	return fmt.Sprintf("fn %s(%s)", fn.code.name, strings.Join(fn.code.parameterNames(), ", "))
}

func (in *Interpreter) showAll(at site, values []value, separator string) string {
	texts := make([]string, len(values))
	for i, x := range values {
		texts[i] = in.show(at, x)
	}
	return strings.Join(texts, separator)
}

func elementText(element ir.Scalar, t ir.Type, digits int) string {
	z, bits := element.Value(t), 8*t.Real().Size()
	switch {
	case t == ir.Bool:
		return strconv.FormatBool(z != 0)
	case t == ir.I64:
		return strconv.FormatInt(int64(element[0]), 10)
	case t.IsComplex():
		return complexText(realText(real(z), digits, bits), realText(imag(z), digits, bits))
	}
	return realText(real(z), digits, bits)
}

func listText(list []string, most int) string {
	quoted := func(items []string) string {
		texts := make([]string, len(items))
		for i, item := range items {
			texts[i] = strconv.Quote(item)
		}
		return strings.Join(texts, ", ")
	}
	if len(list) <= most {
		return "[" + quoted(list) + "]"
	}
	return fmt.Sprintf("[%s, ..., %s] (%d strings)", quoted(list[:endLength]), quoted(list[len(list)-endLength:]), len(list))
}

// tableText gives each column a line.
func (in *Interpreter) tableText(at site, t *table) string {
	const mostInColumn = 10 // so that a column fits on its line
	if len(t.names) == 0 {
		return "(an empty table)"
	}
	width := 0
	for _, name := range t.names {
		width = max(width, utf8.RuneCountInString(name))
	}
	lines := make([]string, len(t.names))
	for i, x := range t.values {
		var shown string
		switch x.kind {
		case arrayKind:
			shown = in.arrayText(at, x.array(), mostInColumn)
		case listKind:
			shown = listText(x.list(), mostInColumn)
		case textColumnKind:
			shown = "(text)"
		default:
			shown = in.show(at, x)
		}
		lines[i] = fmt.Sprintf("%-*s  %s", width, t.names[i], strings.ReplaceAll(shown, "\n", "\n  "+strings.Repeat(" ", width)))
	}
	return strings.Join(lines, "\n")
}

// arrayText shows an array, or only its ends if it has more than most elements.
func (in *Interpreter) arrayText(at site, a *gpu.Array, most int) string {
	summary := " (" + arraySummary(a) + ")"
	if a.Size() == 0 {
		if a.Rank() == 1 {
			return "[]"
		}
		return "[]" + summary
	}
	p := &arrayPrinter{at: at, array: a, digits: in.digits, pieces: make([][]graph.Range, a.Rank())}
	for axis, length := range a.Shape() {
		p.pieces[axis] = []graph.Range{{Count: length, Step: 1}}
		if a.Size() > most && length > 2*endLength {
			p.pieces[axis] = []graph.Range{{Count: endLength, Step: 1}, {Start: length - endLength, Count: endLength, Step: 1}}
		}
	}
	if p.print(0, 0, 0); a.Size() > most {
		p.text.WriteString(summary)
	}
	return p.text.String()
}

// arrayPrinter fetches the corners of an array and lays them out.
type arrayPrinter struct {
	at      site
	array   *gpu.Array
	digits  int
	pieces  [][]graph.Range         // for each axis: all of it, or its two ends
	corners [1 << ir.MaxRank][]byte // bit k of the number says which piece of axis k
	text    strings.Builder
}

// print writes one axis. The axes before it have chosen a corner, and an index within that.
func (p *arrayPrinter) print(axis, corner, index int) {
	if t := p.array.Type(); axis == len(p.pieces) {
		p.text.WriteString(elementText(elementAt(p.fetch(corner), t, index), t, p.digits))
		return
	}
	separator := ", "
	if axis < len(p.pieces)-1 {
		separator = ",\n" + strings.Repeat(" ", axis+1)
	}
	p.text.WriteByte('[')
	for end, piece := range p.pieces[axis] {
		if end > 0 {
			p.text.WriteString(separator + "..." + separator)
		}
		for i := range piece.Count {
			if i > 0 {
				p.text.WriteString(separator)
			}
			p.print(axis+1, corner|end<<axis, index*piece.Count+i)
		}
	}
	p.text.WriteByte(']')
}

func (p *arrayPrinter) fetch(corner int) []byte {
	if p.corners[corner] == nil {
		ranges := make([]graph.Range, len(p.pieces))
		for axis, pieces := range p.pieces {
			ranges[axis] = pieces[corner>>axis&1]
		}
		var err error
		p.corners[corner], err = (*graph.Node)(p.array).Peek(ranges...)
		p.at.check(err)
	}
	return p.corners[corner]
}
