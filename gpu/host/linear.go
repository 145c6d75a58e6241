package host

import (
	"github.com/clrepl/clrepl/gpu/host/product"
	"github.com/clrepl/clrepl/kernels/ir"
)

// Multiply implements ir.Linear.
func (e *Engine) Multiply(w ir.Workspace, p ir.MatrixProduct) error {
	return e.runJobs(w.Stop(), e.products.Multiply(p, len(e.workers))...)
}

// MultiplySparse implements ir.Linear.
func (e *Engine) MultiplySparse(w ir.Workspace, p ir.SparseProduct) error {
	return e.runJobs(w.Stop(), e.products.MultiplySparse(p))
}

// ScatterSparse is MultiplySparse with the transpose of the matrix. It leaves ScatterParts results, for the caller to add up.
func (e *Engine) ScatterSparse(w ir.Workspace, p ir.SparseProduct) error {
	return e.runJobs(w.Stop(), e.products.ScatterSparse(p))
}

// ScatterParts depends on the sizes alone.
func (e *Engine) ScatterParts(p ir.SparseProduct) int64 { return product.ScatterParts(p) }

// Convolve implements ir.Linear.
func (e *Engine) Convolve(w ir.Workspace, t ir.Type, dst, signal, filter *ir.Buffer, c ir.Convolution) error {
	return e.runJobs(w.Stop(), e.products.Convolve(t, dst, signal, filter, c))
}

// Transpose implements ir.Linear.
func (e *Engine) Transpose(w ir.Workspace, t ir.Type, dst, src *ir.Buffer, batch, rows, columns int64) error {
	return e.runJobs(w.Stop(), e.products.Transpose(t, dst, src, batch, rows, columns))
}

// runJobs does one after another.
func (e *Engine) runJobs(stop <-chan struct{}, jobs ...product.Job) error {
	for _, job := range jobs {
		err := e.parallel(job.Tasks, stop, func(worker int, task int64) {
			w := e.workers[worker]
			job.Do(&w.frame, w.reserve(job.Room()), stop, task)
		})
		if err := cutShort(err, stop); err != nil {
			return err
		}
	}
	return nil
}
