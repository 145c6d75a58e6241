package gpu

import (
	"fmt"
	"math"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

const (
	// longSearch is the length from which a second pass costs more than a few small launches.
	longSearch = 1 << 22
	// searchBlocks keeps a GPU busy, and is few enough for the blocks to overlap by under 1/16.
	searchBlocks = 512
)

// Min is the least element.
func Min(a *Array, how Reduction) (Value, error) { return extreme(a, ops.Minimum, how) }

// Max is the greatest element.
func Max(a *Array, how Reduction) (Value, error) { return extreme(a, ops.Maximum, how) }

// Argmin is the index of the first NaN, or else of the first least element.
func Argmin(a *Array, how Reduction) (Value, error) { return extremeIndex(a, ops.Minimum, how) }

// Argmax is the index of the first NaN, or else of the first greatest element.
func Argmax(a *Array, how Reduction) (Value, error) { return extremeIndex(a, ops.Maximum, how) }

// ordered refuses complex values; what names the result that they lack.
func (r *reducer) ordered(what string) {
	if r.err == nil && r.typ.IsComplex() {
		r.err = fmt.Errorf("complex values (%s) have no %s; use abs(z) or real(z)", r.typ, what)
	}
}

// best is the minimum or maximum of x. It stays on the device, where any i64 is exact.
func (r *reducer) best(code ops.Code) Value {
	name := r.dev.table().Row(code).Name
	if r.err == nil && r.length == 0 && r.groups == nil {
		r.err = fmt.Errorf("an empty array has no %s", name)
	}
	r.ordered(name)
	return r.total(code, r.x, Real(real(graph.Identity(code, ir.F64).Value(ir.F64))))
}

func extreme(a *Array, code ops.Code, how Reduction) (Value, error) {
	r := newReducer(a, how)
	best := r.readBack(r.best(code))
	if r.skipNaN && !r.allTrue(r.op(ops.IsFinite, best)) {
		best = r.op(ops.Where, r.op(ops.Equal, r.counted(), Real(0)), Real(math.NaN()), best)
	}
	return r.result(best)
}

func extremeIndex(a *Array, code ops.Code, how Reduction) (Value, error) {
	r := newReducer(a, how)
	if r.err == nil && a.Rank() == 1 && how.By == nil && a.size() >= longSearch {
		return extremeIndexByBlocks(a, code, how.SkipNaN)
	}
	hits := r.op(ops.Equal, r.x, r.spread(r.best(code)))
	if a.Type().IsFloat() && !r.skipNaN {
		hits = r.op(ops.Or, hits, r.op(ops.IsNaN, r.x))
	}
	if r.err != nil {
		return Value{}, r.err
	}
	none := integer(r.length)
	first := r.readBack(r.combine(ops.Minimum, r.op(ops.Where, hits, r.places(), none)))
	if r.skipNaN && !r.allTrue(r.op(ops.Less, first, none)) {
		return Value{}, fmt.Errorf("values that are all nan have no %s", a.device().table().Row(code).Name)
	}
	return r.result(first)
}

// extremeIndexByBlocks reads a long vector once, for the extreme of each block, and then searches
// only the best block. Blocks overlap a little, so that they have one length.
func extremeIndexByBlocks(a *Array, code ops.Code, skipNaN bool) (Value, error) {
	d, count := a.device(), int64(searchBlocks)
	if err := d.storeBeforeReuse(a); err != nil {
		return Value{}, err
	}
	step := a.size() / count
	width := a.size() - (count-1)*step
	blocks := d.remap(a, func(l graph.Layout) graph.Layout {
		return graph.Layout{Shape: graph.ShapeOf(count, width), Offset: l.Offset, Strides: [ir.MaxRank]int64{step * l.Strides[0], l.Strides[0]}}
	})
	bests, err := extreme(blocks, code, Reduction{Axis: 1, SkipNaN: skipNaN})
	if err != nil {
		return Value{}, err
	}
	all := Reduction{Axis: AllAxes, SkipNaN: skipNaN}
	best, err := extremeIndex(bests.Array, code, all)
	if err != nil {
		return Value{}, err
	}
	row := []graph.Range{{Start: int(real(best.Value)), Count: 1, Drop: true}}
	within, err := extremeIndex(d.remap(blocks, func(l graph.Layout) graph.Layout { return l.Sliced(row) }), code, all)
	return Real(real(best.Value)*float64(step) + real(within.Value)), err
}
