package eval

import (
	"context"
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/workspace"
	"github.com/clrepl/clrepl/lang"
)

// promptName is what errors call typed text.
const promptName = "prompt"

// origin is where a function was written, from which it can be compiled again.
type origin struct {
	top   lang.Statement
	node  *lang.Node
	scope *scope
}

// session serves the prompt's commands.
type session struct{ in *Interpreter }

// Workspace serves clrepl's own prompt. Its result is of an internal type, whose methods may change.
func (in *Interpreter) Workspace() workspace.Workspace { return session{in} }

func (s session) Variables() []workspace.Variable {
	var list []workspace.Variable
	for _, name := range s.in.variableNames() {
		x := *s.in.globals[name]
		v := workspace.Variable{Name: name}
		v.Type, v.Detail = s.summary(x)
		x.eachArray(func(a *gpu.Array) {
			v.Bytes += int64(a.Size()) * int64(a.Type().Size())
			v.Arrays, v.Pending = true, v.Pending || !a.Stored()
		})
		if x.kind == tableKind {
			v.Columns = x.table().names
		}
		list = append(list, v)
	}
	return list
}

func (s session) summary(x value) (kind, detail string) {
	switch x.kind {
	case arrayKind:
		shape, element, _ := strings.Cut(arraySummary(x.array()), " ")
		return element, "[" + shape + "]"
	case stringKind:
		return "string", fmt.Sprintf("%.30q", x.text())
	case listKind:
		return "list", plural(len(x.list()), "string")
	case tableKind:
		return "table", plural(len(x.table().names), "column")
	case functionKind:
		return "function", s.in.show(site{}, x)
	case boolKind:
		return "bool", s.in.show(site{}, x)
	}
	return "number", s.in.show(site{}, x)
}

func (s session) Builtins() []workspace.Builtin {
	var list []workspace.Builtin
	for i := range s.in.library.rows {
		b := &s.in.library.rows[i]
		var keywords []string
		for _, p := range b.signature().parameters {
			if p.optional {
				keywords = append(keywords, p.name)
			}
		}
		for _, name := range b.spellings() {
			list = append(list, workspace.Builtin{Name: name, Method: b.method != notMethod, Keywords: keywords})
		}
	}
	return list
}

func (s session) Forget(names ...string) error {
	in := s.in
	for _, name := range names {
		if cell := in.globals[name]; cell == nil || cell.kind == undefinedKind {
			return fmt.Errorf("there is no variable %s%s", name, suggest(name, in.variableNames()))
		}
	}
	if len(names) == 0 {
		names = in.variableNames()
		for _, f := range in.captured {
			f.release()
		}
		in.captured = nil
	}
	for _, name := range names {
		store(in.globals[name], value{}) // compiled functions point at the cell, so it stays
	}
	return nil
}

func (s session) Enter(ctx context.Context, source string) error {
	options := &s.in.options
	defer func(echo bool) { options.Echo = echo }(options.Echo)
	options.Echo = false
	return s.in.Run(ctx, promptName, source)
}

func (s session) Explain(ctx context.Context, text string) error {
	source := &lang.Source{Name: promptName, Text: text}
	statements, err := lang.Parse(source)
	if err != nil {
		return err
	}
	if len(statements) != 1 || statements[0].Node.Kind >= lang.Assign {
		return fmt.Errorf("explain takes one expression, such as the right side of an assignment; found %.40q", text)
	}
	return s.in.guard(ctx, func() {
		c := &compiler{in: s.in, source: source, top: statements[0]}
		_, explain := c.explanation(statements[0].Node)
		explain(nil)
	})
}
