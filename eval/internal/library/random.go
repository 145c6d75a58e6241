package library

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func randomBuiltins() []builtin.Builtin {
	return builtin.InGroup("Random", []builtin.Builtin{{
		Name: "rand", Params: "sizes..., dtype?", Run: random((*graph.Device).Uniform),
		Help: "random values, uniform from 0 up to 1; with no size, one number", Example: "seed(1); rand(3)",
	}, {
		Name: "randn", Params: "sizes..., dtype?", Run: random(gpu.Normal),
		Help: "random values, normal with mean 0 and variance 1; with no size, one number", Example: "seed(1); randn(3)",
	}, {
		Name: "rand_like", Params: "x, dtype?", Run: randomLike((*graph.Device).Uniform),
		Help: "rand with the shape of x, and its type if that is a float", Example: "seed(1); rand_like([5, 6])",
	}, {
		Name: "randn_like", Params: "x, dtype?", Run: randomLike(gpu.Normal),
		Help: "randn with the shape of x, and its type if that is a float", Example: "seed(1); randn_like([5, 6])",
	}, {
		Name: "randint", Params: "lo, hi, sizes..., dtype?", Run: randomIntegers,
		Help: "random whole numbers from lo up to but not including hi, as i64; with no size, one number", Example: "seed(1); randint(1, 7, 5)",
	}, {
		Name: "permutation", Params: "x", Run: permutation,
		Help: "the elements, rows or items of x in random order; a number stands for range(x), as i64", Example: "seed(1); permutation(5)",
	}, {
		Name: "choice", Params: "x, size?, replace = true, p?", Run: choice,
		Help:    "random elements, rows or items of x, with chances in proportion to p; a number stands for range(x), and with no size there is one",
		Example: "seed(1); choice([10, 20, 30], 5, p=[0.5, 0.5, 0])",
	}, {
		Name: "seed", Params: "n, stream = 0", Run: seed,
		Help: "restarts the random numbers; a seed gives the same ones on every device, and each stream of it independent ones", Example: "seed(42); rand(2)",
	}})
}

// drawer makes a random array.
type drawer func(*graph.Device, ir.Type, []int) (*graph.Array, error)

// drawNumber draws in the precision of a plain number, if the device has that.
func drawNumber(c *builtin.Call, draw drawer) value.Value {
	return c.Reshaped(c.Must(draw(c.Ctx.Device, c.Dtype(c.WidestFloat()), []int{1})))
}

func randomLike(draw drawer) func(*builtin.Call) value.Value {
	return func(c *builtin.Call) value.Value {
		if c.Numeric("x").IsScalar() {
			return drawNumber(c, draw)
		}
		x := c.Array("x")
		t := x.Type()
		if t <= ir.I64 {
			t = c.Ctx.Device.DefaultFloat()
		}
		return c.ArrayResult(draw(c.Ctx.Device, c.Dtype(t), x.Sizes()))
	}
}

func random(draw drawer) func(*builtin.Call) value.Value {
	return func(c *builtin.Call) value.Value {
		if len(c.Rest) == 0 {
			return drawNumber(c, draw)
		}
		return c.ArrayResult(draw(c.Ctx.Device, c.Dtype(c.Ctx.Device.DefaultFloat()), c.Sizes(c.Rest...)))
	}
}

func seed(c *builtin.Call) value.Value {
	// Philox gives unrelated numbers for any two keys. This odd factor keeps the streams of one seed far from all other seeds.
	const goldenRatio = 0x9e3779b97f4a7c15
	c.Ctx.Device.Seed(uint64(c.Count("n")) + uint64(c.Count("stream"))*goldenRatio)
	return value.Nothing()
}

func randomIntegers(c *builtin.Call) value.Value {
	lo, hi := c.Whole("lo"), c.Whole("hi")
	if lo >= hi {
		c.Fail("lo must be below hi, which is left out; found %d and %d", lo, hi)
	}
	sizes := []int{1}
	if len(c.Rest) > 0 {
		sizes = c.Sizes(c.Rest...)
	}
	drawn := c.Convert(c.Apply(ops.Add, below(c, int64(hi)-int64(lo), sizes), builtin.Number(lo)), c.Dtype(ir.I64))
	if len(c.Rest) == 0 {
		return c.Reshaped(drawn.Array())
	}
	return drawn
}

