package maths

import "math"

// expLimit is a little short of where exp overflows.
const expLimit = 709

// timesFourth is z * root^4 * factor, which may fit where the power alone does not.
func timesFourth(z Complex, root Value, factor float64) Complex {
	return z.Scale(root.Times(factor)).Scale(root).Scale(root).Scale(root)
}

// ComplexExp is e to the power z.
func ComplexExp(z Complex) Complex {
	x, y := z.Re, z.Im
	unit, size := Expj(y), Exp(x)
	return unit.Scale(size).Except(x.Abs().Above(expLimit), func() Complex {
		w := unit.Scale(size).Where(x.Above(0), timesFourth(unit, Exp(x.Times(0.25)), 1))
		return w.Where(x.IsInf().And(y.IsFinite().Not()), pair(x, nan(y)).Where(x.Below(0), zeros(z)))
	}).Where(y.Is(0), pair(size, y))
}

// ComplexExpj is exp(i*z).
func ComplexExpj(z Complex) Complex { return ComplexExp(z.TimesI()) }

// ComplexExp2 is 2 to the power z.
func ComplexExp2(z Complex) Complex { return basePower(z, Exp2, math.Ln2, ln2Low) }

// ComplexExp10 is 10 to the power z.
func ComplexExp10(z Complex) Complex { return basePower(z, Exp10, math.Ln10, ln10Low) }

// basePower raises a base, given as its real power function and its logarithm, to z.
func basePower(z Complex, power func(Value) Value, log, logLow float64) Complex {
	x, y := z.Re, z.Im
	angle := wide{y.Const(log), y.Const(logLow)}.times(y)
	unit, size := Expj(angle.high).Mul(Expj(angle.low)), power(x)
	w := unit.Scale(size).Except(size.IsInf(), func() Complex { return timesFourth(unit, power(x.Times(0.25)), 1) })
	return w.Except(angle.high.IsFinite().Not(), func() Complex { return ComplexExp(times(z, log)) }).Where(y.Is(0), pair(size, y))
}

// ComplexExpm1 is exp(z) - 1.
func ComplexExpm1(z Complex) Complex {
	x, y := z.Re, z.Im
	w, sine, real := ComplexExp(z), Sin(y.Times(0.5)), Expm1(x)
	re := x.Abs().Below(1).Select(real.Mul(Cos(y)).Sub(sine.Add(sine).Mul(sine)), w.Re.Plus(-1))
	return pair(y.Is(0).Select(real, re), w.Im)
}

// logAbs is the logarithm of the magnitude of z. Near 1 it starts from the square of that, less 1.
func logAbs(z Complex) Value {
	size := largerPart(z)
	near := size.Above(0.5).And(size.Below(2))
	f, k := logParts(ComplexAbs(z.Scale(bySize(z, 0.5, 0x1p54, 1))))
	nearF, nearK := log1pParts(near.Keep(squaresPlus(z.Re, z.Im, size.Const(-1))))
	log := logOfParts(near.Select(nearF, f), near.Select(nearK, k.Add(bySize(z, 1, -54, 0))))
	return near.Select(log.Times(0.5), log)
}

// ComplexLog is the principal logarithm.
func ComplexLog(z Complex) Complex { return pair(logAbs(z), ComplexAngle(z)) }

// ComplexLog2 is the principal logarithm to base 2.
func ComplexLog2(z Complex) Complex { return baseLog(z, Log2, math.Log2E) }

// ComplexLog10 is the principal logarithm to base 10.
func ComplexLog10(z Complex) Complex { return baseLog(z, Log10, math.Log10E) }

func baseLog(z Complex, log func(Value) Value, factor float64) Complex {
	w := times(ComplexLog(z), factor)
	return pair(w.Re.Unless(z.Im.Is(0), func() Value { return log(z.Re.Abs()) }), w.Im)
}

// ComplexLog1p is log(1 + z).
func ComplexLog1p(z Complex) Complex {
	x, y := z.Re, z.Im
	w := ComplexLog(pair(x.Plus(1), y))
	re := w.Re.Unless(x.Above(-0.5).And(largerPart(z).Below(2)), func() Value { return Log1p(squaresPlus(x, y, x.Add(x))).Times(0.5) })
	return pair(re.Unless(y.Is(0).And(x.AtLeast(-1)), func() Value { return Log1p(x) }), w.Im)
}
