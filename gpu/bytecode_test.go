package gpu

import (
	"bytes"
	"math"
	"testing"

	"github.com/clrepl/clrepl/gpu/internal/opencl"
	"github.com/clrepl/clrepl/internal/ir"
)

// commonWork runs programs that have every bytecode instruction, and gives the bits of their results.
func commonWork(d *Device, t ir.Type) (results [][]byte) {
	d.Seed(7)
	c := calc{dev: d}
	random := func() Value {
		a := c.op("mul", c.op("sub", Of(must(d.Uniform(t, []int{5003}))), Real(0.25)), Real(40)).Array
		a = must(d.copied(a))
		for i, special := range []float64{0, math.Inf(1), math.NaN(), 1e30, -1e-30} {
			element := ir.NewScalar(t, complex(special, 0))
			if err := d.engine.Write(a.storage.buffer, int64(i*t.Size()), element.Bytes(t)); err != nil {
				panic(err)
			}
		}
		return Of(a)
	}
	x, y := random(), random()
	ramp := Of(must(d.Ramp(t, 5003, 1, 0.5)))
	below := c.op("and", c.op("less", x, y), c.op("not", c.op("equal", x, Real(0))))
	arrays := []*Array{
		c.op("mul", Real(3), c.op("tanh", c.op("rem", x, Real(math.Pi)))).Array,
		c.op("add", c.op("mul", c.op("sin", x), c.op("cos", y)), c.op("div", c.op("exp", y), ramp)).Array,
		c.op("where", below, c.op("sqrt", c.op("abs", x)), c.op("log", c.op("maximum", x, y))).Array,
		below.Array,
	}
	repeated, _, err := d.Repeat([]*Array{x.Array, y.Array}, 5, func(starts []*Array) []*Array {
		return []*Array{starts[1], c.op("add", c.op("tanh", Of(starts[0])), ramp).Array}
	})
	if arrays = append(arrays, repeated...); err != nil {
		panic(err)
	}
	if err := d.Sync(arrays...); err != nil {
		panic(err)
	}
	tail := func(v Value) Value { return Of(must(v.Array.Slice(Range{Start: 5, Count: 4997, Step: 1}))) }
	terms := c.op("sub", c.op("mul", c.op("tanh", tail(x)), tail(y)), tail(below))
	for _, a := range append(arrays, must(d.fold("add", terms.Array, AllAxes))) {
		results = append(results, must(a.Peek()))
	}
	return results
}

// withOneNaN leaves the sign and payload of a NaN out of a comparison, as the language does.
func withOneNaN(data []byte, t ir.Type) []byte {
	for at := 0; len(data)%t.Size() == 0 && at < len(data); at += t.Size() {
		var element ir.Scalar
		if copy(element.Bytes(t), data[at:]); math.IsNaN(real(element.Value(t))) {
			copy(data[at:], bytes.Repeat([]byte{0xff}, t.Size()))
		}
	}
	return data
}

func TestBytecodeGivesTheSameBits(t *testing.T) {
	fused := openCL(t, opencl.Options{GPUGroup: 256})
	interpreted := openCL(t, opencl.Options{GPUGroup: 256, Bytecode: opencl.BytecodeOnly})
	for _, typ := range []ir.Type{ir.F32, fused.defaultFloat} {
		want, got := commonWork(fused, typ), commonWork(interpreted, typ)
		for i := range want {
			if !bytes.Equal(withOneNaN(got[i], typ), withOneNaN(want[i], typ)) {
				t.Errorf("%s: result %d differs", typ, i)
			}
		}
	}
	// Only the programs that draw random numbers need kernels of their own.
	var own int
	for _, kernel := range interpreted.kernels {
		if !opencl.Interpreted(kernel) {
			own++
		}
	}
	if own > 2 {
		t.Errorf("%d of %d programs did not run as bytecode", own, len(interpreted.kernels))
	}
}
