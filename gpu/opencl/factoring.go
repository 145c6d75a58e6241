package opencl

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/kernels/clgen"
	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// smallGroup spreads a few work-items over many compute units, and wastes few on a small matrix.
	smallGroup = 64
	// smallMatrix is the side up to which a work-item takes a whole matrix, which it finds in the cache.
	smallMatrix = 8
	// fewSides right-hand sides get a group each, which solves several panels in less time than their launches would take.
	fewSides = 256
	// reflectedRows share the work of finding a reflector, in each group of factor_tridiagonal.cl.
	reflectedRows = 4
	// finishedColumns are so few that one group takes a step of factor_tridiagonal.cl in less time than a launch.
	finishedColumns = 160
	// largestJacobi is the order beyond which one group's rotations take longer than the launches that merge two halves.
	largestJacobi = 52
	// dependentWork is how many elementwise operations take as long as one that waits for the last.
	dependentWork = 4
)

// factorKernel builds one of the kernels of linear/factor.cl.
func (e *Engine) factorKernel(w ir.Workspace, name string, t ir.Type, group int64, defines ...clgen.Define) (tiling, error) {
	return e.buildTiling(w, "factor_"+name, t, group, factorDefines(t, defines...)...)
}

func factorDefines(t ir.Type, own ...clgen.Define) []clgen.Define {
	return append(own, clgen.Define{Name: "WIDTH", Value: ir.PanelWidth(t)}, clgen.Define{Name: "DOUBLE", Value: flag(t.IsDouble())},
		clgen.Define{Name: "NEGLIGIBLE_EXPONENT", Value: int64(math.Ilogb(ir.Negligible(t)))})
}

// groupFor gives a large group only to a matrix that can keep it busy.
func groupFor(rows int64) int64 {
	if rows <= smallGroup/2 {
		return smallGroup
	}
	return gpuGroup
}

// Eliminate implements ir.Factoring.
func (e *Engine) Eliminate(w ir.Workspace, a ir.Matrices, column, width int64) error {
	if a.Rows <= smallMatrix && width == a.Rows {
		k, err := e.factorKernel(w, "eliminate", a.Type, smallGroup)
		if err != nil {
			return err
		}
		return e.enqueueTiles(w, k, ir.CeilDiv(a.Batch, k.group), k.group*a.Rows*a.Rows*a.Columns, []*ir.Buffer{a.Buffer},
			append(placement(a), a.Rows, a.Columns, a.Batch)...)
	}
	if column == 0 {
		e.expectTiling("factor_exchange", a.Type, smallGroup, factorDefines(a.Type))
	}
	if column == 0 && a.Rows > width {
		e.expectTiling("factor_substitute", a.Type, smallGroup, factorDefines(a.Type, smallSubstitution(width, a.Rows-width)))
	}
	panel, rows := a.Block(column, a.Rows, column, column+width), a.RowRange(column, a.Rows)
	moves, tops, err := e.choosePivots(w, panel, groupFor(a.Rows))
	if err != nil {
		return err
	}
	k, err := e.factorKernel(w, "exchange", a.Type, smallGroup)
	if err != nil {
		return err
	}
	// Every build comes before the first write, so that another engine can do the step if one fails.
	if panel.Rows > width {
		if _, err := e.substitution(w, a.Type, width, panel.Rows-width); err != nil {
			return err
		}
	}
	items := a.Batch * a.Columns
	err = e.enqueueTiles(w, k, ir.CeilDiv(items, k.group), k.group*width*dependentWork, []*ir.Buffer{a.Buffer, moves, tops},
		append(placement(rows), width, column, a.Columns, items)...)
	if err != nil || panel.Rows == width {
		return err
	}
	return e.Substitute(w, panel.RowRange(0, width).Transposed(), panel.RowRange(width, panel.Rows).Transposed(), false)
}

