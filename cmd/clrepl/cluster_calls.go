package main

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/clrepl/clrepl/lang"
)

// callsCluster reports whether the program's text calls a built-in that needs MPI. MPI then starts before the device does, so that
// the ranks know how to share their machine, and so that an early error on one ends them all. A call that is not seen here starts MPI when it runs.
func callsCluster(c *config) bool {
	s := callSurvey{called: map[string]bool{}, defined: map[string]bool{}, read: map[string]bool{}}
	for _, text := range append([]string{c.code}, c.defines...) {
		s.addText(text, ".")
	}
	s.addFile(c.script)
	return slices.ContainsFunc([]string{"rank", "ranks", "all_sum", "all_min", "all_max", "all_gather", "broadcast", "exchange"},
		func(name string) bool { return s.called[name] && !s.defined[name] })
}

// callSurvey collects the functions that a program calls and defines. It passes over faults, which the interpreter will report.
type callSurvey struct{ called, defined, read map[string]bool }

func (s callSurvey) addFile(path string) {
	// A pipe can be read only once.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > lang.MaxSourceSize || s.read[path] {
		return
	}
	s.read[path] = true
	text, _ := os.ReadFile(path)
	s.addText(string(text), filepath.Dir(path))
}

func (s callSurvey) addText(text, folder string) {
	statements, _ := lang.Parse(&lang.Source{Text: text})
	for _, statement := range statements {
		s.addNode(statement.Node, folder)
	}
}

func (s callSurvey) addNode(n *lang.Node, folder string) {
	switch {
	case n == nil:
		return
	case n.Kind == lang.Function:
		s.defined[n.Text] = true
	case n.Kind != lang.Call || n.Kids[0].Kind != lang.Name:
	case (n.Kids[0].Text == "include" || n.Kids[0].Text == "import") && len(n.Kids) == 2 && n.Kids[1].Kind == lang.String:
		path := n.Kids[1].Text
		if !filepath.IsAbs(path) {
			path = filepath.Join(folder, path)
		}
		s.addFile(path)
	default:
		s.called[n.Kids[0].Text] = true
	}
	for _, kid := range n.Kids {
		s.addNode(kid, folder)
	}
}
