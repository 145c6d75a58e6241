package factor

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/vector"
)

// This file finds eigenvectors and singular vectors. Their adjoint is the identity after the reflectors of a reduction and the
// rotations of the iteration, which all act on rows. So it is kept in strips of columns, each of which one core works on in its cache.

// stripRegisters hold a row of a strip. A rotation of so many hides the wait for the one before it.
const stripRegisters = 4

func (r *Routines) stripCount(n int) int {
	return int(ir.CeilDiv(int64(n), int64(r.elementsIn(stripRegisters))))
}

// stripSize includes a last row for the sums of reflectStrip.
func (r *Routines) stripSize(n int) int { return (n + 1) * r.elementsIn(stripRegisters) }

// side is the vectors on one side of a matrix.
type side[T element] struct {
	reflectors block[T] // as rows, of which row k is zero before element k
	phases     []T      // of the rows, which make the bands real
	results    block[T]
}

// Diagonalize works on the transpose, which is the conjugate. The adjoint of its eigenvectors is the transpose of those wanted.
func (s *steps[T]) Diagonalize(m *Means, a, vectors, values *ir.Matrices, matrix int64) {
	n, r := int(a.Rows), s.roomOf(m, int(a.Rows))
	columns := s.columnsOf(&r, blockOf[T](a, matrix, 0, 0, a.Rows, a.Rows))
	diagonal, beside := s.tridiagonalize(m, &r, columns)
	it, phases, phase := s.startIteration(n, false), r.take(r.stride), complex128(1)
	for k := range n {
		it.diagonal[k], phases[k] = s.realPart(diagonal[k]), s.narrow(phase)
		it.beside[k], phase = s.turned(phase, cmplx.Conj(s.widen(beside[k])))
	}
	s.iterate(m, &r, [2]side[T]{{reflectors: columns, phases: phases, results: blockOf[T](vectors, matrix, 0, 0, a.Rows, a.Rows)}}, values, matrix)
}

// Decompose works on the transpose too, whose sides are exchanged.
func (s *steps[T]) Decompose(m *Means, a, u, values, v *ir.Matrices, matrix int64) {
	n, r := int(a.Rows), s.roomOf(m, int(a.Rows))
	left := side[T]{reflectors: s.columnsOf(&r, blockOf[T](a, matrix, 0, 0, a.Rows, a.Rows)), phases: r.take(r.stride), results: blockOf[T](v, matrix, 0, 0, a.Rows, a.Rows)}
	right := side[T]{reflectors: r.lines(n), phases: r.take(r.stride), results: blockOf[T](u, matrix, 0, 0, a.Rows, a.Rows)}
	diagonal, beside := s.bidiagonalize(m, &r, left.reflectors, right.reflectors)
	it, phase := s.startIteration(n, true), complex128(1)
	for k := range n {
		right.phases[k] = s.narrow(phase)
		it.diagonal[k], phase = s.turned(phase, cmplx.Conj(s.widen(diagonal[k])))
		left.phases[k] = s.narrow(phase)
		it.beside[k], phase = s.turned(phase, s.widen(beside[k]))
	}
	s.iterate(m, &r, [2]side[T]{left, right}, values, matrix)
}

// turned takes z apart into a real number and a phase, by which it turns the one given. A real z needs none.
func (s *steps[T]) turned(phase, z complex128) (float64, complex128) {
	if imag(z) == 0 || cmplx.Abs(z) < roundoff*ir.Negligible(ir.F64) {
		return real(z), phase
	}
	phase *= z
	size := cmplx.Abs(phase)
	return cmplx.Abs(z), complex(real(phase)/size, imag(phase)/size)
}

func (s *steps[T]) startIteration(n int, bidiagonal bool) *iteration {
	it := &s.iteration
	it.diagonal, it.beside, it.order = slices.Grow(it.diagonal[:0], n)[:n], slices.Grow(it.beside[:0], n)[:n], slices.Grow(it.order[:0], n)[:n]
	it.bidiagonal, it.tolerance, it.last, it.sweeps = bidiagonal, ir.Epsilon(s.typ)/4, n-1, 0
	return it
}

// iterate finds the values and the vectors, and writes them in order. The second side is only for a bidiagonal matrix.
func (s *steps[T]) iterate(m *Means, r *room[T], sides [2]side[T], values *ir.Matrices, matrix int64) {
	it, n := &s.iteration, len(s.iteration.diagonal)
	count, size, width := s.stripCount(n), s.stripSize(n), s.elementsIn(stripRegisters)
	tasks := count
	if it.bidiagonal {
		tasks *= 2
	}
	strips := r.take(tasks * size)
	// While the cores apply some rotations, one more task finds the next.
	for round := 0; (round == 0 || len(it.noted[round%2].sweeps) > 0) && !ir.Stopped(m.Stop); round++ {
		s.share(m, 1+tasks, func(c core[T], task int) {
			switch i := task - 1; {
			case task == 0:
				it.advance(&it.noted[(round+1)%2])
			case round == 0:
				s.startStrip(c, m.Stop, strips[i*size:][:size], &sides[i/count], i%count*width)
			default:
				c.rotateStrip(strips[i*size:], &it.noted[round%2], i/count)
			}
		})
	}
	s.sortValues(values, matrix)
	s.share(m, tasks, func(c core[T], i int) {
		strip, results, first := strips[i*size:], &sides[i/count].results, i%count*width
		for k, value := range it.diagonal {
			if i >= count && value < 0 { // a singular value gives its sign to one side
				c.scale(strip[k*width:][:width], -1, 1)
			}
		}
		for column := range min(width, n-first) {
			row := results.row(first + column)
			for place, k := range it.order {
				row[place] = strip[k*width+column]
			}
		}
	})
}