// below draws integers from 0 up to span, which is at most 2^62. It multiplies span by a random fraction, whose
// digits come from f32 draws so that every device gives the same, and which has enough of them that no
// number's chance is off by more than 2^-32 of itself.
func below(c *builtin.Call, span int64, sizes []int) value.Value {
	const digitBits, spareBits = 24, 32
	high, low := value.Number(float64(span>>digitBits)), value.Number(float64(span%(1<<digitBits)))
	drawn := builtin.Number(0)
	for range ir.CeilDiv(int64(bits.Len64(uint64(span)))+spareBits, digitBits) {
		digit := c.Convert(c.Apply(ops.Mul, c.ArrayResult(c.Ctx.Device.Uniform(ir.F32, sizes)), builtin.Number(1<<digitBits)), ir.I64)
		drawn = c.Apply(ops.ShiftRight, c.Apply(ops.AddProduct, drawn, digit, low), builtin.Number(digitBits))
		drawn = c.Apply(ops.AddProduct, drawn, digit, high)
	}
	return drawn
}

// population reads x as something to draw from, and counts it.
func population(c *builtin.Call) int {
	switch x := c.Arg("x"); x.Kind {
	case value.ArrayKind:
		return x.Array().Dim(0)
	case value.ListKind:
		return x.List().Len()
	}
	c.Want("x", "a count, an array or a list", c.Arg("x").Kind == value.NumberKind)
	return c.Count("x")
}

// members gives the members of the population x at some places.
func members(c *builtin.Call, places value.Value) value.Value {
	if c.Arg("x").Kind == value.NumberKind {
		return places
	}
	return value.Index(c.Ctx.Device, c.At.Site, c.Arg("x"), []value.Value{places})
}

// shuffled gives 0 to n-1 in random order.
func shuffled(c *builtin.Call, n int) *graph.Array {
	return c.Must(gpu.Argsort(below(c, 1<<62, []int{n}).Array(), 0))
}

func permutation(c *builtin.Call) value.Value {
	return members(c, value.OfArray(shuffled(c, population(c))))
}

func choice(c *builtin.Call) value.Value {
	n, sizes, count := population(c), []int(nil), 1
	if c.Has("size") {
		sizes = c.Sizes(c.Arg("size"))
		s, err := graph.NewShape(sizes)
		c.Check(err)
		count = int(s.Size())
	}
	available, replace := n, c.Flag("replace")
	var weights value.Value
	if c.Has("p") {
		weights = chances(c, n)
		available = int(c.Result(gpu.Count(weights.Array(), gpu.Reduction{})).Re)
	}
	if count > available && (!replace || available == 0) {
		c.Fail("cannot draw %d from the %d that can be chosen", count, available)
	}
	var places value.Value
	switch {
	case replace && c.Has("p"):
		places = weightedDraws(c, weights, count)
	case replace:
		places = below(c, int64(n), []int{count})
	case c.Has("p"): // the first to arrive, if each waits a random time that shrinks with its weight
		u := c.Apply(ops.Add, c.Convert(below(c, 1<<62, []int{n}), value.TypeOf(weights)), builtin.Number(1))
		waits := c.Apply(ops.Div, c.Apply(ops.Log, c.Apply(ops.Div, value.Number(0x1p62), u)), weights)
		places = c.Part(c.Must(gpu.Argsort(waits.Array(), 0)), 0, 0, count)
	default:
		places = c.Part(shuffled(c, n), 0, 0, count)
	}
	return members(c, c.Reshaped(places.Array(), sizes...))
}

// chances reads p, and scales it so that the greatest is 1.
func chances(c *builtin.Call, n int) value.Value {
	p := c.Vector("p")
	c.Want("p", fmt.Sprintf("%d real weights, one for each choice", n), p.Size() == n && n > 0 && !p.Type().IsComplex())
	weights := c.Convert(value.OfArray(p), c.WidestFloat())
	c.Require(weights, c.Apply(ops.And, c.Apply(ops.GreaterEqual, weights, builtin.Number(0)), c.Apply(ops.IsFinite, weights)), "p must be finite and 0 or more")
	greatest := c.Result(gpu.Max(weights.Array(), gpu.Reduction{}))
	if greatest.Re == 0 {
		c.Fail("p cannot be all zeros")
	}
	return c.Apply(ops.Div, weights, greatest)
}

// weightedDraws makes the weights integers, whose running sums are the same on every device.
func weightedDraws(c *builtin.Call, weights value.Value, count int) value.Value {
	n := weights.Array().Size()
	unit := value.Number(math.Ldexp(1, 52-bits.Len(uint(n))))
	ends := c.Must(gpu.Cumsum(c.Convert(c.Apply(ops.Round, c.Apply(ops.Mul, weights, unit)), ir.I64).Array(), 0))
	total, err := ends.Element(n - 1)
	c.Check(err)
	return c.Result(gpu.SearchSorted(ends, below(c, int64(real(total.Value)), []int{count}).Operand(), true))
}
