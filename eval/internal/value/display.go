package value

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/plaintext"
	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// mostShownWhole is the number of elements past which only the ends are shown.
	mostShownWhole = 100
	// endLength is how many positions are then shown at each end of an axis.
	endLength = 3
)

// Printer turns values into text.
type Printer struct {
	At     fault.Site // to blame if the elements cannot be computed
	Digits int
	// Before is the bytes of text that come before, and count towards the limit on a string.
	Before int
	// Number, if it is set, writes each number in place of Digits.
	Number func(element ir.Scalar, t ir.Type) string
	// Width is that of the terminal that a table must fit, or 0 if there is none.
	Width int

	ends int // in place of endLength, where that does not fit
}

// Show gives the text of a value.
func (p Printer) Show(x Value) string {
	switch x.Kind {
	case NumberKind, BoolKind, ComplexKind:
		n := x.Operand().Number
		return p.element(ir.NewScalar(n.Type, n.Value), n.Type)
	case NoneKind:
		return "None"
	case StringKind:
		if x.HasFileCodes() {
			return plaintext.Lines(x.Text())
		}
		return x.Text()
	case ListKind:
		return p.listText(x.List(), mostShownWhole)
	case ArrayKind:
		return p.arrayText(x.Array(), mostShownWhole)
	case TableKind:
		if t := x.Table(); t.IsReport {
			return p.Rows(t, Extent{Rows: math.MaxInt, Columns: math.MaxInt})
		}
		return p.tableText(x.Table())
	case PictureKind:
		return "(a picture)"
	case SparseKind:
		return p.sparseText(x.Sparse())
	case TupleKind:
		return p.ShowAll(x.Tuple(), ", ")
	}
	return x.Function().String()
}

// ShowAll joins the texts of several values. On a terminal a table gets lines of its own, so that it stays aligned.
func (p Printer) ShowAll(values []Value, separator string) string {
	return p.joined(values, "", func(p Printer, i int) string {
		switch {
		case i == 0:
			return p.Show(values[i])
		case p.Width > 0 && (values[i-1].Kind == TableKind || values[i].Kind == TableKind):
			return "\n" + p.Show(values[i])
		}
		return separator + p.Show(values[i])
	})
}

// joined keeps to the limit on a string, which a list that has one long string many times would pass by far.
func (p Printer) joined(values []Value, separator string, show func(p Printer, i int) string) string {
	CheckStringSize(p.At, p.Before+StringBytes(values))
	texts, before := make([]string, len(values)), p.Before
	for i := range values {
		p.Before = before
		texts[i] = show(p, i)
		CheckStringSize(p.At, before+len(texts[i]))
		before += len(texts[i]) + len(separator)
	}
	return strings.Join(texts, separator)
}

// StringBytes adds up the sizes of the strings among the values.
func StringBytes(values []Value) (bytes int) {
	for _, x := range values {
		if x.Kind == StringKind {
			bytes += len(x.Text())
		}
	}
	return bytes
}

func (p Printer) element(element ir.Scalar, t ir.Type) string {
	if p.Number != nil {
		return p.Number(element, t)
	}
	return ElementText(element, t, p.Digits)
}

// ElementText shows an element of an array.
func ElementText(element ir.Scalar, t ir.Type, digits int) string {
	z, bits := element.Value(t), 8*t.Real().Size()
	switch {
	case t == ir.Bool:
		return strconv.FormatBool(z != 0)
	case t == ir.I64:
		return strconv.FormatInt(int64(element[0]), 10)
	case t.IsComplex():
		return ComplexText(RealText(real(z), digits, bits), RealText(imag(z), digits, bits))
	}
	return RealText(real(z), digits, bits)
}

// listText shows a list, or only its ends if it has more than most items.
func (p Printer) listText(list *List, most int) string {
	joined := func(from, to int) string {
		items := slices.Collect(list.between(p.At, from, to))
		return p.joined(items, ", ", func(p Printer, i int) string { return p.Item(items[i]) })
	}
	length := list.Len()
	if length <= most {
		return "[" + joined(0, length) + "]"
	}
	ends := cmp.Or(p.ends, endLength)
	return fmt.Sprintf("[%s, ..., %s] (%s)", joined(0, ends), joined(length-ends, length), list.Summary())
}

// Item shows a value inside a list, where a string needs quotes and a table one line.
func (p Printer) Item(x Value) string {
	switch x.Kind {
	case StringKind:
		return strconv.Quote(x.Text())
	case UnreadableKind:
		return "(text)"
	case SparseKind:
		return "(sparse " + x.Sparse().Summary() + ")"
	case TableKind:
		t := x.Table()
		entry := func(p Printer, i int) string { return plaintext.Line(t.Names[i]) + "=" + p.Item(t.Values[i]) }
		return "table(" + p.joined(t.Values, ", ", entry) + ")"
	}
	return p.Show(x)
}

// arrayText shows an array, or only its ends if it has more than most elements.
func (p Printer) arrayText(a *graph.Array, most int) string {
	summary := " (" + ArraySummary(a) + ")"
	if a.Size() == 0 {
		if a.Rank() == 1 {
			return "[]"
		}
		return "[]" + summary
	}
	out := &arrayPrinter{Printer: p, array: a, pieces: make([][]graph.Range, a.Rank())}
	ends := cmp.Or(p.ends, endLength)
	for axis, length := range a.Sizes() {
		out.pieces[axis] = []graph.Range{{Count: length, Step: 1}}
		if a.Size() > most && length > 2*ends {
			out.pieces[axis] = []graph.Range{{Count: ends, Step: 1}, {Start: length - ends, Count: ends, Step: 1}}
		}
	}
	out.print(0, 0, 0)
	if a.Size() > most {
		out.text.WriteString(summary)
	}
	return out.text.String()
}

// arrayPrinter fetches the corners of an array and lays them out.
type arrayPrinter struct {
	Printer
	array   *graph.Array
	pieces  [][]graph.Range         // for each axis: all of it, or its two ends
	corners [1 << ir.MaxRank][]byte // bit k of the number says which piece of axis k
	text    strings.Builder
}

// print writes one axis. The axes before it have chosen a corner, and an index within that.
func (p *arrayPrinter) print(axis, corner, index int) {
	t := p.array.Type()
	if axis == len(p.pieces) {
		p.text.WriteString(p.element(ElementAt(p.fetch(corner), t, index), t))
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
		p.corners[corner], err = p.array.Peek(ranges...)
		p.At.Check(err)
	}
	return p.corners[corner]
}
