package ops

import (
	"slices"
	"strings"
)

func rows() []Op {
	return slices.Concat(
		group("Arithmetic", arithmeticRows()),
		group("Roots, logs", rootAndLogRows()),
		group("Angles", angleRows()),
		group("Angles", inverseAngleRows()),
		group("Rounding, special", specialRows()),
		group("Complex", complexRows()),
		group("Selection", selectionRows()),
		operatorRows(),
		group("Integers", integerRows()),
	)
}

// group puts rows under a heading. A row that names no parameters has the one, x.
func group(heading string, ops []Op) []Op {
	x := names("x")
	for i := range ops {
		ops[i].Group = heading
		if ops[i].Params == nil {
			ops[i].Params = x
		}
	}
	return ops
}

func names(list string) []string { return strings.Fields(list) }
