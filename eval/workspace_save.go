package eval

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/clrepl/clrepl/lang"
)

// A saved workspace is an .npz file. Each array, number, bool and string is an entry, named after
// its variable; a manifest, as JSON in one more entry, ties them together and holds the rest.
// Files that users have must go on opening: add to the format, and raise saveFormat if an older
// clrepl would then misread it.
const (
	saveFormat    = 1
	manifestEntry = "clrepl.json" // no variable has a dot in its name
)

type manifest struct {
	Format    int                   `json:"format"`
	Variables map[string]savedValue `json:"variables"`
	Sources   []string              `json:"sources,omitempty"` // top-level statements that define functions
	Calls     []savedCall           `json:"calls,omitempty"`
}

// The kinds of savedValue, and the fields that each uses.
const (
	savedEntry    = "entry"    // Entry
	savedList     = "list"     // Strings
	savedTable    = "table"    // Strings (the names), Columns
	savedText     = "text"     // a table's column that is not numbers: Rows, Why
	savedBuiltin  = "builtin"  // Name
	savedFunction = "function" // Code
)

type savedValue struct {
	Kind    string       `json:"kind"`
	Entry   string       `json:"entry,omitempty"`
	Strings []string     `json:"strings,omitempty"`
	Columns []savedValue `json:"columns,omitempty"`
	Rows    int          `json:"rows,omitempty"`
	Why     string       `json:"why,omitempty"`
	Name    string       `json:"name,omitempty"`
	Code    *savedCode   `json:"code,omitempty"`
}

// savedCode is the fn statement of that number, in the order written, in one of the Sources.
type savedCode struct {
	Source int  `json:"source"`
	Number int  `json:"number"`
	Within *int `json:"within,omitempty"` // the one of the Calls whose variables it sees
}

// savedCall is a finished call that returned a function.
type savedCall struct {
	Code      savedCode             `json:"code"`
	Variables map[string]savedValue `json:"variables"`
}

// definitionsIn appends the fn statements under n, in the order written.
func definitionsIn(found []*lang.Node, n *lang.Node) []*lang.Node {
	if n == nil {
		return found
	}
	if n.Kind == lang.Function {
		found = append(found, n)
	}
	for _, kid := range n.Kids {
		found = definitionsIn(found, kid)
	}
	return found
}

func (s session) Save(ctx context.Context, path string) ([]string, error) {
	in := s.in
	names := slices.DeleteFunc(in.variableNames(), func(name string) bool { return name == "ans" })
	return names, in.guard(ctx, func() {
		w := &saver{
			manifest: manifest{Format: saveFormat, Variables: map[string]savedValue{}},
			taken:    map[string]bool{manifestEntry: true}, sources: map[*lang.Node]int{}, calls: map[*frame]int{},
		}
		for _, name := range names {
			w.Variables[name] = w.value(name, *in.globals[name])
		}
		var nowhere site
		data, err := json.Marshal(w.manifest)
		nowhere.check(err)
		w.entries.add(manifestEntry, text(string(data)))
		nowhere.check(in.writeFile(path, &w.entries))
	})
}

// saver collects the manifest and the entries.
type saver struct {
	manifest
	entries table
	taken   map[string]bool
	sources map[*lang.Node]int
	calls   map[*frame]int
}

func (w *saver) value(name string, x value) savedValue {
	switch x.kind {
	case listKind:
		return savedValue{Kind: savedList, Strings: x.list()}
	case textColumnKind:
		return savedValue{Kind: savedText, Rows: int(x.re), Why: (*(*error)(x.ref)).Error()}
	case tableKind:
		saved := savedValue{Kind: savedTable, Strings: x.table().names}
		for i, column := range x.table().values {
			saved.Columns = append(saved.Columns, w.value(name+"."+saved.Strings[i], column))
		}
		return saved
	case functionKind:
		fn := x.function()
		if fn.builtin != nil {
			return savedValue{Kind: savedBuiltin, Name: fn.builtin.name}
		}
		return savedValue{Kind: savedFunction, Code: new(w.code(fn.code, fn.parent))}
	}
	for w.taken[name] {
		name += "_"
	}
	w.taken[name] = true
	w.entries.add(name, x)
	return savedValue{Kind: savedEntry, Entry: name}
}

func (w *saver) code(code *functionCode, parent *frame) savedCode {
	top := code.origin.top
	if _, known := w.sources[top.Node]; !known {
		w.sources[top.Node] = len(w.Sources)
		w.Sources = append(w.Sources, top.Text)
	}
	saved := savedCode{Source: w.sources[top.Node], Number: slices.Index(definitionsIn(nil, top.Node), code.origin.node)}
	if parent != nil {
		saved.Within = new(w.call(parent))
	}
	return saved
}

// call numbers a frame before it saves its variables, as these may be functions that see it.
func (w *saver) call(f *frame) int {
	if number, known := w.calls[f]; known {
		return number
	}
	number, variables := len(w.Calls), map[string]savedValue{}
	w.calls[f] = number
	w.Calls = append(w.Calls, savedCall{Variables: variables})
	code := w.code(f.code, f.parent)
	w.Calls[number].Code = code
	slots := f.code.origin.scope.slots
	for _, name := range slices.Sorted(maps.Keys(slots)) {
		if x := f.slots[slots[name]]; x.kind != undefinedKind {
			variables[name] = w.value(fmt.Sprintf("%s.%d.%s", f.code.name, number, name), x)
		}
	}
	return number
}
