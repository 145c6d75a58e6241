package product

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/vector"
)

// dotRows are read side by side, which keeps memory busy and hides the latency of a multiply-add.
const dotRows = 4

// dotTiling suits a product of so many rows and columns. Its sums take half of the registers.
func (r *Routines) dotTiling(v variant, rows, columns int64) tiling {
	v.kind = dotProducts
	most := r.registers / 2 / dotRows
	if v.typ.IsComplex() || v.typ == ir.I64 {
		most /= 2
	}
	return tiling{v, evenly(rows, dotRows), evenly(columns, most)}
}

// dotsAhead is the next panel, unless that would leave the first-level cache again before its turn.
func dotsAhead(panel int64) int64 {
	if panel > panelBytes/2 {
		return streamsAhead
	}
	return max(panel, leastAhead)
}

// writeDots is for operands that are both dense along the sums. Each lane adds its share of the terms. Then the vectors
// are folded in half again and again, and each width takes one more step if enough terms are left.
//
// A complex result has two sums, side by side: with the right operand as it is, and with its parts exchanged.
func writeDots(b *vector.Builder, v variant) {
	t, parts := vector.PartType(v.typ), int(partsOf(v.typ))
	leftLine, rightLine := ownWord(b, leftLineWord), ownWord(b, rightStrideWord)
	size := ownWord(b, depthWord).Times(float64(v.typ.Size()))
	writeLoops(b, mostCursors, func(at []vector.Value) {
		sums := zeros(b, t, b.Lanes(t), int(v.rows), int(v.columns)*parts)
		step := func(offset vector.Value, lanes int) {
			left, right := at[leftCursor].Add(offset), at[rightCursor].Add(offset)
			var vectors []vector.Value
			for column := range int(v.columns) {
				y := strided(right, rightLine, column).Load(t, lanes)
				vectors = append(vectors, y)
				if parts == 2 {
					vectors = append(vectors, y.OnPairs(func(y vector.Element) vector.Element { return vector.Element{Re: y.Im, Im: y.Re} }))
				}
			}
			for row := range sums {
				if lanes == b.Lanes(t) {
					strided(left.Add(at[aheadCursor]), leftLine, row).Prefetch()
				}
				x := strided(left, leftLine, row).Load(t, lanes)
				for i, sum := range sums[row] {
					sum.Set(v.addProduct(sum.Get(), x, vectors[i]))
				}
			}
		}
		b.Advance(b.Var(b.Word(0)), size, b.Lanes(t)*t.Size(), func(offset vector.Value) { step(offset, b.Lanes(t)) })
		for lanes := b.Lanes(t) / 2; lanes >= parts; lanes /= 2 {
			for _, row := range sums {
				for i, sum := range row {
					row[i] = b.Var(vector.Value.Add(sum.Get().Halves()))
				}
			}
			bytes := lanes * t.Size()
			b.If(size.And(b.Word(bytes)).Above(0), func() { step(size.And(b.Word(-2*bytes)), lanes) })
		}
		if parts == 2 {
			v.joinDots(b, sums)
		}
		dstRow, dstColumn := ownWord(b, dstRowWord), ownWord(b, dstColumnWord)
		v.deliver(b, sums, func(row, i int) vector.Address {
			return strided(strided(at[dstCursor], dstRow, row).Word(), dstColumn, i/parts).Plus(i % parts * t.Size())
		})
	})
}

// joinDots turns the two sums of each complex result, of two lanes each, into its real and its imaginary part.
func (v variant) joinDots(b *vector.Builder, sums [][]vector.Var) {
	for _, row := range sums {
		for i := 0; i < len(row); i += 2 {
			reRe, imIm := row[i].Get().Halves()
			reIm, imRe := row[i+1].Get().Halves()
			x := vector.Element{Re: reRe.Sub(imIm), Im: reIm.Add(imRe)}
			if v.conjugateLeft != v.conjugateRight {
				x = vector.Element{Re: reRe.Add(imIm), Im: reIm.Sub(imRe)}
			}
			if v.conjugateRight {
				x = x.Conj()
			}
			row[i], row[i+1] = b.Var(x.Re), b.Var(x.Im)
		}
	}
}
