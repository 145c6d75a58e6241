package gpu

import (
	"archive/zip"
	"bytes"
	_ "embed"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

//go:embed testdata/accuracy/reference.zip
var referenceZip []byte

// openReference gives the checked-in values, or a denser set from the same generator.
func openReference() fs.FS {
	data := referenceZip
	if path := os.Getenv("CLREPL_TEST_REFERENCE"); path != "" {
		data = gputest.Must(os.ReadFile(path))
	}
	return gputest.Must(zip.NewReader(bytes.NewReader(data), int64(len(data))))
}

func TestRowsMeetTheirBounds(t *testing.T) {
	reference := openReference()
	alsoFlushing(t, func(t *testing.T, dev *graph.Device, types []ir.Type) {
		gputest.SkipInSample(t, dev.Info())
		for _, typ := range types[1:] {
			t.Run(typ.String(), func(t *testing.T) {
				var operands hostOperands
				for k, name := range []string{"x", "y", "z"} {
					operands[k] = hostArray{typ, gputest.Must(fs.ReadFile(reference, typ.String()+"/"+name))}
				}
				results := applyEveryRow(dev, operands)
				for _, op := range dev.Table().Ops() {
					got, defined := results[op.Name]
					if want, err := fs.ReadFile(reference, typ.String()+"/"+op.Name); err == nil {
						checkBound(t, dev, &op, operands, got, hostArray{got.typ, want})
					} else if defined && op.ULP > 0 {
						t.Errorf("%s has no reference values: add it to generate.py", op.Name)
					}
				}
				checkNeighbours(t, dev, operands, results, rand.New(rand.NewPCG(1, 2)))
			})
		}
	})
}

func checkBound(t *testing.T, dev *graph.Device, op *ops.Op, operands hostOperands, got, want hostArray) {
	t.Helper()
	if got.len() != want.len() {
		t.Fatalf("%s: got %d results, want %d", op.Name, got.len(), want.len())
	}
	worst, failures := 0.0, 0
	for i := range want.len() {
		args := operands.at(op, i)
		if mayFlush(dev, operands[0].typ, append(args, want.at(i))...) {
			continue
		}
		distance, allowed := errorULP(op, got.typ, args, got.at(i), want.at(i)), allowedULP(op, operands[0].typ, args)
		if allowed <= complexULP {
			worst = max(worst, distance)
		}
		if distance > allowed && !hasNoDigits(got.typ, allowed) && failures < shownFailures {
			failures++
			t.Errorf("%s%v = %v, want %v: off by %.3g ULP", op.Name, args, got.at(i), want.at(i), distance)
		}
	}
	t.Logf("%s: at most %.3g ULP", op.Name, worst)
}

// A GPU's kernels have their own f32 remainder.
func TestRemIsExactInEveryGeometry(t *testing.T) {
	reference := openReference()
	read := func(name string) []float32 {
		return ir.Elements[float32](gputest.Must(fs.ReadFile(reference, "f32/"+name)))
	}
	wide := func(x float32) complex128 { return complex(float64(x), 0) }
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	x := append(read("x"), -6, 0, 5, inf, -5, nan)
	y := append(read("y"), 3, 0, 0, 2, inf, 1)
	want := append(read("rem"), 0, 0, nan, nan, -5, nan)
	gputest.EachGeometry(t, func(t *testing.T, dev *graph.Device) {
		for i, got := range gputest.Download[float32](gputest.Apply(dev, ops.Rem, graph.Of(gputest.Upload(dev, x)), graph.Of(gputest.Upload(dev, y)))) {
			if !identical(wide(got), wide(want[i])) && !mayFlush(dev, ir.F32, wide(x[i]), wide(y[i]), wide(want[i])) {
				t.Errorf("rem(%v, %v) = %v, want %v", x[i], y[i], got, want[i])
			}
		}
	})
}
