package lower

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/lang"
)

// mostParameters bounds those of a function that is compiled by itself.
const mostParameters = 16

// recursion lowers a call of a function that calls itself, from numbers to a number or a bool. It is the one iteration
// of a loop whose source is the function. Any exit leaves the whole call to the interpreter.
func (p *pass) recursion() {
	n := p.root.Node
	p.cursor.site = site{statement: n, path: []*lang.Node{n}}
	p.declareRange()
	fn := p.outer.sourceValue()
	code := fn.Other.Function().Code
	p.RefuseUnless(len(code.Parameters) <= mostParameters)
	f := &nest.Recursion{Result: p.Variable(map[bool]ir.Type{false: ir.F64, true: ir.Bool}[p.known.givesBool], "result"), Exit: p.guards.exit()}
	for range code.Parameters {
		input, parameter := p.Input(ir.F64, ""), p.Variable(ir.F64, "parameter")
		p.Initialize(parameter, input)
		p.program.Arguments, f.Parameters = append(p.program.Arguments, input), append(f.Parameters, parameter)
	}
	p.Nest.Recursion, p.Nest.Results, p.recursive = f, []nest.Reg{f.Result}, code
	p.Loop(nest.Serial, p.program.From, p.program.To, func(loop *nest.Stmt) {
		loop.Exit = f.Exit
		p.Scope(func(body *nest.Stmt) {
			f.Body = body
			args := make([]emit.Operand, len(f.Parameters))
			for i, parameter := range f.Parameters {
				args[i] = emit.Operand{Number: p.numbers.NumberOf(p.Get(parameter))}
			}
			result := p.top.inline(fn, n, args, nil).Number
			p.RefuseUnless(result != nil && p.Type(result.Value) == p.Type(f.Result))
			p.Set(f.Result, result.Value)
		})
	})
	// A call would overwrite its caller's arrays.
	p.RefuseUnless(!slices.ContainsFunc(p.Nest.Buffers, func(b nest.Buffer) bool { return b.Capacity != 0 }))
}

func (p *pass) recurse(args []emit.Operand) emit.Operand {
	values := make([]nest.Reg, len(args))
	for i, x := range args {
		p.RefuseUnless(x.Number != nil && p.Type(x.Number.Value) == ir.F64)
		values[i] = x.Number.Value
	}
	p.cursor.serialise("it calls its own function")
	return emit.Operand{Number: p.numbers.NumberOf(p.Recurse(values...))}
}

// Result gives what a recursion has returned.
func (b *Binding) Result() value.Value {
	r := b.Nest.Recursion.Result
	return value.FromDevice(graph.Value{Number: graph.Number{Type: b.Nest.Type(r), Value: b.Frame[r].Value(b.Nest.Type(r))}})
}
