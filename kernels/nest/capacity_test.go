package nest_test

import (
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/nest/nesttest"
	"github.com/clrepl/clrepl/kernels/ops"
)

func TestScratchCapacityForSizesThatDouble(t *testing.T) {
	b := nesttest.NewBuilder()
	var doubling, steady int
	b.For(nest.Serial, "i", "n", func(i nest.Reg) {
		scratch := func(size nest.Reg) int {
			return b.Buffer(nest.Buffer{Type: ir.F64, Kept: true, Capacity: b.Size("capacity"), Sizes: []nest.Reg{size}})
		}
		rows, columns := b.Op(ops.ShiftLeft, b.Int(1), i), b.Op(ops.ShiftRight, b.Int(1<<20), i)
		doubling, steady = scratch(rows), scratch(b.Op(ops.Mul, rows, columns))
	})
	n := b.Finish()
	estimate := n.Estimate(sizes{"n": 20}.Frame(n), 0)
	for buffer, want := range map[int]int64{doubling: 1<<19 + 16, steady: 1 << 20} {
		if got := estimate.Capacity(&n.Buffers[buffer], 1); got != want {
			t.Errorf("buffer %d has room for %d elements, want %d", buffer, got, want)
		}
	}
}

func TestAnEstimateSuitsOnlyItsOwnSizes(t *testing.T) {
	b := nesttest.NewBuilder()
	b.For(nest.Serial, "i", "n", func(nest.Reg) {
		b.Buffer(nest.Buffer{Type: ir.F64, Kept: true, Capacity: b.Size("capacity"), Sizes: []nest.Reg{b.Size("length")}})
	})
	n := b.Finish()
	estimate := n.Estimate(sizes{"n": 20, "length": 3}.Frame(n), 0)
	if !estimate.Suits(sizes{"n": 20, "length": 3, "capacity": 9}.Frame(n), 0) {
		t.Error("an input that no size depends on should not matter")
	}
	for _, other := range []sizes{{"n": 21, "length": 3}, {"n": 20, "length": 4}} {
		if estimate.Suits(other.Frame(n), 0) {
			t.Errorf("it should not suit %v", other)
		}
	}
}
