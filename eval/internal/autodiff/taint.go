package autodiff

import (
	"os"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
)

// passesText reports whether a built-in makes or reads text or a file. A traced value may go there, to be shown or kept.
// If it came back as a number, its derivative would be lost. So strings and files are tainted with the tape that they
// were made from, and reading a number from one is an error while that tape records.
func passesText(b *builtin.Builtin) bool {
	switch b.Name {
	case "format", "str", "upper", "lower", "strip", "lstrip", "rstrip", "join", "split", "replace", "sort", "unique", "reverse", "concat", "number", "dates", "kernel", "save", "load":
		return true
	}
	return false
}

func (t *Tracer) invokeOnText(at *value.CallSite, b *builtin.Builtin, args []value.Value) value.Value {
	const advice = "stop_gradient(x) makes a constant of it before it is written"
	switch b.Name {
	case "number", "dates", "kernel":
		if slices.ContainsFunc(t.tapes, func(tp *tape) bool { return slices.ContainsFunc(args, tp.taints) }) {
			at.Fail("%s: this text was made from a value that is being differentiated, and there is no derivative through text; %s", b.Name, advice)
		}
	case "load":
		file := fileOf(at, b, args)
		if slices.ContainsFunc(t.tapes, func(tp *tape) bool { return slices.ContainsFunc(tp.files, sameAs(file)) }) {
			at.Fail("load: this file was saved from a value that is being differentiated, and there is no derivative through a file; %s", advice)
		}
	}
	result := t.invoke(at, b, args)
	if b.Name == "save" {
		t.noteSaved(fileOf(at, b, args), t.sourceOf(args))
	} else if isText(result) && b.Name != "load" {
		return tainted(at, result, t.sourceOf(args))
	}
	return result
}

// noteSaved replaces the taint of a file that has been written. The source is nil if no traced value went into it.
func (t *Tracer) noteSaved(file os.FileInfo, source *tape) {
	for _, tp := range t.tapes {
		tp.files = slices.DeleteFunc(tp.files, sameAs(file))
	}
	if source != nil && file != nil {
		source.files = append(source.files, file)
	}
}

// fileOf gives nil if the call's path names no file.
func fileOf(at *value.CallSite, b *builtin.Builtin, args []value.Value) os.FileInfo {
	bound := make([]value.Value, len(b.Signature().Parameters))
	b.Signature().Bind(at, args, bound)
	path := bound[b.Signature().Index("path")]
	if path.Kind != value.StringKind {
		return nil
	}
	file, err := os.Stat(path.Text())
	if err != nil {
		return nil
	}
	return file
}

func sameAs(file os.FileInfo) func(os.FileInfo) bool {
	return func(other os.FileInfo) bool { return file != nil && os.SameFile(file, other) }
}

// sourceOf gives the oldest tape that the values depend on, directly or through text; else nil. That tape records the longest.
func (t *Tracer) sourceOf(values []value.Value) *tape {
	for _, tp := range t.tapes {
		if slices.ContainsFunc(values, tp.reaches) || slices.ContainsFunc(values, tp.taints) {
			return tp
		}
	}
	return nil
}

// reaches is like has, but also looks inside values that are traced on newer tapes.
func (tp *tape) reaches(x value.Value) bool {
	if x.Kind == value.TracedKind {
		return tp.has(x) || tp.reaches(x.Traced().Inner)
	}
	return x.HoldsTraced() && slices.ContainsFunc(x.Parts(), tp.reaches)
}

// taints reports whether a value is, or holds, a string that was made from the tape's values.
func (tp *tape) taints(x value.Value) bool {
	if x.Kind == value.ListKind || x.Kind == value.TableKind {
		return slices.ContainsFunc(x.Parts(), tp.taints)
	}
	return x.Origin() == tp.serial
}

func isText(x value.Value) bool {
	return x.Kind == value.StringKind || x.IsText()
}

// tainted marks a string, or those of a list, as made from the values of a tape.
func tainted(at *value.CallSite, text value.Value, source *tape) value.Value {
	switch {
	case source == nil:
		return text
	case text.Kind == value.StringKind:
		return text.WithOrigin(source.serial)
	}
	items := slices.Clone(text.List().Items(at.Site))
	for i, item := range items {
		items[i] = item.WithOrigin(source.serial)
	}
	return value.OfList(value.NewList(items))
}
