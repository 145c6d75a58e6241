package cpu

import (
	"math"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/internal/sys/crew"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/nest/nesttest"
	"github.com/clrepl/clrepl/kernels/ops"
)

type inputs = nesttest.Inputs

// values are the elements of buffers and of results, by name. Each is converted to the type that the nest gives it.
type values map[string][]float64

// example is one run of a nest. A buffer that is not given starts as zeros, of the length that is wanted.
type example struct {
	name        string
	nest        *nest.Nest
	inputs      inputs
	given, want values
	exit        int
	threads     int64
	interrupted bool
}

// check runs the example on each instruction set that the processor has, and in the interpreter.
func (e example) check(t *testing.T) {
	for _, target := range machine.Available() {
		t.Run(e.name+"/"+target.String(), func(t *testing.T) { e.checkProgram(t, Compile(e.nest, target, crew.New(3))) })
	}
}

func (e example) checkProgram(t *testing.T, p *Program) {
	n, stop := e.nest, make(chan struct{})
	if e.interrupted {
		close(stop)
	}
	run := &nest.Run{Frame: e.inputs.Frame(n), Plan: &nest.Plan{Route: nest.Processor, Groups: e.threads}, Stop: stop}
	for _, buffer := range n.Buffers {
		memory := ir.HostBuffer(int64(max(len(e.given[buffer.Name]), len(e.want[buffer.Name]), 1) * buffer.Type.Size()))
		for i, x := range e.given[buffer.Name] {
			element := ir.NewScalar(buffer.Type, complex(x, 0))
			copy(memory.Host[i*buffer.Type.Size():], element.Bytes(buffer.Type))
		}
		run.Buffers = append(run.Buffers, memory)
	}
	if exit, err := p.Run(nil, run); exit != e.exit || err != nil {
		t.Fatalf("got exit %d and error %v, want exit %d", exit, err, e.exit)
	}
	got := values{}
	for _, r := range n.Results {
		got[n.Registers[r].Name] = []float64{real(run.Frame[r].Value(n.Type(r)))}
	}
	for i, buffer := range n.Buffers {
		for bytes := range slices.Chunk(run.Buffers[i].Host, buffer.Type.Size()) {
			var element ir.Scalar
			copy(element.Bytes(buffer.Type), bytes)
			got[buffer.Name] = append(got[buffer.Name], real(element.Value(buffer.Type)))
		}
	}
	same := func(x, y float64) bool {
		return math.Float64bits(x) == math.Float64bits(y) || (math.IsNaN(x) && math.IsNaN(y))
	}
	for name, want := range e.want {
		if !slices.EqualFunc(got[name], want, same) {
			t.Errorf("%s is %v, want %v", name, got[name], want)
		}
	}
}

// sumOfProducts is s = s + sum(x * y).
func sumOfProducts() *nest.Nest {
	b := nesttest.NewBuilder()
	x, y, s := b.Array(ir.F64, "x"), b.Array(ir.F64, "y"), b.Result(ir.F64, "s")
	b.For(nest.AnyOrder, "i", "n", func(i nest.Reg) {
		b.Combine(ops.Add, s, b.Op(ops.Mul, b.Load(x, i), b.Load(y, i)), b.Real(0))
	})
	return b.Finish()
}

// rotation moves each of some integer variables into the one before it, and the counter into the last. All of them
// are live throughout, so some spill.
func rotation(count int) *nest.Nest {
	b := nesttest.NewBuilder()
	for i := range count {
		b.Result(ir.I64, string(rune('a'+i)))
	}
	b.For(nest.Serial, "step", "n", func(step nest.Reg) {
		variables := b.Nest.Results
		for i, next := range variables[1:] {
			b.Set(variables[i], b.Get(next))
		}
		b.Set(variables[count-1], step)
	})
	return b.Finish()
}

