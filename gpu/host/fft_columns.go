package host

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/simd"
)

// columnTransform transforms each column of a tile in place, by decimation in frequency.
type columnTransform struct {
	levels []butterflyLevel
	rows   []int // where each result is left
}

type butterflyLevel struct {
	size  int
	turns []complex128 // size-1 for each butterfly
}

func newColumnTransform(pass ir.FFTPass) columnTransform {
	c, length := columnTransform{rows: make([]int, 1, pass.Radix)}, pass.Radix
	for _, size := range pass.Levels() {
		level, gap := butterflyLevel{int(size), make([]complex128, 0, length)}, length/size
		for butterfly := range gap {
			for result := int64(1); result < size; result++ {
				level.turns = append(level.turns, unitRoot(butterfly*result, length))
			}
		}
		earlier := c.rows
		for result := int64(1); result < size; result++ {
			for _, row := range earlier {
				c.rows = append(c.rows, row+int(result*gap))
			}
		}
		c.levels, length = append(c.levels, level), gap
	}
	return c
}

func transformColumns(tile []complex128, width int, levels []butterflyLevel) {
	size, turns := levels[0].size, levels[0].turns
	gap := len(tile) / size
	for start := 0; start < gap; start, turns = start+width, turns[size-1:] {
		simd.Butterflies(tile[start:], width, gap, turns[:size-1])
	}
	for start := 0; start < len(tile) && len(levels) > 1; start += gap {
		transformColumns(tile[start:][:gap], width, levels[1:])
	}
}
