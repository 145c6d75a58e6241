package nest_test

import (
	"slices"
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/nest/nesttest"
	"github.com/clrepl/clrepl/kernels/ops"
)

func TestFolding(t *testing.T) {
	inLoops(func(b *subscripts) {
		i, k, x, y := b.names["i"], b.names["k"], b.Input(ir.F64, "x"), b.Input(ir.F64, "y")
		yes, no, unknown := b.Bool(true), b.Bool(false), b.Op(ops.Less, x, y)
		for name, same := range map[string][2]nest.Reg{
			"1.5 * 4 is 6":              {b.Op(ops.Mul, b.Real(1.5), b.Real(4)), b.Real(6)},
			"f64(3) is 3.0":             {b.Convert(b.Int(3), ir.F64), b.Real(3)},
			"x + y is computed once":    {b.Op(ops.Add, x, y), b.Op(ops.Add, x, y)},
			"i + n + 1 - n - 1 is i":    {b.index("i + n + 1 + -1*n + -1"), i},
			"j + i is i + j":            {b.index("j + i"), b.index("i + j")},
			"i < i + 1":                 {b.Op(ops.Less, i, b.index("i + 1")), yes},
			"a counter is not below 0":  {b.Op(ops.Less, i, b.Int(0)), no},
			"max(i, 0) is i":            {b.Op(ops.Maximum, i, b.Int(0)), i},
			"k & 7 is an index below 8": {b.Below(b.Op(ops.BitAnd, k, b.Int(7)), b.Int(8)), yes},
			"true and c is c":           {b.Op(ops.And, yes, unknown), unknown},
			"c or true is true":         {b.Op(ops.Or, unknown, yes), yes},
			"where(false, x, y) is y":   {b.Op(ops.Where, no, x, y), y},
			"where(c, x, x) is x":       {b.Op(ops.Where, unknown, x, x), x},
		} {
			if same[0] != same[1] {
				t.Errorf("not found: %s", name)
			}
		}
		for name, different := range map[string][2]nest.Reg{
			"x + 0 is x, though x may be -0":     {b.Op(ops.Add, x, b.Real(0)), x},
			"x == x, though x may be NaN":        {b.Op(ops.Equal, x, x), yes},
			"k < k + 1, though the sum may wrap": {b.Op(ops.Less, k, b.index("k + 1")), yes},
			"k & 7 is an index below 7":          {b.Below(b.Op(ops.BitAnd, k, b.Int(7)), b.Int(7)), yes},
		} {
			if different[0] == different[1] {
				t.Errorf("wrongly found: %s", name)
			}
		}
	})
}

func TestHoisting(t *testing.T) {
	// The depths of the blocks: the prologue is 0, the loops over t, i and j are 1 to 3, and a branch in those is 4.
	inLoops(func(b *subscripts) {
		table := b.Array(ir.F64, "table")
		expect := func(name string, r nest.Reg, depth int) {
			if got := b.Depth(r); got != depth {
				t.Errorf("%s is computed at depth %d, want %d", name, got, depth)
			}
		}
		float := func(name string) nest.Reg { return b.Convert(b.names[name], ir.F64) }
		expect("n*w", b.index("n*w"), 0)
		expect("i*w", b.index("i*w"), 2)
		expect("j + t + n", b.index("j + t + n"), 3)
		expect("a load", b.Load(table, b.names["t"]), 3)
		expect("a load of what cannot change", b.LoadInvariant(table, b.names["i"]), 2)
		b.If(b.Input(ir.Bool, "c"), func() {
			expect("j*j in a branch", b.index("j*j"), 3)
			expect("exp(j) in a branch", b.Op(ops.Exp, float("j")), 4)
			expect("exp(i) in a branch", b.Op(ops.Exp, float("i")), 2)
		}, func() {})
	})
	inLoops(func(b *subscripts) {
		sum := b.index("j + t + n")
		if outer := b.index("t + n"); outer > sum || b.Depth(outer) != 1 {
			t.Error("j + t + n did not leave t + n outside the inner loops")
		}
	})
}

func TestLoadsAreReusedUntilAStore(t *testing.T) {
	inLoops(func(b *subscripts) {
		x, i, j := b.Array(ir.F64, "x"), b.names["i"], b.names["j"]
		first := b.Load(x, i)
		if b.Load(x, i) != first {
			t.Error("x[i] is loaded twice")
		}
		b.Store(x, j, b.Real(1))
		if b.Load(x, j) != b.Real(1) {
			t.Error("x[j] is loaded just after it was stored")
		}
		if b.Load(x, i) == first {
			t.Error("x[i] is not loaded again after a store that may have changed it")
		}
	})
}

func TestWhatIsLeftOfALoopBody(t *testing.T) {
	type kinds = []nest.Kind
	var b *nesttest.Builder
	var x int
	for _, c := range []struct {
		name string
		body func(i nest.Reg)
		want kinds
	}{
		{"an unused value", func(i nest.Reg) { b.Op(ops.Abs, b.Load(x, i)) }, nil},
		{"a variable that nothing reads", func(i nest.Reg) { b.Set(b.Variable(ir.I64, "v"), b.Load(x, i)) }, nil},
		{"a result", func(i nest.Reg) { b.Set(b.Result(ir.I64, "v"), b.Load(x, i)) }, kinds{nest.Load, nest.Copy}},
		{"a store that nothing reads", func(i nest.Reg) { b.Store(b.Buffer(nest.Buffer{Type: ir.I64}), i, i) }, nil},
		{"a store that the caller reads", func(i nest.Reg) { b.Store(x, i, i) }, kinds{nest.Store}},
		{"a guard that must hold", func(i nest.Reg) { b.ExitUnless(b.Op(ops.GreaterEqual, i, b.Int(0)), nesttest.GuardFailed) }, nil},
		{"the same guard twice", func(i nest.Reg) {
			b.ExitUnless(b.Below(i, b.Int(5)), nesttest.GuardFailed)
			b.ExitUnless(b.Below(i, b.Int(5)), nesttest.GuardFailed)
		}, kinds{nest.Below, nest.Guard}},
		{"a guard after a branch that had it", func(i nest.Reg) {
			guard := func() { b.ExitUnless(b.Below(i, b.Int(5)), nesttest.GuardFailed) }
			b.If(b.Input(ir.Bool, "c"), guard, func() {})
			guard()
		}, kinds{nest.Below, nest.If, nest.Guard, nest.Guard}},
		{"an empty loop over an array", func(nest.Reg) { b.For(nest.AnyOrder, "j", "m", func(nest.Reg) {}) }, nil},
		{"an empty loop of the script", func(nest.Reg) { b.For(nest.Serial, "j", "m", func(nest.Reg) {}) }, kinds{nest.Loop}},
		{"a scope that nothing leaves", func(i nest.Reg) { b.Scope(func(*nest.Stmt) { b.Store(x, i, i) }) }, kinds{nest.Store}},
		{"a scope with a break", func(nest.Reg) { b.Scope(b.Break) }, kinds{nest.Scope, nest.Break}},
	} {
		b = nesttest.NewBuilder()
		x = b.Array(ir.I64, "x")
		b.For(nest.Serial, "i", "n", c.body)
		var got kinds
		for s := range nest.All(b.Finish().Root.Body...) {
			got = append(got, s.Kind)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got the kinds %v, want %v", c.name, got, c.want)
		}
	}
}
