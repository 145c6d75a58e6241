package library

import (
	"math"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/internal/ops"
)

func histogram(c *Call) value.Value {
	a, lo, hi := c.binRange(c.array("x"), "lo", "hi")
	return c.arrayResult(a.Histogram(c.whole("bins"), lo, hi))
}

// binRange reads the two parameters that limit a histogram's bins; one that is left out comes from the data.
// Large integers and their limits come back less a common origin.
func (c *Call) binRange(a *gpu.Array, low, high string) (rebased *gpu.Array, lo, hi float64) {
	limits := func(origin float64) {
		if !c.has(low) || !c.has(high) {
			var err error
			lo, hi, err = a.FiniteRange()
			c.check(err)
		}
		// A limit that was left out gives way to one that was given.
		if c.has(low) {
			lo = c.real(low) - origin
			hi = max(lo, hi)
		}
		if c.has(high) {
			if hi = c.real(high) - origin; !c.has(low) {
				lo = min(lo, hi)
			}
		}
	}
	limits(0)
	var origin float64
	if a, origin = c.rebased(a, lo, hi); origin != 0 {
		limits(origin)
	}
	return a, lo, hi
}

// rebased subtracts an origin from integers that lie from about lo to hi, if a float would round them.
func (c *Call) rebased(a *gpu.Array, lo, hi float64) (rebased *gpu.Array, origin float64) {
	exact := float64(1 << 24)
	if c.ctx.Device.Info().Doubles {
		exact = value.WholeBound
	}
	// Any difference within such a span fits an i64, and one from outside it cannot wrap into it.
	if a.Type() != ir.I64 || max(-lo, hi) < exact/2 || !(lo <= hi && hi-lo < 1<<62 && max(-lo, hi) <= 1<<63) {
		return a, 0
	}
	origin = math.Floor(min(lo, math.Nextafter(1<<63, 0)))
	return c.apply(ops.Sub, value.OfArray(a), value.Number(origin)).Array(), origin
}
