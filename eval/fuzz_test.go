package eval

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"
)

func FuzzRun(f *testing.F) {
	for _, seed := range []string{
		"a = [0, 1, 10]; c = rem(a, pi); c.scale(3)",
		"m = reshape(range(6), 2, 3); m[:, 1][::-1].tanh().scale(2, 0, 1); m[1][0] += m.sum(1, 2); m",
		"fn f(x, k = 2) { fn g() = x * k; return g, x }\nh, v = f([1i]); h()",
		"v = ones(4); for i in v { if i > 0 and true { v[1:] += v[:-1] } else { break } }",
		`t = stats(); print(format("%5.2f %s", t[0], names(t)[1:]), (t.launches + [1, 2]).neg(0, 1))`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if slices.ContainsFunc([]string{"include", "load", "save", "file"}, func(word string) bool { return strings.Contains(fold(source), word) }) {
			return // a made-up program has no business with files
		}
		in, _ := newHost(t, Options{Memory: 16 << 20})
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		if err := in.Run(ctx, "t", source); err != nil && strings.Contains(strings.SplitN(err.Error(), "\n", 2)[0], ": internal error") {
			t.Fatal(err)
		}
		dev := in.dev
		if in.Close(); dev.Stats().LiveBuffers != 0 {
			t.Errorf("%d buffers are still live", dev.Stats().LiveBuffers)
		}
	})
}
