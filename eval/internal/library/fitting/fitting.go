// Package fitting is the built-ins fit and minimize. They compute derivatives on the device, and package optimize
// chooses their steps from a few numbers on the host.
package fitting

import (
	"github.com/clrepl/clrepl/eval/internal/builtin"
)

// Builtins lists the package's rows of the library.
func Builtins() []builtin.Builtin {
	return builtin.InGroup("Gradients, fitting", []builtin.Builtin{{
		Name: "fit", Params: "model, x, y, start, *, sigma?, lower?, upper?, absolute_sigma = false", Run: fit,
		Help:    "the b that brings model(x, b) closest to y in squares; gives a table of values, errors, covariance, rss and converged",
		Example: "fn line(x, b) = b[0] * x + b[1]; fit(line, [0, 1, 2, 3], [1, 3, 4, 8], [0, 0]).values",
	}, {
		Name: "minimize", Params: "f, start, *, lower?, upper?, iterations = 15000, tolerance = 0", Run: minimize,
		Help:    "a local minimum of f between lower and upper, by L-BFGS, to rounding or until the gradient is no longer than tolerance; gives a table of values, minimum and converged",
		Example: "fn bowl(p) = sum((p - [1, 2])^2) + 5; minimize(bowl, [0, 0]).values",
	}})
}
