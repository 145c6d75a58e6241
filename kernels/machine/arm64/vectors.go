package arm64

import "github.com/clrepl/clrepl/kernels/lir"

// Instructions on 16 bytes. Those on floats need their precision, and those on integers their laneSize.
const (
	vAddFloats, vSubFloats, vMul, vDiv, vSqrt      = 0x4E20D400, 0x4EA0D400, 0x6E20DC00, 0x6E20FC00, 0x6EA1F800
	vMulAdd, vMulSub, vMin, vMax                   = 0x4E20CC00, 0x4EA0CC00, 0x4EA0F400, 0x4E20F400
	vToEven, vDown, vUp, vTowardZero               = 0x4E218800, 0x4E219800, 0x4EA18800, 0x4EA19800
	vEqualFloats, vAtLeastFloats, vGreaterFloats   = 0x4E20E400, 0x6E20E400, 0x6EA0E400
	vAdd, vSub, vNeg, vEqual, vAtLeast, vGreater   = 0x4E208400, 0x6E208400, 0x6E20B800, 0x6E208C00, 0x4E203C00, 0x4E203400
	vAnd, vAndNot, vOr, vXor, vNot                 = 0x4E201C00, 0x4E601C00, 0x4EA01C00, 0x6E201C00, 0x6E205800
	vSelect, vInsertIfSet, vInsertIfClear          = 0x6E601C00, 0x6EA01C00, 0x6EE01C00
	vShift, vShl, vShr, vMulWidening, vPairwiseMax = 0x6E204400, 0x4F005400, 0x6F000400, 0x2EA0C000, 0x6EA0A400
	vWiden, vNarrow, vWidenFloats, vNarrowFloats   = 0x0F00A400, 0x0E212800, 0x0E617800, 0x0E616800
	vSplat, vExtract, vReverseInWords              = 0x4E000400, 0x6E000000, 0x4E200800
	vEven, vOdd, vZipLow, vZipHigh                 = 0x4E001800, 0x4E005800, 0x4E003800, 0x4E007800
)

// Instructions on one float.
const (
	fAdd, fSub, fMul, fDiv, fSqrt = 0x1E202800, 0x1E203800, 0x1E200800, 0x1E201800, 0x1E21C000
	fMulAdd, fMulSub, fCompare    = 0x1F000000, 0x1F008000, 0x1E202000
)

func precision(t lir.Type) uint32 { return uint32(t.Size()/8) << 22 }

func laneSize(t lir.Type) uint32 { return pieceSize(t.Size()) }

func pieceSize(bytes int) uint32 { return [...]uint32{1: 0, 2: 1, 4: 2, 8: 3}[bytes] << 22 }

// onVectors computes a value, if it can in dst, and gives the register that has it.
func (e *encoder) onVectors(in *lir.Instr, dst int) int {
	x, y, t := in.Args[0], in.Args[1], in.Type
	switch in.Op {
	case lir.MulAdd, lir.MulSub:
		return e.mulAdd(in, dst)
	case lir.Mul32:
		e.three(vNarrow|laneSize(lir.I32), firstVectorScratch, e.held(x, 0), 0)
		e.three(vNarrow|laneSize(lir.I32), firstVectorScratch+1, e.held(y, 1), 0)
		e.three(vMulWidening, dst, firstVectorScratch, firstVectorScratch+1)
	case lir.Round:
		e.three([...]uint32{vToEven, vDown, vUp, vTowardZero}[in.Imm]|precision(t), dst, e.held(x, 0), 0)
	case lir.Sqrt:
		e.three(binaryOpcode(in), dst, e.held(x, 0), 0)
	case lir.Shl, lir.Shr:
		e.shiftLanes(in, dst)
	case lir.Compare:
		if e.compareLanes(in, dst) {
			e.three(vNot, dst, dst, 0)
		}
	case lir.Select:
		return e.choose(in, dst)
	case lir.Convert:
		e.convert(in, dst)
	case lir.FromWord:
		e.three(opFromWord, dst, e.held(x, 0), 0)
	case lir.Splat:
		e.three(vSplat, dst, e.held(x, 0), t.Size())
	case lir.Upper:
		held := e.held(x, 0)
		e.three(vExtract|uint32(in.Bytes())<<11, dst, held, held)
	case lir.Reverse:
		held := e.held(x, 0)
		e.three(vExtract|8<<11, dst, held, held)
		if t.Size() < 8 {
			e.three(vReverseInWords|laneSize(t), dst, dst, 0)
		}
	default:
		e.three(binaryOpcode(in), dst, e.held(x, 0), e.held(y, 1))
	}
	return dst
}

func binaryOpcode(in *lir.Instr) uint32 {
	switch t := in.Type; {
	case in.Op == lir.Join:
		return vZipLow | pieceSize(in.Bytes()/2)
	case in.Op >= lir.Even:
		return [...]uint32{vEven, vOdd, vZipLow, vZipHigh}[in.Op-lir.Even] | laneSize(t)
	case in.Op >= lir.And:
		return [...]uint32{vAnd, vOr, vXor, vAndNot}[in.Op-lir.And]
	case !t.IsFloat():
		return [...]uint32{vAdd, vSub}[in.Op-lir.Add] | laneSize(t)
	case in.Lanes == 1 && in.Op <= lir.Sqrt:
		return [...]uint32{lir.Add: fAdd, lir.Sub: fSub, lir.Mul: fMul, lir.Div: fDiv, lir.Sqrt: fSqrt}[in.Op] | precision(t)
	}
	return [...]uint32{
		lir.Add: vAddFloats, lir.Sub: vSubFloats, lir.Mul: vMul, lir.Div: vDiv, lir.Sqrt: vSqrt,
		lir.Min: vMin, lir.Max: vMax, lir.Minimum: vMin, lir.Maximum: vMax,
	}[in.Op] | precision(in.Type)
}

