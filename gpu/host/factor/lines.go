package factor

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/vector"
)

// This file has the routines for lines of any length, wherever they lie.

const (
	// sumRegisters of running sums keep two units busy that each take four cycles for a multiply-add.
	sumRegisters = 8
	// tileRows share each line that is loaded, so that the second-level cache keeps up.
	tileRows = 4
)

// strided is elements, or the starts of lines, at equal distances.
type strided[T element] struct {
	from   []T
	stride int
}

// subtract takes count lines from y, each times its weight or the conjugate of that.
func (c core[T]) subtract(y []T, count int, lines, weights strided[T], conjugates bool) {
	c.subtractFrom(1, strided[T]{from: y}, len(y), count, lines, weights, 0, conjugates)
}

// subtractProduct is subtract for each row of y, with a row of weights. It is for products too small to repay packing.
func (c core[T]) subtractProduct(y, weights block[T], lines strided[T], conjugates bool) {
	for i := 0; i < y.rows && weights.columns > 0; {
		rows := tileRows
		if i+rows > y.rows {
			rows = 1
		}
		c.subtractFrom(rows, y.down(i, 0), y.columns, weights.columns, lines, weights.across(i, 0), weights.rowStride, conjugates)
		i += rows
	}
}

// subtractFrom takes one row of n elements, or tileRows of them.
func (c core[T]) subtractFrom(rows int, y strided[T], n, count int, lines, weights strided[T], weightsStride int, conjugates bool) {
	if count == 0 || n == 0 {
		return
	}
	r, size := &c.subtracting[rows/tileRows], c.typ.Size()
	if conjugates && c.typ.IsComplex() {
		r = &c.subtractingConjugates[rows/tileRows]
	}
	c.call(r, func(w *writer) { w.subtract(rows, conjugates) }, c.address(y.from), int64(y.stride), int64(n), int64(count),
		c.address(lines.from), int64(lines.stride*size), c.address(weights.from), int64(weights.stride*size), int64(weightsStride*size))
}

func (w *writer) subtract(rows int, conjugates bool) {
	y, yStride, n, count := w.line(), w.word(), w.word(), w.word()
	lines, lineBytes, weights, weightBytes, rowBytes := w.line(), w.word(), w.word(), w.word(), w.word()
	row := func(r int) line { return y.from(yStride.Times(float64(r))) }
	w.along(n, w.elementsIn(max(sumRegisters, w.target.Registers()*rows/8)/rows), func(i vector.Value, lanes int) {
		rests := make([]vector.ElementVar, rows)
		for r := range rests {
			rests[r] = w.ElementVar(row(r).load(i, lanes))
		}
		x, weight, left := w.Var(lines.from(i).start), w.Var(weights), w.Var(count)
		w.Repeat(func() vector.Value {
			// Each piece is loaded only when it is first needed, or they would not all find a register.
			piece, pieces := min(lanes, w.Lanes(vector.PartType(w.typ))), map[int]vector.Element{}
			for r, rest := range rests {
				factor := weight.Get().Address().At(rowBytes.Times(float64(r)), 1).SplatElement(w.typ, piece)
				rest.Set(byPieces(rest.Get(), piece, func(sum vector.Element, first int) vector.Element {
					if r == 0 {
						pieces[first] = line{x.Get(), w.typ}.load(w.Word(first), piece)
					}
					return addProduct(sum, factor, pieces[first], -1, conjugates)
				}))
			}
			x.Set(x.Get().Add(lineBytes))
			weight.Set(weight.Get().Add(weightBytes))
			left.Set(left.Get().Plus(-1))
			return left.Get().Above(0)
		})
		for r, rest := range rests {
			row(r).store(i, lanes, rest.Get())
		}
	})
}

// byPieces maps so many lanes of x at a time, and tells f the number of the first.
func byPieces(x vector.Element, lanes int, f func(piece vector.Element, first int) vector.Element) vector.Element {
	parts := x.Parts()
	results := make([][]vector.Value, len(parts))
	for i := range x.Lanes() / lanes {
		piece := x.Map(func(part vector.Value) vector.Value { return part.Pieces(lanes)[i] })
		for j, part := range f(piece, i*lanes).Parts() {
			results[j] = append(results[j], part)
		}
	}
	for j := range parts {
		parts[j] = vector.Concat(results[j]...)
	}
	return vector.ElementOf(parts)
}

