package clgen

import (
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/kernels/ir"
)

// This file gives the source that moves vectors between memory, registers and types.

// memoryType names one element in a buffer.
func (u *unit) memoryType(t ir.Type) string {
	if t.IsComplex() {
		return u.partType(t) + "2"
	}
	return u.partType(t)
}

func (u *unit) partType(t ir.Type) string {
	if t == ir.Bool {
		return "uchar"
	}
	return u.scalarType(t.Real())
}

// packedType names a vector as it lies in a buffer.
func (u *unit) packedType(t ir.Type) string {
	return fmt.Sprint(u.partType(t), u.target.Lanes*partsOf(t))
}

func (u *unit) eachLane(format func(k int) string) []string {
	lanes := make([]string, u.target.Lanes)
	for k := range lanes {
		lanes[k] = format(k)
	}
	return lanes
}

// unpack turns the packed vector m into a register's form.
func (u *unit) unpack(t ir.Type) string {
	switch {
	case t == ir.Bool:
		return fmt.Sprintf("-convert_%s(m)", u.vectorType(t))
	case t.IsComplex():
		return fmt.Sprintf("(%s){m.even, m.odd}", u.vectorType(t))
	}
	return "m"
}

// pack declares m, the packed form of v.
func (u *unit) pack(t ir.Type) string {
	switch packed := u.packedType(t); {
	case t == ir.Bool:
		return fmt.Sprintf("%s m = convert_%[1]s(v & 1);", packed)
	case t.IsComplex():
		return fmt.Sprintf("%s m = (%[1]s)(%s);", packed,
			strings.Join(u.eachLane(func(k int) string { return fmt.Sprintf("v.re.s%d, v.im.s%[1]d", k) }), ", "))
	default:
		return packed + " m = v;"
	}
}

// load reads a whole vector. A GPU's compiler makes wide moves only from aligned pointers.
func (u *unit) load(t ir.Type) string {
	name := "load_" + t.String()
	return u.define(name, func() string {
		read := fmt.Sprintf("vload%d(0, (global const %s *)(p + at))", u.target.Lanes*partsOf(t), u.partType(t))
		if u.target.GPU {
			read = fmt.Sprintf("*(global const %s *)(p + at)", u.packedType(t))
		}
		return fmt.Sprintf("%s %s(global const %s *p, long at) {\n  %s m = %s;\n  return %s;\n}",
			u.vectorType(t), name, u.memoryType(t), u.packedType(t), read, u.unpack(t))
	})
}

func (u *unit) store(t ir.Type) string {
	name := "store_" + t.String()
	return u.define(name, func() string {
		write := fmt.Sprintf("vstore%d(m, 0, (global %s *)(p + at))", u.target.Lanes*partsOf(t), u.partType(t))
		if u.target.GPU {
			write = fmt.Sprintf("*(global %s *)(p + at) = m", u.packedType(t))
		}
		return fmt.Sprintf("void %s(global %s *p, long at, %s v) {\n  %s\n  %s;\n}",
			name, u.memoryType(t), u.vectorType(t), u.pack(t), write)
	})
}

// elementAt is p[at.sk]. Given that, NVIDIA's compiler adds up the whole index again for each lane of
// each view, which slows a stencil by 5%.
func (u *unit) elementAt(t ir.Type, k int) string {
	if !u.target.GPU {
		return fmt.Sprintf("p[at.s%d]", k)
	}
	return fmt.Sprintf("*(global %s *)((uintptr_t)p + (uintptr_t)at.s%d * %d)", u.memoryType(t), k, t.Size())
}

// gather reads each lane from its own position.
func (u *unit) gather(t ir.Type) string {
	name := "gather_" + t.String()
	return u.define(name, func() string {
		lanes := u.eachLane(func(k int) string { return u.elementAt(t, k) })
		return fmt.Sprintf("%s %s(global const %s *p, %s at) {\n  %s m = (%[5]s)(%s);\n  return %s;\n}",
			u.vectorType(t), name, u.memoryType(t), u.vectorType(ir.I64), u.packedType(t), strings.Join(lanes, ", "), u.unpack(t))
	})
}

