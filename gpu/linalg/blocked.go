package linalg

import "github.com/clrepl/clrepl/kernels/ir"

// This file builds blocked factorisations from an engine's steps on narrow panels and its matrix products, which
// then do nearly all of the work. It sees only ir.Matrices: the caller owns the buffers, and checks the input and the result.

// wideBlock columns are applied to the rest of a matrix at a time, which makes those products deep enough to run at full speed.
const wideBlock = 192

// factorer works in place, on every matrix of a batch. It keeps the first error, and does nothing after that.
type factorer struct {
	Engine ir.Engine
	// Run gives each step a workspace.
	Run func(step func(ir.Workspace) error) error
	Err error
}

func (f *factorer) step(run func(ir.Workspace) error) {
	if f.Err == nil {
		f.Err = f.Run(run)
	}
}

func (f *factorer) multiply(p ir.MatrixProduct) {
	p.Run = p.Left.Columns
	if !p.Dst.Empty() && p.Run > 0 {
		f.step(func(w ir.Workspace) error { return f.Engine.Multiply(w, p) })
	}
}

func (f *factorer) subtract(dst, left, right ir.Matrices) {
	f.multiply(ir.MatrixProduct{Dst: dst, Left: left, Right: right, Subtracts: true})
}

// middle cuts a range of more than one panel in two, at the edge of a panel.
func middle(t ir.Type, size int64) int64 {
	width := ir.PanelWidth(t)
	return ir.CeilDiv(size, 2*width) * width
}

// widestPanel is that of a matrix with so many rows.
func (f *factorer) widestPanel(t ir.Type, rows int64) int64 {
	if engine, ok := f.Engine.(ir.Direct); ok && rows <= engine.LargestWhole(t) {
		return rows
	}
	return ir.PanelWidth(t)
}

// SolveLower overwrites b with the solution of l*x = b, for the lower triangle of l. A unit diagonal is not read.
func (f *factorer) SolveLower(l, b ir.Matrices, unit bool) {
	switch n := l.Rows; {
	case b.Empty():
	case n <= f.Engine.LargestSubstituted(b):
		f.step(func(w ir.Workspace) error { return f.Engine.Substitute(w, l, b, unit) })
	default:
		m := middle(l.Type, n)
		f.SolveLower(l.Block(0, m, 0, m), b.RowRange(0, m), unit)
		f.subtract(b.RowRange(m, n), l.Block(m, n, 0, m), b.RowRange(0, m))
		f.SolveLower(l.Block(m, n, m, n), b.RowRange(m, n), unit)
	}
}

// SolveUpper is SolveLower for the upper triangle.
func (f *factorer) SolveUpper(u, b ir.Matrices, unit bool) {
	f.SolveLower(u.Turned(), b.UpsideDown(), unit)
}

// Eliminate makes the leading square of a upper triangular, with the multipliers below, and treats the further
// columns as right-hand sides. The product of the diagonal is then the determinant.
func (f *factorer) Eliminate(a ir.Matrices) {
	n, all, width := a.Rows, a.Columns, f.widestPanel(a.Type, a.Rows)
	for start, block := int64(0), max(wideBlock, width); start < n; start += block {
		end := min(start+block, n)
		for k := start; k < end; k += width {
			next := min(k+width, end)
			f.step(func(w ir.Workspace) error { return f.Engine.Eliminate(w, a, k, next-k) })
			// Right of the block, a row catches up only once it is a pivot row, as until then it may be exchanged.
			f.subtract(a.Block(k, next, end, all), a.Block(k, next, start, k), a.Block(start, k, end, all))
			f.SolveLower(a.Block(k, next, k, next), a.Block(k, next, next, all), true)
			f.subtract(a.Block(next, n, next, end), a.Block(next, n, k, next), a.Block(k, next, next, end))
		}
		f.subtract(a.Block(end, n, end, all), a.Block(end, n, start, end), a.Block(start, end, end, all))
	}
}

// Solve is Eliminate, after which it overwrites the right-hand sides with the solutions.
func (f *factorer) Solve(a ir.Matrices) {
	f.Eliminate(a)
	f.SolveUpper(a.Block(0, a.Rows, 0, a.Rows), a.Block(0, a.Rows, a.Rows, a.Columns), false)
}

