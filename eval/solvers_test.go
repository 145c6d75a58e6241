package eval_test

import (
	"fmt"
	"testing"
)

// A solver that ran step by step would launch some kernels for each call of its function.
func TestASolverIsCompiledWithEachFunctionAtOnce(t *testing.T) {
	dev := openHost(t, 0)
	for _, call := range []string{
		"solve_ivp(fn(t, y) = [y[1], -x * y[0]], [0, 100], [1, 0]).y[-1, 0]",
		"solve_ivp(decay, [0, 1], [x, 1], max_step=1e-3, until=fn(t, y) = y[0]).y[-1, 0]",
		"solve_ivp(fn(t, y) = -1e6 * x * (y - sin(t)), [0, 100], [1, 0]).y[-1, 0]",
		"quad(fn(t) = sin(900 * x * t) / t, -1, 1)",
		"dblquad(fn(s, t) = sqrt(s + x * t), 0, 1, 0, 1)",
	} {
		script := "fn decay(t, y) = -y\n"
		const functions = 26 // more than one loop may be lowered for
		for range functions {
			script += fmt.Sprintf("fn f(x) = %s; result = [f(1)]\n", call)
		}
		if _, launches, err := jacobianIn(t, dev, "auto", script); err != nil || launches > 100*functions {
			t.Errorf("%s took %d launches and gave %v", call, launches, err)
		}
	}
}
