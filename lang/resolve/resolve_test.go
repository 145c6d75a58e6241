package resolve

import (
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/lang"
)

func resolved(t *testing.T, text string) *Names {
	statements, err := lang.Parse(&lang.Source{Name: "t", Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return Statement(statements[0], func(n *lang.Node) bool { return n.Kind == lang.Method && n.Text == "scale" })
}

func listed(s Set) string { return strings.Join(slices.Collect(s.All()), " ") }

func TestLoopUsage(t *testing.T) {
	for _, c := range []struct{ text, reads, writes, carried string }{
		{"for i in v { t = x + i; x = t }", "x i t", "t x", "x"},
		{"while x < n { x = 1; y += x }", "x n y", "x y", "x y"},
		{"for i in v { if c { t = 1 }; u = t }", "c t", "t u", "t"},
		{"for i in v { m[i].scale(2); w.sum() }", "m i w", "m", "m"},
		{"for i in v { for j in w { s += j } }", "w j s", "j s", "s"},
		{"for i in v { a, b = b, a }", "b a", "a b", "a b"},
		{"while go { if c { t = 1; s = t } }", "go c t", "t s", ""},
		{"while go { t = 1; v[0] = t; go = t }", "go t v", "t v go", "v go"},
	} {
		names := resolved(t, c.text)
		for node, usage := range names.loops {
			got := []string{listed(usage.Reads), listed(usage.Writes), listed(usage.Carried)}
			if node.Text != "j" && !slices.Equal(got, []string{c.reads, c.writes, c.carried}) {
				t.Errorf("%s: reads, writes and carries %q", c.text, got)
			}
		}
	}
}

func TestBindingsAndCaptures(t *testing.T) {
	names := resolved(t, "fn outer(a, k = g) { b = a; out.scale(2); fn inner(a) = a + b + c; return inner }")
	outer, inner := names.Functions[0], names.Functions[1]
	if got := listed(outer.Locals); got != "a k b out inner" {
		t.Errorf("the locals are %s", got)
	}
	if got := listed(inner.Free) + "; " + listed(outer.Captures) + "; " + listed(outer.Free); got != "b c; b c; g out b c" {
		t.Errorf("the free and captured names are %s", got)
	}
	for name, want := range map[string][]Binding{"a": {{0, 0, false}, {1, 0, false}}, "out": {{1, 3, true}}, "c": nil} {
		if got := inner.Bind(name); !slices.Equal(got, want) {
			t.Errorf("%s is bound to %v, want %v", name, got, want)
		}
	}
}
