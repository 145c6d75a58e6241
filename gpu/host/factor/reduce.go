package factor

import (
	"math/bits"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/vector"
)

// This file reduces a square matrix to two bands, by reflectors on both sides. Each step makes one pass over the matrix, which
// finishes the step before it too. The matrix lies in a room as columns, padded with zeros to whole units, so no loop has an odd end.

const (
	// unitRegisters are what a pass takes at a time.
	unitRegisters = 2
	// A pass is cut into parts of at least partBytes, which take several times as long as handing one to a core. Each has sums
	// of its own, so their number depends on the size alone.
	partBytes, mostParts = 96 << 10, 16
	// spareLines of a room are for the parts' sums, and for a few vectors.
	spareLines = mostParts + 8
)

// room deals out the memory of a Means.
type room[T element] struct {
	free   []T
	stride int
}

// paddedLength is that of a column in a room.
func (r *Routines) paddedLength(n int) int {
	unit := r.elementsIn(unitRegisters)
	return (n + unit - 1) &^ (unit - 1)
}

// Room is the bytes that a step needs for a matrix of order n, if it finds so many matrices of vectors.
func (r *Routines) Room(n, sides int) int {
	return ((max(sides, 1)*n+spareLines)*r.paddedLength(n)+sides*r.stripCount(n)*r.stripSize(n))*r.typ.Size() + cacheLine
}

func (s *steps[T]) roomOf(m *Means, n int) room[T] {
	return room[T]{s.aligned(ir.Elements[T](m.Room)), s.paddedLength(n)}
}

// take gives zeros.
func (r *room[T]) take(size int) []T {
	taken := r.free[:size:size]
	r.free = r.free[size:]
	clear(taken)
	return taken
}

func (r *room[T]) lines(count int) block[T] {
	return block[T]{r.take(count * r.stride), 0, count, r.stride, r.stride, 1}
}

// columnsOf copies the rows of a square, which so become the columns of its transpose.
func (s *steps[T]) columnsOf(r *room[T], a block[T]) block[T] {
	columns := r.lines(a.rows)
	s.copyBlock(columns.part(0, a.rows, 0, a.rows), a)
	return columns
}

// partsOf is how many a pass over so many elements has. It is a power of two, so that a core keeps its columns for many steps.
func (r *Routines) partsOf(elements int) int {
	return 1 << (bits.Len(uint(min(elements*r.typ.Size()/partBytes, mostParts)|1)) - 1)
}

// pass is one run of a routine over the columns after k.
type pass[T element] struct {
	routine       *routine
	write         func(*writer)
	columns, sums block[T] // sums has a row for each part
	k, parts      int
	vectors       [4][]T // for the routine
}

// run adds up the sums of the parts in total.
func (s *steps[T]) run(m *Means, p *pass[T], total []T) {
	clear(total)
	if p.parts == 1 {
		s.runPart(p, 0, total)
		return
	}
	shared := *p
	s.share(m, p.parts, func(c core[T], part int) {
		clear(shared.sums.row(part))
		c.runPart(&shared, part, shared.sums.row(part))
	})
	s.factor[0] = -1
	s.subtract(total[p.k:], p.parts, p.sums.down(0, p.k), strided[T]{from: s.factor[:]}, false)
}

// runPart takes the columns whose number leaves the part's when it is divided by the number of parts.
func (c core[T]) runPart(p *pass[T], part int, sums []T) {
	first := p.k + 1 + (part-p.k-1)&(p.parts-1)
	c.call(p.routine, p.write, c.address(p.vectors[0]), c.address(p.vectors[1]), c.address(p.vectors[2]), c.address(p.vectors[3]), c.address(sums),
		int64(p.k), c.address(p.columns.data), int64(p.columns.rowStride), int64(first), int64(p.columns.rows), int64(p.parts))
}

// eachColumn takes the last arguments of runPart. A column's length is end.
func (w *writer) eachColumn(body func(x line, j, end vector.Value)) {
	columns, stride, j, n, parts := w.line(), w.word(), w.Var(w.word()), w.word(), w.word()
	w.While(func() vector.Value { return j.Get().Less(n) }, func() {
		number := j.Get()
		body(columns.from(number.Mul(stride)), number, stride)
		j.Set(number.Add(parts))
	})
}

// tridiagonalize overwrites column k of a Hermitian matrix with the vector of reflector k, which starts at element k+1. It gives
// the diagonal and the band below it. Reflecting by u takes u*w' + w*u' from the matrix, where p = a*u and w = p - u * (u'*p)/2.
func (s *steps[T]) tridiagonalize(m *Means, r *room[T], columns block[T]) (diagonal, beside []T) {
	n := columns.rows
	diagonal, beside = r.take(r.stride), r.take(r.stride)
	u, w, p := r.take(r.stride), r.take(r.stride), r.take(r.stride)
	step := pass[T]{routine: &s.reducingHermitian, write: (*writer).reduceHermitian, columns: columns, sums: r.lines(s.partsOf(n * n / 2))}
	for k := 0; k < n && s.typ.IsComplex(); k++ { // after Mirror, the diagonal is only nearly real
		columns.row(k)[k] = s.fromReal(s.realPart(columns.row(k)[k]))
	}
	for k := 0; k < n && !ir.Stopped(m.Stop); k++ {
		x := columns.row(k)
		s.subtractScaled(x[k:n], u[k:], s.conjugate(w[k]))
		s.subtractScaled(x[k:n], w[k:], s.conjugate(u[k]))
		diagonal[k] = x[k]
		clear(x[:k+1])
		if k == n-1 {
			break
		}
		beside[k], _ = s.reflector(x[k+1 : n])
		if u[k] != 0 || x[k+1] != 0 { // else neither reflector does anything, as in a matrix that is tridiagonal already
			step.k, step.parts, step.vectors = k, s.partsOf((n-k)*(n-k)/2), [4][]T{u, w, x}
			s.run(m, &step, p)
			s.subtractScaled(p[k+1:n], x[k+1:], s.fromReal(s.realPart(s.inner(x[k+1:n], p[k+1:]))/2))
		}
		u, w, p = x, p, w
	}
	return diagonal, beside
}

