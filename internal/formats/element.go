package formats

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/x448/float16"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/kernels/ir"
)

// storedType is the type of an element in a file.
type storedType struct {
	kind      byte // NumPy's letter: b, i, u, f, c, or S and U for strings
	size      int  // in bytes
	bigEndian bool
}

func parseStoredType(descr string) (storedType, error) {
	code := strings.TrimLeft(descr, "<>|=")
	if code == "" {
		return storedType{}, errors.New("the header is damaged: it names no element type")
	}
	size, _ := strconv.ParseUint(code[1:], 10, 28) // what is no size is refused below
	stored := storedType{kind: code[0], size: int(size), bigEndian: descr[0] == '>'}
	switch code {
	case "b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "f16", "c8", "c16", "c32":
		return stored, nil
	}
	switch {
	case stored.kind == 'O':
		return stored, errors.New("found an object array (pickled Python values), want numbers; convert it in NumPy with astype(float)")
	case stored.kind == 'M' || stored.kind == 'm':
		return stored, fmt.Errorf(`found dates or durations (%s), want numbers; convert them in NumPy with astype("int64")`, data.Quote(descr))
	case stored.kind == 'S' && size > 0:
		return stored, nil
	case stored.kind == 'U' && size > 0:
		stored.size *= 4
		return stored, nil
	}
	return stored, fmt.Errorf("found the element type %s, want bool, integer, float or complex", data.Quote(descr))
}

func (s storedType) isString() bool { return s.kind == 'S' || s.kind == 'U' }

func (s storedType) isExtended() bool { return s.partSize() == 16 }

// canFail reports whether some stored values cannot be loaded.
func (s storedType) canFail() bool { return s.kind == 'u' && s.size == 8 || s.isExtended() }

// partSize is the size of the unit that has a byte order.
func (s storedType) partSize() int {
	if s.kind == 'c' {
		return s.size / 2
	}
	return s.size
}

func (s storedType) loadsAs() ir.Type {
	float := ir.F64
	if s.partSize() <= 4 {
		float = ir.F32
	}
	switch s.kind {
	case 'b':
		return ir.Bool
	case 'f':
		return float
	case 'c':
		return float.Complex()
	}
	return ir.I64
}

// reader gives count elements of source in the form of loadsAs. If they have that form, it is source itself.
func (s storedType) reader(source io.Reader, count int64) io.Reader {
	if !s.bigEndian && s.size == s.loadsAs().Size() && s.kind != 'b' && s.kind != 'u' {
		return source
	}
	return data.Convert(source, count, s.size, s.loadsAs().Size(), s.convert)
}

func (s storedType) convert(out, in []byte) error {
	if s.bigEndian {
		swapBytes(in, s.partSize())
	}
	switch {
	case s.kind == 'b':
		for i, b := range in {
			out[i] = min(b, 1)
		}
	case s.kind == 'i' || s.kind == 'u':
		return s.widen(ir.Elements[int64](out), in)
	case s.size == 2:
		floats := ir.Elements[float32](out)
		for i := range floats {
			floats[i] = float16.Frombits(binary.LittleEndian.Uint16(in[2*i:])).Float32()
		}
	case s.isExtended():
		return roundExtended(ir.Elements[float64](out), in)
	default:
		copy(out, in)
	}
	return nil
}

func swapBytes(parts []byte, size int) {
	for ; len(parts) > 0; parts = parts[size:] {
		switch size {
		case 4:
			binary.LittleEndian.PutUint32(parts, binary.BigEndian.Uint32(parts))
		case 8:
			binary.LittleEndian.PutUint64(parts, binary.BigEndian.Uint64(parts))
		default:
			slices.Reverse(parts[:size])
		}
	}
}

func (s storedType) widen(out []int64, in []byte) error {
	spare := 64 - 8*s.size
	for i := range out {
		var bits uint64
		switch s.size {
		case 1:
			bits = uint64(in[i])
		case 2:
			bits = uint64(binary.LittleEndian.Uint16(in[2*i:]))
		case 4:
			bits = uint64(binary.LittleEndian.Uint32(in[4*i:]))
		default:
			var padded [8]byte
			copy(padded[:s.size], in[s.size*i:])
			bits = binary.LittleEndian.Uint64(padded[:])
		}
		switch {
		case s.kind == 'i':
			out[i] = int64(bits<<spare) >> spare
		case bits > math.MaxInt64:
			return fmt.Errorf("the u64 (uint64) value %d does not fit in i64; convert the array in NumPy with astype(float)", bits)
		default:
			out[i] = int64(bits)
		}
	}
	return nil
}

// roundExtended reads x86's long double: 64 bits of significand, 15 of exponent, a sign, and 6 bytes of padding.
// Other processors store 128-bit floats under the same name, and those are refused.
func roundExtended(out []float64, in []byte) error {
	const bias, exponentMask, signBit = 16383, 0x7fff, 0x8000
	for i := range out {
		element := in[16*i:]
		significand := binary.LittleEndian.Uint64(element)
		top := int(binary.LittleEndian.Uint16(element[8:]))
		exponent := top & exponentMask
		quadExponent := int(binary.LittleEndian.Uint16(element[14:]))&exponentMask - bias
		switch {
		case exponent != 0 && significand>>63 == 0, exponent == 0 && quadExponent > -1024 && quadExponent < 1024:
			return errors.New("found long doubles that are not in x86's format; convert the array in NumPy with astype(float)")
		case exponent == exponentMask && significand<<1 != 0:
			out[i] = math.NaN()
		default:
			out[i] = math.Ldexp(float64(significand), exponent-bias-63)
		}
		if top&signBit != 0 {
			out[i] = -out[i]
		}
	}
	return nil
}

func (s storedType) readStrings(source io.Reader, count int64, limit data.Limit) (*data.Words, error) {
	words := &data.Words{}
	if err := limit.Check(float64(s.size)); err != nil || count == 0 {
		return words, err
	}
	element, buffered := make([]byte, s.size), bufio.NewReader(source)
	for range count {
		if _, err := io.ReadFull(buffered, element); err != nil {
			return words, err
		}
		text := element
		if s.kind == 'U' {
			if s.bigEndian {
				swapBytes(element, 4)
			}
			text = nil
			for letter := range slices.Chunk(element, 4) {
				text = utf8.AppendRune(text, rune(binary.LittleEndian.Uint32(letter)))
			}
		}
		words.Add(bytes.TrimRight(text, "\x00"))
		if err := limit.Check(float64(words.Bytes())); err != nil {
			return words, err
		}
	}
	return words, nil
}
