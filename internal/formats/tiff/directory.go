// Package tiff reads the pages of TIFF and BigTIFF files as the samples that they store, and writes a plain TIFF.
//
// golang.org/x/image/tiff gives only the first page, and no signed, 32-bit, float, planar or BigTIFF data, all of which
// instruments write. So only its LZW is used. The names are those of the TIFF 6.0 specification.
package tiff

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/clrepl/clrepl/internal/formats/data"
)

type tag uint16

const (
	newSubfileType            tag = 254
	imageWidth                tag = 256
	imageLength               tag = 257
	bitsPerSample             tag = 258
	compression               tag = 259
	photometricInterpretation tag = 262
	fillOrder                 tag = 266
	imageDescription          tag = 270
	stripOffsets              tag = 273
	orientation               tag = 274
	samplesPerPixel           tag = 277
	rowsPerStrip              tag = 278
	stripByteCounts           tag = 279
	xResolution               tag = 282
	yResolution               tag = 283
	planarConfiguration       tag = 284
	resolutionUnit            tag = 296
	predictor                 tag = 317
	colorMap                  tag = 320
	tileWidth                 tag = 322
	tileLength                tag = 323
	tileOffsets               tag = 324
	tileByteCounts            tag = 325
	extraSamples              tag = 338
	sampleFormat              tag = 339
	imageDepth                tag = 32997 // of SGI's volumes
	metaMorphPlanes           tag = 33629 // has a value for each plane of a .stk file
)

// The types of a field that hold text or whole numbers, and the one for a fraction.
const byteType, asciiType, shortType, longType, rationalType, long8Type = 1, 2, 3, 4, 5, 16

// file is one that is being read.
type file struct {
	ctx      context.Context
	bytes    io.ReaderAt
	size     int64
	limit    data.Limit
	order    binary.ByteOrder
	wordSize int     // of an offset or a count: 4, or 8 in BigTIFF
	used     float64 // bytes of memory that the fields take
}

// field is an entry of a directory.
type field struct {
	kind  uint16
	count uint64
	word  []byte // the values if they fit, and else their offset
}

// directory describes one page. It keeps the first error, after which it gives defaults.
type directory struct {
	*file
	fields map[tag]field
	next   uint64 // the offset of the next, or 0
	err    error
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("the TIFF is damaged: "+format, args...)
}

// readHeader gives the offset of the first directory.
func (f *file) readHeader() (uint64, error) {
	const classic, big = 42, 43
	header, err := f.read(0, 8)
	if err != nil {
		return 0, err
	}
	f.order = map[string]binary.ByteOrder{"II": binary.LittleEndian, "MM": binary.BigEndian}[string(header[:2])]
	switch {
	case f.order != nil && f.order.Uint16(header[2:]) == classic:
		f.wordSize = 4
	case f.order != nil && f.order.Uint16(header[2:]) == big:
		f.wordSize = 8
	default:
		return 0, errors.New("this is not a TIFF: it does not start as one does")
	}
	first, err := f.read(uint64(f.wordSize), uint64(f.wordSize))
	return f.number(first), err
}

func (f *file) readDirectory(offset uint64) (*directory, error) {
	const tagAndType, mostFields = 4, 1 << 16
	countSize, fieldSize := uint64(2), tagAndType+2*f.wordSize
	if f.wordSize == 8 {
		countSize = 8
	}
	count, err := f.read(offset, countSize)
	if err != nil {
		return nil, err
	}
	if f.number(count) > mostFields {
		return nil, damaged("a page claims %d fields", f.number(count))
	}
	length := int(f.number(count)) * fieldSize
	entries, err := f.read(offset+countSize, uint64(length+f.wordSize))
	if err != nil {
		return nil, err
	}
	d := &directory{file: f, fields: map[tag]field{}, next: f.number(entries[length:])}
	for entry := range slices.Chunk(entries[:length], fieldSize) {
		words := entry[tagAndType:]
		d.fields[tag(f.order.Uint16(entry))] = field{kind: f.order.Uint16(entry[2:]), count: f.number(words[:f.wordSize]), word: words[f.wordSize:]}
	}
	return d, nil
}

// checkWithin fails unless the file has these bytes.
func (f *file) checkWithin(offset, length uint64) error {
	if size := uint64(f.size); offset > size || length > size-offset {
		return fmt.Errorf("the TIFF is truncated: it has %d bytes, and refers to %d at offset %d", size, length, offset)
	}
	return f.ctx.Err()
}

func (f *file) read(offset, length uint64) ([]byte, error) {
	const widening = 8 // a byte may become a uint64
	f.used += widening * float64(length)
	if err := f.checkWithin(offset, length); err != nil {
		return nil, err
	}
	if err := f.limit.Check(f.used); err != nil {
		return nil, err
	}
	contents := make([]byte, length)
	_, err := f.bytes.ReadAt(contents, int64(offset))
	return contents, err
}

func (f *file) number(encoded []byte) uint64 {
	switch len(encoded) {
	case 1:
		return uint64(encoded[0])
	case 2:
		return uint64(f.order.Uint16(encoded))
	case 4:
		return uint64(f.order.Uint32(encoded))
	case 8:
		return f.order.Uint64(encoded)
	}
	return 0
}

// contents gives a field's values as they are stored, and the size of one.
func (d *directory) contents(t tag) (values []byte, size int) {
	f, found := d.fields[t]
	size = map[uint16]int{byteType: 1, asciiType: 1, shortType: 2, longType: 4, long8Type: 8}[f.kind]
	switch {
	case !found || d.err != nil:
	case size == 0 || f.count > uint64(d.size):
		d.err = damaged("field %d claims %d values of type %d", t, f.count, f.kind)
	case int(f.count)*size <= d.wordSize:
		values = f.word[:int(f.count)*size]
	default:
		values, d.err = d.read(d.number(f.word), f.count*uint64(size))
	}
	return values, max(size, 1)
}

func (d *directory) numbers(t tag) (numbers []uint64) {
	for value := range slices.Chunk(d.contents(t)) {
		numbers = append(numbers, d.number(value))
	}
	return numbers
}

// whole reads a field with one number, or the same one for each sample.
func (d *directory) whole(t tag, ifMissing int) int {
	const most = 1<<32 - 1 // the largest that a side or a code can be
	numbers := d.numbers(t)
	if len(numbers) == 0 {
		return ifMissing
	}
	if slices.Min(numbers) != slices.Max(numbers) && d.err == nil {
		d.err = unread("has channels of different types")
	}
	return int(min(numbers[0], most))
}

func (d *directory) text(t tag) string {
	values, _ := d.contents(t)
	return string(bytes.TrimRight(values, "\x00"))
}
