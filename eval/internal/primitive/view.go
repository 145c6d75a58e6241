package primitive

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/autodiff"
	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/lower/intrinsic"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file has the primitives that give the same elements in another layout, and copy nothing if they can help it.

func views() []Definition {
	return []Definition{define(builtin.Builtin{
		Name: "reshape", Params: "x, sizes...", Group: "Structure", Method: builtin.InPlace,
		Help: "the same elements in another shape; a size of -1 is worked out", Example: "reshape(range(6), 2, -1)",
	}, forms[Spec]{
		shape: reshapedSpec,
		array: func(c *builtin.Call, s Spec) value.Value {
			return c.ArrayResult(c.Ctx.Device.Reshape(c.Array("x"), s.Shape))
		},
		loop:       reshapeLoop,
		derivative: sameElements,
	}),
		// It is x[start:stop:step] along an axis. A bound past the end is clamped, so that an axis may be empty.
		define(builtin.Builtin{Name: "_slice", Params: "x, axis?, start?, stop?, step = 1"}, forms[slicePlan]{
			shape: planSlice,
			array: func(c *builtin.Call, p slicePlan) value.Value {
				return c.ArrayResult(c.Ctx.Device.ViewOf(p.x, func(l graph.Layout) graph.Layout {
					l = l.Narrowed(p.axis, int64(p.Start), int64(p.Count))
					l.Strides[p.axis] *= int64(p.Step)
					return l
				}))
			},
			loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				x := c.Array(args, "x")
				subscripts := slices.Repeat([]emit.Operand{{Parts: make([]emit.Operand, 3)}}, c.LineAxis(args, x.Rank()))
				return c.Subscripts.Index(x, append(subscripts, emit.Operand{Parts: args.Values[2:]}))
			},
			derivative: sliceVJP,
		}),
		// With no axes it reverses them, and turns a matrix in tiles, as reading that across its rows would be slow.
		define(builtin.Builtin{Name: "_permute", Params: "x, axes..."}, forms[permutePlan]{
			shape: func(c *builtin.Call) permutePlan {
				x := c.Array("x")
				axes := orReversed(wholes(c.Rest), x.Rank())
				return permutePlan{Spec{Type: x.Type(), Shape: x.Layout().Permuted(axes).Shape}, axes}
			},
			array: func(c *builtin.Call, p permutePlan) value.Value {
				if len(c.Rest) == 0 {
					return c.ArrayResult(gpu.Transpose(c.Array("x")))
				}
				return c.ArrayResult(c.Array("x").Permute(p.axes...))
			},
			loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				x := c.Array(args, "x")
				return ofArray(c.Arrays.Permuted(x, orReversed(constants(c, args.Rest), x.Rank())))
			},
			derivative: func(c *autodiff.Call) {
				back := autodiff.Inverse(orReversed(wholes(c.Rest), c.Spec("x").Rank()))
				c.VJP("x", func(p *autodiff.Pass, g value.Value) value.Value { return p.Permute(g, back) })
			},
		}),
		// It repeats x over a shape that it fits.
		define(builtin.Builtin{Name: "_broadcast", Params: "x, sizes..."}, forms[Spec]{
			shape: func(c *builtin.Call) Spec { return Spec{Type: c.Array("x").Type(), Shape: newShape(c, wholes(c.Rest))} },
			array: func(c *builtin.Call, s Spec) value.Value {
				return c.ArrayResult(c.Ctx.Device.Recast(c.Array("x"), s.Type, s.Shape))
			},
			loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				return ofArray(c.Arrays.Stretched(c.Array(args, "x"), c.NewDims(c.Sizes(args.Rest...)...)))
			},
			derivative: func(c *autodiff.Call) { c.VJP("x", autodiff.Identity) },
		}),
		// It is diagonal k of each matrix.
		define(builtin.Builtin{Name: "_diagonal", Params: "x, k"}, forms[Spec]{
			shape: func(c *builtin.Call) Spec {
				x := c.Matrices("x")
				return Spec{Type: x.Type(), Shape: diagonalOf(*x.Layout(), c.Whole("k")).Shape}
			},
			array: func(c *builtin.Call, _ Spec) value.Value {
				k := c.Whole("k")
				return c.ArrayResult(c.Ctx.Device.ViewOf(c.Array("x"), func(l graph.Layout) graph.Layout { return diagonalOf(l, k) }))
			},
			loop: diagonalLoop,
			derivative: func(c *autodiff.Call) {
				from, k := c.Spec("x"), c.Plain("k")
				c.VJP("x", autodiff.Selecting(func(p *autodiff.Pass, g value.Value) value.Value {
					return p.ScatterAdd(g, p.Builtin("_diagonal", p.Arange(0, from.Sizes...), k), from.Sizes...)
				}))
			},
		}),
		// Its rows are windows on a vector, each a step after the last. They must lie within it.
		define(builtin.Builtin{Name: "_windows", Params: "x, count, length, step"}, forms[Spec]{
			shape: func(c *builtin.Call) Spec {
				return Spec{Type: c.Array("x").Type(), Shape: newShape(c, []int{c.Whole("count"), c.Whole("length")})}
			},
			array: func(c *builtin.Call, s Spec) value.Value {
				step := int64(c.Whole("step"))
				return c.ArrayResult(c.Ctx.Device.ViewOf(c.Array("x"), func(l graph.Layout) graph.Layout {
					return graph.Layout{Shape: s.Shape, Offset: l.Offset, Strides: [ir.MaxRank]int64{step * l.Strides[0], l.Strides[0]}}
				}))
			},
			loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				sizes := c.Sizes(args.Values[1:]...)
				return ofArray(c.Arrays.Remapped(c.Array(args, "x"), c.NewDims(sizes[:2]...), func(index []nest.Reg) []nest.Reg {
					return []nest.Reg{c.Op(ops.Add, c.Op(ops.Mul, index[0], sizes[2]), index[1])}
				}))
			},
			derivative: func(c *autodiff.Call) {
				gatheredVJP(c, c.Builtin("_windows", c.Arange(0, c.Spec("x").Size()), c.Plain("count"), c.Plain("length"), c.Plain("step")))
			},
		}),
		// It computes x now, for one whose elements will be read many times.
		define(builtin.Builtin{Name: "_stored", Params: "x"}, forms[Spec]{
			shape: func(c *builtin.Call) Spec { return specOf(c.Array("x")) },
			array: func(c *builtin.Call, _ Spec) value.Value {
				return c.ArrayResult(c.Array("x"), c.Ctx.Device.Compute(c.Array("x")))
			},
			loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				return ofArray(c.Arrays.Reusable(c.Array(args, "x")))
			},
			derivative: sameElements,
		}),
		// It is the one element of x, as a plain number. Under map, that makes an f32 number lose its type.
		define(builtin.Builtin{Name: "_number", Params: "x"}, forms[Spec]{
			shape: func(c *builtin.Call) Spec { return Spec{Type: value.TypeOf(c.Numeric("x"))} },
			array: func(c *builtin.Call, _ Spec) value.Value {
				if x := c.Numeric("x"); x.IsScalar() {
					return x
				}
				return c.Reshaped(c.Array("x"))
			},
			loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				if x := args.Get("x").Number; x != nil && x.Typed {
					return emit.Operand{Number: c.Numbers.NumberOf(x.Value)}
				} else if x != nil {
					return args.Get("x")
				}
				x := c.Array(args, "x")
				return emit.Operand{Number: c.Numbers.NumberOf(x.At(slices.Repeat([]nest.Reg{c.Int(0)}, x.Rank())))}
			},
			derivative: sameElements,
		})}
}

