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

// This file has the steps of which std makes its reductions. A cover says which elements go into each result. To std it
// is a table, with these fields. The last two only keep the arrays of its groups alive.
func coverFields() []string {
	return []string{"count", "length", "mask", "gives_number", "numbers", "used"}
}

func covers() []Definition {
	return []Definition{
		// It reads the options of a reduction, and gives x as an array, with its cover.
		query(builtin.Builtin{Name: "_cover", Params: "x, " + reductionOptions, Masks: true, TakesTraced: true}, newCover(coverFields()),
			func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				v := readLoopCover(c, args)
				return emit.Operand{Parts: []emit.Operand{ofArray(v.x), v.record()}}
			}),
		// The operation is "add", "min", "max", or "first" for any one of the terms.
		define(builtin.Builtin{Name: "_fold", Params: "operation, terms, over"}, forms[Spec]{
			shape: func(c *builtin.Call) Spec {
				s := Spec{Type: c.Array("terms").Type(), Shape: coverOf(c).ResultShape()}
				if s.Type == ir.Bool && c.Text("operation") == "add" {
					s.Type = ir.I64
				}
				return s
			},
			array: func(c *builtin.Call, _ Spec) value.Value {
				if c.Text("operation") == "first" {
					return c.Result(coverOf(c).First(c.Array("terms")))
				}
				return c.Result(coverOf(c).Fold(operationOf(c.Text("operation")), c.Array("terms")))
			},
			loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				v, code, terms := loopCoverOf(c, args.Get("over")), operationOf(c.Text(args.Get("operation"))), c.Array(args, "terms")
				if code == ops.Add {
					terms = c.Arrays.Converted(terms, max(terms.Type, ir.I64))
				}
				return v.kept(v.fold(code, terms))
			},
			derivative: func(c *autodiff.Call) {
				if c.Plain("operation").Text() == "add" {
					sumVJP(c, "terms", c.Saved("over"))
				} else {
					extremeVJP(c, "terms", c.Saved("over"))
				}
			},
		}),
		// It gives each element its result, in a shape that broadcasts.
		define(builtin.Builtin{Name: "_spread", Params: "x, over"}, forms[Spec]{
			shape: func(c *builtin.Call) Spec {
				if c.Numeric("x").IsScalar() {
					return Spec{Type: value.TypeOf(c.Arg("x"))}
				}
				return Spec{Type: c.Array("x").Type(), Shape: graph.Shape{Rank: coverOf(c).Rank()}, IsOpen: true}
			},
			array: func(c *builtin.Call, s Spec) value.Value {
				if s.Shape.Rank == 0 {
					return c.Arg("x")
				}
				return c.ArrayResult(coverOf(c).Spread(c.Array("x")))
			},
			loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				return loopCoverOf(c, args.Get("over")).spread(args.Get("x"))
			},
			derivative: spreadVJP,
		}),
	}
}

func operationOf(name string) ops.Code {
	switch name {
	case "add":
		return ops.Add
	case "mul":
		return ops.Mul
	case "min":
		return ops.Minimum
	}
	return ops.Maximum
}

func coverOf(c *builtin.Call) *gpu.Cover { return c.Arg("over").Table().Cover }

