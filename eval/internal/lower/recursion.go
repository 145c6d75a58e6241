package lower

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/lang"
)

// mostParameters bounds those of a function that is compiled by itself.
const mostParameters = 16

// recursion lowers a call of a function that calls itself, from numbers to a number or a bool. It is the one iteration
// of a loop whose source is the function. Any exit leaves the whole call to the interpreter.
func (l *lowerer) recursion() {
	n := l.loop.Node
	l.site = site{statement: n, path: []*lang.Node{n}}
	l.declareRange()
	fn := l.sourceValue()
	code := fn.other.Function().Code
	l.refuseUnless(len(code.Parameters) <= mostParameters)
	f := &nest.Recursion{Result: l.Variable(map[bool]ir.Type{false: ir.F64, true: ir.Bool}[l.known.givesBool], "result"), Exit: l.exit()}
	for range code.Parameters {
		input, parameter := l.Input(ir.F64, ""), l.Variable(ir.F64, "parameter")
		l.Initialize(parameter, input)
		l.Arguments, f.Parameters = append(l.Arguments, input), append(f.Parameters, parameter)
	}
	l.Builder.Nest.Recursion, l.Builder.Nest.Results, l.recursive = f, []nest.Reg{f.Result}, code
	l.Loop(nest.Serial, l.From, l.To, func(loop *nest.Stmt) {
		loop.Exit = f.Exit
		l.Scope(func(body *nest.Stmt) {
			f.Body = body
			args := make([]operand, len(f.Parameters))
			for i, parameter := range f.Parameters {
				args[i] = operand{number: l.numberOf(l.Get(parameter))}
			}
			result := l.inline(fn, n, args, nil).number
			l.refuseUnless(result != nil && l.Type(result.value) == l.Type(f.Result))
			l.Set(f.Result, result.value)
		})
	})
	// A call would overwrite its caller's arrays.
	l.refuseUnless(!slices.ContainsFunc(l.Builder.Nest.Buffers, func(b nest.Buffer) bool { return b.Capacity != 0 }))
}

func (l *lowerer) recurse(args []operand) operand {
	values := make([]nest.Reg, len(args))
	for i, x := range args {
		l.refuseUnless(x.number != nil && l.Type(x.number.value) == ir.F64)
		values[i] = x.number.value
	}
	for _, loop := range l.loops {
		loop.serialise("it calls its own function")
	}
	return operand{number: l.numberOf(l.Recurse(values...))}
}

// Result gives what a recursion has returned.
func (b *Binding) Result() value.Value {
	r := b.Nest.Recursion.Result
	return value.FromDevice(gpu.Value{Number: gpu.Number{Type: b.Nest.Type(r), Value: b.Frame[r].Value(b.Nest.Type(r))}})
}
