package library

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func randomBuiltins() []Builtin {
	return inGroup("Random", []Builtin{{
		Name: "rand", params: "sizes..., dtype?", run: random((*graph.Device).Uniform),
		Help: "random values, uniform from 0 up to 1", Example: "seed(1); rand(3)",
	}, {
		Name: "randn", params: "sizes..., dtype?", run: random(gpu.Normal),
		Help: "random values, normal with mean 0 and variance 1", Example: "seed(1); randn(3)",
	}, {
		Name: "randint", params: "lo, hi, sizes..., dtype?", run: randomIntegers,
		Help: "random whole numbers from lo up to but not including hi, as i64; with no size, one number", Example: "seed(1); randint(1, 7, 5)",
	}, {
		Name: "permutation", params: "x", run: permutation,
		Help: "the elements, rows or items of x in random order; a number stands for range(x), as i64", Example: "seed(1); permutation(5)",
	}, {
		Name: "choice", params: "x, size?, replace = true, p?", run: choice,
		Help:    "random elements, rows or items of x, with chances in proportion to p; a number stands for range(x), and with no size there is one",
		Example: "seed(1); choice([10, 20, 30], 5, p=[0.5, 0.5, 0])",
	}, {
		Name: "seed", params: "n, stream = 0", run: seed,
		Help: "restarts the random numbers; a seed gives the same ones on every device, and each stream of it independent ones", Example: "seed(42); rand(2)",
	}})
}

func random(draw func(*graph.Device, ir.Type, []int) (*graph.Array, error)) func(*Call) value.Value {
	return func(c *Call) value.Value {
		return c.arrayResult(draw(c.ctx.Device, c.dtype(c.ctx.Device.DefaultFloat()), c.sizes(c.rest...)))
	}
}

func seed(c *Call) value.Value {
	// Philox gives unrelated numbers for any two keys. This odd factor keeps the streams of one seed far from all other seeds.
	const goldenRatio = 0x9e3779b97f4a7c15
	c.ctx.Device.Seed(uint64(c.count("n")) + uint64(c.count("stream"))*goldenRatio)
	return value.Nothing()
}

func randomIntegers(c *Call) value.Value {
	lo, hi := c.whole("lo"), c.whole("hi")
	if lo >= hi {
		c.fail("lo must be below hi, which is left out; found %d and %d", lo, hi)
	}
	sizes := []int{1}
	if len(c.rest) > 0 {
		sizes = c.sizes(c.rest...)
	}
	drawn := c.convert(c.apply(ops.Add, below(c, int64(hi)-int64(lo), sizes), number(lo)), c.dtype(ir.I64))
	if len(c.rest) == 0 {
		return c.reshaped(drawn.Array())
	}
	return drawn
}

// below draws integers from 0 up to span, which is at most 2^62. It multiplies span by a random fraction, whose
// digits come from f32 draws so that every device gives the same, and which has enough of them that no
// number's chance is off by more than 2^-32 of itself.
func below(c *Call, span int64, sizes []int) value.Value {
	const digitBits, spareBits = 24, 32
	high, low := value.Number(float64(span>>digitBits)), value.Number(float64(span%(1<<digitBits)))
	drawn := number(0)
	for range ir.CeilDiv(int64(bits.Len64(uint64(span)))+spareBits, digitBits) {
		digit := c.convert(c.apply(ops.Mul, c.arrayResult(c.ctx.Device.Uniform(ir.F32, sizes)), number(1<<digitBits)), ir.I64)
		drawn = c.apply(ops.ShiftRight, c.apply(ops.AddProduct, drawn, digit, low), number(digitBits))
		drawn = c.apply(ops.AddProduct, drawn, digit, high)
	}
	return drawn
}

// population reads x as something to draw from, and counts it.
func population(c *Call) int {
	switch x := c.arg("x"); x.Kind {
	case value.ArrayKind:
		return x.Array().Dim(0)
	case value.ListKind:
		return x.List().Len()
	}
	c.want("x", "a count, an array or a list", c.arg("x").Kind == value.NumberKind)
	return c.count("x")
}

// members gives the members of the population x at some places.
func members(c *Call, places value.Value) value.Value {
	if c.arg("x").Kind == value.NumberKind {
		return places
	}
	return value.Index(c.ctx.Device, c.at.Site, c.arg("x"), []value.Value{places})
}

// shuffled gives 0 to n-1 in random order.
func shuffled(c *Call, n int) *graph.Array {
	return c.must(gpu.Argsort(below(c, 1<<62, []int{n}).Array(), 0))
}

func permutation(c *Call) value.Value { return members(c, value.OfArray(shuffled(c, population(c)))) }

func choice(c *Call) value.Value {
	n, sizes, count := population(c), []int(nil), 1
	if c.has("size") {
		sizes = c.sizes(c.arg("size"))
		s, err := graph.NewShape(sizes)
		c.check(err)
		count = int(s.Size())
	}
	available, replace := n, c.flag("replace")
	var weights value.Value
	if c.has("p") {
		weights = chances(c, n)
		available = int(c.result(gpu.Count(weights.Array(), gpu.Reduction{})).Re)
	}
	if count > available && (!replace || available == 0) {
		c.fail("cannot draw %d from the %d that can be chosen", count, available)
	}
	var places value.Value
	switch {
	case replace && c.has("p"):
		places = weightedDraws(c, weights, count)
	case replace:
		places = below(c, int64(n), []int{count})
	case c.has("p"): // the first to arrive, if each waits a random time that shrinks with its weight
		u := c.apply(ops.Add, c.convert(below(c, 1<<62, []int{n}), value.TypeOf(weights)), number(1))
		waits := c.apply(ops.Div, c.apply(ops.Log, c.apply(ops.Div, value.Number(0x1p62), u)), weights)
		places = c.part(c.must(gpu.Argsort(waits.Array(), 0)), 0, 0, count)
	default:
		places = c.part(shuffled(c, n), 0, 0, count)
	}
	return members(c, c.reshaped(places.Array(), sizes...))
}

// chances reads p, and scales it so that the greatest is 1.
func chances(c *Call, n int) value.Value {
	p := c.vector("p")
	c.want("p", fmt.Sprintf("%d real weights, one for each choice", n), p.Size() == n && n > 0 && !p.Type().IsComplex())
	weights := c.convert(value.OfArray(p), c.widestFloat())
	c.require(weights, c.apply(ops.And, c.apply(ops.GreaterEqual, weights, number(0)), c.apply(ops.IsFinite, weights)), "p must be finite and 0 or more")
	greatest := c.result(gpu.Max(weights.Array(), gpu.Reduction{}))
	if greatest.Re == 0 {
		c.fail("p cannot be all zeros")
	}
	return c.apply(ops.Div, weights, greatest)
}

// weightedDraws makes the weights integers, whose running sums are the same on every device.
func weightedDraws(c *Call, weights value.Value, count int) value.Value {
	n := weights.Array().Size()
	unit := value.Number(math.Ldexp(1, 52-bits.Len(uint(n))))
	ends := c.must(gpu.Cumsum(c.convert(c.apply(ops.Round, c.apply(ops.Mul, weights, unit)), ir.I64).Array(), 0))
	total, err := ends.Element(n - 1)
	c.check(err)
	return c.result(gpu.SearchSorted(ends, below(c, int64(real(total.Value)), []int{count}).Operand(), true))
}
