package host

import (
	"cmp"
	"math"
	"sync/atomic"

	"github.com/clrepl/clrepl/gpu/host/factor"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
)

const (
	// factorTask multiply-adds take some tens of microseconds.
	factorTask = 1 << 16
	// stripWidth lines of a recurrence are a task.
	stripWidth = 96
	// substitutedRows of a strip of right-hand sides stay in the first-level cache, or nearly.
	substitutedRows = 128
	// wholeBytes of a matrix stay in the second-level cache, or nearly, where products would not repay packing their operands.
	wholeBytes = 768 << 10
	// bandRows may all fall in one set of the first-level cache, which has at least so many ways.
	bandRows = 8
	// callWork is the multiply-adds that take as long as starting on a matrix.
	callWork = 64
	// wholeWork is the multiply-adds that take as long as the rotations for one element of a small matrix.
	wholeWork = 128
	// largestOnOneCore is the order up to which a reduction and an iteration have too little work to share.
	largestOnOneCore = 128
)

// eachOf runs count steps of about so many multiply-adds each, several to a task if they are small.
func (e *Engine) eachOf(w ir.Workspace, t ir.Type, count, work int64, step func(f factor.Steps, i int64)) error {
	each, routines := max(factorTask/(work+callWork), 1), e.factorRoutines(t)
	return cutShort(e.parallel(ir.CeilDiv(count, each), w.Stop(), func(worker int, task int64) {
		steps := e.workers[worker].stepsOf(routines, t)
		for i := task * each; i < min((task+1)*each, count); i++ {
			step(steps, i)
		}
	}), w.Stop())
}

func (e *Engine) factorRoutines(t ir.Type) *factor.Routines {
	if e.factoring[t] == nil {
		e.factoring[t] = factor.NewRoutines(e.target, t)
	}
	return e.factoring[t]
}

func (w *worker) stepsOf(routines *factor.Routines, t ir.Type) factor.Steps {
	if w.steps[t] == nil {
		w.steps[t] = routines.Steps(&w.frame)
	}
	return w.steps[t]
}

// eachWhole runs a step that finds so many matrices of vectors. Small matrices take a core each, and large ones take turns on all.
func (e *Engine) eachWhole(w ir.Workspace, a *ir.Matrices, sides int, step func(f factor.Steps, m *factor.Means, i int64)) error {
	routines, stop := e.factorRoutines(a.Type), w.Stop()
	size := routines.Room(int(a.Rows), sides)
	if a.Rows <= largestOnOneCore {
		each := max(factorTask/(a.Rows*a.Rows*wholeWork), 1)
		return cutShort(e.parallel(ir.CeilDiv(a.Batch, each), stop, func(worker int, task int64) {
			steps, means := e.workers[worker].stepsOf(routines, a.Type), factor.Means{Room: e.workers[worker].reserve(size)}
			for i := task * each; i < min((task+1)*each, a.Batch); i++ {
				step(steps, &means, i)
			}
		}), stop)
	}
	room, err := w.Scratch(int64(size))
	if err != nil {
		return err
	}
	e.passes++
	means := factor.Means{Room: room.Host, Stop: stop, Share: func(count int, task func(*machine.Frame, int)) {
		err = cmp.Or(err, e.crew.Run(int64(count), nil, func(worker int, i int64) { task(&e.workers[worker].frame, int(i)) }))
	}}
	for i := int64(0); i < a.Batch && !ir.Stopped(stop); i++ {
		step(e.workers[0].stepsOf(routines, a.Type), &means, i)
	}
	return cutShort(err, stop)
}

// Eliminate implements ir.Factoring.
func (e *Engine) Eliminate(w ir.Workspace, a ir.Matrices, column, width int64) error {
	return e.eachOf(w, a.Type, a.Batch, (a.Rows*width+a.Columns)*width, func(f factor.Steps, i int64) { f.Eliminate(&a, i, column, width) })
}

// Substitute implements ir.Factoring.
func (e *Engine) Substitute(w ir.Workspace, l, b ir.Matrices, unit bool) error {
	width := e.factorRoutines(l.Type).SubstitutedWidth(b.Rows)
	strips := ir.CeilDiv(b.Columns, width)
	return e.eachOf(w, l.Type, b.Batch*strips, l.Rows*l.Rows*min(b.Columns, width)/2, func(f factor.Steps, i int64) {
		left := i % strips * width
		f.Substitute(&l, &b, i/strips, left, min(width, b.Columns-left), unit)
	})
}

