package tiff

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
)

// Header gives the start of a little-endian file with one page. The samples follow it, as Decode gives them.
// The form's Orientation is not used.
func Header(f Form) ([]byte, error) {
	const length, noUnit = 256, 1 // the length has room for the directory, and for the values that do not fit into it
	const overflow = length - 32  // where those start
	size := f.Width * f.Height * f.Samples * f.SampleSize()
	if size > math.MaxUint32-length {
		return nil, errors.New("a TIFF holds at most 4 GiB; a .npy file has no limit")
	}
	le := binary.LittleEndian
	var count uint16
	var fields, values []byte
	add := func(t tag, kind uint16, numbers ...int) {
		var encoded []byte
		for _, n := range numbers {
			if kind == shortType {
				encoded = le.AppendUint16(encoded, uint16(n))
			} else {
				encoded = le.AppendUint32(encoded, uint32(n))
			}
		}
		if len(encoded) > 4 {
			encoded, values = le.AppendUint32(nil, uint32(overflow+len(values))), append(values, encoded...)
		}
		if kind == rationalType { // two numbers are one value
			numbers = numbers[:1]
		}
		fields = le.AppendUint32(le.AppendUint16(le.AppendUint16(fields, uint16(t)), kind), uint32(len(numbers)))
		fields = append(fields, append(encoded, 0, 0)[:4]...)
		count++
	}
	// The fields must come in the order of their tags.
	add(imageWidth, longType, f.Width)
	add(imageLength, longType, f.Height)
	add(bitsPerSample, shortType, slices.Repeat([]int{f.Bits}, f.Samples)...)
	add(compression, shortType, uncompressed)
	add(photometricInterpretation, shortType, int(f.Colours))
	add(stripOffsets, longType, length)
	add(samplesPerPixel, shortType, f.Samples)
	add(rowsPerStrip, longType, f.Height)
	add(stripByteCounts, longType, size)
	add(xResolution, rationalType, 1, 1)
	add(yResolution, rationalType, 1, 1)
	add(resolutionUnit, shortType, noUnit)
	if f.Alpha != NoAlpha {
		add(extraSamples, shortType, int(f.Alpha))
	}
	add(sampleFormat, shortType, slices.Repeat([]int{map[byte]int{'u': 1, 'i': 2, 'f': 3}[f.Kind]}, f.Samples)...)

	header := make([]byte, length)
	copy(header, append(le.AppendUint16([]byte("II*\x00\x08\x00\x00\x00"), count), fields...))
	copy(header[overflow:], values)
	return header, nil
}
