package autodiff

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
)

// Spec is the shape and type of an array. A number has no sizes, and is F64 if it is real.
type Spec struct {
	Type  ir.Type
	Sizes []int
}

func SpecOf(x value.Value) Spec {
	x = x.Primal()
	switch x.Kind {
	case value.ArrayKind:
		return Spec{x.Array().Type(), x.Array().Sizes()}
	case value.DeferredKind:
		return Spec{Type: ir.F64}
	}
	return Spec{Type: value.TypeOf(x)}
}

func (spec Spec) Rank() int { return len(spec.Sizes) }

func (spec Spec) equals(other Spec) bool {
	return spec.Type == other.Type && slices.Equal(spec.Sizes, other.Sizes)
}

func (spec Spec) Size() int { return ir.Product(spec.Sizes) }

// withPartsOf keeps the precision, and is complex only if x is.
func (spec Spec) withPartsOf(x value.Value) Spec {
	spec.Type = spec.Type.Real()
	if isComplex(x) {
		spec.Type = spec.Type.Complex()
	}
	return spec
}
