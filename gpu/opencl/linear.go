package opencl

import (
	"errors"
	"math"

	"github.com/clrepl/clrepl/gpu/opencl/cl"
	"github.com/clrepl/clrepl/kernels/clgen"
	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// transposeTile makes a row of a tile one transaction of a GPU's memory, in 17 KiB at most.
	transposeTile = 32

	// convolvedEach results share each load of a tap.
	convolvedEach = 8

	// One launch adds at most so many terms to a sum, so that no group runs for long. A processor
	// gets far fewer, as Mesa's llvmpipe silently ends a work-item's loops after 65535 rounds in all.
	gpuTerms, cpuTerms = 1 << 14, 1 << 9
)

// tiling is a kernel of clgen.Linear whose groups each make one tile of the result.
type tiling struct {
	kernel      *cl.Kernel
	group, side int64 // side squared is group
}

// tilingKey finds a kernel without writing its source again, which takes longer than a launch.
type tilingKey struct {
	name   string
	typ    ir.Type
	wanted int64
	values [16]int64 // of its defines
}

func keyOfTiling(name string, t ir.Type, wanted int64, defines []clgen.Define) tilingKey {
	key := tilingKey{name: name, typ: t, wanted: wanted}
	for i, define := range defines {
		key.values[i] = define.Value
	}
	return key
}

// startTiling begins the build for the largest square group within the limit, and gives that group's side.
func (e *Engine) startTiling(name string, t ir.Type, limit int64, defines []clgen.Define) (*build, int64) {
	limit = min(limit, gpuGroup, e.device.cl.MaxGroup)
	if e.target.GPU {
		limit = min(limit, int64(e.target.Group))
	}
	side := floorPowerOfTwo(int64(math.Sqrt(float64(limit))))
	return e.builder.start(clgen.Linear(name, t, append(defines, clgen.Define{Name: "GROUP", Value: side * side}, clgen.Define{Name: "SIDE", Value: side})...)), side
}

// expectTiling lets a build that will soon be needed overlap others. NVIDIA's compiler has two stages, which then work side by side.
func (e *Engine) expectTiling(name string, t ir.Type, wanted int64, defines []clgen.Define) {
	if _, known := e.tilings[keyOfTiling(name, t, wanted, defines)]; !known && e.device.cl.IsNVIDIA() {
		built, _ := e.startTiling(name, t, wanted, defines)
		built.hurry()
	}
}

// buildTiling builds the kernel for the largest square group that it can then run with, starting
// from the size wanted, a power of two.
func (e *Engine) buildTiling(w ir.Workspace, name string, t ir.Type, wanted int64, defines ...clgen.Define) (tiling, error) {
	key := keyOfTiling(name, t, wanted, defines)
	if k, known := e.tilings[key]; known {
		return k, nil
	}
	for limit := wanted; ; {
		built, side := e.startTiling(name, t, limit, defines)
		group := side * side
		kernel, err := built.kernel("linear", w.Stop())
		if errors.Is(err, cl.ErrLocalMemory) && group > 1 {
			limit = group / 4
			continue
		}
		if err != nil {
			return tiling{}, err
		}
		if kernel.MaxGroup >= group {
			e.tilings[key] = tiling{kernel, group, side}
			return e.tilings[key], nil
		}
		limit = kernel.MaxGroup
	}
}

// enqueueTiles queues a group for each tile.
func (e *Engine) enqueueTiles(w ir.Workspace, k tiling, tiles, workEach int64, buffers []*ir.Buffer, numbers ...int64) error {
	var args []int64
	for _, buffer := range buffers {
		args = append(args, bufferArgument(buffer))
	}
	for i, number := range numbers {
		if err := k.kernel.SetNumber(1+len(buffers)+i, number); err != nil {
			return err
		}
	}
	return e.enqueue(call{k.kernel, tiles, k.group, workEach, args}, w.Stop())
}

// enqueueSums queues tiles of sums, a range of their terms at a time.
func (e *Engine) enqueueSums(w ir.Workspace, k tiling, tiles, terms, workPerTerm int64, buffers []*ir.Buffer, numbers ...int64) error {
	step := int64(cpuTerms)
	if e.device.cl.GPU {
		step = gpuTerms
	}
	for done := int64(0); done < terms; done += step {
		until := min(done+step, terms)
		if err := e.enqueueTiles(w, k, tiles, (until-done)*workPerTerm, buffers, append([]int64{done, until}, numbers...)...); err != nil {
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
	k, err := e.buildTiling(w, "transpose", t, tile*tile, clgen.Define{Name: "TILE", Value: tile})
	if err != nil {
		return err
	}
	tiles := batch * ir.CeilDiv(rows, tile) * ir.CeilDiv(columns, tile)
	return e.enqueueTiles(w, k, tiles, 2*tile*tile, []*ir.Buffer{dst, src}, rows, columns)
}

// placement is the arguments for a kernel's MATRICES.
func placement(m ir.Matrices) []int64 { return []int64{m.Offset, m.Step, m.RowStride, m.ColumnStride} }

func flag(on bool) int64 {
	if on {
		return 1
	}
	return 0
}

// Recur implements ir.Linear.
func (e *Engine) Recur(w ir.Workspace, t ir.Type, values, weights *ir.Buffer, length, lines, order int64) error {
	k, err := e.factorKernel(w, "recur", t, smallGroup)
	if err != nil {
		return err
	}
	return e.enqueueSums(w, k, ir.CeilDiv(lines, k.group), length-order, k.group*order*dependentWork, []*ir.Buffer{values, weights}, lines, order)
}

// Convolve implements ir.Linear.
func (e *Engine) Convolve(w ir.Workspace, t ir.Type, dst, signal, filter *ir.Buffer, c ir.Convolution) error {
	k, err := e.buildTiling(w, "convolve", t, gpuGroup, clgen.Define{Name: "EACH", Value: convolvedEach})
	if err != nil {
		return err
	}
	tile := k.group * convolvedEach
	return e.enqueueSums(w, k, ir.CeilDiv(c.Count, tile), c.Taps, tile, []*ir.Buffer{dst, signal, filter}, c.Length, c.First, c.Count)
}
