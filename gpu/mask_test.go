package gpu

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

// checkMask tries lengths around the ends of a word, a part and a task, with none, few, half and all of the elements picked.
func checkMask[T ir.Element](t *testing.T, d *graph.Device, draw func(*rand.Rand) T) {
	if d.CheckType(gputest.TypeOf[T]()) != nil {
		return
	}
	for _, n := range []int{1, 7, 9, ir.MaskPart - 1, ir.MaskPart, 2*ir.MaskPart + 13, 70_001} {
		for _, share := range []float64{0, 0.001, 0.5, 1} {
			x, picks := drawn(n, draw), drawn(n, func(r *rand.Rand) uint8 { return uint8(r.Float64() + share) })
			var want []T
			var positions []int64
			for i, picked := range picks {
				if picked == 1 {
					want, positions = append(want, x[i]), append(positions, int64(i))
				}
			}
			mask := gputest.Upload(d, picks, n)
			got := gputest.Download[T](gputest.Must(Select(gputest.Upload(d, x, n), []Subscript{{Array: mask}})))
			if !slices.Equal(got, want) || !slices.Equal(gputest.Download[int64](gputest.Must(Find(mask))), positions) {
				t.Errorf("%d of %s, with %g picked: wrong elements or positions", n, gputest.TypeOf[T](), share)
			}
			d.ReleaseSince(0)
		}
	}
}

func TestAMaskPicksInOrder(t *testing.T) {
	gputest.EachGeometry(t, func(t *testing.T, d *graph.Device) {
		checkMask(t, d, func(r *rand.Rand) uint8 { return uint8(r.Int64() >> 7 & 1) })
		checkMask(t, d, (*rand.Rand).Float32)
		checkMask(t, d, (*rand.Rand).Int64)
		checkMask(t, d, func(r *rand.Rand) complex128 { return complex(r.Float64(), r.Float64()) })
	})
}
