package autodiff

import (
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
)

// Entry is what a test may see of an entry of a tape.
type Entry struct {
	At       fault.Site
	Spec     string
	Operands []int
	Saved    []value.Value
}

// InnermostTape gives the entries of the newest tape that is recording.
func (t *Tracer) InnermostTape() (entries []Entry) {
	tp, saved := t.tapes[len(t.tapes)-1], 0
	for _, e := range tp.entries {
		shown := Entry{At: e.at, Spec: "number", Saved: tp.saved[saved:e.saved]}
		if e.spec.Rank() > 0 {
			shown.Spec = e.spec.Type.String() + strings.ReplaceAll(fmt.Sprint(e.spec.Sizes), " ", ", ")
		}
		for _, edge := range e.edges {
			shown.Operands = append(shown.Operands, edge.to)
		}
		entries, saved = append(entries, shown), e.saved
	}
	return entries
}
