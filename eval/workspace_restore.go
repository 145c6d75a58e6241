package eval

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/clrepl/clrepl/internal/files"
	"github.com/clrepl/clrepl/lang"
)

// Restore rebuilds every value before it sets any variable.
func (s session) Restore(ctx context.Context, path string) (names []string, err error) {
	in := s.in
	err = in.guard(ctx, func() {
		r := &restorer{in: in, path: path, entries: map[string]value{}}
		r.read()
		r.compile()
		r.rebuildCalls()
		values := map[string]value{}
		for name, saved := range r.Variables {
			values[name] = r.variable(saved)
		}
		for _, f := range r.frames {
			for _, x := range f.slots {
				x.keep()
			}
		}
		in.captured = append(in.captured, r.frames...)
		for name, x := range values {
			store(in.global(name), x)
		}
		names = slices.Sorted(maps.Keys(values))
	})
	return names, err
}

// restorer turns a saved workspace back into values.
type restorer struct {
	manifest
	in      *Interpreter
	path    string
	entries map[string]value
	codes   [][]*functionCode // by source, then in the order written
	frames  []*frame
}

// expect stops at a manifest that Save cannot have written.
func (r *restorer) expect(holds bool, fault string) {
	if !holds {
		site{}.fail("%s is damaged: %s", r.path, fault)
	}
}

func (r *restorer) read() {
	var nowhere site
	loaded, _ := r.in.readFile(nowhere.check, r.path, files.Options{})
	for i, name := range loaded.names {
		r.entries[name] = loaded.values[i]
	}
	entry := r.entries[manifestEntry]
	if entry.kind != stringKind {
		nowhere.fail("%s was not written by :save; t = load(%[1]q) reads its arrays", r.path)
	}
	// A later format may not fit the rest of the manifest, so its number is looked at first.
	err := json.Unmarshal([]byte(entry.text()), &r.manifest)
	if r.Format > saveFormat {
		nowhere.fail("%s has format %d, and this clrepl reads up to %d; use a newer one, or t = load(%[1]q) for the arrays", r.path, r.Format, saveFormat)
	}
	r.expect(err == nil && r.Format > 0, "its manifest cannot be read")
}

// compile gets the code of every function, and runs nothing.
func (r *restorer) compile() {
	for _, text := range r.Sources {
		source := &lang.Source{Name: r.path, Text: text}
		statements, err := lang.Parse(source)
		site{}.check(err)
		r.expect(len(statements) == 1, "a source is not one statement")
		nodes := definitionsIn(nil, statements[0].Node)
		codes := make([]*functionCode, len(nodes))
		c := &compiler{in: r.in, source: source, top: statements[0]}
		c.compiled = func(code *functionCode) { codes[slices.Index(nodes, code.origin.node)] = code }
		c.statement(statements[0].Node)
		r.codes = append(r.codes, codes)
	}
}

func (r *restorer) code(saved *savedCode) *functionCode {
	r.expect(saved != nil && within(saved.Source, r.codes) && within(saved.Number, r.codes[saved.Source]), "a function has no source")
	return r.codes[saved.Source][saved.Number]
}

func within[T any](index int, items []T) bool { return 0 <= index && index < len(items) }

func (r *restorer) function(saved *savedCode) *function {
	fn := &function{code: r.code(saved)}
	var sees *scope
	if saved.Within != nil && within(*saved.Within, r.frames) {
		fn.parent = r.frames[*saved.Within]
		sees = fn.parent.code.origin.scope
	}
	r.expect(sees == fn.code.origin.scope.parent, "a function lacks the variables around it")
	return fn
}

// rebuildCalls makes all frames before it fills any, as their functions may see one another's.
func (r *restorer) rebuildCalls() {
	for _, saved := range r.Calls {
		code := r.code(&saved.Code)
		r.frames = append(r.frames, &frame{code: code, slots: make([]value, code.slots), escaped: true})
	}
	for i, f := range r.frames {
		f.parent = r.function(&r.Calls[i].Code).parent
		for name, saved := range r.Calls[i].Variables {
			slot, known := f.code.origin.scope.slots[name]
			r.expect(known, f.code.name+" has no variable "+name)
			f.slots[slot] = r.variable(saved)
		}
	}
}

func (r *restorer) variable(saved savedValue) value {
	x := r.value(saved)
	r.expect(x.kind != textColumnKind, "a text column stands outside a table")
	return x
}

func (r *restorer) value(saved savedValue) value {
	switch saved.Kind {
	case savedEntry:
		x, present := r.entries[saved.Entry]
		r.expect(present, "it lacks the entry "+saved.Entry)
		return x
	case savedList:
		return listValue(saved.Strings)
	case savedText:
		return textColumn(saved.Rows, errors.New(saved.Why))
	case savedBuiltin:
		b := r.in.library.find(saved.Name)
		r.expect(b != nil, "there is no built-in "+saved.Name)
		return functionValue(&function{builtin: b})
	case savedFunction:
		return functionValue(r.function(saved.Code))
	}
	r.expect(saved.Kind == savedTable, "no value is of the kind "+saved.Kind)
	r.expect(len(saved.Strings) == len(saved.Columns), "a table's names and columns differ in number")
	t := &table{}
	for i, column := range saved.Columns {
		t.add(saved.Strings[i], r.value(column))
	}
	return tableValue(t)
}
