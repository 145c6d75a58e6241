package session

import (
	"errors"
	"strings"
	"testing"
)

func TestEdit(t *testing.T) {
	s, output := newHostSession(t)
	for _, step := range []struct{ entry, opened, saved, shown string }{
		{entry: "# doubles\nfn f(x) = 2 * x"},
		{entry: ":edit f", opened: "# doubles\nfn f(x) = 2 * x\n", saved: "fn f(x) = 3 * x\n"},
		{entry: "f(2)", shown: "6\n"},
		{entry: ":vars", shown: "fn f(x)"},
		{entry: ":edit", opened: "f(2)\n", saved: "f(2) +* 1\r\n", shown: "prompt:1:7"},
		{entry: ":edit", opened: "f(2) +* 1\n", saved: "f(2) + 1\n", shown: "7\n"},
		{entry: ":edit", opened: "f(2) + 1\n", saved: " \n"},
		{entry: ":edit fresh", opened: "fn fresh() {\n}\n", saved: "fn fresh() = 5\nfresh()", shown: "5\n"},
		{entry: ":edit sum", shown: "sum is built in"},
		{entry: ":edit ans", shown: "ans is the number 5, and not a function"},
		{entry: ":edit a b", shown: `:edit takes the name of a function, found "a b"`},
	} {
		opened := ""
		s.Edit = func(text string) (string, error) {
			opened = text
			return step.saved, nil
		}
		output.Reset()
		s.Report(s.Execute(t.Context(), step.entry))
		if opened != step.opened || !strings.Contains(output.String(), step.shown) || (step.shown == "" && output.Len() > 0) {
			t.Errorf("%s opened %q and showed %q, want %q and %q", step.entry, opened, output, step.opened, step.shown)
		}
	}
}

func TestEditRunsNothingIfTheEditorFails(t *testing.T) {
	s, output := newHostSession(t)
	if err := s.Execute(t.Context(), ":edit"); err == nil || !strings.Contains(err.Error(), "needs a terminal") {
		t.Errorf("without an editor: got %v", err)
	}
	failure := errors.New("no editor")
	s.Edit = func(string) (string, error) { return "print(1)", failure }
	if err := s.Execute(t.Context(), ":edit"); !errors.Is(err, failure) || output.Len() > 0 {
		t.Errorf("got %v and %q", err, output)
	}
}
