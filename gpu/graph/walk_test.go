package graph

import (
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
)

func TestAWalkCannotBeUsedAfterTheNext(t *testing.T) {
	dev := &Device{}
	a := dev.Constant(ir.F32, ShapeOf(2), ir.Scalar{})
	first := dev.walk(a)
	if second := dev.walk(a); second.len() != 1 || !second.of(a).root {
		t.Error("the current walk does not have its root")
	}
	defer func() {
		if recover() == nil {
			t.Error("the earlier walk answered")
		}
	}()
	first.of(a)
}