// wholes reads numbers that std has checked.
func wholes(numbers []value.Value) []int {
	converted := make([]int, len(numbers))
	for i, x := range numbers {
		converted[i] = int(x.Plain().Re)
	}
	return converted
}

func constants(c *intrinsic.Calls, numbers []emit.Operand) (converted []int) {
	for _, x := range numbers {
		converted = append(converted, c.ConstantOf(x))
	}
	return converted
}

func reshapedSpec(c *builtin.Call) Spec {
	a, sizes := c.Array("x"), c.Sizes(c.Rest...)
	if open := slices.Index(sizes, -1); open >= 0 {
		left := a.Size()
		for axis, size := range sizes {
			if axis == open {
				continue
			}
			if size <= 0 || left%size != 0 {
				c.Fail("no size in place of -1 makes %v hold %d elements", sizes, a.Size())
			}
			left /= size
		}
		sizes[open] = left
	}
	s := newShape(c, sizes)
	if s.Size() != a.Shape().Size() {
		c.Fail("cannot reshape %d elements to %s, which has %d", a.Size(), s, s.Size())
	}
	return Spec{Type: a.Type(), Shape: s}
}

func reshapeLoop(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
	a, dims := c.Array(args, "x"), c.Sizes(args.Rest...)
	size, open := c.Size(a.Dims), slices.Index(dims, c.Int(-1))
	if open >= 0 {
		dims[open] = c.Int(1)
		others := c.Size(c.NewDims(dims...))
		dims[open] = size
		if others != c.Int(1) {
			c.Guard(c.Op(ops.Greater, others, c.Int(0)))
			dims[open] = c.Op(ops.FloorDiv, size, others)
		}
	}
	if slices.ContainsFunc(dims, func(dim nest.Reg) bool { return dim != c.Int(1) && !slices.Contains(a.Dims, dim) }) || len(dims) > ir.MaxRank || len(dims) == 0 {
		c.NewDims(dims...)
	}
	c.Guard(c.Op(ops.Equal, c.Size(dims), size))
	return ofArray(c.Arrays.Reshaped(a, dims))
}

