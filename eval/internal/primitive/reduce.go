package primitive

import (
	"math"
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

// reductionOptions are those that a cover reads. A call with window= never comes here, but goes to std.
const reductionOptions = "axis?, skipnan = false, keepdims = false, by?"

func reductions() []Definition {
	row := func(b builtin.Builtin) builtin.Builtin {
		b.Params, b.Group, b.Method, b.OnNumbers = "x, *, "+reductionOptions+", window?", "Reductions", builtin.Reduces, true
		return b
	}
	extreme := func(code ops.Code) forms[reductionPlan] {
		return forms[reductionPlan]{
			shape: func(c *builtin.Call) reductionPlan { return planReduction(c, ir.Bool, ir.Type.IsFloat) },
			array: func(c *builtin.Call, p reductionPlan) value.Value {
				result := c.Result(gpu.Extreme(p.x, code, p.how))
				if p.how.Where != nil && math.IsInf(result.Re, 0) { // which may mean that nothing was picked
					c.Set("x", c.Arg("x").Settled())
					p = planReduction(c, ir.Bool, nil)
					return c.Result(gpu.Extreme(p.x, code, p.how))
				}
				return result
			},
			loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				return readLoopCover(c, args).extreme(code)
			},
			derivative: func(c *autodiff.Call) { extremeVJP(c, "x", savedCover(c)) },
		}
	}
	place := func(code ops.Code) forms[reductionPlan] {
		return forms[reductionPlan]{
			shape: func(c *builtin.Call) reductionPlan {
				p := planReduction(c, ir.Bool, nil)
				p.Type = ir.I64
				return p
			},
			array: func(c *builtin.Call, p reductionPlan) value.Value {
				return c.Result(gpu.ExtremeIndex(p.x, code, p.how))
			},
			loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				args.Values[0] = ofArray(c.Elements(args.Values[0])) // an index counts only what a mask has picked
				return readLoopCover(c, args).place(code)
			},
			noDerivative: givesIntegers,
		}
	}
	return []Definition{define(row(builtin.Builtin{
		Name: "sum", Folds: ops.Add, Masks: true,
		Help: "the sum of the elements; of bools, how many are true", Example: "sum([[1, 2], [3, 4]], axis=0)",
	}), forms[reductionPlan]{
		shape: func(c *builtin.Call) reductionPlan {
			return planReduction(c, ir.I64, func(ir.Type) bool { return true })
		},
		array: func(c *builtin.Call, p reductionPlan) value.Value { return c.Result(gpu.Sum(p.x, p.how)) },
		loop:  func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand { return readLoopCover(c, args).sum() },
		derivative: func(c *autodiff.Call) {
			if c.Has("axis") || c.Has("by") || c.Plain("skipnan").Re != 0 {
				sumVJP(c, "x", savedCover(c))
			} else {
				c.VJP("x", func(p *autodiff.Pass, g value.Value) value.Value { return p.Reshape(g) })
			}
		},
	}), define(row(builtin.Builtin{
		Name: "prod", Aliases: "product", Help: "the product of the elements", Example: "prod([2, 3, 4])",
	}), forms[reductionPlan]{
		shape: func(c *builtin.Call) reductionPlan { return planReduction(c, ir.I64, nil) },
		array: func(c *builtin.Call, p reductionPlan) value.Value { return c.Result(gpu.Prod(p.x, p.how)) },
		loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
			return readLoopCover(c, args).product()
		},
		derivative: productVJP,
	}), define(row(builtin.Builtin{
		Name: "min", Pairwise: ops.Minimum, Folds: ops.Minimum, Masks: true,
		Help: "the least element; min(x, y) is minimum(x, y)", Example: "min([3, 1, 2])",
	}), extreme(ops.Minimum)), define(row(builtin.Builtin{
		Name: "max", Pairwise: ops.Maximum, Folds: ops.Maximum, Masks: true,
		Help: "the greatest element; max(x, y) is maximum(x, y)", Example: "max([3, 1, 2])",
	}), extreme(ops.Maximum)), define(row(builtin.Builtin{
		Name: "argmin", Help: "the index of the first nan, or else of the first least element", Example: "argmin([3, 1, 2])",
	}), place(ops.Minimum)), define(row(builtin.Builtin{
		Name: "argmax", Help: "the index of the first nan, or else of the first greatest element", Example: "argmax([[1, 5], [7, 2]], axis=1)",
	}), place(ops.Maximum))}
}

type reductionPlan struct {
	Spec
	x   *graph.Array
	how gpu.Reduction
}

