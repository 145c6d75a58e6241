package workspace

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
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

func (s Session) Save(ctx context.Context, path string) ([]string, error) {
	names := slices.DeleteFunc(s.Vars.Names(), func(name string) bool { return name == "ans" })
	return names, s.Runner.Guard(ctx, func() {
		w := &saver{
			manifest: manifest{Format: saveFormat, Variables: map[string]savedValue{}},
			taken:    map[string]bool{manifestEntry: true}, sources: map[*lang.Node]int{}, calls: map[*value.Frame]int{},
		}
		for _, name := range names {
			w.Variables[name] = w.value(name, s.Vars.Get(name))
		}
		var nowhere fault.Site
		data, err := json.Marshal(w.manifest)
		nowhere.Check(err)
		w.entries.Add(manifestEntry, value.Text(string(data)))
		nowhere.Check(s.Context.WriteFile(path, &w.entries))
	})
}

// saver collects the manifest and the entries.
type saver struct {
	manifest
	entries value.Table
	taken   map[string]bool
	sources map[*lang.Node]int
	calls   map[*value.Frame]int
}

func (w *saver) value(name string, x value.Value) savedValue {
	switch x.Kind {
	case value.ListKind:
		return savedValue{Kind: savedList, Strings: x.List()}
	case value.TextColumnKind:
		return savedValue{Kind: savedText, Rows: int(x.Re), Why: x.NotNumbers().Error()}
	case value.TableKind:
		saved := savedValue{Kind: savedTable, Strings: x.Table().Names}
		for i, column := range x.Table().Values {
			saved.Columns = append(saved.Columns, w.value(name+"."+saved.Strings[i], column))
		}
		return saved
	case value.FunctionKind:
		fn := x.Function()
		if fn.Code == nil {
			return savedValue{Kind: savedBuiltin, Name: fn.Name}
		}
		return savedValue{Kind: savedFunction, Code: new(w.code(fn.Code, fn.Parent))}
	}
	for w.taken[name] {
		name += "_"
	}
	w.taken[name] = true
	w.entries.Add(name, x)
	return savedValue{Kind: savedEntry, Entry: name}
}

func (w *saver) code(code *value.Code, parent *value.Frame) savedCode {
	top := code.Scope.Top
	if _, known := w.sources[top.Node]; !known {
		w.sources[top.Node] = len(w.Sources)
		w.Sources = append(w.Sources, top.Text)
	}
	saved := savedCode{Source: w.sources[top.Node], Number: code.Scope.Number}
	if parent != nil {
		saved.Within = new(w.call(parent))
	}
	return saved
}

// call numbers a frame before it saves its variables, as these may be functions that see it.
func (w *saver) call(f *value.Frame) int {
	if number, known := w.calls[f]; known {
		return number
	}
	number, variables := len(w.Calls), map[string]savedValue{}
	w.calls[f] = number
	w.Calls = append(w.Calls, savedCall{Variables: variables})
	code := w.code(f.Code, f.Parent)
	w.Calls[number].Code = code
	locals := &f.Code.Scope.Locals
	for _, name := range slices.Sorted(locals.All()) {
		slot, _ := locals.Index(name)
		if x := f.Slots[slot]; x.Kind != value.UndefinedKind {
			variables[name] = w.value(fmt.Sprintf("%s.%d.%s", f.Code.Name, number, name), x)
		}
	}
	return number
}
