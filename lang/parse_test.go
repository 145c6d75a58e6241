package lang

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func parse(text string) ([]Statement, error) { return Parse(&Source{Name: "t", Text: text}) }

func treeCases() [][2]string {
	return [][2]string{
		{"1 + 2 * x - 3", "(- (+ 1 (* 2 x)) 3)"},
		{"-2^2", "(- (^ 2 2))"},
		{"2 ** -1 * 3", "(* (^ 2 (- 1)) 3)"},
		{"a^b^c", "(^ a (^ b c))"},
		{"not a < b and c || !d == e", "(or (and (not (< a b)) c) (== (not d) e))"},
		{"a < 1 | b > 2 & c", "(| (< a 1) (& (> b 2) c))"},
		{"(a < b) == c", "(== (< a b) c)"},
		{"[.5, 1_000, 2.5e-3, 2i, 1., 1.e2, true,]", "(array 0.5 1000 0.0025 2i 1 100 true)"},
		{"[1 - 1, 1-1, f(1 -1), (a -b)]", "(array (- 1 1) (- 1 1) (call f (- 1 1)) (- a b))"},
		{`'a"b' + "\n\\\'"`, `(+ "a\"b" "\n\\'")`},
		{"v[1:][::-1][i, :]", "(index (index (index v (slice 1 _ _)) (slice _ _ (- 1))) i (slice _ _ _))"},
		{"v.scale(3).tanh(); 2.tanh(); t.x", "(.tanh() (.scale() v 3)) (.tanh() 2) (.x t)"},
		{"f(x, axis = 0)", "(call f x (axis= 0))"},
		{"x, v[0] = y, 1; x += 2", "(= (, x (index v 0)) (, y 1)) (+= (, x) (, 2))"},
		{"a +\n b\nf(1,\n2\n)", "(+ a b) (call f 1 2)"},
		{"#!/bin/clrepl\n// one\nx; // two\ny # three", "x y"},
		{"\uFEFFx\r\ny\r\n", "x y"},
		{"# note\rx # note\r\ry\r", "x y"},
		{"if a { f() }\n\nelse if b {}\nelse { g() }\nx", "(if a (block (call f)) b (block) (block (call g))) x"},
		{"while a { break }; for i in v { continue }", "(while a (block (break))) (for i v (block (continue)))"},
		{"fn f(x, k = 2) = x, k", "(fn f (, x (k= 2)) (block (return x k)))"},
		{"fn f() { return }", "(fn f (,) (block (return)))"},
		{"fn f(a, rest..., by) = g(a, rest..., [1, v...])", "(fn f (, a (spread rest) by) (block (return (call g a (spread rest) (array 1 (spread v))))))"},
		{"map(fn(x) = 2 * x, v); fn(x) { return x }(1)", "(call map (fn (, x) (block (return (* 2 x)))) v) (call (fn (, x) (block (return x))) 1)"},
		{"f(fn() {\n a = 1\n return a\n}\n)", "(call f (fn (,) (block (= (, a) (, 1)) (return a))))"},
		{"a if b or c else d if e else f", "(if-else (or b c) a (if-else e d f))"},
		{"not a in b and c not in d + 1", "(and (not (in a b)) (not in c (+ d 1)))"},
		{"for i, (a, _) in v {}", "(for v (block) (, i (, a _)))"},
		{"[a for a in v if a > 0]", "(each v (fn (, a) (block (if (> a 0) (block (return a))))) a)"},
		{"sum(a for v, _ in m for a in v)", "(call sum (each m (fn (, v _) (block (return (each v (fn (, a) (block (return a))) a)))) (, v _)))"},
		{"(2, 3); (2,); (a, b) = (b, a); m[(0, 1)]", "(tuple 2 3) (tuple 2) (= (, a b) (, b a)) (index m 0 1)"},
		{"m[..., 1][0, ...]; 2j; p.w[0] *= 2", "(index (index m ... 1) 0 ...) 2i (*= (, (index (.w p) 0)) (, 2))"},
		{`f"a{{{x:>{w}.2f}\t{y = }{f'{"z"}'}"`, `(f-string "a" "{" ({} x (f-string ">" ({} w (f-string)) ".2f")) "\t" "y = " ({} y (f-string)) ({} (f-string ({} "z" (f-string))) (f-string)))`},
		{"f\"\"\"a\\\r\n{b}\"\"\" + r'\\d'", `(+ (f-string "a\\\n" ({} b (f-string))) "\\d")`},
		{"try { f() }\ncatch why { g() }; try\n{} catch {}", "(try why (block (call f)) (block (call g))) (try (block) (block))"},
		{"try = catch; try; f + r", "(= (, try) (, catch)) try (+ f r)"},
	}
}

func TestTrees(t *testing.T) {
	for _, c := range treeCases() {
		statements, err := parse(c[0])
		var trees []string
		for _, statement := range statements {
			trees = append(trees, statement.Node.String())
		}
		if got := strings.Join(trees, " "); err != nil || got != c[1] {
			t.Errorf("%q: got %s, %v; want %s", c[0], got, err, c[1])
		}
	}
}

