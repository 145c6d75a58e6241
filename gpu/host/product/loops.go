package product

import (
	"math/bits"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/vector"
)

// Every routine is three nested loops around its tile, of which the outermost goes through a batch. The frame has the
// counts of the loops, then the cursors, and then the words that the tile itself needs.
const (
	levels               = 3
	mostCursors, mostOwn = 4, 9
	firstOwn             = levels + mostCursors*(1+levels)
	frameWords           = firstOwn + mostOwn
)

// counts are those of the loops, from the outermost. None is 0.
type counts = [levels]int64

// cursor is an address, and then the bytes by which each loop moves it.
type cursor = [1 + levels]int64

func (c core) run(v variant, n counts, cursors []cursor, own ...int64) {
	// A loop that runs once goes outermost, where starting it costs nothing.
	for range levels - 1 {
		if n[2] == 1 {
			n = counts{1, n[0], n[1]}
			for i := range cursors {
				cursors[i][1], cursors[i][2], cursors[i][3] = 0, cursors[i][1], cursors[i][2]
			}
		}
	}
	words := c.frame.Words(frameWords)
	*(*counts)(words) = n
	for i := range cursors {
		*(*cursor)(words[levels+i*(1+levels):]) = cursors[i]
	}
	copy(words[firstOwn:], own)
	c.routine(v).Run(c.frame)
}

// ownWord is one of those that run was given last.
func ownWord(b *vector.Builder, i int) vector.Value { return b.Argument(vector.Word, firstOwn+i) }

// writeLoops gives the tile the present addresses of so many cursors.
func writeLoops(b *vector.Builder, cursors int, tile func(at []vector.Value)) {
	word := func(cursor, i int) vector.Value { return b.Argument(vector.Word, levels+cursor*(1+levels)+i) }
	var loop func(level int, at []vector.Value)
	loop = func(level int, at []vector.Value) {
		if level == levels {
			tile(at)
			return
		}
		steps := make([]vector.Value, cursors)
		for i := range steps {
			steps[i] = word(i, 1+level)
		}
		walk(b.Argument(vector.Word, level), at, steps, func(at []vector.Value) { loop(level+1, at) })
	}
	starts := make([]vector.Value, cursors)
	for i := range starts {
		starts[i] = word(i, 0)
	}
	loop(0, starts)
}

// walk writes a loop that runs count times, at least once, and moves each address by its step.
func walk(count vector.Value, starts, steps []vector.Value, body func(at []vector.Value)) {
	b := count.Builder()
	remaining, addresses := b.Var(count), make([]vector.Var, len(starts))
	for i, start := range starts {
		addresses[i] = b.Var(start)
	}
	b.Repeat(func() vector.Value {
		at := make([]vector.Value, len(starts))
		for i, address := range addresses {
			at[i] = address.Get()
		}
		body(at)
		for i, address := range addresses {
			address.Set(at[i].Add(steps[i]))
		}
		remaining.Set(remaining.Get().Plus(-1))
		return remaining.Get().Above(0)
	})
}

// strided is the address so many strides on. An instruction can add a stride once or twice, so three lines share a register.
func strided(start, stride vector.Value, i int) vector.Address {
	at := start.Address()
	if i >= 3 {
		at = at.At(stride.Times(float64(i-i%3)), 1).Word().Address()
	}
	if i%3 == 0 {
		return at
	}
	return at.At(stride, i%3)
}

// spanning gives a variant the vectors that span a row of so many elements. None reaches past the row: the last starts
// at the given byte, and may overlap the one before it.
func (r *Routines) spanning(v variant, elements int64) (_ variant, last int64) {
	size := elements * int64(v.typ.Size())
	each := powerOfTwoUpTo(min(size, r.vectorBytes))
	v.columns, v.lanes = uint8(ir.CeilDiv(size, each)), uint8(each/int64(v.typ.Real().Size()))
	return v, size - each
}

// vectorAt is the address of one of those vectors.
func (v variant) vectorAt(row vector.Address, last vector.Value, column int) vector.Address {
	if column > 0 && column == int(v.columns)-1 {
		return row.At(last, 1)
	}
	return row.Plus(column * v.columnBytes())
}

func (v variant) columnBytes() int { return int(v.lanes) * v.typ.Real().Size() }

// prefetch asks for as many bytes as a row of the tile has.
func (v variant) prefetch(row vector.Address) {
	for offset := 0; offset < int(v.columns)*v.columnBytes(); offset += cacheLine {
		row.Plus(offset).Prefetch()
	}
}

func powerOfTwoUpTo(n int64) int64 { return 1 << (bits.Len64(uint64(n)) - 1) }

// tiles is count tiles of some size, from the one numbered first.
type tiles struct{ first, count, size int64 }

// cut gives the whole tiles of a side, and then the shorter one at its edge. Either count may be 0.
func cut(side, size int64) [2]tiles {
	return [2]tiles{{0, side / size, size}, {side / size, min(side%size, 1), side % size}}
}
