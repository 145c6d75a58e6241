package eval_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/scripttest"
	"github.com/clrepl/clrepl/kernels/ir"
)

// grammar gives the choices for each capital letter. Those before " || " are the ones that end the expansion.
type grammar map[string]string

func (g grammar) expand(random *rand.Rand, text string, depth int) string {
	return regexp.MustCompile(`\b[A-Z]\b`).ReplaceAllStringFunc(text, func(hole string) string {
		leaves, _, _ := strings.Cut(g[hole], " || ")
		choices := strings.Split(strings.Replace(g[hole], " || ", " | ", 1), " | ")
		if depth <= 0 {
			choices = strings.Split(leaves, " | ")
		}
		return g.expand(random, choices[random.IntN(len(choices))], depth-1)
	})
}

// loopGrammar has statements on the numbers s and r, the vectors a and b, the matrices m and w, and the complex vector z.
// Their values stay near 1, and a branch never depends on a tie.
func loopGrammar() grammar {
	return grammar{
		"I": "0 | 1 | 2 | 3 | 4 | 5 | t % 6 | (t + 2) % 6 | -1",
		"K": "0 | 1 | 2 | t % 4",
		"C": "t % 2 == 0 | t > 2 | t != 3 | s > 0.3137 | a[I] < 0.2713",
		"N": "s | r | k | a[I] | b[I] | x[I] | m[K, I] | 0.3 || sin(N * N) | (N + N) / 2 | mean(V) | max(V + ramp) | min(M + grid) | dot(V, V) / 6 | norm(2 + V) / 6 | " +
			"prod(cos(V)) | (N if C else N) | pick(V, N) | root(2 + sin(N)) | abs(z[I] + 3) / 3 | (3.1 + N) % 1.7",
		"V": "a | b | x | m[K] | w[K] || tanh(V * V) | (V - V) / 2 | (V * N) | roll(V, K) | (V)[::-1] | cumsum(V) / 4 | (V)[order] | where(ramp > 0.002, V, V) | " +
			"concat(N, (V)[1:]) | sum(M, axis=0) / 4 | max(M + grid, axis=0) | ((M)[:, 0] @ (M) / 4) | [N, 1, N, 0.5, s, r] | blend(V, N) | real(z * V) | sort(V + ramp) | " +
			"shift(V, 1) | real(fft(V)) / 6 | convolve(V, x[:3], \"same\") / 3",
		"M": "m | w | outer(x[:4], x) || sin(M * M) | (M * V) | (M + (V)[:4, None]) / 2 | roll(M, 1, axis=1) | (M)[::-1] | ((M) @ transpose(M) @ (M) / 24)",
		"S": "s = N | r += N / 4 | a = V | b = sin(V) | a[I] = N | b[I] += N / 4 | a, b = b, V | c = a; c[1:] = sin(b[:-1] + a[:-1] * N); b = a; a = c | m = M | m[K] = V | w, m = m, sin(M) | m[K, I] *= cos(N) | " +
			"a[1:-1] = (b[2:] + b[:-2] - N * b[1:-1]) / 3 | b[1:] = sin(b[:-1] * a[1:]) | a[::2] = a[1::2] * x[:3] | a[order[:4]] = (V)[:4] | b[ramp > 0.002] *= cos(N) | " +
			"m[1:-1, 1:-1] = sin(w[2:, 1:-1] + w[:-2, 1:-1] * w[1:-1, 2:] - w[1:-1, :-2]) | m[:, 1:] = (w[:, 1:] - w[:, :-1]) * N | z = z * expj(V) / 2 + conj(z[I]) / 3 | " +
			"m[:, :4] = sin(w[:, :4] * transpose(w[:, :4])) | kept = append(kept, N) | trail.append(V) | p.gain = sin(p.gain + N) | " +
			"for i in range(1, 5) { a[i] = sin(b[i - 1] * b[i + 1] + b[5 - i]) } | for i in range(1, 6) { b[i] = tanh(b[i - 1] + a[i] * N) } | " +
			"for i in range(4) { for j in range(i + 1) { m[i, j] = sin(w[j, i] * a[j] + a[i]) } } | for i in range(6) { a[i] = root(2 + sin(b[i] * N)) - 1 } | " +
			"for i in range(4) { row = w[i] * a; m[i] = sin(row[::-1] + sum(row)) } | for i in range(6) { if i > 0 and i != 3 { a[i] = b[i - 1] * b[i] } } | " +
			"for y in V { s = sin(s + y) } || S; S | if C { S } | if C { S } else { S } | for i in range(t % 3) { S } | if t == 4 { S; break } | if C { S; continue } | " +
			"for i in range(5) { S; if i > t % 3 { break }; S } | n = 0; while n < t % 4 { n += 1; if n == 2 { continue }; S }",
	}
}

