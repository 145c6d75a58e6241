package amd64

import "github.com/clrepl/clrepl/kernels/lir"

// Opcodes after 0F. For floats, the prefix gives them their type.
const (
	vLoad, vStore, vMove, vStream, vLoadHigh, vDuplicate = 0x10, 0x11, 0x28, 0x2B, 0x16, 0x12
	vUnpackLow, vUnpackHigh, vShuffle, vShuffle32        = 0x14, 0x15, 0xC6, 0x70
	vFromWord, vToWord, vResize                          = 0x2A, 0x2C, 0x5A
	vMoveFromWord, vMoveToWord                           = 0x6E, 0x7E
	vOrder, vCompare, vSigns, vSigns8                    = 0x2E, 0xC2, 0x50, 0xD7
	vSqrt, vAnd, vAndNot, vOr, vXor                      = 0x51, 0x54, 0x55, 0x56, 0x57
	vAdd, vMul, vSub, vMin, vDiv, vMax                   = 0x58, 0x59, 0x5C, 0x5D, 0x5E, 0x5F
	vMul32, vPack32, vPack16, vMaskToWord                = 0xF4, 0x6B, 0x63, 0x93
	// These have a further opcode in place of a register.
	vShift32, vShift64, lanesRight, bytesRight, lanesLeft = 0x72, 0x73, 2, 3, 6
)

// Opcodes after 0F 38. The digits of a MulAdd say which of its operands are the factors, and which is the addend.
const (
	vSplat8, vSplat32, vSplat64, vPermute32  = 0x78, 0x18, 0x19, 0x16
	vMulAdd132, vMulAdd213, vMulAdd231       = 0x98, 0xA8, 0xB8
	negatedProduct                           = 4 // is added to those
	vShiftLeftEach, vShiftRightEach          = 0x47, 0x45
	vWiden8, vWiden32, vNarrow32, vNarrow64  = 0x21, 0x25, 0x31, 0x35
	vBlendByMask, vBlendByMask8              = 0x65, 0x66
	vFromMask8, vToMask8, vFromMask, vToMask = 0x28, 0x29, 0x38, 0x39
	vEqual64, vGreater64                     = 0x29, 0x37
	vEqual8, vEqual32, vGreater8, vGreater32 = 0x74, 0x76, 0x64, 0x66 // these four after 0F
)

// Opcodes after 0F 3A.
const (
	vRound, vPermute64, vTernary                     = 0x08, 0x01, 0x25
	vInsert128, vExtract128, vInsert256, vExtract256 = 0x18, 0x19, 0x1A, 0x1B
	vInsert8, vInsert32, vExtract8, vExtract16       = 0x20, 0x21, 0x14, 0x15
	vBlend32, vBlend64, vBlend8                      = 0x4A, 0x4B, 0x4C
	vCompareInts, vCompare8                          = 0x1F, 0x3F
)

// packed is an instruction on all lanes of a register, and single one on its first.

func packed(code byte, t lir.Type) opcode {
	if t.Size() == 8 {
		return opcode{prefix66, escape0F, code, w1EVEX}
	}
	return opcode{noPrefix, escape0F, code, w0}
}

func single(code byte, t lir.Type) opcode {
	if t.Size() == 8 {
		return opcode{prefixF2, escape0F, code, w1EVEX}
	}
	return opcode{prefixF3, escape0F, code, w0}
}

func onInts(code byte, t lir.Type) opcode {
	return opcode{prefix66, escape0F, code, ofLanes(t, w1EVEX)}
}

// ofLanes gives w for lanes of 8 bytes.
func ofLanes(t lir.Type, w width) width {
	if t.Size() == 8 {
		return w
	}
	return w0
}

func after38(code byte, w width) opcode { return opcode{prefix66, escape0F38, code, w} }

func after3A(code byte, w width) opcode { return opcode{prefix66, escape0F3A, code, w} }

func withWord(op opcode) opcode {
	op.width = w1
	return op
}

// bySize chooses among what lanes of 1, 4 and 8 bytes need.
func bySize[T byte | opcode](t lir.Type, of1, of4, of8 T) T { return [...]T{of1, of4, of8}[t.Size()/4] }
