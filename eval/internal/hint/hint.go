// Package hint words the errors about names, each with the hint for a typo or for a habit from another language.
// A run and the linter both use it, and only once they have found a fault.
package hint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
	"github.com/clrepl/clrepl/lang/respell"
)

// Scope is what the names mean at the place of a fault.
type Scope struct {
	Library *builtin.Library
	Names   func() []string              // lists the global variables, in order
	Kind    func(name string) value.Kind // of one of them, which may be undefined
	// IsBrief leaves out the hints that take a search, for when there are very many faults.
	IsBrief bool
}

// Over gives the scope in which there are some variables.
func Over(library *builtin.Library, vars *value.Variables) Scope {
	return Scope{Library: library, Names: vars.Names, Kind: func(name string) value.Kind { return vars.Get(name).Kind }}
}

// Respell looks for habits in a line. data names a local variable that is known to hold no function, or is "".
func (s Scope) Respell(at fault.Site, data string) respell.Advice {
	if s.IsBrief {
		return respell.Advice{}
	}
	library := s.Library
	return respell.Line(lang.Position(at), respell.Names{
		IsData: func(name string) bool {
			kind := s.Kind(name)
			return name == data || kind != value.UndefinedKind && kind != value.FunctionKind
		},
		IsBuiltin: func(name string) bool { return library.Find(name) != nil },
		IsMethod: func(name string) bool {
			return library.Find(name) != nil && library.Find(name).Method != builtin.NotMethod
		},
		Foreign: fault.Spellings,
	})
}

// LineHint gives the user's own line as it is written here, if that gets rid of the name that failed, and else "".
func (s Scope) LineHint(at fault.Site, name string) string {
	if advice := s.Respell(at, ""); advice.Line != "" && (advice.Misleads || slices.Contains(advice.Replaced, name)) {
		return "; " + advice.String()
	}
	return ""
}

// Syntax gives the message of a syntax error, or that for the habit that led to it.
func (s Scope) Syntax(syntax *lang.Error) string {
	if syntax.Incomplete {
		return syntax.Message
	}
	switch advice := s.Respell(fault.Site(syntax.Position), ""); {
	case advice.Reason != "" && advice.Line != "" || advice.IsFinal:
		return advice.String()
	case advice.Reason != "" && !strings.Contains(syntax.Message, "; "):
		return syntax.Message + "; " + advice.Reason
	}
	return syntax.Message
}

// NoValueYet is for a local variable that is read before it is assigned.
func NoValueYet(name string) string {
	return name + " has no value yet; it is local, because the function assigns it, so pass in the outer value and return the new one"
}

// NotDefined is for a name that has no value, in a function or, for nil, at the top level.
// member is the last name of a chain such as np.linalg.solve that starts with it, or "".
func (s Scope) NotDefined(at fault.Site, name, member string, function *resolve.Function) string {
	message := name + " is not defined"
	if s.IsBrief {
		return message
	}
	return message + s.nameHint(at, name, member, function)
}

func (s Scope) nameHint(at fault.Site, name, member string, function *resolve.Function) string {
	before, after := at.Source.Text[:at.Offset], strings.TrimPrefix(at.Source.Text[at.Offset:], name)
	if hint := s.LineHint(at, name); hint != "" {
		return hint
	}
	own := s.Names()
	for ; function != nil; function = function.Parent {
		own = append(slices.Sorted(function.Locals.All()), own...)
	}
	dotted := fault.DottedHint(name, member, s.Library.Predefined(nil, member, nil, "").Kind != value.UndefinedKind || s.Library.Find(member) != nil)
	builtins := append([]string{"pi", "inf", "nan", "true", "false", "None"}, s.Library.Spellings()...)
	typo := fault.SuggestBuiltin(name, builtins)
	if strings.HasPrefix(after, "(") {
		return cmp.Or(fault.CallHint(name), fault.Suggest(name, own), typo)
	}
	if member != "" && strings.HasPrefix(strings.TrimPrefix(after, "."+member), " = ") {
		typo += "; a table is made first, as in " + name + " = table()"
	}
	if strings.HasSuffix(before, " % ") {
		typo += "; % is the remainder, and a comment starts with #"
	}
	return cmp.Or(dotted, fault.Suggest(name, own), fault.NameHint(name, strings.HasSuffix(before, "(") && strings.HasPrefix(after, ",")), typo)
}

// NotAFunction is for a call of a variable that holds no function.
func (s Scope) NotAFunction(at fault.Site, name string, x value.Value) string {
	hint := fault.CallHint(name)
	if hint == "" || x.Kind == value.ArrayKind && x.Array().Rank() == 1 && name != "c" {
		hint = "; index with " + name + "[i], or multiply with *"
		if advice := s.Respell(at, name); advice.Line != "" && advice.Reason != "" && !x.IsScalar() {
			hint = "; " + advice.String()
		}
	}
	return fmt.Sprintf("%s is %s, not a function%s", name, x.Describe(), hint)
}

// NotCallable is for a call of what an expression gave.
func NotCallable(x value.Value) string {
	hint := "; a product needs *"
	if x.Kind == value.BoolKind {
		hint = "; an array of bools is full((2, 3), true)"
	} else if !x.IsScalar() {
		hint = "; indices go in [ ] and start at 0, and a product needs *"
	}
	return fmt.Sprintf("%s cannot be called%s", x.Describe(), hint)
}

// NoMethod is for receiver.name(...), where receiver is a variable's name or "".
func (s Scope) NoMethod(at fault.Site, receiver, name string) string {
	isFunction, message := s.Library.Find(name) != nil || s.Kind(name) == value.FunctionKind, "there is no method "+name
	if isFunction {
		message = name + " is not a method"
	}
	if s.IsBrief {
		return message
	}
	hint := cmp.Or(s.LineHint(at, name), fault.CallHint(receiver+"."+name), fault.MemberHint(name))
	if isFunction {
		return message + cmp.Or(hint, "; call it as "+name+"(...)")
	}
	var methods []string
	for i := range s.Library.Rows {
		if b := &s.Library.Rows[i]; b.Method != builtin.NotMethod {
			methods = append(methods, b.Spellings()...)
		}
	}
	return message + cmp.Or(hint, fault.SuggestBuiltin(name, methods))
}
