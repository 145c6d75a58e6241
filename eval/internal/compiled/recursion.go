package compiled

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
)

// hotCalls of a function by itself repay entering compiled code. firstCalls in all repay lowering it.
const hotCalls, firstCalls = 32, 1000

// Recursion is a function at the top level that calls itself.
type Recursion struct {
	*Loop
	calls int // since it was last called from elsewhere
}

// NewRecursion prepares an fn statement.
func NewRecursion(world *World, mode Mode, function lower.Loop) *Recursion {
	return &Recursion{Loop: New(world, mode, function)}
}

// Call reports false if the interpreter is to make the call. The calls inside it may go so deep.
func (c *Recursion) Call(fn *value.Function, args []value.Value, fromItself bool, depth int) (result value.Value, done bool) {
	c.calls++
	if !fromItself {
		c.calls = 0
	}
	c.heat++
	if c.givenUp || c.calls < 0 || (c.mode != Always && (c.calls < hotCalls || c.heat < firstCalls)) || c.world.Device().Rehearses() {
		return result, false
	}
	if len(args) != len(fn.Code.Parameters) || slices.ContainsFunc(args, func(x value.Value) bool { return x.Kind != value.NumberKind }) {
		return result, false
	}
	r, refusal := c.choose(&lower.Entry{Sequence: lower.Sequence{Ramp: builtin.Ramp{Count: 1}, Array: value.OfFunction(fn)}}, inOrderOnly)
	if refusal != nil && refusal.IsEarly {
		return result, false
	}
	// Moving arrays to the host for each call could cost far more than the call.
	c.givenUp = r == nil || (c.hasOwnMemory() && len(r.Nest.Buffers) > 0)
	if c.givenUp {
		return result, false
	}
	for i, x := range args {
		r.Frame[r.Arguments[i]] = ir.NewScalar(ir.F64, complex(x.Re, 0))
	}
	r.plan, r.limit = &nest.Plan{Route: nest.Processor, Groups: 1}, int64(depth)
	exit, err := r.execute()
	if err == nil && exit == nest.Finished {
		return r.Result(), true
	}
	// The interpreter meets the same cause, and reports it if it is an error. Until then, trying again would repeat the work.
	c.calls, c.exits = math.MinInt, c.exits+1
	c.givenUp = c.exits >= manyExits
	c.makeConservative(r.Exits[exit].Statement)
	return result, false
}
