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
	c := Builder{Dev: d}
	radius := c.Op(ops.Sqrt, c.Op(ops.Mul, c.Op(ops.Log, c.Op(ops.Sub, graph.Real(1), graph.Of(u))), graph.Real(-2)))
	return c.Op(ops.Mul, radius, c.Op(ops.Cos, c.Op(ops.Mul, graph.Of(v), graph.Real(2*math.Pi)))).Array, c.Err
}
