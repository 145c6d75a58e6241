package cpu

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/vector"
)

// mostIfConverted operations take less time than a mispredicted branch.
const mostIfConverted = 12

// canIfConvert reports whether both branches of an If only do a little quick arithmetic on integers. A branch
// between floats is left alone: it is mostly one that is easy to predict, such as that of a running maximum.
func (l *lowering) canIfConvert(s *nest.Stmt) bool {
	var w work
	for _, inner := range slices.Concat(s.Body, s.Else) {
		if inner.Kind > nest.Copy || l.Type(inner.Dst) > ir.I64 {
			return false
		}
		if inner.Kind == nest.Apply {
			w.apply(inner.Op, l.WorkingType(inner))
		}
	}
	return len(s.Else) > 0 && w.operations <= mostIfConverted
}

// ifConvert runs both branches, and gives each variable that they assign the value from the one that counts.
func (l *lowering) ifConvert(s *nest.Stmt, holds vector.Value) {
	var assigned []nest.Reg
	var results [2]map[nest.Reg]operand
	for way, block := range [][]*nest.Stmt{s.Body, s.Else} {
		results[way] = map[nest.Reg]operand{}
		for _, inner := range block {
			x, isNew := results[way][inner.Args[0]]
			if !isNew {
				x = l.computed(inner)
			}
			if l.Registers[inner.Dst].Role != nest.Variable {
				l.values[inner.Dst] = x
				continue
			}
			results[way][inner.Dst] = x
			if !slices.Contains(assigned, inner.Dst) {
				assigned = append(assigned, inner.Dst)
			}
		}
	}
	for _, r := range assigned {
		for _, result := range results {
			if _, is := result[r]; !is {
				result[r] = l.operand(r)
			}
		}
		l.variables[r].Set(results[1][r].Where(holds, results[0][r].Element))
	}
}
