package opencl

import (
	"math/bits"

	"github.com/clrepl/clrepl/kernels/clgen"
	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// fourierTileBytes makes the neighbouring columns of a pass one transaction of a GPU's memory.
	fourierTileBytes = 32 << 10
	// fourierEach elements of a tile go to one work-item.
	fourierEach = 16
	// fourierWork is what a pass does to one element, in elementwise operations.
	fourierWork = 16
	// widestMixed bounds the columns of a tile of fft_mixed.cl, which keeps three longs for each.
	widestMixed = 128
)

// FFT implements ir.Linear.
func (e *Engine) FFT(w ir.Workspace, t ir.Transform) error {
	passes, err := t.Passes(w)
	if err != nil {
		return err
	}
	run := e.mixedPasses
	if t.Length&(t.Length-1) == 0 {
		run = e.binaryPasses
	}
	for {
		if err := run(w, t.Type, passes, t.Batch*t.Length, flag(t.Inverse)); !e.expectLessLocalMemory(err) {
			return err
		}
	}
}

// fourierTile is the elements of a tile, given the local memory that its kernel needs for other things.
func (e *Engine) fourierTile(t ir.Type, otherBytes int64) int64 {
	size := int64(t.Size())
	tile := fourierTileBytes / size
	for tile > ir.MaxRadix && tile*size+otherBytes > e.localMemory {
		tile /= 2
	}
	return tile
}

func log2(powerOfTwo int64) int64 { return int64(bits.TrailingZeros64(uint64(powerOfTwo))) }

func (e *Engine) binaryPasses(w ir.Workspace, t ir.Type, passes []ir.FFTPass, elements, backward int64) error {
	tile := e.fourierTile(t, fourierTileBytes/fourierEach+ir.MaxRadix*int64(t.Size()))
	k, err := e.buildTiling(w, "fft_binary", t, tile/fourierEach, clgen.Define{Name: "TILE_BITS", Value: log2(tile)})
	if err != nil {
		return err
	}
	for _, p := range passes {
		err := e.enqueueTiles(w, k, ir.CeilDiv(elements, tile), tile*fourierWork, []*ir.Buffer{p.Dst, p.Src},
			elements/p.Radix, log2(p.Length), log2(p.Done), log2(p.Radix), backward, flag(p.Real), flag(p.Half))
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *Engine) mixedPasses(w ir.Workspace, t ir.Type, passes []ir.FFTPass, elements, backward int64) error {
	tile := e.fourierTile(t, ir.MaxRadix*(2*int64(t.Size())+1)+widestMixed*3*8)
	k, err := e.buildTiling(w, "fft_mixed", t, gpuGroup, clgen.Define{Name: "TILE", Value: tile}, clgen.Define{Name: "WIDEST", Value: widestMixed})
	if err != nil {
		return err
	}
	for _, p := range passes {
		var levels int64
		for i, size := range p.Levels() {
			levels |= size << (8 * i)
		}
		columns, width := elements/p.Radix, min(floorPowerOfTwo(tile/p.Radix), widestMixed)
		err := e.enqueueTiles(w, k, ir.CeilDiv(columns, width), width*p.Radix*fourierWork, []*ir.Buffer{p.Dst, p.Src},
			columns, p.Length, p.Done, p.Radix, levels, log2(width), backward, flag(p.Real), flag(p.Half))
		if err != nil {
			return err
		}
	}
	return nil
}
