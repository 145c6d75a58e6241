package clgen

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
)

func encode(b *Bytecode, p *ir.Program) *Encoded { return b.Encode(p, NewArguments(p, b.target)) }

// disassemble gives each instruction's operation, and then its other six bytes.
func disassemble(b *Bytecode, e *Encoded) (lines []string) {
	for _, word := range e.Code[headLength:e.Code[headEnd]] {
		var name string
		if opcode := int(uint16(word)); opcode < firstComputed {
			name = []string{"number", "index", "load", "gather", "store", "scatter"}[opcode]
		} else {
			c := b.computations[opcode-firstComputed]
			name = fmt.Sprint(b.table.Ops()[c.op].Name, ".", c.from)
		}
		lines = append(lines, fmt.Sprintf("%s to=%d x=%d y=%d z=%d word=%d view=%d",
			name, byte(word>>16), byte(word>>24), byte(word>>32), byte(word>>40), byte(word>>48), byte(word>>56)))
	}
	return lines
}

func TestEncoding(t *testing.T) {
	b := generator(gpu()).Bytecode(true)
	got := disassemble(b, encode(b, build(1, func(p *program) {
		p.store(p.apply("exp", p.apply("sub", p.load(ir.F32, ir.Dense), p.number(ir.F32))))
	})))
	// A register is two words. A load or a store has the size of an element in z.
	want := []string{
		"load to=2 x=0 y=0 z=4 word=11 view=0",
		"number to=4 x=0 y=0 z=0 word=15 view=0",
		"sub.f32 to=6 x=2 y=4 z=0 word=0 view=0",
		"exp.f32 to=2 x=6 y=0 z=0 word=0 view=0", // the first register is free again
		"store to=0 x=2 y=0 z=4 word=13 view=1",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestWhatBytecodeRefuses(t *testing.T) {
	sum := func(t ir.Type) *ir.Program {
		return build(1, func(p *program) { p.reduce(ir.ReduceInner, "add", p.load(t, ir.Dense)) })
	}
	live := func(values int) *ir.Program {
		return build(1, func(p *program) {
			for range values {
				p.number(ir.F32)
			}
			total := uint16(0)
			for i := 1; i < values; i++ {
				total = p.apply("add", total, uint16(i))
			}
			p.store(total)
		})
	}
	views := func(count int) *ir.Program {
		return build(1, func(p *program) {
			total := p.load(ir.F32, ir.Dense)
			for range count - 2 {
				total = p.apply("add", total, p.load(ir.F32, ir.Dense))
			}
			p.store(total)
		})
	}
	g := generator(gpu())
	full, withoutF64 := g.Bytecode(true), g.Bytecode(false)
	for _, c := range []struct {
		name           string
		bytecode       *Bytecode
		takes, refuses *ir.Program
	}{
		{"an uncommon function", full, applying("exp", ir.F64), applying("erf", ir.F64)},
		{"a slow complex function", full, applying("neg", ir.C64), applying("exp", ir.C64)},
		{"a complex reduction", full, sum(ir.F64), sum(ir.C128)},
		{"f64 on a device without it", withoutF64, scaled(ir.F32), scaled(ir.F64)},
		{"too many live values", full, live(bytecodeRegisters - 2), live(bytecodeRegisters - 1)},
		{"too many views", full, views(BytecodeViews), views(BytecodeViews + 1)},
	} {
		if encode(c.bytecode, c.takes) == nil {
			t.Errorf("%s: the program that should fit is refused", c.name)
		}
		if encode(c.bytecode, c.refuses) != nil {
			t.Errorf("%s: it is not refused", c.name)
		}
	}
}

func TestTheBytecodeKernelNeedsF64OnlyWhereThereIsSome(t *testing.T) {
	for _, doubles := range []bool{true, false} {
		source := generator(gpu()).Bytecode(doubles).Source()
		if enables, uses := strings.Contains(source, "cl_khr_fp64"), strings.Contains(source, "_f64("); enables != doubles || uses != doubles {
			t.Errorf("with f64 %t: enables it %t, uses it %t", doubles, enables, uses)
		}
	}
}