type slicePlan struct {
	linePlan
	graph.Range
}

func planSlice(c *builtin.Call) slicePlan {
	p := slicePlan{linePlan: alongLines(c)}
	n := p.x.Dim(p.axis)
	p.Range = value.SliceRange(c.At.Site, clamped(c.Arg("start"), n), clamped(c.Arg("stop"), n), c.Arg("step"), n)
	p.Shape.Dims[p.axis] = int64(p.Count)
	return p
}

func clamped(bound value.Value, length int) value.Value {
	if bound.Kind == value.UndefinedKind {
		return value.None()
	}
	return builtin.Number(min(max(int(bound.Re), -length), length))
}

func sliceVJP(c *autodiff.Call) {
	from := c.Spec("x")
	axis := c.Axis(from.Rank())
	bounds := []value.Value{clamped(c.Plain("start"), from.Sizes[axis]), clamped(c.Plain("stop"), from.Sizes[axis]), c.Plain("step")}
	if bounds[0].Kind == value.NoneKind && bounds[1].Kind == value.NoneKind && bounds[2].Re == -1 { // reversing undoes itself
		c.VJP("x", func(p *autodiff.Pass, g value.Value) value.Value { return p.Along("reverse", axis, g) })
		return
	}
	c.DifferentiateAs(c.IndexAxis(c.Traced("x"), axis, value.OfTuple(bounds)))
}

type permutePlan struct {
	Spec
	axes []int
}

func orReversed(axes []int, rank int) []int {
	if len(axes) == 0 {
		axes = graph.Axes(rank)
		slices.Reverse(axes)
	}
	return axes
}

func diagonalOf(l graph.Layout, k int) graph.Layout {
	row, column := l.Rank-2, l.Rank-1
	top, left := min(int64(max(-k, 0)), l.Dims[row]), min(int64(max(k, 0)), l.Dims[column])
	l = l.Narrowed(column, left, l.Dims[column]-left).Narrowed(row, top, min(l.Dims[row]-top, l.Dims[column]-left))
	l.Strides[row] += l.Strides[column]
	l.Shape, l.Strides[column] = l.Without(column), 0
	return l
}

func diagonalLoop(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
	x, k := c.Array(args, "x"), c.Numbers.WholeNumber(args.Get("k"))
	row, top, left := x.Rank()-2, c.Op(ops.Maximum, c.Op(ops.Neg, k), c.Int(0)), c.Op(ops.Maximum, k, c.Int(0))
	length := c.NewLength(c.NotNegative(c.Op(ops.Minimum, c.Op(ops.Sub, x.Dims[row], top), c.Op(ops.Sub, x.Dims[row+1], left))))
	return ofArray(c.Arrays.Remapped(x, append(slices.Clone(x.Dims[:row]), length), func(index []nest.Reg) []nest.Reg {
		return append(slices.Clone(index[:row]), c.Op(ops.Add, index[row], top), c.Op(ops.Add, index[row], left))
	}))
}
