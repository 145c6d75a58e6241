package nest

import (
	"cmp"
	"math"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file keeps integers as affine forms with known bounds, which removes many guards before anything runs.

// mostTerms keeps a long sum of array elements from being taken apart again at each step.
const mostTerms = 8

// Form is a constant plus multiples of registers, which are in the order of their depth.
type Form struct {
	constant int64
	terms    []term
}

type term struct {
	reg    Reg
	factor int64
}

// bound is a range that a register is known to lie in, from some statement to the end of a block.
type bound struct {
	block  *block
	lo, hi float64
}

func (b *Builder) formOf(r Reg) Form {
	if x, is := b.Constant(r); is {
		return Form{constant: int64(x[0])}
	}
	if form := b.facts[r].form; form != nil {
		return *form
	}
	return Form{terms: []term{{r, 1}}}
}

// sum is x + factor*y.
func (b *Builder) sum(x, y Form, factor int64) Form {
	result := Form{x.constant + factor*y.constant, slices.Clone(x.terms)}
	for _, t := range y.terms {
		i, found := slices.BinarySearchFunc(result.terms, t.reg, func(t term, r Reg) int {
			return cmp.Or(b.Depth(t.reg)-b.Depth(r), int(t.reg-r))
		})
		if !found {
			result.terms = slices.Insert(result.terms, i, term{reg: t.reg})
		}
		result.terms[i].factor += factor * t.factor
	}
	result.terms = slices.DeleteFunc(result.terms, func(t term) bool { return t.factor == 0 })
	return result
}

// materialize emits a form as additions, from its outermost term, so that each partial sum is hoisted as far as possible.
func (b *Builder) materialize(f Form) Reg {
	total := b.Int(f.constant)
	for i, t := range f.terms {
		x, code := t.reg, ops.Add
		if t.factor == -1 {
			code = ops.Sub
		} else if t.factor != 1 {
			x = b.plain(b.table.Row(ops.Mul), x, b.Int(t.factor))
			b.facts[x].form = &Form{terms: []term{t}}
		}
		if i == 0 && f.constant == 0 && code == ops.Add {
			total = x
			continue
		}
		total = b.plain(b.table.Row(code), total, x)
		b.facts[total].form = &Form{f.constant, f.terms[:i+1]}
	}
	return total
}

// Assume notes that from here to the end of the block, an I64 lies between two numbers.
func (b *Builder) Assume(r Reg, lo, hi float64) {
	if least, most := b.Bounds(r); lo > least || hi < most {
		visible := slices.DeleteFunc(b.facts[r].bounds, func(x bound) bool { return x.block.closed })
		b.facts[r].bounds = append(visible, bound{b.current(), max(lo, least), min(hi, most)})
	}
}

// Promise is Assume for the whole nest.
func (b *Builder) Promise(r Reg, lo, hi float64) {
	b.facts[r].bounds = append(b.facts[r].bounds, bound{b.open[0], lo, hi})
}

// Bounds gives the least and the greatest value that an I64 may have here.
func (b *Builder) Bounds(r Reg) (lo, hi float64) {
	lo, hi = -0x1p63, 0x1p63
	if _, constant := b.Constant(r); constant || b.facts[r].form != nil {
		lo, hi = b.boundsOf(b.formOf(r))
	}
	for _, x := range b.facts[r].bounds {
		if !x.block.closed {
			lo, hi = max(lo, x.lo), min(hi, x.hi)
		}
	}
	return lo, hi
}

func (b *Builder) boundsOf(f Form) (lo, hi float64) {
	lo, hi = float64(f.constant), float64(f.constant)
	for _, t := range f.terms {
		least, most := b.Bounds(t.reg)
		least, most = least*float64(t.factor), most*float64(t.factor)
		lo, hi = lo+min(least, most), hi+max(least, most)
	}
	return unlessWrapping(lo, hi)
}

func unlessWrapping(lo, hi float64) (float64, float64) {
	if lo < -0x1p62 || hi > 0x1p62 {
		return -0x1p63, 0x1p63
	}
	return lo, hi
}

// difference bounds x - y, if neither can be so large that it wraps.
func (b *Builder) difference(x, y Reg) (lo, hi float64) {
	xLo, xHi := b.Bounds(x)
	yLo, yHi := b.Bounds(y)
	lo, hi = xLo-yHi, xHi-yLo
	if max(-xLo, xHi, -yLo, yHi) > 0x1p53 {
		if x == y {
			return 0, 0
		}
		return math.Inf(-1), math.Inf(1)
	}
	least, most := b.boundsOf(b.sum(b.formOf(x), b.formOf(y), -1))
	return max(lo, least), min(hi, most)
}

func (b *Builder) simplifiedInts(code ops.Code, args []Reg) Reg {
	x, y := b.formOf(args[0]), b.formOf(args[len(args)-1])
	switch short := len(x.terms)+len(y.terms) <= mostTerms; {
	case code == ops.Add && short:
		return b.materialize(b.sum(x, y, 1))
	case code == ops.Sub && short:
		return b.materialize(b.sum(x, y, -1))
	case code == ops.Neg:
		return b.materialize(b.sum(Form{}, x, -1))
	case code == ops.Mul && len(x.terms) == 0:
		return b.materialize(b.sum(Form{}, y, x.constant))
	case code == ops.Mul && len(y.terms) == 0:
		return b.materialize(b.sum(Form{}, x, y.constant))
	case len(args) != 2:
		return 0
	}
	lo, hi := b.difference(args[0], args[1])
	settled := func(always, never bool, yes, no Reg) Reg {
		switch {
		case always:
			return yes
		case never:
			return no
		}
		return 0
	}
	yes, no := b.Bool(true), b.Bool(false)
	switch code {
	case ops.Less:
		return settled(hi < 0, lo >= 0, yes, no)
	case ops.LessEqual:
		return settled(hi <= 0, lo > 0, yes, no)
	case ops.Greater:
		return settled(lo > 0, hi <= 0, yes, no)
	case ops.GreaterEqual:
		return settled(lo >= 0, hi < 0, yes, no)
	case ops.Equal:
		return settled(lo == 0 && hi == 0, lo > 0 || hi < 0, yes, no)
	case ops.NotEqual:
		return settled(lo > 0 || hi < 0, lo == 0 && hi == 0, yes, no)
	case ops.Minimum:
		return settled(hi <= 0, lo >= 0, args[0], args[1])
	case ops.Maximum:
		return settled(lo >= 0, hi <= 0, args[0], args[1])
	}
	return 0
}

// boundResult notes the bounds of an operation's result.
func (b *Builder) boundResult(r Reg, code ops.Code, args []Reg) {
	xLo, xHi := b.Bounds(args[max(len(args)-2, 0)])
	yLo, yHi := b.Bounds(args[len(args)-1])
	xSize, ySize := max(-xLo, xHi), max(-yLo, yHi)
	var lo, hi float64
	switch code {
	case ops.Add:
		lo, hi = xLo+yLo, xHi+yHi
	case ops.Sub:
		lo, hi = xLo-yHi, xHi-yLo
	case ops.Mul:
		lo, hi = min(xLo*yLo, xLo*yHi, xHi*yLo, xHi*yHi), max(xLo*yLo, xLo*yHi, xHi*yLo, xHi*yHi)
	case ops.Minimum:
		lo, hi = min(xLo, yLo), min(xHi, yHi)
	case ops.Maximum:
		lo, hi = max(xLo, yLo), max(xHi, yHi)
	case ops.Where:
		lo, hi = min(xLo, yLo), max(xHi, yHi)
	case ops.Abs:
		lo, hi = 0, xSize
	case ops.Mod:
		lo, hi = min(yLo, 0), max(yHi, 0)
	case ops.ShiftRight, ops.Rem:
		lo, hi = min(xLo, 0), max(xHi, 0)
		if code == ops.ShiftRight && yLo > 0 {
			hi = math.Floor(math.Ldexp(hi, -int(min(yLo, 63))))
		}
	case ops.FloorDiv:
		lo, hi = -xSize, xSize
		if xLo >= 0 && yLo >= 0 {
			lo = 0
		}
	case ops.BitNot:
		lo, hi = -xHi-1, -xLo-1
	case ops.BitAnd, ops.BitOr, ops.BitXor:
		_, bits := math.Frexp(max(xSize, ySize))
		lo, hi = -math.Ldexp(1, bits), math.Ldexp(1, bits)-1
		if xLo >= 0 && yLo >= 0 {
			lo = 0
		}
		for _, operand := range [][2]float64{{xLo, xHi}, {yLo, yHi}} {
			if code == ops.BitAnd && operand[0] >= 0 {
				lo, hi = 0, min(hi, operand[1])
			}
		}
	default:
		return
	}
	lo, hi = unlessWrapping(lo, hi)
	b.Assume(r, lo, hi)
}

// Below is 0 <= x < limit, where the limit is not negative.
func (b *Builder) Below(x, limit Reg) Reg {
	lo, _ := b.Bounds(x)
	if _, excess := b.difference(x, limit); lo >= 0 && excess < 0 {
		return b.Bool(true)
	}
	return b.value(valueKey{kind: Below, typ: ir.Bool, args: [3]Reg{x, limit}}, 2, b.open[0])
}

// Offset gives x - y, if that is a constant.
func (b *Builder) Offset(x, y Reg) (offset int64, constant bool) {
	f := b.sum(b.formOf(x), b.formOf(y), -1)
	return f.constant, len(f.terms) == 0
}
