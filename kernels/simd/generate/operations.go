package main

import "slices"

// Predicates of VCMPPS and VCMPPD. Only the negated ones hold for NaN.
const (
	equal      = 0x00
	unordered  = 0x03
	notEqual   = 0x04
	less       = 0x11
	lessEqual  = 0x12
	notLess    = 0x15
	notAtLeast = 0x19
	atLeast    = 0x1d
)

// Modes of VROUNDPS and VROUNDPD.
const (
	toNearestEven = 8 + iota
	downward
	upward
	towardZero
)

func (g *emitter) binary(emit instruction, a, b value) value {
	return g.compute(emit, b, g.readable(a))
}

func (g *emitter) add(a, b value) value { return g.binary(pick(g, g.VADDPS, g.VADDPD), a, b) }
func (g *emitter) sub(a, b value) value { return g.binary(pick(g, g.VSUBPS, g.VSUBPD), a, b) }
func (g *emitter) mul(a, b value) value { return g.binary(pick(g, g.VMULPS, g.VMULPD), a, b) }
func (g *emitter) div(a, b value) value { return g.binary(pick(g, g.VDIVPS, g.VDIVPD), a, b) }
func (g *emitter) sqrt(a value) value   { return g.compute(pick(g, g.VSQRTPS, g.VSQRTPD), a) }

// lesser and greater give b when the two are equal or either is NaN.
func (g *emitter) lesser(a, b value) value  { return g.binary(pick(g, g.VMINPS, g.VMINPD), a, b) }
func (g *emitter) greater(a, b value) value { return g.binary(pick(g, g.VMAXPS, g.VMAXPD), a, b) }

func (g *emitter) and(a, b value) value { return g.binary(g.VANDPS, a, b) }
func (g *emitter) or(a, b value) value  { return g.binary(g.VORPS, a, b) }
func (g *emitter) xor(a, b value) value { return g.binary(g.VXORPS, a, b) }
func (g *emitter) neg(a value) value    { return g.xor(a, g.signMask()) }
func (g *emitter) abs(a value) value    { return g.and(a, g.pattern(1<<g.signBit()-1)) }
func (g *emitter) sign(a value) value   { return g.and(g.signMask(), a) }

func (g *emitter) addBits(a, b value) value { return g.binary(pick(g, g.VPADDD, g.VPADDQ), a, b) }
func (g *emitter) subBits(a, b value) value { return g.binary(pick(g, g.VPSUBD, g.VPSUBQ), a, b) }

func (g *emitter) greaterBits(a, b value) value {
	return g.binary(pick(g, g.VPCMPGTD, g.VPCMPGTQ), a, b)
}

func (g *emitter) shiftLeft(a value, count int) value {
	return g.binary(pick(g, g.VPSLLD, g.VPSLLQ), a, g.immediate(count))
}

func (g *emitter) shiftRight(a value, count int) value {
	return g.binary(pick(g, g.VPSRLD, g.VPSRLQ), a, g.immediate(count))
}

func (g *emitter) round(a value, mode int) value {
	return g.compute(fixed3(pick(g, g.VROUNDPS, g.VROUNDPD)), g.immediate(mode), a)
}

// compare sets every bit of the elements for which the predicate holds.
func (g *emitter) compare(a value, predicate int, b value) value {
	return g.compute(pick(g, g.VCMPPS, g.VCMPPD), g.immediate(predicate), b, g.readable(a))
}

// choose takes yes where the mask's sign bit is set, and no elsewhere.
func (g *emitter) choose(mask, yes, no value) value {
	return g.compute(fixed4(pick(g, g.VBLENDVPS, g.VBLENDVPD)), mask, yes, g.readable(no))
}

// mulAdd is a*b + c. Like the next two, it rounds once and overwrites its first operand.
func (g *emitter) mulAdd(a, b, c value) value {
	a = g.writable(a)
	g.each(pick(g, g.VFMADD213PS, g.VFMADD213PD), c, g.readable(b), a)
	return a
}

// addProduct is c + a*b.
func (g *emitter) addProduct(c, a, b value) value {
	c = g.writable(c)
	g.each(pick(g, g.VFMADD231PS, g.VFMADD231PD), b, g.readable(a), c)
	return c
}

// subProduct is c - a*b.
func (g *emitter) subProduct(c, a, b value) value {
	c = g.writable(c)
	g.each(pick(g, g.VFNMADD231PS, g.VFNMADD231PD), b, g.readable(a), c)
	return c
}

// polynomial evaluates terms, given lowest power first, by Horner's rule.
func (g *emitter) polynomial(x value, terms []float64) value {
	last := len(terms) - 1
	p := g.number(terms[last])
	for _, term := range slices.Backward(terms[:last]) {
		p = g.mulAdd(p, x, g.readable(g.number(term)))
	}
	return p
}

// fold combines the vectors of v into one, by halves.
func fold(v value, combine func(a, b value) value) value {
	if len(v) == 1 {
		return v
	}
	half := len(v) / 2
	return fold(append(combine(v[:half], v[half:2*half]), v[2*half:]...), combine)
}
