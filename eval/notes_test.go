package eval_test

import (
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval"
)

// noted runs work on a new interpreter in an empty folder, and gives what it wrote to each stream.
func noted(t *testing.T, options eval.Options, work func(*eval.Interpreter)) (stdout, stderr string) {
	t.Chdir(t.TempDir())
	var output, notes strings.Builder
	options.Device, options.Stdout, options.Stderr = "host", &output, &notes
	in, err := eval.New(options)
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	work(in)
	return output.String(), notes.String()
}

func writeFile(t *testing.T, name, text string) {
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func expectNote(t *testing.T, about, got, want string) {
	t.Helper()
	if lines := strings.Count(got, "\n"); !strings.Contains(got, want) || lines != min(len(want), 1) {
		t.Errorf("%s: noted %q, want one line with %q", about, got, want)
	}
}

func TestNotesOnScripts(t *testing.T) {
	for source, want := range map[string]string{
		"fn act(v) { v.scale(2) }":                                    "t:1:13: act writes to its parameter v",
		"fn f(v) { for i in range(3) { v[i] = v[i - 1] } }":           "t:1:31: f writes to its parameter v",
		"fn f(a, v) { s = sum(v); v += 1; return s }":                 "parameter v",
		"fn f(v) = v.scale(2)":                                        "",
		"fn f(v) { v[0] = 1; return v }":                              "",
		"fn f(v) { n = 0; while v > 1 { v /= 2; n += 1 }; return n }": "",
		"fn f(v) { fn g() = v; v.abs(); return g }":                   "",
		"x = [-1]; y = x.abs()":                                       "",
		`load("data\raw.csv")`:                                        `t:1:1: the path holds the control code \r`,
		`x = 1; include("lib\new.clv")`:                               `t:1:8: the path holds the control code \n`,
		`save("out\tables/x.csv", 1)`:                                 `control code \t`,
		`load("absent.csv")`:                                          "",
		`load("counted.csv")`:                                         "counted.csv: line 3 is left out as a comment",
		`load("remarks.csv")`:                                         "",
	} {
		_, got := noted(t, eval.Options{}, func(in *eval.Interpreter) {
			writeFile(t, "counted.csv", "what,n\nboxes,2\n# of items,10\n# of bags,4\nlids,3\n")
			writeFile(t, "remarks.csv", "# title,1\nwhat,n\nboxes,2\n# checked, twice\nlids,3\n")
			_ = in.Run(t.Context(), "t", source) // some of these fail
		})
		expectNote(t, source, got, want)
	}
}

func TestAnUnusedDefineIsNoted(t *testing.T) {
	for source, want := range map[string]string{
		"n = 5; print(n)":      "-D:1:1: the script never uses nn; did you mean n?",
		"nn = 5":               "",
		"fn f() = nn":          "",
		`include("uses.clv")`:  "",
		`include("other.clv")`: "never uses nn",
	} {
		_, got := noted(t, eval.Options{}, func(in *eval.Interpreter) {
			writeFile(t, "uses.clv", "x = nn")
			writeFile(t, "other.clv", "x = 1")
			if err := errors.Join(in.Define(t.Context(), "nn", "3"), in.Run(t.Context(), "t", source)); err != nil {
				t.Error(err)
			}
		})
		expectNote(t, source, got, want)
	}
}

func TestThePromptTellsOnceOfAChangedReceiver(t *testing.T) {
	_, got := noted(t, eval.Options{}, func(in *eval.Interpreter) {
		for _, line := range []string{"x = [-1]; x = x.neg(); s = x.sum(); z = (x + 1).abs()", "y = x.scale(2)", "y = x.neg()"} {
			if err := in.Workspace().Enter(t.Context(), line); err != nil {
				t.Error(err)
			}
		}
	})
	expectNote(t, "the prompt", got, "prompt:1:7: this also changed x")
}

func TestSaveLeavesOutWhatCannotBeStored(t *testing.T) {
	output, got := noted(t, eval.Options{Memory: 1 << 20}, func(in *eval.Interpreter) {
		w := in.Workspace()
		err := w.Enter(t.Context(), "a = range(1e5); b = range(1e5) + 1; huge = zeros(1e12)")
		names, saveErr := w.Save(t.Context(), "w.npz")
		if err := errors.Join(err, saveErr, w.Forget()); err != nil || !slices.Equal(names, []string{"a", "b"}) {
			t.Errorf("saved %v: %v", names, err)
		}
		roomy := newBench(t, openHost(t, 0))
		roomy.run(`t = load("w.npz"); assert(t.b == t.a + 1)`)
	})
	expectNote(t, ":save"+output, got, "w.npz: huge is left out")
}

func TestControlCodesFromAFileAreShownAsText(t *testing.T) {
	var failure error
	output, notes := noted(t, eval.Options{}, func(in *eval.Interpreter) {
		writeFile(t, "t.csv", "\ufeffa\x1b[2J,b\u009b\ufffe\n1,2\n")
		w := in.Workspace()
		err := w.Enter(t.Context(), `t = load("t.csv"); name = names(t)[0]; assert(t[name] == [1]); assert(len(name) == 5)
			plot([1, 2], title=names(t)[1], file="p.svg")`)
		_, saveErr := w.Save(t.Context(), "w.npz")
		_, restoreErr := w.Restore(t.Context(), "w.npz")
		if err := errors.Join(err, saveErr, restoreErr); err != nil {
			t.Fatal(err)
		}
		failure = w.Enter(t.Context(), `print(t, names(t), name, name + "!", format("%s", names(t)[1]), "\a"); t.nothing_like_it`)
		if svg, _ := os.ReadFile("p.svg"); xml.Unmarshal(svg, &struct{}{}) != nil {
			t.Errorf("the SVG is not XML:\n%.300s", svg)
		}
	})
	all := fmt.Sprint(output, notes, failure)
	if strings.ContainsAny(all, "\x1b\u009b") || strings.Count(all, `a\x1b[2J`) != 5 || !strings.Contains(output, "\a") {
		t.Errorf("showed %q", all)
	}
}

func TestTablesSayWhatTheyLeaveOutOrFillIn(t *testing.T) {
	for source, want := range map[string]string{
		"merge(table(k=[1, 2, 2]), table(k=[1, 3]))":              "t:1:1: merge leaves out the rows with no partner, 2 of the first table and 1 of the second",
		`merge(table(k=[1, 2, 2]), table(k=[1, 3]), how="inner")`: "",
		"merge(table(k=[1, 1]), table(k=[1]))":                    "",
		"concat(table(a=[1], mass=[2]), table(a=[1]))":            `concat fills in missing values for the column "mass", which 1 of the 2 tables lack`,
		"concat(table(), table(a=[1]))":                           "",
	} {
		_, got := noted(t, eval.Options{}, func(in *eval.Interpreter) {
			if err := in.Run(t.Context(), "t", source); err != nil {
				t.Error(err)
			}
		})
		expectNote(t, source, got, want)
	}
}
