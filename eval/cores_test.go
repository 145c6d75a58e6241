package eval

import (
	"runtime"
	"strings"
	"testing"
)

// Each line has enough work for several cores, and sums whose order shows in their last bits.
const sharedWork = `
digits(17); seed(1); x = randn(300007); m = randn(310, 290); k = randint(0, 50, len(x))
fn show(a) { a = reshape(abs(a), -1); print(sum(a * (1 + range(len(a)) / 7))) }
print(sum(x), sum(f32(x)), var(x), sum(m[1:, 1:]))
show(sum(m, axis=0)); show(sum(m, axis=1)); show(cumsum(x)); show(m @ m.T); show(m.T @ m[:, 0]); show(fft(x)); show(rfft(m, axis=1)); show(sort(x))
show(solve(m[:290], m[0])); w, v = eigh(m @ m.T); show(v); u, w, v = svd(m); show(u); show(lstsq(m, m[:, 0] + 1)); show(convolve(x, m[0, :40])); show(bincount(k, weights=x))
a = copy(m); s = 0
for t in range(30) { a[1:-1] = 0.3 * (a[2:] + a[:-2]) + 0.1; s += sum(a * a) }
print(s)
y = copy(x); s = 0
for t in range(20) { for i in range(len(y)) { y[i] = sin(y[i]) + t }; s += sum(y) }
print(s)
r = zeros(310); for i in range(310) { r[i] = sum(tanh(m * i)) }; show(r)
h = zeros(50); s = 0; parallel for i in range(len(x)) { h[k[i]] += x[i]; s += x[i] }; show(h); print(s)
`

func TestResultsHaveTheSameBitsOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var want []string
	for _, cores := range []int{1, 2, 5, 16} {
		runtime.GOMAXPROCS(cores)
		in, out := newHost(t, Options{})
		mustRun(t, in, sharedWork)
		got := strings.Split(out.String(), "\n")
		if want == nil {
			want = got
		}
		for i := range want {
			if got[i] != want[i] {
				t.Errorf("result %d is %s on %d cores, and %s on one", i, got[i], cores, want[i])
			}
		}
	}
}

// The early rows take longest, so the core that has the last ones goes on to help with those.
func TestALiveOutArrayComesFromTheLastIteration(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	in, out := newHost(t, Options{})
	mustRun(t, in, "m = zeros(400, 300); wrong = 0")
	for range 20 {
		mustRun(t, in, `
for i in range(400) { row = sin(m[i] + i); for j in range(idiv(400 - i, 20)) { row = sin(row) }; m[i] = row }
wrong += sum(row != m[-1])`)
	}
	mustRun(t, in, "print(wrong)")
	if got := out.String(); got != "0\n" {
		t.Errorf("%s elements are from another iteration", strings.TrimSpace(got))
	}
}

// OpenCL's bound on a kernel's arguments would split this, and each part would need an array of its own.
func TestAFormulaWithManyNumbersIsOneLaunchOnTheHost(t *testing.T) {
	in, out := newHost(t, Options{})
	mustRun(t, in, `
fn horner(x, n) = 1 if n == 0 else horner(x, n - 1) * x + n
x = ones(1000); sync(x); before = stats().launches
y = horner(x, 300); sync(y)
print(stats().launches - before, y[0])`)
	if got := out.String(); got != "1 45151\n" {
		t.Errorf("the launches and the result are %s", got)
	}
}
