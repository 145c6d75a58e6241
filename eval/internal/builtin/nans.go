package builtin

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/nantrap"
)

// This file describes the built-ins to the NaN trap.

// StepKind is for a call with so many numbers and arrays.
func (b *Builtin) StepKind(arguments int) nantrap.Kind {
	switch {
	case b.Op != nil && arguments == len(b.Op.Params):
		return nantrap.KindOf(b.Op)
	case b.IsElementwise(arguments):
		return nantrap.Elementwise
	}
	return nantrap.Whole
}

// ReadsOnlyShapes reports whether it looks at no element of its arguments.
func (b *Builtin) ReadsOnlyShapes() bool {
	return slices.Contains([]string{"len", "shape", "dtype", "zeros_like", "ones_like"}, b.Name)
}

// GivesNaNForMissing reports whether a NaN in the result of a call has come from outside the program, or marks a gap.
func (b *Builtin) GivesNaNForMissing(keywords []string) bool {
	return slices.Contains([]string{"Files", "Clusters", "Text, dates", "Lists, tables"}, b.Group) || slices.Contains(keywords, "window")
}