// choosePivots runs the rounds of factor_pivots.cl, and gives what the last one wrote.
func (e *Engine) choosePivots(w ir.Workspace, panel ir.Matrices, group int64) (moves, tops *ir.Buffer, err error) {
	const indexBytes = 4
	width := panel.Columns
	k, err := e.factorKernel(w, "pivots", panel.Type, group)
	if err != nil {
		return nil, nil, err
	}
	tops, err = w.Scratch(panel.Batch * width * width * int64(panel.Type.Size()))
	if err != nil {
		return nil, nil, err
	}
	slots, entrants := max(k.group, 2*ir.PanelWidth(panel.Type)), tops // the first round reads no entrants
	for count := panel.Rows; ; {
		groups := ir.CeilDiv(count, slots)
		winners, err := w.Scratch(panel.Batch * groups * (2*width + 1) * indexBytes)
		if err != nil {
			return nil, nil, err
		}
		err = e.enqueueTiles(w, k, panel.Batch*groups, slots*width*width, []*ir.Buffer{panel.Buffer, entrants, winners, tops},
			append(placement(panel), width, count, flag(entrants == tops), groups)...)
		if err != nil || groups == 1 {
			return winners, tops, err
		}
		count, entrants = groups*width, winners
	}
}

func (e *Engine) substitution(w ir.Workspace, t ir.Type, rows, columns int64) (tiling, error) {
	return e.factorKernel(w, "substitute", t, smallGroup, smallSubstitution(rows, columns))
}

// isSmallSubstitution holds for a small matrix with too few columns to fill a group. So the last panel of a large one needs no other kernel.
func isSmallSubstitution(rows, columns int64) bool {
	return rows <= smallMatrix && columns < smallGroup
}

func smallSubstitution(rows, columns int64) clgen.Define {
	return clgen.Define{Name: "SMALL", Value: flag(isSmallSubstitution(rows, columns))}
}

// LargestSubstituted implements ir.Factoring.
func (e *Engine) LargestSubstituted(b ir.Matrices) int64 {
	if b.Batch*b.Columns > fewSides {
		return ir.PanelWidth(b.Type)
	}
	return max(int64(e.target.Group), ir.PanelWidth(b.Type))
}

// Substitute implements ir.Factoring.
func (e *Engine) Substitute(w ir.Workspace, l, b ir.Matrices, unit bool) error {
	if l.Rows > ir.PanelWidth(l.Type) {
		k, err := e.factorKernel(w, "solve", l.Type, gpuGroup, clgen.Define{Name: "LONGEST", Value: int64(e.target.Group)})
		if err != nil {
			return err
		}
		return e.enqueueTiles(w, k, b.Batch*b.Columns, k.group*l.Rows*dependentWork, []*ir.Buffer{l.Buffer, b.Buffer},
			slices.Concat(placement(l), placement(b), []int64{l.Rows, b.Columns, flag(unit), flag(l.Conjugated)})...)
	}
	k, err := e.substitution(w, l.Type, l.Rows, b.Columns)
	if err != nil {
		return err
	}
	count := ir.CeilDiv(b.Columns, k.group) // of groups for each matrix, or of all work-items
	groups := b.Batch * count
	if isSmallSubstitution(l.Rows, b.Columns) {
		count = b.Batch * b.Columns
		groups = ir.CeilDiv(count, k.group)
	}
	return e.enqueueTiles(w, k, groups, k.group*l.Rows*l.Rows, []*ir.Buffer{l.Buffer, b.Buffer},
		slices.Concat(placement(l), placement(b), []int64{l.Rows, b.Columns, flag(unit), flag(l.Conjugated), count})...)
}

// Cholesky implements ir.Factoring.
func (e *Engine) Cholesky(w ir.Workspace, a ir.Matrices) error {
	group := int64(gpuGroup) // a smaller one pays only if many share a compute unit
	if a.Batch > e.device.cl.Units {
		group = groupFor(2 * a.Rows)
	}
	k, err := e.factorKernel(w, "cholesky", a.Type, group)
	if err != nil {
		return err
	}
	return e.enqueueTiles(w, k, a.Batch, k.group*a.Rows*dependentWork, []*ir.Buffer{a.Buffer}, append(placement(a), a.Rows)...)
}

