package eval

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clrepl/clrepl/eval/internal/fault"
)

func FuzzRun(f *testing.F) {
	for _, seed := range []string{
		"a = [0, 1, 10]; c = rem(a, pi); c.scale(3)",
		"m = reshape(range(6), 2, 3); m[:, 1][::-1].tanh().scale(2, 0, 1); m[1][0] += m.sum(1, 2); m",
		"fn f(x, k = 2) { fn g() = x * k; return g, x }\nh, v = f([1i]); h()",
		"v = ones(4); for i in v { if i > 0 and true { v[1:] += v[:-1] } else { break } }",
		`t = stats(); print(format("%5.2f %s", t[0], names(t)[1:]), (t.launches + [1, 2]).neg(0, 1))`,
		"x = randn(9); x[x > 0] = sort(x)[argsort(x)[:1]][0]; print(quantile(x, [0.1, 1]), histogram(x, 3, -1, 1), cumsum(x), norm(x, 3))",
		"m = rand(3, 5); print(m @ transpose(m), var(m, axis=1, skipnan=true), m[[0, 2], [1, -1]], fft(m, axis=1), concat(m, m, axis=0))",
		`x = linspace(0, 1, 7); print(interp(x, x, x), convolve(x, x, "same"), shift(upsample(x, 2), 3), rotate(diff(x), -1), eye(2), find(x > 0))`,
		"x = range(5); plot(x, x * x, logy=true); hist(x, 3); scatter(x, x); image(outer(x, x)); explain(sum(x + 1)); help(rem)",
		`p = table(w=[1, 2], l=[1, "a"]); q = p; p.w[0] = 7; p.l[1] += "b"; p.n = None; p.l[:1] = [p]; print(f"{p.w:>5.1f} {q.l[1][::-1]}", "w" in p)`,
		"fn t(a, r..., by = None) = a + sum([r...]) if by == None else by; map(fn(x) = t(x, [i * x for i in range(3) if i > 0]...), [1, 2])",
		"m = ones((2, 3)); for i, (a, r) in enumerate(zip([1, 2], m)) { try { m[i + 1, ..., None] = r.T[:, None] * a } catch why { assert(m.size == 5, why) } }",
		"p = table(s=0, v=zeros(9)); parallel for i, x in enumerate(range(9)) { l = [x, p.v.size]; l[0] *= 2; p.v[i] = l[0]; p.s += l[1] }",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if slices.ContainsFunc([]string{"include", "import", "load", "save", "file"}, func(word string) bool { return strings.Contains(fault.Fold(source), word) }) {
			return // a made-up program has no business with files
		}
		in, _ := newHost(t, Options{Memory: 16 << 20})
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		if err := in.Run(ctx, "t", source); err != nil && strings.Contains(strings.SplitN(err.Error(), "\n", 2)[0], ": internal error") {
			t.Fatal(err)
		}
		dev := in.context.Device
		in.Close()
		if dev.Stats().LiveBuffers != 0 {
			t.Errorf("%d buffers are still live", dev.Stats().LiveBuffers)
		}
	})
}
