package emit

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Domain is the elements of a loop in which every array that changes has one shape, and is computed element by
// element. The loops are then turned inside out: each element goes through all the iterations, in registers.
type Domain struct {
	Dims   []nest.Reg
	Number nest.Reg // of the element, in row-major order
	Index  []nest.Reg
}

// Holding is an array of which only the element under way is known.
func (d *Domain) Holding(t ir.Type, element nest.Reg) *Array {
	return &Array{
		Type: t, Dims: d.Dims, Element: true,
		At: func([]nest.Reg) nest.Reg { return element }, flat: func(nest.Reg) nest.Reg { return element },
	}
}

// ElementOf guards that an array has the domain's shape, and computes the element under way.
func (e *Arrays) ElementOf(a *Array) nest.Reg {
	d := e.Domain
	if a.Rank() != len(d.Dims) {
		e.Refuse("it is not elementwise")
	}
	for axis, size := range a.Dims {
		e.Guard(e.Op(ops.Equal, size, d.Dims[axis]))
	}
	if a.flat != nil {
		return a.flat(d.Number)
	}
	return a.At(d.Index)
}
