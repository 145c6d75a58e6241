package library

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func kernelBuiltins() []builtin.Builtin {
	return builtin.InGroup("Kernels", []builtin.Builtin{{
		Name: "map", Params: "f, values...", Run: mapFunction,
		Help:    "a function of numbers, applied to each element of arrays that broadcast; it may branch, loop and return several values",
		Example: "fn size(x) { if x < 0 { return -x }; return 2 * x }; map(size, [-1, 2])",
	}, {
		Name: "kernel", Params: "source, name?", Run: newKernel,
		Help:    "OpenCL C as a function, to be called with its arguments and size= and group=; it gives the arrays that it may write. A faulty one can crash clrepl",
		Example: `fn build() = kernel("kernel void count(global long *y) { y[get_global_id(0)] = get_global_id(0); }")`,
	}})
}

func mapFunction(c *builtin.Call) value.Value {
	fn := c.Function("f")
	var shape graph.Shape
	for _, x := range c.Rest {
		if !x.IsNumeric() {
			c.Fail("it applies %s to numbers and arrays, not to %s%s", fn.Name, x.Describe(), value.OperandHint(x))
		}
		if x.Kind == value.ArrayKind {
			var err error
			shape, err = graph.Broadcast(shape, x.Array().Layout().Shape)
			c.Check(err)
		}
	}
	at := &value.CallSite{Site: c.At.Site}
	if fn.Code == nil {
		b := c.Ctx.Library.Named(fn.Name)
		c.Want("f", "a function of numbers", b.Op != nil || b.IsElementwise(len(c.Rest)))
		return c.Ctx.Program.Invoke(at, b, slices.Clone(c.Rest)).Settled()
	}
	if shape.Rank == 0 {
		c.Fail("it needs an array to apply %s to; on numbers, call %[1]s itself", fn.Name)
	}
	fn.Code.Bind(at, c.Rest, make([]value.Value, len(fn.Code.Parameters)))
	results, err := fn.Code.Map(fn, c.Rest, shape, PlainSteps(c.Ctx))
	c.Check(err)
	return oneOrSeveral(results)
}

// PlainSteps is value.Steps straight on the graph.
func PlainSteps(ctx *builtin.Context) value.Steps { return plainSteps{ctx.Device} }

type plainSteps struct{ dev *graph.Device }

func (s plainSteps) Apply(op *ops.Op, operands []value.Value) (value.Value, error) {
	nodes := make([]graph.Value, len(operands))
	for i, x := range operands {
		nodes[i] = x.Operand()
	}
	result, err := s.dev.Apply(op, nodes...)
	return value.OfArray(result.Array), err
}

func (s plainSteps) Recast(x value.Value, t ir.Type, shape graph.Shape) (value.Value, error) {
	a, err := s.dev.Recast(x.Array(), t, shape)
	return value.OfArray(a), err
}

func oneOrSeveral(values []value.Value) value.Value {
	switch len(values) {
	case 0:
		return value.Nothing()
	case 1:
		return values[0]
	}
	return value.OfTuple(values)
}

func newKernel(c *builtin.Call) value.Value {
	k := value.Kernel{Source: c.Text("source")}
	names := slices.Sorted(maps.Keys(build(c, k.Source)))
	switch {
	case len(names) == 0:
		c.Fail("the source has no kernel; one starts with kernel void")
	case c.Has("name"):
		k.Entry = c.Text("name")
		c.Want("name", "one of "+strings.Join(names, ", "), slices.Contains(names, k.Entry))
	case len(names) > 1:
		c.Fail("the source has the kernels %s; choose one with name=", strings.Join(names, ", "))
	default:
		k.Entry = names[0]
	}
	return value.OfKernel(k)
}

// build puts a compiler's error at its line in the script, if the source stands there as it is.
func build(c *builtin.Call, source string) map[string]ir.UserKernel {
	dev := c.Ctx.Device
	compiler, has := dev.RealEngine().(ir.Compiler)
	if !has {
		c.Fail("OpenCL C needs an OpenCL device, and this is the host engine; run with --device opencl, or write it with map or parallel for")
	}
	dev.SetFallback(nil) // the host could not run them
	kernels, err := compiler.BuildUserKernels(source, dev.Interrupted())
	if wrong := (*ir.SourceError)(nil); errors.As(err, &wrong) && c.At.Source != nil {
		// The script's line ends may be those of Windows.
		for _, lineEnd := range []string{"\n", "\r\n"} {
			written := strings.ReplaceAll(source, "\n", lineEnd)
			start, lines := strings.Index(c.At.Source.Text, written), strings.SplitAfter(written, "\n")
			if start >= 0 && wrong.Line >= 1 && wrong.Line <= len(lines) {
				start += len(strings.Join(lines[:wrong.Line-1], "")) + min(max(wrong.Column-1, 0), len(lines[wrong.Line-1]))
				fault.Site{Source: c.At.Source, Offset: start}.Fail("kernel: %s", wrong.Message)
			}
		}
	}
	c.Check(err)
	return kernels
}
