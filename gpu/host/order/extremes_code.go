package order

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/vector"
)

// The arguments of a search's routines. Sizes are in elements.
const (
	placesArgument = iota
	sourceArgument
	slabsArgument
	slabSizeArgument
	searchedArgument // of each line
	innerArgument
	columnsArgument // of each slab
	roomArgument
)

const (
	// searchChains candidates go along a line side by side, since each step waits for the one before.
	searchChains = 4
	// bandRows are read together, which the processor's prefetcher can follow.
	bandRows = 8
)

// comparedAs widens bools, so that a lane of the same size can count the places in a part.
func comparedAs(t ir.Type) vector.Type {
	if t == ir.Bool {
		return vector.I32
	}
	return vector.PartType(t)
}

type searchWriter struct {
	*vector.Builder
	t        ir.Type
	lanes    int
	combiner ir.Combiner
}

// candidate is the best element so far in each lane, and its place.
type candidate struct{ element, place vector.Value }

type candidateVar struct{ element, place vector.Var }

func (w searchWriter) variable(c candidate) candidateVar {
	return candidateVar{w.Var(c.element), w.Var(c.place)}
}

func (v candidateVar) get() candidate { return candidate{v.element.Get(), v.place.Get()} }

func (v candidateVar) set(c candidate) {
	v.element.Set(c.element)
	v.place.Set(c.place)
}

func (c candidate) where(mask vector.Value, other candidate) candidate {
	return candidate{mask.Select(other.element, c.element), mask.Select(other.place, c.place)}
}

// beats is false for equal elements, and for two NaNs.
func (w searchWriter) beats(x, y vector.Value) vector.Value {
	low, high := x, y
	if w.combiner == ir.Greatest {
		low, high = y, x
	}
	if !x.Type().IsFloat() {
		return low.Less(high)
	}
	return high.LessEqual(low).Not().And(y.Equal(y))
}

// challenge has a later candidate take the place of the one so far if it is better.
func (w searchWriter) challenge(best candidateVar, later candidate) {
	old := best.get()
	best.set(old.where(w.beats(later.element, old.element), later))
}

// better chooses between candidates in any order.
func (w searchWriter) better(x, y candidate) candidate {
	earlier := y.place.Less(x.place).AndNot(w.beats(x.element, y.element))
	return x.where(w.beats(y.element, x.element).Or(earlier), y)
}

// load reads elements that are a stride apart.
func (w searchWriter) load(at vector.Address, stride vector.Value) vector.Value {
	if known, is := stride.Known(); is && known == 1 {
		return at.Load(vector.PartType(w.t), w.lanes).To(comparedAs(w.t))
	}
	places := make([]vector.Address, w.lanes)
	for lane := range places {
		places[lane] = at.At(stride.Times(float64(lane)), w.t.Size())
	}
	return vector.Gather(vector.PartType(w.t), places).To(comparedAs(w.t))
}

// place has a word in every lane.
func (w searchWriter) place(at vector.Value) vector.Value {
	return at.As(comparedAs(w.t).Integer()).Splat(w.lanes)
}

func (w searchWriter) eachSlab(visit func(dst, src vector.Address)) {
	b := w.Builder
	b.Range(word(b, slabsArgument), func(slab vector.Value) {
		visit(word(b, placesArgument).Address().At(slab.Mul(word(b, innerArgument)), ir.I64.Size()),
			word(b, sourceArgument).Address().At(slab.Mul(word(b, slabSizeArgument)), w.t.Size()))
	})
}

// along searches one line after another. Each has at least a vector of elements.
func (w searchWriter) along(stride vector.Value) {
	w.eachSlab(func(dst, src vector.Address) {
		w.Range(word(w.Builder, columnsArgument), func(column vector.Value) {
			dst.At(column, ir.I64.Size()).Store(w.alongLine(src.At(column, w.t.Size()).Word(), stride).To(vector.I64))
		})
	})
}

