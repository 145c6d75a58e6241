package session

import (
	"os"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/scripttest"
)

func newHostSession(t *testing.T) (*Session, *strings.Builder) {
	dev, err := gpu.Open(gpu.Options{Device: "host"})
	must(t, err)
	t.Cleanup(dev.Close)
	return newSession(t, dev)
}

func TestTourRuns(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		gputest.SkipInSample(t, dev.Info())
		s, output := newSession(t, dev)
		must(t, s.Execute(t.Context(), "x = [42]\n:tour"))
		steps := 0
		for ; s.tour != nil; steps++ {
			must(t, s.Execute(t.Context(), ":clear")) // no step may need an earlier one
			must(t, s.Execute(t.Context(), ""))
		}
		must(t, s.Execute(t.Context(), "x"))
		for _, want := range []string{"[0, 3, 1.72567]", "pending", "unfused", "GB/s", "\n3.1", "[1, 0]", "[1.41421, 3, 10]", "[8, 16, 111]", "[-6, 2]", "back.\n[42]\n"} {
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
	s, output := newHostSession(t)
	must(t, os.WriteFile("my script.clv", []byte("y = x + 1\ny"), 0o600))
	must(t, s.Execute(t.Context(), "x = 1\n:run my script.clv # twice\nx = y\n:run \"my script.clv\""))
	if output.String() != "2\n3\n" {
		t.Errorf("showed %q", output)
	}
}

func TestCompletion(t *testing.T) {
	s, _ := newHostSession(t)
	must(t, os.MkdirAll("data/raw", 0o700))
	must(t, os.WriteFile("data/birds.csv", []byte("bill,body mass\n1,2\n"), 0o600))
	must(t, s.Execute(t.Context(), `tbl = load("data/birds.csv"); shove = 1; fn shoot() = 2
q = table(inner=table(depth=1), f=fn(a, rest..., by) = 1)`))
	for before, want := range map[string]string{
		"1 + sho":          "shoot shove show",
		"whi":              "while",
		"linsp":            "linspace",
		"shove.linsp":      "",
		"f(x).add_":        "add_at add_product add_scaled",
		"tbl.":             "bill",
		`tbl["b`:           "bill body mass",
		`load("da`:         "data/",
		`load('data/`:      "birds.csv raw/",
		"mean(f(x), ski":   "skipnan=",
		"shove.sha":        "shape",
		"q.inner.":         "depth",
		`q.inner["d`:       "depth",
		"q.f(1, by":        "by=",
		`f"{shove} {shov`:  "shove",
		`f"{shove} shov`:   "",
		"x == No":          "None",
		"} cat":            "catch",
		"1 # sho":          "",
		":dev":             ":device :devices",
		":run data/b":      "birds.csv",
		":clear tbl shov":  "shove",
		":time 2 * shov":   "shove",
		":help tan":        "tan tanh",
		":device h":        "host",
		":nosuch sho":      "",
		`print("a\"", sho`: "shoot shove show",
	} {
		if _, choices := s.Complete(before); strings.Join(choices, " ") != want {
			t.Errorf("%s: got %q, want %s", before, choices, want)
		}
	}
}

func TestHelpSaysAnUnknownTopicOnce(t *testing.T) {
	s, _ := newHostSession(t)
	if err := s.Execute(t.Context(), ":help zzzz"); err == nil || strings.Count(err.Error(), "zzzz") != 1 {
		t.Errorf("got %v", err)
	}
}
