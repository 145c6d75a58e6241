package linalg

import (
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

// This file is for an ir.Direct engine. The guards against unusual matrices take longer than factoring a small one, so it
// looks first whether they are needed. What it does not clear takes the general way, which alone refuses anything.

// mostCached elements fit in the cache. Beyond, the guards are a small part of the time.
const mostCached = 1 << 16

// IsDirect reports whether the device's engine is one.
func IsDirect(dev *graph.Device) bool {
	_, is := dev.Engine().(ir.Direct)
	return is
}

// directly runs a step on batches as factor does, and gives what it reports.
func (c *builder) directly(step func(e ir.Direct, w ir.Workspace, m []ir.Matrices) (bool, error), batches ...graph.Value) (holds bool) {
	c.factor(func(f *factorer, m []ir.Matrices) {
		f.step(func(w ir.Workspace) (err error) {
			holds, err = step(f.Engine.(ir.Direct), w, m)
			return err
		})
	}, batches...)
	return holds && c.Err == nil
}

// normalized gives a batch as the steps of a reduction want it, and the factors that undo that, unless it is unusual.
func (c *builder) normalized(x graph.Value, b batch) (scaled, up graph.Value, isUsual bool) {
	if c.Err != nil || !IsDirect(c.Dev) || b.rows*b.columns > mostCached {
		return scaled, up, false
	}
	scaled, up = c.Copied(x), c.empty(x.Array.Type().Real(), b.count, 1, 1)
	return scaled, up, c.directly(func(e ir.Direct, w ir.Workspace, m []ir.Matrices) (bool, error) { return e.Normalize(w, m[0], m[1]) }, scaled, up)
}

// mirrors is ir.Direct's Mirror.
func (c *builder) mirrors(x graph.Value) bool {
	return c.directly(func(e ir.Direct, w ir.Workspace, m []ir.Matrices) (bool, error) { return e.Mirror(w, m[0]) }, x)
}

// orthogonalizes reports whether one step takes each matrix, or each block of a tall one.
func (c *builder) orthogonalizes(t ir.Type, b batch) bool {
	engine, isDirect := c.Dev.Engine().(ir.Direct)
	if !isDirect {
		return false
	}
	// Reflectors take four times the work of an elimination, and one by one they go at half the speed of a product.
	side := engine.LargestWhole(t)
	return min(b.rows, 2*blockHeight(b.columns))*b.columns <= side*side && min(b.rows, b.columns) <= side/2
}

// orthogonalize is ir.Direct's step. It gives so many rows of r, and q if that is wanted.
func (c *builder) orthogonalize(x graph.Value, rows int64, withBasis bool) (q, r graph.Value) {
	t, b, a := x.Array.Type(), batchOf(x.Array), c.inBuffer(x)
	var basis ir.Matrices
	if withBasis {
		q = c.empty(t, b.count, b.rows, rows)
		basis = c.inBuffer(q)
	}
	r = c.empty(t, b.count, rows, b.columns)
	c.directly(func(e ir.Direct, w ir.Workspace, m []ir.Matrices) (bool, error) {
		return true, e.Orthogonalize(w, a, basis, m[0])
	}, r)
	return q, r
}

// usualCholesky is for finite matrices that are Hermitian and positive definite.
func (c *builder) usualCholesky(a *graph.Array, t ir.Type) (l graph.Value, isUsual bool) {
	if !IsDirect(c.Dev) {
		return l, false
	}
	l = c.Copied(c.asBatch(a, t))
	if !c.mirrors(l) {
		return l, false
	}
	c.factor(func(f *factorer, m []ir.Matrices) { f.Cholesky(m[0]) }, l)
	return l, c.directly(func(e ir.Direct, w ir.Workspace, m []ir.Matrices) (bool, error) { return e.KeepLower(w, m[0]) }, l)
}

// solveAndMeasure is solveAndEstimate with probes, for one small matrix.
func (c *builder) solveAndMeasure(a, b graph.Value) (x graph.Value, cleared bool) {
	t, sides := a.Array.Type(), batchOf(b.Array)
	probes, count, weight := c.probes(t, sides)
	both, n := c.Concat(2, a, b, probes), sides.rows
	c.factor(func(f *factorer, m []ir.Matrices) {
		e, square := f.Engine.(ir.Direct), m[0].Block(0, n, 0, n)
		squares, _ := e.Measure(square)
		f.Solve(m[0])
		_, hasZeroPivot := e.Measure(square)
		lengths, _ := e.Measure(m[0].Block(0, n, m[0].Columns-count, m[0].Columns))
		cleared = !hasZeroPivot && squares > ir.Negligible(t) && squares*lengths*weight < clearlyRegular(t)
	}, both)
	return c.Columns(both, n, sides.columns), cleared || c.Err != nil
}
