package gpu

import (
	"math"

	"github.com/clrepl/clrepl/internal/ir"
)

// AllAxes reduces an array to one number.
const AllAxes = -1

const (
	// longRow is the length from which the elements of one row keep a group of work-items busy.
	longRow = 128
	// fewResults is too few to keep them busy with one result each.
	fewResults = 32
)

// fold combines elements with the row named add, mul, minimum or maximum, which must work in a's
// type. It drops the axis; over all axes the result has rank 0. The order depends only on the
// shape and the device, so the result does not show whether a was stored.
func (d *Device) fold(name string, a *Array, axis int) (*Array, error) {
	var kept shape
	if axis != AllAxes {
		kept = a.without(axis)
	}
	if a.size() == 0 {
		return d.constant(a.typ, kept, identity(name, a.typ)), nil
	}
	if err := d.storeReused(true, a); err != nil {
		return nil, err
	}
	mark := d.Mark()
	for {
		partial, err := d.foldOnce(name, a, axis)
		if err != nil {
			return nil, err
		}
		if a = d.sweepExcept(mark, partial.parts); a.size() == kept.size() {
			a.layout = denseLayout(kept)
			return a, nil
		}
		axis = partial.axis
	}
}

// partialFold is a matrix of partial results, to be combined along the axis.
type partialFold struct {
	parts *Array
	axis  int
}

func (d *Device) foldOnce(name string, a *Array, axis int) (partialFold, error) {
	var keptAxes, foldedAxes []int
	kept, folded, inner := int64(1), int64(1), true
	for i := range a.rank {
		if axis == AllAxes || axis == i {
			foldedAxes, folded = append(foldedAxes, i), folded*a.dims[i]
		} else {
			keptAxes, kept = append(keptAxes, i), kept*a.dims[i]
			inner = inner && (i < axis || a.dims[i] == 1)
		}
	}
	sink, result := ir.ReduceOuter, partialFold{axis: 0}
	if folded == 1 || (inner && folded >= longRow) || (kept < fewResults && folded >= kept) {
		sink, result.axis = ir.ReduceInner, 1
	}
	parts := d.engine.Parts(sink, kept, folded)
	s := shapeOf(parts, kept)
	if sink == ir.ReduceInner {
		s = shapeOf(kept, parts)
	}
	var err error
	if result.parts, err = d.empty(a.typ, s); err != nil {
		return result, err
	}

	f := &d.fuser
	f.begin(a.shape, d.walk.start(a))
	f.scalar(identity(name, a.typ))
	f.output(a, f.lookup(result.parts.storage.buffer, 0))
	f.program.Sink, f.program.Combine, f.launch.Parts = sink, d.table.Op(name).ID, parts
	if sink == ir.ReduceInner {
		f.program.Kept = f.collapse(keptAxes, foldedAxes)
	} else {
		f.collapse(foldedAxes, keptAxes)
	}
	return result, d.run(false)
}

func identity(name string, t ir.Type) ir.Scalar {
	switch name {
	case "add":
		return ir.Scalar{}
	case "mul":
		return ir.NewScalar(t, 1)
	case "maximum":
		if t == ir.Bool {
			return ir.Scalar{}
		}
		return ir.NewScalar(t, complex(math.Inf(-1), 0))
	}
	return ir.NewScalar(t, complex(math.Inf(1), 0))
}

// settled reads a result of rank 0 back as a number, and leaves any other on the device.
func settled(a *Array, err error) (Value, error) {
	if err != nil || a.rank > 0 {
		return Of(a), err
	}
	number, err := a.Element(0)
	return Value{Number: number}, err
}
