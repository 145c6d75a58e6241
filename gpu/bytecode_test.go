package gpu

import (
	"bytes"
	"math"
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/opencl"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// commonWork runs programs that have every bytecode instruction, and gives the bits of their results.
func commonWork(d *graph.Device, t ir.Type) (results [][]byte) {
	d.Seed(7)
	c := builder{dev: d}
	random := func() graph.Value {
		a := c.op(ops.Mul, c.op(ops.Sub, graph.Of(gputest.Must(d.Uniform(t, []int{5003}))), graph.Real(0.25)), graph.Real(40)).Array
		a = gputest.Must(d.Copy(a))
		for i, special := range []float64{0, math.Inf(1), math.NaN(), 1e30, -1e-30} {
			element := ir.NewScalar(t, complex(special, 0))
			if err := d.Engine().Write(a.Buffer(), int64(i*t.Size()), element.Bytes(t)); err != nil {
				panic(err)
			}
		}
		return graph.Of(a)
	}
	x, y := random(), random()
	ramp := graph.Of(gputest.Must(Ramp(d, t, 5003, 1, 0.5)))
	below := c.op(ops.And, c.op(ops.Less, x, y), c.op(ops.Not, c.op(ops.Equal, x, graph.Real(0))))
	arrays := []*graph.Array{
		c.op(ops.Mul, graph.Real(3), c.op(ops.Tanh, c.op(ops.Rem, x, graph.Real(math.Pi)))).Array,
		c.op(ops.Add, c.op(ops.Mul, c.op(ops.Sin, x), c.op(ops.Cos, y)), c.op(ops.Div, c.op(ops.Exp, y), ramp)).Array,
		c.op(ops.Where, below, c.op(ops.Sqrt, c.op(ops.Abs, x)), c.op(ops.Log, c.op(ops.Maximum, x, y))).Array,
		below.Array,
	}
	one := c.viewed(c.stored(x), func(l graph.Layout) graph.Layout { return graph.Layout{Offset: l.Offset + 3} })
	arrays = append(arrays, c.op(ops.Add, c.op(ops.Tanh, y), one).Array)
	if err := d.Sync(arrays...); err != nil {
		panic(err)
	}
	tail := func(v graph.Value) graph.Value {
		return graph.Of(gputest.Must(v.Array.Slice(graph.Range{Start: 5, Count: 4997, Step: 1})))
	}
	terms := c.op(ops.Sub, c.op(ops.Mul, c.op(ops.Tanh, tail(x)), tail(y)), tail(below))
	m := c.reshape(c.viewed(y, func(l graph.Layout) graph.Layout { return l.Columns(5, 4998) }), graph.ShapeOf(2, 7, 357))
	mixed := c.op(ops.Add, c.convert(m, ir.F32), graph.Of(axisIndices(d, graph.ShapeOf(7, 1), 0)))
	z := c.op(ops.Mul, c.op(ops.Complex, x, y), graph.Value{Number: graph.Number{Type: ir.C128, Value: 2 - 1i}})
	for _, v := range []graph.Value{
		c.fold(ops.Add, mixed, 2), c.fold(ops.Add, c.permute(mixed, 2, 1, 0), 0), c.fold(ops.Maximum, m, 1), c.fold(ops.Add, c.convert(below, ir.I64), graph.AllAxes),
		c.fold(ops.Minimum, below, graph.AllAxes), z, c.op(ops.Abs, z), c.op(ops.Pow, c.op(ops.Abs, x), graph.Real(2.5)),
		c.gather(x, c.op(ops.Mod, c.op(ops.Mul, graph.Of(d.Indices(graph.ShapeOf(300))), graph.Real(97)), graph.Real(5003))), graph.Of(gputest.Must(compact(d, y.Array, below.Array))),
	} {
		arrays = append(arrays, c.dense(v).Array)
	}
	for _, a := range append(arrays, gputest.Must(d.Fold(ops.Add, terms.Array, graph.AllAxes))) {
		results = append(results, gputest.Must(a.Peek()))
	}
	return results
}

// withOneNaN leaves the sign and payload of a NaN out of a comparison, as the language does.
func withOneNaN(data []byte, t ir.Type) []byte {
	for at := 0; len(data)%t.Size() == 0 && at < len(data); at += t.Size() {
		var element ir.Scalar
		copy(element.Bytes(t), data[at:])
		if math.IsNaN(real(element.Value(t))) {
			copy(data[at:], bytes.Repeat([]byte{0xff}, t.Size()))
		}
	}
	return data
}

// buildLog is an engine that lists the kernels that it builds.
type buildLog struct {
	ir.Engine
	kernels []ir.Kernel
}

func (l *buildLog) Build(p *ir.Program, stop <-chan struct{}) (ir.Kernel, error) {
	kernel, err := l.Engine.Build(p, stop)
	l.kernels = append(l.kernels, kernel)
	return kernel, err
}

func TestBytecodeGivesTheSameBits(t *testing.T) {
	fused := gputest.OpenCL(t, opencl.Options{GPUGroup: 256})
	interpreted := gputest.OpenCL(t, opencl.Options{GPUGroup: 256, Bytecode: opencl.BytecodeOnly})
	builds := &buildLog{Engine: interpreted.Engine()}
	*interpreted = *graph.New(builds, interpreted.Table(), 0)
	for _, typ := range []ir.Type{ir.F32, fused.DefaultFloat()} {
		want, got := commonWork(fused, typ), commonWork(interpreted, typ)
		for i := range want {
			if !bytes.Equal(withOneNaN(got[i], typ), withOneNaN(want[i], typ)) {
				t.Errorf("%s: result %d differs", typ, i)
			}
		}
	}
	var own int
	for _, kernel := range builds.kernels {
		if !opencl.Interpreted(kernel) {
			own++
		}
	}
	if own > 0 {
		t.Errorf("%d of %d programs did not run as bytecode", own, len(builds.kernels))
	}
}