// alongLine gives the place. Until the end, a candidate has that of the first lane of the step in which it was found.
func (w searchWriter) alongLine(line, stride vector.Value) vector.Value {
	n := word(w.Builder, searchedArgument)
	read := func(at vector.Value, chain int) vector.Value {
		first := line.Address().At(at.Mul(stride), w.t.Size()).Word()
		return w.load(first.Address().At(stride.Times(float64(chain*w.lanes)), w.t.Size()), stride)
	}
	best, at := w.variable(candidate{read(w.Word(0), 0), w.place(w.Word(0))}), w.Var(w.Word(w.lanes))
	if w.lanes > 1 {
		w.If(n.AtLeast(float64(2*searchChains*w.lanes)), func() {
			var chains [searchChains]candidateVar
			for i := range chains {
				chains[i] = w.variable(candidate{read(w.Word(0), i), w.place(w.Word(0))})
			}
			at.Set(w.Word(searchChains * w.lanes))
			w.Advance(at, n, searchChains*w.lanes, func(at vector.Value) {
				for i, chain := range chains {
					w.challenge(chain, candidate{read(at, i), w.place(at)})
				}
			})
			found := func(i int) candidate {
				return candidate{chains[i].element.Get(), chains[i].place.Get().Plus(float64(i * w.lanes))}
			}
			best.set(w.better(w.better(found(0), found(1)), w.better(found(2), found(3))))
		})
	}
	w.While(func() vector.Value { return at.Get().Less(n) }, func() {
		start := at.Get().Min(n.Plus(float64(-w.lanes))) // the last step may overlap the one before
		w.challenge(best, candidate{read(start, 0), w.place(start)})
		at.Set(at.Get().Plus(float64(w.lanes)))
	})
	c := best.get()
	if w.lanes > 1 {
		c.place = c.place.Add(w.Ramp(w.lanes).To(c.place.Type()))
	}
	for c.element.Lanes() > 1 {
		var upper candidate
		c.element, upper.element = c.element.Halves()
		c.place, upper.place = c.place.Halves()
		c = w.better(c, upper)
	}
	return c.place
}

// across searches at least a vector of columns, a band of rows at a time. Between bands the candidates are in memory.
func (w searchWriter) across() {
	b, t := w.Builder, comparedAs(w.t)
	n, columns, rowBytes := word(b, searchedArgument), word(b, columnsArgument), word(b, innerArgument).Times(float64(w.t.Size()))
	keep := func(kept vector.Address, c candidate) { kept.Store(c.element, c.place) }
	recall := func(kept vector.Address) candidate {
		return candidate{kept.Load(t, w.lanes), kept.Plus(w.lanes*t.Size()).Load(t.Integer(), w.lanes)}
	}
	eachVector := func(visit func(column vector.Value, kept vector.Address)) {
		stepping(b.Word(0), columns, b.Word(w.lanes), func(column vector.Value) { // the last may overlap the one before
			visit(column.Min(columns.Plus(float64(-w.lanes))), word(b, roomArgument).Address().At(column, 2*t.Size()))
		})
	}
	w.eachSlab(func(dst, src vector.Address) {
		eachVector(func(column vector.Value, kept vector.Address) {
			keep(kept, candidate{w.load(src.At(column, w.t.Size()), b.Word(1)), w.place(b.Word(0))})
		})
		stepping(b.Word(0), n, b.Word(bandRows), func(top vector.Value) {
			band, bandBytes := src.At(top.Mul(rowBytes), 1), n.Sub(top).Min(b.Word(bandRows)).Mul(rowBytes)
			eachVector(func(column vector.Value, kept vector.Address) {
				best, place, first := w.variable(recall(kept)), b.Var(w.place(top)), band.At(column, w.t.Size()).Word()
				stepping(first, first.Add(bandBytes), rowBytes, func(at vector.Value) {
					w.challenge(best, candidate{w.load(at.Address(), b.Word(1)), place.Get()})
					place.Set(place.Get().Plus(1))
				})
				keep(kept, best.get())
			})
		})
		eachVector(func(column vector.Value, kept vector.Address) {
			dst.At(column, ir.I64.Size()).Store(recall(kept).place.To(vector.I64))
		})
	})
}
