package lint_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/eval/lint"
	"github.com/clrepl/clrepl/lang"
)

// inFolder makes a folder with some files the current one.
func inFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"lib.clv":       "k = 2\nfn twice(x) = k * x\nfn add(a, b, c) = a + b + c\ninner = import(\"sub/inner.clv\")",
		"sub/inner.clv": "include(\"part.clv\")",
		"sub/part.clv":  "fn deep(x) = x",
		"uses.clv":      "made = given + 1",
		"calls.clv":     "y = given.add(given.k, 1, 2) + given.k",
		"faulty.clv":    "fn f() = nope\nf()",
		"broken.clv":    "a = )",
		"ping.clv":      "import(\"pong.clv\")",
		"pong.clv":      "import(\"ping.clv\")",
		"lazy.clv":      "k = 1; fn later() = import(\"eager.clv\").k",
		"eager.clv":     "k = import(\"lazy.clv\").k",
		"self.clv":      "include(\"self.clv\")",
		"again.clv":     "n += 1; if n < 3 { include(\"again.clv\") }",
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func run(t *testing.T, program string) (stderr string, err error) {
	var notes strings.Builder
	in, err := eval.New(eval.Options{Device: "host", Stderr: &notes})
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	err = in.Run(t.Context(), "t", program)
	return notes.String(), err
}

func check(program string) []*lang.Error {
	return lint.New().Check(&lang.Source{Name: "t", Text: program})
}

func TestCorrectScriptsAreNotFaulted(t *testing.T) {
	inFolder(t)
	for program := range strings.Lines(`fn f() = g() + k; fn g() = 1; k = 2; f()
		for i in range(2) { if i > 0 { print(before) }; before = i }
		for i in range(2) { for j in range(i) { print(before) }; before = i }
		for i in range(2) { ok = i == 0 or before < i; before = i }
		for i in range(2) { print([before for j in range(i)]); before = i }
		if true { a = 1 }; a
		fn f(a) = a; f(1); fn f(a, b) = a; f(1, 2)
		fn f(a) = a; fn g() = f(1, 2); fn f(a, b) = a; g()
		if false { fn f(a) = a } else { fn f(a, b) = a }; f(1, 2)
		f = sin; for i in range(2) { g = f; if i > 0 { g(1, 2) }; f = atan2 }
		fn g() = sum([1]); g(); fn sum(a, b, c) = a
		sum = 3; sum([1]); mean = mean([1]); mean([2])
		fn f(sin) = sin(1, 2); f(atan2)
		fn f(v) { sum = sum(v); return sum }; f([1])
		fn g(x) = x; fn f() { g = g(1); return g }; f()
		fn f() { fn g() = k; k = 1; return g() }; f()
		fn f(a, b = a, rest..., by = 1) = rest; f(1); f(1, 2, 3, by=2); f([1, 2]..., by=3); f(b=1, a=2)
		atan2([1, 2]...); sin(1, list()...); SIN(1); round(1.5, 1); inv(eye(2)); max(1, 2)
		try { nope(1) } catch why { print(why) }; try { sin(); import("broken.clv"); include("broken.clv") } catch { }
		t = table(anything=1, f=fn(a, b) = a); t.anything; t.f(1, 2); t.more = sin; t.more(1)
		fn f(shape) = shape.area(1); fn g(shape) { shape.scale() }; g(table(scale=fn() = 1)); f(table(area=sin, scale=fn() = 1))
		out.tanh([1]); out.add(out, 1); out.rem(2, 0, 1); out.sum(0, 1); out.round(2); out.copy()
		fn f(x) { out.tanh(x); return out }; f([1])
		f = choice(list(sin, sin)); print(pi, e, None, True, args, script_dir)
		m = import("lib.clv"); m.twice(m.k); m.add(1, 2, 3); m.inner.deep(1); m.copy()
		m = import("lib.clv"); m.extra = 1; m.extra
		m = import("lib.clv"); m["extra"] = 1; m.extra
		import("lazy.clv").later()
		given = 1; include("uses.clv"); made
		given = 1; include(lower("USES.clv")); made
		given = 1; for name in ["uses.clv"] { include(name) }; made
		given = 1; run = include; run("uses.clv"); made
		given = import("lib.clv"); include("calls.clv")
		n = 0; include("again.clv")
		if len(glob("*.local")) > 0 { include("my.local"); print(setting) }
		fn include(x) = x; include("nowhere.clv")
		1; k = 2; print(k) # and then ans`) {
		program = strings.Replace(program, "# and then ans", "\n2\nans", 1)
		if _, err := run(t, program); err != nil {
			t.Errorf("this is not correct: %v", err)
		}
		if findings := check(program); findings != nil {
			t.Error(findings[0])
		}
	}
}

