package factor

import (
	"math"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/vector"
)

// modelSteps are taken on trust. After them every other step is a bisection, which cannot stall.
const modelSteps = 8

// secular is the function seen from the pole nearest to the root, the origin. It is mirrored if that lies above the
// root, so that x is always a positive distance, and the function rises from minus infinity at 0.
type secular[T element] struct {
	*steps[T]
	poles, weights []T
	spacing        float64
	origin         int
	side           float64 // -1 if mirrored
}

func (f *secular[T]) distance(i int) float64 {
	return f.realPart(f.poles[i]) - f.realPart(f.poles[f.origin]) + float64(i-f.origin)*f.spacing
}

// terms adds the magnitudes of the terms from first up to end at x. slope is their derivative times reach, formed so that it cannot overflow.
func (f *secular[T]) terms(first, end int, x, reach float64) (sum, slope float64) {
	results := f.call(&f.summingTerms, (*writer).terms, f.address(f.poles[first:]), f.address(f.weights[first:]), int64(end-first),
		int64(first-f.origin), wordOf(f.realPart(f.poles[f.origin])), wordOf(x*f.side), wordOf(reach))
	return math.Abs(math.Float64frombits(uint64(results[0]))), math.Float64frombits(uint64(results[1]))
}

func (w *writer) terms() {
	poles, weights, n, first := w.line(), w.line(), w.word(), w.word()
	origin, x, reach := w.argument(vector.F64), w.argument(vector.F64), w.argument(vector.F64)
	zeros := w.Number(vector.F64, 0).Splat(w.Lanes(vector.F64))
	// The sum and the slope travel as the parts of one element.
	both := w.fold(n, vector.Element{Re: zeros, Im: zeros}, vector.Value.Add, func(both vector.Element, i vector.Value, lanes int) vector.Element {
		apart := w.Ramp(lanes).Add(i.Add(first)).SmallToFloat().Times(ir.PoleSpacing(w.typ))
		inverse := poles.load(i, lanes).Re.To(vector.F64).Sub(origin).Add(apart).Sub(x).Into(1)
		term := weights.load(i, lanes).Re.To(vector.F64).Mul(inverse)
		return vector.Element{Re: both.Re.Add(term), Im: both.Im.AddProduct(term, inverse.Mul(reach))}
	})
	w.Frame(0).Store(both.Parts()...)
}

// SecularRoot is Li's "middle way". At each step it takes the terms on each side of x for those of one pole, at the
// origin and at the far end of the gap, with the same value and slope, and solves that model exactly. The first model
// has the origin's own weight, which finds a root very close to it at once. The root is kept between low and high.
func (s *steps[T]) SecularRoot(p *ir.Secular, i int64) {
	root, length, epsilon := int(i%p.Length), int(p.Length), ir.Epsilon(p.Type)
	f := secular[T]{
		steps: s, poles: ir.Elements[T](p.Poles.Host)[i-int64(root):][:length], weights: ir.Elements[T](p.Weights.Host)[i-int64(root):][:length],
		spacing: ir.PoleSpacing(p.Type), origin: root, side: 1,
	}
	gap, low, high := math.Inf(1), 0.0, 0.0
	if root+1 < length {
		gap = f.distance(root + 1)
		high = gap / 2
	} else {
		for _, weight := range f.weights {
			high += 2 * f.realPart(weight)
		}
	}
	x := high
	for step := range ir.SecularSteps {
		var near, nearSlope, far, farSlope float64
		if f.side > 0 {
			near, nearSlope = f.terms(0, root+1, x, x)
			far, farSlope = f.terms(root+1, length, x, gap-x)
		} else {
			near, nearSlope = f.terms(root+1, length, x, x)
			far, farSlope = f.terms(0, root+1, x, gap-x)
		}
		if step == 0 {
			if root+1 < length && 1+far < near { // x is midway, so the sums serve the other side as they are
				f.origin, f.side, near, far, farSlope = root+1, -1, far, near, nearSlope
			}
			weight := f.realPart(f.weights[f.origin])
			low, nearSlope = weight/(1+far)/2, weight/x
		}
		size := 1 + near + far
		value := (f.side + far - near) / size
		if value < 0 {
			low = x
		} else {
			high = x
		}
		next := x * modelRoot(value, nearSlope/size, farSlope/size, x/gap)
		inside := next > low && next < high
		if math.Abs(value) <= float64(p.Roundings())*epsilon || high-low <= 2*epsilon*high {
			// Nothing checks a last step, so it must be short, and from a model with the true slope. Where
			// the function is flat to rounding, the model's root may be anywhere.
			if inside && step > 0 && math.Abs(next-x) < x/2 {
				x = next
			}
			break
		}
		x = next
		if !inside || (step >= modelSteps && step%2 == 1) {
			x = math.Sqrt(low) * math.Sqrt(high)
		}
	}
	ir.Elements[int64](p.Origins.Host)[i], ir.Elements[T](p.Offsets.Host)[i] = int64(f.origin), s.fromReal(f.side*x)
}

// modelRoot solves c - b/y + e*(1-r)/(1-r*y) = 0, where c makes the left side equal to value at y = 1.
func modelRoot(value, b, e, r float64) float64 {
	c := value + b - e
	p := c + b*r + e*(1-r)
	spread := math.Sqrt(math.Abs(p*p - 4*c*r*b))
	if p > 0 {
		return 2 * b / (p + spread)
	}
	return (p - spread) / (2 * c * r)
}
