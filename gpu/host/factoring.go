package host

import (
	"github.com/clrepl/clrepl/gpu/host/factor"
	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// factorTask multiply-adds take some tens of microseconds.
	factorTask = 1 << 16
	// stripWidth columns of a panel's rows stay in the first-level cache.
	stripWidth = 96
	// callWork is the multiply-adds that take as long as starting on a matrix.
	callWork = 64
)

// eachOf runs count steps of about so many multiply-adds each, several to a task if they are small.
func (e *Engine) eachOf(w ir.Workspace, t ir.Type, count, work int64, step func(f factor.Steps, i int64)) error {
	each := max(factorTask/(work+callWork), 1)
	return cutShort(e.parallel(ir.CeilDiv(count, each), w.Stop(), func(worker int, task int64) {
		steps := &e.workers[worker].steps[t]
		if *steps == nil {
			*steps = factor.For(t)
		}
		for i := task * each; i < min((task+1)*each, count); i++ {
			step(*steps, i)
		}
	}), w.Stop())
}

// Eliminate implements ir.Factoring.
func (e *Engine) Eliminate(w ir.Workspace, a ir.Matrices, column, width int64) error {
	return e.eachOf(w, a.Type, a.Batch, (a.Rows*width+a.Columns)*width, func(f factor.Steps, i int64) { f.Eliminate(&a, i, column, width) })
}

// Substitute implements ir.Factoring.
func (e *Engine) Substitute(w ir.Workspace, l, b ir.Matrices, unit bool) error {
	strips := ir.CeilDiv(b.Columns, stripWidth)
	return e.eachOf(w, l.Type, b.Batch*strips, l.Rows*l.Rows*min(b.Columns, stripWidth), func(f factor.Steps, i int64) {
		left := i % strips * stripWidth
		f.Substitute(&l, &b, i/strips, left, min(stripWidth, b.Columns-left), unit)
	})
}

// LargestSubstituted implements ir.Factoring.
func (e *Engine) LargestSubstituted(b ir.Matrices) int64 { return ir.PanelWidth(b.Type) }

// Cholesky implements ir.Factoring.
func (e *Engine) Cholesky(w ir.Workspace, a ir.Matrices) error {
	return e.eachOf(w, a.Type, a.Batch, a.Rows*a.Rows*a.Rows, func(f factor.Steps, i int64) { f.Cholesky(&a, i) })
}

// Reflect implements ir.Factoring.
func (e *Engine) Reflect(w ir.Workspace, a, u ir.Matrices) error {
	return e.eachOf(w, a.Type, a.Batch, a.Rows*a.Columns*a.Columns, func(f factor.Steps, i int64) { f.Reflect(&a, &u, i) })
}

// Tridiagonalize implements ir.Factoring.
func (e *Engine) Tridiagonalize(w ir.Workspace, a, u, bands ir.Matrices) error {
	return e.eachOf(w, a.Type, a.Batch, a.Rows*a.Rows*a.Rows, func(f factor.Steps, i int64) { f.Tridiagonalize(&a, &u, &bands, i, w.Stop()) })
}

// LargestDiagonalized implements ir.Factoring. Beyond it, rotations take longer than a merge of two halves.
func (e *Engine) LargestDiagonalized(ir.Type) int64 { return 16 }

// Diagonalize implements ir.Factoring.
func (e *Engine) Diagonalize(w ir.Workspace, a, vectors, values ir.Matrices) error {
	const workPerCube = 32 // some eight sweeps
	return e.eachOf(w, a.Type, a.Batch, a.Rows*a.Rows*a.Rows*workPerCube, func(f factor.Steps, i int64) { f.Diagonalize(&a, &vectors, &values, i) })
}

// SolveSecular implements ir.Factoring.
func (e *Engine) SolveSecular(w ir.Workspace, s ir.Secular) error {
	const workPerPole = 16 // a few steps, with a division each
	return e.eachOf(w, s.Type, s.Rows*s.Length, s.Length*workPerPole, func(_ factor.Steps, i int64) { factor.SecularRoot(&s, i) })
}

// Recur implements ir.Linear.
func (e *Engine) Recur(w ir.Workspace, t ir.Type, values, weights *ir.Buffer, length, lines, order int64) error {
	m := ir.DenseMatrices(values, t, 1, length, lines)
	return e.eachOf(w, t, ir.CeilDiv(lines, stripWidth), length*order*stripWidth, func(f factor.Steps, i int64) {
		strip := m.Block(0, length, i*stripWidth, min((i+1)*stripWidth, lines))
		f.Recur(&strip, weights, order, w.Stop())
	})
}
