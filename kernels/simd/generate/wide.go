package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

// These routines match package simd's wide.go step for step. Each stops at a group that has an unusual element.

const (
	twoThirdsLow        = 2.0/3 - 0x1.5555555555555p-1
	ln2Short            = 0x1.62e42fefa38p-1
	longestPower        = 64
	leastWide, mostWide = 0x1p-960, 0x1p960
	leastSide, mostSide = 0x1p-400, 0x1p400
	beyondExp           = 746
)

func wideFunctions(g *emitter) {
	g.single = false
	g.wideRoutine("power", "(dst, x, y []T)", func() formula { return g.power }, "x", "y")
	g.wideRoutine("hypot", "(dst, x, y []T)", func() formula { return g.hypot }, "x", "y")
	g.wideRoutine("shortPower", "(dst, x []T, halves, topBit int, negative bool)", func() formula { return g.shortPower }, "x")
	g.wholePower()
	g.wideRoutine("scaledExp", "(dst, x []T, factor, factorLow T)", g.scaled(g.scaledExp), "x")
	g.wideRoutine("scaledLog", "(dst, x []T, factor, factorLow T)", g.scaled(g.scaledLog), "x")
}

// wideRoutine has prepare emit what comes before the loop.
func (g *emitter) wideRoutine(name, parameters string, prepare func() formula, sources ...string) {
	g.begin(name, parameters+" (done int)")
	f, dst := prepare(), g.slice("dst", g.size())
	g.vectors = 2
	var operands []value
	for _, source := range sources {
		operands = append(operands, g.at(g.slice(source, g.size())))
	}
	g.wholeGroups(g.vectors*g.lanes(), func() { g.store(dst, f(operands...)) })
	g.end()
}

func (g *emitter) scaled(f func(x, factor, factorLow value) value) func() formula {
	return func() formula {
		factor, low := g.spilled(value{g.splatParameter("factor")})[0], g.spilled(value{g.splatParameter("factorLow")})[0]
		return func(v ...value) value { return f(v[0], g.repeat(factor), g.repeat(low)) }
	}
}

// spilled moves a value to the stack, to free its registers.
func (g *emitter) spilled(v value) value {
	start := g.AllocLocal(len(v) * vectorBytes)
	g.store(start, v)
	return g.at(start)
}

// outside is set where x is not from least to most, and for NaN.
func (g *emitter) outside(x value, least, most float64) value {
	x = g.readable(x)
	return g.or(g.compare(x, notAtLeast, g.number(least)), g.compare(g.number(most), less, x))
}

func (g *emitter) orderedSum(a, b value) (sum, low value) {
	sum = g.add(a, b)
	return sum, g.sub(b, g.sub(sum, a))
}

// productError is a*b less its rounded form.
func (g *emitter) productError(a, b, rounded value) value {
	low := g.clone(a)
	g.each(g.VFMSUB213PD, rounded, g.readable(b), low)
	return low
}

func (g *emitter) wideTimes(x, xLow, y value) (high, low value) {
	high = g.mul(x, y)
	return high, g.addProduct(g.productError(x, y, high), xLow, y)
}

func (g *emitter) wideLog(x value) (high, low value) {
	g.jumpIfAny(g.outside(x, g.smallestNormal(), math.MaxFloat64), g.exit)
	f, k := g.logParts(x)
	k = g.spilled(k)
	inverse := g.div(g.number(1), g.add(f, g.number(2)))
	s := g.mul(f, inverse)
	sLow := g.spilled(g.mul(g.subProduct(g.sub(f, g.add(s, s)), s, f), inverse))
	q := g.mul(s, s)
	cube, cubeLow := g.wideTimes(q, g.productError(s, s, q), s)
	third, low := g.wideTimes(cube, cubeLow, g.number(2.0/3))
	terms := []float64{twoThirdsLow}
	for n := 5.0; n <= 25; n += 2 {
		terms = append(terms, 2/n)
	}
	low = g.addProduct(low, cube, g.polynomial(q, terms))
	low = g.addProduct(low, g.polynomial(q, []float64{2, 2, 2}), sLow)
	series, seriesLow := g.orderedSum(g.add(s, s), third)
	high, highLow := g.orderedSum(g.mul(k, g.number(ln2Short)), series)
	return g.orderedSum(high, g.addProduct(g.add(g.add(low, seriesLow), highLow), k, g.number(math.Ln2-ln2Short)))
}

func (g *emitter) wideExp(high, low value) value {
	g.jumpIfAny(g.compare(g.abs(high), notLess, g.number(beyondExp)), g.exit)
	rounder := g.number(g.rounder() + 2*g.bias())
	exponent := g.addProduct(rounder, high, g.number(math.Log2E))
	n := g.sub(exponent, rounder)
	r, rLow := g.orderedSum(g.subProduct(high, n, g.number(math.Ln2)), g.subProduct(low, n, g.ln2Low()))
	sum, sumLow := g.orderedSum(g.number(1), r)
	sumLow = g.addProduct(sumLow, rLow, sum)
	var terms []float64
	for n, factorial := 2.0, 1.0; n <= 14; n++ {
		factorial *= n
		terms = append(terms, 1/factorial)
	}
	return g.timesPowerOfTwo(g.add(sum, g.addProduct(sumLow, g.polynomial(r, terms), g.mul(r, r))), exponent)
}

