package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/library/files"
	"github.com/clrepl/clrepl/eval/internal/library/pictures"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/formats"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// Restore sets the variables that Save wrote, and gives their names. It rebuilds every value before it sets any variable.
func (w Workspace) Restore(ctx context.Context, path string) (names []string, err error) {
	err = w.Runner.Guard(ctx, func() {
		r := &restorer{workspace: w, path: path, entries: map[string]value.Value{}}
		r.read()
		r.compile()
		r.rebuildCalls()
		values := map[string]value.Value{}
		var captures value.Captures
		for name, saved := range r.Variables {
			values[name] = captures.SealRebuilt(r.variable(saved))
		}
		r.fillModules(&captures)
		for name, x := range values {
			value.Store(w.Vars.Cell(name), x)
		}
		names = slices.Sorted(maps.Keys(values))
	})
	return names, err
}

// restorer turns a saved workspace back into values.
type restorer struct {
	manifest
	workspace Workspace
	path      string
	entries   map[string]value.Value
	codes     [][]*value.Code // by source, then in the order written
	frames    []*value.Frame
	modules   []*value.Module
	within    *value.Module // that of the call whose variables are being rebuilt
}

// expect stops at a manifest that Save cannot have written.
func (r *restorer) expect(holds bool, problem string) {
	if !holds {
		fault.Site{}.Fail("%s is damaged: %s", r.path, problem)
	}
}

func (r *restorer) read() {
	var nowhere fault.Site
	if loaded := files.ReadFile(r.workspace.Context, nowhere.Check, r.path, formats.Options{}); loaded.Kind == value.TableKind {
		for i, name := range loaded.Table().Names {
			r.entries[name] = loaded.Table().Values[i]
		}
	}
	entry := r.entries[manifestEntry]
	if entry.Kind != value.StringKind {
		nowhere.Fail("%s was not written by :save; t = load(%[1]q) reads its arrays", r.path)
	}
	// A later format may not fit the rest of the manifest, so its number is looked at first.
	err := json.Unmarshal([]byte(entry.Text()), &r.manifest)
	if r.Format > saveFormat {
		nowhere.Fail("%s has format %d, and this clrepl reads up to %d; use a newer one, or t = load(%[1]q) for the arrays", r.path, r.Format, saveFormat)
	}
	r.expect(err == nil && r.Format > 0, "its manifest cannot be read")
}

// compile gets the code of every function, and runs nothing.
func (r *restorer) compile() {
	moduleOf := map[int]*value.Module{}
	for i, saved := range r.Modules {
		r.modules = append(r.modules, &value.Module{})
		if saved.IsStd {
			r.expect(len(saved.Variables) == 0, "the library has variables")
			r.modules[i] = value.NewStdModule()
		}
		for _, source := range saved.Sources {
			moduleOf[source] = r.modules[i]
		}
	}
	for i, text := range r.Sources {
		source := &lang.Source{Name: r.path, Text: text}
		if moduleOf[i].IsStd() {
			b := r.workspace.Context.Library.Named(text)
			r.expect(b != nil && b.Written != nil, "there is no built-in "+text)
			source = r.workspace.Context.Library.SourceOf(b)
		}
		statements, err := lang.Parse(source)
		fault.Site{}.Check(err)
		r.expect(len(statements) == 1, "a source is not one statement")
		_, codes := r.workspace.Runner.Compile(source, moduleOf[i], statements[0])
		r.codes = append(r.codes, codes)
	}
}

// fillModules gives the modules their variables, and hands them to the workspace.
func (r *restorer) fillModules(captures *value.Captures) {
	values := map[*value.Value]value.Value{}
	for i, module := range r.modules {
		for name, saved := range r.Modules[i].Variables {
			values[module.Cell(name)] = captures.SealRebuilt(r.variable(saved))
		}
	}
	for cell, x := range values {
		value.Store(cell, x)
	}
	r.workspace.Vars.Modules = append(r.workspace.Vars.Modules, r.modules...)
}

func (r *restorer) code(saved *savedCode) *value.Code {
	r.expect(saved != nil && within(saved.Source, r.codes) && within(saved.Number, r.codes[saved.Source]), "a function has no source")
	return r.codes[saved.Source][saved.Number]
}

func within[T any](index int, items []T) bool { return 0 <= index && index < len(items) }

func (r *restorer) function(saved *savedCode) *value.Function {
	code := r.code(saved)
	var parent *value.Frame
	var sees *resolve.Function
	if saved.Within != nil && within(*saved.Within, r.frames) {
		parent = r.frames[*saved.Within]
		sees = parent.Code.Scope
	}
	r.expect(sees == code.Scope.Parent, "a function lacks the variables around it")
	return code.DefinedIn(parent)
}

// rebuildCalls makes all frames before it fills any, as their functions may see one another's.
func (r *restorer) rebuildCalls() {
	for _, saved := range r.Calls {
		code := r.code(&saved.Code)
		r.frames = append(r.frames, &value.Frame{Code: code, Slots: make([]value.Value, code.Scope.Locals.Len()), Finished: true})
	}
	for i, f := range r.frames {
		f.Parent, r.within = r.function(&r.Calls[i].Code).Parent, f.Code.Module
		for name, saved := range r.Calls[i].Variables {
			slot, known := f.Code.Scope.Locals.Index(name)
			r.expect(known, f.Code.Name+" has no variable "+name)
			f.Slots[slot] = r.variable(saved)
		}
	}
	r.within = nil
}