// sortValues writes eigenvalues in ascending order, or singular values in descending order, and notes that order.
func (s *steps[T]) sortValues(values *ir.Matrices, matrix int64) {
	it := &s.iteration
	key := func(k int) float64 {
		if it.bidiagonal {
			return -math.Abs(it.diagonal[k])
		}
		return it.diagonal[k]
	}
	for k := range it.order {
		it.order[k] = k
	}
	slices.SortFunc(it.order, func(j, k int) int { return cmp.Or(cmp.Compare(key(j), key(k)), j-k) })
	for place, k := range it.order {
		value := it.diagonal[k]
		if it.bidiagonal {
			value = math.Abs(value)
		}
		setReal(values, matrix, place, value)
	}
}

// startStrip makes zeros into the columns of the identity from first on, and applies a side's reflectors and phases to them.
func (s *steps[T]) startStrip(c core[T], stop <-chan struct{}, strip []T, of *side[T], first int) {
	n, width := of.reflectors.rows, s.elementsIn(stripRegisters)
	for k := first; k < min(first+width, n); k++ {
		strip[k*width+k-first] = 1
	}
	// The sums start as zeros, so the first pass may finish any reflector. The last reflector has one element, and does nothing.
	for k := 0; k < n && !ir.Stopped(stop); k++ {
		top := max(k-1, 0)
		finished, next := of.reflectors.row(top)[top:], of.reflectors.row(k)[top:]
		if k == n-1 || finished[0] != 0 || finished[1] != 0 || next[k-top] != 0 || next[k-top+1] != 0 {
			c.call(&c.reflectingStrip, (*writer).reflectStrip, c.address(strip[top*width:]), int64(n-top), c.address(finished), c.address(next))
		}
	}
	for k, phase := range of.phases[:n] {
		if phase != 1 {
			c.scale(strip[k*width:][:width], s.widen(phase), 1)
		}
	}
}

// reflectStrip finishes one reflector, whose products with the columns are in the row after the last. It leaves those of the next one there.
func (w *writer) reflectStrip() {
	strip, n, finished, next := w.line(), w.word(), w.line(), w.line()
	width, piece := w.elementsIn(stripRegisters), w.Lanes(vector.PartType(w.typ))
	end := n.Times(float64(width))
	products, sums, start := strip.load(end, width), w.ElementVar(w.zeros(width)), w.Var(strip.start)
	w.Range(n, func(i vector.Value) {
		row, u, v := line{start.Get(), w.typ}, finished.splat(i, piece), next.splat(i, piece)
		sums.Set(byPieces(sums.Get(), piece, func(sum vector.Element, first int) vector.Element {
			product := products.Map(func(part vector.Value) vector.Value { return part.Pieces(piece)[first/piece] })
			reflected := minusProduct(row.load(w.Word(first), piece), u, product)
			row.store(w.Word(first), piece, reflected)
			return plusInnerProduct(sum, v, reflected)
		}))
		start.Set(row.from(w.Word(width)).start)
	})
	strip.store(end, width, sums.Get())
}

func (c core[T]) rotateStrip(strip []T, r *rotations, side int) {
	turns, width := r.turns[side], c.elementsIn(stripRegisters)
	for _, s := range r.sweeps {
		c.call(&c.rotatingStrip, (*writer).rotateStrip, c.address(strip[s.low*width:]), int64(s.high-s.low), machine.Address(c.frame, turns))
		turns = turns[2*(s.high-s.low):]
	}
}

// rotateStrip keeps the lower row of each pair in registers, as the upper row of the next.
func (w *writer) rotateStrip() {
	start, n, turns, t := w.Var(w.word()), w.word(), w.word().Address(), vector.PartType(w.typ)
	lanes, rowBytes := stripRegisters*w.Lanes(t), stripRegisters*w.vectorBytes
	upper := w.Var(start.Get().Address().Load(t, lanes))
	w.Advance(w.Var(w.Word(0)), n.Times(2), 2, func(i vector.Value) {
		turn := func(bytes int) vector.Value {
			if t == vector.F64 {
				return turns.At(i, 8).Plus(bytes).LoadSplat(t, lanes)
			}
			return turns.At(i, 8).Plus(bytes).Load(vector.F64, 1).To(t)
		}
		row, cosine, sine := start.Get().Address(), turn(0), turn(8)
		x, y := upper.Get(), row.Plus(rowBytes).Load(t, lanes)
		row.Store(y.Mul(sine).AddProduct(x, cosine))
		upper.Set(y.Mul(cosine).SubProduct(x, sine))
		start.Set(row.Plus(rowBytes).Word())
	})
	start.Get().Address().Store(upper.Get())
}
