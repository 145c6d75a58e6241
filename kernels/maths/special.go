package maths

import (
	"math"

	"github.com/clrepl/clrepl/kernels/lir"
	"github.com/clrepl/clrepl/kernels/vector"
)

func erfNearZero(x Value) Value { return x.Mul(polynomial(x.Mul(x), erfTerms(x.Type())...)) }

// erfcTail takes an a from 1/2 on. Its form is that of Shepherd and Laframboise (1981).
func erfcTail(a Value) Value {
	const vanishes = 28
	a = a.Min(a.Const(vanishes))
	square := exactProduct(a, a)
	ratio := polynomial(a.Plus(-4).Div(a.Plus(4)), erfcTerms(a.Type())...).Div(a.Add(a).Plus(1))
	return ratio.FMS(square.low, ratio).Mul(Exp(square.high.Neg()))
}

// Erf is the error function.
func Erf(x Value) Value {
	return erfNearZero(x).Unless(x.Abs().Above(1), func() Value { return erfcTail(x.Abs()).From(1).TimesSignOf(x) })
}

// Erfc is 1 - erf(x).
func Erfc(x Value) Value {
	return erfNearZero(x).From(1).Unless(x.Abs().Above(0.5), func() Value {
		tail := erfcTail(x.Abs())
		return x.Below(0).Select(tail.From(2), tail)
	})
}

// stepsToTwo writes gamma(x) as gamma(2 + t) times a product, or over it if x is below 2. It leaves out the lanes that are not near.
func stepsToTwo(x, near Value) (t, product, below Value) {
	b, nearest := x.Builder(), x.Round(lir.ToEven)
	below = nearest.Below(2)
	step := below.Select(x.Const(1), x.Const(-1))
	factor, left, total := b.Var(below.Select(x, x.Plus(-1))), b.Var(near.Keep(nearest.Plus(-2).Abs())), b.Var(x.Const(1))
	b.While(func() Value { return left.Get().Above(0) }, func() {
		total.Set(total.Get().Mul(left.Get().Above(0).Select(factor.Get(), x.Const(1))))
		factor.Set(factor.Get().Add(step))
		left.Set(left.Get().Plus(-1))
	})
	return x.Sub(nearest), total.Get(), below
}

// stirlingSeries is what lgamma(a) has beyond (a - 1/2)*log(a) - a + log(2*pi)/2, for an a from 10 on.
func stirlingSeries(a Value) Value {
	inverse := a.Into(1)
	return inverse.Mul(polynomial(inverse.Mul(inverse), 1.0/12, -1.0/360, 1.0/1260, -1.0/1680, 1.0/1188, -691.0/360360, 1.0/156))
}

const sqrtTwoPi = math.Sqrt2 * math.SqrtPi

// sinPi is sin(pi*a), up to its sign.
func sinPi(a Value) Value { return Sin(a.Sub(a.Round(lir.ToEven)).Times(math.Pi)) }

// Gamma is exact for the factorials that a float holds.
func Gamma(x Value) Value {
	// From the first on, the product has more error than Stirling's series. Beyond the second, the result is infinite or 0.
	const stirlingFrom, beyond = 33, 200
	precision := x.Type()
	x = x.To(vector.F64)
	t, product, below := stepsToTwo(x, x.Abs().Below(stirlingFrom))
	inverse := polynomial(t, gammaTerms(precision)...).FMA(t, x.Const(1))
	result := below.Select(x.Const(1), product).Div(below.Select(product.Mul(inverse), inverse)).Unless(x.Abs().AtLeast(stirlingFrom), func() Value {
		a := x.Abs().Min(x.Const(beyond))
		log := wideLog(a).times(a.Plus(-0.5))
		difference := exactSum(log.high, a.Neg())
		log = exactSum(difference.high, log.low.Add(difference.low).Add(stirlingSeries(a)))
		return wideExp(log).Times(sqrtTwoPi).Unless(x.Below(0), func() Value {
			// The reflection formula, with the exponential in two halves so that it underflows last.
			root, sine := wideExp(wide{log.high.Times(-0.5), log.low.Times(-0.5)}), sinPi(x.Abs())
			return isOdd(x.Round(lir.ToEven)).Select(sine, sine.Neg()).Mul(a).Into(math.Pi / sqrtTwoPi).Mul(root).Mul(root)
		})
	})
	return x.Below(0).And(isWhole(x)).Select(nan(x), result).To(precision)
}

// Lgamma is the logarithm of the gamma function's magnitude.
func Lgamma(x Value) Value {
	const stirlingFrom = 10
	precision := x.Type()
	x = x.To(vector.F64)
	a := x.Abs()
	near := a.Below(stirlingFrom)
	t, product, below := stepsToTwo(x, near)
	log := Log(near.Select(product.Abs(), a))
	result := t.FMA(polynomial(t, lgammaTerms(precision)...), below.Select(log.Neg(), log)).Unless(near.Not(), func() Value {
		positive := a.Plus(-0.5).FMA(log.Plus(-1), stirlingSeries(a).Plus(math.Log(sqrtTwoPi)-0.5))
		return positive.Unless(x.Below(0), func() Value {
			return isWhole(x).Select(inf(x), Log(sinPi(a).Abs().Mul(a).Into(math.Pi)).Sub(positive))
		})
	})
	return result.To(precision)
}
