package eval

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
)

// parse parses code that is about to run. It notes the first literal that an i64 would hold and a
// number cannot, because such a literal, an identifier say, quietly matches the wrong elements.
func (in *Interpreter) parse(source *lang.Source) ([]lang.Statement, error) {
	statements, err := lang.Parse(source)
	for _, s := range statements {
		if n := roundedInteger(s.Node); n != nil {
			at := lang.Position{Source: source, Offset: n.Offset}
			in.context.Note(fmt.Sprintf("%s: %s is rounded to %.0f, as a number is a 64-bit float", at, n.Text, n.Value))
			break
		}
	}
	return statements, err
}

// roundedInteger gives the first such literal under n, or nil.
func roundedInteger(n *lang.Node) *lang.Node {
	if n == nil {
		return nil
	}
	if n.Kind == lang.Number && n.Value >= value.WholeBound {
		written, err := strconv.ParseUint(strings.ReplaceAll(n.Text, "_", ""), 10, 63)
		if err == nil && written != uint64(n.Value) {
			return n
		}
	}
	for _, kid := range n.Kids {
		if found := roundedInteger(kid); found != nil {
			return found
		}
	}
	return nil
}
