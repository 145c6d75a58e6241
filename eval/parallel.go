package eval

import (
	"github.com/clrepl/clrepl/eval/internal/compiled"
	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
)

// parallel compiles a parallel for, whose body the interpreter never runs.
func (c *compiler) parallel(n *lang.Node) statement {
	in, at, sequence, kernel := c.in, c.site(n), c.sequence(n.Kids[0], n.Pattern()), c.kernel(n)
	c.block(n.Kids[1]) // so that functions in it have their numbers
	return func(f *value.Frame) flow {
		in.run.poll(at)
		at.Check(kernel.RunParallel(&lower.Entry{Frame: f, Sequence: sequence(f)}))
		return proceed
	}
}

func (c *compiler) kernel(n *lang.Node) *compiled.Kernel {
	loop := c.lowerable(n, c.scope)
	loop.ChecksAll = c.in.options.Check
	return compiled.NewKernel(&c.in.world, loop)
}
