package primitive

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/lower/intrinsic"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file serves the primitives that are blocked algorithms of each engine. In a loop each has a small form, which is
// plain loops in std, for the sizes at which calling the array form would take longer than the work.

// The simple operations that take as long as a call of an array form, on the host and on a device that must be waited for.
const littleOnHost, littleOnDevice = 30_000, 200_000

// small is the loop form that a function of std gives, which takes the primitive's arguments.
func small(name string) intrinsic.Lowering {
	return func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
		values := slices.Clone(args.Values)
		for i, x := range values {
			if x.IsNothing() {
				values[i].Other = value.None()
			}
		}
		return c.CallSmallForm(name, values...)
	}
}

func smallFormQueries() []Definition {
	nothing := func(*builtin.Call) value.Value { return value.Nothing() }
	// A kernel cannot call an array form, so it goes on.
	expect := func(c *intrinsic.Calls, holds nest.Reg) emit.Operand {
		if !c.InKernel {
			c.Guard(holds)
		}
		return emit.Operand{}
	}
	return []Definition{
		query(builtin.Builtin{Name: "_expect", Params: "holds"}, nothing, func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
			return expect(c, c.Numbers.Truth(args.Values[0]))
		}),
		query(builtin.Builtin{Name: "_expect_little", Params: "work"}, nothing, func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
			most := float64(littleOnHost)
			if c.Device.Info().GPU {
				most = littleOnDevice
			}
			return expect(c, c.Op(ops.LessEqual, args.Values[0].Number.Value, c.Real(most)))
		}),
		// It is whether the call is inside a map or a parallel for, which cannot recurse, nor let a type depend on a value.
		query(builtin.Builtin{Name: "_is_in_kernel"}, func(*builtin.Call) value.Value { return value.Bool(false) },
			func(c *intrinsic.Calls, _ intrinsic.Arguments) emit.Operand {
				return c.Numbers.Literal(value.Bool(c.InKernel))
			}),
		// It gives exp(-2i * pi * k / n) for each k below n.
		query(builtin.Builtin{Name: "_roots_of_unity", Params: "n, dtype"}, func(c *builtin.Call) value.Value {
			t, _ := ir.ParseType(c.Text("dtype"))
			return c.ArrayResult(rootsOfUnity(c.Ctx.Device, t, int64(c.Whole("n"))))
		}, rootsLoop),
	}
}

func rootsLoop(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
	n, t := c.Numbers.WholeNumber(args.Get("n")), c.ArrayType(args.Get("dtype"), ir.C128)
	if c.Depth(n) == 0 {
		return ofArray(c.Arrays.Hoist(t, emit.Hoisted{Dims: []nest.Reg{n}, Compute: func(before *emit.Before) (*graph.Array, error) {
			return rootsOfUnity(before.Device, t, before.Frame.Int(n))
		}}))
	}
	step := c.Op(ops.Div, c.Real(-2*math.Pi), c.Convert(n, ir.F64))
	return ofArray(c.Arrays.Copied(emit.Generated(t, []nest.Reg{n}, func(k []nest.Reg) nest.Reg {
		angle := c.Op(ops.Mul, c.Convert(k[0], ir.F64), step)
		return c.Convert(c.Op(ops.Complex, c.Op(ops.Cos, angle), c.Op(ops.Sin, angle)), t)
	})))
}

// rootsOfUnity takes out whole quarter turns, so that those roots are exact.
func rootsOfUnity(dev *graph.Device, t ir.Type, n int64) (*graph.Array, error) {
	roots, err := dev.NewBytes(t, []int{int(n)})
	if err != nil || n == 0 {
		return roots.Array, err
	}
	data := make([]byte, 0, roots.Len())
	for k := range n {
		quarters := (4*k + n/2) / n
		sin, cos := math.Sincos(math.Pi / 2 * float64(4*k-quarters*n) / float64(n))
		for range quarters {
			cos, sin = -sin, cos
		}
		root := ir.NewScalar(t, complex(cos, -sin))
		data = append(data, root.Bytes(t)...)
	}
	_, err = roots.WriteAt(data, 0)
	return roots.Array, err
}