func TestErrors(t *testing.T) {
	for _, c := range [][3]string{
		{"a // b", "1:3", "floor(a / b)"},
		{"i++", "1:3", "no value"},
		{"[1 2]", "1:4", "comma"},
		{"[[1] [2]]", "1:6", "comma"},
		{"[1 -1]", "1:4", "[a, -b]"},
		{"[1, 2; 3]", "1:6", "[[1, 2], [3, 4]]"},
		{"a < b < c", "1:7", "do not chain"},
		{"if a {\n  x + 1\n}", "2:5", "not used"},
		{"if a = 1 {}", "1:6", "=="},
		{"é = 2x", "1:5", "needs *"},
		{"1e999", "1:1", "too large"},
		{`"abc`, "1:1", "no closing"},
		{`"C:\data"`, "1:4", "backslash"},
		{"f(1\nx = 2", "2:1", "'(' on line 1"},
		{"f(a=1, 2)", "1:8", "before"},
		{"f(a=1, a=2)", "1:8", "twice"},
		{"fn f(a, a) = 1", "1:9", "two parameters"},
		{"for i in v { fn f() { break } }", "1:23", "outside any loop"},
		{"return", "1:1", "outside any function"},
		{"a, b = 1, 2, 3", "1:6", "counts must match"},
		{"f(x).y = 1", "1:1", "cannot assign to a call"},
		{"fn f(a..., b...) = 1", "1:12", "only one parameter"},
		{"fn f(a = 1, b) = 1", "1:13", "before"},
		{"x = fn g(a) = 1", "1:8", "has no name"},
		{"x = a if b; 1", "1:11", "a if c else b"},
		{"a in b in c", "1:8", "do not chain"},
		{"for a, (b, a) in v {}", "1:5", "two variables called a"},
		{"[a, b for a in v]", "1:7", "one item"},
		{"[a for a in v if a else 0]", "1:20", "[a if c else b for x in v]"},
		{"[v... for v in w]", "1:3", "add another for"},
		{"try { f() }\nx = 1", "2:1", "catch"},
		{`f"{x"`, "1:3", "no closing }"},
		{`f"{x:.2f" }`, "1:3", "no closing }"},
		{`f"a}"`, "1:4", "}}"},
		{`f"{}"`, "1:4", "a value"},
		{`f"{a b}"`, "1:6", "a format"},
		{`f"{1} {2x}"`, "1:8", "needs *"},
		{strings.Repeat(`f"{`, 1e4) + "}", "1:751", "nesting"},
		{strings.Repeat("fn() = ", 1e4), "1:3501", "nesting"},
		{strings.Repeat("a if b else ", 1e4), "1:5994", "nesting"},
		{"[1" + strings.Repeat(" for a in b", 1e4), "1:5486", "nesting"},
		{"for " + strings.Repeat("(", 1e4), "1:505", "nesting"},
		{"for i in range(3):", "1:18", "'{'"},
		{"}", "1:1", "wanted a value"},
		{strings.Repeat("(", 1e6), "1:501", "nesting"},
		{strings.Repeat("-", 1e6), "1:501", "nesting"},
		{strings.Repeat("if a {", 1e4), "1:3004", "nesting"},
		{strings.Repeat("1+", 1e6), "1:40002", "chain"},
		{strings.Repeat(" ", MaxSourceSize+1), "1:1", "64 MiB"},
	} {
		_, err := parse(c[0])
		var fault *Error
		if !errors.As(err, &fault) || fault.Incomplete || fault.Position.String() != "t:"+c[1] ||
			!strings.Contains(fault.Message, c[2]) || len(fault.Error()) > 500 {
			t.Errorf("%.40q: got %v; want %q at %s", c[0], err, c[2], c[1])
		}
	}
}

func TestCaretFollowsTabs(t *testing.T) {
	_, err := parse("x\n\ty = $\r\n")
	if want := "t:2:6: unexpected character '$'\n  \ty = $\n  \t    ^"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestIncomplete(t *testing.T) {
	for _, text := range []string{"f(1,", "[1, 2\n", "a +\n", "x =", "if a {\n f()", "if a {} else", "fn f(x) =\n", "v[1:", "for i in v\n", "try { f() }", "f(fn(x) {\n", "[a for a in", "a if b else", `f"""a`} {
		_, err := parse(text)
		if fault := (*Error)(nil); !errors.As(err, &fault) || !fault.Incomplete {
			t.Errorf("%q: got %v, want incomplete input", text, err)
		}
	}
}

func TestStatementsKeepTheirComments(t *testing.T) {
	statements, err := parse("# one\na; b # two\n\n# three\nc;\nx = 1\n# four\n")
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	var shows []bool
	for _, statement := range statements {
		texts, shows = append(texts, statement.Text), append(shows, statement.Shows)
	}
	if want := []string{"# one\na; ", "b # two\n", "\n# three\nc;\n", "x = 1\n# four\n"}; !slices.Equal(texts, want) {
		t.Errorf("texts %q, want %q", texts, want)
	}
	if want := []bool{false, true, false, false}; !slices.Equal(shows, want) {
		t.Errorf("shows %v, want %v", shows, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range treeCases() {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		statements, err := parse(text)
		if err != nil && !strings.HasPrefix(err.Error(), "t:") {
			t.Errorf("error without a position: %v", err)
		}
		var whole strings.Builder
		for _, statement := range statements {
			whole.WriteString(statement.Text)
			if statement.Node.String() == "" {
				t.Error("a tree prints as nothing")
			}
		}
		if len(statements) > 0 && whole.String() != text {
			t.Errorf("the statements add up to %q", whole.String())
		}
	})
}
