package workspace

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/library/files"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
)

// A saved workspace is an .npz file. Each array, number, bool and string is an entry, named after
// its variable; a manifest, as JSON in one more entry, ties them together and holds the rest.
// Files that users have must go on opening: add to the format, and raise saveFormat if an older
// clrepl would then misread it. A file gets the oldest format that can hold its values.
const (
	firstFormat   = 1
	itemsFormat   = 2 // adds savedItems
	kernelFormat  = 3 // adds savedKernel
	codedFormat   = 4 // adds savedCoded
	derivedFormat = 5 // adds savedDerived
	pictureFormat = 6 // adds savedPicture
	moduleFormat  = 7 // adds savedNone and Modules
	sparseFormat  = 8 // adds savedSparse, and the module of std
	saveFormat    = sparseFormat
	manifestEntry = "clrepl.json" // no variable has a dot in its name
)

type manifest struct {
	Format    int                   `json:"format"`
	Variables map[string]savedValue `json:"variables"`
	Sources   []string              `json:"sources,omitempty"` // top-level statements that define functions
	Calls     []savedCall           `json:"calls,omitempty"`
	Modules   []savedModule         `json:"modules,omitempty"`
}

// savedModule is a file that was imported, so that its functions need the file no more.
type savedModule struct {
	Sources   []int                 `json:"sources"` // those of the manifest that stood in it
	Variables map[string]savedValue `json:"variables"`
	// IsStd is set for the library, whose calls may return functions too. Each of its sources is only the name of a function.
	IsStd bool `json:"std,omitempty"`
}

// The kinds of savedValue, and the fields that each uses.
const (
	savedEntry    = "entry"    // Entry
	savedList     = "list"     // Strings
	savedItems    = "items"    // a list that is not all strings: Columns
	savedTable    = "table"    // Strings (the names), Columns
	savedText     = "text"     // a table's column that is unreadable: Rows, Why
	savedCoded    = "coded"    // a column of text: Strings (its words), Entry (its codes), Why
	savedBuiltin  = "builtin"  // Name
	savedFunction = "function" // Code
	savedKernel   = "kernel"   // Name, and its OpenCL C as the one of Strings
	savedDerived  = "derived"  // a derivative: Name (of the built-in that made it), the one of Columns, By, Listed
	savedNone     = "none"
	savedSparse   = "sparse"  // Columns: the rows, columns and values of its entries, and its shape
	savedPicture  = "picture" // the call that makes it: Name, Columns (its arguments), Strings (the names of the last ones)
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
	By      []int        `json:"by,omitempty"`
	Listed  bool         `json:"listed,omitempty"`
	// FromFile marks a string, or a list of them, whose control codes are shown escaped.
	FromFile bool `json:"from_file,omitempty"`
}

// savedCode is the function of that number, in the order written, in one of the Sources.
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

// Save writes all variables but ans to an .npz file, and gives their names.
func (w Workspace) Save(ctx context.Context, path string) ([]string, error) {
	names := slices.DeleteFunc(w.Vars.Names(), func(name string) bool { return name == "ans" || w.leavesOut(path, name) })
	return names, w.Runner.Guard(ctx, func() {
		s := &saver{
			manifest: manifest{Format: firstFormat, Variables: map[string]savedValue{}}, context: w.Context,
			taken: map[string]bool{manifestEntry: true}, sources: map[*lang.Node]int{}, calls: map[*value.Frame]int{}, modules: map[*value.Module]int{},
		}
		var captures value.Captures
		for _, name := range names {
			s.Variables[name] = s.value(name, w.Vars.Get(name))
			captures.Visit(w.Vars.Get(name), s.captured)
		}
		for _, module := range captures.Modules {
			s.module(module)
		}
		var nowhere fault.Site
		data, err := json.Marshal(s.manifest)
		nowhere.Check(err)
		s.entries.Add(manifestEntry, value.Text(string(data)))
		nowhere.Check(files.WriteFile(w.Context, nowhere, path, &s.entries))
	})
}

// leavesOut reports, and notes, that a variable has a pending array which could never be stored, and so never restored.
func (w Workspace) leavesOut(path, name string) bool {
	for _, a := range value.Kept(w.Vars.Get(name)) {
		if !a.Stored() && !w.Context.Device.CanStore(a) {
			w.Context.Note(fmt.Sprintf("%s: %s is left out, as its array (%s) is too large to store", path, name, value.ArraySummary(a)))
			return true
		}
	}
	return false
}

// saver collects the manifest and the entries.
type saver struct {
	manifest
	context *builtin.Context
	entries value.Table
	taken   map[string]bool
	sources map[*lang.Node]int
	calls   map[*value.Frame]int
	modules map[*value.Module]int
}

