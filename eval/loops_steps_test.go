package eval_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu/graph"
)

// awkwardArrays are where the order of a sum, the sign of a zero or a special value can show.
func awkwardArrays() []string {
	return []string{
		"[-0, -0, -0, -0]", "f32([-0, -0, 0, -0])", "[0, -0, -0, 0]", "complex([-0, -0, -0, -0], [-0, -0, -0, -0])",
		"[1, nan, inf, -2]", "[inf, 1, -inf, 2]", "f32([-inf, 1, 3, 2])", "[1, 2, 3, 4] * 1e-200", "f32([1, 2, 3, 4] * 1e-30)",
		"f32(tile([3e38, 3e38, -3e38, -3e38], 9))", "f32([3e38, -3e38, 3e38, -3e38])", "f32([2e19, 2e19, -2e19, 1])", "c64([3e38i, 3e38i, -3e38i, -3e38i])",
		"tile([1.7e308, -1.7e308, 1.7e308, -1.7e308], 9)", "tile([1.7e308, 1.7e308, -1.7e308, -1.7e308], 9)", "[1.7e308, inf, -1.7e308, -1.7e308]",
		"i64([2^62, 2^62, 2^62, -7])", "[true, false, true, true]", "[1+2i, -1i, 3, nan]", "zeros(0)", "i64(zeros(0))", "3", "-0", "true", "2i",
	}
}

// awkwardOptions are good and bad values for a size, an axis or an option.
func awkwardOptions() []string {
	return strings.Fields(`0 1 -1 2 -3 7 0.5 nan inf -inf true false 1i 1+0i [1] [0,1] i64([1])[0] f32([1])[0] "a" 1e19`)
}

func callsOnArrays() (calls []string) {
	for _, name := range strings.Fields("sum prod mean var std rms norm min max argmin argmax any all count cumsum cumprod cummin cummax diff reverse trapz") {
		calls = append(calls, name+"(x)", name+"(x[x == x])", name+"(reshape(x, 2, -1), axis=0)", name+"(reshape(x, 2, -1), axis=1)",
			name+"(reshape(x, -1, 1), axis=1)")
	}
	return append(calls, "norm(x, 1)", "dot(x, x)", "x @ ones(len(x), dtype=dtype(x))", "reshape(x, -1, 2) @ x[:2]", "ones(2, 2, dtype=dtype(x)) @ reshape(x, 2, -1)",
		"outer(x, x)", "rotate(x, 1)", "concat(x, x)", "concat(x, -0)", "stack(x, x)", "triu(outer(x, x))", "transpose(x)", "expand_dims(x, 0)", "len(x)", "shape(x)", "full(2, x)",
		"mean(x, skipnan=true)", "var(reshape(x, 2, -1), axis=1, skipnan=true)", "max(x, skipnan=true, keepdims=true)", "norm(x, inf)", "shift(x, 1)", "upsample(x, 2)", "downsample(x, 3)",
		"tile(x, 2)", "repeat(x, 2)", `pad(x, 2, mode="reflect")`, "pad(x, 1)", "diag(x)", "trace(reshape(x, 2, -1))", "kron(x, x)", "cross(x[:3], x[1:4])", "polyval(x, 2)",
		"append(x, x)", "fftshift(x)", "find(x)", "allclose(x, x)", "round(x, 1)", "interp(x, [0, 1, 3], [5, 6, 8])", "searchsorted([0, 1, 3], x)", "zeros_like(x)",
		"sort(x)", "argsort(x)", "sort(reshape(x, 2, -1), axis=0)", "median(x)", "median(x, skipnan=true)", "median(x[x == x])", "quantile(reshape(x, 2, -1), [0, 0.3], axis=1)", "unique(x)", "isin(x, x[:2])",
		"histogram(x, 3)", "histogram(x, 2, 0, 2, weights=x)", "convolve(x, x)", "convolve(x, [1, 2])", "lfilter([1, 2], [1, 0.5], x)", "fft(x[:4]) + 0", "ifft(x[:4]) + 0", "det(reshape(x[:4], 2, 2)) + 0",
		"solve(reshape(x[:4], 2, 2), [1, 1])", "solve([[2, 0], [0, 4]], x[:2])", "inv(diag(x[:4]), check=false)", "cholesky(diag(x[:4]))", "cholesky(reshape(x[:4], 2, 2))",
		"list(eigh(diag(x[:4]))...)[0] + 0", "list(qr(reshape(x[:4], 2, 2))...)[1] + 0", "list(svd(reshape(x[:4], 2, 2))...)[1]", "reshape(x, 2, -1)[x[:2] == x[:2]]")
}

