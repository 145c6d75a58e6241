package cpu

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// mostIfConverted statements take less time than a mispredicted branch.
const mostIfConverted = 12

// canIfConvert reports whether both branches of an If only do a little quick arithmetic on integers. A branch
// between floats is left alone: it is mostly one that is easy to predict, such as that of a running maximum.
func (f *flat) canIfConvert(s *nest.Stmt) bool {
	both := slices.Concat(s.Body, s.Else)
	return len(s.Else) > 0 && len(both) <= mostIfConverted && !slices.ContainsFunc(both, func(inner *nest.Stmt) bool {
		if inner.Kind > nest.Copy || f.Type(inner.Dst) > ir.I64 {
			return true
		}
		in, native := f.translate(inner)
		return !native || in.code == ops.Mod || in.code == ops.Rem || in.code == ops.FloorDiv
	})
}

// ifConvert runs both branches, and turns each assignment to a variable into a select on the condition.
func (f *flat) ifConvert(s *nest.Stmt) {
	for way, block := range [][]*nest.Stmt{s.Body, s.Else} {
		for _, inner := range block {
			in, _ := f.translate(inner)
			if f.Registers[inner.Dst].Role == nest.Variable {
				args := []nest.Reg{s.Args[0], inner.Dst, inner.Dst}
				args[1+way] = inner.Args[0]
				in.args = []nest.Reg{f.emit(instruction{action: apply, code: ops.Where, typ: in.typ, dst: f.temporary(in.typ, false), args: args})}
			}
			f.emit(in)
		}
	}
}
