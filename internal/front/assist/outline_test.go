package assist

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/lang"
)

// The outline does not use the parser, so this holds the two together on real programs.
func TestEachNameInARealProgramIsFound(t *testing.T) {
	examples, _ := filepath.Glob("../../../examples/*.clv")
	library, _ := filepath.Glob("../../../std/*.clv")
	s, checked := surroundings(), 0
	predefined := strings.Fields("None args e inf nan pi script_dir")
	for _, path := range append(examples, library...) {
		source, err := ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		statements, err := lang.Parse(source)
		if err != nil {
			t.Fatal(err)
		}
		o := NewOutline(source)
		for _, statement := range statements {
			eachName(statement.Node, func(name *lang.Node) {
				place, found := s.At(o, name.Offset).Definition()
				isFromOutside := s.Builtins.Find(name.Text) != nil || name.Text[0] == '_' || slices.Contains(predefined, name.Text)
				if found && source.Text[place.Start:place.End] != name.Text || !found && !isFromOutside {
					t.Errorf("%s: %s is not found", lang.Position{Source: source, Offset: name.Offset}, name.Text)
				}
				checked++
			})
		}
	}
	if checked < 10_000 {
		t.Errorf("there were only %d names", checked)
	}
}

func eachName(n *lang.Node, visit func(*lang.Node)) {
	if n == nil {
		return
	}
	if n.Kind == lang.Name {
		visit(n)
	}
	for _, kid := range n.Kids {
		eachName(kid, visit)
	}
}
