package opencl

import (
	"github.com/clrepl/clrepl/kernels/clgen"
	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// sparseEach entries or rows fall to each work-item, so that several of its loads are under way at once.
	sparseEach = 7
	// matrixStretch of them repay a work-item's own search for where they begin.
	matrixStretch = 64
)

// MultiplySparse implements ir.Linear.
func (e *Engine) MultiplySparse(w ir.Workspace, p ir.SparseProduct) error {
	each := clgen.Define{Name: "EACH", Value: sparseEach}
	e.expectTiling("sparse_carries", p.Type, gpuGroup, []clgen.Define{each})
	name := "sparse_vector"
	if p.Width > 1 {
		name = "sparse_matrix"
	}
	sums, err := e.buildTiling(w, name, p.Type, gpuGroup, each)
	if err != nil {
		return err
	}
	carrying, err := e.buildTiling(w, "sparse_carries", p.Type, gpuGroup, each)
	if err != nil {
		return err
	}
	// With a vector a group takes a stretch of the merge path, and with a matrix a work-item takes one for a column.
	length, workEach := sums.group*sparseEach, sums.group*sparseEach
	if p.Width > 1 {
		length, workEach = matrixStretch, sums.group*matrixStretch
	}
	stretches := ir.CeilDiv(p.Entries+p.Rows, length)
	groups := stretches
	if p.Width > 1 {
		groups = ir.CeilDiv(stretches*p.Width, sums.group)
	}
	carries, err := w.Scratch(stretches * p.Width * int64(p.Type.Size()))
	if err != nil {
		return err
	}
	carryRows, err := w.Scratch(stretches * int64(ir.I64.Size()))
	if err != nil {
		return err
	}
	buffers := []*ir.Buffer{p.Dst, carries, carryRows, p.Starts, p.Indices, p.Values, p.Right}
	if err := e.enqueueTiles(w, sums, groups, workEach, buffers, p.Rows, p.Entries, p.Width, length); err != nil || stretches == 1 {
		return err
	}
	return e.enqueueTiles(w, carrying, ir.CeilDiv(stretches*p.Width, carrying.group), carrying.group, buffers[:3], stretches, p.Width)
}
