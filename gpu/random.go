package gpu

import (
	"math"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Normal draws from the standard normal distribution, by the Box-Muller transform.
func Normal(d *graph.Device, t ir.Type, sizes []int) (*graph.Array, error) {
	u, err := d.Uniform(t, sizes)
	if err != nil {
		return nil, err
	}
	v, err := d.Uniform(t, sizes)
	if err != nil {
		return nil, err
	}
	c := builder{dev: d}
	radius := c.op(ops.Sqrt, c.op(ops.Mul, c.op(ops.Log, c.op(ops.Sub, graph.Real(1), graph.Of(u))), graph.Real(-2)))
	return c.op(ops.Mul, radius, c.op(ops.Cos, c.op(ops.Mul, graph.Of(v), graph.Real(2*math.Pi)))).Array, c.err
}
