package main

import "math"

// The float64 formulas here and in trig.go match package simd's scalar ones step for step.

// tanhSplit is where tanh passes 1/2, so that subtracting from 1 no longer loses a bit.
const tanhSplit = 0.5625

// tanhFlat is past where tanh rounds to 1, and well short of where exp overflows.
const tanhFlat = 20

func exponentials(g *emitter) {
	g.forBothTypes(func() {
		g.unaryRoutine("exp", lightVectors, g.exp)
		g.unaryRoutine("log", heavyVectors, g.log)
		g.unaryRoutine("tanh", heavyVectors, g.tanh)
	})
}

// ln2Low is what rounding leaves out of ln 2.
func (g *emitter) ln2Low() value {
	return g.number(pick(g, math.Ln2-0x1.62e43p-1, math.Ln2-0x1.62e42fefa39efp-1))
}

// expParts gives exp(x) as p * 2^n, with n + offset in the low bits of exponent. It overwrites x.
func (g *emitter) expParts(x value, offset float64) (p, exponent value) {
	rounder := g.number(g.rounder() + offset)
	exponent = g.addProduct(rounder, x, g.number(math.Log2E))
	n := g.sub(exponent, rounder)
	r := g.subProduct(x, n, g.number(math.Ln2))
	r = g.subProduct(r, n, g.ln2Low())
	terms := append([]float64{1, 1}, pick(g, expTerms32(), expTerms64())...)
	return g.polynomial(r, terms), exponent
}

func (g *emitter) exp(x value) value {
	// Past these the result is 0 or infinite either way.
	x = g.greater(g.number(pick(g, -105.0, -746.0)), x)
	x = g.lesser(g.number(pick(g, 89.0, 710.0)), x)
	return g.timesPowerOfTwo(g.expParts(x, 2*g.bias()))
}

// timesPowerOfTwo takes n plus twice the bias. 2^n may be out of range where the result is not, so it goes in two halves.
func (g *emitter) timesPowerOfTwo(p, exponent value) value {
	half := g.shiftRight(exponent, 1)
	rest := g.subBits(exponent, half)
	p = g.mul(p, g.shiftLeft(half, g.fraction()))
	return g.mul(p, g.shiftLeft(rest, g.fraction()))
}

func (g *emitter) tanh(x value) value {
	a := g.lesser(g.number(tanhFlat), g.abs(x))
	p, exponent := g.expParts(g.add(a, a), g.bias())
	expPlusOne := g.mulAdd(p, g.shiftLeft(exponent, g.fraction()), g.number(1))
	far := g.sub(g.number(1), g.div(g.number(2), expPlusOne))

	square := g.mul(a, a)
	series := g.polynomial(square, pick(g, tanhTerms32(), tanhTerms64()))
	near := g.mulAdd(g.mul(series, square), a, a)
	return g.or(g.choose(g.compare(a, less, g.number(tanhSplit)), near, far), g.sign(x))
}

func (g *emitter) smallestNormal() float64 { return math.Ldexp(1, 1-int(g.bias())) }

func (g *emitter) log(x value) value {
	// Moving the positive normal numbers to the bottom of the signed range takes one comparison.
	shift := 1<<g.signBit() - g.bitsOf(g.smallestNormal())
	unusual := g.greaterBits(g.addBits(g.pattern(shift), x), g.pattern(g.bitsOf(math.Inf(1))-1+shift))
	return g.branch(unusual,
		func() value { return g.logOfAnything(x) },
		func() value { return g.logOfParts(g.logParts(x)) })
}

func (g *emitter) logOfAnything(x value) value {
	subnormal := g.compare(x, less, g.number(g.smallestNormal()))
	f, k := g.logParts(g.choose(subnormal, g.mul(x, g.number(math.Ldexp(1, g.fraction()))), x))
	k = g.sub(k, g.and(subnormal, g.number(float64(g.fraction()))))
	y := g.logOfParts(f, k)
	y = g.choose(g.compare(x, equal, g.number(0)), g.number(math.Inf(-1)), y)
	y = g.choose(g.compare(x, equal, g.number(math.Inf(1))), x, y)
	return g.or(y, g.compare(x, notAtLeast, g.number(0))) // all ones is a NaN
}

// logParts gives a normal x as (1+f) * 2^k, with 1+f between sqrt(1/2) and sqrt(2).
func (g *emitter) logParts(x value) (f, k value) {
	lowest := g.bitsOf(math.Sqrt2 / 2)
	shifted := g.addBits(g.pattern(g.bitsOf(1)-lowest), x)
	k = g.or(g.shiftRight(shifted, g.fraction()), g.number(g.rounder()))
	k = g.sub(k, g.number(g.rounder()+g.bias()))
	mantissa := g.addBits(g.and(shifted, g.pattern(1<<g.fraction()-1)), g.pattern(lowest))
	return g.sub(mantissa, g.number(1)), k
}

// logOfParts uses log(1+f) = 2*atanh(s) for s = f/(2+f). Writing 2*s as f - s*f keeps the
// error of the division out of the leading term.
func (g *emitter) logOfParts(f, k value) value {
	s := g.div(f, g.add(f, g.number(2)))
	square := g.mul(s, s)
	series := g.polynomial(square, pick(g, logTerms32(), logTerms64()))
	g.each(pick(g, g.VFMSUB213PS, g.VFMSUB213PD), f, square, series) // series*square - f
	correction := g.addProduct(g.mul(k, g.ln2Low()), s, series)
	return g.addProduct(g.add(f, correction), k, g.number(math.Ln2))
}
