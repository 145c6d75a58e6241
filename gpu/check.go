package gpu

import (
	"math"
	"strconv"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// FirstFailure gives the row-major number of the first false element of a bool array, in one pass.
func (c *Builder) FirstFailure(ok graph.Value) (index int, failed bool) {
	if c.Err != nil || ok.Array.Shape().Size() == 0 {
		return 0, false
	}
	none := Integer(ok.Array.Shape().Size())
	first := c.ReadBack(c.Fold(ops.Minimum, c.Op(ops.Where, ok, none, graph.Of(c.Dev.Indices(ok.Array.Shape()))), graph.AllAxes))
	return int(real(first.Value)), c.Err == nil && first != none
}

// offender gives, as text for an error, the first of some real values for which ok is false.
func (c *Builder) offender(values, ok graph.Value) (text string, found bool) {
	if values.Array == nil {
		return elementText(ir.F64, ir.NewScalar(ir.F64, values.Value)), !c.AllTrue(ok)
	}
	index, failed := c.FirstFailure(ok)
	if !failed {
		return "", false
	}
	a := values.Array
	ranges := make([]graph.Range, a.Rank())
	for axis := a.Rank() - 1; axis >= 0; axis-- {
		ranges[axis] = graph.Range{Start: index % a.Dim(axis), Count: 1, Step: 1}
		index /= a.Dim(axis)
	}
	var data []byte
	var element ir.Scalar
	data, c.Err = a.Peek(ranges...)
	copy(element.Bytes(a.Type()), data)
	return elementText(a.Type(), element), c.Err == nil
}

func elementText(t ir.Type, element ir.Scalar) string {
	switch x := real(element.Value(t)); {
	case t <= ir.I64:
		return strconv.FormatInt(int64(element[0]), 10)
	case math.IsNaN(x):
		return "nan"
	case x == math.Trunc(x) && math.Abs(x) <= graph.MaxElements:
		return strconv.FormatInt(int64(x), 10)
	case math.IsInf(x, 1):
		return "inf"
	case math.IsInf(x, -1):
		return "-inf"
	default:
		return strconv.FormatFloat(x, 'g', -1, 8*t.Size())
	}
}
