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
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file has the primitives that lay parts side by side in a new array.

func joins() []Definition {
	return []Definition{
		// It joins end to end. If it grows, the longest part may stay where it is, for an array that is built piece by piece.
		define(builtin.Builtin{Name: "_join", Params: "parts..., axis?, grows = false"}, forms[joinPlan]{
			shape: planJoin,
			array: func(c *builtin.Call, p joinPlan) value.Value {
				if c.Flag("grows") {
					return c.ArrayResult(gpu.Extend(c.Ctx.Device, p.parts, p.axis))
				}
				return c.ArrayResult(gpu.Concat(c.Ctx.Device, p.parts, p.axis))
			},
			loop:       joinLoop,
			derivative: joinVJP,
		}),
		// It joins along a new first axis, as brackets do.
		define(builtin.Builtin{Name: "_stack", Params: "parts..."}, forms[Spec]{
			shape: stackedSpec,
			array: func(c *builtin.Call, _ Spec) value.Value {
				return value.ArrayOf(c.Ctx.Device, c.At.Site, []int{len(c.Rest)}, c.Rest)
			},
			loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				c.RefuseUnless(len(args.Rest) > 0)
				if args.Rest[0].IsArray() {
					return ofArray(c.Arrays.Stacked(args.Rest, 0))
				}
				return c.Operators.ArrayLiteral(args.Rest)
			},
			derivative: func(c *autodiff.Call) {
				for i, part := range c.Rest {
					c.VJPTo(part, func(p *autodiff.Pass, g value.Value) value.Value { return p.Index(g, builtin.Number(i)) })
				}
			},
		}),
		// The widths are three numbers for each axis that has any: the axis, and how many elements go before and after.
		// The step spaces out the elements along the first of those. The fill is a number, or an array like the result.
		define(builtin.Builtin{Name: "_pad", Params: "x, fill, widths..., step = 1"}, forms[padPlan]{
			shape: planPad,
			array: func(c *builtin.Call, p padPlan) value.Value {
				return c.ArrayResult(gpu.Pad(c.Convert(c.Arg("x"), p.Type).Array(), p.Shape, p.box, c.Arg("fill").Operand()))
			},
			loop:       padLoop,
			derivative: padVJP,
		}),
	}
}

func checkParts(c *builtin.Call) {
	if len(c.Rest) == 0 {
		c.Fail("there is nothing to join")
	}
	for _, x := range c.Rest {
		if !x.IsNumeric() {
			c.Fail("a part must be an array or a number, not %s; a list of parts stands alone, or before axis=", x.Describe())
		}
	}
}

type joinPlan struct {
	Spec
	parts []graph.Value
	axis  int
}

func planJoin(c *builtin.Call) (p joinPlan) {
	checkParts(c)
	p.parts = make([]graph.Value, len(c.Rest))
	for i, x := range c.Rest {
		p.parts[i] = x.Operand()
		if x.Kind == value.ArrayKind {
			p.axis = c.LineAxis(x.Array())
		}
	}
	var err error
	p.Type, p.Shape, err = gpu.JoinedSpec(c.Ctx.Device, p.parts, p.axis)
	c.Check(err)
	return p
}

func joinLoop(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
	c.RefuseUnless(slices.ContainsFunc(args.Rest, emit.Operand.IsArray) && emit.AreNumeric(args.Rest))
	t := commonType(c, args.Rest...)
	parts, items := make([]*emit.Array, len(args.Rest)), []*emit.Number{}
	for i, x := range args.Rest {
		if x.Number != nil {
			parts[i] = c.Arrays.VectorOf(t, []*emit.Number{x.Number})
		} else {
			parts[i] = c.Arrays.Compact(x)
		}
		items = append(items, parts[i].Items...)
		if parts[i].Items == nil || parts[i].Type != t {
			items = make([]*emit.Number, emit.LongestLiteral+1)
		}
	}
	axis := c.LineAxis(args, parts[0].Rank())
	if len(items) <= emit.LongestLiteral {
		return ofArray(c.Arrays.VectorOf(t, items))
	}
	return ofArray(c.Arrays.Joined(parts, t, axis))
}

func commonType(c *intrinsic.Calls, values ...emit.Operand) ir.Type {
	return c.Operators.WorkingType(c.Row(ops.Where), append([]emit.Operand{c.Numbers.Literal(value.Bool(true))}, values...))
}

