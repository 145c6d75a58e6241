package api

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/kernels"
	"github.com/clrepl/clrepl/lang"
)

// These tests use the public packages as a program in another module must, with no internal import.

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func openHost(t *testing.T) *gpu.Device {
	dev := must(gpu.Open(gpu.Options{Device: "host"}))
	t.Cleanup(func() {
		if dev.Sweep(0); dev.Stats().LiveBuffers != 0 {
			t.Errorf("%d buffers are still live", dev.Stats().LiveBuffers)
		}
		dev.Close()
	})
	return dev
}

func expect(t *testing.T, a *gpu.Array, want ...float64) {
	t.Helper()
	got := make([]float64, a.Size())
	if err := binary.Read(bytes.NewReader(must(a.Peek())), binary.NativeEndian, got); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v (%v), want %v", got, err, want)
	}
}

func TestParsing(t *testing.T) {
	statements := must(lang.Parse(&lang.Source{Name: "t", Text: "1 + 2 * x"}))
	if n := statements[0].Node; n.Kind != lang.Binary || n.String() != "(+ 1 (* 2 x))" || !statements[0].Shows {
		t.Errorf("got %s", n)
	}
	var fault *lang.Error
	if _, err := lang.Parse(&lang.Source{Name: "t", Text: "f("}); !errors.As(err, &fault) || !fault.Incomplete {
		t.Errorf("got %v", err)
	}
}

func TestEmbedding(t *testing.T) {
	in := must(eval.New(eval.Options{OpenDevice: openHost(t)}))
	defer in.Close()
	err := errors.Join(eval.Set(in, "m", []float64{1, 2, 3, 4}, 2, 2), in.Define(t.Context(), "k", "10"))
	var exit *eval.ExitError
	if err := errors.Join(err, in.Run(t.Context(), "t", "k = 1; m.scale(k); exit(3)")); !errors.As(err, &exit) || exit.Code != 3 {
		t.Fatalf("got %v", err)
	}
	if got, shape, err := eval.Get[float64](in, "m"); !slices.Equal(got, []float64{10, 20, 30, 40}) || len(shape) != 2 {
		t.Errorf("got %v of shape %v, %v", got, shape, err)
	}
	if variables := in.Workspace().Variables(); len(variables) != 2 || variables[1].Name != "m" {
		t.Errorf("got %v", variables)
	}
}

func TestArrays(t *testing.T) {
	dev := openHost(t)
	x := must(dev.Ramp(dev.DefaultFloat(), 4, 1, 1))
	squares := must(dev.Apply(dev.Table().Op("sqr"), gpu.Of(x))).Array
	if sum := must(squares.Sum(gpu.Reduction{Axis: gpu.AllAxes})); sum != gpu.Real(30) {
		t.Errorf("got %v", sum)
	}
	squares.Keep()
	mark := dev.Mark()
	squares = must(squares.Set([]gpu.Range{{Start: 1, Count: 2, Step: 1}}, gpu.Real(0), mark))
	defer squares.Release()
	expect(t, squares, 1, 0, 0, 16)
	expect(t, must(squares.Select([]gpu.Subscript{{Array: must(squares.Find())}})), 1, 16)

	twice := &kernels.Op{Name: "twice", Params: []string{"x"}, Formula: &kernels.Formula{Op: "add", Args: []*kernels.Formula{{}, {}}}}
	expect(t, must(dev.Apply(twice, gpu.Of(x))).Array, 2, 4, 6, 8)
}

//nolint:staticcheck // deprecated names must keep working
func TestDeprecatedArrayCalls(t *testing.T) {
	dev, other := openHost(t), openHost(t)
	x := must(dev.Ramp(dev.DefaultFloat(), 3, 1, 1))
	double := func(a *gpu.Array) *gpu.Array {
		return must(dev.Apply(dev.Table().Op("add"), gpu.Of(a), gpu.Of(a))).Array
	}
	results, rounds, err := dev.Repeat([]*gpu.Array{x}, 4, func(starts []*gpu.Array) []*gpu.Array { return []*gpu.Array{double(starts[0])} })
	if err != nil || rounds != 4 || !results[0].QuickSetElement(0, 7) || results[0].QuickElement(1) != 32 {
		t.Fatalf("%d rounds, %v", rounds, err)
	}
	other.AdoptSeed(dev)
	expect(t, must(other.Adopt(results[0])), 7, 32, 48)

	y := double(results[0])
	if plan := must(dev.Explain(map[*gpu.Array]string{y: "why"}, func() (*gpu.Array, error) { return y, nil })); !strings.Contains(plan, "why") {
		t.Errorf("the plan is\n%s", plan)
	}
	if moved := dev.Traffic(func() { err = dev.EndIteration(&gpu.Loop{}, []*gpu.Array{y}) }); err != nil || moved != 48 || !y.Stored() {
		t.Errorf("moved %d bytes, %v", moved, err)
	}
}

//nolint:staticcheck // deprecated names must keep working
func TestTableAndSources(t *testing.T) {
	table, f64 := kernels.NewTable(), gpu.Real(0).Type
	neg := table.Op("neg")
	if neg != &table.Ops()[neg.ID] || table.Op("sqr").Formula.Op != "mul" || table.Op("no such") != nil {
		t.Error("the table's lookups disagree")
	}
	operands := []kernels.Operand{{Type: f64, Number: true}}
	if must(neg.Resolve(operands, f64)) != f64 || kernels.Join(operands, f64) != neg.ResultType(neg.OperandType(0, f64)) || neg.Cost(f64) != 1 {
		t.Error("neg does not keep f64 at unit cost")
	}
	element := make([]byte, 8)
	if neg.Block(f64)(element, element, nil, nil); !math.Signbit(math.Float64frombits(binary.NativeEndian.Uint64(element))) {
		t.Errorf("-0 is %v", element)
	}
	generator := kernels.NewGenerator(table, kernels.Target{Lanes: 4, Group: 64, GPU: true})
	for want, source := range map[string]string{
		"kernel void " + kernels.KernelName: generator.Bytecode(kernels.BytecodeVariant{Type: f64}),
		"#define TILE 8":                    kernels.Linear("transpose", f64, kernels.Define{Name: "TILE", Value: 8}),
		"scan_runs":                         kernels.TiledScan(f64, false, false, 64).Source,
		"sort_short":                        kernels.TiledSort(f64, false, 64).Source,
		"count_in_bins":                     kernels.TiledHistogram(f64, 64).Source,
	} {
		if !strings.Contains(source, want) {
			t.Errorf("a source lacks %q", want)
		}
	}
}
