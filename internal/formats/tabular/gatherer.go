package tabular

import (
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/clrepl/clrepl/internal/formats/data"

	"github.com/clrepl/clrepl/kernels/ir"
)

// Numbers are gathered in chunks, which are never copied to grow. Chunks double between these lengths,
// so that a table of many columns wastes little.
const firstChunk, largestChunk = 16, 8192

// gatherer collects numbers whose count and type are known only at the end. They are f64, unless
// they are all whole and one is too large for that (i64), or one is complex (c128).
type gatherer struct {
	full      [][]int64 // the bits of the elements
	last      []int64
	element   ir.Type
	fractions bool // some number was not whole
	gaps      bool // some cell was missing, or too large for i64
	rounded   bool // a whole number lost digits
	unread    []byte
}

func newGatherer() *gatherer { return &gatherer{element: ir.F64} }

func (g *gatherer) add(n number) {
	if g.element == ir.F64 && len(g.last) < cap(g.last) && (n.kind == realCell || n.kind == wholeCell && math.Abs(n.real) < maxExactWhole) { // nearly always
		g.last, g.fractions = append(g.last, int64(math.Float64bits(n.real))), g.fractions || n.kind == realCell
		return
	}
	tooLarge := n.needsI64()
	switch {
	case n.kind == complexCell && g.element != ir.C128:
		g.fractions = true
		g.convert(ir.C128)
	case n.kind != wholeCell:
		isGap := !n.kind.isNumber() || n.kind == roundCell
		g.fractions, g.gaps = g.fractions || !isGap, g.gaps || isGap
		g.rounded = g.rounded || n.kind == idCell
		if g.element == ir.I64 {
			g.convert(ir.F64)
		}
	case tooLarge && (g.fractions || g.gaps):
		g.rounded = g.rounded || int64(n.real) != n.whole
	case tooLarge && g.element == ir.F64:
		g.convert(ir.I64)
	}
	g.store(n)
}

// needsI64 is true of a whole number beyond those that f64 holds without a gap.
func (n number) needsI64() bool {
	return n.kind == wholeCell && (n.whole > maxExactWhole || n.whole < -maxExactWhole)
}

// wouldRound reports whether the numbers are all whole, and with this one no type holds them exactly: i64 has no missing value.
func (g *gatherer) wouldRound(n number) bool {
	tooLarge := n.needsI64()
	isGap := n.kind == emptyCell || n.kind == missingCell || n.kind == roundCell
	return !g.fractions && (n.kind == idCell || tooLarge && g.gaps || isGap && g.element == ir.I64)
}

// each visits the real numbers gathered so far.
func (g *gatherer) each(visit func(x float64, whole int64)) {
	for _, chunk := range append(slices.Clip(g.full), g.last) {
		for _, bits := range chunk {
			x := math.Float64frombits(uint64(bits))
			if g.element == ir.I64 {
				visit(float64(bits), bits)
			} else {
				visit(x, int64(x))
			}
		}
	}
}

// asWords writes the whole numbers gathered so far as text.
func (g *gatherer) asWords() *data.Words {
	words := &data.Words{}
	g.each(func(x float64, whole int64) {
		switch {
		case math.IsNaN(x):
			words.Add(nil)
		case g.element == ir.I64:
			words.Add(strconv.AppendInt(nil, whole, 10))
		default:
			words.Add(strconv.AppendFloat(nil, x, 'f', -1, 64))
		}
	})
	return words
}

// sum adds up the numbers of some rows and their sizes, and counts those that are not missing.
func (g *gatherer) sum(from, to int) (sum, size float64, count int) {
	row := 0
	g.each(func(x float64, _ int64) {
		if from <= row && row < to && !math.IsNaN(x) {
			sum, size, count = sum+x, size+math.Abs(x), count+1
		}
		row++
	})
	return sum, size, count
}

func (g *gatherer) store(n number) {
	if g.element == ir.I64 {
		g.push(n.whole)
		return
	}
	g.push(int64(math.Float64bits(n.real)))
	if g.element == ir.C128 {
		g.push(int64(math.Float64bits(n.imag)))
	}
}

func (g *gatherer) push(bits int64) {
	if len(g.last) == cap(g.last) {
		if len(g.last) > 0 {
			g.full = append(g.full, g.last)
		}
		g.last = make([]int64, 0, min(max(2*cap(g.last), firstChunk), largestChunk))
	}
	g.last = append(g.last, bits)
}

// convert stores the real numbers gathered so far again, as another type.
func (g *gatherer) convert(element ir.Type) {
	chunks, wasWhole := append(g.full, g.last), g.element == ir.I64
	g.full, g.last, g.element = nil, nil, element
	for i, chunk := range chunks {
		for _, bits := range chunk {
			x := math.Float64frombits(uint64(bits))
			if wasWhole {
				x = float64(bits)
				g.rounded = g.rounded || int64(x) != bits
			}
			g.store(number{real: x, whole: int64(x)})
		}
		chunks[i] = nil
	}
}

// column gives what has been gathered, and notes any rounding.
func (g *gatherer) column(name string, contents *data.Contents, shape ...int) data.Column {
	place := ""
	if g.rounded {
		if name != "" {
			place = "in " + data.Quote(name) + ", "
		}
		contents.Notef("%swhole numbers above 2^53 are rounded, as they stand among cells that are missing or not whole", place)
	}
	g.full, g.last = append(g.full, g.last), nil
	return data.Column{Name: name, Array: data.Array{Type: g.element, Shape: shape, Data: g}, AnyPrecision: true}
}

// Read lets go of each chunk as it is read, so that the numbers are not held twice.
func (g *gatherer) Read(p []byte) (int, error) {
	for len(g.unread) == 0 {
		if len(g.full) == 0 {
			return 0, io.EOF
		}
		g.unread = ir.Bytes(g.full[0])
		g.full[0], g.full = nil, g.full[1:]
	}
	n := copy(p, g.unread)
	g.unread = g.unread[n:]
	return n, nil
}