func (r *restorer) variable(saved savedValue) value.Value {
	x := r.value(saved)
	r.expect(x.Kind != value.UnreadableKind, "a text column stands outside a table")
	return x
}

func (r *restorer) value(saved savedValue) value.Value {
	switch saved.Kind {
	case savedEntry:
		x, present := r.entries[saved.Entry]
		r.expect(present, "it lacks the entry "+saved.Entry)
		if x.Kind == value.StringKind {
			return saved.text(x.Text())
		}
		return x
	case savedList:
		items := make([]value.Value, len(saved.Strings))
		for i, text := range saved.Strings {
			items[i] = saved.text(text)
		}
		return value.OfList(value.NewList(items))
	case savedCoded:
		return r.coded(saved)
	case savedItems:
		items := make([]value.Value, len(saved.Columns))
		for i, item := range saved.Columns {
			items[i] = r.variable(item)
		}
		return value.OfList(value.NewList(items))
	case savedSparse:
		return r.sparse(saved)
	case savedNone:
		return value.None()
	case savedText:
		return value.Unreadable(saved.Rows, errors.New(saved.Why))
	case savedBuiltin:
		b := r.workspace.Context.Library.SeenFrom(r.within, saved.Name)
		r.expect(b != nil, "there is no built-in "+saved.Name)
		return value.OfFunction(&value.Function{Name: b.Name})
	case savedKernel: // no driver sees it until it is called
		r.expect(len(saved.Strings) == 1, "a kernel has no source")
		return value.OfKernel(value.Kernel{Source: saved.Strings[0], Entry: saved.Name})
	case savedPicture:
		return r.picture(saved)
	case savedDerived:
		return r.derived(saved)
	case savedFunction:
		return value.OfFunction(r.function(saved.Code))
	}
	r.expect(saved.Kind == savedTable, "no value is of the kind "+saved.Kind)
	r.expect(len(saved.Strings) == len(saved.Columns), "a table's names and columns differ in number")
	t := &value.Table{}
	for i, column := range saved.Columns {
		t.Add(saved.Strings[i], r.value(column))
	}
	return value.OfTable(t)
}

func (r *restorer) derived(saved savedValue) value.Value {
	r.expect(len(saved.Columns) == 1 && len(saved.By) > 0 && slices.Min(saved.By) >= 0 &&
		slices.Contains([]string{builtin.Grad, builtin.ValueAndGrad, builtin.Jacobian}, saved.Name), "a derivative is incomplete")
	of := r.value(saved.Columns[0])
	r.expect(of.Kind == value.FunctionKind, "a derivative is not of a function")
	return value.OfFunction(value.Derivative{Of: of.Function(), By: saved.By, Listed: saved.Listed}.Derived(saved.Name))
}

// sparse leaves the checks of the entries to the built-in.
func (r *restorer) sparse(saved savedValue) value.Value {
	args := r.value(savedValue{Kind: savedItems, Columns: saved.Columns}).Parts()
	r.expect(len(args) == 4 && value.CountArrays(args) == 4, "a sparse matrix is incomplete")
	return r.workspace.Context.Builtin(fault.Site{}, "sparse", nil, slices.Clone(args)...)
}

// picture leaves most checks to the built-in, which reads the arguments again when it draws.
func (r *restorer) picture(saved savedValue) value.Value {
	args := r.value(savedValue{Kind: savedItems, Columns: saved.Columns}).Parts()
	if saved.Name == value.Overlay {
		r.expect(len(args) > 1 && !slices.ContainsFunc(args, func(x value.Value) bool { return x.Kind != value.PictureKind }), "an overlay lacks its pictures")
		overlay := args[0]
		for _, layer := range args[1:] {
			overlay = pictures.Overlay(fault.Site{}, overlay, layer)
		}
		return overlay
	}
	b := r.workspace.Context.Library.Find(saved.Name)
	r.expect(b != nil && b.Draws && len(saved.Strings) <= len(args), "no picture is made by "+saved.Name)
	return (&value.Picture{Name: b.Name, Keywords: saved.Strings}).With(args)
}

// coded checks the codes, since they are later used as indices without a check.
func (r *restorer) coded(saved savedValue) value.Value {
	var nowhere fault.Site
	x := r.value(savedValue{Kind: savedEntry, Entry: saved.Entry})
	r.expect(x.Kind == value.ArrayKind && x.Array().Type() == ir.I64 && x.Array().Rank() == 1, "a column of text has no codes")
	all := (gpu.Reduction{Axis: graph.AllAxes})
	if x.Array().Size() > 0 {
		least, err := gpu.Extreme(x.Array(), ops.Minimum, all)
		greatest, other := gpu.Extreme(x.Array(), ops.Maximum, all)
		nowhere.Check(cmp.Or(err, other))
		r.expect(real(least.Value) >= 0 && real(greatest.Value) < float64(len(saved.Strings)), "a column of text lacks some words")
	}
	// JSON mends text that is not UTF-8, which may have changed its order.
	coded := value.Coded{Codes: x.Array()}.Replaced(r.workspace.Context.Device, nowhere, saved.Strings)
	if saved.Why != "" {
		coded.NotNumbers = errors.New(saved.Why)
	}
	return coded.List()
}

func (saved savedValue) text(s string) value.Value {
	if saved.FromFile {
		return value.FileText(s)
	}
	return value.Text(s)
}
