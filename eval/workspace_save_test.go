package eval_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/scripttest"
)

// everyKind shows what testdata/saved/format1.clv sets.
const everyKind = `v
print(single, dtype(single))
print(counts, dtype(counts))
print(mask, z, dtype(z), small_z, dtype(small_z), none)
print(n == 0.1, w, yes, word + blank + "!", words)
print(t)
print(act(0), shifted(1), branch(), add5(1), adder(1)(0))`

const everyKindShown = `[1.5, -2, nan]
[[1, 2],
 [3, 4]] f32
[3037000520259003493, 6074001040518006986] i64
[true, false] [1+2i] c128 [0+2i] c64 []
true 1-2i true naïve
! ["a", "b c"]
species    (text)
body mass  [3750, 5000]
0 1.1 7 [6, 11] [1, 2]
`

// setEveryKind runs the script from which the fixture was saved, and moves to an empty folder.
func (b *bench) setEveryKind() {
	script, err := os.ReadFile("testdata/saved/format1.clv")
	b.must(err)
	b.t.Chdir(b.t.TempDir())
	b.must(os.WriteFile("birds.csv", []byte("species,body mass\nAdelie,3750\nGentoo,5000\n"), 0o600)) // made up
	b.run(string(script))
}

// The fixture is never written again: users have files like it.
func TestFormat1StillOpens(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		b := newBench(t, dev)
		_, err := b.Restore(t.Context(), "testdata/saved/format1.npz")
		b.must(err)
		b.shows(everyKind, everyKindShown)
		b.fails(b.Enter(t.Context(), "t.species"), "Adelie")
	})
}

func TestFormat2StillOpensAndIsWrittenAgain(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		b, again := newBench(t, dev), filepath.Join(t.TempDir(), "again.npz")
		for _, path := range []string{"testdata/saved/format2.npz", again} {
			_, err := b.Restore(t.Context(), path)
			b.must(err)
			b.shows(`print(parts[0], parts[1], parts[2][0], len(parts[2][1]), parts[3](1), len(parts))
print(model.rate, model.w, dtype(model.w), model.name, model.act(0), model.inner.on, shape(deep), sum(deep))`,
				"[1, 2] two 3+1i 0 [6, 11] 4\n0.5 [1, 2] i64 line 1 true [1, 2, 1, 2, 1, 2] 28\n")
			_, err = b.Save(t.Context(), again)
			b.must(err)
			b.must(b.Forget())
		}
	})
}

func TestFormat4StillOpensIsWrittenAgainAndMoves(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		b, again := newBench(t, openHost(t, 0)), filepath.Join(t.TempDir(), "again.npz")
		for _, path := range []string{"testdata/saved/format4.npz", again} {
			b.must(b.Forget())
			_, err := b.Restore(t.Context(), path)
			b.must(err)
			if path == again {
				b.must(b.Move(t.Context(), dev))
			}
			b.shows("birds\nprint(sum(birds.mass, by=birds.kind), heavy, none, is_wren())", "kind  mass\nwren     9\nété     18\nwren    11\n[20, 18] [\"été\"] [] [true, false, true]\n")
			b.refuses("sum(birds.kind)", `birds.csv: line 2, column 1 (kind): "wren" is not a number`)
			_, err = b.Save(t.Context(), again)
			b.must(err)
		}
	})
}

func TestSaveThenRestoreKeepsEveryKind(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		b := newBench(t, dev)
		b.setEveryKind()
		for range 2 { // what was restored can be saved again
			_, err := b.Save(t.Context(), "all.npz")
			b.must(err)
			b.must(b.Forget())
			b.run("v = 0; other = 1")
			_, err = b.Restore(t.Context(), "all.npz")
			b.must(err)
			b.shows(everyKind, everyKindShown)
			b.shows("other", "1\n")
		}
	})
}

func TestRestoreIsAllOrNothing(t *testing.T) {
	b := newBench(t, openHost(t, 1<<20))
	t.Chdir(t.TempDir())
	b.run("a = [1]; save('plain.npz', a=[2])")
	refuses := func(ctx context.Context, path, want string) {
		t.Helper()
		_, err := b.Restore(ctx, path)
		b.fails(err, want)
		b.shows("a", "[1]\n")
	}
	refuses(t.Context(), "plain.npz", "was not written by :save")
	refuses(t.Context(), "absent.npz", "absent.npz")

	const start = `{"format":1,"sources":["fn f() { fn g() = 1; return g }"],"variables":{"a":{"kind":"entry","entry":"a"},"b":`
	for manifest, want := range map[string]string{
		`{"format":99,"variables":[]}`:                       "has format 99",
		`{"format":1,`:                                       "manifest cannot be read",
		start + `{"kind":"entry","entry":"b"}}}`:             "lacks the entry b",
		start + `{"kind":"tree"}}}`:                          "kind tree",
		start + `{"kind":"builtin","name":"nosuch"}}}`:       "no built-in nosuch",
		start + `{"kind":"table","strings":["x"]}}}`:         "differ in number",
		start + `{"kind":"text"}}}`:                          "outside a table",
		start + `{"kind":"function"}}}`:                      "has no source",
		start + `{"kind":"function","code":{"number":2}}}}`:  "has no source",
		start + `{"kind":"function","code":{"number":1}}}}`:  "lacks the variables around it",
		`{"format":1,"sources":["a = [3]; print(\"ran\")"]}`: "not one statement",
	} {
		b.run("save('made.npz', a=[2], clrepl_json=" + strconv.Quote(manifest) + ")")
		data, err := os.ReadFile("made.npz")
		b.must(err)
		b.must(os.WriteFile("made.npz", []byte(strings.ReplaceAll(string(data), "clrepl_json", "clrepl.json")), 0o600))
		refuses(t.Context(), "made.npz", want)
	}

	roomy := newBench(t, openHost(t, 0))
	roomy.run("a = [2]; b = range(1e6)")
	_, err := roomy.Save(t.Context(), "large.npz")
	b.must(err)
	refuses(t.Context(), "large.npz", "out of memory")
	b.must(os.Truncate("large.npz", 4000))
	refuses(t.Context(), "large.npz", "truncated")
}