// planReduction gives the result at least some type. One number stands for a vector that holds it.
// A selection by a mask is not compacted first, if masks is true of its type.
func planReduction(c *builtin.Call, least ir.Type, masks func(ir.Type) bool) (p reductionPlan) {
	p.how = gpu.Reduction{Axis: graph.AllAxes, SkipNaN: c.Flag("skipnan"), KeepDims: c.Flag("keepdims")}
	hasAxis, hasKeys := c.Has("axis"), c.Has("by")
	x := c.Arg("x")
	switch whole, mask := x.Picked(); {
	case whole != nil && masks != nil && masks(whole.Type()) && p.how == gpu.Reduction{Axis: graph.AllAxes} && !hasAxis && !hasKeys:
		p.x, p.how.Where = whole, mask
	case x.IsScalar() && c.Ctx.Device.Info().Doubles: // a default of f32 would round it
		p.x = c.Must(gpu.Full(c.Ctx.Device, value.TypeOf(x), []int{1}, c.Scalar("x")))
	default:
		c.Set("x", x.Settled())
		p.x = c.ArrayOrNumber("x")
	}
	p.Type = max(p.x.Type(), least)
	reduced := uint(1)<<p.x.Rank() - 1
	if hasAxis {
		axes := c.Axes("axis", p.x)
		p.how.Axis = axes[0]
		for _, axis := range axes[1:] {
			p.how.OtherAxes |= 1 << axis
		}
		reduced = p.how.OtherAxes | 1<<axes[0]
	}
	for axis, size := range p.x.Dims() {
		if reduced>>axis&1 == 0 || p.how.KeepDims {
			p.Shape.Dims[p.Shape.Rank] = size
			if reduced>>axis&1 != 0 {
				p.Shape.Dims[p.Shape.Rank] = 1
			}
			p.Shape.Rank++
		}
	}
	if hasKeys {
		p.how.By, p.IsOpen, p.Shape.Rank = c.Keys("by"), true, 1
		if hasAxis || p.how.By.Shape() != p.x.Shape() { // the keys go with the rows, unless there is one for each element
			p.how.Axis, p.Shape.Rank = max(p.how.Axis, 0), p.x.Rank()
		}
	}
	return p
}

func (v loopCover) sum() emit.Operand {
	terms := v.counting(ops.Add, v.Arrays.Converted(v.x, max(v.x.Type, ir.I64)))
	v.mask = nil
	return v.kept(v.Operators.GuardedSum(terms, func(x *emit.Array) *emit.Array { return x }, func(terms *emit.Array) emit.Operand { return v.fold(ops.Add, terms) }))
}

func (v loopCover) product() emit.Operand {
	if v.x.Items != nil && v.axes == nil && v.x.Type == ir.I64 && !v.keepsDims { // of a shape
		total := v.real(1)
		for _, x := range v.x.Items {
			total = v.Compute(ops.Mul, total, emit.Operand{Number: x})
		}
		v.Numbers.AsInteger(total.Number)
		return total
	}
	if v.x.Type <= ir.I64 {
		return v.kept(v.fold(ops.Mul, v.Arrays.Converted(v.x, ir.I64)))
	}
	// It deoptimises where a partial product overflows or loses digits, which the array form takes more care over.
	v.RefuseUnless(v.x.Type.IsFloat())
	x := v.Arrays.Reusable(v.x)
	smallest, _ := gpu.NormalRange(x.Type)
	product, sizes := v.fold(ops.Mul, x), v.Compute(ops.Abs, ofArray(x))
	leastPartial := v.fold(ops.Mul, v.Compute(ops.Minimum, sizes, v.real(1)).Array)
	hasZero := v.Compute(ops.Equal, v.fold(ops.Minimum, sizes.Array), v.real(0))
	sound := v.Compute(ops.Or, hasZero, v.Compute(ops.GreaterEqual, leastPartial, v.real(smallest)))
	v.Guard(v.Everywhere(v.Compute(ops.And, v.Compute(ops.IsFinite, product), sound)))
	return v.kept(product)
}

func (v loopCover) extreme(code ops.Code) emit.Operand {
	v.RefuseUnless(!v.x.Type.IsComplex())
	count := v.Integer(v.length())
	if v.mask != nil {
		count = v.fold(ops.Add, v.Arrays.Converted(v.mask, ir.I64))
	}
	v.Guard(v.Everywhere(v.Compute(ops.Greater, count, v.real(0))))
	return v.kept(v.fold(code, v.x))
}