// scatter writes each live lane to its own position.
func (u *unit) scatter(t ir.Type) string {
	name := "scatter_" + t.String()
	return u.define(name, func() string {
		lanes := u.eachLane(func(k int) string {
			element := fmt.Sprintf("%x", k)
			if t.IsComplex() {
				element = fmt.Sprintf("%x%x", 2*k, 2*k+1)
			}
			return fmt.Sprintf("if (live.s%d) %s = m.s%s;", k, u.elementAt(t, k), element)
		})
		return fmt.Sprintf("void %s(global %s *p, %s at, %s live, %s v) {\n  %s\n  %s\n}",
			name, u.memoryType(t), u.vectorType(ir.I64), u.vectorType(ir.Bool), u.vectorType(t), u.pack(t), strings.Join(lanes, "\n  "))
	})
}

// byParts applies a change to a real vector, or to both parts of a complex one. The change is
// given the suffix that selects the part.
func (u *unit) byParts(t ir.Type, change func(part string) string) string {
	if t.IsComplex() {
		return fmt.Sprintf("(%s){%s, %s}", u.vectorType(t), change(".re"), change(".im"))
	}
	return change("")
}

// number is a vector of the scalar whose first word is named by the expression.
func (u *unit) number(t ir.Type, word string) string {
	return u.byParts(t, func(part string) string {
		bits := "w[" + word + "]"
		switch {
		case part == ".im" && t == ir.C64:
			bits = "(" + bits + " >> 32)"
		case part == ".im":
			bits = "w[" + word + " + 1]"
		}
		formats := [...]string{ir.Bool: "-(int)%s", ir.I64: "%s", ir.F32: "as_float((uint)%s)", ir.F64: "as_double(%s)"}
		return fmt.Sprintf("(%s)("+formats[t.Real()]+")", u.vectorType(t.Real()), bits)
	})
}

func (u *unit) convert(x string, from, to ir.Type) string {
	part := u.vectorType(to.Real())
	switch {
	case from == to:
		return x
	case to == ir.Bool && from.IsComplex():
		return fmt.Sprintf("convert_%s((%s.re != 0) | (%[2]s.im != 0))", part, x)
	case to == ir.Bool:
		return fmt.Sprintf("convert_%s(%s != 0)", part, x)
	case from.IsComplex():
		return u.byParts(to, func(member string) string { return fmt.Sprintf("convert_%s(%s%s)", part, x, member) })
	case to.IsComplex():
		return fmt.Sprintf("(%s){%s, (%s)(0)}", u.vectorType(to), u.convert(x, from, to.Real()), part)
	case from == ir.Bool && to == ir.F32:
		return fmt.Sprintf("select((%s)(0), (%[1]s)(1), %s)", part, x) // a GPU converts at half the speed
	case from == ir.Bool:
		return fmt.Sprintf("convert_%s(%s & 1)", part, x)
	case to == ir.I64:
		return u.specialise("truncated", from) + "(" + x + ")"
	}
	return fmt.Sprintf("convert_%s(%s)", part, x)
}

// padded is v in the live lanes and the filler in the others.
func (u *unit) padded(t ir.Type, v, filler string) string {
	mask := "live"
	if t.Real().Size() > 4 {
		// Mesa gets select wrong on a widened mask.
		mask = fmt.Sprintf("as_%s(convert_%s(live))", u.vectorType(t.Real()), u.vectorType(ir.I64))
		return u.byParts(t, func(part string) string { return fmt.Sprintf("bitselect(%s%s, %s%[2]s, %[4]s)", filler, part, v, mask) })
	}
	return u.byParts(t, func(part string) string { return fmt.Sprintf("select(%s%s, %s%[2]s, %[4]s)", filler, part, v, mask) })
}
