package nesttest

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Each sample's comment is the script that it stands for. Its buffers are numbered in the order of their declarations.

// Horner carries one number through a loop.
//
//	for i in range(n) { s = s * a + x[i] }
func Horner() *nest.Nest {
	b := NewBuilder()
	x, a, s := b.Array(ir.F64, "x"), b.Input(ir.F64, "a"), b.Result(ir.F64, "s")
	b.For(nest.Serial, "i", "n", func(i nest.Reg) {
		b.Set(s, b.Op(ops.Add, b.Op(ops.Mul, b.Get(s), a), b.Load(x, i)))
	})
	return b.Finish()
}

// Squares carries an array elementwise, so the loop over its n elements stands outside the script's.
//
//	for step in range(steps) { x = x * x + c }
func Squares(t ir.Type) *nest.Nest {
	b := NewBuilder()
	x, c, element := b.Array(t, "x"), b.Input(t, "c"), b.Variable(t, "element")
	b.For(nest.AnyOrder, "i", "n", func(i nest.Reg) {
		b.Set(element, b.Load(x, i))
		b.Nest.TimeLoop = b.For(nest.Serial, "step", "steps", func(nest.Reg) {
			old := b.Get(element)
			b.Set(element, b.Op(ops.Add, b.Op(ops.Mul, old, old), c))
		})
		b.Store(x, i, b.Get(element))
	})
	return b.Finish()
}

// Gather has independent iterations, and a guard on an index into the m elements of x.
//
//	for i in range(n) { y[i] = x[at[i]] }
func Gather() *nest.Nest {
	b := NewBuilder()
	x, at, y, m := b.Array(ir.F64, "x"), b.Array(ir.I64, "at"), b.Array(ir.F64, "y"), b.Size("m")
	b.For(nest.Independent, "i", "n", func(i nest.Reg) {
		position := b.Load(at, i)
		b.ExitUnless(b.Below(position, m), GuardFailed)
		b.Store(y, i, b.Load(x, position))
	})
	return b.Finish()
}

// Table has two independent loops that can be collapsed into one.
//
//	for i in range(rows) { for j in range(columns) { y[i, j] = i * j } }
func Table() *nest.Nest {
	b := NewBuilder()
	y, columns := b.Array(ir.I64, "y"), b.Size("columns")
	b.For(nest.Independent, "i", "rows", func(i nest.Reg) {
		b.For(nest.Independent, "j", "columns", func(j nest.Reg) {
			b.Store(y, b.Op(ops.Add, b.Op(ops.Mul, i, columns), j), b.Op(ops.Mul, i, j))
		})
	})
	return b.Finish()
}

// RowSums has independent iterations, each with a reduction.
//
//	for i in range(rows) { y[i] = sum(x[i]) }
func RowSums() *nest.Nest {
	b := NewBuilder()
	x, y, columns, total := b.Array(ir.F64, "x"), b.Array(ir.F64, "y"), b.Size("columns"), b.Variable(ir.F64, "")
	b.For(nest.Independent, "i", "rows", func(i nest.Reg) {
		b.Set(total, b.Real(0))
		b.For(nest.AnyOrder, "j", "columns", func(j nest.Reg) {
			b.Combine(ops.Add, total, b.Load(x, b.Op(ops.Add, b.Op(ops.Mul, i, columns), j)), b.Real(0))
		})
		b.Store(y, i, b.Get(total))
	})
	return b.Finish()
}

// Stencil has steps that depend on each other. x has one more element than the n of y.
//
//	for step in range(steps) { y[:] = x[:-1] + x[1:]; x[:-1] = y }
func Stencil() *nest.Nest {
	b := NewBuilder()
	x, y := b.Array(ir.F64, "x"), b.Array(ir.F64, "y")
	b.For(nest.Serial, "step", "steps", func(nest.Reg) {
		b.For(nest.AnyOrder, "i", "n", func(i nest.Reg) {
			b.Store(y, i, b.Op(ops.Add, b.Load(x, i), b.Load(x, b.Op(ops.Add, i, b.Int(1)))))
		})
		b.For(nest.AnyOrder, "j", "n", func(j nest.Reg) { b.Store(x, j, b.Load(y, j)) })
	})
	return b.Finish()
}

// Histogram has iterations that add to the same elements.
//
//	parallel for i in range(n) { counts[keys[i]] += 1 }
func Histogram() *nest.Nest {
	b := NewBuilder()
	keys, counts := b.Array(ir.I64, "keys"), b.Array(ir.I64, "counts")
	b.For(nest.Independent, "i", "n", func(i nest.Reg) {
		b.Accumulate(ops.Add, counts, b.Load(keys, i), b.Int(1), b.Int(0))
	})
	return b.Finish()
}

// LastNegative has independent iterations, and a variable that is live after the loop.
//
//	for i in range(n) { if x[i] < 0 { last = i } }
func LastNegative() *nest.Nest {
	b := NewBuilder()
	x, last, assigned := b.Array(ir.F64, "x"), b.Result(ir.I64, "last"), b.Result(ir.I64, "assigned")
	root := b.For(nest.Independent, "i", "n", func(i nest.Reg) {
		b.If(b.Op(ops.Less, b.Load(x, i), b.Real(0)), func() {
			b.Set(last, i)
			b.Set(assigned, b.Int(1))
		}, func() {})
	})
	root.LiveOuts = []nest.LiveOut{{Flag: assigned, Vars: []nest.Reg{last}}}
	return b.Finish()
}

// Map applies one function to an array of n elements.
//
//	y[:] = f(x)
func Map(f ops.Code) *nest.Nest {
	b := NewBuilder()
	x, y := b.Array(ir.F64, "x"), b.Array(ir.F64, "y")
	b.For(nest.AnyOrder, "i", "n", func(i nest.Reg) { b.Store(y, i, b.Op(f, b.Load(x, i))) })
	return b.Finish()
}