func TestInterruptedSaveKeepsTheOldFile(t *testing.T) {
	b := newBench(t, openHost(t, 0))
	dir := t.TempDir()
	path := filepath.Join(dir, "work.npz")
	b.must(os.WriteFile(path, []byte("old"), 0o600))
	b.run("a = range(10)")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := b.Save(ctx, path); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want an interruption", err)
	}
	data, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(dir); string(data) != "old" || len(entries) != 1 {
		t.Errorf("the file holds %q, among %d files", data, len(entries))
	}
}

func TestMoveKeepsEveryKind(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		b := newBench(t, openHost(t, 0))
		b.setEveryKind()
		b.must(b.Move(t.Context(), dev))
		b.shows(everyKind, everyKindShown)
	})
}

func TestFormat5StillOpensIsWrittenAgainAndMoves(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		b, again := newBench(t, openHost(t, 0)), filepath.Join(t.TempDir(), "again.npz")
		for _, path := range []string{"testdata/saved/format5.npz", again} {
			b.must(b.Forget())
			_, err := b.Restore(t.Context(), path)
			b.must(err)
			if path == again {
				b.must(b.Move(t.Context(), dev))
			}
			b.shows("print(weighted([1, 1]), both(2, 3), kit.curve(0), kit.pair)", "[4, 8] [3, 2] 1 value_and_grad of fn area(a, b)\n")
			_, err = b.Save(t.Context(), again)
			b.must(err)
		}
	})
}

func TestFormat6StillOpensIsWrittenAgainAndMoves(t *testing.T) {
	source, err := os.ReadFile("testdata/saved/format6.clv")
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		const pictures = "layers\nsheet\nfilm"
		b, again := newBench(t, openHost(t, 0)), filepath.Join(t.TempDir(), "again.npz")
		b.must(err)
		b.run(string(source))
		drawn := b.run(pictures)
		if !strings.Contains(drawn, "Squares") || !strings.Contains(drawn, "robin") {
			t.Fatalf("drew %s", drawn)
		}
		for _, path := range []string{"testdata/saved/format6.npz", again} {
			b.must(b.Forget())
			_, err := b.Restore(t.Context(), path)
			b.must(err)
			if path == again {
				b.must(b.Move(t.Context(), dev))
			}
			b.shows(pictures, drawn)
			_, err = b.Save(t.Context(), again)
			b.must(err)
		}
	})
}

func TestFormat7StillOpensIsWrittenAgainAndMoves(t *testing.T) {
	opensAgainAndMoves(t, "testdata/saved/format7.npz",
		"print(nothing, settings.limit, half(3), makers[1](), total(1, 2, 3), lib.scaled(2), scaled(1), k, lib.shift(1), label(pi))",
		"None None 1.5 [10, 20] 6 [2, 4] [1, 2] 100 [2, 3] pi is 3.14\n")
}

func TestFormat8StillOpensIsWrittenAgainAndMoves(t *testing.T) {
	opensAgainAndMoves(t, "testdata/saved/format8.npz", "print(a, dense(model.turned), dtype(model.turned), empty.shape, empty.nnz, solve(a[:, :2], [5, 3]), apply([1, 1, 1]))",
		"sparse 2x3 f32, 3 entries\n  [0, 1]  5\n  [1, 0]  3\n  [1, 2]  0 [[0, 2],\n [1, 0]] i64 [4, 7] 0 [1, 1] [10, 6]\n")
}

// The functions that std returns are saved by their place in today's source, with the variables that they see.
// If a change to std fails this test, restoring needs a migration.
func TestTheFunctionsOfStdInFormat8StillOpen(t *testing.T) {
	b := newBench(t, openHost(t, 0))
	_, err := b.Restore(t.Context(), "testdata/saved/format8.npz")
	b.must(err)
	b.shows(`fn all_of(d) {
  seed(1); density = [d.pdf(2), d.logpdf(2)] if "pdf" in d else [d.pmf(2), d.logpmf(2)]
  return concat(density, d.cdf(2), d.logcdf(2), d.sf(2), d.logsf(2), d.ppf(0.3), d.isf(0.3), d.interval(0.5), d.median(), d.mean(), d.var(), d.std(), d.rvs())
}
restored = [all_of(d) for d in laws]; between = decay.sol([0.25, 0.5])
include("testdata/saved/format8.clv")
assert(restored == [all_of(d) for d in laws]); print(allclose(between, exp(-[[0.25], [0.5]]) * [1, 2], rtol=1e-4))`, "true\n")
}

// opensAgainAndMoves restores a fixture on the host, saves it, restores that, and moves it to each engine.
func opensAgainAndMoves(t *testing.T, fixture, program, shown string) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		b, again := newBench(t, openHost(t, 0)), filepath.Join(t.TempDir(), "again.npz")
		for _, path := range []string{fixture, again} {
			b.must(b.Forget())
			_, err := b.Restore(t.Context(), path)
			b.must(err)
			if path == again {
				b.must(b.Move(t.Context(), dev))
			}
			b.shows(program, shown)
			_, err = b.Save(t.Context(), again)
			b.must(errors.Join(err, b.Audit()))
		}
	})
}
