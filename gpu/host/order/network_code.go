package order

import (
	"math/bits"
	"slices"

	"github.com/clrepl/clrepl/kernels/vector"
)

// tileWriter writes the routines of a network. Those in this file take the start of a tile, its end, and the bytes of a run.
type tileWriter struct {
	*vector.Builder
	t     vector.Type
	lanes int
	bias  uint64
}

func (w tileWriter) rowBytes() int { return w.lanes * w.t.Size() }

// ordered is a comparator. No lane may be NaN or -0.
func ordered(x, y vector.Value) (low, high vector.Value) { return x.Min(y), x.Max(y) }

// sortAny is Batcher's odd-even merge sort, which up to tallestLeaf values has the fewest comparators possible.
func sortAny(x []vector.Value) {
	for sorted := 1; sorted < len(x); sorted *= 2 {
		for gap := sorted; gap > 0; gap /= 2 {
			for i := range len(x) - gap {
				leads := (i/gap%2 == 0) == (gap == sorted)
				if leads && i/(2*sorted) == (i+gap)/(2*sorted) {
					x[i], x[i+gap] = ordered(x[i], x[i+gap])
				}
			}
		}
	}
}

// sortBitonic compares the first half with the second. Both are then bitonic, and the first has the lesser values.
func sortBitonic(x []vector.Value) {
	if len(x)%2 == 1 {
		sortAny(x)
		return
	}
	low, high := x[:len(x)/2], x[len(x)/2:]
	for i := range low {
		low[i], high[i] = ordered(low[i], high[i])
	}
	sortBitonic(low)
	sortBitonic(high)
}

// rewrite loads rows, lets change work on them, and stores them.
func (w tileWriter) rewrite(places []vector.Address, change func(rows []vector.Value)) {
	rows := make([]vector.Value, len(places))
	for i, place := range places {
		rows[i] = place.Load(w.t, w.lanes)
	}
	change(rows)
	for i, place := range places {
		place.Store(rows[i])
	}
}

// stepping runs the body, at least once, for each word from a start up to an end.
func stepping(start, end, step vector.Value, body func(at vector.Value)) {
	b := start.Builder()
	at := b.Var(start)
	b.Repeat(func() vector.Value {
		body(at.Get())
		at.Set(at.Get().Add(step))
		return at.Get().Less(end)
	})
}

func (w tileWriter) eachLeaf(height int, change func(rows []vector.Value)) {
	stepping(word(w.Builder, 0), word(w.Builder, 1), w.Word(height*w.rowBytes()), func(leaf vector.Value) {
		places := make([]vector.Address, height)
		for i := range places {
			places[i] = leaf.Address().Plus(i * w.rowBytes())
		}
		w.rewrite(places, change)
	})
}

// mergePass does the first stages of a merge, which leave 1<<stages bitonic runs in place of each run. That was
// bitonic too, or else had sorted halves, which are bitonic together if the second is read backwards.
func (w tileWriter) mergePass(stages int, sortedHalves bool) {
	runBytes := word(w.Builder, 2)
	gap, half := runBytes.Shr(stages), 1<<(stages-1)
	stepping(word(w.Builder, 0), word(w.Builder, 1), runBytes, func(run vector.Value) {
		middle := run.Add(runBytes.Shr(1))
		upper, step := w.Var(middle), w.rowBytes()
		if sortedHalves {
			upper.Set(middle.Add(gap).Plus(float64(-step)))
			step = -step
		}
		stepping(run, run.Add(gap), w.Word(w.rowBytes()), func(lower vector.Value) {
			var places []vector.Address
			for _, first := range []vector.Value{lower, upper.Get()} {
				for i := range half {
					places = append(places, first.Address().At(gap.Times(float64(i)), 1))
				}
			}
			w.rewrite(places, func(rows []vector.Value) {
				if sortedHalves {
					slices.Reverse(rows[half:])
				}
				sortBitonic(rows)
			})
			upper.Set(upper.Get().Plus(float64(step)))
		})
	})
}

// mergeLanes does the stages of a merge that compare lanes, for groups of 1<<round of them. Every second group must
// come out falling, so that the next round finds a pair of groups bitonic. For that it is kept negated.
func (w tileWriter) mergeLanes(round int) {
	negated := w.negation(round)
	if round > 0 {
		negated = negated.Xor(w.negation(round - 1))
	}
	w.eachLeaf(2, func(rows []vector.Value) {
		rows[0], rows[1] = rows[0].Xor(negated), rows[1].Xor(negated)
		if round == 0 {
			return
		}
		// Each Zip rotates the bits that number the lanes of the pair, and so another of them tells the two rows apart.
		for bit := bits.Len(uint(w.lanes)) - 2; bit >= 0; bit-- {
			copy(rows, vector.Zip(rows[0], rows[1]))
			if bit < round {
				rows[0], rows[1] = ordered(rows[0], rows[1])
			}
		}
		copy(rows, vector.Zip(rows[0], rows[1]))
	})
}

// negation has, in the lanes whose number has a bit set, the bits whose inversion reverses the order of elements.
func (w tileWriter) negation(bit int) vector.Value {
	numbers, inverted := w.Ramp(w.lanes), w.Pattern(w.t, w.t.Ones())
	if w.t.IsFloat() {
		inverted = signBit(inverted)
	}
	return numbers.And(numbers.Pattern(1 << bit)).Above(0).Keep(inverted)
}
