// Package library is the built-ins that are written in Go and are no primitives: the elementwise ones, and those for
// lists, text, files, pictures and other effects. It has a file for each topic, and a package for each of the large ones.
// Package builtin says what a built-in is, and what it can reach.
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
func New(table *ops.Table, primitives []builtin.Builtin) *builtin.Library {
	return builtin.NewLibrary(slices.Concat(
		builtin.OnNumbers(elementwiseBuiltins(table)),
		derivativeBuiltins(),
		primitives,
		randomBuiltins(),
		containerBuiltins(),
		textBuiltins(),
		codeBuiltins(),
		fitting.Builtins(),
		kernelBuiltins(),
		ranks.Builtins(),
		files.Builtins(),
		pictures.Builtins(),
		controlBuiltins(),
	))
}
