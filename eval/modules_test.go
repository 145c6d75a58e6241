package eval_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/clrepl/clrepl/eval"
)

// withFiles moves to an empty folder, and writes each name with the text after it.
func withFiles(t *testing.T, namesAndTexts ...string) {
	t.Chdir(t.TempDir())
	for i := 0; i < len(namesAndTexts); i += 2 {
		if err := os.MkdirAll(filepath.Dir(namesAndTexts[i]), 0o700); err != nil {
			t.Fatal(err)
		}
		writeFile(t, namesAndTexts[i], namesAndTexts[i+1])
	}
}

func TestAModuleKeepsItsNamesAndRunsOnce(t *testing.T) {
	withFiles(t,
		"lib/a.clv", "print('a runs'); k = 2; b = import('b.clv'); include('part.clv'); k\nfn twice(x) = k * sum(x)\nfn late() = import('b.clv').v\nfn peek() = mine",
		"lib/b.clv", "print('b runs'); v = [1, 2]", "lib/part.clv", "part = k + 1")
	b := newBench(t, openHost(t, 0))
	b.shows("k = 1; mine = 1; fn sum(x) = 0; m = import('lib/a.clv'); print(m.twice([4]), m.k, k, m.part, names(m))",
		"a runs\nb runs\n8 2 1 3 [\"b\", \"k\", \"late\", \"part\", \"peek\", \"twice\"]\n")
	b.shows("m.k = 5; m.b.v[0] = 9; again = import('./lib/../lib/a.clv'); print(again.k, m.twice([1]), m.late(), import('lib/b.clv').v)", "2 2 [1, 2] [1, 2]\n")
	b.refuses("m.peek()", "mine is not defined")
	b.refuses("m.twise(1)", "did you mean twice?")
	b.refuses("part", "part is not defined")
	b.must(b.Audit())
}

func TestAModuleRunsAgainOnceItsFileHasChanged(t *testing.T) {
	withFiles(t, "a.clv", "b = import('b.clv'); fn get() = b.v", "b.clv", "v = [1]")
	dev := openHost(t, 0)
	b := newBench(t, dev)
	b.run("old = import('a.clv')")
	writeFile(t, "b.clv", "v = [2]")
	b.shows("m = import('a.clv'); print(m.get(), old.get())", "[2] [1]\n")
	b.run("old = 0")
	if live := dev.Stats().LiveBuffers; live != 1 {
		t.Errorf("%d buffers are live, and only the new module has one", live)
	}
	b.must(b.Audit())
}

func TestAModuleThatFails(t *testing.T) {
	withFiles(t, "a.clv", "b = import('b.clv')", "b.clv", "a = import('a.clv')", "bad.clv", "print('runs'); v = [1]; v[3]", "typo.clv", "x = (")
	b := newBench(t, openHost(t, 0))
	b.refuses("import('a.clv')", "a.clv -> b.clv -> a.clv")
	b.refuses("import('bad.clv')", "imported at prompt:1:1")
	b.refuses("import('typo.clv')", "typo.clv:1:6")
	b.refuses("import('none.clv')", "none.clv")
	b.shows("for i in range(2) { try { import('bad.clv') } catch { } }; x = 1; x", "runs\nruns\n1\n")
	b.must(b.Audit())
	noted(t, eval.Options{}, func(in *eval.Interpreter) {
		writeFile(t, "main.clv", "lib = import('lib.clv')")
		writeFile(t, "lib.clv", "main = import('main.clv')")
		b.fails(in.RunFile(t.Context(), "main.clv"), "main.clv -> lib.clv -> main.clv")
	})
}