func (w *saver) value(name string, x value.Value) savedValue {
	switch x.Kind {
	case value.ListKind:
		if coded, ok := x.List().Coded(); ok {
			return w.coded(name, coded)
		}
		if !x.List().IsText() {
			return w.items(name, x.Parts())
		}
		return savedValue{Kind: savedList, Strings: x.List().Strings(fault.Site{}), FromFile: slices.ContainsFunc(x.List().Values, value.Value.HasFileCodes)}
	case value.PictureKind:
		w.Format = max(w.Format, pictureFormat)
		return savedValue{Kind: savedPicture, Name: x.Picture().Name, Strings: x.Picture().Keywords, Columns: w.items(name, x.Parts()).Columns}
	case value.SparseKind:
		w.Format = max(w.Format, sparseFormat)
		parts := append(w.context.Builtin(fault.Site{}, "find", nil, x).Tuple(), w.context.Builtin(fault.Site{}, "shape", nil, x))
		return savedValue{Kind: savedSparse, Columns: w.value(name, value.OfTable(value.TableOf([]string{"row", "col", "data", "shape"}, parts))).Columns}
	case value.NoneKind:
		w.Format = max(w.Format, moduleFormat)
		return savedValue{Kind: savedNone}
	case value.UnreadableKind:
		return savedValue{Kind: savedText, Rows: int(x.Re), Why: x.NotNumbers().Error()}
	case value.TableKind:
		saved := savedValue{Kind: savedTable, Strings: x.Table().Names}
		for i, column := range x.Table().Values {
			saved.Columns = append(saved.Columns, w.value(name+"."+saved.Strings[i], column))
		}
		return saved
	case value.FunctionKind:
		fn := x.Function()
		if fn.Kernel != nil {
			w.Format = max(w.Format, kernelFormat)
			return savedValue{Kind: savedKernel, Name: fn.Kernel.Entry, Strings: []string{fn.Kernel.Source}}
		}
		if d := fn.Derivative; d != nil {
			w.Format = max(w.Format, derivedFormat)
			return savedValue{Kind: savedDerived, Name: fn.Name, Columns: []savedValue{w.value(name, value.OfFunction(d.Of))}, By: d.By, Listed: d.Listed}
		}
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
	return savedValue{Kind: savedEntry, Entry: name, FromFile: x.HasFileCodes()}
}

func (w *saver) coded(name string, coded value.Coded) savedValue {
	w.Format = max(w.Format, codedFormat)
	saved := savedValue{Kind: savedCoded, Strings: coded.Words, Entry: w.value(name, value.OfArray(coded.Codes)).Entry}
	if coded.NotNumbers != nil {
		saved.Why = coded.NotNumbers.Error()
	}
	return saved
}

func (w *saver) items(name string, items []value.Value) savedValue {
	w.Format = max(w.Format, itemsFormat)
	saved := savedValue{Kind: savedItems}
	for i, item := range items {
		saved.Columns = append(saved.Columns, w.value(fmt.Sprint(name, ".", i), item))
	}
	return saved
}

func (w *saver) code(code *value.Code, parent *value.Frame) savedCode {
	top := code.Scope.Top
	if _, known := w.sources[top.Node]; !known {
		w.sources[top.Node] = len(w.Sources)
		w.Sources = append(w.Sources, top.Text)
		if code.Module.IsStd() {
			w.Format, w.Sources[len(w.Sources)-1] = max(w.Format, sparseFormat), top.Node.Text
		}
		if code.Module != nil {
			number := w.moduleNumber(code.Module)
			w.Modules[number].Sources = append(w.Modules[number].Sources, w.sources[top.Node])
		}
	}
	saved := savedCode{Source: w.sources[top.Node], Number: code.Scope.Number}
	if parent != nil {
		saved.Within = new(w.call(parent))
	}
	return saved
}

func (w *saver) moduleNumber(m *value.Module) int {
	if _, known := w.modules[m]; !known {
		w.Format, w.modules[m] = max(w.Format, moduleFormat), len(w.Modules)
		w.Modules = append(w.Modules, savedModule{Variables: map[string]savedValue{}, IsStd: m.IsStd()})
	}
	return w.modules[m]
}

func (w *saver) module(m *value.Module) {
	number := w.moduleNumber(m)
	for _, name := range m.Names() {
		saved := w.value(fmt.Sprintf("module.%d.%s", number, name), m.Get(name))
		w.Modules[number].Variables[name] = saved
	}
}

// call numbers a frame, and the frames around it.
func (w *saver) call(f *value.Frame) int {
	if number, known := w.calls[f]; known {
		return number
	}
	code := w.code(f.Code, f.Parent)
	w.calls[f] = len(w.Calls)
	w.Calls = append(w.Calls, savedCall{Code: code, Variables: map[string]savedValue{}})
	return w.calls[f]
}

func (w *saver) captured(f *value.Frame, name string, cell *value.Value) {
	number := w.call(f)
	saved := w.value(fmt.Sprintf("%s.%d.%s", f.Code.Name, number, name), *cell)
	w.Calls[number].Variables[name] = saved
}
