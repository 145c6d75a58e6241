package product

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/vector"
)

const (
	// tileRows of two vectors fill 16 registers, and of four vectors 32, with room for the operands.
	tileRows = 6
	// tileVectors is the most in a row of a tile. A tile of one row has twice as many, to hide the latency of a multiply-add.
	tileVectors = 4
)

// outerTiling suits a product of so many rows and columns.
func (r *Routines) outerTiling(v variant, rows, columns int64) tiling {
	v.kind = outerProducts
	parts := partsOf(v.typ)
	height := evenly(rows, tileRows/parts)
	vectors := min((r.registers-1)/(height*parts+1), tileVectors)
	switch {
	case v.typ == ir.I64: // its products are made of halves, which need registers too
		height, vectors = evenly(rows, tileRows/2), r.registers/8
	case height*parts == 1:
		vectors = 2 * tileVectors
	}
	return tiling{v, height, min(columns, vectors*r.vectorBytes/int64(v.typ.Size()))}
}

// writeTile keeps a tile of the result in registers. For each term it adds an outer product: of elements of the left
// operand, each in all lanes, with vectors of the right one. A complex row has two rows of sums, for the real and the
// imaginary part of the left element, so the loop moves no lanes.
func writeTile(b *vector.Builder, v variant) {
	t, lanes, parts, columns := vector.PartType(v.typ), int(v.lanes), int(partsOf(v.typ)), int(v.columns)
	dstRow, leftLine, last := ownWord(b, dstRowWord), ownWord(b, leftLineWord), ownWord(b, lastVectorWord)
	writeLoops(b, mostCursors, func(at []vector.Value) {
		dst, ahead := at[dstCursor], at[aheadCursor]
		if columns*v.columnBytes() >= cacheLine {
			for row := range int(v.rows) {
				v.prefetch(strided(dst, dstRow, row).Plus(cacheLine - 1))
			}
		}
		sums := zeros(b, t, lanes, int(v.rows)*parts, columns)
		steps := []vector.Value{ownWord(b, leftTermWord), ownWord(b, rightStrideWord)}
		walk(ownWord(b, depthWord), at[leftCursor:rightCursor+1], steps, func(at []vector.Value) {
			left, right, vectors := at[0], at[1].Address(), make([]vector.Value, columns)
			for row := 0; row < int(v.rows); row += 3 {
				strided(left, leftLine, row).At(ahead, 1).Prefetch()
			}
			v.prefetch(right.At(ownWord(b, rightAheadWord), 1))
			for i, row := range sums {
				x := strided(left, leftLine, i/parts).Plus(i%parts*t.Size()).LoadSplat(t, lanes)
				for column, sum := range row {
					if i == 0 {
						vectors[column] = v.vectorAt(right, last, column).Load(t, lanes)
					}
					sum.Set(v.addProduct(sum.Get(), x, vectors[column]))
				}
			}
		})
		if parts == 2 {
			sums = v.joinParts(sums)
		}
		v.deliver(b, sums, func(row, column int) vector.Address { return v.vectorAt(strided(dst, dstRow, row), last, column) })
	})
}

func zeros(b *vector.Builder, t vector.Type, lanes, rows, columns int) [][]vector.Var {
	sums := make([][]vector.Var, rows)
	for i := range sums {
		for range columns {
			sums[i] = append(sums[i], b.Var(b.Number(t, 0).Splat(lanes)))
		}
	}
	return sums
}

// joinParts makes each pair of rows into one. It conjugates the right operand by conjugating the left one and the result.
func (v variant) joinParts(sums [][]vector.Var) (joined [][]vector.Var) {
	turn := vector.Element.TimesI
	if v.conjugateLeft != v.conjugateRight {
		turn = vector.Element.OverI
	}
	for row := 0; row < len(sums); row += 2 {
		for column, sum := range sums[row] {
			x := sum.Get().Add(sums[row+1][column].Get().OnPairs(turn))
			if v.conjugateRight {
				x = x.OnPairs(vector.Element.Conj)
			}
			sum.Set(x)
		}
		joined = append(joined, sums[row])
	}
	return joined
}

// deliver puts sums in their places. It reads all of those before it writes any, since they may overlap.
func (v variant) deliver(b *vector.Builder, sums [][]vector.Var, place func(row, column int) vector.Address) {
	combine := vector.Value.Add
	if v.subtracts {
		combine = vector.Value.Sub
	}
	b.If(ownWord(b, accumulatesWord).AsMask(), func() {
		for row := range sums {
			for column, sum := range sums[row] {
				x := sum.Get()
				sum.Set(combine(place(row, column).Load(x.Type(), x.Lanes()), x))
			}
		}
	})
	for row := range sums {
		for column, sum := range sums[row] {
			place(row, column).Store(sum.Get())
		}
	}
}
