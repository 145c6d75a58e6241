package main

import "math"

func arithmetic(g *emitter) {
	rounding := func(mode int) func(value) value {
		return func(x value) value { return g.round(x, mode) }
	}
	g.forBothTypes(func() {
		g.binaryRoutine("add", lightVectors, g.add)
		g.binaryRoutine("sub", lightVectors, g.sub)
		g.binaryRoutine("mul", lightVectors, g.mul)
		g.binaryRoutine("div", lightVectors, g.div)
		g.binaryRoutine("minimum", lightVectors, g.minimum)
		g.binaryRoutine("maximum", heavyVectors, g.maximum)
		g.binaryRoutine("rem", heavyVectors, g.rem)
		g.unaryRoutine("neg", lightVectors, g.neg)
		g.unaryRoutine("abs", lightVectors, g.abs)
		g.unaryRoutine("sqrt", lightVectors, g.sqrt)
		g.unaryRoutine("floor", lightVectors, rounding(downward))
		g.unaryRoutine("ceil", lightVectors, rounding(upward))
		g.unaryRoutine("trunc", lightVectors, rounding(towardZero))
		g.unaryRoutine("round", lightVectors, rounding(toNearestEven))

		g.begin("fma", "(dst, x, y, z []T) (done int)")
		g.mapAll(lightVectors, func(v ...value) value { return g.mulAdd(v[0], v[1], v[2]) }, "x", "y", "z")
		g.end()
	})
	g.single = false
	for _, op := range []struct {
		name string
		f    func(x, y value) value
	}{
		{"addInts", g.addBits}, {"subInts", g.subBits},
		{"minInts", func(x, y value) value { return g.choose(g.greaterBits(x, y), y, x) }},
		{"maxInts", func(x, y value) value { return g.choose(g.greaterBits(x, y), x, y) }},
	} {
		g.begin(op.name, "(dst, x, y []int64) (done int)")
		g.mapAll(lightVectors, func(v ...value) value { return op.f(v[0], v[1]) }, "x", "y")
		g.end()
	}
}

// minimum tries both orders. They differ only for NaN and for zeros of opposite sign, and
// merging their bits then gives NaN and -0.
func (g *emitter) minimum(x, y value) value {
	x, y = g.readable(x), g.readable(y)
	return g.or(g.lesser(x, y), g.lesser(y, x))
}

func (g *emitter) maximum(x, y value) value {
	x, y = g.readable(x), g.readable(y)
	return g.or(g.and(g.greater(x, y), g.greater(y, x)), g.compare(x, unordered, y))
}

// rem leaves the routine at a quotient too large to be held as an exact whole number. Below
// that, the rounded quotient is right or one too large, and either remainder is exact.
func (g *emitter) rem(x, y value) value {
	dividend, divisor := g.abs(x), g.abs(y)
	quotient := g.round(g.div(dividend, divisor), towardZero)
	g.jumpIfAny(g.compare(quotient, atLeast, g.number(math.Ldexp(1, g.fraction()+1))), g.exit)

	// An infinite divisor has quotient 0, and their product must be 0.
	finite := g.lesser(divisor, g.number(pick(g, math.MaxFloat32, math.MaxFloat64)))
	r := g.subProduct(dividend, quotient, finite)
	r = g.add(r, g.and(g.compare(r, less, g.number(0)), finite))
	r = g.add(g.or(r, g.sign(x)), g.number(0)) // adding zero turns -0 into +0
	return g.and(r, g.compare(g.or(x, y), notEqual, g.number(0)))
}