func callsWithOptions() []string {
	return []string{
		"var(v, ddof=k)", "std(m, axis=0, ddof=k)", "var(v[v > 1], ddof=k)", "norm(v, k)", "sum(m, axis=k)", "argmax(m, axis=k)", "sum(m, axis=0, keepdims=k)", "sum(v, keepdims=k)",
		"mean(v, skipnan=k)", "cumsum(m, axis=k)", "cumsum(v, axis=k)", "diff(m, axis=k)", "reverse(m, axis=k)", "rotate(v, k)", "rotate(v[:0], k)", "rotate(m, 1, axis=k)", "triu(m, k)", "tril(m, k)",
		"reshape(v, k)", "reshape(v, k, -1)", "reshape(v[:0], k, -1)", "transpose(m, k)", "expand_dims(v, k)", "concat(m, m, axis=k)", "concat(v, k)", "stack(v, v, axis=k)", "zeros(k)", "ones(2, k)",
		"zeros(2, dtype=k)", "full(k, 2)", "full(2, k)", "full(2, k, dtype=i64)", "eye(k)", "range(k)", "range(k, 4)", "range(0, 4, k)", "range(k, dtype=i64)", "shape(rand(k))", "shape(randn(k))",
		"randint(k, 3) < 3", "randint(0, k) >= 0", "shape(randint(0, 3, k))", "v[k]", "v[k:]", "v[:k]", "v[::k]", "m[k, k]", "v[[0, k]]", "[k, 1]", "i64(k)", "f32(k)", "bool(k)", "v * k", "i64(v) + k", "v ^ k", "where(k, v, 0)",
		"shift(v, k)", "shift(i64(v), 1, k)", "shift(v > 1, 1, k)", "upsample(v, k)", "downsample(v, k)", "tile(v, k)", "repeat(m, k, axis=1)", "pad(m, k)", "diag(v, k)", "diag(m, k)", "squeeze(m[:1], k)",
		"linspace(0, k, 3)", "linspace(0, 1, k)", "hann(k)", "fftfreq(k)", "round(v / 3, k)", "cov(v, v, ddof=k)", "trapz(v, dx=k)", "bincount(v, minlength=k)", "take_along_axis(v, [k])", "full_like(i64(v), k)",
		"sort(m, axis=k)", "quantile(v, k)", "median(m, axis=k)", "histogram(v, k)", "histogram(v, 2, k, 5)", "fft(m, axis=k)", "rfft(v[:2], k)[0]", "solve(m + eye(2), [k, 1], check=k)",
		"set(v, k, 1)", "set(v, 0, k)", "set(i64(v), 0, k)", "set(v > 2, 0, k)", "set(f32(v), [0, 1], k)", "set(v, v > 1, k)", "set(i64(v), v > 1, k)", "set(m, 0, k)",
		"increase(v, k, 1)", "increase(i64(v), 0, k)", "increase(v, [0, 0], k)", "increase(v > 2, 0, k)", "(v + 0).scale(k)", "i64(v).scale(k)", "i64(v).fill(k)", "f32(v).add_at([0, 0], k)",
	}
}

// A primitive has an array form and a loop form, and so has all that is composed of it. They must agree on results and on errors.
func TestCompiledBuiltinsGiveWhatTheirStepsGive(t *testing.T) {
	dev := openHost(t, 0)
	steps, compiled := newLoopRunner(t, dev, "off"), newLoopRunner(t, dev, "always")
	compare := func(setup, call string) {
		if want, got := steps(setup, call), compiled(setup, call); got != want {
			t.Errorf("%s; %s\n compiled: %s\n    steps: %s", setup, call, got, want)
		}
	}
	for _, x := range awkwardArrays() {
		for _, call := range callsOnArrays() {
			compare("x = "+x, call)
		}
	}
	for _, x := range append(awkwardArrays(), "[5, -6, 2^53, 1]", "[5, 2^53 + 2]", "f32([5, 2^24])", "f32([5, 2^24 + 2])", "[1, 2.5]", "[3, nan, 1]") {
		for _, call := range []string{"bit_and(x, 6)", "bit_xor(x[x == x], 1)", "shift_left(x, x != 1)", "idiv(7, x)", "bit_not(x)"} {
			compare("x = "+x, call)
		}
	}
	for _, k := range awkwardOptions() {
		for _, call := range callsWithOptions() {
			compare("k = "+k, call)
			compare("", regexp.MustCompile(`\bk\b`).ReplaceAllString(call, "("+k+")"))
		}
	}
}

// newLoopRunner gives a function that makes a call in a loop, and describes its result or its error.
func newLoopRunner(t *testing.T, dev *graph.Device, loops string) func(setup, call string) string {
	var output strings.Builder
	in, err := eval.New(eval.Options{OpenDevice: dev, Stdout: &output, Loops: loops})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(in.Close)
	const prelude = `v = [1, 2, 4, 8]; m = [[1, 2], [4, 8]]
fn set(a, at, x) { a[at] = x; return a }
fn increase(a, at, x) { a[at] += x; return a }
fn signs(x) = where(x == x, copysign(1, f64(x)), 0)
fn describe(r) { print(dtype(r), shape(r), r, signs(real(r)), signs(imag(r))) }`
	if err := in.Run(t.Context(), "prelude", prelude); err != nil {
		t.Fatal(err)
	}
	return func(setup, call string) string {
		output.Reset()
		script := fmt.Sprintf("%s\nfn run() { for i in range(3) { r = %s }; return r }\ndescribe(run())", setup, call)
		if err := in.Run(t.Context(), "loop", script); err != nil {
			return err.Error()
		}
		return strings.TrimSpace(output.String())
	}
}
