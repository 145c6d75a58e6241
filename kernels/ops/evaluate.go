package ops

import (
	"sync/atomic"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/lir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/vector"
)

// onNumbers is a row's routines for single numbers, by type.
type onNumbers [ir.TypeCount]atomic.Pointer[machine.Lazy]

// The frame of such a routine has three operands and the result, each as an ir.Scalar.
const resultWord, numberWords = 6, 8

// Write has the processor's code apply the operation to operands of type t.
func (op *Op) Write(t ir.Type, operands ...vector.Element) vector.Element {
	var args [3]vector.Element
	copy(args[:], operands)
	return op.form(t).write(args[0], args[1], args[2]).Map(vector.Value.AsWord)
}

// Evaluate applies the operation to single numbers, and gives the bits that an array's elements get on the host.
func (op *Op) Evaluate(f *machine.Frame, t ir.Type, operands *[3]ir.Scalar) ir.Scalar {
	routine := op.numbers[t].Load()
	if routine == nil {
		routine = &machine.Lazy{Target: machine.Host(), Write: func() *lir.Function { return op.forNumbers(t) }}
		op.numbers[t].Store(routine)
	}
	r := routine.For(1)
	f.Reserve(r.FrameBytes())
	words := f.Words(numberWords)[:numberWords]
	for i := range operands {
		words[2*i], words[2*i+1] = int64(operands[i][0]), int64(operands[i][1])
	}
	words[resultWord], words[resultWord+1] = 0, 0
	r.Run(f)
	return ir.Scalar{uint64(words[resultWord]), uint64(words[resultWord+1])}
}

func (op *Op) forNumbers(t ir.Type) *lir.Function {
	b, operands := vector.NewBuilder(lir.LeastVector, numberWords), make([]vector.Element, len(op.Params))
	for i := range operands {
		operands[i] = b.ElementArgument(op.OperandType(i, t), 2*i)
	}
	b.Frame(resultWord).StoreElements(op.ResultType(t), 1, op.Write(t, operands...))
	return b.Finish()
}