// Cholesky factors the leading columns of a lower triangle, as many as a has. It leaves any values above the diagonal.
func (f *factorer) Cholesky(a ir.Matrices) {
	n, width := a.Rows, a.Columns
	// A square of a third of the side takes too little time to keep the other cores waiting.
	if width <= max(f.widestPanel(a.Type, n), f.widestPanel(a.Type, 3*width)/3) {
		top := a.RowRange(0, width)
		f.step(func(w ir.Workspace) error { return f.Engine.Cholesky(w, top) })
		// The rows below solve x*top' = b. Transposed, that is conj(top) times their transpose.
		top.Conjugated = a.Type.IsComplex()
		f.SolveLower(top, a.RowRange(width, n).Transposed(), false)
		return
	}
	m := middle(a.Type, width)
	f.Cholesky(a.Block(0, n, 0, m))
	rest := a.Block(m, n, m, width)
	f.multiply(ir.MatrixProduct{Dst: rest, Left: a.Block(m, n, 0, m), Right: a.Block(m, width, 0, m).Adjoint(), Subtracts: true, Lower: true})
	f.Cholesky(rest)
}

// Triangularize reflects a until it is upper triangular, and leaves any values below the diagonal. u starts as zeros, and gets the
// vectors of the reflectors as its columns: one for each element of the diagonal.
func (f *factorer) Triangularize(a, u ir.Matrices) {
	for k, width := int64(0), ir.PanelWidth(a.Type); k < u.Columns; k += width {
		next := min(k+width, u.Columns)
		vectors := u.Block(k, a.Rows, k, next)
		f.step(func(w ir.Workspace) error { return f.Engine.Reflect(w, a.Block(k, a.Rows, k, next), vectors) })
		f.reflect(vectors, a.Block(k, a.Rows, next, a.Columns), true)
	}
}

// Unreflect multiplies b by the product of the reflectors in u, which undoes them. Column k of u is zero above row k. If b is
// upper triangular, as the identity is, saying so saves half of the work.
func (f *factorer) Unreflect(u, b ir.Matrices, upper bool) {
	block := int64(wideBlock)
	if _, isDirect := f.Engine.(ir.Direct); isDirect {
		// A block's triangle is extra work, which only fewer launches repay. So it is kept to about an eighth of the rows.
		block = min(block, middle(u.Type, u.Rows/4+1))
	}
	for k := (u.Columns - 1) / block * block; k >= 0; k -= block {
		var left int64
		if upper {
			left = k
		}
		f.reflect(u.Block(k, u.Rows, k, min(k+block, u.Columns)), b.Block(k, b.Rows, left, b.Columns), false)
	}
}

// Tridiagonalize is the engine's step of that name, which takes a whole matrix.
func (f *factorer) Tridiagonalize(a, u, bands ir.Matrices) {
	f.step(func(w ir.Workspace) error { return f.Engine.Tridiagonalize(w, a, u, bands) })
}

// Diagonalize is the engine's step of that name.
func (f *factorer) Diagonalize(a, vectors, values ir.Matrices) {
	f.step(func(w ir.Workspace) error { return f.Engine.Diagonalize(w, a, vectors, values) })
}

// reflect applies several reflectors to b at once, from the first or from the last. Their product is I - u*inv(t)*u',
// where t has a unit diagonal, and above it the elements of u'*u.
func (f *factorer) reflect(u, b ir.Matrices, forwards bool) {
	if u.Empty() || b.Empty() {
		return
	}
	f.step(func(w ir.Workspace) error {
		count := u.Columns
		room, err := w.Scratch(u.Batch * count * (count + b.Columns) * int64(u.Type.Size()))
		if err != nil {
			return err
		}
		both := ir.DenseMatrices(room, u.Type, u.Batch, count, count+b.Columns)
		t, y := both.Block(0, count, 0, count), both.Block(0, count, count, both.Columns)
		f.multiply(ir.MatrixProduct{Dst: t, Left: u.Adjoint(), Right: u})
		f.multiply(ir.MatrixProduct{Dst: y, Left: u.Adjoint(), Right: b})
		if forwards {
			f.SolveLower(t, y, true)
		} else {
			f.SolveUpper(t, y, true)
		}
		f.subtract(b, u, y)
		return f.Err
	})
}