// halvings is for i in range(n) { k = 0; r = x[i]; while r >= 1 { r /= 2; k += 1 }; if k > 0 { y[i] = k } }, in which iterations go different ways.
func halvings() *nest.Nest {
	b := nesttest.NewBuilder()
	x, y, k, r := b.Array(ir.F64, "x"), b.Array(ir.I64, "y"), b.Variable(ir.I64, "k"), b.Variable(ir.F64, "r")
	b.For(nest.Independent, "i", "n", func(i nest.Reg) {
		b.Set(k, b.Int(0))
		b.Set(r, b.Load(x, i))
		b.Loop(nest.Serial, b.Int(0), b.Int(nest.Endless), func(loop *nest.Stmt) {
			b.If(b.Op(ops.Less, b.Get(r), b.Real(1)), func() { b.Break(loop) }, func() {})
			b.Set(r, b.Op(ops.Div, b.Get(r), b.Real(2)))
			b.Set(k, b.Op(ops.Add, b.Get(k), b.Int(1)))
		})
		b.If(b.Op(ops.Greater, b.Get(k), b.Int(0)), func() { b.Store(y, i, b.Get(k)) }, func() {})
	})
	return b.Finish()
}

// relaxation is for step in range(steps) { x += 1; s += sum(x) }, whose sweeps are long enough to be split.
func relaxation() *nest.Nest {
	b := nesttest.NewBuilder()
	x, s := b.Array(ir.F64, "x"), b.Result(ir.F64, "s")
	b.For(nest.Serial, "step", "steps", func(nest.Reg) {
		length := b.Size("n")
		b.Loop(nest.AnyOrder, b.Int(0), length, func(loop *nest.Stmt) { b.Store(x, loop.Dst, b.Op(ops.Add, b.Load(x, loop.Dst), b.Real(1))) })
		b.Loop(nest.AnyOrder, b.Int(0), length, func(loop *nest.Stmt) { b.Combine(ops.Add, s, b.Load(x, loop.Dst), b.Real(0)) })
	})
	return b.Finish()
}

// fibonacci is fn f(k) { if k < 2 { return k }; return f(k - 1) + f(k - 2) }.
func fibonacci() *nest.Nest {
	b := nesttest.NewBuilder()
	parameter, result := b.Variable(ir.I64, "k"), b.Result(ir.I64, "f")
	b.Nest.Recursion = &nest.Recursion{Parameters: []nest.Reg{parameter}, Result: result, Exit: nesttest.GuardFailed}
	b.Initialize(parameter, b.Input(ir.I64, "k"))
	b.Loop(nest.InOrder, b.Int(0), b.Int(1), func(*nest.Stmt) {
		b.Scope(func(body *nest.Stmt) {
			b.Nest.Recursion.Body = body
			k := b.Get(parameter)
			call := func(back int64) nest.Reg { return b.Recurse(b.Op(ops.Sub, k, b.Int(back))) }
			b.If(b.Op(ops.Less, k, b.Int(2)), func() { b.Set(result, k) }, func() { b.Set(result, b.Op(ops.Add, call(1), call(2))) })
		})
	})
	return b.Finish()
}

// collatz is for i in range(n) { if k & 1 == 0 { k = k >> 1 } else { k = 3*k + 1 } }, whose branches become selects.
func collatz() *nest.Nest {
	b := nesttest.NewBuilder()
	result := b.Result(ir.I64, "k")
	b.Initialize(result, b.Input(ir.I64, "k"))
	b.For(nest.Serial, "i", "n", func(nest.Reg) {
		k := b.Get(result)
		b.If(b.Op(ops.Equal, b.Op(ops.BitAnd, k, b.Int(1)), b.Int(0)),
			func() { b.Set(result, b.Op(ops.ShiftRight, k, b.Int(1))) },
			func() { b.Set(result, b.Op(ops.Add, b.Op(ops.Mul, k, b.Int(3)), b.Int(1))) })
	})
	return b.Finish()
}

// strided is y[:] = x[::step].
func strided(t ir.Type) *nest.Nest {
	b := nesttest.NewBuilder()
	x, y, step := b.Array(t, "x"), b.Array(t, "y"), b.Size("step")
	b.For(nest.AnyOrder, "i", "n", func(i nest.Reg) { b.Store(y, i, b.Load(x, b.Op(ops.Mul, i, step))) })
	return b.Finish()
}

