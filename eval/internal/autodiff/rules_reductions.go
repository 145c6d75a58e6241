package autodiff

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func reductionRules() map[string]rule {
	return map[string]rule{
		"sum":      reducing(false, func(r reduction, g value.Value) value.Value { return g }),
		"mean":     reducing(false, func(r reduction, g value.Value) value.Value { return r.div(g, r.count()) }),
		"var":      reducing(true, func(r reduction, g value.Value) value.Value { return r.times(g, r.mul(r.deviations(), number(2))) }),
		"std":      reducing(true, func(r reduction, g value.Value) value.Value { return r.times(g, r.overResult(r.deviations())) }),
		"rms":      reducing(true, func(r reduction, g value.Value) value.Value { return r.times(g, r.div(r.overResult(r.x), r.count())) }),
		"min":      reducing(true, func(r reduction, g value.Value) value.Value { return r.splitAmongTies(g, r.x) }),
		"max":      reducing(true, func(r reduction, g value.Value) value.Value { return r.splitAmongTies(g, r.x) }),
		"norm":     reducing(true, reduction.norm),
		"prod":     reducing(true, reduction.prod),
		"median":   func(c *call) { quantile(c, value.Number(0.5)) },
		"quantile": func(c *call) { quantile(c, c.traced("q")) },
		"cov":      covariance,
		"corr":     covariance,
	}
}

// reduction is what the pullback of a reduction needs to know.
type reduction struct {
	*pass
	from      arraySpec
	axes      []int
	groups    value.Value // under by=, the number of each key's result
	skipsNaN  bool
	x, result value.Value                                // the result is broadcast
	mean      func(e emitter, x value.Value) value.Value // with the same axes and groups, for var and std
	parameter float64                                    // ddof or p
}

// reducing makes the rule of a reduction from its VJP, which gets the cotangent already broadcast over the elements.
func reducing(needsValues bool, vjp func(r reduction, g value.Value) value.Value) rule {
	return func(c *call) {
		known := reduction{from: c.spec("x"), skipsNaN: c.plain("skipnan").Re != 0}
		known.axes = c.axes("axis", known.from.rank())
		if c.has("by") {
			known.groups = c.tape.save(c.callNamed("unique", []string{"return_inverse"}, c.plain("by"), value.Bool(true)).Tuple()[1])
		}
		if needsValues || known.skipsNaN {
			known.x, known.result = c.saved("x"), c.savedResult()
		}
		if c.signature.Index("ddof") >= 0 {
			known.mean = c.reapply("mean", "x")
		}
		for _, name := range []string{"ddof", "p"} {
			if c.signature.Index(name) >= 0 {
				known.parameter = c.plain(name).Re
			}
		}
		c.vjp("x", func(p *pass, g value.Value) value.Value {
			r := known
			r.pass = p
			if needsValues {
				r.result = r.broadcast(r.result)
			}
			g = vjp(r, r.broadcast(g))
			if r.skipsNaN && g.Kind != value.UndefinedKind {
				p.hasStructuralZeros = true
				return r.masked(r.notNaN(), g)
			}
			return g
		})
	}
}

// isByElement reports whether there is a key for each element, and not for each place along an axis.
func (r reduction) isByElement() bool { return specOf(r.groups).rank() == r.from.rank() }

// broadcast gives each element the result that it went into, in a shape that broadcasts.
func (r reduction) broadcast(results value.Value) value.Value {
	switch {
	case r.groups.Kind != value.UndefinedKind:
		return r.indexAxis(results, r.axes[0], r.groups)
	case len(r.axes) >= r.from.rank():
		return r.reshape(results)
	}
	sizes := slices.Clone(r.from.sizes)
	for _, axis := range r.axes {
		sizes[axis] = 1
	}
	return r.reshape(results, sizes...)
}

// groupSum adds up terms as the reduction groups them, and broadcasts the sums. It leaves out the elements that skipnan does.
func (r reduction) groupSum(terms value.Value) value.Value {
	terms = r.recast(terms, r.from)
	if r.skipsNaN {
		terms = r.masked(r.notNaN(), terms)
	}
	switch {
	case r.groups.Kind == value.UndefinedKind && len(r.axes) >= r.from.rank():
		return r.call("sum", terms)
	case r.groups.Kind == value.UndefinedKind:
		for _, axis := range r.axes {
			terms = r.callNamed("sum", []string{"axis", "keepdims"}, terms, number(axis), value.Bool(true))
		}
		return terms
	case r.isByElement():
		return r.broadcast(r.callNamed("sum", []string{"by"}, terms, r.groups))
	}
	return r.broadcast(r.callNamed("sum", []string{"by", "axis"}, terms, r.groups, number(r.axes[0])))
}

func (r reduction) notNaN() value.Value { return r.op(ops.Not, r.op(ops.IsNaN, r.x)) }

// count is how many elements each result has.
func (r reduction) count() value.Value {
	if r.skipsNaN || r.groups.Kind != value.UndefinedKind {
		return r.groupSum(number(1))
	}
	count := 1
	for _, axis := range r.axes[:min(len(r.axes), r.from.rank())] {
		count *= r.from.sizes[axis]
	}
	return number(count)
}

// deviations is half the derivative of the variance.
func (r reduction) deviations() value.Value {
	freedom := r.op(ops.Maximum, r.sub(r.count(), value.Number(r.parameter)), number(0))
	return r.div(r.sub(r.x, r.broadcast(r.mean(r.emitter, r.x))), freedom)
}

