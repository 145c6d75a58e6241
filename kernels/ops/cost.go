package ops

import "github.com/clrepl/clrepl/kernels/ir"

// What an approximated function costs, in simple operations. On a processor the common real ones are the
// quickest by far, above all with an OpenCL driver, while a GPU treats them all alike.
const VectorCost, scalarCost = 16, 256

// Cost is about how many simple operations a processor takes for one element of type t.
func (op *Op) Cost(t ir.Type) int64 {
	switch {
	case op.ULP == 0:
		return 1
	case op.common && !t.IsComplex():
		return VectorCost
	}
	return scalarCost
}