func joinVJP(c *autodiff.Call) {
	rank := autodiff.SpecOf(c.Results[0]).Rank()
	axis, end := c.Axis(rank), 0
	for _, part := range c.Rest {
		from, start := autodiff.SpecOf(part), end
		count := from.Size()
		if rank > 1 {
			count = from.Sizes[axis]
		}
		end += count
		c.VJPTo(part, func(p *autodiff.Pass, g value.Value) value.Value {
			return p.Reshape(p.Narrow(g, axis, start, count), from.Sizes...)
		})
	}
}

func stackedSpec(c *builtin.Call) Spec {
	checkParts(c)
	switch count := value.CountArrays(c.Rest); {
	case count == 0:
		return Spec{Type: value.LiteralType(c.Ctx.Device, c.Rest...), Shape: graph.ShapeOf(int64(len(c.Rest)))}
	case count < len(c.Rest):
		c.Fail("cannot stack numbers with arrays; concat joins them end to end, and an axis is given by name, as in axis=1")
	}
	s := Spec{Shape: newShape(c, append([]int{len(c.Rest)}, c.Rest[0].Array().Sizes()...))}
	for _, x := range c.Rest {
		s.Type = ir.Promote(s.Type, x.Array().Type())
	}
	return s
}

type padPlan struct {
	Spec
	box []graph.Range
}

// paddedBox gives the sizes of a padded array, and where the elements lie in it.
func paddedBox(inside, widths []int, step int) (sizes []int, box []graph.Range) {
	sizes, box = inside, make([]graph.Range, len(inside))
	for axis, size := range inside {
		box[axis] = graph.Range{Count: size, Step: 1}
	}
	for width := range slices.Chunk(widths, 3) {
		axis := width[0]
		box[axis].Start, box[axis].Step, sizes[axis] = width[1], step, width[1]+sizes[axis]*step+width[2]
		step = 1
	}
	return sizes, box
}

// planPad changes the type only if it cannot hold the fill.
func planPad(c *builtin.Call) padPlan {
	x, fill := c.Array("x"), c.Numeric("fill").Operand()
	sizes, box := paddedBox(x.Sizes(), wholes(c.Rest), c.Whole("step"))
	p := padPlan{Spec{Type: x.Type(), Shape: newShape(c, sizes)}, box}
	if graph.CheckAssignable(fill, p.Type) != nil {
		p.Type = ops.Join([]ops.Operand{{Type: p.Type}, fill.Operand()}, c.Ctx.Device.DefaultFloat())
	}
	return p
}

func padLoop(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
	x, fill, step := c.Array(args, "x"), args.Get("fill"), c.Numbers.WholeNumber(args.Get("step"))
	t, dims, cuts := x.Type, slices.Clone(x.Dims), make([]emit.Cut, x.Rank())
	if t != ir.Bool || c.Numbers.TypeOf(fill) != ir.F64 {
		t = commonType(c, ofArray(x), fill)
	} else { // bools hold 0 and 1
		c.RefuseUnless(c.ConstantOf(fill)&^1 == 0)
		fill = c.Operators.Conversion(fill, ir.Bool)
	}
	for axis, size := range dims {
		cuts[axis] = c.Arrays.All(size)
	}
	for width := range slices.Chunk(args.Rest, 3) {
		axis, before, after := c.ConstantOf(width[0]), c.Numbers.WholeNumber(width[1]), c.Numbers.WholeNumber(width[2])
		c.Subscripts.GuardBounds(step, c.Int(1<<20))
		cuts[axis].First, cuts[axis].Step = before, step
		dims[axis], step = c.Op(ops.Add, c.Op(ops.Add, before, c.Op(ops.Mul, dims[axis], step)), after), c.Int(1)
	}
	result := c.Arrays.Copied(c.Arrays.Fitted(fill, t, c.NewDims(dims...)))
	c.Arrays.PrepareCopy(c.Arrays.Sliced(result, cuts), c.Arrays.Converted(x, t))()
	return ofArray(result)
}

func padVJP(c *autodiff.Call) {
	from, widths, step := c.Spec("x"), slices.Clone(c.Rest), c.Plain("step")
	_, box := paddedBox(slices.Clone(from.Sizes), wholes(widths), int(step.Re))
	c.VJP("x", func(p *autodiff.Pass, g value.Value) value.Value { return p.Cropped(g, box) })
	c.VJP("fill", autodiff.Selecting(func(p *autodiff.Pass, g value.Value) value.Value {
		inside := p.Zeros(autodiff.Spec{Type: ir.Bool, Sizes: from.Sizes})
		return p.Masked(p.Named("_pad", []string{"step"}, slices.Concat([]value.Value{inside, value.Bool(true)}, widths, []value.Value{step})...), g)
	}))
}
