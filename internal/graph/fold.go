package graph

import (
	"math"

	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/internal/ops"
)

// AllAxes reduces an array to one number.
const AllAxes = -1

const (
	// longRow is the length from which the elements of one row keep a group of work-items busy.
	longRow = 128
	// fewResults is too few to keep them busy with one result each.
	fewResults = 32
)

// Fold combines elements with Add, Mul, Minimum or Maximum, which must work in a's
// type. It drops the axis; over all axes the result has rank 0. The order depends only on the
// shape and the device, so the result does not show whether a was stored.
func (g *Graph) Fold(code ops.Code, a *Node, axis int) (*Node, error) {
	var kept Shape
	if axis != AllAxes {
		kept = a.layout.Without(axis)
	}
	if a.size() == 0 {
		return g.Constant(a.typ, kept, Identity(code, a.typ)), nil
	}
	if err := g.StoreBeforeReuse(a); err != nil {
		return nil, err
	}
	checkpoint := g.Checkpoint()
	for {
		partial, err := g.foldOnce(code, a, axis)
		if err != nil {
			return nil, err
		}
		if a = g.ReleaseExcept(checkpoint, partial.parts); a.size() == kept.Size() {
			a.layout = DenseLayout(kept)
			return a, nil
		}
		axis = partial.axis
	}
}

// partialFold is a matrix of partial results, to be combined along the axis.
type partialFold struct {
	parts *Node
	axis  int
}

func (g *Graph) foldOnce(code ops.Code, a *Node, axis int) (partialFold, error) {
	var keptAxes, foldedAxes []int
	kept, folded, inner := int64(1), int64(1), true
	for i := range a.layout.Rank {
		if axis == AllAxes || axis == i {
			foldedAxes, folded = append(foldedAxes, i), folded*a.layout.Dims[i]
		} else {
			keptAxes, kept = append(keptAxes, i), kept*a.layout.Dims[i]
			inner = inner && (i < axis || a.layout.Dims[i] == 1)
		}
	}
	sink, result := ir.ReduceOuter, partialFold{axis: 0}
	if folded == 1 || (inner && folded >= longRow) || (kept < fewResults && folded >= kept) {
		sink, result.axis = ir.ReduceInner, 1
	}
	parts := g.engine.Parts(sink, kept, folded)
	s := ShapeOf(parts, kept)
	if sink == ir.ReduceInner {
		s = ShapeOf(kept, parts)
	}
	var err error
	if result.parts, err = g.Empty(a.typ, s); err != nil {
		return result, err
	}

	f := &g.fuser
	f.begin(a.layout.Shape, g.walk(a))
	f.scalar(Identity(code, a.typ))
	f.output(a, f.lookup(result.parts.storage.buffer, 0))
	f.program.Sink, f.program.Combine, f.launch.Parts = sink, g.table.Row(code).ID, parts
	if sink == ir.ReduceInner {
		f.program.Kept = f.collapse(keptAxes, foldedAxes)
	} else {
		f.collapse(foldedAxes, keptAxes)
	}
	return result, g.run(false)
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