const loopSetup = `
order, ramp, grid = i64([3, 0, 0, 5, 2, 1]), range(6) * 0.00113, reshape(range(24), 4, 6) * 0.00071
x0 = [0.3, -0.8, 0.45, 0.15, 0.6, -0.95]
fn blend(y, t) { y[0] = t; return y * cos(t) }
fn pick(v, t) { for i in range(6) { if v[i] > 0.4321 { return v[i] * t } }; return t }
fn root(a) { y = 1.5; while abs(y * y - a) > 1e-13 { y = (y + a / y) / 2 }; return y }
fn weighed(v) = sum(reshape(v, -1) * sin(range(v.size) + 1))
`

// randomLoopScript leaves a derivative in result: a gradient, one in forward mode, a Jacobian, or one of the second order.
func randomLoopScript(random *rand.Rand, steps, kind int) string {
	return loopSetup + loopGrammar().expand(random, `fn f(x, k) {
  s, r, a, b, m, w, z = k, 0.2, x * 0.9, x0, outer(x0[:4], x), sin(grid * 99), x0 * 1i + x
  kept, trail, p = list(0.5), zeros(0), table(gain=k)
  for t in range(`+fmt.Sprint(steps)+`) { S; S; S }
  return concat(s + r + p.gain + sum(kept), weighed(a + b * 0.7 + real(z) * imag(z)), weighed(m - w) + weighed(trail), a[:5])
}`, 3) + "\nfn g(x, k) = weighed(sin(f(x, k)))\nresult = " + []string{
		"concat(grad(g, wrt=[0, 1])(x0, 0.7)...)", "jacobian(fn(k) = f(x0, k))(0.7)", "reshape(jacobian(f)(x0, 0.7), -1)",
		"grad(fn(x) = weighed(grad(g)(x, x[0])))(x0)",
	}[kind%4]
}

func areClose(got, want []float64) bool {
	return slices.EqualFunc(got, want, func(x, y float64) bool { return math.Abs(x-y) <= 1e-8*(math.Abs(y)+1) })
}

// The derivatives of a compiled loop must be those that recording its steps gives: backward, forward, and of the second order.
func TestRandomLoopsHaveTheDerivativesOfTheirSteps(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		random, count, compiled := rand.New(rand.NewPCG(31, 1)), 150, 0
		if !dev.IsHost() {
			count = map[bool]int{true: 2, false: 10}[gputest.BuildsSlowly(dev.Info())]
		}
		reference := openHost(t, 0)
		for i := 0; i < count && dev.Info().Doubles; i++ {
			script := randomLoopScript(random, 7, i)
			want, steps, wantErr := jacobianIn(t, reference, "off", script)
			got, launches, err := jacobianIn(t, dev, "always", script)
			if err != nil || wantErr != nil || !areClose(got, want) {
				t.Errorf("%s\ngot  %v %v\nwant %v %v", strings.TrimPrefix(script, loopSetup), got, err, want, wantErr)
			}
			if launches != steps {
				compiled++
			}
		}
		if dev.Info().Doubles && compiled < count*3/4 {
			t.Errorf("only %d of %d loops were compiled", compiled, count)
		}
	})
}

// With little memory, a loop goes back in segments, each of which runs again from a checkpoint.
func TestCheckpointsKeepTheDerivativesOfLoops(t *testing.T) {
	const gradient, jacobian = 0, 2 // kinds of randomLoopScript
	for _, c := range []struct {
		name, loops  string
		count, steps int
		seed         uint64
		memory       int64
		kinds        []int
		mayRunOut    int // the kind that may need more memory than that
	}{
		{"compiled", "always", 60, 150, 5, 96 << 10, []int{gradient}, gradient},      // some are recorded, and some append
		{"recorded", "off", 40, 30, 3, 4 << 20, []int{gradient, jacobian}, jacobian}, // forward mode keeps the whole backward pass
	} {
		t.Run(c.name, func(t *testing.T) {
			random, roomy, tight, repeated := rand.New(rand.NewPCG(31, c.seed)), openHost(t, 0), openHost(t, c.memory), 0
			for i := range c.count {
				kind := c.kinds[i%len(c.kinds)]
				script := randomLoopScript(random, c.steps, kind)
				want, once, wantErr := jacobianIn(t, roomy, c.loops, script)
				got, launches, err := jacobianIn(t, tight, c.loops, script)
				if errors.Is(err, ir.ErrOutOfMemory) && kind == c.mayRunOut {
					continue
				}
				if err != nil || wantErr != nil || !areClose(got, want) {
					t.Errorf("%s\ngot  %v %v\nwant %v %v", strings.TrimPrefix(script, loopSetup), got, err, want, wantErr)
				}
				if launches > once {
					repeated++
				}
			}
			if repeated < c.count/4 {
				t.Errorf("only %d of %d loops went back in segments", repeated, c.count)
			}
		})
	}
}

