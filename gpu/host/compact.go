package host

import (
	"bytes"

	"github.com/clrepl/clrepl/kernels/ir"
)

// partsInTask of a mask are worth handing to another core.
const partsInTask = 1 << 15 / ir.MaskPart

// CountTrue implements ir.Ordering.
func (e *Engine) CountTrue(w ir.Workspace, mask *ir.Buffer, size int64, counts []int64) error {
	const each = 16 * partsInTask // counting is that much faster than other work
	parts := int64(len(counts))
	return e.parallel(ir.CeilDiv(parts, each), w.Stop(), func(_ int, task int64) {
		for part := task * each; part < min((task+1)*each, parts); part++ {
			counts[part] = int64(bytes.Count(mask.Host[part*ir.MaskPart:min((part+1)*ir.MaskPart, size)], []byte{1}))
		}
	})
}

// Compact implements ir.Ordering.
func (e *Engine) Compact(w ir.Workspace, c ir.Compaction) error {
	keep, width := keepPicked[complex128], int64(c.Type.Size())
	switch width {
	case 1:
		keep = keepPicked[uint8]
	case 4:
		keep = keepPicked[float32]
	case 8:
		keep = keepPicked[int64]
	}
	parts := int64(len(c.Starts) - 1)
	return e.parallel(ir.CeilDiv(parts, partsInTask), w.Stop(), func(_ int, task int64) {
		first, end := task*partsInTask, min((task+1)*partsInTask, parts)
		dst, from := c.Dst.Host[c.Starts[first]*width:c.Starts[end]*width], first*ir.MaskPart
		if c.Src == nil {
			keepPositions(ir.Elements[int64](dst), from, c.Mask.Host[from:])
		} else {
			keep(dst, c.Src.Host[from*width:], c.Mask.Host[from:])
		}
	})
}

// keepPicked writes every element, and moves on only past one that is picked. So it has no branch to mispredict.
func keepPicked[T ir.Element](dst, src []byte, mask []uint8) {
	to, from := ir.Elements[T](dst), ir.Elements[T](src)
	for i, at := 0, 0; at < len(to); i++ {
		to[at] = from[i]
		at += int(mask[i])
	}
}

func keepPositions(dst []int64, first int64, mask []uint8) {
	for i, at := 0, 0; at < len(dst); i++ {
		dst[at] = first + int64(i)
		at += int(mask[i])
	}
}