// Reflect implements ir.Factoring.
func (e *Engine) Reflect(w ir.Workspace, a, u ir.Matrices) error {
	k, err := e.factorKernel(w, "reflect", a.Type, groupFor(a.Rows))
	if err != nil {
		return err
	}
	return e.enqueueTiles(w, k, a.Batch, a.Rows*a.Columns*ir.PanelWidth(a.Type)*dependentWork, []*ir.Buffer{a.Buffer, u.Buffer},
		slices.Concat(placement(a), placement(u), []int64{a.Rows, a.Columns})...)
}

// Tridiagonalize implements ir.Factoring.
func (e *Engine) Tridiagonalize(w ir.Workspace, a, u, bands ir.Matrices) error {
	build := func(finishes bool) (tiling, error) {
		return e.factorKernel(w, "tridiagonal", a.Type, gpuGroup, clgen.Define{Name: "ROWS", Value: reflectedRows}, clgen.Define{Name: "FINISHES", Value: flag(finishes)})
	}
	last, err := build(true)
	if err != nil {
		return err
	}
	n := a.Rows
	left := min(n, last.group, finishedColumns)
	var each tiling
	if left < n {
		each, err = build(false)
		if err != nil {
			return err
		}
	}
	products, err := w.Scratch(a.Batch * 2 * n * int64(a.Type.Size()))
	buffers := []*ir.Buffer{a.Buffer, u.Buffer, bands.Buffer, products}
	for step := int64(0); step < n-left && err == nil; step++ {
		groups := ir.CeilDiv(n-step-1, reflectedRows)
		err = e.enqueueTiles(w, each, a.Batch*groups, max(n-step, each.group)*reflectedRows*dependentWork, buffers, n, step, groups)
	}
	if err != nil {
		return err
	}
	return e.enqueueTiles(w, last, a.Batch, left*left*left*dependentWork, buffers, n, n-left)
}

// LargestDiagonalized implements ir.Factoring. A matrix and its eigenvectors lie in local memory.
func (e *Engine) LargestDiagonalized(t ir.Type) int64 {
	order, room := int64(largestJacobi), e.device.cl.LocalMemory
	if !e.device.cl.GPU {
		room /= 2 // Mesa 22 takes twice what a kernel declares
	}
	for order > 2 && (2*order+5)*order*int64(t.Size()) > room-4*order {
		order -= 2
	}
	return order
}

// Diagonalize implements ir.Factoring.
func (e *Engine) Diagonalize(w ir.Workspace, a, vectors, values ir.Matrices) error {
	const workPerCube = 64 // some eight sweeps
	order, group := e.LargestDiagonalized(a.Type), int64(gpuGroup)
	if a.Rows <= smallMatrix { // many of these share a compute unit
		order, group = smallMatrix, smallMatrix*smallMatrix/4
	}
	k, err := e.factorKernel(w, "jacobi", a.Type, group, clgen.Define{Name: "ORDER", Value: order},
		clgen.Define{Name: "SWEEPS", Value: ir.JacobiSweeps}, clgen.Define{Name: "SETTLED_EXPONENT", Value: int64(math.Ilogb(ir.Settled(a.Type)))})
	if err != nil {
		return err
	}
	return e.enqueueTiles(w, k, a.Batch, a.Rows*a.Rows*a.Rows*workPerCube, []*ir.Buffer{a.Buffer, vectors.Buffer, values.Buffer}, a.Rows)
}

// SolveSecular implements ir.Factoring.
func (e *Engine) SolveSecular(w ir.Workspace, s ir.Secular) error {
	const workPerPole = 64 // a few steps, with a division each
	k, err := e.factorKernel(w, "secular", s.Type, smallGroup,
		clgen.Define{Name: "STEPS", Value: ir.SecularSteps}, clgen.Define{Name: "SPACING_EXPONENT", Value: int64(math.Ilogb(ir.PoleSpacing(s.Type)))})
	if err != nil {
		return err
	}
	items := s.Rows * s.Length
	return e.enqueueTiles(w, k, ir.CeilDiv(items, k.group), k.group*s.Length*workPerPole, []*ir.Buffer{s.Origins, s.Offsets, s.Poles, s.Weights},
		s.Length, items, s.Roundings())
}