// overResult divides by the result, which is a norm. Where that is 0 it has no derivative, and this gives the subgradient 0.
func (r reduction) overResult(x value.Value) value.Value {
	return r.where(r.isZero(r.result), number(0), r.div(x, r.result))
}

// splitAmongTies divides g equally among the elements that equal the result, or that made it NaN.
func (r reduction) splitAmongTies(g, sizes value.Value) value.Value {
	r.hasStructuralZeros = true
	hits := r.op(ops.Or, r.op(ops.Equal, sizes, r.result), r.op(ops.IsNaN, sizes))
	return r.masked(hits, r.div(g, r.groupSum(r.masked(hits, r.recast(number(1), r.from)))))
}

func (r reduction) norm(g value.Value) value.Value {
	sign, size := r.op(ops.Sign, r.x), r.op(ops.Abs, r.x)
	switch p := r.parameter; {
	case p == 0:
		return value.Value{}
	case p == 1:
		return r.times(g, sign)
	case p == 2:
		return r.times(g, r.overResult(r.x))
	case math.IsInf(p, 0):
		return r.times(r.splitAmongTies(g, size), sign)
	default:
		return r.times(g, r.where(r.isZero(r.x), number(0), r.mul(sign, r.op(ops.Pow, r.overResult(size), value.Number(p-1)))))
	}
}

// prod divides the product by each element if it can. With a zero, an overflow or an underflow it multiplies the others.
func (r reduction) prod(g value.Value) value.Value {
	switch {
	case r.from.rank() == 0:
		return g
	case r.isNormal(r.result, r.from.typ):
		return r.times(g, r.div(r.result, r.x))
	case r.groups.Kind != value.UndefinedKind:
		r.at.Fail("prod: there is no derivative with by= where a product is 0 or not finite")
	}
	x := r.x
	if r.skipsNaN {
		x = r.where(r.notNaN(), x, number(1))
	}
	merged, order := r.mergeAxes(x, r.axes)
	before := func(x value.Value) value.Value {
		return r.along("cumprod", 0, r.along("shift", 0, x, number(1), number(1)))
	}
	others := r.mul(before(merged), r.along("reverse", 0, before(r.along("reverse", 0, merged))))
	return r.times(g, r.permute(r.reshape(others, specOf(r.permute(x, order)).sizes...), inverse(order)))
}

// isNormal reports whether every element is finite, and too large to have lost digits in type t.
func (e emitter) isNormal(x value.Value, t ir.Type) bool {
	smallest := 0x1p-1022
	if t == ir.F32 {
		smallest = 0x1p-126
	}
	return e.all(e.op(ops.And, e.op(ops.IsFinite, x), e.op(ops.GreaterEqual, e.op(ops.Abs, x), value.Number(smallest))))
}

// mergeAxes moves some axes to the front and merges them into one. It also gives the permutation that it applied.
func (e emitter) mergeAxes(x value.Value, axes []int) (merged value.Value, order []int) {
	from := specOf(x)
	order, sizes := slices.Clone(axes), []int{1}
	for axis, size := range from.sizes {
		if slices.Contains(axes, axis) {
			sizes[0] *= size
		} else {
			order, sizes = append(order, axis), append(sizes, size)
		}
	}
	return e.reshape(e.permute(x, order), sizes...), order
}

func quantile(c *call, q value.Value) {
	if c.has("by") || c.plain("skipnan").Re != 0 {
		c.fail("there is no derivative with by= or skipnan=")
	}
	merged, _ := c.mergeAxes(c.traced("x"), c.axes("axis", c.spec("x").rank()))
	last := specOf(merged).sizes[0] - 1
	if last < 0 {
		return
	}
	sorted, place := c.along("sort", 0, merged), c.mul(q, number(last))
	below := c.op(ops.Minimum, c.op(ops.Floor, place), number(max(last-1, 0)))
	fraction := c.sub(place, below)
	if specOf(q).rank() > 0 {
		fraction = c.reshape(fraction, append(specOf(q).sizes, slices.Repeat([]int{1}, specOf(merged).rank()-1)...)...)
	}
	low, high := c.index(sorted, below), c.index(sorted, c.op(ops.Minimum, c.op(ops.Add, below, number(1)), number(last)))
	c.differentiateAs(c.op(ops.AddProduct, low, c.sub(high, low), fraction))
}

// covariance is the rule of cov and of corr.
func covariance(c *call) {
	if c.plain("skipnan").Re != 0 {
		c.fail("there is no derivative with skipnan=")
	}
	columns := c.traced("x")
	if c.has("y") {
		columns = c.along("stack", 1, columns, c.traced("y"))
	} else if c.spec("x").rank() == 1 {
		columns = c.expandDims(columns, 1)
	}
	deviations := c.sub(columns, c.along("mean", 0, columns))
	if c.signature.Name == "corr" { // before the product, which could overflow or vanish
		deviations = c.div(deviations, c.along("norm", 0, deviations))
	}
	pairs := c.call("matmul", c.transposed(deviations), deviations)
	if c.signature.Name == "cov" {
		pairs = c.div(pairs, value.Number(max(float64(c.spec("x").sizes[0])-c.plain("ddof").Re, 0)))
	}
	if c.spec("x").rank() == 1 {
		pairs = c.index(pairs, number(0), number(-1))
	}
	c.differentiateAs(pairs)
}
