package host

import (
	"github.com/clrepl/clrepl/gpu/host/scan"
	"github.com/clrepl/clrepl/kernels/ir"
)

// Scan implements ir.Ordering.
func (e *Engine) Scan(w ir.Workspace, s ir.Scan) error {
	if e.scanner == nil {
		e.scanner = scan.New(e.target, len(e.workers))
	}
	return cutShort(e.scanner.Scan(s, w.Stop(), e.parallel), w.Stop())
}
