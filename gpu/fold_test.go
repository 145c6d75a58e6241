package gpu

import (
	"slices"
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

func counting(n int) []float32 {
	elements := make([]float32, n)
	for i := range elements {
		elements[i] = float32(i*7%13 - 6)
	}
	return elements
}

func TestSumsAlongEachAxis(t *testing.T) {
	gputest.EachGeometry(t, func(t *testing.T, d *graph.Device) {
		for _, sizes := range [][]int{{1, 1, 1}, {3, 1025, 2}, {40, 3, 257}, {1, 70001, 1}, {300, 1, 33}} {
			elements := counting(sizes[0] * sizes[1] * sizes[2])
			a := gputest.Upload(d, elements, sizes...)
			var total float32
			for axis := range sizes {
				kept := slices.Delete(slices.Clone(sizes), axis, axis+1)
				want := make([]float32, kept[0]*kept[1])
				total = 0
				for i, x := range elements {
					at := slices.Delete([]int{i / sizes[2] / sizes[1], i / sizes[2] % sizes[1], i % sizes[2]}, axis, axis+1)
					want[at[0]*kept[1]+at[1]] += x
					total += x
				}
				if got := gputest.Download[float32](gputest.Must(Sum(a, Reduction{Axis: axis})).Array); !slices.Equal(got, want) {
					t.Errorf("shape %v, axis %d: wrong sums", sizes, axis)
				}
			}
			if got := gputest.Must(Sum(a, Reduction{Axis: graph.AllAxes})); got != graph.Real(float64(total)) {
				t.Errorf("shape %v: sum %v, want %v", sizes, got.Value, total)
			}
		}
	})
}

func TestSumDoesNotShowHowItsInputIsLaidOut(t *testing.T) {
	gputest.EachGeometry(t, func(t *testing.T, d *graph.Device) {
		m := gputest.Must(d.Uniform(ir.F32, graph.ShapeOf(301, 203)))
		for _, columns := range []graph.Range{{Start: 1, Count: 199, Step: 1}, {Start: 0, Count: 200, Step: 1}, {Start: 202, Count: 64, Step: -3}} {
			pending := gputest.Must(m.Slice(graph.Range{Start: 1, Count: 299, Step: 1}, columns))
			stored := gputest.Upload(d, gputest.Download[float32](gputest.Must(d.Copy(pending))), pending.Sizes()...)
			all := Reduction{Axis: graph.AllAxes}
			if got, want := gputest.Must(Sum(pending, all)), gputest.Must(Sum(stored, all)); got != want {
				t.Errorf("columns %v: %v pending, %v stored", columns, got.Value, want.Value)
			}
		}
	})
}
