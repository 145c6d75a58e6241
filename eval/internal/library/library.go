// Package library is the built-in functions, with a file for each topic, and a package for each of the large
// ones. Package builtin says what a built-in is, and what it can reach.
package library

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/library/files"
	"github.com/clrepl/clrepl/eval/internal/library/fitting"
	"github.com/clrepl/clrepl/eval/internal/library/pictures"
	"github.com/clrepl/clrepl/eval/internal/library/ranks"
	"github.com/clrepl/clrepl/kernels/ops"
)

// New gathers the built-ins. A new topic is a file with one function like these, and a line here.
func New(table *ops.Table) *builtin.Library {
	return builtin.NewLibrary(slices.Concat(
		builtin.OnNumbers(elementwiseBuiltins(table), conversionBuiltins(), reductionBuiltins(), statisticsBuiltins(), histogramBuiltins()),
		builtin.OnNumbers(groupingBuiltins(), makingBuiltins()),
		randomBuiltins(),
		shapeBuiltins(),
		structureBuiltins(),
		axisBuiltins(),
		containerBuiltins(),
		textBuiltins(),
		builtin.OnNumbers(interpolationBuiltins(), orderingBuiltins(), signalBuiltins(), matrixBuiltins(), factorBuiltins()),
		derivativeBuiltins(),
		fitting.Builtins(),
		kernelBuiltins(),
		ranks.Builtins(),
		files.Builtins(),
		pictures.Builtins(),
		controlBuiltins(),
	))
}
