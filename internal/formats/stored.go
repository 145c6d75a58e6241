package formats

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/kernels/ir"
)

// storedArray is elements that lie one after another in a file.
type storedArray struct {
	element storedType
	fortran bool
	shape   []int
	offset  int64 // bytes before the first
}

// read gives the array, or the rows that skip= and rows= choose. It reads no others.
func (a storedArray) read(s source) (*data.Contents, error) {
	open := func() (io.Reader, error) {
		_, err := s.file.Seek(a.offset, io.SeekStart)
		return s.file, err // itself, which lets an engine read straight into an array
	}
	if s.Skip != nil || s.Rows != nil {
		if len(a.shape) == 0 {
			return nil, errors.New("a single value has no rows")
		}
		total, others, start := a.shape[0], data.Count(a.shape[1:]), 0
		if s.Skip != nil {
			start = min(*s.Skip, total)
		}
		a.shape[0] = total - start
		if s.Rows != nil {
			a.shape[0] = min(a.shape[0], *s.Rows)
		}
		// In Fortran order, the rows are a run in each column.
		unit, runs := int64(a.element.size)*others, int64(1)
		if a.fortran {
			unit, runs = int64(a.element.size), others
		}
		open = func() (io.Reader, error) {
			return &runReader{file: s.file, start: a.offset + int64(start)*unit, length: int64(a.shape[0]) * unit, stride: int64(total) * unit, runs: runs}, nil
		}
	}
	contents := &data.Contents{}
	column, err := a.column(s, contents, open)
	contents.Column = column
	return contents, err
}

// runReader reads runs of bytes that lie at equal distances.
type runReader struct {
	file                        io.ReaderAt
	start, length, stride, runs int64
	done                        int64
}

func (r *runReader) Read(p []byte) (int, error) {
	if r.done == r.length*r.runs {
		return 0, io.EOF
	}
	run, at := r.done/r.length, r.done%r.length
	n, err := r.file.ReadAt(p[:min(int64(len(p)), r.length-at)], r.start+run*r.stride+at)
	r.done += int64(n)
	return n, err
}

// column takes the bytes of the elements from open, which may be called twice.
func (a storedArray) column(s source, contents *data.Contents, open func() (io.Reader, error)) (column data.Column, err error) {
	count := data.Count(a.shape)
	if a.element.isString() || a.element.canFail() { // these are read before the device is asked for room
		if err := s.Limit.Check(float64(count) * float64(ir.I64.Size())); err != nil {
			return column, err
		}
	}
	stream, err := open()
	if err != nil {
		return column, err
	}
	switch watched := (meteredReader{ctx: s.ctx, reader: stream}); {
	case a.element.isString() && len(a.shape) > 1:
		return data.Column{Kind: data.Unreadable, Array: data.Array{Shape: a.shape}, NotNumbers: errors.New("the array holds text in several dimensions, and a list has one")}, nil
	case a.element.isString():
		words, err := a.element.readStrings(watched, count, s.Limit)
		return words.Column("", a.shape...), err
	case a.element.canFail(): // converted once with nothing kept, so that a bad value is found before the array is allocated
		if _, err := io.Copy(io.Discard, a.element.reader(watched, count)); err != nil {
			return column, err
		}
		stream, err = open()
	}
	if a.element.isExtended() {
		contents.Notef("long double values are rounded to %s", a.element.loadsAs())
	}
	column.Array = data.Array{Type: a.element.loadsAs(), Shape: a.shape, Fortran: a.fortran && len(a.shape) > 1, Data: a.element.reader(stream, count)}
	return column, err
}

func readRaw(s source) (*data.Contents, error) {
	element, err := parseRawType(s.Raw)
	if err != nil {
		return nil, err
	}
	size, length := int64(element.size), s.size-s.Offset
	if length < 0 {
		return nil, fmt.Errorf("offset %d is beyond the file's %d bytes", s.Offset, s.size)
	}
	if wanted := s.Rows; length%size != 0 && (wanted == nil || int64(*wanted) > length/size) {
		return nil, fmt.Errorf("%d bytes are no whole number of %d-byte elements; check dtype= and offset=, or give rows=", length, size)
	}
	return storedArray{element: element, shape: []int{int(length / size)}, offset: s.Offset}.read(s)
}

// parseRawType takes names that count bits, such as i16, u8, f32be and uint16, and NumPy's codes, which count bytes, such as >i2.
func parseRawType(name string) (storedType, error) {
	if name == "bool" {
		return storedType{kind: 'b', size: 1}, nil
	}
	parts := regexp.MustCompile(`^([<>|=]?)(i|u|f|c|int|uint|float|complex)(\d{1,3})_?(le|be)?$`).FindStringSubmatch(name)
	if parts != nil {
		size, _ := strconv.Atoi(parts[3])
		element := storedType{kind: parts[2][0], size: size / 8, bigEndian: parts[1] == ">" || parts[4] == "be"}
		// One byte has no order, so >i8 is NumPy's.
		if len(parts[2]) == 1 && (size < 8 || size == 8 && (parts[1] != "" || parts[2] == "f") || parts[2] == "c" && size <= 16) {
			element.size, size = size, 8*size
		}
		sizes := map[byte][]int{'i': {1, 2, 3, 4, 8}, 'u': {1, 2, 3, 4, 8}, 'f': {2, 4, 8}, 'c': {8, 16}}
		if size%8 == 0 && slices.Contains(sizes[element.kind], element.size) {
			return element, nil
		}
	}
	return storedType{}, fmt.Errorf(`dtype must be i or u with 8, 16, 24, 32 or 64 bits, f16, f32, f64, c64, c128 or bool, and then "be" if big-endian, as in "i16be"; found %s`, data.Quote(name))
}
