package host

import (
	"github.com/clrepl/clrepl/gpu/host/order"
	"github.com/clrepl/clrepl/kernels/ir"
)

func (e *Engine) ordering() *order.Engine {
	if e.order == nil {
		reserve := func(worker, size int) []byte { return e.workers[worker].reserve(size) }
		e.order = order.New(e.target, order.Workers{Count: len(e.workers), Parallel: e.parallel, Reserve: reserve})
	}
	return e.order
}

// Sort implements ir.Ordering.
func (e *Engine) Sort(w ir.Workspace, s ir.Sort) error { return e.ordering().Sort(w, s) }

// SortsColumns implements ir.AxisOrdering.
func (e *Engine) SortsColumns(s ir.Sort) bool { return e.ordering().SortsColumns(s) }

// FindExtremes implements ir.AxisOrdering.
func (e *Engine) FindExtremes(w ir.Workspace, x ir.Extremes) error {
	return e.ordering().FindExtremes(w, x)
}
