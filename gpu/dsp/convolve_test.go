package dsp

import (
	"slices"
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

func checkConvolution(t *testing.T, d *graph.Device, typ ir.Type, length, taps int) {
	defer d.ReleaseSince(d.Checkpoint())
	a, signal := gputest.DigitArray(d, typ, length)
	b, filter := gputest.DigitArray(d, typ, taps)
	full := make([]complex128, length+taps-1)
	for i, x := range signal {
		for j, h := range filter {
			full[i+j] += x * h
		}
	}
	for _, part := range [][2]int{{0, len(full)}, {(taps - 1) / 2, length}, {taps - 1, length - taps + 1}} {
		if !slices.Equal(gputest.Widened(gputest.Must(Convolve(a, b, int64(part[0]), int64(part[1])))), full[part[0]:][:part[1]]) {
			t.Errorf("the sums %v of the convolution of %d and %d %s are wrong", part, length, taps, typ)
		}
	}
}

func TestConvolveDirectly(t *testing.T) {
	gputest.EachGeometry(t, func(t *testing.T, d *graph.Device) {
		for _, typ := range gputest.TypesOn(d, ir.I64, ir.F32, ir.F64, ir.C64) {
			for _, size := range [][2]int{{1, 1}, {4, 4}, {2049, 1}, {4200, 6}, {300, 64}} {
				checkConvolution(t, d, typ, size[0], size[1])
			}
		}
	})
}

func TestWholeProductsWrapInAConvolution(t *testing.T) {
	gputest.EachEngine(t, func(t *testing.T, d *graph.Device) {
		const n = 70
		large := int64(1<<40 + 1)
		x := gputest.Upload(d, slices.Repeat([]int64{large}, n*n))
		got := gputest.Download[int64](gputest.Must(Convolve(x, gputest.Must(x.Slice(graph.Range{Count: n, Step: 1})), n-1, n*n-n+1)))
		if !slices.Equal(got, slices.Repeat([]int64{n * large * large}, n*n-n+1)) {
			t.Errorf("the convolution starts with %d, want %d", got[0], n*large*large)
		}
	})
}

func TestLongSumsInAConvolution(t *testing.T) {
	gputest.EachEngine(t, func(t *testing.T, d *graph.Device) {
		const terms = 70001
		large := int64(1 << 40)
		x := gputest.Upload(d, slices.Repeat([]int64{large}, terms+2))
		got := gputest.Download[int64](gputest.Must(Convolve(x, gputest.Upload(d, slices.Repeat([]int64{3}, terms)), terms-1, 3)))
		if want := slices.Repeat([]int64{3 * large * terms}, 3); !slices.Equal(got, want) {
			t.Errorf("the convolution is %v, want %v", got, want)
		}
	})
}
