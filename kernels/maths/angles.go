package maths

import (
	"math"

	"github.com/clrepl/clrepl/kernels/vector"
)

// reduceAngle gives an angle that is not negative as r + low + quadrant*pi/2, of which only the quadrant's last two bits count.
func reduceAngle(a Value) (r, low, quadrant Value) {
	// pi/2 is held in three parts, which become too few for an angle from here on.
	hugeAngle := pick(a, 0x1p20, 0x1p40)
	high, middle := pick(a, 0x1.921fb6p0, 0x1.921fb54442d18p0), pick(a, -0x1.777a5cp-25, 0x1.1a62633145c07p-54)
	last := pick(a, math.Pi/2-0x1.921fb6p0+0x1.777a5cp-25, halfPiLow-0x1.1a62633145c07p-54)
	rounded := a.FMA(a.Const(2/math.Pi), a.Const(rounder(a)))
	n := rounded.Plus(-rounder(a))
	usual := []Value{n.FMS(a.Const(middle), n.FMS(a.Const(high), a)), n.Times(-last), rounded.Bits()}
	parts := vector.Patch(usual, a.AtLeast(hugeAngle), true, func() []Value {
		if a.Type() == vector.F64 {
			exact := vector.InGo(reduceExactly, a, a, a)
			return []Value{exact[0], exact[1], exact[2].Bits()}
		}
		r, _, quadrant := reduceAngle(a.To(vector.F64))
		head := r.To(vector.F32)
		return []Value{head, r.Sub(head.To(vector.F64)).To(vector.F32), quadrant.And(quadrant.Const(3)).To(vector.I32)}
	})
	return parts[0], parts[1], parts[2]
}

// SinCos gives both for little more than the time of one.
func SinCos(x Value) (sin, cos Value) {
	r, low, quadrant := reduceAngle(x.Abs())
	t, square, top := x.Type(), r.Mul(r), 8*x.Type().Size()-1
	s := r.Add(polynomial(square, sinTerms(t)...).Mul(square).FMA(r, low))
	c := polynomial(square, cosTerms(t)...).FMA(square, x.Const(-0.5)).FMA(square, x.Const(1))
	isEven := quadrant.Shl(top).Is(0)
	sin = isEven.Select(s, c).TimesSignOf(quadrant.Shl(top - 1).As(t).Xor(x))
	return sin, isEven.Select(c, s).TimesSignOf(quadrant.Plus(1).Shl(top - 1).As(t))
}

// Sin is the sine.
func Sin(x Value) Value {
	sin, _ := SinCos(x)
	return sin
}

// Cos is the cosine.
func Cos(x Value) Value {
	_, cos := SinCos(x)
	return cos
}

// Tan is the tangent.
func Tan(x Value) Value {
	sin, cos := SinCos(x)
	return sin.Div(cos)
}

// Sec is 1 / cos(x).
func Sec(x Value) Value { return Cos(x).Into(1) }

// Csc is 1 / sin(x).
func Csc(x Value) Value { return Sin(x).Into(1) }

// Expj is exp(i*x).
func Expj(x Value) Complex {
	sin, cos := SinCos(x)
	return Complex{Re: cos, Im: sin}
}

// Polar is r * exp(i*angle). At angle 0, an infinite r stays real.
func Polar(r, angle Value) Complex {
	unit := Expj(angle)
	return Complex{Re: unit.Re.Mul(r), Im: angle.Is(0).And(r.IsFinite().Not()).Select(unit.Im, unit.Im.Mul(r))}
}

// plusRightAngles is angle + count*pi/2.
func plusRightAngles(angle, count Value) Value {
	high, low := split(angle, math.Pi/2, halfPiLow, 0)
	return count.FMA(high, count.FMA(low, angle))
}

// Atan2 is the angle of the point (x, y).
func Atan2(y, x Value) Value {
	a, b := y.Abs(), x.Abs()
	steep, one := b.Less(a), x.Const(1)
	small, large := steep.Select(b, a), steep.Select(a, b)
	sides := vector.Patch([]Value{small, large}, large.Is(0).Or(large.Above(1/smallestNormal(x))), true, func() []Value {
		atLimit := large.Is(0).Or(large.IsInf())
		return []Value{small.IsInf().Select(one, small.Mul(atLimit.Select(x.Const(0), x.Const(0.25)))), atLimit.Select(one, large.Times(0.25))}
	})
	small, large = sides[0], sides[1]
	// Near the diagonal the angle is measured from that, and the difference of the sides is exact.
	diagonal := large.Less(small.Add(small))
	t := small.Sub(diagonal.Keep(large)).Div(large.Add(diagonal.Keep(small)))
	angle, count := oddSeries(t, t.Mul(t), atanTerms(x.Type())), diagonal.Keep(x.Const(0.5))
	for i, mirrored := range []Value{steep, x.HasSignBit()} {
		angle, count = angle.Xor(mirrored.Keep(x.Const(-1).Sign())), mirrored.Select(count.From(float64(i+1)), count)
	}
	return plusRightAngles(angle, count).Copysign(y)
}

// Atan is the inverse tangent.
func Atan(x Value) Value { return Atan2(x, x.Const(1)) }

// Angle is the angle of a real number in the complex plane.
func Angle(x Value) Value { return x.IsNaN().Select(x, x.HasSignBit().Keep(x.Const(math.Pi))) }

// arcSine gives asin(|x|), or beyond 1/2, as far says, acos(|x|).
func arcSine(x Value) (angle, far Value) {
	a := x.Abs()
	far = a.Above(0.5)
	square := far.Select(a.FMS(x.Const(0.5), x.Const(0.5)), a.Mul(a))
	angle = oddSeries(far.Select(square.Sqrt(), a), square, asinTerms(x.Type()))
	return angle.Add(far.Keep(angle)), far
}

// Asin is the inverse sine.
func Asin(x Value) Value {
	angle, far := arcSine(x)
	return far.Select(plusRightAngles(angle.Neg(), x.Const(1)), angle).TimesSignOf(x)
}

// Acos is the inverse cosine.
func Acos(x Value) Value {
	angle, far := arcSine(x)
	angle = angle.TimesSignOf(x)
	return plusRightAngles(far.Select(angle, angle.Neg()), far.Select(x.Below(0).Keep(x.Const(2)), x.Const(1)))
}

// Acot is atan(1/x).
func Acot(x Value) Value { return Atan2(x.Const(1), x.Abs()).TimesSignOf(x) }

// tangentOfSecant is sqrt(x*x - 1).
func tangentOfSecant(x Value) Value {
	return x.Abs().Above(huge(x)).Select(x.Abs(), x.FMA(x, x.Const(-1)).Sqrt())
}

// Asec is acos(1/x).
func Asec(x Value) Value { return Atan2(tangentOfSecant(x), x.Const(1).TimesSignOf(x)) }

// Acsc is asin(1/x).
func Acsc(x Value) Value { return Atan2(x.Const(1).TimesSignOf(x), tangentOfSecant(x)) }