// reduceHermitian takes u*v' + v*u' from the matrix, and adds the result times next to p. It uses the elements below the diagonal
// twice, for those above it as well. Only in the unit that has the diagonal are both kept.
func (w *writer) reduceHermitian() {
	u, v, next, _, p, _ := w.line(), w.line(), w.line(), w.word(), w.line(), w.word()
	unit := w.elementsIn(unitRegisters)
	w.eachColumn(func(x line, j, end vector.Value) {
		uj, vj, nextj := u.splat(j, unit).Conj(), v.splat(j, unit).Conj(), next.splat(j, unit)
		update := func(i vector.Value) vector.Element {
			updated := minusProduct(minusProduct(x.load(i, unit), vj, u.load(i, unit)), uj, v.load(i, unit))
			x.store(i, unit, updated)
			return updated
		}
		start := j.And(w.Word(-unit))
		sum := w.ElementVar(plusInnerProduct(w.zeros(unit), update(start), next.load(start, unit)))
		w.Advance(w.Var(start.Plus(float64(unit))), end, unit, func(i vector.Value) {
			updated := update(i)
			sum.Set(plusInnerProduct(sum.Get(), updated, next.load(i, unit)))
			p.store(i, unit, p.load(i, unit).AddProduct(updated, nextj))
		})
		p.store(j, 1, p.load(j, 1).Add(sum.Get().Reduce(vector.Element.Add)))
	})
}

// bidiagonalize overwrites column k with the vector of reflector k from the left, which starts at element k. Row k of right gets that of
// the one from the right, which starts at k+1. It gives the diagonal and the band above it. Reflecting by q takes z*q' from the matrix, where z = a*q.
func (s *steps[T]) bidiagonalize(m *Means, r *room[T], columns, right block[T]) (diagonal, beside []T) {
	n := columns.rows
	diagonal, beside = r.take(r.stride), r.take(r.stride)
	q, z, nextZ := r.take(r.stride), r.take(r.stride), r.take(r.stride)
	step := pass[T]{routine: &s.reducingSquare, write: (*writer).reduceSquare, columns: columns, sums: r.lines(s.partsOf(n * n))}
	for k := 0; k < n && !ir.Stopped(m.Stop); k++ {
		x, next := columns.row(k), right.row(k)
		s.subtractScaled(x[k:n], z[k:], s.conjugate(q[k]))
		clear(x[:k])
		diagonal[k], _ = s.reflector(x[k:n])
		if k == n-1 {
			break
		}
		step.k, step.parts, step.vectors = k, s.partsOf((n-k)*(n-k)), [4][]T{q, z, x, next}
		s.run(m, &step, nextZ)
		// The pass has multiplied the matrix by next as it is before it becomes a reflector's vector.
		image, factor := s.reflector(next[k+1 : n])
		beside[k] = s.conjugate(image)
		s.subtractScaled(nextZ[k+1:n], columns.row(k + 1)[k+1:], image)
		s.scale(nextZ[k+1:n], complex(factor, 0), 1)
		clear(nextZ[:k+1])
		q, z, nextZ = next, nextZ, z
	}
	return diagonal, beside
}

// reduceSquare takes z*q' from the matrix, and reflects the result by u. It writes the conjugate of row k to next, and adds the matrix times that to sums.
func (w *writer) reduceSquare() {
	q, z, u, next, sums, k := w.line(), w.line(), w.line(), w.line(), w.line(), w.word()
	unit := w.elementsIn(unitRegisters)
	start := k.And(w.Word(-unit))
	w.eachColumn(func(x line, j, end vector.Value) {
		qj, sum := q.splat(j, unit).Conj(), w.ElementVar(w.zeros(unit))
		w.Advance(w.Var(start), end, unit, func(i vector.Value) {
			updated := minusProduct(x.load(i, unit), qj, z.load(i, unit))
			x.store(i, unit, updated)
			sum.Set(plusInnerProduct(sum.Get(), u.load(i, unit), updated))
		})
		product := sum.Get().Reduce(vector.Element.Add)
		top := minusProduct(x.load(k, 1), product, u.load(k, 1)).Conj()
		next.store(j, 1, top)
		w.Advance(w.Var(start), end, unit, func(i vector.Value) {
			reflected := minusProduct(x.load(i, unit), product, u.load(i, unit))
			x.store(i, unit, reflected)
			sums.store(i, unit, sums.load(i, unit).AddProduct(reflected, top))
		})
	})
}

func (s *steps[T]) Tridiagonalize(m *Means, a, u, bands *ir.Matrices, matrix int64) {
	source, r := blockOf[T](a, matrix, 0, 0, a.Rows, a.Rows), s.roomOf(m, int(a.Rows))
	if s.typ.IsComplex() {
		source = source.transposed()
	}
	columns, results := s.columnsOf(&r, source), blockOf[T](bands, matrix, 0, 0, 2, a.Rows)
	diagonal, beside := s.tridiagonalize(m, &r, columns)
	copy(results.row(0), diagonal)
	copy(results.row(1), beside)
	s.copyBlock(blockOf[T](u, matrix, 0, 0, a.Rows, a.Rows), columns.part(0, columns.rows, 0, columns.rows))
}
