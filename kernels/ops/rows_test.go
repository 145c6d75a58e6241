package ops

import (
	"math/cmplx"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
)

func TestRowsAreComplete(t *testing.T) {
	table, taken := NewTable(), map[string]bool{}
	var checkFormula func(op *Op, f *Formula)
	checkFormula = func(op *Op, f *Formula) {
		if called := table.Op(f.Op); f.Op != "" && (called == nil || len(called.Params) != len(f.Args)) || f.Param >= len(op.Params) {
			t.Errorf("%s: its formula misuses %q or parameter %d", op.Name, f.Op, f.Param)
		}
		for _, arg := range f.Args {
			checkFormula(op, arg)
		}
	}
	for _, op := range table.Ops() {
		for _, name := range append([]string{op.Name}, op.Aliases...) {
			// Calls ignore underscores.
			name = strings.ReplaceAll(name, "_", "")
			if taken[name] {
				t.Errorf("%s: the spelling %s is taken", op.Name, name)
			}
			taken[name] = true
		}
		if !op.Operator && (op.Help == "" || op.Group == "" || !strings.Contains(op.Example, op.Name+"(")) {
			t.Errorf("%s needs a help line, a group and an example of itself", op.Name)
		}
		if op.Has(ir.F64) && op.ResultType(ir.F64) == ir.F64 && (op.derivatives == "" || strings.Count(op.derivatives, ";") != len(op.Params)-1) {
			t.Errorf("%s needs a derivative for each operand", op.Name)
		}
		if op.Formula != nil {
			checkFormula(&op, op.Formula)
		}
	}
}

// A row's routine for single numbers is interpreted at first, and later compiled.
func TestNumbersGiveTheSameBitsHoweverOftenAndAllocateNothing(t *testing.T) {
	var frame machine.Frame
	for _, op := range NewTable().Ops() {
		for typ := range ir.Type(ir.TypeCount) {
			if !op.Has(typ) {
				continue
			}
			var operands [3]ir.Scalar
			for i := range op.Params {
				operands[i] = ir.NewScalar(op.OperandType(i, typ), complex(2.25-0.75*float64(i), 0.5))
			}
			first := op.Evaluate(&frame, typ, &operands).Value(op.ResultType(typ))
			for range 100 {
				if got := op.Evaluate(&frame, typ, &operands).Value(op.ResultType(typ)); got != first && !cmplx.IsNaN(first) {
					t.Fatalf("%s on %s gives %v, and later %v", op.Name, typ, first, got)
				}
			}
			if testing.AllocsPerRun(1, func() { op.Evaluate(&frame, typ, &operands) }) > 0 {
				t.Errorf("%s on %s allocates", op.Name, typ)
			}
		}
	}
}

func TestEachCodeNamesOneRow(t *testing.T) {
	var rows [codeCount]int
	for _, op := range NewTable().Ops() {
		rows[op.code]++
	}
	for code := None + 1; code < codeCount; code++ {
		if rows[code] != 1 {
			t.Errorf("code %d names %d rows", code, rows[code])
		}
	}
}
