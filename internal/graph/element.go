package graph

import (
	"math"

	"github.com/clrepl/clrepl/internal/ir"
)

// hostMemory gives the bytes from element index on, if the array is stored in the host's own
// memory, and else nil. The index must be in range.
func (a *Node) hostMemory(index int) []byte {
	if a.kind != ir.Load || a.storage.buffer.Host == nil {
		return nil
	}
	return a.storage.buffer.Host[a.layout.position(int64(index))*int64(a.typ.Size()):]
}

// QuickElement is a short cut to Element, for loops on plain numbers. It gives NaN unless the
// element is a real number that can be read straight from memory. The index must be in range.
func (a *Node) QuickElement(index int) float64 {
	x := math.NaN()
	switch memory := a.hostMemory(index); {
	case memory == nil:
		return x
	case a.typ == ir.F64:
		x = ir.Elements[float64](memory)[0]
	case a.typ == ir.F32:
		x = float64(ir.Elements[float32](memory)[0])
	case a.typ == ir.I64 && math.Abs(float64(ir.Elements[int64](memory)[0])) < MaxElements:
		x = float64(ir.Elements[int64](memory)[0])
	default:
		return x
	}
	a.graph.stats.BytesDown += int64(a.typ.Size())
	return x
}

// QuickSetElement is the same short cut to SetElement. It reports whether it could write in place.
func (a *Node) QuickSetElement(index int, x float64) bool {
	switch memory := a.hostMemory(index); {
	case memory == nil || a.refs > 1 || len(a.storage.views) > 1:
		return false
	case a.typ == ir.F64:
		ir.Elements[float64](memory)[0] = x
	case a.typ == ir.F32:
		ir.Elements[float32](memory)[0] = float32(x)
	case a.typ == ir.I64 && x == math.Trunc(x) && math.Abs(x) < MaxElements:
		ir.Elements[int64](memory)[0] = int64(x)
	default:
		return false
	}
	a.graph.stats.BytesUp += int64(a.typ.Size())
	return true
}