func TestAFaultIsFoundInTheWordsOfARun(t *testing.T) {
	inFolder(t)
	for program := range strings.Lines(`tnah(1)
		counter = 1; cuonter + 1
		print(k); k = 1
		f(1); fn f(x) = x
		for i in range(3) { total += i }
		for i in range(3) { total = total + i }
		v[0] = 1
		t.x = 1
		w.scale(2)
		[i for i in range(3)]; i
		[later for i in range(3)]; later = 1
		fn f() { inner = 1 }; f(); inner
		fn f(width) = widht; f(1)
		k = 1; fn f() { k = k + 1 }; f()
		fn f() { v[0] = 1 }; f()
		print(f"{nope}")
		ans
		SIN
		_stored(1)
		np.exp([1])
		np.linalg.solve(1, 2)
		x = [1]; length(x)
		x <- 1; print(x)
		items = list(); items.pop()
		sin(1, 2)
		atan2(1)
		zeros(3, dytpe="f32")
		sum([1], dim=0)
		sum([1], 0)
		linspace(0)
		median([1], x=2)
		sum([[1]]..., nope=1)
		sum = 0; sum()
		g = sin; g()
		fn f(a, size = 1) = a; f(1, szie=2)
		fn f(a, *, b) = a; f(1)
		fn f(a) = a; fn f(a, b) = a; f(1)
		fn sin(a, b) = a; fn g() = sin(1); g()
		f = fn(a) = a; f(1, 2)
		fn f() { fn g(a) = a; return g() }; f()
		v = zeros(3); v.tnah()
		v = [1]; v[0] = 2; v.linspace()
		v = [1]; v.flatten()
		v = cumsum([1]); v[:1].scale(2).tnah()
		v = [1]; v.rem()
		v = [1]; v.sum(1)
		v = [1]; v.sum(axes=1)
		v = [1]; v.scale(2) + v
		m = import("lib.clv"); m.twice(1, 2)
		m = import("lib.clv"); m.twcie(1)
		m = import("lib.clv"); m.nothing
		m = import("lib.clv"); m.add(1)
		m = import("lib.clv"); fn f() = m.inner.deep(); f()
		fn f() = import("lib.clv").twice(y=1); f()
		folder = script_dir + "/"; m = import(f"{folder}lib.clv"); g = m.twice; g()
		import("lib.clv"); twice(1)
		given = 1; import("uses.clv")
		include("uses.clv"); given = 1
		include("lib.clv"); twice()
		include("faulty.clv")
		import("broken.clv")
		import("nowhere.clv")
		include("sub")
		import("ping.clv")
		include("self.clv")
		def f(x): return x`) {
		_, err := run(t, program)
		if findings := check(program); len(findings) != 1 || !strings.Contains(fmt.Sprint(err), ": "+findings[0].Message+"\n") {
			t.Errorf("%s: the findings are %v, and a run gives %v", strings.TrimSpace(program), findings, err)
		}
	}
}

// The linter repeats a run's choice of a signature, so this tries every built-in, as a function and as a method.
func TestNoCallThatRunsIsFaulted(t *testing.T) {
	t.Chdir(t.TempDir())
	linter, faulted := lint.New(), 0
	in, err := eval.New(eval.Options{Device: "host"})
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	for name, isMethod := range lint.Builtins(linter) {
		forms := []string{"%s(%s)", "%s(%sodd=1)"}
		if isMethod {
			forms = append(forms, "v.%s(%s)", "v.%s(%sodd=1)")
		}
		for count := range 8 {
			for _, form := range forms {
				program := "v = [1, 2]; " + fmt.Sprintf(form, name, strings.Repeat("1, ", count))
				findings := linter.Check(&lang.Source{Name: "t", Text: program})
				if findings == nil {
					continue
				}
				faulted++
				if err := in.Run(t.Context(), "t", program); err == nil || err.Error() != findings[0].Error() {
					t.Errorf("the finding is %v, and a run gives %v", findings[0], err)
				}
			}
		}
	}
	if faulted < 1000 {
		t.Errorf("only %d calls are faulted", faulted)
	}
}

func TestOneSyntaxErrorLeadsToNoOtherFinding(t *testing.T) {
	for _, program := range []string{
		"a, b = f(1 2)\nprint(a, b)",
		"fn f(a b) {\n  return a + b + later\n}\nlater = f(1, 2, 3)",
		"fn f(a) {\n  b = a +* 1\n  return b\n}",
		"for i in range(3 {\n  s = i\n}\nprint(s)",
		"fn f() = g(k)\nfn h() {\n  if true {\n}\nfn g(x) = x\nk = 1",
		"def f(x):\n    return x\nf(1)",
		"include(\"lib.clv\"\ntwice(1)",
	} {
		if findings := check(program); len(findings) != 1 {
			t.Errorf("%q has the findings %v", program, findings)
		}
	}
}

func TestThousandsOfFaultsAreAllFound(t *testing.T) {
	const lines = 3000
	for name, each := range map[string]int{"usual": 0, "functions": 0, "unknown names": 2, "keywords": 1, "methods": 1, "syntax errors": 1, "one line": 1} {
		if findings := lint.New().Check(repeated(longScripts()[name], lines)); len(findings) != each*lines {
			t.Errorf("%s: %d findings", name, len(findings))
		}
	}
}

func TestNotesBeforeARun(t *testing.T) {
	for program, want := range map[string]string{
		"x = 1\nif x > 1 { tnah(x) }": "clrepl: t:2:12: tnah is not defined; did you mean tanh?\n",
		"fn f() = sin()":              "clrepl: t:1:10: sin(x) needs x\n",
		"x = 1; nope":                 "",
		"x = 1\nsin(x)":               "",
	} {
		if notes, _ := run(t, program); notes != want {
			t.Errorf("%q has the notes %q", program, notes)
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, piece := range longScripts() {
		f.Add(piece)
	}
	linter := lint.New()
	f.Fuzz(func(t *testing.T, program string) {
		for _, finding := range linter.Check(&lang.Source{Text: program}) {
			if finding.Message == "" || finding.Position.Offset > len(finding.Position.Source.Text) {
				t.Errorf("the finding is %#v", finding)
			}
		}
	})
}
