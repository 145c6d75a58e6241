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
	// smallSearch bytes are worth storing for a search in one pass. More are searched as they are computed, to save memory.
	smallSearch = 1 << 20
)

// ordered refuses complex values; what names the result that they lack.
func (r *reducer) ordered(what string) {
	if r.Err == nil && r.x.Array.Type().IsComplex() {
		r.Err = fmt.Errorf("complex values (%s) have no %s; use abs(z) or real(z)", r.x.Array.Type(), what)
	}
}

// best is the minimum or maximum of x. It stays on the device, where any i64 is exact.
func (r *reducer) best(code ops.Code) graph.Value {
	name := r.Dev.Table().Row(code).Name
	if r.Err == nil && r.Length == 0 && r.groups == nil {
		r.Err = fmt.Errorf("an empty array has no %s", name)
	}
	r.ordered(name)
	return r.total(code, r.x, graph.Real(real(graph.Identity(code, ir.F64).Value(ir.F64))))
}

// Extreme is the least element for Minimum, and the greatest for Maximum.
func Extreme(a *graph.Array, code ops.Code, how Reduction) (graph.Value, error) {
	r := newReducer(a, how)
	best := r.ReadBack(r.best(code))
	if r.skipsNaN && !r.AllTrue(r.Op(ops.IsFinite, best)) {
		best = r.Op(ops.Where, r.Op(ops.Not, r.ReadBack(r.combine(ops.Maximum, graph.Of(r.Mask)))), graph.Real(math.NaN()), best)
	}
	return r.result(best)
}

// ExtremeIndex is the index of the first NaN, or else of the first such element.
func ExtremeIndex(a *graph.Array, code ops.Code, how Reduction) (graph.Value, error) {
	r := newReducer(a, how)
	if engine, has := a.Device().RealEngine().(ir.AxisOrdering); has && r.searchesInOnePass() {
		return r.result(r.ReadBack(r.findExtremes(engine, code)))
	}
	if r.Err == nil && a.Rank() == 1 && how.By == nil && !how.KeepDims && a.Shape().Size() >= longSearch {
		return extremeIndexByBlocks(a, code, how.SkipNaN)
	}
	hits := r.Op(ops.Equal, r.x, r.spread(r.best(code)))
	if a.Type().IsFloat() && !r.skipsNaN {
		hits = r.Op(ops.Or, hits, r.Op(ops.IsNaN, r.x))
	}
	if r.Err != nil {
		return graph.Value{}, r.Err
	}
	none := Integer(r.Length)
	first := r.ReadBack(r.combine(ops.Minimum, r.Op(ops.Where, hits, r.places(), none)))
	if r.skipsNaN && !r.AllTrue(r.Op(ops.Less, first, none)) {
		return graph.Value{}, fmt.Errorf("values that are all nan have no %s", a.Device().Table().Row(code).Name)
	}
	return r.result(first)
}

func liesInOrder(a *graph.Array) bool { return a.Stored() && a.Layout().Contiguous() }

// searchesInOnePass reports whether the reduction is one that ir.Extremes describes.
func (r *reducer) searchesInOnePass() bool {
	a := r.x.Array
	if r.Err != nil || r.groups != nil || r.Mask != nil || a.Type().IsComplex() || a.Size() == 0 || len(r.Axes) == 0 {
		return false
	}
	neighbours := r.Axes[len(r.Axes)-1]-r.Axes[0] == len(r.Axes)-1
	return neighbours && (liesInOrder(a) || (a.Bytes() <= smallSearch && r.Dev.Fits(a)))
}

func (r *reducer) findExtremes(engine ir.AxisOrdering, code ops.Code) graph.Value {
	checkpoint, x, outer := r.Dev.Checkpoint(), r.x, ir.Product(r.shape.Dims[:r.Axes[0]])
	if !liesInOrder(x.Array) {
		x = r.Dense(x)
	}
	return r.KeepOnly(checkpoint, r.Produce(ir.I64, r.Results, func(w ir.Workspace, dst *ir.Buffer) error {
		return engine.FindExtremes(w, ir.Extremes{
			Dst: dst, Src: x.Array.Buffer(), Offset: x.Array.Layout().Offset, Type: x.Array.Type(), Combiner: CombinerOf(code),
			Outer: outer, Length: r.Length, Inner: r.Results.Size() / outer,
		})
	}))
}

// extremeIndexByBlocks reads a long vector once, for the extreme of each block, and then searches
// only the best block. Blocks overlap a little, so that they have one length.
func extremeIndexByBlocks(a *graph.Array, code ops.Code, skipNaN bool) (graph.Value, error) {
	d, count := a.Device(), int64(searchBlocks)
	if err := d.StoreBeforeReuse(a); err != nil {
		return graph.Value{}, err
	}
	step := a.Shape().Size() / count
	width := a.Shape().Size() - (count-1)*step
	blocks := d.Remap(a, func(l graph.Layout) graph.Layout {
		return graph.Layout{Shape: graph.ShapeOf(count, width), Offset: l.Offset, Strides: [ir.MaxRank]int64{step * l.Strides[0], l.Strides[0]}}
	})
	bests, err := Extreme(blocks, code, Reduction{Axis: 1, SkipNaN: skipNaN})
	if err != nil {
		return graph.Value{}, err
	}
	all := Reduction{Axis: graph.AllAxes, SkipNaN: skipNaN}
	best, err := ExtremeIndex(bests.Array, code, all)
	if err != nil {
		return graph.Value{}, err
	}
	row := []graph.Range{{Start: int(real(best.Value)), Count: 1, Drop: true}}
	within, err := ExtremeIndex(d.Remap(blocks, func(l graph.Layout) graph.Layout { return l.Sliced(row) }), code, all)
	return graph.Real(real(best.Value)*float64(step) + real(within.Value)), err
}
