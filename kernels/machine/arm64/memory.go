package arm64

import (
	"math/bits"

	"github.com/clrepl/clrepl/kernels/lir"
)

// sum is an address without its offset. Neighbouring accesses mostly share one.
type sum struct {
	base, index lir.Reg
	scale       uint8
}

// transfer is a load or a store of a whole number of bytes, in the form that has an unsigned offset.
type transfer struct {
	code uint32
	log  int // of the bytes
}

const (
	opPrefetch, opLoadSplat, opLoadLane = 0xF9800000, 0x4D40C000, 0x0D400000
	// hasOffset is the bit that the other forms of a transfer lack.
	hasOffset = 1 << 24
)

func newTransfer(load, word bool, size int) transfer {
	t := transfer{0x39000000, bits.TrailingZeros(uint(size))}
	t.code |= uint32(t.log&3<<30 | t.log>>2<<23)
	if load {
		t.code |= 1 << 22
	}
	if !word {
		t.code |= 1 << 26
	}
	return t
}

// atHome loads or stores a register's slot.
func (e *encoder) atHome(load bool, r lir.Reg, number int) {
	register, base := &e.Registers[r], frame
	if register.InPool() {
		base = pool
	}
	e.atOffset(newTransfer(load, register.IsWord, int(register.Bytes)), number, base, int64(e.Home(r)))
}

// atOffset may take addressScratch.
func (e *encoder) atOffset(t transfer, number, base int, offset int64) {
	switch {
	case offset >= 0 && offset&(1<<t.log-1) == 0 && offset>>t.log < lir.SmallWord:
		e.three(t.code|uint32(offset>>t.log)<<10, number, base, 0)
	case offset >= -256 && offset < 256:
		e.three(t.code&^hasOffset|uint32(offset&511)<<12, number, base, 0)
	default:
		e.three(t.code, number, e.plus(addressScratch, base, offset), 0)
	}
}

// plus gives a register that has base + offset, which is dst unless the offset is 0.
func (e *encoder) plus(dst, base int, offset int64) int {
	const shifted = 1 << 22
	if offset != 0 && dst == addressScratch {
		e.computed = sum{}
	}
	for offset != 0 {
		part := offset % lir.SmallWord
		if part != 0 {
			e.withNumber(opAddNumber, opSubNumber, dst, base, part)
		} else {
			part = min(max(offset/lir.SmallWord, 1-lir.SmallWord), lir.SmallWord-1) * lir.SmallWord
			e.withNumber(opAddNumber|shifted, opSubNumber|shifted, dst, base, part/lir.SmallWord)
		}
		base, offset = dst, offset-part
	}
	return base
}

func (e *encoder) base(in *lir.Instr) int {
	if in.Args[0] == 0 {
		return frame
	}
	return e.held(in.Args[0], 0)
}

// withIndex gives a register that has the address without its offset.
func (e *encoder) withIndex(in *lir.Instr) int {
	if in.Args[1] == 0 {
		return e.base(in)
	}
	if wanted := (sum{in.Args[0], in.Args[1], in.Scale}); e.computed != wanted {
		e.three(opAdd|uint32(in.Scale)<<10, addressScratch, e.base(in), e.held(in.Args[1], 1))
		e.computed = wanted
	}
	return addressScratch
}

func (e *encoder) access(in *lir.Instr) {
	size, word := in.Bytes(), in.Type == lir.Word
	if word && in.From == lir.I8 {
		size = 1
	}
	switch in.Op {
	case lir.Address:
		dst, base := e.target(in.Dst), e.base(in)
		if in.Args[1] != 0 {
			e.three(opAdd|uint32(in.Scale)<<10, dst, base, e.held(in.Args[1], 1))
			base = dst
		}
		e.put(in.Dst, e.plus(dst, base, in.Imm))
	case lir.Load:
		e.transfer(in, newTransfer(true, word, size), e.target(in.Dst))
		e.put(in.Dst, e.target(in.Dst))
	case lir.LoadSplat:
		e.three(opLoadSplat|laneSize(in.Type)>>12, e.target(in.Dst), e.plus(addressScratch, e.withIndex(in), in.Imm), 0)
		e.put(in.Dst, e.target(in.Dst))
	case lir.LoadLane:
		dst, at := e.fetch(e.target(in.Dst), in.Args[2]), uint32(size-in.Type.Size())
		e.three(opLoadLane|at>>3<<30|at&7<<10|[...]uint32{0, 4 << 13, 4<<13 | 1<<10}[in.Type.Size()/4], dst, e.plus(addressScratch, e.withIndex(in), in.Imm), 0)
		e.put(in.Dst, dst)
	case lir.Prefetch:
		e.transfer(in, transfer{opPrefetch, 3}, 0)
	default: // a processor of this kind sees by itself when whole lines are written, so a Stream is a plain Store
		if word && e.Physical[in.Args[2]] == lir.Spilled { // its value needs a scratch register that the address may have
			at := e.plus(firstScratch, e.withIndex(in), in.Imm)
			e.copy(in.Args[2], firstScratch, at)
			e.atOffset(newTransfer(false, true, size), e.held(in.Args[2], 1), firstScratch, 0)
			return
		}
		e.transfer(in, newTransfer(false, word, size), e.held(in.Args[2], 0))
	}
}

func (e *encoder) transfer(in *lir.Instr, t transfer, number int) {
	const withRegister, scaled = 1<<21 | 3<<13 | 2<<10, 1 << 12
	if in.Args[1] == 0 || in.Imm != 0 || (in.Scale != 0 && int(in.Scale) != t.log) {
		e.atOffset(t, number, e.withIndex(in), in.Imm)
		return
	}
	code := t.code&^hasOffset | withRegister
	if in.Scale != 0 {
		code |= scaled
	}
	e.three(code, number, e.base(in), e.held(in.Args[1], 1))
}
