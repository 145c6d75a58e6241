package vector_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/lir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/vector"
)

const elements = 64

// program writes random operations on elements of every type. It keeps all its values, so that registers run out.
type program struct {
	*rand.Rand
	b      *vector.Builder
	lanes  int
	values [ir.TypeCount][]vector.Element
}

func (p *program) pick(t ir.Type) vector.Element { return p.values[t][p.IntN(len(p.values[t]))] }

func (p *program) real(t ir.Type) vector.Value { return p.pick(t).Re }

func choose[T vector.Value | vector.Element](p *program, ways ...func() T) T {
	return ways[p.IntN(len(ways))]()
}

func (p *program) comparison() vector.Value {
	t := ir.I64 + ir.Type(p.IntN(3))
	return []func(x, y vector.Value) vector.Value{vector.Value.Equal, vector.Value.NotEqual, vector.Value.Less, vector.Value.LessEqual}[p.IntN(4)](p.real(t), p.real(t))
}

func (p *program) onReals(t ir.Type) vector.Value {
	type v = vector.Value
	x, y, z := p.real(t), p.real(t), p.real(t)
	switch t {
	case ir.Bool:
		return choose(p, p.comparison, p.comparison().Not, x.Not, func() v { return x.And(y) }, func() v { return x.Or(y) }, func() v { return x.Xor(y) }, func() v { return x.AndNot(y) })
	case ir.I64:
		count := y.And(y.Const(63))
		return choose(p, x.Neg, x.Abs, x.Not, func() v { return x.Add(y) }, func() v { return x.Sub(y) }, func() v { return x.Mul(y) }, func() v { return x.Mul32(y) },
			func() v { return x.Min(y) }, func() v { return x.Xor(y).AndNot(z) }, func() v { return x.ShlBy(count) }, func() v { return x.ShrBy(count) },
			func() v { return x.SarBy(count) }, func() v { return x.Shl(p.IntN(64)).Or(y.Shr(p.IntN(64))) }, func() v { return x.Plus(float64(p.IntN(9000) - 4500)) }).AsWord()
	}
	return choose(p, x.Neg, x.Abs, x.Abs().Sqrt, func() v { return x.Add(y) }, func() v { return x.Sub(y) }, func() v { return x.Mul(y) }, func() v { return x.Div(y) },
		func() v { return x.FMA(y, z) }, func() v { return x.FMS(y, z) }, func() v { return x.Minimum(y) }, func() v { return x.Maximum(y) },
		func() v { return x.Min(x.Const(2)).Max(x.Const(-3)) }, func() v { return x.Round(lir.Rounding(p.IntN(4))) })
}

func (p *program) operation(t ir.Type, depth int) vector.Element {
	x, y, from := p.pick(t), p.pick(t), ir.Type(p.IntN(ir.TypeCount))
	switch way := p.IntN(12); {
	case way == 0 && (!from.IsComplex() || t.IsComplex() || t == ir.Bool):
		return p.pick(from).Convert(from, t)
	case way == 1:
		return x.Where(p.real(ir.Bool), y)
	case way == 2:
		return x.Where(p.comparison(), y)
	case way == 3 && depth < 2:
		return x.Splat(p.lanes).Except(p.comparison(), func() vector.Element { return p.operation(t, depth+1) })
	case way == 4 && depth < 2:
		return x.Splat(p.lanes).Unless(p.real(ir.Bool), func() vector.Element { return p.operation(t, depth+1) })
	case way == 5 && depth < 2:
		first, second := p.b.ElementVar(x.Splat(p.lanes)), p.b.ElementVar(y.Splat(p.lanes))
		p.b.Range(p.b.Word(3), func(vector.Value) {
			old := first.Get()
			first.Set(second.Get().Where(p.comparison(), p.operation(t, depth+1)))
			second.Set(old)
		})
		return first.Get()
	case way == 6 && t == ir.F64:
		return vector.Element{Re: vector.InGo(func(lanes []float64) {
			for i := range lanes {
				lanes[i] += 1
			}
		}, x.Re)[0]}
	case t.IsComplex():
		return choose(p, x.Conj, x.TimesI, func() vector.Element { return x.Mul(y) }, func() vector.Element { return x.Sub(y) })
	}
	return vector.Element{Re: p.onReals(t)}
}

// write has the words 0 to 5 point to an array of each type, and the next six to room for the results.
func write(seed uint64, vectorBytes, lanes, steps int) *lir.Function {
	b := vector.NewBuilder(vectorBytes, 2*ir.TypeCount)
	b.Advance(b.Var(b.Word(0)), b.Word(elements), lanes, func(i vector.Value) {
		p := &program{Rand: rand.New(rand.NewPCG(seed, 0)), b: b, lanes: lanes}
		for t := range ir.Type(ir.TypeCount) {
			array := b.Argument(vector.Word, int(t)).Address()
			var scattered []vector.Address
			for lane := range lanes {
				scattered = append(scattered, array.At(i.Plus(float64(lane)).Times(2), t.Size()))
			}
			p.values[t] = []vector.Element{
				array.At(i, t.Size()).LoadElements(t, lanes), array.At(i.Plus(3), t.Size()).LoadElements(t, lanes), vector.GatherElements(t, scattered),
				array.LoadElements(t, 1), b.Scalar(t, ir.NewScalar(t, complex(float64(p.IntN(5)-1), 1))),
			}
		}
		for step := range steps {
			t := ir.Type(p.IntN(ir.TypeCount))
			x := p.operation(t, 0)
			p.values[t] = append(p.values[t], x)
			to := b.Argument(vector.Word, ir.TypeCount+int(t)).Address().At(i.Plus(float64(step*elements)), t.Size())
			if step%5 > 0 {
				defer to.StoreElements(t, lanes, x)
				continue
			}
			for lane, each := range x.Splat(lanes).Each(t) {
				to.Plus(lane*t.Size()).StoreElements(t, 1, each)
			}
		}
	})
	return b.Finish()
}

