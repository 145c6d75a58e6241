package linalg

import (
	"slices"
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

// checkProduct multiplies [batches...][rows][inner] by [batches...][inner][columns], with two axes of batches.
func checkProduct(t *testing.T, d *graph.Device, typ ir.Type, leftBatch, rightBatch [2]int, rows, inner, columns int) {
	defer d.ReleaseSince(d.Checkpoint())
	a, left := gputest.DigitArray(d, typ, leftBatch[0], leftBatch[1], rows, inner)
	b, right := gputest.DigitArray(d, typ, rightBatch[0], rightBatch[1], inner, columns)
	var want []complex128
	for u := range max(leftBatch[0], rightBatch[0]) {
		for v := range max(leftBatch[1], rightBatch[1]) {
			x := left[(u%leftBatch[0]*leftBatch[1]+v%leftBatch[1])*rows*inner:]
			y := right[(u%rightBatch[0]*rightBatch[1]+v%rightBatch[1])*inner*columns:]
			for i := range rows * columns {
				var sum complex128
				for k := range inner {
					sum += x[i/columns*inner+k] * y[k*columns+i%columns]
				}
				want = append(want, sum)
			}
		}
	}
	if got := gputest.Must(MatMul(a, b)).Array; got.Type() != typ || !slices.Equal(gputest.Widened(got), want) {
		t.Errorf("%s %s @ %s is wrong", typ, a.Shape(), b.Shape())
	}
}

func TestMatMulInTiles(t *testing.T) {
	one := [2]int{1, 1}
	gputest.EachGeometry(t, func(t *testing.T, d *graph.Device) {
		gputest.SkipInSample(t, d.Info())
		for _, typ := range gputest.TypesOn(d, ir.F32, ir.F64, ir.I64) {
			checkProduct(t, d, typ, one, one, 129, 17, 65)
			checkProduct(t, d, typ, [2]int{1, 2}, [2]int{1, 2}, 49, 2, 257)
		}
		checkProduct(t, d, ir.F32, one, one, 193, 193, 3)
		checkProduct(t, d, ir.F32, [2]int{1, 2}, [2]int{1, 2}, 5, 1025, 33)
	})
}

func TestMatMulShapes(t *testing.T) {
	one := [2]int{1, 1}
	gputest.EachEngine(t, func(t *testing.T, d *graph.Device) {
		checkProduct(t, d, ir.C64, [2]int{2, 1}, [2]int{1, 3}, 7, 600, 5)
		checkProduct(t, d, ir.F32, one, [2]int{2, 3}, 7, 4, 5)
		checkProduct(t, d, ir.F32, [2]int{2, 3}, one, 7, 4, 5)
		for _, size := range [][3]int{{40, 300, 1}, {1, 300, 40}, {6, 1, 6}, {3, 3, 3}} {
			checkProduct(t, d, ir.F32, [2]int{1, 2}, [2]int{1, 2}, size[0], size[1], size[2])
		}
	})
}

// Only a GPU packs by itself, and only large operands.
func TestPackedProductsAgreeWithPlainOnes(t *testing.T) {
	gputest.EachEngine(t, func(t *testing.T, d *graph.Device) {
		for _, size := range [][4]int{{1, 6, 8, 10}, {1, 7, 9, 5}, {2, 5, 301, 6}} {
			a, _ := gputest.DigitArray(d, ir.C64, size[0], size[1], size[2])
			b, _ := gputest.DigitArray(d, ir.C64, size[0], size[2], size[3])
			c := newBuilder(d)
			got := c.multiplyPacked(graph.Of(a), graph.Of(b))
			if c.Err != nil || !slices.Equal(gputest.Widened(got.Array), gputest.Widened(gputest.Must(MatMul(a, b)).Array)) {
				t.Errorf("%s @ %s is wrong (%v)", a.Shape(), b.Shape(), c.Err)
			}
		}
	})
}

func TestWholeProductsWrap(t *testing.T) {
	gputest.EachEngine(t, func(t *testing.T, d *graph.Device) {
		const n = 70
		large := int64(1<<40 + 1)
		x := gputest.Upload(d, slices.Repeat([]int64{large}, n*n))
		square := gputest.Must(x.Reshape(n, n))
		if got := gputest.Download[int64](gputest.Must(MatMul(square, square)).Array); !slices.Equal(got, slices.Repeat([]int64{n * large * large}, n*n)) {
			t.Errorf("the product starts with %d, want %d", got[0], n*large*large)
		}
	})
}

func TestLongSums(t *testing.T) {
	gputest.EachEngine(t, func(t *testing.T, d *graph.Device) {
		checkProduct(t, d, ir.F32, [2]int{1, 1}, [2]int{1, 1}, 5, 140001, 4)
	})
}
