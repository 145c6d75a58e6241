package gpu

import (
	"math"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Seed restarts the random numbers.
func (d *Device) Seed(seed uint64) { d.graph().Seed(seed) }

// Uniform draws from [0, 1). The numbers are fixed now, however late they are computed.
func (d *Device) Uniform(t ir.Type, sizes []int) (*Array, error) {
	return arrayResult(d.graph().Uniform(t, sizes))
}

// Normal draws from the standard normal distribution, by the Box-Muller transform.
func Normal(d *Device, t ir.Type, sizes []int) (*Array, error) {
	u, err := d.Uniform(t, sizes)
	if err != nil {
		return nil, err
	}
	v, err := d.Uniform(t, sizes)
	if err != nil {
		return nil, err
	}
	c := builder{dev: d}
	radius := c.op(ops.Sqrt, c.op(ops.Mul, c.op(ops.Log, c.op(ops.Sub, Real(1), Of(u))), Real(-2)))
	return c.op(ops.Mul, radius, c.op(ops.Cos, c.op(ops.Mul, Of(v), Real(2*math.Pi)))).Array, c.err
}
