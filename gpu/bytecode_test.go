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
	c := Builder{Dev: d}
	random := func() graph.Value {
		a := c.Op(ops.Mul, c.Op(ops.Sub, graph.Of(gputest.Must(d.Uniform(t, graph.ShapeOf(5003)))), graph.Real(0.25)), graph.Real(40)).Array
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
	below := c.Op(ops.And, c.Op(ops.Less, x, y), c.Op(ops.Not, c.Op(ops.Equal, x, graph.Real(0))))
	arrays := []*graph.Array{
		c.Op(ops.Mul, graph.Real(3), c.Op(ops.Tanh, c.Op(ops.Rem, x, graph.Real(math.Pi)))).Array,
		c.Op(ops.Add, c.Op(ops.Mul, c.Op(ops.Sin, x), c.Op(ops.Cos, y)), c.Op(ops.Div, c.Op(ops.Exp, y), ramp)).Array,
		c.Op(ops.Where, below, c.Op(ops.Sqrt, c.Op(ops.Abs, x)), c.Op(ops.Log, c.Op(ops.Maximum, x, y))).Array,
		below.Array,
	}
	one := c.Viewed(c.Stored(x), func(l graph.Layout) graph.Layout { return graph.Layout{Offset: l.Offset + 3} })
	arrays = append(arrays, c.Op(ops.Add, c.Op(ops.Tanh, y), one).Array)
	if err := d.Sync(arrays...); err != nil {
		panic(err)
	}
	tail := func(v graph.Value) graph.Value {
		return graph.Of(gputest.Must(v.Array.Slice(graph.Range{Start: 5, Count: 4997, Step: 1})))
	}
	terms := c.Op(ops.Sub, c.Op(ops.Mul, c.Op(ops.Tanh, tail(x)), tail(y)), tail(below))
	m := c.Reshape(c.Viewed(y, func(l graph.Layout) graph.Layout { return l.Columns(5, 4998) }), graph.ShapeOf(2, 7, 357))
	mixed := c.Op(ops.Add, c.Convert(m, ir.F32), graph.Of(AxisIndices(d, graph.ShapeOf(7, 1), 0)))
	z := c.Op(ops.Mul, c.Op(ops.Complex, x, y), graph.Value{Number: graph.Number{Type: ir.C128, Value: 2 - 1i}})
	for _, v := range []graph.Value{
		c.Fold(ops.Add, mixed, 2), c.Fold(ops.Add, c.Permute(mixed, 2, 1, 0), 0), c.Fold(ops.Maximum, m, 1), c.Fold(ops.Add, c.Convert(below, ir.I64), graph.AllAxes),
		c.Fold(ops.Minimum, below, graph.AllAxes), z, c.Op(ops.Abs, z), c.Op(ops.Pow, c.Op(ops.Abs, x), graph.Real(2.5)),
		c.Gather(x, c.Op(ops.Mod, c.Op(ops.Mul, graph.Of(d.Indices(graph.ShapeOf(300))), graph.Real(97)), graph.Real(5003))), graph.Of(gputest.Must(compact(d, y.Array, below.Array))),
	} {
		arrays = append(arrays, c.Dense(v).Array)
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
	gputest.SkipInSample(t, gputest.Chosen(t).Info)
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
