package opencl

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/clgen"
	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// productSide by productSide work-items with 64 sums each use each loaded number 128 times.
	productSide = 16
	// productDepth terms are fetched at a time, which is what the registers have room for.
	productDepth = 8
	// A small tile has little work to hide a fetch behind, and a processor saves all its sums at each barrier.
	// So both take deepProductBytes of each row at a time.
	deepProductBytes = 128
	// narrowProduct is the side up to which small tiles are faster than large ones that are mostly empty.
	narrowProduct = 48
	// productsPerOperation take as long as one elementwise operation, since they stay in registers.
	productsPerOperation = 16
	// matrixUnitsFrom is the compute capability from which NVIDIA has the instruction that product_mma.cl uses.
	matrixUnitsFrom = 9
)

// Multiply implements ir.Linear.
func (e *Engine) Multiply(w ir.Workspace, p ir.MatrixProduct) error {
	choose := e.productTiling
	if p.Dst.Type.IsDouble() && e.device.cl.ComputeCapability >= matrixUnitsFrom && e.target.Group == gpuGroup {
		choose = e.matrixUnitTiling
	}
	k, tile, err := choose(w, &p, clgen.Define{Name: "LEFT_ALONG", Value: flag(p.Left.ByRows())}, clgen.Define{Name: "RIGHT_ALONG", Value: flag(!p.Right.ByRows())})
	if err != nil {
		return err
	}
	parts := realsIn(p.Dst.Type)
	return e.enqueueSums(w, k, productTiles(&p, tile), parts*p.Run, tile*tile/productsPerOperation, []*ir.Buffer{p.Dst.Buffer, p.Left.Buffer, p.Right.Buffer},
		slices.Concat([]int64{p.Dst.Rows, parts * p.Left.Columns, parts * p.Dst.Columns, parts * p.Run, flag(p.Subtracts), flag(p.Lower)},
			placement(p.Dst), placement(p.Left), placement(p.Right), []int64{flag(p.Left.Conjugated), flag(p.Right.Conjugated)})...)
}

func realsIn(t ir.Type) int64 { return int64(t.Size() / t.Real().Size()) }

func productTiles(p *ir.MatrixProduct, tile int64) int64 {
	return p.Dst.Batch * ir.CeilDiv(p.Dst.Rows, tile) * ir.CeilDiv(realsIn(p.Dst.Type)*p.Dst.Columns, tile)
}

// productTiling builds product_fma.cl, and gives the side of its tiles.
func (e *Engine) productTiling(w ir.Workspace, p *ir.MatrixProduct, defines ...clgen.Define) (tiling, int64, error) {
	t := p.Dst.Type
	size := int64(t.Real().Size())
	side, quads, depth := int64(productSide), int64(2), int64(productDepth)
	if min(p.Dst.Rows, realsIn(t)*p.Dst.Columns) <= narrowProduct || (e.device.cl.GPU && productTiles(p, side*quads*4) < e.device.cl.Units) {
		side, quads = side/2, 1
	}
	if side < productSide || !e.target.GPU {
		depth = deepProductBytes / size
	}
	for depth > 2 && 2*2*depth*(side*quads+1)*4*size > e.device.cl.LocalMemory { // two stages of both operands
		depth /= 2
	}
	width, tall := int64(1), int64(1)
	if t == ir.F32 && depth >= productDepth && inVectors(&p.Left) && inVectors(&p.Right) && p.Run%4 == 0 {
		// NVIDIA's work-items have registers for twice the sums, and then read local memory less often.
		width, tall = 4, 1+flag(side == productSide && e.device.cl.ComputeCapability > 0 && e.target.Group == gpuGroup)
	}
	k, err := e.buildTiling(w, "product_fma", t, side*side, append(defines, clgen.Define{Name: "QUADS", Value: quads},
		clgen.Define{Name: "DEPTH", Value: depth}, clgen.Define{Name: "WIDTH", Value: width}, clgen.Define{Name: "TALL", Value: tall})...)
	k.group /= tall
	return k, k.side * quads * 4, err
}

// inVectors reports whether the rows of the matrices, or else their columns, are made of aligned vectors of four.
func inVectors(m *ir.Matrices) bool {
	length, along, across := m.Columns, m.ColumnStride, m.RowStride
	if !m.ByRows() {
		length, along, across = m.Rows, m.RowStride, m.ColumnStride
	}
	return along == 1 && (length|across|m.Offset|m.Step)%4 == 0
}

// matrixUnitTiling builds product_mma.cl, with the largest tiles that are mostly full and keep every compute unit busy.
// One large tile fills a compute unit, which then stands idle while the tile's sums are read and written, so it must be deep.
func (e *Engine) matrixUnitTiling(w ir.Workspace, p *ir.MatrixProduct, defines ...clgen.Define) (tiling, int64, error) {
	tile, parts := int64(128), realsIn(p.Dst.Type)
	for tile > 32 && (min(p.Dst.Rows, parts*p.Dst.Columns) <= tile/2 || productTiles(p, tile) < 2*e.device.cl.Units || (tile == 128 && parts*p.Run < 4*tile)) {
		tile /= 2
	}
	k, err := e.buildTiling(w, "product_mma", p.Dst.Type, gpuGroup, append(defines, clgen.Define{Name: "TILE", Value: tile})...)
	return k, tile, err
}
