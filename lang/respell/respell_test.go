package respell

import (
	"strings"
	"testing"

	"github.com/clrepl/clrepl/lang"
)

// The lines that must get a hint are in eval/testdata/habits.txt, where their spellings are also run.
func FuzzRespell(f *testing.F) {
	for _, line := range []string{
		"def f(x, *a): return {'a': x // 2}", "g <- function(x) { x[[1]] %in% c(1:3, y$z) }", "for i = 1:2:n, x(end+1) = [a' b; 1 -2]'; end % c",
		"[~, i] = max(@(x) x.^2)", `"{} {0:d}".format(np.size(x, k=1)) % (a ? b : c)`, "x |> f() %>% g", "'''a'''", "for (int i = 0; i < n; i++) x(2:end) = []",
		strings.Repeat("(1<", 40) + "x" + strings.Repeat("<2)", 39), strings.Repeat("x(", 100), strings.Repeat("é", 200) + ".*",
	} {
		f.Add(line, uint8(3))
	}
	names := Names{
		IsData:    func(name string) bool { return name == "x" },
		IsBuiltin: func(name string) bool { return name == "max" },
		IsMethod:  func(string) bool { return false },
		Foreign: func(name string) []Spelling {
			return map[string][]Spelling{"size": {{Parameters: []string{"m", "k=k"}, Code: "size(m, m)[k - 1]"}}, "f": {{Parameters: []string{"..."}, Code: "f(...)"}}}[name]
		},
	}
	f.Fuzz(func(t *testing.T, text string, offset uint8) {
		advice := Line(lang.Position{Source: &lang.Source{Text: text}, Offset: min(int(offset), len(text))}, names)
		if strings.ContainsAny(advice.String(), commentMark+bodyMark+addedMark+"\uE000\U000F0000") {
			t.Errorf("a mark is left in %q", advice)
		}
	})
}
