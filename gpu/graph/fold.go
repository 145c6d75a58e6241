package graph

import (
	"errors"
	"math"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// AllAxes reduces an array to one number.
const AllAxes = -1

const (
	// longRow is the length from which the elements of one row keep a group of work-items busy.
	longRow = 128
	// fewResults is too few to keep them busy with one result each.
	fewResults = 32
	// mostPartials bounds the partial results of one launch, and so a fold's scratch memory. Columns on a GPU
	// get more, as each of their partial results stands for too little work to keep it busy.
	mostPartials, mostColumnPartials = 1 << 16, 1 << 22
	// splitMultiple keeps the second half of a long axis aligned for vector loads.
	splitMultiple = 1024
)

// Fold combines elements with Add, Mul, Minimum or Maximum, which must work in a's
// type. It drops the axis; over all axes the result has rank 0. The order depends only on the
// shape and the device, so the result does not show whether a was stored.
func (dev *Device) Fold(code ops.Code, a *Array, axis int) (*Array, error) {
	var kept Shape
	if axis != AllAxes {
		kept = a.layout.Without(axis)
	}
	if a.size() == 0 {
		return dev.Constant(a.typ, kept, Identity(code, a.typ)), nil
	}
	if err := dev.StoreBeforeReuse(a); err != nil {
		return nil, err
	}
	checkpoint := dev.Checkpoint()
	if axis != AllAxes && a.Rank() > 1 && a.layout.Dims[axis] == 1 { // it is elementwise, and an engine is slow on rows of one
		only := dev.Remap(a, func(l Layout) Layout {
			copy(l.Strides[axis:], l.Strides[axis+1:])
			l.Shape, l.Strides[kept.Rank] = kept, 0
			return l
		})
		result, err := dev.Apply(dev.table.Row(code), Of(dev.Constant(a.typ, Shape{}, Identity(code, a.typ))), Of(only))
		if err != nil {
			return nil, err
		}
		return result.Array, dev.Compute(dev.ReleaseExcept(checkpoint, result.Array))
	}
	result, err := dev.foldInHalves(code, a, axis)
	if errors.Is(err, ErrMoved) {
		dev.ReleaseSince(checkpoint)
		result, err = dev.foldInHalves(code, a, axis)
	}
	if err != nil {
		return nil, err
	}
	result.layout = DenseLayout(kept)
	return result, nil
}

// foldInHalves gives the results densely, in any shape. If one launch would leave too many partial
// results, it folds each half of the array and combines the two.
func (dev *Device) foldInHalves(code ops.Code, a *Array, axis int) (*Array, error) {
	checkpoint, plan := dev.Checkpoint(), dev.planFold(a.layout.Shape, axis)
	limit := int64(mostPartials)
	if dev.info.GPU && plan.sink == ir.ReduceOuter {
		limit = mostColumnPartials
	}
	if plan.parts <= max(limit/plan.kept, 2) {
		return dev.foldPartials(code, a, plan)
	}
	cut := plan.foldedAxes[slices.IndexFunc(plan.foldedAxes, func(i int) bool { return a.layout.Dims[i] > 1 })]
	length := a.layout.Dims[cut]
	middle := length / 2
	if middle > splitMultiple {
		middle -= middle % splitMultiple
	}
	var halves [2]Value
	for i, part := range [2][2]int64{{0, middle}, {middle, length - middle}} {
		half, err := dev.foldInHalves(code, dev.Remap(a, func(l Layout) Layout { return l.Narrowed(cut, part[0], part[1]) }), axis)
		if err != nil {
			return nil, err
		}
		half.layout = DenseLayout(ShapeOf(plan.kept))
		halves[i] = Of(half)
	}
	both, err := dev.Apply(dev.table.Row(code), halves[:]...)
	if err != nil {
		return nil, err
	}
	return both.Array, dev.Compute(dev.ReleaseExcept(checkpoint, both.Array))
}

// foldPartials folds once, and then the partial results until each line has one.
func (dev *Device) foldPartials(code ops.Code, a *Array, plan foldPlan) (*Array, error) {
	for checkpoint := dev.Checkpoint(); ; {
		partials, err := dev.foldOnce(code, a, plan)
		if err != nil {
			return nil, err
		}
		a = dev.ReleaseExcept(checkpoint, partials)
		if plan.parts == 1 {
			return a, nil
		}
		_, axis := plan.partials()
		plan = dev.planFold(a.layout.Shape, axis)
	}
}

// foldPlan is how one launch of a fold divides its work.
type foldPlan struct {
	sink                 ir.Sink
	keptAxes, foldedAxes []int
	kept, parts          int64 // results, and the partial results of each
}

// partials gives the shape of the partial results, and the axis along which they combine.
func (p foldPlan) partials() (s Shape, axis int) {
	if p.sink == ir.ReduceInner {
		return ShapeOf(p.kept, p.parts), 1
	}
	return ShapeOf(p.parts, p.kept), 0
}

func (dev *Device) planFold(s Shape, axis int) foldPlan {
	p, folded, inner := foldPlan{sink: ir.ReduceOuter, kept: 1}, int64(1), true
	p.keptAxes, p.foldedAxes = dev.foldAxes(s.Rank, axis)
	for i := range s.Rank {
		if axis == AllAxes || axis == i {
			folded *= s.Dims[i]
		} else {
			p.kept *= s.Dims[i]
			inner = inner && (i < axis || s.Dims[i] == 1)
		}
	}
	if folded == 1 || (inner && folded >= longRow) || (p.kept < fewResults && folded >= p.kept) {
		p.sink = ir.ReduceInner
	}
	p.parts = dev.engine.Parts(p.sink, p.kept, folded)
	return p
}

// foldAxes lists the axes that a fold keeps, and those that it drops. It makes each pair of lists once.
func (dev *Device) foldAxes(rank, axis int) (kept, folded []int) {
	lists := &dev.axisLists[rank][axis+1]
	switch {
	case lists[1] != nil:
	case axis == AllAxes:
		lists[1] = Axes(rank)
	default:
		lists[0], lists[1] = slices.Delete(Axes(rank), axis, axis+1), []int{axis}
	}
	return lists[0], lists[1]
}

func (dev *Device) foldOnce(code ops.Code, a *Array, plan foldPlan) (*Array, error) {
	s, _ := plan.partials()
	partials, err := dev.Empty(a.typ, s)
	if err != nil {
		return nil, err
	}
	f := &dev.fuser
	f.begin(a.layout.Shape, dev.walk(a))
	f.scalar(Identity(code, a.typ))
	f.output(a, f.lookup(partials.storage.buffer, 0))
	f.program.Sink, f.program.Combine, f.launch.Parts = plan.sink, dev.table.Row(code).ID, plan.parts
	if plan.sink == ir.ReduceInner {
		f.program.Kept = f.collapse(plan.keptAxes, plan.foldedAxes)
	} else {
		f.collapse(plan.foldedAxes, plan.keptAxes)
	}
	return partials, dev.run(false)
}

// Identity is the element that leaves a fold unchanged.
func Identity(code ops.Code, t ir.Type) ir.Scalar {
	switch code {
	case ops.Add:
		return ir.Scalar{}
	case ops.Mul:
		return ir.NewScalar(t, 1)
	case ops.Maximum:
		if t == ir.Bool {
			return ir.Scalar{}
		}
		return ir.NewScalar(t, complex(math.Inf(-1), 0))
	}
	return ir.NewScalar(t, complex(math.Inf(1), 0))
}
