package cpu

import (
	"fmt"
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
)

// The expected bytes are what GNU as makes of each line, with -msyntax=intel -mnaked-reg -mindex-reg. The words in
// braces, and riz for no index, ask it for the long forms, which are the only ones that this assembler writes.
func TestEncodings(t *testing.T) {
	const rsi, rdi, r8, r9, r12, r13 = 6, 7, 8, 9, 12, 13
	reg := inRegister
	at := func(base int, offset int32) place {
		return place{memory: true, base: base, index: noIndex, offset: offset}
	}
	indexed := func(base, index, scale int) place { return place{memory: true, base: base, index: index, scale: scale} }
	var a *assembler
	for _, c := range []struct {
		text, want string
		write      func()
	}{
		{"{load} add rax, rcx", "48 03 c1", func() { a.general(opAdd, rax, reg(rcx)) }},
		{"{load} sub r9, rsi", "4c 2b ce", func() { a.general(opSub, r9, reg(rsi)) }},
		{"imul rsi, r9", "49 0f af f1", func() { a.general(opMultiply, rsi, reg(r9)) }},
		{"cmovl rdi, r8", "49 0f 4c f8", func() { a.general(opMoveIf|ifLess, rdi, reg(r8)) }},
		{"idiv rcx", "48 f7 f9", func() { a.general(opUnary, unaryDivide, reg(rcx)) }},
		{"sub r15, 1000", "49 81 ef e8 03 00 00", func() { a.immediate(subImmediate, reg(fuelRegister), 1000) }},

		{"mov rsi, [rbx+riz+112]", "48 8b 74 23 70", func() { a.general(opLoad, rsi, home(7)) }},
		{"mov rsi, [rbx+riz+128]", "48 8b b4 23 80 00 00 00", func() { a.general(opLoad, rsi, home(8)) }},
		{"mov [rcx+riz-128], r8", "4c 89 44 21 80", func() { a.general(opStore, r8, at(rcx, -128)) }},
		{"mov qword ptr [rbx+riz+16], -1", "48 c7 44 23 10 ff ff ff ff", func() { a.set(home(1), -1) }},
		// The low bits of r12 are those of "no index", and those of r13 are those of "no base".
		{"{disp8} lea rax, [r13+r12*8]", "4b 8d 44 e5 00", func() { a.general(opAddress, rax, indexed(r13, r12, 3)) }},
		{"{disp8} movzx r9, byte ptr [r12+rdi]", "4d 0f b6 4c 3c 00", func() { a.general(opLoadByte, r9, indexed(r12, rdi, 0)) }},
		{"{disp8} mov [rcx+rdx], sil", "40 88 74 11 00", func() { a.withREX(0x40, opStoreByte, rsi, indexed(rcx, rdx, 0)) }},

		{"{vex3} vaddsd xmm0, xmm1, xmm2", "c4 e1 73 58 c2", func() { a.vex(single(vAdd, ir.F64), false, 0, 1, reg(2)) }},
		{"{vex3} vdivss xmm8, xmm15, xmm2", "c4 61 02 5e c2", func() { a.vex(single(vDiv, ir.F32), false, 8, 15, reg(2)) }},
		{"{vex3} vsubps xmm3, xmm4, xmm13", "c4 c1 58 5c dd", func() { a.vex(packed(vSub, ir.F32), false, 3, 4, reg(13)) }},
		{"{vex3} {disp8} vmulpd ymm1, ymm2, [rsi+r9*8]", "c4 a1 6d 59 4c ce 00", func() { a.vex(packed(vMul, ir.F64), true, 1, 2, indexed(rsi, r9, 3)) }},
		{"vcvtsi2sd xmm1, xmm1, r8", "c4 c1 f3 2a c8", func() { a.vex(withGeneral(single(vFromInt, ir.F64)), false, 1, 1, reg(r8)) }},
		{"vbroadcastsd ymm5, xmm6", "c4 e2 7d 19 ee", func() { a.vex(after38(vBroadcast64), true, 5, 0, reg(6)) }},
		{"vblendvpd ymm0, ymm1, ymm2, ymm15", "c4 e3 75 4b c2 f0", func() { a.vex(after3A(vBlend), true, 0, 1, reg(2), 15<<4) }},

		{"{disp32} je 1f; ret; 1:", "0f 84 01 00 00 00 c3", func() { a.skip(ifEqual, func() { a.bytes(opReturn) }) }},
		{"1: ret; {disp32} jmp 1b", "c3 e9 fa ff ff ff", func() {
			top := a.label()
			a.mark(top)
			a.bytes(opReturn)
			a.jump(always, top)
		}},
	} {
		a = &assembler{marks: map[int]int{}, jumps: map[int]int{}}
		c.write()
		if got := fmt.Sprintf("% x", a.finish()); got != c.want {
			t.Errorf("%s: got %s, want %s", c.text, got, c.want)
		}
	}
}