// scale multiplies x by a factor, and then divides it by a real divisor. It makes -0 into 0.
func (c core[T]) scale(x []T, factor complex128, divisor float64) {
	c.call(&c.scaling, (*writer).scale, c.address(x), int64(len(x)), wordOf(real(factor)), wordOf(imag(factor)), wordOf(divisor))
}

func (w *writer) scale() {
	number := func() vector.Value { return w.argument(vector.F64).To(vector.PartType(w.typ)) }
	x, n, factor, divisor := w.line(), w.word(), vector.Element{Re: number(), Im: number()}, number()
	w.along(n, w.elementsIn(2), func(i vector.Value, lanes int) {
		x.store(i, lanes, x.load(i, lanes).Mul(factor).Map(func(part vector.Value) vector.Value { return part.Div(divisor).Plus(0) }))
	})
}

// exchange gives x the elements of y, and y those of x, negated.
func (c core[T]) exchange(x, y []T) {
	c.call(&c.exchanging, (*writer).exchange, c.address(x), c.address(y), int64(len(x)))
}

// parts and countOfParts take a line and its length as real numbers.
func (w *writer) parts(x line) line { return line{x.start, w.typ.Real()} }

func (w *writer) countOfParts() vector.Value {
	return w.word().Times(float64(w.typ.Size() / w.typ.Real().Size()))
}

func (w *writer) exchange() {
	x, y, n := w.parts(w.line()), w.parts(w.line()), w.countOfParts()
	w.along(n, w.Lanes(vector.PartType(w.typ)), func(i vector.Value, lanes int) {
		old := x.load(i, lanes)
		x.store(i, lanes, y.load(i, lanes))
		y.store(i, lanes, old.Map(vector.Value.Neg))
	})
}

// largest is the index of the first element with a part of the largest magnitude. If there is a NaN, it is any index.
func (c core[T]) largest(x []T) int {
	part := c.call(&c.searching, (*writer).largest, c.address(x), int64(len(x)))[0]
	if c.typ.IsComplex() {
		part /= 2
	}
	return int(part)
}

func (w *writer) largest() {
	x, n, widest := w.parts(w.line()), w.countOfParts(), w.Lanes(vector.PartType(w.typ))
	size := func(i vector.Value, lanes int) vector.Value { return x.load(i, lanes).Re.Abs() }
	most := w.fold(n, vector.Element{Re: w.zeros(2 * widest).Re}, vector.Value.Max, func(most vector.Element, i vector.Value, lanes int) vector.Element {
		return vector.Element{Re: most.Re.Max(size(i, lanes))}
	}).Re
	place := w.Var(w.Word(0))
	for _, lanes := range []int{widest, 1} {
		w.Block(func(found vector.Label) {
			w.Advance(place, n.Plus(-1), lanes, func(i vector.Value) { w.JumpIf(size(i, lanes).Less(most).Not(), found) })
		})
	}
	w.Frame(0).Store(place.Get())
}

// inner is the sum of conj(x) * y.
func (c core[T]) inner(x, y []T) T {
	c.call(&c.summing, (*writer).inner, c.address(x), c.address(y), int64(len(x)))
	return ir.Elements[T](c.frame.Bytes(c.typ.Size()))[0]
}

func (w *writer) inner() { w.Frame(0).StoreElements(w.typ, 1, w.innerOf(w.line(), w.line(), w.word())) }

func (w *writer) innerOf(x, y line, n vector.Value) vector.Element {
	return w.fold(n, w.zeros(w.elementsIn(sumRegisters/2)), vector.Value.Add, func(sum vector.Element, i vector.Value, lanes int) vector.Element {
		return plusInnerProduct(sum, x.load(i, lanes), y.load(i, lanes))
	})
}

// reflect applies the reflector in row k of a packed block, which is zero before element k, to the later rows up to an end.
func (c core[T]) reflect(packed *block[T], k, end int) {
	if k+1 < end {
		left, right := c.inRegisters(packed, k)
		c.call(&c.reflecting, (*writer).reflect, c.address(packed.down(k, left).from), int64(right-left), int64(end-k-1), int64(packed.rowStride))
	}
}

func (w *writer) reflect() {
	u, n, count, stride := w.line(), w.word(), w.word(), w.word()
	w.Range(count, func(j vector.Value) {
		x := u.from(j.Plus(1).Mul(stride))
		product := w.innerOf(u, x, n)
		w.along(n, w.elementsIn(4), func(i vector.Value, lanes int) {
			x.store(i, lanes, minusProduct(x.load(i, lanes), product, u.load(i, lanes)))
		})
	})
}
