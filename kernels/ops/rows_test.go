package ops

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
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

func TestBlocksWorkInPlaceWithoutAllocating(t *testing.T) {
	const length = 37 // some whole vectors and a tail
	random := rand.New(rand.NewPCG(1, 2))
	fill := func(typ ir.Type) (data []byte) {
		for range length {
			element := ir.NewScalar(typ, complex(float64(random.IntN(9)-4)/2, float64(random.IntN(2))))
			data = append(data, element.Bytes(typ)...)
		}
		return data
	}
	for _, op := range NewTable().Ops() {
		for typ := range ir.Type(ir.TypeCount) {
			if !op.Has(typ) {
				continue
			}
			var operands [3][]byte
			for i := range op.Params {
				operands[i] = fill(op.OperandType(i, typ))
			}
			block, want := op.Block(typ), fill(op.ResultType(typ))
			if testing.AllocsPerRun(1, func() { block(want, operands[0], operands[1], operands[2]) }) > 0 {
				t.Errorf("%s on %s allocates", op.Name, typ)
			}
			for i := range op.Params {
				if op.OperandType(i, typ) != op.ResultType(typ) {
					continue
				}
				args := operands
				args[i] = bytes.Clone(operands[i])
				block(args[i], args[0], args[1], args[2])
				if !bytes.Equal(args[i], want) {
					t.Errorf("%s on %s goes wrong when it overwrites operand %d", op.Name, typ, i)
				}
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