func run(r *machine.Routine, steps int) (results [ir.TypeCount][]byte) {
	var frame machine.Frame
	random, inputs := rand.New(rand.NewPCG(1, 2)), [ir.TypeCount][]byte{}
	numbers := []float64{0, math.Copysign(0, -1), 1, -1, 0.5, 2.5, -7.25, 1e-40, 3e18, -1e300, 1 << 52, math.Inf(1), math.NaN()}
	for t := range ir.Type(ir.TypeCount) {
		for range 2 * elements {
			x := ir.NewScalar(t, complex(numbers[random.IntN(len(numbers))], float64(random.IntN(2))*random.NormFloat64()))
			inputs[t] = append(inputs[t], x.Bytes(t)...)
		}
		results[t] = make([]byte, steps*elements*t.Size())
		frame.Words(2 * ir.TypeCount)[t], frame.Words(2 * ir.TypeCount)[ir.TypeCount+t] = machine.Address(&frame, inputs[t]), machine.Address(&frame, results[t])
	}
	r.Run(&frame)
	runtime.KeepAlive(inputs)
	for i, x := range ir.Elements[float32](results[ir.F32]) { // a NaN's sign and payload are the processor's choice
		ir.Elements[float32](results[ir.F32])[i] = float32(plainNaN(float64(x)))
	}
	for i, x := range ir.Elements[float32](results[ir.C64]) {
		ir.Elements[float32](results[ir.C64])[i] = float32(plainNaN(float64(x)))
	}
	for _, t := range []ir.Type{ir.F64, ir.C128} {
		for i, x := range ir.Elements[float64](results[t]) {
			ir.Elements[float64](results[t])[i] = plainNaN(x)
		}
	}
	return results
}

func plainNaN(x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	return x
}

func TestEveryTargetAndWidthGivesWhatOneInterpretedLaneDoes(t *testing.T) {
	for seed := range uint64(40) {
		steps := []int{6, 25, 120}[seed%3]
		want := run(machine.Portable.Compile(write(seed, 16, 1, steps)), steps)
		for _, target := range machine.Available() {
			for lanes := 1; lanes <= elements; lanes *= 2 {
				got := run(target.Compile(write(seed, target.VectorBytes(), lanes, steps)), steps)
				for typ := range ir.Type(ir.TypeCount) {
					at := firstDifference(got[typ], want[typ]) / typ.Size()
					if !slices.Equal(got[typ], want[typ]) {
						t.Fatalf("seed %d on %s with %d lanes: element %d of step %d, a %s, is % x, want % x", seed, target, lanes, at%elements, at/elements, typ,
							got[typ][at*typ.Size():][:typ.Size()], want[typ][at*typ.Size():][:typ.Size()])
					}
				}
			}
		}
	}
}

func firstDifference(x, y []byte) (at int) {
	for at < len(x) && x[at] == y[at] {
		at++
	}
	return at
}

func checkShuffles[T float32 | float64](t *testing.T, typ vector.Type) {
	for _, target := range machine.Available() {
		for lanes := lir.LeastVector / typ.Size(); lanes <= 16; lanes *= 2 {
			t.Run(fmt.Sprint(target, "/", lanes, " of ", typ.Size()), func(t *testing.T) {
				b, size := vector.NewBuilder(target.VectorBytes(), 2), lanes*typ.Size()
				from, rows := b.Argument(vector.Word, 0).Address(), make([]vector.Value, lanes)
				x, want := make([]T, lanes*lanes), make([]T, lanes*lanes)
				for i := range x {
					x[i], want[i%lanes*lanes+i/lanes], rows[i/lanes] = T(i), T(i), from.Plus(i/lanes*size).Load(typ, lanes)
				}
				for i := range lanes {
					want = append(want, T(lanes-1-i))
				}
				want = append(append(want, slices.Repeat([]T{1}, lanes)...), T(lanes*(lanes-1)/2))
				b.Argument(vector.Word, 1).Address().Store(append(vector.Transpose(rows), rows[0].Reversed(), from.Plus(typ.Size()).LoadSplat(typ, lanes), rows[0].Reduce(vector.Value.Add))...)
				var frame machine.Frame
				got := make([]T, len(want))
				copy(frame.Words(2), []int64{machine.Address(&frame, x), machine.Address(&frame, got)})
				target.Compile(b.Finish()).Run(&frame)
				runtime.KeepAlive(x)
				if !slices.Equal(got, want) {
					t.Errorf("got %v, want %v", got, want)
				}
			})
		}
	}
}

func TestLanesMoveToTheirPlaces(t *testing.T) {
	checkShuffles[float32](t, vector.F32)
	checkShuffles[float64](t, vector.F64)
}
