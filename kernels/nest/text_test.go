package nest

import (
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func TestStringShowsEachValueInTheBlockThatComputesIt(t *testing.T) {
	b := NewBuilder(ops.NewTable())
	a := b.Buffer(Buffer{Type: ir.F64, Name: "a", Kept: true})
	n, scale, total := b.Input(ir.I64, "n"), b.Input(ir.F64, ""), b.Variable(ir.F64, "total")
	b.Nest.Results = []Reg{total}
	b.Require(b.Op(ops.Greater, scale, b.Real(0)), 1)
	b.Loop(Serial, b.Int(0), n, func(loop *Stmt) {
		b.ExitUnless(b.Below(loop.Dst, b.Input(ir.I64, "n")), 2)
		x := b.Load(a, loop.Dst)
		b.If(b.Op(ops.Less, x, b.Real(0.5)),
			func() { b.Break(loop) },
			func() { b.Store(a, loop.Dst, b.Op(ops.Mul, b.Get(total), b.Op(ops.Neg, scale))) })
		b.Combine(ops.Add, total, x, b.Real(0))
	})
	const want = `buffer a f64 written
%1 = neg($1)
require greater($1, 0.0) else exit 1
L1: for %2 from 0 to $n, serial
  guard below(%2, $n.2) else exit 2
  %3 = a[%2]
  if less(%3, 0.5)
    break L1
  else
    %total = @total
    a[%2] = mul(%total, %1)
  reduce @total by add with %3
`
	if got := b.Finish().String(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
