package autodiff

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
)

// arraySpec is the shape and type of an array. A number has no sizes, and is F64 if it is real.
type arraySpec struct {
	typ   ir.Type
	sizes []int
}

func specOf(x value.Value) arraySpec {
	x = x.Primal()
	switch x.Kind {
	case value.ArrayKind:
		return arraySpec{x.Array().Type(), x.Array().Sizes()}
	case value.DeferredKind:
		return arraySpec{typ: ir.F64}
	}
	return arraySpec{typ: value.TypeOf(x)}
}

func (spec arraySpec) rank() int { return len(spec.sizes) }

func (spec arraySpec) equals(other arraySpec) bool {
	return spec.typ == other.typ && slices.Equal(spec.sizes, other.sizes)
}

func (spec arraySpec) size() int { return ir.Product(spec.sizes) }