func TestRuns(t *testing.T) {
	spin := nesttest.NewBuilder()
	count := spin.Result(ir.I64, "count")
	spin.For(nest.Serial, "i", "n", func(nest.Reg) { spin.Set(count, spin.Op(ops.Add, spin.Get(count), spin.Int(1))) })
	counting, gather := spin.Finish(), nesttest.Gather()
	// This fills many of the widest vectors, and leaves some for each narrower loop.
	const long = 1027
	repeated := func(x ...float64) []float64 { return slices.Repeat(x, long)[:long] }
	digits := values{"x": {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}}

	for _, e := range []example{
		{name: "scalar", nest: nesttest.Horner(), inputs: inputs{"n": 3, "a": 10}, given: values{"x": {1, 2, 3}}, want: values{"s": {123}}},
		{name: "from the middle", nest: nesttest.Horner(), inputs: inputs{"start": 1, "n": 3, "a": 10}, given: values{"x": {1, 2, 3}}, want: values{"s": {23}}},
		{name: "no iterations", nest: nesttest.Horner(), inputs: inputs{"n": 0}, given: values{"x": {1}}, want: values{"s": {0}}},
		{
			name: "vectors and a tail", nest: sumOfProducts(), inputs: inputs{"n": 7},
			given: values{"x": {1, 2, 3, 4, 5, 6, 7, 8}, "y": {1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7}}, want: values{"s": {7654321}},
		},
		{
			name: "rows", nest: nesttest.RowSums(), inputs: inputs{"rows": 2, "columns": 5},
			given: values{"x": {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}}, want: values{"y": {15, 40}},
		},
		{name: "two loops", nest: nesttest.Table(), inputs: inputs{"rows": 3, "columns": 3}, want: values{"y": {0, 0, 0, 0, 1, 2, 0, 2, 4}}},
		{
			name: "stencil", nest: nesttest.Stencil(), inputs: inputs{"steps": 4, "n": 5},
			given: values{"x": {0, 0, 0, 0, 1, 0}}, want: values{"x": {1, 4, 6, 4, 1, 0}, "y": {1, 4, 6, 4, 1}},
		},
		{
			name: "elementwise", nest: nesttest.Squares(ir.F32), inputs: inputs{"n": 3, "steps": 3, "c": 1},
			given: values{"x": {0, 1, 2}}, want: values{"x": {5, 26, 677}},
		},
		{name: "a function", nest: nesttest.Map(ops.Exp2), inputs: inputs{"n": long}, given: values{"x": repeated(0, 3, -1)}, want: values{"y": repeated(1, 8, 0.5)}},
		{name: "strided f32", nest: strided(ir.F32), inputs: inputs{"n": 5, "step": 2}, given: digits, want: values{"y": {0, 2, 4, 6, 8}}},
		{name: "strided f64", nest: strided(ir.F64), inputs: inputs{"n": 4, "step": 3}, given: digits, want: values{"y": {0, 3, 6, 9}}},
		{name: "divergent lanes", nest: halvings(), inputs: inputs{"n": long}, given: values{"x": repeated(0.5, 1, 1000), "y": repeated(7)}, want: values{"y": repeated(7, 1, 10)}},
		{name: "split sweeps", nest: relaxation(), inputs: inputs{"steps": 3, "n": 300_001}, want: values{"x": slices.Repeat([]float64{3}, 300_001), "s": {6 * 300_001}}},
		{name: "selects", nest: collatz(), inputs: inputs{"k": 6, "n": 4}, want: values{"k": {16}}},
		{name: "spills", nest: rotation(26), inputs: inputs{"n": 100}, want: values{"a": {74}, "b": {75}, "g": {80}, "y": {98}, "z": {99}}},

		{name: "guards hold", nest: gather, inputs: inputs{"n": 3, "m": 2}, given: values{"x": {5, 6}, "at": {1, 0, 1}}, want: values{"y": {6, 5, 6}}},
		{
			name: "an index too large", nest: gather, inputs: inputs{"n": 3, "m": 2},
			given: values{"x": {5, 6, 7}, "at": {1, 2, 1}}, want: values{"y": {6, 0, 0}}, exit: nesttest.GuardFailed,
		},
		{
			name: "a negative index", nest: gather, inputs: inputs{"n": 2, "m": 2},
			given: values{"x": {5, 6}, "at": {1, -1}}, want: values{"y": {6, 0}}, exit: nesttest.GuardFailed,
		},

		{
			name: "a guard fails among many", nest: gather, inputs: inputs{"n": long, "m": 2},
			given: values{"x": {5, 6}, "at": append(repeated(1)[:70], repeated(0, 2)...)}, want: values{"y": slices.Concat(repeated(6)[:70], []float64{5}, repeated(0))}, exit: nesttest.GuardFailed,
		},

		{name: "goes on after a pause", nest: counting, inputs: inputs{"n": fuel}, want: values{"count": {fuel}}},
		{name: "interrupted", nest: counting, inputs: inputs{"n": fuel}, interrupted: true, exit: nesttest.Interrupted},
		{name: "recursion", nest: fibonacci(), inputs: inputs{"k": 10, "limit": 9}, want: values{"f": {55}}},
		{name: "recursion too deep", nest: fibonacci(), inputs: inputs{"k": 10, "limit": 8}, exit: nesttest.GuardFailed},

		{
			name: "threads keep the last live-out", nest: nesttest.LastNegative(), threads: 3, inputs: inputs{"n": 7},
			given: values{"x": {-1, 1, -1, 1, -1, 1, 1}}, want: values{"last": {4}, "assigned": {1}},
		},
		{
			name: "threads merge their counts", nest: nesttest.Histogram(), threads: 3, inputs: inputs{"n": long},
			given: values{"keys": repeated(0, 2, 2), "counts": {1000, 1000, 1000}}, want: values{"counts": {1343, 1000, 1684}},
		},
		{
			name: "a failed guard abandons all threads", nest: gather, threads: 2, inputs: inputs{"n": 3, "m": 2},
			given: values{"x": {5, 6}, "at": {1, 2, 1}, "y": {0, 0, 0}}, exit: nest.Abandoned,
		},
	} {
		e.check(t)
	}
}

