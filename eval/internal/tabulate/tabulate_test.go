package tabulate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/internal/plaintext"
)

func awkward() Table {
	t := Table{Rows: 3, HasAllRows: true, Columns: []Column{
		{Name: strings.Repeat("name", 20), Cells: []string{strings.Repeat("山雀", 30), "e\u0301\u1112\u1161\u11ab", "a\tb\nc\x1b[2J"}},
	}}
	for i := range 30 {
		t.Columns = append(t.Columns, Column{Name: fmt.Sprint("c", i), Cells: []string{"-1.5e+10", "2", "nan"}, IsNumeric: true})
	}
	return t
}

func TestEveryLineFitsAndEveryColumnIsAccountedFor(t *testing.T) {
	for width := 13; width < 400; width++ {
		fitted, blocks := awkward().Fitted(width), awkward().InBlocks(width)
		for line := range strings.SplitSeq(fitted+"\n"+blocks, "\n") {
			if plaintext.Width(line) > width || plaintext.Line(line) != line {
				t.Fatalf("in %d columns: %q", width, line)
			}
		}
		shown := strings.Count(fitted, "-1.5e+10")
		if shown < 30 && !strings.Contains(fitted, fmt.Sprintf("(%d of 31", 30-shown)) {
			t.Errorf("in %d columns, %d of numbers are shown:\n%s", width, shown, fitted)
		}
		if strings.Count(blocks, "-1.5e+10") != 30 {
			t.Errorf("in %d columns, the blocks lack some:\n%s", width, blocks)
		}
	}
}

func TestANumberIsNeverCut(t *testing.T) {
	table := Table{Rows: 3, HasAllRows: true, Columns: awkward().Columns[1:]}
	for width := 1; width < 13; width++ {
		if got := table.Fitted(width); !strings.Contains(got, "-1.5e+10") {
			t.Errorf("in %d columns:\n%s", width, got)
		}
	}
}

func TestTheMiddleIsLeftOutAndNamed(t *testing.T) {
	const want = `namenamenamenamenamenamenamenamenamen...        c0  ...       c28       c29
山雀山雀山雀山雀...                       -1.5e+10  ...  -1.5e+10  -1.5e+10
` + "e\u0301\u1112\u1161\u11ab" + `                                              2  ...         2         2
a\tb\nc\x1b[2J                                 nan  ...       nan       nan
(27 of 31 columns left out: c1, c2, c3, c4, c5, c6, c7, ..., c27; show(t,
columns=inf) has all)`
	if got := awkward().Fitted(80); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestHTMLHasOnlyText(t *testing.T) {
	table := Table{Rows: 9, LeftOut: []string{"<i>$"}, Columns: []Column{{Name: "<b>", Cells: []string{"$x$", `\(x\)`, "&lt;\n", " a", "", "a b"}}}}
	got := table.HTML()
	for _, want := range []string{
		"<strong>&lt;b&gt;</strong>", "<code>$x$</code>", `<code>\(x\)</code>`, `&amp;lt;\n`, "<code> a</code>", `"></td>`, `">a b</td>`,
		"<div><code>9 rows; 1 of 2 columns left out: &lt;i&gt;$;",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in %s", want, got)
		}
	}
}
