package assist

import (
	"iter"
	"maps"
	"slices"
)

// This file finds the definition that a name stands for.

// maxSteps bounds how many names are looked up on the way to one, as a and b are for d after a = b.c; d = a. They may form a circle.
const maxSteps = 64

// resolver looks up one name.
type resolver struct {
	*Cursor
	steps int
}

func (c *Cursor) resolver() *resolver { return &resolver{Cursor: c} }

// Definition gives where the name at the cursor is defined, or the start of the file whose path is there.
func (c *Cursor) Definition() (place Span, found bool) {
	if i := c.lastBefore(c.offset + 1); c.offset < c.token(i).end() && c.linkAt(i) != nil {
		if file := c.follow(c.Outline, c.linkAt(i)); file != nil {
			return Span{Source: file.source}, true
		}
	}
	if d := c.resolver().resolve(c.Outline, c.word()); d != nil {
		return d.outline.span(d.token), true
	}
	return Span{}, false
}

// resolve gives the definition of the name that is a token, or nil if the code has none.
func (r *resolver) resolve(o *Outline, i int) *definition {
	t := o.token(i)
	r.steps++
	switch {
	case t.kind != nameToken || r.steps > maxSteps:
		return nil
	case o.text(i-1) == ".":
		return choose(r.members(o, i-2)[t.text], o, i, true)
	case o.isKeyword(i) && t.level.table != nil:
		return choose(t.level.table.fields[t.text], o, i, true)
	case o.isKeyword(i):
		return r.origin(r.resolve(o, t.level.opener-1)).parameter(t.text)
	}
	for names, seesLater := range r.scopes(o, i) {
		d := choose(names[t.text], o, i, seesLater)
		if d != nil && (o.text(i+1) != "(" || !r.yieldsToBuiltin(d)) {
			return d
		}
	}
	return nil
}

// meaning is the origin of the name that is a token of the cursor's source, or nil.
func (c *Cursor) meaning(token int) *definition {
	r := c.resolver()
	return r.origin(r.resolve(c.Outline, token))
}

// isKeyword reports whether a name is that of an argument, as in f(axis=0).
func (o *Outline) isKeyword(i int) bool {
	t := o.token(i)
	return t.kind == nameToken && o.text(i+1) == "=" && t.level.part == arguments
}

// yieldsToBuiltin reports whether a call passes over a variable, as the one in mean = mean(x) does.
func (r *resolver) yieldsToBuiltin(d *definition) bool {
	return !d.isParameter && r.Builtins.Find(d.name()) != nil && r.origin(d).function == nil
}

// choose gives, of the definitions of one name, the last that a token sees. Failing that it may give the first.
func choose(definitions []*definition, o *Outline, token int, seesLater bool) *definition {
	for _, d := range slices.Backward(definitions) {
		if d.outline != o || d.from <= token || d.token == token {
			return d
		}
	}
	if seesLater && len(definitions) > 0 {
		return definitions[0]
	}
	return nil
}

// scopes gives the names around a token, from the inside out. With them comes whether it sees those that are defined
// further down, as it does in a function or a loop, which may run after them.
func (c *Cursor) scopes(o *Outline, token int) iter.Seq2[namespace, bool] {
	return func(yield func(namespace, bool) bool) {
		seesLater := false
		for l := o.token(token).level; l != nil; l = l.outer {
			seesLater = seesLater || l != o.top && (l.part == block || l.scope == l)
			if l.names != nil && !yield(l.names, seesLater || l != o.top) {
				return
			}
		}
		for _, file := range c.included(o) {
			if !yield(file.top.names, true) {
				return
			}
		}
	}
}

// included lists the files whose variables are those of an outline too.
func (c *Cursor) included(o *Outline) []*Outline {
	files := []*Outline{o}
	for i := 0; i < len(files); i++ {
		for _, l := range files[i].links {
			if !l.isInclude {
				continue
			}
			if file := c.follow(files[i], &l); file != nil && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files[1:]
}

// origin follows a name that is only another name for something, as twice is after twice = lib.twice.
func (r *resolver) origin(d *definition) *definition {
	if d == nil || d.value == 0 {
		return d
	}
	o, last := d.outline, d.value
	for o.text(last+1) == "." {
		last += 2
	}
	if !slices.Contains([]string{"", "\n", ";", "}", ",", ")"}, o.text(last+1)) {
		return d
	}
	if other := r.resolve(o, last); other != nil {
		return r.origin(other)
	}
	return d
}

// members gives the fields of the table, or the names of the module, that ends with a token. Anything else has nil.
func (r *resolver) members(o *Outline, last int) namespace {
	if o.text(last) == ")" {
		return r.imported(o, last-1)
	}
	switch d := r.origin(r.resolve(o, last)); {
	case d == nil:
		return nil
	case d.fields == nil && d.value != 0 && d.outline.text(d.value+4) != ".":
		return r.imported(d.outline, d.value+2)
	default:
		return d.fields
	}
}

// imported gives the names of a module, if a token is the path in a call of import.
func (c *Cursor) imported(o *Outline, path int) namespace {
	module := c.follow(o, o.linkAt(path))
	if module == nil || o.linkAt(path).isInclude {
		return nil
	}
	names := namespace{}
	for _, file := range c.included(module) {
		maps.Copy(names, file.top.names)
	}
	maps.Copy(names, module.top.names)
	return names
}

// parameter gives that of a function, or nil. The definition may be nil, or be of no function.
func (d *definition) parameter(name string) *definition {
	if d == nil || d.function == nil || len(d.function.names[name]) == 0 || !d.function.names[name][0].isParameter {
		return nil
	}
	return d.function.names[name][0]
}

// path gives the names, with dots between them, that end with a token.
func (o *Outline) path(last int) []string {
	names := []string{o.text(last)}
	for ; o.text(last-1) == "."; last -= 2 {
		names = append(names, o.text(last-2))
	}
	slices.Reverse(names)
	return names
}
