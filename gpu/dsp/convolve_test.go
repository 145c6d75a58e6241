package dsp

import (
	"slices"
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

func checkConvolution(t *testing.T, d *graph.Device, typ ir.Type, length, taps int, allowed float64) {
	defer d.ReleaseSince(d.Checkpoint())
	a, signal := gputest.DigitArray(d, typ, length)
	b, filter := gputest.DigitArray(d, typ, taps)
	full := make([]complex128, length+taps-1)
	for i, x := range signal {
		for j, h := range filter {
			full[i+j] += x * h
		}
	}
	for mode, want := range map[string][]complex128{"full": full, "same": full[(taps-1)/2:][:length], "valid": full[taps-1 : length]} {
		result := gputest.Must(Convolve(b, a, mode, "auto"))
		got := gputest.Widened(result)
		if result.Type() != typ || len(got) != len(want) || !(slices.Equal(got, want) || gputest.RoundingsApart(got, want, typ) < allowed) {
			t.Errorf("the %s convolution of %d and %d %s is wrong", mode, length, taps, typ)
		}
	}
}

func TestConvolveDirectly(t *testing.T) {
	gputest.EachGeometry(t, func(t *testing.T, d *graph.Device) {
		for _, typ := range gputest.TypesOn(d, ir.I64, ir.F32, ir.F64, ir.C64) {
			for _, size := range [][2]int{{1, 1}, {4, 4}, {2049, 1}, {4200, 6}, {300, shortFilter}} {
				checkConvolution(t, d, typ, size[0], size[1], 0)
			}
		}
	})
}

func TestConvolveByFFT(t *testing.T) {
	gputest.EachEngine(t, func(t *testing.T, d *graph.Device) {
		gputest.SkipInSample(t, d.Info())
		checkConvolution(t, d, ir.F32, 9001, shortRealFilter+2, 5)
		checkConvolution(t, d, ir.F32, 1024, 1024, 50)
		checkConvolution(t, d, ir.C64, 1000, shortFilter+1, 5)
		checkConvolution(t, d, ir.I64, 1000, shortFilter+1, 0)
	})
}

func TestWholeProductsWrapInAConvolution(t *testing.T) {
	gputest.EachEngine(t, func(t *testing.T, d *graph.Device) {
		const n = 70
		large := int64(1<<40 + 1)
		x := gputest.Upload(d, slices.Repeat([]int64{large}, n*n))
		got := gputest.Download[int64](gputest.Must(Convolve(x, gputest.Must(x.Slice(graph.Range{Count: n, Step: 1})), "valid", "auto")))
		if !slices.Equal(got, slices.Repeat([]int64{n * large * large}, n*n-n+1)) {
			t.Errorf("the convolution starts with %d, want %d", got[0], n*large*large)
		}
	})
}

func TestLongSumsInAConvolution(t *testing.T) {
	gputest.EachEngine(t, func(t *testing.T, d *graph.Device) {
		const terms = 70001
		large := int64(1 << 40) // too large for an FFT to be exact
		x := gputest.Upload(d, slices.Repeat([]int64{large}, terms+2))
		got := gputest.Download[int64](gputest.Must(Convolve(x, gputest.Upload(d, slices.Repeat([]int64{3}, terms)), "valid", "auto")))
		if want := slices.Repeat([]int64{3 * large * terms}, 3); !slices.Equal(got, want) {
			t.Errorf("the convolution is %v, want %v", got, want)
		}
	})
}