func newCover(fields []string) func(*builtin.Call) value.Value {
	// A cover without a mask or groups depends only on these. The last is kept, as the next is often the same.
	type key struct {
		dev   *graph.Device
		shape graph.Shape
		how   gpu.Reduction
	}
	var lastKey key
	var last value.Value
	return func(c *builtin.Call) value.Value {
		x := c.Arg("x")
		for i, arg := range c.Args {
			if arg.HoldsTraced() {
				c.Args[i] = arg.Plain()
			}
		}
		// The mean of large integers needs one of those that are picked as its origin.
		p := planReduction(c, ir.Bool, func(t ir.Type) bool { return t != ir.I64 })
		switch {
		case x.Kind != value.TracedKind:
			x = value.OfArray(p.x)
		case value.RankOf(x.Primal()) == 0:
			x = c.Builtin("full", []string{"dtype"}, builtin.Number(1), x, c.Ctx.TypeName(p.x.Type()))
		}
		k, isPlain := key{p.x.Device(), p.x.Shape(), p.how}, p.how.Where == nil && p.how.By == nil && !p.how.SkipNaN
		if isPlain && k == lastKey {
			return value.OfTuple([]value.Value{x, last})
		}
		cover, err := gpu.NewCover(p.x, p.how)
		c.Check(err)
		values := make([]value.Value, 4, len(fields))
		values[0], values[1], values[2] = value.FromDevice(cover.Count()), builtin.Number(int(cover.Length)), value.None()
		values[3] = value.Bool(cover.ResultShape().Rank == 0)
		if cover.Mask != nil {
			values[2] = value.OfArray(cover.Mask)
		}
		for _, a := range cover.Labels() {
			if a != nil {
				values = append(values, value.OfArray(a))
			}
		}
		over := value.TableOf(fields[:len(values)], values)
		over.Cover = cover
		if isPlain {
			lastKey, last = k, value.OfTable(over)
		}
		return value.OfTuple([]value.Value{x, value.OfTable(over)})
	}
}

func spreadVJP(c *autodiff.Call) {
	from, over := c.Spec("x"), c.Saved("over")
	c.VJP("x", func(p *autodiff.Pass, g value.Value) value.Value {
		switch {
		case over.Table().Cover.HasGroups():
			return p.ScatterAdd(g, p.Builtin("_spread", p.Arange(0, from.Sizes...), over), from.Sizes...)
		case autodiff.SpecOf(g).Size() != from.Size():
			return p.Builtin("sum", g)
		}
		return p.Reshape(g, from.Sizes...)
	})
}

// loopCover is a cover in a compiled loop.
type loopCover struct {
	*intrinsic.Calls
	x, mask   *emit.Array
	axes      []int // descending; nil for all
	keepsDims bool
}

func readLoopCover(c *intrinsic.Calls, args intrinsic.Arguments) loopCover {
	v, skipsNaN := loopCover{Calls: c, x: args.Get("x").Array, keepsDims: c.Flag(args.Get("keepdims"))}, c.Flag(args.Get("skipnan"))
	if v.x == nil || args.Has("axis") || args.Has("by") || v.keepsDims || skipsNaN {
		v.x = c.Elements(args.Get("x"))
	}
	if v.x.Mask != nil {
		whole := *v.x
		v.mask, v.x, whole.Mask = whole.Mask, &whole, nil
	}
	if args.Has("axis") {
		v.axes = slices.Sorted(slices.Values(c.Axes(args.Get("axis"), v.x.Rank())))
		slices.Reverse(v.axes)
	}
	if args.Has("by") {
		v = v.grouped(c.Array(args, "by"))
	}
	if len(v.axes) == v.x.Rank() {
		v.axes = nil
	}
	if skipsNaN && v.x.Type > ir.I64 {
		isNumber := c.Compute(ops.Equal, ofArray(v.x), ofArray(v.x))
		if v.mask != nil {
			isNumber = c.Compute(ops.And, isNumber, ofArray(v.mask))
		}
		v.mask = isNumber.Array
	}
	return v
}

// grouped repeats x along a new axis, once for each group, and masks the elements of the other groups.
// That is work for each pair of a group and an element, so it is a small form.
func (v loopCover) grouped(keys *emit.Array) loopCover {
	x, axis, keyed := v.Arrays.Reusable(v.x), 0, v.x.Dims[:1]
	switch {
	case v.axes != nil:
		axis, keyed = v.axes[0], x.Dims[v.axes[0]:v.axes[0]+1]
	case keys.Rank() == x.Rank(): // each element has a key
		x, keyed = v.Arrays.Reshaped(x, []nest.Reg{v.Size(x.Dims)}), x.Dims
	}
	v.RefuseUnless(len(v.axes) <= 1 && keys.Rank() == len(keyed) && x.Rank() < ir.MaxRank)
	for i, size := range keyed {
		v.Guard(v.Op(ops.Equal, keys.Dims[i], size))
	}
	members := v.CallSmallForm("_small_members", ofArray(keys), v.Integer(v.Size(x.Dims))).Array
	dims := slices.Insert(slices.Clone(x.Dims), axis, members.Dims[0])
	v.x = v.Arrays.Remapped(x, dims, func(index []nest.Reg) []nest.Reg { return slices.Delete(slices.Clone(index), axis, axis+1) })
	v.mask = v.Arrays.Remapped(members, dims, func(index []nest.Reg) []nest.Reg { return index[axis : axis+2] })
	v.axes, v.keepsDims = []int{axis + 1}, false
	return v
}

