package lint_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval/lint"
	"github.com/clrepl/clrepl/lang"
)

// longScripts gives pieces that are repeated to make a script. Each has its number in place of N, and that of the one before in place of M.
func longScripts() map[string]string {
	return map[string]string{
		"usual": "fn fN(v, k = 2) {\n  m = mean(v, axis=0)\n  for i in range(k) { m += std(v) * i }\n  return m - k\n}\n" +
			"xN = linspace(0, 1, 100)\nif sum(xN) > 1 {\n  xN.scale(fN(xN, k=3))\n}\nprint(f\"{xN[0]:.2f}\", [t^2 for t in xN])\n",
		"functions":     "fn functionN(x) = functionM(x) + 1\n",
		"aliases":       "nameN = nameM; nameN(1)\n",
		"one variable":  "if true { f = fn(x) = x; f(N) }\n",
		"unknown names": "valueN = vaulueN + tnah(N)\n",
		"keywords":      "sum([1], wordN=1)\n",
		"methods":       "vN = zeros(3); vN.methodN()\n",
		"syntax errors": "xN = f(1, 2\n",
		"python":        "def fN(x):\n    return x\n",
		"one line":      "xN = yN + ); ",
		"long chains":   "v = [N]; v" + strings.Repeat(".scale(2)", 1000) + strings.Repeat("\n", 1000),
		"open blocks":   "if xN {\n",
	}
}

func repeated(piece string, lines int) *lang.Source {
	var text strings.Builder
	for i := range lines / max(strings.Count(piece, "\n"), 1) {
		text.WriteString(strings.ReplaceAll(strings.ReplaceAll(piece, "N", fmt.Sprint(i)), "M", fmt.Sprint(max(i-1, 0))))
	}
	return &lang.Source{Name: "long.clv", Text: text.String()}
}

func BenchmarkCheck(b *testing.B) {
	for name, piece := range longScripts() {
		for _, lines := range []int{10_000, 100_000} {
			b.Run(fmt.Sprint(name, "/", lines), func(b *testing.B) {
				text := repeated(piece, lines).Text
				for b.Loop() {
					for _, finding := range lint.New().Check(&lang.Source{Text: text}) {
						_ = finding.Position.String()
					}
				}
			})
		}
	}
}
