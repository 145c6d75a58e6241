package fourier

import (
	"math"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/vector"
)

// butterflies is a kind of level of the Cooley-Tukey algorithm.
type butterflies struct {
	radix    int
	twiddles twiddles
}

// twiddles says when a butterfly multiplies by its twiddle factors.
type twiddles uint8

const (
	noTwiddles     twiddles = iota // its rows are neighbours
	twiddlesAfter                  // decimation in frequency
	twiddlesBefore                 // decimation in time
)

// join writes a level, which works in place on the blocks in the first count bytes of a tile. A butterfly joins rows that are gap bytes
// apart, and the table has radix-1 twiddle factors for each butterfly of a block.
func (w writer) join(kind butterflies) {
	gap := w.word(gapWord)
	if kind.twiddles == noTwiddles {
		gap = w.Word(w.rowBytes())
	}
	count, blockBytes := w.word(countWord), gap.Times(float64(kind.radix))
	w.eachTile(func(tile vector.Value) {
		w.Walk(tile, tile.Add(count), blockBytes, func(block vector.Value) {
			if kind.twiddles == noTwiddles {
				w.butterfly(kind, block, gap, vector.Address{})
				return
			}
			factors := w.Var(w.word(tableWord))
			w.eachRow(block, gap, func(first vector.Value) {
				w.butterfly(kind, first, gap, factors.Get().Address())
				advance(factors, w.Word((kind.radix-1)*complexBytes))
			})
		})
	})
}

func (w writer) butterfly(kind butterflies, first, gap vector.Value, factors vector.Address) {
	row := func(i int) vector.Address { return first.Address().At(gap.Times(float64(i)), 1) }
	twiddled := func(when twiddles, i int, x vector.Element) vector.Element {
		if kind.twiddles != when || i == 0 {
			return x
		}
		return times(x, factors.Plus((i-1)*complexBytes).SplatElement(ir.C128, w.lanes))
	}
	transform := binaryButterfly
	if kind.radix%2 == 1 {
		transform = oddButterfly
	}
	transform(kind.radix,
		func(j int) vector.Element { return twiddled(twiddlesBefore, j, w.loadRow(row(j))) },
		func(k int, x vector.Element) { w.storeRow(row(k), twiddled(twiddlesAfter, k, x)) })
}

// A butterfly asks for each operand as late as it can, and hands on each result at once, so that few registers are needed.
// It has read all its operands before its first result.
type (
	operands func(j int) vector.Element
	results  func(k int, x vector.Element)
)

// binaryButterfly is the transform of 1, 2, 4 or 8 elements.
func binaryButterfly(radix int, in operands, out results) {
	if radix == 1 {
		out(0, in(0))
		return
	}
	half := radix / 2
	even := make([]vector.Element, half)
	binaryButterfly(half, func(j int) vector.Element { return in(2 * j) }, func(k int, x vector.Element) { even[k] = x })
	binaryButterfly(half, func(j int) vector.Element { return in(2*j + 1) }, func(k int, odd vector.Element) {
		eighths := 8 * k / radix
		if eighths%2 == 1 {
			odd = vector.Element{Re: odd.Re.Add(odd.Im), Im: odd.Im.Sub(odd.Re)}.Scale(odd.Re.Const(math.Sqrt2 / 2))
		}
		if eighths >= 2 {
			outQuarterTurned(even[k], odd, k, k+half, out)
			return
		}
		out(k, even[k].Add(odd))
		out(k+half, even[k].Sub(odd))
	})
}

// outQuarterTurned hands on x - i*y and x + i*y.
func outQuarterTurned(x, y vector.Element, minus, plus int, out results) {
	out(minus, vector.Element{Re: x.Re.Add(y.Im), Im: x.Im.Sub(y.Re)})
	out(plus, vector.Element{Re: x.Re.Sub(y.Im), Im: x.Im.Add(y.Re)})
}

// oddButterfly is the definition, in which elements j and -j share their cosines and sines, as do results k and -k.
func oddButterfly(radix int, in operands, out results) {
	first := in(0)
	total, sums, differences := first, make([]vector.Element, radix/2), make([]vector.Element, radix/2)
	for j := range sums {
		x, y := in(j+1), in(radix-1-j)
		sums[j], differences[j] = x.Add(y), x.Sub(y)
		total = total.Add(sums[j])
	}
	out(0, total)
	plusMultiple := func(x, y vector.Element, factor float64) vector.Element {
		return x.Pair(y, func(x, y vector.Value) vector.Value { return x.AddProduct(y, y.Const(factor)) })
	}
	for k := 1; k <= radix/2; k++ {
		root := unitRoot(k, radix)
		cosines, sines := plusMultiple(first, sums[0], real(root)), differences[0].Scale(first.Re.Const(-imag(root)))
		for j := 1; j < len(sums); j++ {
			root = unitRoot((j+1)*k%radix, radix)
			cosines, sines = plusMultiple(cosines, sums[j], real(root)), plusMultiple(sines, differences[j], -imag(root))
		}
		outQuarterTurned(cosines, sines, k, radix-k, out)
	}
}