func (e *encoder) mulAdd(in *lir.Instr, dst int) int {
	x, y := e.held(in.Args[0], 1), e.held(in.Args[1], 2)
	if in.Lanes == 1 {
		e.three([...]uint32{fMulAdd, fMulSub}[in.Op-lir.MulAdd]|precision(in.Type)|uint32(e.held(in.Args[2], 0))<<10, dst, x, y)
		return dst
	}
	if int(e.Physical[in.Args[2]]) != dst && (dst == x || dst == y) {
		dst = firstVectorScratch
	}
	e.three([...]uint32{vMulAdd, vMulSub}[in.Op-lir.MulAdd]|precision(in.Type), e.fetch(dst, in.Args[2]), x, y)
	return dst
}

func (e *encoder) shiftLanes(in *lir.Instr, dst int) {
	x, count, bits := e.held(in.Args[0], 0), &e.Registers[in.Args[1]], uint32(8*in.Type.Size())
	switch by := uint32(count.Bits) % bits; {
	case count.Role == lir.Constant && (in.Op == lir.Shl || by == 0):
		e.three(vShl|(bits+by)<<16, dst, x, 0)
	case count.Role == lir.Constant:
		e.three(vShr|(2*bits-by)<<16, dst, x, 0)
	case in.Op == lir.Shl:
		e.three(vShift|laneSize(in.Type), dst, x, e.held(in.Args[1], 1))
	default:
		e.three(vNeg|laneSize(in.Type), firstVectorScratch+1, e.held(in.Args[1], 1), 0)
		e.three(vShift|laneSize(in.Type), dst, x, firstVectorScratch+1)
	}
}

// convert changes the size of integer lanes by a factor of two at a time.
func (e *encoder) convert(in *lir.Instr, dst int) {
	x := e.held(in.Args[0], 0)
	switch {
	case in.From == lir.Word:
		e.three(opToFloat|precision(in.Type), dst, x, 0)
	case in.From.IsFloat():
		e.three([...]uint32{vWidenFloats, vNarrowFloats}[in.From-lir.F32], dst, x, 0)
	default:
		for size := in.From.Size(); size < in.Type.Size(); size, x = 2*size, dst {
			e.three(vWiden, dst, x, 8*size)
		}
		for size := in.From.Size(); size > in.Type.Size(); size, x = size/2, dst {
			e.three(vNarrow|pieceSize(size/2), dst, x, 0)
		}
	}
}

// compareLanes may leave the opposite of the answer in dst, and then says so.
func (e *encoder) compareLanes(in *lir.Instr, dst int) (opposite bool) {
	code := [...]uint32{vEqual, vGreater, vAtLeast}[in.Cond/2] | laneSize(in.From)
	if in.From.IsFloat() {
		code = [...]uint32{vEqualFloats, vGreaterFloats, vAtLeastFloats}[in.Cond/2] | precision(in.From)
	}
	e.three(code, dst, e.held(in.Args[1], 1), e.held(in.Args[0], 0))
	return in.Cond&1 != 0
}

// choose overwrites the mask, or whichever value is in dst already.
func (e *encoder) choose(in *lir.Instr, dst int) int {
	chosen, other := in.Args[2], in.Args[3]
	inPlace := int(e.Physical[chosen]) == dst || int(e.Physical[other]) == dst
	mask := dst
	if inPlace {
		mask = firstVectorScratch
	}
	switch {
	case in.Cond == lir.IsSet && inPlace:
		mask = e.held(in.Args[0], 0)
	case in.Cond == lir.IsSet:
		e.fetch(mask, in.Args[0])
	case e.compareLanes(in, mask):
		chosen, other = other, chosen
	}
	switch {
	case !inPlace:
		e.three(vSelect, dst, e.held(chosen, 1), e.held(other, 2))
	case int(e.Physical[other]) == dst:
		e.three(vInsertIfSet, dst, e.held(chosen, 1), mask)
	default:
		e.three(vInsertIfClear, dst, e.held(other, 1), mask)
	}
	return dst
}

// testLanes sets the flags, and gives the condition under which the comparison holds in some lane.
func (e *encoder) testLanes(in *lir.Instr) uint32 {
	if in.Lanes == 1 && in.From.IsFloat() && in.Cond != lir.IsSet {
		e.three(fCompare|precision(in.From), 0, e.held(in.Args[0], 0), e.held(in.Args[1], 1))
		return [...]uint32{ifEqual, ifNegative, ifNotAbove}[in.Cond/2] ^ uint32(in.Cond&1)
	}
	mask, size := firstVectorScratch, int(in.Lanes)*in.From.Size()
	if in.Cond == lir.IsSet {
		mask = e.held(in.Args[0], 0)
	} else if e.compareLanes(in, mask) {
		e.three(vNot, mask, mask, 0)
	}
	if size > 8 {
		e.three(vPairwiseMax, firstVectorScratch, mask, mask)
		mask = firstVectorScratch
	}
	e.three(opToWord, firstScratch, mask, 0)
	e.three(opCompare|uint32(64-8*min(size, 8))<<10, zero, zero, firstScratch) // the shift drops the bytes beyond the lanes
	return ifEqual ^ 1
}
