package opencl

import (
	"cmp"

	"github.com/clrepl/clrepl/kernels/clgen"
	"github.com/clrepl/clrepl/kernels/ir"
)

func (e *Engine) compaction(w ir.Workspace) (*tiledProgram, error) {
	return e.buildTiled(w, tiledKey{name: "compact"}, clgen.TiledCompaction)
}

// CountTrue implements ir.Ordering.
func (e *Engine) CountTrue(w ir.Workspace, mask *ir.Buffer, size int64, counts []int64) error {
	p, err := e.compaction(w)
	if err != nil {
		return err
	}
	data := ir.Bytes(counts)
	scratch, err := w.Scratch(int64(len(data)))
	if err != nil {
		return err
	}
	if err := p.launch("count_true", int64(len(counts)), p.Group, p.Tile, bufferArgument(scratch), bufferArgument(mask), size); err != nil {
		return err
	}
	return e.Read(scratch, 0, data)
}

// Compact implements ir.Ordering.
func (e *Engine) Compact(w ir.Workspace, c ir.Compaction) error {
	p, err := e.compaction(w)
	if err != nil {
		return err
	}
	data := ir.Bytes(c.Starts)
	starts, err := w.Scratch(int64(len(data)))
	if err != nil {
		return err
	}
	if err := e.Write(starts, 0, data); err != nil {
		return err
	}
	return p.launch("compact", int64(len(c.Starts)-1), p.Group, p.Tile*scanWork, bufferArgument(c.Dst), bufferArgument(cmp.Or(c.Src, c.Mask)),
		bufferArgument(c.Mask), bufferArgument(starts), c.Size, flag(c.Src != nil)*int64(c.Type.Size()))
}
