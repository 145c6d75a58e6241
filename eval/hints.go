package eval

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/respell"
)

// This file chooses the hint for a mistyped name, or for a habit from another language. It runs only after a failure.

// respell looks for habits in a line. data names a local variable that is known to hold no function, or is "".
func (in *Interpreter) respell(at fault.Site, data string) respell.Advice {
	library := in.context.Library
	return respell.Line(lang.Position(at), respell.Names{
		IsData: func(name string) bool {
			kind := in.vars.Of(in.run.module()).Get(name).Kind
			return name == data || kind != value.UndefinedKind && kind != value.FunctionKind
		},
		IsBuiltin: func(name string) bool { return library.Find(name) != nil },
		IsMethod: func(name string) bool {
			return library.Find(name) != nil && library.Find(name).Method != builtin.NotMethod
		},
		Foreign: fault.Spellings,
	})
}

// lineHint gives the user's own line as it is written here, if that gets rid of the name that failed, and else "".
func (in *Interpreter) lineHint(at fault.Site, name string) string {
	if advice := in.respell(at, ""); advice.Line != "" && (advice.Misleads || slices.Contains(advice.Replaced, name)) {
		return "; " + advice.String()
	}
	return ""
}

// explainSyntax gives a syntax error the message for the habit that led to it, if there is one.
func (in *Interpreter) explainSyntax(err error) {
	var syntax *lang.Error
	if !errors.As(err, &syntax) || syntax.Incomplete {
		return
	}
	advice := in.respell(fault.Site(syntax.Position), "")
	switch {
	case advice.Reason != "" && advice.Line != "" || advice.IsFinal:
		syntax.Message = advice.String()
	case advice.Reason != "" && !strings.Contains(syntax.Message, "; "):
		syntax.Message += "; " + advice.Reason
	}
}

// undefinedHint gives the end of the message about a name that has no value.
func (in *Interpreter) undefinedHint(at fault.Site, v *variable) string {
	before, after := at.Source.Text[:at.Offset], strings.TrimPrefix(at.Source.Text[at.Offset:], v.name)
	if hint := in.lineHint(at, v.name); hint != "" {
		return hint
	}
	own := in.vars.Of(v.module).Names()
	for s := v.visible; s != nil; s = s.Parent {
		own = append(slices.Sorted(s.Locals.All()), own...)
	}
	dotted := fault.DottedHint(v.name, v.member, in.predefined(nil, v.member).Kind != value.UndefinedKind || in.context.Library.Find(v.member) != nil)
	builtins := append([]string{"pi", "inf", "nan", "true", "false", "None"}, in.context.Library.Spellings()...)
	typo := fault.SuggestBuiltin(v.name, builtins)
	if strings.HasPrefix(after, "(") {
		return cmp.Or(fault.CallHint(v.name), fault.Suggest(v.name, own), typo)
	}
	if v.member != "" && strings.HasPrefix(strings.TrimPrefix(after, "."+v.member), " = ") {
		typo += "; a table is made first, as in " + v.name + " = table()"
	}
	if strings.HasSuffix(before, " % ") {
		typo += "; % is the remainder, and a comment starts with #"
	}
	return cmp.Or(dotted, fault.Suggest(v.name, own), fault.NameHint(v.name, strings.HasSuffix(before, "(") && strings.HasPrefix(after, ",")), typo)
}

// failCall refuses to call a variable that holds no function.
func (in *Interpreter) failCall(at fault.Site, name string, x value.Value) {
	hint := fault.CallHint(name)
	if hint == "" || x.Kind == value.ArrayKind && x.Array().Rank() == 1 && name != "c" {
		hint = "; index with " + name + "[i], or multiply with *"
		if advice := in.respell(at, name); advice.Line != "" && advice.Reason != "" && !x.IsScalar() {
			hint = "; " + advice.String()
		}
	}
	at.Fail("%s is %s, not a function%s", name, x.Describe(), hint)
}

// failValueCall refuses to call what an expression gave.
func failValueCall(at fault.Site, x value.Value) {
	hint := "; a product needs *"
	if x.Kind == value.BoolKind {
		hint = "; an array of bools is full((2, 3), true)"
	} else if !x.IsScalar() {
		hint = "; indices go in [ ] and start at 0, and a product needs *"
	}
	at.Fail("%s cannot be called%s", x.Describe(), hint)
}

// failMethod refuses receiver.name(...), where receiver is a variable's name or "".
func (in *Interpreter) failMethod(at fault.Site, receiver, name string) {
	hint := cmp.Or(in.lineHint(at, name), fault.CallHint(receiver+"."+name))
	if in.context.Library.Find(name) != nil || in.vars.Get(name).Kind == value.FunctionKind {
		at.Fail("%s is not a method%s", name, cmp.Or(hint, fault.MemberHint(name), "; call it as "+name+"(...)"))
	}
	var methods []string
	for i := range in.context.Library.Rows {
		if b := &in.context.Library.Rows[i]; b.Method != builtin.NotMethod {
			methods = append(methods, b.Spellings()...)
		}
	}
	at.Fail("there is no method %s%s", name, cmp.Or(hint, fault.MemberHint(name), fault.SuggestBuiltin(name, methods)))
}
