package opencl

import (
	"github.com/clrepl/clrepl/gpu/internal/cl"
	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/kernels"
)

// transposeTile makes a row of a tile one transaction of a GPU's memory, in 17 KiB at most.
const transposeTile = 32

// tiling is a kernel of kernels.Linear whose groups each make one tile of the result.
type tiling struct {
	kernel *cl.Kernel
	group  int64
}

// buildTiling builds the kernel for the largest group, a power of two, that is no more than wanted
// and that the kernel can then run with.
func (e *Engine) buildTiling(w ir.Workspace, name string, t ir.Type, wanted int64, defines func(group int64) []kernels.Define) (tiling, error) {
	for group := min(wanted, int64(e.target.Group)); ; {
		source := kernels.Linear(name, t, append(defines(group), kernels.Define{Name: "GROUP", Value: group})...)
		kernel, err := e.builder.start(source).kernel("linear", w.Stop())
		if err != nil || kernel.MaxGroup >= group {
			return tiling{kernel, group}, err
		}
		group = floorPowerOfTwo(kernel.MaxGroup)
	}
}

// enqueueTiles queues a group for each tile, in pieces between which a stop is heard.
func (e *Engine) enqueueTiles(w ir.Workspace, k tiling, tiles, workEach int64, buffers []*ir.Buffer, numbers ...int64) error {
	args := make([]uint64, 1, 1+len(buffers)+len(numbers))
	for _, buffer := range buffers {
		args = append(args, uint64(buffer.Handle))
	}
	for _, number := range numbers {
		args = append(args, uint64(number))
	}
	piece := min(max(e.throttle.budget/workEach, e.device.cl.Units, 1), maxGroups)
	for first := int64(0); first < tiles; first += piece {
		groups := min(piece, tiles-first)
		args[0] = uint64(first)
		launch := call{kernel: k.kernel, groups: [2]int64{groups, 1}, local: [2]int64{k.group, 1}, work: groups * workEach, args: args}
		if err := e.enqueue(launch, w.Stop()); err != nil {
			return err
		}
	}
	return nil
}

// Transpose implements ir.Linear.
func (e *Engine) Transpose(w ir.Workspace, t ir.Type, dst, src *ir.Buffer, batch, rows, columns int64) error {
	if t.Size() == ir.I64.Size() {
		t = ir.I64 // only the size matters, so these types share a kernel
	}
	tile := int64(transposeTile)
	for tile > 1 && tile*(tile+1)*int64(t.Size()) > e.device.cl.LocalMemory {
		tile /= 2
	}
	k, err := e.buildTiling(w, "transpose", t, tile*tile, func(int64) []kernels.Define {
		return []kernels.Define{{Name: "TILE", Value: tile}}
	})
	if err != nil {
		return err
	}
	tiles := batch * ir.CeilDiv(rows, tile) * ir.CeilDiv(columns, tile)
	return e.enqueueTiles(w, k, tiles, 2*tile*tile, []*ir.Buffer{dst, src}, rows, columns)
}