// place is the index of the first NaN, or else of the first extreme.
func (v loopCover) place(code ops.Code) emit.Operand {
	v.RefuseUnless(v.x.Type != ir.Bool && len(v.axes) <= 1)
	v.x = v.Arrays.Reusable(v.x)
	hits := v.Compute(ops.Equal, ofArray(v.x), v.spread(v.extreme(code)))
	if v.x.Type.IsFloat() {
		hits = v.Compute(ops.Or, hits, v.Compute(ops.IsNaN, ofArray(v.x)))
	}
	numbers := v.Arrays.Numbered(v.x.Dims)
	if v.axes != nil {
		numbers = emit.Generated(ir.I64, v.x.Dims, func(index []nest.Reg) nest.Reg { return index[v.axes[0]] })
	}
	return v.kept(v.fold(ops.Minimum, v.Arrays.Mapped(ops.Where, hits.Array, numbers, v.Arrays.Filled(v.Int(emit.LargestArray), v.x.Dims))))
}

// savedCover gives the cover of a call of a reduction.
func savedCover(c *autodiff.Call) value.Value {
	return c.Save(c.Builtin("_cover", c.Plain("x"), c.Plain("axis"), c.Plain("skipnan"), c.Plain("keepdims"), c.Plain("by")).Tuple()[1])
}

// unlessMasked gives the elements that a cover leaves out a cotangent of 0.
func unlessMasked(p *autodiff.Pass, g, over value.Value) value.Value {
	mask := over.Table().Cover.Mask
	if mask == nil {
		return g
	}
	p.HasStructuralZeros = true
	return p.Masked(value.OfArray(mask), g)
}

func sumVJP(c *autodiff.Call, terms string, over value.Value) {
	c.VJP(terms, func(p *autodiff.Pass, g value.Value) value.Value {
		return unlessMasked(p, p.Builtin("_spread", g, over), over)
	})
}

// extremeVJP divides the cotangent equally among the elements that equal the result, or that made it NaN.
func extremeVJP(c *autodiff.Call, terms string, over value.Value) {
	x, result, from := c.Saved(terms), c.SavedResult(), c.Spec(terms)
	c.VJP(terms, autodiff.Selecting(func(p *autodiff.Pass, g value.Value) value.Value {
		if from.Rank() == 0 {
			return g
		}
		hits := p.Op(ops.Or, p.Op(ops.Equal, x, p.Builtin("_spread", result, over)), p.Op(ops.IsNaN, x))
		ties := p.Builtin("_fold", value.Text("add"), p.Recast(hits, from), over)
		return unlessMasked(p, p.Masked(hits, p.Builtin("_spread", p.Div(g, ties), over)), over)
	}))
}

// productVJP divides the product by each element if it can. With a zero, an overflow or an underflow it multiplies the others.
func productVJP(c *autodiff.Call) {
	x, result, from, over := c.Saved("x"), c.SavedResult(), c.Spec("x"), savedCover(c)
	c.VJP("x", func(p *autodiff.Pass, g value.Value) value.Value {
		cover := over.Table().Cover
		g = p.Builtin("_spread", g, over)
		switch {
		case from.Rank() == 0:
			return g
		case isNormal(p.Emitter, result, from.Type):
			return unlessMasked(p, p.Times(g, p.Div(p.Builtin("_spread", result, over), x)), over)
		case cover.HasGroups():
			p.Fail("prod: there is no derivative with by= where a product is 0 or not finite")
		}
		factors := x
		if cover.Mask != nil {
			factors = p.Where(value.OfArray(cover.Mask), x, builtin.Number(1))
		}
		merged, order := mergeAxes(p.Emitter, factors, cover.Axes)
		before := func(x value.Value) value.Value {
			return p.Along("cumprod", 0, p.Along("shift", 0, x, builtin.Number(1), builtin.Number(1)))
		}
		others := p.Mul(before(merged), p.Along("reverse", 0, before(p.Along("reverse", 0, merged))))
		others = p.Permute(p.Reshape(others, autodiff.SpecOf(p.Permute(factors, order)).Sizes...), autodiff.Inverse(order))
		return unlessMasked(p, p.Times(g, others), over)
	})
}

// isNormal reports whether every element is finite, and too large to have lost digits in type t.
func isNormal(e autodiff.Emitter, x value.Value, t ir.Type) bool {
	smallest := 0x1p-1022
	if t.Real() == ir.F32 {
		smallest = 0x1p-126
	}
	return e.All(e.Op(ops.And, e.Op(ops.IsFinite, x), e.Op(ops.GreaterEqual, e.Op(ops.Abs, x), value.Number(smallest))))
}

// mergeAxes moves some axes to the front and merges them into one. It also gives the permutation that it applied.
func mergeAxes(e autodiff.Emitter, x value.Value, axes []int) (merged value.Value, order []int) {
	from := autodiff.SpecOf(x)
	order, sizes := slices.Clone(axes), []int{1}
	for axis, size := range from.Sizes {
		if slices.Contains(axes, axis) {
			sizes[0] *= size
		} else {
			order, sizes = append(order, axis), append(sizes, size)
		}
	}
	return e.Reshape(e.Permute(x, order), sizes...), order
}
