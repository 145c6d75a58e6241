package gpu

import (
	"slices"
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func checkTranspose[T ir.Element](t *testing.T, d *graph.Device, element func(i int) T) {
	if d.CheckType(gputest.TypeOf[T]()) != nil {
		return
	}
	for _, size := range [][2]int{{0, 9}, {1, 1}, {3, 40}, {8, 8}, {33, 65}, {129, 31}} {
		rows, columns := size[0], size[1]
		elements, want := make([]T, rows*columns), make([]T, rows*columns)
		for i := range elements {
			elements[i], want[i%columns*rows+i/columns] = element(i), element(i)
		}
		got := gputest.Must(Transpose(gputest.Upload(d, elements, rows, columns)))
		if !slices.Equal(got.Sizes(), []int{columns, rows}) || !slices.Equal(gputest.Download[T](got), want) {
			t.Errorf("the transpose of %v %s is wrong", size, got.Type())
		}
	}
}

func TestTheHostCopiesATransposeOnlyOnceItIsRead(t *testing.T) {
	gputest.EachEngine(t, func(t *testing.T, d *graph.Device) {
		a, _ := gputest.DigitArray(d, ir.F32, 9, 20)
		turned := gputest.Must(Transpose(a))
		if turned.Source().SharesBufferWith(a) != d.IsHost() {
			t.Error("the transpose is pending on a device, or not on the host")
		}
		c := Builder{Dev: d}
		c.Stored(c.Op(ops.Neg, graph.Of(turned)))
		if c.Err != nil || !turned.Stored() || !turned.Layout().Contiguous() {
			t.Errorf("a launch read the transpose across its rows (%v)", c.Err)
		}
	})
}

func TestTranspose(t *testing.T) {
	gputest.EachGeometry(t, func(t *testing.T, d *graph.Device) {
		checkTranspose(t, d, func(i int) uint8 { return uint8(i * i % 7 % 2) })
		checkTranspose(t, d, func(i int) float32 { return float32(i) })
		checkTranspose(t, d, func(i int) int64 { return int64(i) << 40 })
		checkTranspose(t, d, func(i int) complex64 { return complex(float32(i), -1) })
		checkTranspose(t, d, func(i int) complex128 { return complex(1, float64(i)) })
	})
}
