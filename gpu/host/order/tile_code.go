package order

import "github.com/clrepl/clrepl/kernels/vector"

// This file writes the routines that move lines between an array and a tile. A group is as many neighbouring lines as
// there are lanes, and has one run of the tile.

// The arguments of those routines.
const (
	tileArgument     = iota
	runBytesArgument // of a run
	arrayArgument
	startsArgument // where in the array each group starts, in elements
	groupsArgument
	lengthArgument     // of a line
	strideArgument     // in elements, from one of a line to the next
	lineStrideArgument // and from a line to the next
)

// passage is a way between an array and a tile, for so many rows at a time. The address is that of the first line's element.
type passage struct {
	rows  int
	read  func(element vector.Address) (rows []vector.Value)
	write func(element vector.Address, row vector.Address)
}

// columns is for lines that are neighbours in memory.
func (w tileWriter) columns() passage {
	return passage{
		rows:  1,
		read:  func(element vector.Address) []vector.Value { return []vector.Value{element.Load(w.t, w.lanes)} },
		write: func(element, row vector.Address) { element.Store(w.withoutBias(row.Load(w.t, w.lanes))) },
	}
}

// longRows is for lines that lie along memory and fill a vector.
func (w tileWriter) longRows() passage {
	return passage{
		rows: w.lanes,
		read: func(element vector.Address) (rows []vector.Value) {
			for _, place := range w.acrossLines(element) {
				rows = append(rows, place.Load(w.t, w.lanes))
			}
			return vector.Transpose(rows)
		},
		write: func(element, row vector.Address) {
			lines := w.transposed(row)
			for lane, place := range w.acrossLines(element) {
				place.Store(lines[lane])
			}
		},
	}
}

// shortRows moves the elements one by one.
func (w tileWriter) shortRows() passage {
	return passage{
		rows: 1,
		read: func(element vector.Address) []vector.Value {
			return []vector.Value{vector.Gather(w.t, w.acrossLines(element))}
		},
		write: func(element, row vector.Address) {
			for lane, place := range w.acrossLines(element) {
				place.Store(w.withoutBias(row.Plus(lane*w.t.Size()).Load(w.t, 1)))
			}
		},
	}
}

// acrossLines gives the same place in each line of a group.
func (w tileWriter) acrossLines(element vector.Address) []vector.Address {
	places := make([]vector.Address, w.lanes)
	for lane := range places {
		places[lane] = element.At(word(w.Builder, lineStrideArgument).Times(float64(lane)), w.t.Size())
	}
	return places
}

// transposed gives the elements in each lane of as many rows as there are lanes.
func (w tileWriter) transposed(row vector.Address) []vector.Value {
	rows := make([]vector.Value, w.lanes)
	for i := range rows {
		rows[i] = w.withoutBias(row.Plus(i*w.rowBytes()).Load(w.t, w.lanes))
	}
	return vector.Transpose(rows)
}

// eachStep goes along the lines, so many rows at a time; the last step may overlap the one before. Neighbouring columns
// share lines of the cache, so all the groups take each step together.
func (w tileWriter) eachStep(rows int, move func(element, row vector.Address)) {
	b, size := w.Builder, w.t.Size()
	starts, length := word(b, startsArgument), word(b, lengthArgument)
	end := starts.Add(word(b, groupsArgument).Times(8))
	stepping(b.Word(0), length, b.Word(rows), func(i vector.Value) {
		i = i.Min(length.Plus(float64(-rows)))
		row := b.Var(word(b, tileArgument).Add(i.Times(float64(w.rowBytes()))))
		array := word(b, arrayArgument).Address().At(i.Mul(word(b, strideArgument)), size).Word()
		stepping(starts, end, b.Word(8), func(start vector.Value) {
			move(array.Address().At(start.Address().Load(vector.Word, 1), size).Word().Address(), row.Get().Address())
			row.Set(row.Get().Add(word(b, runBytesArgument)))
		})
	})
}

func (w tileWriter) withoutBias(x vector.Value) vector.Value {
	if w.bias == 0 {
		return x
	}
	return x.Bits().Sub(x.Bits().Pattern(w.bias))
}

// standIn gives what stands for elements in a tile, and bits that are not all zero if that has lost something.
// NaN becomes infinity, and -0 becomes 0.
func (w tileWriter) standIn(x vector.Value) (row, lost vector.Value) {
	switch bits := x.Bits(); {
	case w.bias != 0:
		return bits.Add(bits.Pattern(w.bias)), bits.Plus(1 << (modestBits - 1)).Shr(modestBits)
	case w.t.IsFloat():
		row = x.IsNaN().Select(x.Pattern(greatestBits(w.t)), x.Plus(0))
		return row, row.Bits().Xor(bits)
	}
	return x, x.Const(0)
}

// load fills the runs, and pads them. It reports whether something was lost.
func (w tileWriter) load(p passage) {
	b, greatest := w.Builder, w.Pattern(w.t, greatestBits(w.t)).Splat(w.lanes)
	anyLost := b.Var(greatest.Bits().Const(0))
	w.eachStep(p.rows, func(element, row vector.Address) {
		for i, elements := range p.read(element) {
			x, lost := w.standIn(elements)
			row.Plus(i * w.rowBytes()).Store(x)
			anyLost.Set(anyLost.Get().Or(lost))
		}
	})
	runBytes, filled := word(b, runBytesArgument), word(b, lengthArgument).Times(float64(w.rowBytes()))
	b.If(filled.Less(runBytes), func() {
		b.Range(word(b, groupsArgument), func(group vector.Value) {
			run := word(b, tileArgument).Add(group.Mul(runBytes))
			stepping(run.Add(filled), run.Add(runBytes), b.Word(w.rowBytes()), func(row vector.Value) { row.Address().Store(greatest) })
		})
	})
	setResult(b, anyLost.Get().Is(0).Not())
}

func (w tileWriter) store(p passage) { w.eachStep(p.rows, p.write) }

// storeLanes writes one lane of a tile after another, in whole vectors, and leaves out those that would pass the end of
// the line. It takes the tile, its rows, of which there are at least as many as lanes, the line and its length.
func (w tileWriter) storeLanes() {
	b := w.Builder
	tile, height, line, length := word(b, 0), word(b, 1), word(b, 2), word(b, 3)
	lastTop, lastPlace := height.Plus(float64(-w.lanes)), length.Plus(float64(-w.lanes))
	stepping(b.Word(0), height, b.Word(w.lanes), func(top vector.Value) {
		top = top.Min(lastTop)
		b.Block(func(end vector.Label) {
			place := top
			for _, lane := range w.transposed(tile.Address().At(top, w.rowBytes())) {
				b.JumpIf(lastPlace.Less(place), end)
				line.Address().At(place, w.t.Size()).Store(lane)
				place = place.Add(height)
			}
		})
	})
}