// These are the operations whose instruction alone would trap, or give another result than the language does.
func TestOperations(t *testing.T) {
	type row = []float64
	nan, minusZero := math.NaN(), math.Copysign(0, -1)
	for _, c := range []struct {
		code       ops.Code
		typ        ir.Type
		x, y, want row
	}{
		{ops.FloorDiv, ir.I64, row{7, -7, 7, -6, math.MinInt64}, row{2, 2, -2, 2, -1}, row{3, -4, -4, -3, math.MinInt64}},
		{ops.Mod, ir.I64, row{7, -7, 7, -6, math.MinInt64}, row{3, 3, -3, 3, -1}, row{1, 2, -2, 0, 0}},
		{ops.Rem, ir.I64, row{7, -7, 7}, row{3, 3, -3}, row{1, -1, 1}},
		{ops.ShiftLeft, ir.I64, row{1, 1, 1}, row{3, 63, 64}, row{8, math.MinInt64, 0}},
		{ops.ShiftRight, ir.I64, row{8, -8, 8, -8}, row{1, 1, 64, 64}, row{4, -4, 0, -1}},
		{ops.Maximum, ir.I64, row{1, -5, 3, 4, 0}, row{2, -6, 3, -4, -1}, row{2, -5, 3, 4, 0}},
		{ops.Minimum, ir.F64, row{nan, 1, 0, minusZero, 1}, row{1, nan, minusZero, 0, 2}, row{nan, nan, minusZero, minusZero, 1}},
		{ops.Maximum, ir.F32, row{nan, 1, 0, minusZero, 1}, row{1, nan, minusZero, 0, 2}, row{nan, nan, 0, 0, 2}},
		{ops.Less, ir.F64, row{1, 2, 1, nan, 1}, row{2, 1, 1, 1, nan}, row{1, 0, 0, 0, 0}},
		{ops.GreaterEqual, ir.F64, row{1, 2, 1, nan, 1}, row{2, 1, 1, 1, nan}, row{0, 1, 1, 0, 0}},
		{ops.NotEqual, ir.F64, row{1, 1, 0, nan, nan}, row{1, 2, minusZero, 1, nan}, row{0, 1, 0, 1, 1}},
	} {
		for form, order := range map[string]nest.Order{"scalar": nest.Serial, "vector": nest.AnyOrder} {
			b := nesttest.NewBuilder()
			x, y, z := b.Array(c.typ, "x"), b.Array(c.typ, "y"), b.Array(c.typ, "z")
			b.For(order, "i", "n", func(i nest.Reg) { b.Store(z, i, b.Convert(b.Op(c.code, b.Load(x, i), b.Load(y, i)), c.typ)) })
			example{
				name: ops.NewTable().Row(c.code).Name + "." + c.typ.String() + "/" + form, nest: b.Finish(),
				inputs: inputs{"n": float64(len(c.x))}, given: values{"x": c.x, "y": c.y}, want: values{"z": c.want},
			}.check(t)
		}
	}
}
