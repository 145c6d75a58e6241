package gpu

import (
	"fmt"
	"math"

	"github.com/clrepl/clrepl/internal/ir"
)

const (
	// longSearch is the length from which a second pass costs more than a few small launches.
	longSearch = 1 << 22
	// searchBlocks keeps a GPU busy, and is few enough for the blocks to overlap by under 1/16.
	searchBlocks = 512
)

// Min is the least element.
func (a *Array) Min(how Reduction) (Value, error) { return a.extreme("minimum", how) }

// Max is the greatest element.
func (a *Array) Max(how Reduction) (Value, error) { return a.extreme("maximum", how) }

// Argmin is the index of the first NaN, or else of the first least element.
func (a *Array) Argmin(how Reduction) (Value, error) { return a.extremeIndex("minimum", how) }

// Argmax is the index of the first NaN, or else of the first greatest element.
func (a *Array) Argmax(how Reduction) (Value, error) { return a.extremeIndex("maximum", how) }

// ordered refuses complex values; what names the result that they lack.
func (r *reducer) ordered(what string) {
	if r.err == nil && r.typ.IsComplex() {
		r.err = fmt.Errorf("complex values (%s) have no %s; use abs(z) or real(z)", r.typ, what)
	}
}

// best is the minimum or maximum of x. It stays on the device, where any i64 is exact.
func (r *reducer) best(name string) Value {
	if r.err == nil && r.length == 0 {
		r.err = fmt.Errorf("an empty array has no %s", name)
	}
	r.ordered(name)
	return r.total(name, r.x, Real(real(identity(name, ir.F64).Value(ir.F64))))
}

func (a *Array) extreme(name string, how Reduction) (Value, error) {
	r := a.reducer(how)
	best := r.settled(r.best(name))
	if r.SkipNaN && !r.holds(r.op("isfinite", best)) {
		best = r.op("where", r.op("equal", r.counted(), Real(0)), Real(math.NaN()), best)
	}
	return r.result(best)
}

func (a *Array) extremeIndex(name string, how Reduction) (Value, error) {
	r := a.reducer(how)
	if r.err == nil && a.rank == 1 && a.size() >= longSearch {
		return a.extremeIndexByBlocks(name, how.SkipNaN)
	}
	hits := r.op("equal", r.x, r.spread(r.best(name)))
	if a.typ.IsFloat() && !r.SkipNaN {
		hits = r.op("or", hits, r.op("isnan", r.x))
	}
	if r.err != nil {
		return Value{}, r.err
	}
	none := integer(r.length)
	first := r.settled(r.fold("minimum", r.op("where", hits, Of(a.dev.coordinates(a.shape, r.Axis)), none), r.Axis))
	if r.SkipNaN && !r.holds(r.op("less", first, none)) {
		return Value{}, fmt.Errorf("values that are all nan have no %s", name)
	}
	return r.result(first)
}

// extremeIndexByBlocks reads a long vector once, for the extreme of each block, and then searches
// only the best block. Blocks overlap a little, so that they have one length.
func (a *Array) extremeIndexByBlocks(name string, skipNaN bool) (Value, error) {
	d, count := a.dev, int64(searchBlocks)
	if err := d.storeReused(true, a); err != nil {
		return Value{}, err
	}
	step := a.size() / count
	width := a.size() - (count-1)*step
	blocks := d.remap(a, func(l layout) layout {
		return layout{shapeOf(count, width), l.offset, [ir.MaxRank]int64{step * l.strides[0], l.strides[0]}}
	})
	bests, err := blocks.extreme(name, Reduction{Axis: 1, SkipNaN: skipNaN})
	if err != nil {
		return Value{}, err
	}
	all := Reduction{Axis: AllAxes, SkipNaN: skipNaN}
	best, err := bests.Array.extremeIndex(name, all)
	if err != nil {
		return Value{}, err
	}
	row := []Range{{Start: int(real(best.Value)), Count: 1, Drop: true}}
	within, err := d.remap(blocks, func(l layout) layout { return l.sliced(row) }).extremeIndex(name, all)
	return Real(real(best.Value)*float64(step) + real(within.Value)), err
}
