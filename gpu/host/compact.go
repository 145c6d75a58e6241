package host

import (
	"bytes"

	"github.com/clrepl/clrepl/kernels/ir"
)

// Count implements ir.Compactor.
func (e *Engine) Count(mask *ir.Buffer, size int64) int64 { return countTrue(mask.Host[:size]) }

func countTrue(mask []uint8) int64 { return int64(bytes.Count(mask, []byte{1})) }

// Compact implements ir.Compactor.
func (e *Engine) Compact(w ir.Workspace, t ir.Type, dst, src, mask *ir.Buffer, size int64) error {
	tasks := ir.CeilDiv(size, taskSize)
	maskOf := func(task int64) []uint8 { return mask.Host[task*taskSize : min((task+1)*taskSize, size)] }
	starts := make([]int64, tasks+1)
	for task := range tasks {
		starts[task+1] = starts[task] + countTrue(maskOf(task))
	}
	keep, width := keepPicked[complex128], int64(t.Size())
	switch width {
	case 1:
		keep = keepPicked[uint8]
	case 4:
		keep = keepPicked[float32]
	case 8:
		keep = keepPicked[int64]
	}
	return e.parallel(tasks, w.Stop(), func(_ int, task int64) {
		part := dst.Host[starts[task]*width : starts[task+1]*width]
		if src == nil {
			keepPositions(ir.Elements[int64](part), task*taskSize, maskOf(task))
		} else {
			keep(part, src.Host[task*taskSize*width:], maskOf(task))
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
