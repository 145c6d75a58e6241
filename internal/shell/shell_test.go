package shell

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/scripttest"
)

func newHostShell(t *testing.T) (*shell, *strings.Builder) {
	dev, err := gpu.Open(gpu.Options{Device: "host"})
	must(t, err)
	t.Cleanup(dev.Close)
	return newShell(t, dev)
}

func TestTourRuns(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *gpu.Device) {
		s, output := newShell(t, dev)
		must(t, s.execute(t.Context(), "x = [42]\n:tour"))
		steps := 0
		for ; s.tour != nil; steps++ {
			must(t, s.execute(t.Context(), ":clear")) // no step may need an earlier one
			must(t, s.execute(t.Context(), ""))
		}
		must(t, s.execute(t.Context(), "x"))
		for _, want := range []string{"[0, 3, 1.72567]", "pending", "kernel void", "GB/s", "\n3.1", "[1, 0]", "[1.41421, 3, 10]", "back.\n[42]\n"} {
			if !strings.Contains(output.String(), want) {
				t.Errorf("the tour did not show %q", want)
			}
		}
		if steps != len(tourSteps()) {
			t.Errorf("the tour took %d Enters for %d steps", steps, len(tourSteps()))
		}
	})
}

func TestRunFile(t *testing.T) {
	s, output := newHostShell(t)
	must(t, os.WriteFile("my script.clv", []byte("y = x + 1\ny"), 0o600))
	must(t, s.execute(t.Context(), "x = 1\n:run my script.clv # twice\nx = y\n:run \"my script.clv\""))
	if output.String() != "2\n3\n" {
		t.Errorf("showed %q", output)
	}
}

func TestCompletion(t *testing.T) {
	s, _ := newHostShell(t)
	must(t, os.MkdirAll("data/raw", 0o700))
	must(t, os.WriteFile("data/birds.csv", []byte("bill,body mass\n1,2\n"), 0o600))
	must(t, s.execute(t.Context(), `tbl = load("data/birds.csv"); speed = 1; fn spin() = 2`))
	for before, want := range map[string]string{
		"1 + sp":          "speed spin split",
		"whi":             "while",
		"linsp":           "linspace",
		"speed.linsp":     "",
		"f(x).add_":       "add_at add_product add_scaled",
		"tbl.":            "bill",
		`tbl["b`:          "bill body mass",
		`load("da`:        "data/",
		`load('data/`:     "birds.csv raw/",
		"mean(f(x), ski":  "skipnan=",
		"1 # sp":          "",
		":de":             ":device :devices",
		":run data/b":     "birds.csv",
		":clear tbl spe":  "speed",
		":time 2 * spe":   "speed",
		":help tan":       "tan tanh",
		":device h":       "host",
		":nosuch sp":      "",
		`print("a\"", sp`: "speed spin split",
	} {
		if _, choices := s.complete(before); strings.Join(choices, " ") != want {
			t.Errorf("%s: got %q, want %s", before, choices, want)
		}
	}
}

func TestEntriesEndWhereStatementsDo(t *testing.T) {
	want := []string{
		"1", "[1,\n2]", "if a { b() }\n\n# c\nelse { d() }", "if a { b() }", "elsewhere = 1", "m[\n:, 1]",
		":time for i in v {\n}", ":run (", "1 +)", "f(",
	}
	lines := &plainReader{input: bufio.NewReader(strings.NewReader(strings.Join(want, "\r\n"))), prompts: io.Discard}
	var got []string
	for entry, err := readEntry(lines, ""); err == nil; entry, err = readEntry(lines, "") {
		got = append(got, entry)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrap(t *testing.T) {
	for text, want := range map[string]string{
		"[1, 2]\n":                                "[1, 2]\n",
		" [100, 200, 300, 400, 500]\n":            " [100, 200, 300, 400,\n  500]\n",
		"t  [100, 200, 300, 400]":                 "t  [100, 200, 300,\n    400]",
		"[1, ..., 99] (1000 f64)\n":               "[1, ..., 99]\n (1000 f64)\n",
		"1,2,3,4,5,6,7,8,9,10,11,12\n":            "1,2,3,4,5,6,7,8,9,10,11,12\n",
		"\x1b[31ma line with colour in it\n\n":    "\x1b[31ma line with colour in\nit\n\n",
		"日本語 日本語 日本語 日本語":                         "日本語 日本語 日本語\n日本語",
		"  code that is too long to fit\n    ^\n": "  code that is too long to fit\n    ^\n",
	} {
		if got := wrap(text, 21); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestHistoryFileIsBounded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "history")
	h := loadHistory(path)
	for i := range 2*mostHistory + 1 {
		h.add(fmt.Sprint("entry\n", i))
	}
	entries := loadHistory(path).entries
	data, err := os.ReadFile(path)
	if must(t, err); !slices.Equal(entries, h.entries) || strings.Count(string(data), "\n") != mostHistory {
		t.Errorf("got %d entries from %d lines, want the last %d", len(entries), strings.Count(string(data), "\n"), mostHistory)
	}
}

func TestHelpSaysAnUnknownTopicOnce(t *testing.T) {
	s, _ := newHostShell(t)
	if err := s.execute(t.Context(), ":help zzzz"); err == nil || strings.Count(err.Error(), "zzzz") != 1 {
		t.Errorf("got %v", err)
	}
}
