package eval_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu/graph"
)

// A loop that carries tangents must have the derivatives, and the errors, that recording its steps gives.
func TestCompiledLoopsHaveTheDerivativesOfTheirSteps(t *testing.T) {
	dev := openHost(t, 0)
	bodies := []string{
		"s = s * b[0] + sin(s) * b[1]", "v = v * b[0] + roll(v, 1) * s", "v[i % 3] = v[i % 3 - 1] * b[i % 3]", "s += sum(v * v) * b[2]; v = v / norm(v)",
		"if s > 0.6 { s *= b[0] } else { s += b[1] }", "s = mean(v) + var(v * b) + v @ b", "v = cumsum(v * b) / 3", "v[v > 0.5] *= b[1]; s += sum(v[v < 0.5])",
		"s += max(v); v = v * 0 + s / 4", "s = median(v * b) + s / 2", "v = solve(eye(3) + outer(b, v), v)", "s += sqrt(v[0] * 0)", "s += real(b[0] * 1i * s)",
		"s = s * stop_gradient(s) + b[0]", "s += sum(i64([1, 2]) * round(b[0] * 3)) * b[1]", "s += sum(i64([1, 2]) * whole)", "s += v[i64(b[0] * 4)] * b[1]", "s += v[i + 1]",
		"for x in b { s = s * x + 0.1 }", "while s < 2 { s += b[0] * s }; s -= 1.5", "v = interp(v, [0, 0.4, 1], b)", "v = f32(v * b) + 0.1", "s += rand() * b[0]", "s += b[::-1][0] * p.rate",
		"s += lgamma(b[0] + s)", "p.rate *= b[0]; s += p.rate", "v, s = where(v > 0.3, v * b, -v), polyval(v, s) / 2",
	}
	for _, op := range dev.Table().Ops() {
		if !op.Operator {
			bodies = append(bodies, fmt.Sprintf("v = 0.4 + 0.1 * tanh(%s(%s) * 1)", op.Name, strings.Join([]string{"v", "b", "s"}[:len(op.Params)], ", ")))
		}
	}
	compiled := 0
	for _, body := range bodies {
		script := `seed(1)
fn f(b) { s = b[1]; v = b * 0.9; whole = b[0] * 4; p = table(rate=b[2]); for i in range(5) { ` + body + ` }; return concat(v, s) }
result = reshape(f64(jacobian(f)([0.25, 0.5, 0.75])), -1)`
		want, steps, wantErr := jacobianIn(t, dev, "off", script)
		got, launches, err := jacobianIn(t, dev, "always", script)
		isClose := func(x, y float64) bool {
			return x == y || math.Abs(x-y) < 1e-6*(math.Abs(y)+1e-3) || (math.IsNaN(x) && math.IsNaN(y))
		}
		if fmt.Sprint(err) != fmt.Sprint(wantErr) || !slices.EqualFunc(got, want, isClose) {
			t.Errorf("%s\ngot  %v %v\nwant %v %v", body, got, err, want, wantErr)
		}
		if launches != steps {
			compiled++
		}
	}
	if compiled < len(bodies)/2 {
		t.Errorf("only %d of %d loops were compiled", compiled, len(bodies))
	}
}

func jacobianIn(t *testing.T, dev *graph.Device, loops, script string) (elements []float64, launches int64, err error) {
	in, err := eval.New(eval.Options{OpenDevice: dev, Loops: loops})
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	before := dev.Stats().Launches
	err = in.Run(t.Context(), "loop", script)
	if err := in.Workspace().Audit(); err != nil {
		t.Errorf("%v\n%s", err, script)
	}
	if err == nil {
		elements, _, err = eval.Get[float64](in, "result")
	}
	return elements, dev.Stats().Launches - before, err
}
