package gpu

import (
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ops"
)

func TestAuditFindsAWrongCount(t *testing.T) {
	d := gputest.OpenHost(t)
	a := keep(t, gputest.Apply(d, ops.Add, graph.Of(gputest.Upload(d, []float32{1, 2})), graph.Real(1)))
	if err := d.Audit([]*graph.Array{a.Array}); err != nil {
		t.Errorf("sound counts gave %v", err)
	}
	if err := d.Audit(nil); err == nil {
		t.Error("a leaked buffer went unnoticed")
	}
	if err := d.Audit([]*graph.Array{a.Array, a.Array}); err == nil {
		t.Error("a missing Keep went unnoticed")
	}
}