func (g *emitter) power(v ...value) value {
	x, y := v[0], v[1]
	twice := g.add(y, y)
	g.jumpIfAny(g.and(g.compare(twice, equal, g.round(twice, towardZero)), g.compare(g.abs(y), lessEqual, g.number(longestPower))), g.exit)
	high, low := g.wideLog(x)
	return g.wideExp(g.wideTimes(high, low, y))
}

func (g *emitter) scaledExp(x, factor, factorLow value) value {
	return g.wideExp(g.wideTimes(factor, factorLow, x))
}

func (g *emitter) scaledLog(x, factor, factorLow value) value {
	log, logLow := g.wideLog(x)
	high, low := g.wideTimes(log, logLow, factor)
	return g.add(high, g.addProduct(low, log, factorLow))
}

func (g *emitter) hypot(v ...value) value {
	x, y := g.abs(v[0]), g.abs(v[1])
	large, small := g.greater(x, y), g.lesser(y, x) // so that a NaN is in one of them
	g.jumpIfAny(g.and(g.outside(large, leastSide, mostSide), g.compare(large, notEqual, g.number(0))), g.exit)
	return g.sqrt(g.addProduct(g.mul(small, small), large, large))
}

func (g *emitter) shortPower(v ...value) value {
	x, halves, bit := g.clone(v[0]), g.Load(g.Param("halves"), g.GP64()), g.Load(g.Param("topBit"), g.GP64())
	high, low := g.clone(g.number(1)), g.zeros()
	times := func(low0, factor value) {
		product, productLow := g.wideTimes(high, low0, factor)
		g.each(g.VMOVUPS, product, high)
		g.each(g.VMOVUPS, productLow, low)
	}
	// The top bit takes 1 to x.
	g.CMPQ(bit, operand.U8(1))
	g.JLE(operand.LabelRef("root"))
	g.each(g.VMOVUPS, x, high)
	g.Label("bit")
	g.SHRQ(operand.U8(1), bit)
	g.CMPQ(bit, operand.U8(1))
	g.JLE(operand.LabelRef("root"))
	times(g.add(low, low), high)
	g.TESTQ(bit, halves)
	g.JEQ(operand.LabelRef("bit"))
	times(low, x)
	g.JMP(operand.LabelRef("bit"))

	g.Label("root")
	g.TESTQ(operand.U32(1), halves)
	g.JEQ(operand.LabelRef("multiplied"))
	g.each(g.VMOVUPS, g.add(x, g.number(0)), x) // a root of -0 has no sign
	g.each(g.VMOVUPS, g.choose(g.compare(x, equal, g.number(0)), x, high), high)
	times(low, g.sqrt(x))
	g.Label("multiplied")
	unusual := g.outside(g.abs(high), leastWide, mostWide)
	negative := g.Load(g.Param("negative"), g.GP8())
	g.TESTB(negative, negative)
	g.JNE(operand.LabelRef("invert"))
	g.jumpIfAny(g.and(unusual, g.compare(x, notEqual, g.number(0))), g.exit)
	result := g.or(g.add(high, low), g.sign(high))
	g.JMP(operand.LabelRef("joined"))
	g.Label("invert")
	g.jumpIfAny(unusual, g.exit)
	inverse := g.div(g.number(1), high)
	rest := g.subProduct(g.subProduct(g.number(1), inverse, high), inverse, low)
	g.each(g.VMOVUPS, g.mulAdd(rest, inverse, inverse), result)
	g.Label("joined")
	return result
}

// wholePower takes and gives float32, and works in float64.
func (g *emitter) wholePower() {
	const half = vectorBytes / 2
	g.begin("wholePowerF32", "(dst, x []float32, n, topBit int, negative bool) (done int)")
	g.vectors = lightVectors
	dst, source, n, negative := g.slice("dst", 4), g.slice("x", 4), g.Load(g.Param("n"), g.GP64()), g.Load(g.Param("negative"), g.GP8())
	g.wholeGroups(g.vectors*g.lanes(), func() {
		x, bit := g.compute(g.VCVTPS2PD, g.spread(source, half)), g.Load(g.Param("topBit"), g.GP64())
		power := g.clone(x)
		g.Label("bit")
		g.SHRQ(operand.U8(1), bit)
		g.JEQ(operand.LabelRef("multiplied"))
		g.each(g.VMULPD, power, power, power)
		g.TESTQ(bit, n)
		g.JEQ(operand.LabelRef("bit"))
		g.each(g.VMULPD, x, power, power)
		g.JMP(operand.LabelRef("bit"))
		g.Label("multiplied")
		g.TESTB(negative, negative)
		g.JEQ(operand.LabelRef("narrow"))
		g.each(g.VMOVUPS, g.div(g.number(1), power), power)
		g.Label("narrow")
		for i, v := range power {
			narrow := g.XMM()
			g.VCVTPD2PSY(v, narrow)
			g.VMOVUPS(narrow, dst.Offset(i*half))
		}
	})
	g.end()
}