// kernelGrammar has the body of a parallel for over i, which reads x and m, and writes y, h and the totals e and top.
func kernelGrammar() grammar {
	return grammar{
		"I": "i | (i + 1) % 6 | 5 - i | order[i] | 0 | 4 | idiv(i, 2)",
		"N": "x[I] | x[i] | k | m[i % 4, I] | 0.4 || sin(N * N) | (N - N) | root(2 + sin(N)) | pick(x, N) | sum(sin(x * N)) / 6 | (N if i > 2 else N) | " +
			"abs(expj(N) + N * 1i + 3) | max(m[:, i] * N + ramp[:4]) | orbit(N, N)",
		"S": "y[i] = N | y[i] *= cos(N) | h[I] += N | e += N | e -= N * N | top = max(top, N + 0.01 * i) | for j in range(i) { e += sin(x[i] - x[j] * N) } | " +
			"for j in range(6) { y[i] += x[j] * m[1, 5 - j] * N } | v = x * N; for j in range(1, 6) { v[j] = sin(v[j - 1] + v[j]) }; y[i] = v[5] | " +
			"if i > 0 and i < 5 { y[i] = x[i - 1] * x[i + 1] - N } | u = N; for j in range(3 + i) { u = cos(u * x[j % 6]) }; y[i] += u || S; S | if x[i] > 0 { S } else { S }",
	}
}

func TestRandomKernelsHaveTheDerivativesOfTheirDifferences(t *testing.T) {
	script := readText(t, "testdata/derivatives/compare.clv") + loopSetup + "fn orbit(a, b) { for j in range(4) { a, b = sin(a + b), a * b / 2 }; return a + b }\n"
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		random, count := rand.New(rand.NewPCG(31, 2)), 80
		if !dev.IsHost() {
			count = map[bool]int{true: 1, false: 6}[gputest.BuildsSlowly(dev.Info())]
		}
		for i := 0; i < count && dev.Info().Doubles; i++ {
			body := kernelGrammar().expand(random, []string{
				"y, h, e, top = x * 0.5, x^2, k, -9; parallel for i in range(6) { S; S }; return y + h * 0.7 + e + top",
				"fn each(i, q) = N * cos(q * N); return map(each, i64(range(6)), x)",
			}[i%4/3], 3)
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				defer func() {
					if t.Failed() {
						t.Log(body)
					}
				}()
				newBench(t, dev).shows(fmt.Sprintf("%sfn f(x) { k = x[1] * 2; m = outer(x[:4], x0); %s }\ncompare(f, x0); print(1)", script, body), "1\n")
			})
		}
	})
}

// With many items, a processor gives each a lane, and a device has them meet at the same elements.
func TestRandomWideKernelsHaveTheDerivativesOfTheirDifferences(t *testing.T) {
	items := grammar{
		"I": "i | (i + 1) % n | n - 1 - i | places[i] | 0 | 4 | idiv(i, 9) | i % 3",
		"J": "j | 2 * j | (i + j) % n | places[j]",
		"N": "x[I] | x[i] | k | 0.4 || sin(N * N) | (N - N) | root(2 + sin(N)) | (N if i % 5 > 2 else N) | abs(z[I] * N + 3i) | pick(x, N)",
		"S": "y[i] = N | h[I] += N | e += N | u = N; for j in range(R) { u = cos(u * x[J]) }; y[i] += u | u = 0; for j in range(R) { u = u * sin(N) / 2 + x[J] }; y[i] = sin(u) | " +
			"u, j = N, 0; while j < R { u = sin(u + x[J]); j += 1; if i % 7 == j { break } }; y[i] *= u | for j in range(R) { y[i] += x[J] * N } | " +
			"if i > 0 and i < n - 1 { y[i] = x[i - 1] * x[i + 1] } || S; S | if x0[i % 6] > 0 { S } else { S }",
		"R": "3 | 12 | i % 6 | idiv(i, 40)",
	}
	const script = `seed(1); n = 1100; places = randint(0, n, n); point, along = 0.1 + 0.3 * rand(n), randn(n)
fn f(x) { k = x[1] * 2; z = expj(x); y, h, e = x0[0] + zeros(n), zeros(n), 0; parallel for i in range(n) { %s }; return weighed(sin(y + h)) + e / n }
slope = grad(f)(point)
print(allclose(sum(slope * along), (f(point + 1e-7 * along) - f(point - 1e-7 * along)) / 2e-7, rtol=1e-5, atol=1e-5), %s)`
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		random, count := rand.New(rand.NewPCG(31, 4)), 100
		if !dev.IsHost() {
			count = map[bool]int{true: 2, false: 10}[gputest.BuildsSlowly(dev.Info())]
		}
		for i := 0; i < count && dev.Info().Doubles; i++ {
			body, sameBits := items.expand(random, "S; S", 3), "all(slope == grad(f)(point))"
			if strings.Contains(body, "h[") && !dev.IsHost() { // the function's own sums then depend on the order of its items
				sameBits = "true"
			}
			t.Run(body, func(t *testing.T) {
				newBench(t, dev).shows(loopSetup+fmt.Sprintf(script, body, sameBits), "true true\n")
			})
		}
	})
}
