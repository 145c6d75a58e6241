package factor

import (
	"math"
	"sync"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/vector"
)

// This file has what all the routines share: how they are made, called and written. Each is written beside the method that calls it.

const (
	// widestVector keeps the interpreter's registers, and so the padding of rows, to the size of a processor's.
	widestVector = 64
	// frameWords have a routine's arguments, and afterwards its results.
	frameWords = 11
)

// routine is compiled on first use.
type routine struct {
	once sync.Once
	code *machine.Routine
}

// Routines are the inner loops for one real or complex type. Any goroutine may use them.
type Routines struct {
	target      machine.Target
	vectorBytes int
	typ         ir.Type

	subtracting, subtractingConjugates                                              [2]routine // from one row, and from a tile's
	scaling, exchanging, searching, summing, reflecting, transposing                routine
	reducingHermitian, reducingSquare, reflectingStrip, rotatingStrip, summingTerms routine
}

// NewRoutines compiles none yet.
func NewRoutines(target machine.Target, t ir.Type) *Routines {
	return &Routines{target: target, vectorBytes: min(target.VectorBytes(), widestVector), typ: t}
}

// elementsIn is how many fill so many registers.
func (r *Routines) elementsIn(registers int) int { return registers * r.vectorBytes / r.typ.Size() }

// core calls routines for elements of type T, on one goroutine.
type core[T element] struct {
	*Routines
	frame *machine.Frame
}

// call gives the words of the frame after the run.
func (c core[T]) call(r *routine, write func(*writer), arguments ...int64) []int64 {
	r.once.Do(func() {
		w := writer{Builder: vector.NewBuilder(c.vectorBytes, frameWords), Routines: c.Routines}
		write(&w)
		r.code = c.target.Compile(w.Finish())
	})
	c.frame.Reserve(r.code.FrameBytes())
	words := c.frame.Words(frameWords)
	copy(words, arguments)
	r.code.Run(c.frame)
	return words
}

func (c core[T]) address(x []T) int64 { return machine.Address(c.frame, x) }

func wordOf(x float64) int64 { return int64(math.Float64bits(x)) }

// writer writes one routine. It takes the arguments in their order.
type writer struct {
	*vector.Builder
	*Routines
	taken int
}

func (w *writer) argument(t vector.Type) vector.Value {
	w.taken++
	return w.Argument(t, w.taken-1)
}

func (w *writer) word() vector.Value { return w.argument(vector.Word) }

// line is neighbouring elements in memory.
type line struct {
	start vector.Value
	typ   ir.Type
}

func (w *writer) line() line { return line{w.word(), w.typ} }

func (l line) at(i vector.Value) vector.Address { return l.start.Address().At(i, l.typ.Size()) }

// from is the line that starts at an element of this one.
func (l line) from(i vector.Value) line { return line{l.at(i).Word(), l.typ} }

func (l line) load(i vector.Value, lanes int) vector.Element {
	return l.at(i).LoadUnordered(l.typ, lanes)
}

func (l line) splat(i vector.Value, lanes int) vector.Element {
	return l.at(i).SplatElement(l.typ, lanes)
}

func (l line) store(i vector.Value, lanes int, x vector.Element) {
	l.at(i).StoreUnordered(l.typ, lanes, x)
}

func (w *writer) zeros(lanes int) vector.Element { return w.Scalar(w.typ, ir.Scalar{}).Splat(lanes) }

// along runs the body over n elements: on the widest number of lanes while they fit, and then on each smaller power of two.
func (w *writer) along(n vector.Value, widest int, body func(i vector.Value, lanes int)) {
	i := w.Var(w.Word(0))
	for lanes := widest; lanes > 0; lanes /= 2 {
		w.Advance(i, n, lanes, func(i vector.Value) { body(i, lanes) })
	}
}

// fold is along with a running result, which starts with the widest number of lanes. Its halves are combined until one is left.
func (w *writer) fold(n vector.Value, result vector.Element, combine func(x, y vector.Value) vector.Value,
	step func(result vector.Element, i vector.Value, lanes int) vector.Element,
) vector.Element {
	for i := w.Var(w.Word(0)); ; {
		running, lanes := w.ElementVar(result), result.Lanes()
		w.Advance(i, n, lanes, func(i vector.Value) { running.Set(step(running.Get(), i, lanes)) })
		result = running.Get()
		if lanes == 1 {
			return result
		}
		result = result.Map(func(part vector.Value) vector.Value { return combine(part.Halves()) })
	}
}

// addProduct is x + sign*y*z, with the conjugate of y if that is asked for. It spends no instruction on a sign.
func addProduct(x, y, z vector.Element, sign int, conjugates bool) vector.Element {
	add := func(x, y, z vector.Value, sign int) vector.Value {
		if sign < 0 {
			return x.SubProduct(y, z)
		}
		return x.AddProduct(y, z)
	}
	x = x.Pair(z, func(x, z vector.Value) vector.Value { return add(x, y.Re, z, sign) })
	if len(x.Parts()) == 1 {
		return x
	}
	if conjugates {
		sign = -sign
	}
	return vector.Element{Re: add(x.Re, y.Im, z.Im, -sign), Im: add(x.Im, y.Im, z.Re, sign)}
}

// minusProduct is x - y*z, and plusInnerProduct x + conj(y)*z.
func minusProduct(x, y, z vector.Element) vector.Element { return addProduct(x, y, z, -1, false) }

func plusInnerProduct(x, y, z vector.Element) vector.Element { return addProduct(x, y, z, 1, true) }
