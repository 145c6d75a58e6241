package eval

import (
	"sync"

	"github.com/clrepl/clrepl/eval/internal/compiled"
	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
)

// parallel compiles a parallel for, whose body the interpreter never runs.
func (c *compiler) parallel(n *lang.Node) statement {
	in, at, sequence, plain := c.in, c.site(n), c.sequence(n.Kids[0], n.Pattern()), c.kernel(n)
	differentiated := sync.OnceValue(func() *compiled.Kernel { return compiled.NewKernel(&in.world, plain.Differentiated()) })
	c.block(n.Kids[1]) // so that functions in it have their numbers
	return func(f *value.Frame) flow {
		in.run.poll(at)
		kernel := plain
		if in.tracer.Active() {
			kernel = differentiated()
		}
		at.Check(kernel.RunParallel(&lower.Entry{Frame: f, Sequence: sequence(f)}))
		return proceed
	}
}

func (c *compiler) kernel(n *lang.Node) *compiled.Kernel {
	loop := c.lowerable(n, c.scope)
	loop.ChecksAll = c.in.options.Check
	return compiled.NewKernel(&c.in.world, loop)
}
