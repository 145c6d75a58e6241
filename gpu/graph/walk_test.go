package graph

import (
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
)

func TestAWalkCannotBeUsedAfterTheNext(t *testing.T) {
	g := &Graph{}
	a := g.Constant(ir.F32, ShapeOf(2), ir.Scalar{})
	first := g.walk(a)
	if second := g.walk(a); second.len() != 1 || !second.of(a).root {
		t.Error("the current walk does not have its root")
	}
	defer func() {
		if recover() == nil {
			t.Error("the earlier walk answered")
		}
	}()
	first.of(a)
}