func (v loopCover) record() emit.Operand {
	length, mask := v.Integer(v.length()), emit.Operand{Other: value.None()}
	if v.mask != nil {
		mask = ofArray(v.mask)
	}
	var axes []emit.Operand
	for _, axis := range v.axes {
		axes = append(axes, v.real(float64(axis)))
	}
	truth := func(holds bool) emit.Operand { return v.Numbers.Literal(value.Bool(holds)) }
	return emit.Operand{Record: &emit.Record{
		Form:  emit.Form{Kind: value.TableKind, Keys: append(coverFields()[:4], "x", "axes", "keepdims")},
		Items: []emit.Operand{length, length, mask, truth(v.axes == nil && !v.keepsDims), ofArray(v.x), emit.List(axes), truth(v.keepsDims)},
	}}
}

// loopCoverOf is the inverse of record.
func loopCoverOf(c *intrinsic.Calls, over emit.Operand) loopCover {
	c.RefuseUnless(over.Record != nil)
	items := over.Record.Items
	v := loopCover{Calls: c, mask: items[2].Array, x: items[4].Array, keepsDims: c.Flag(items[6])}
	for _, axis := range items[5].Record.Items {
		v.axes = append(v.axes, c.ConstantOf(axis))
	}
	return v
}

func (v loopCover) real(x float64) emit.Operand { return v.Numbers.Literal(value.Number(x)) }

// length is how many elements go into each result, masked or not.
func (v loopCover) length() nest.Reg {
	if v.axes == nil {
		return v.Size(v.x.Dims)
	}
	var dims []nest.Reg
	for _, axis := range v.axes {
		dims = append(dims, v.x.Dims[axis])
	}
	return v.Size(dims)
}

// counting makes the terms that are masked out neutral.
func (v loopCover) counting(code ops.Code, terms *emit.Array) *emit.Array {
	masked := *terms
	masked.Mask = v.mask
	return v.Arrays.Unmasked(code, &masked)
}

// fold gives a number, or an array without the reduced axes.
func (v loopCover) fold(code ops.Code, terms *emit.Array) emit.Operand {
	terms = v.counting(code, terms)
	if v.axes == nil && v.keepsDims {
		return ofArray(v.Arrays.Filled(v.Arrays.Total(code, terms), slices.Repeat([]nest.Reg{v.Int(1)}, v.x.Rank())))
	}
	if v.axes == nil {
		return emit.Operand{Number: v.Numbers.ElementNumber(v.Arrays.Total(code, terms))}
	}
	for _, axis := range v.axes {
		terms, _ = v.Arrays.Along(code, terms, axis)
	}
	return ofArray(terms)
}

// kept gives a result the reduced axes back, if the options say so.
func (v loopCover) kept(x emit.Operand) emit.Operand {
	if !v.keepsDims || v.axes == nil {
		return x
	}
	return v.spread(x)
}

func (v loopCover) spread(x emit.Operand) emit.Operand {
	switch {
	case x.Array != nil && v.x.Rank() == 1:
		return ofArray(v.Arrays.Filled(x.Array.At([]nest.Reg{v.Int(0)}), v.x.Dims))
	case x.Array == nil || x.Array.Rank() == v.x.Rank():
		return x
	}
	axes, dims := graph.Axes(x.Array.Rank()), slices.Clone(v.x.Dims)
	for _, axis := range slices.Backward(v.axes) {
		axes, dims[axis] = slices.Insert(axes, axis, -1), v.Int(1)
	}
	return ofArray(v.Arrays.Permuted(x.Array, axes).WithDims(dims))
}