// LargestSubstituted implements ir.Factoring.
func (e *Engine) LargestSubstituted(ir.Matrices) int64 { return substitutedRows }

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
	return e.eachWhole(w, &a, 0, func(f factor.Steps, m *factor.Means, i int64) { f.Tridiagonalize(m, &a, &u, &bands, i) })
}

// LargestDiagonalized implements ir.Factoring. Beyond it, rotations on one core take longer than a merge of two halves.
func (e *Engine) LargestDiagonalized(ir.Type) int64 { return largestOnOneCore }

// Diagonalize implements ir.Factoring.
func (e *Engine) Diagonalize(w ir.Workspace, a, vectors, values ir.Matrices) error {
	return e.eachWhole(w, &a, 1, func(f factor.Steps, m *factor.Means, i int64) { f.Diagonalize(m, &a, &vectors, &values, i) })
}

// Decompose implements ir.Direct.
func (e *Engine) Decompose(w ir.Workspace, a, u, values, v ir.Matrices) error {
	return e.eachWhole(w, &a, 2, func(f factor.Steps, m *factor.Means, i int64) { f.Decompose(m, &a, &u, &values, &v, i) })
}

// Orthogonalize implements ir.Direct.
func (e *Engine) Orthogonalize(w ir.Workspace, a, q, r ir.Matrices) error {
	return e.eachOf(w, a.Type, a.Batch, (a.Rows*r.Rows+callWork)*a.Columns, func(f factor.Steps, i int64) { f.Orthogonalize(&a, &q, &r, i) })
}

// LargestWhole implements ir.Direct.
func (e *Engine) LargestWhole(t ir.Type) int64 {
	return int64(math.Sqrt(float64(wholeBytes / t.Size())))
}

// all is eachOf for steps that report something, and reports whether all do.
func (e *Engine) all(w ir.Workspace, t ir.Type, count, work int64, step func(f factor.Steps, i int64) bool) (bool, error) {
	var failed atomic.Bool
	err := e.eachOf(w, t, count, work, func(f factor.Steps, i int64) {
		if !failed.Load() && !step(f, i) {
			failed.Store(true)
		}
	})
	return !failed.Load(), err
}

// allBands is all for the bands of rows of square matrices.
func (e *Engine) allBands(w ir.Workspace, a ir.Matrices, step func(f factor.Steps, a *ir.Matrices, matrix, top, bottom int64) bool) (bool, error) {
	bands := ir.CeilDiv(a.Rows, bandRows)
	return e.all(w, a.Type, a.Batch*bands, a.Rows*min(a.Rows, bandRows), func(f factor.Steps, i int64) bool {
		top := i % bands * bandRows
		return step(f, &a, i/bands, top, min(top+bandRows, a.Rows))
	})
}

// Normalize implements ir.Direct.
func (e *Engine) Normalize(w ir.Workspace, a, units ir.Matrices) (bool, error) {
	return e.all(w, a.Type, a.Batch, a.Rows*a.Columns, func(f factor.Steps, i int64) bool { return f.Normalize(&a, &units, i) })
}

// Measure implements ir.Direct.
func (e *Engine) Measure(a ir.Matrices) (squares float64, hasZeroPivot bool) {
	return e.workers[0].stepsOf(e.factorRoutines(a.Type), a.Type).Measure(&a)
}

// Mirror implements ir.Direct.
func (e *Engine) Mirror(w ir.Workspace, a ir.Matrices) (bool, error) {
	return e.allBands(w, a, factor.Steps.Mirror)
}

// KeepLower implements ir.Direct.
func (e *Engine) KeepLower(w ir.Workspace, a ir.Matrices) (bool, error) {
	return e.allBands(w, a, factor.Steps.KeepLower)
}

// SolveSecular implements ir.Factoring.
func (e *Engine) SolveSecular(w ir.Workspace, s ir.Secular) error {
	const workPerPole = 16 // a few steps, with a division each
	return e.eachOf(w, s.Type, s.Rows*s.Length, s.Length*workPerPole, func(f factor.Steps, i int64) { f.SecularRoot(&s, i) })
}

// Recur implements ir.Linear.
func (e *Engine) Recur(w ir.Workspace, t ir.Type, values, weights *ir.Buffer, length, lines, order int64) error {
	m := ir.DenseMatrices(values, t, 1, length, lines)
	return e.eachOf(w, t, ir.CeilDiv(lines, stripWidth), length*order*stripWidth, func(f factor.Steps, i int64) {
		strip := m.Block(0, length, i*stripWidth, min((i+1)*stripWidth, lines))
		f.Recur(&strip, weights, order, w.Stop())
	})
}
