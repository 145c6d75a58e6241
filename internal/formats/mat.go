package formats

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unsafe"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/kernels/ir"
)

// A MAT file of versions 5 to 7 is a header and a row of elements, each with a type and a length. A variable is a matrix element, which holds
// elements in turn: flags, sizes, a name, and then the values. MathWorks describes it in "MAT-File Format".

const (
	matHeaderBytes = 128
	// matDeepest bounds the cells and structures inside one another.
	matDeepest = 32
)

// Types of element.
const miUint16, miMatrix, miCompressed, miUTF8, miUTF16, miUTF32 = 4, 14, 15, 16, 17, 18

// Classes of matrix. The integers come after these.
const mxCell, mxStruct, mxChar, mxSparse, mxDouble, mxSingle, mxUint64 = 1, 2, 4, 5, 6, 7, 15

// Flags beside the class.
const matLogical, matComplex = 0x200, 0x800

type matReader struct {
	source
	order    binary.ByteOrder
	contents *data.Contents
	held     float64 // bytes, so far
}

// matElements is what is left of a row of elements. After a failure it gives empty ones.
type matElements struct {
	*matReader
	rest []byte
	err  error
}

func readMAT(s source) (*data.Contents, error) {
	whole, err := s.whole()
	if err != nil {
		return nil, err
	}
	r := &matReader{source: s, contents: &data.Contents{Column: data.Column{Kind: data.Table}}}
	switch mark := string(whole[min(len(whole), matHeaderBytes-2):min(len(whole), matHeaderBytes)]); mark {
	case "IM":
		r.order = binary.LittleEndian
	case "MI":
		r.order = binary.BigEndian
	default:
		return nil, errors.New(`not a MAT file of versions 5 to 7, or a truncated one; in MATLAB, save an older one again with the option "-v7"`)
	}
	for all := (&matElements{matReader: r, rest: whole[matHeaderBytes:]}); len(all.rest) > 0; {
		kind, body := all.next()
		if kind == miCompressed {
			kind, body = all.unpack(body)
		}
		variable := all.matrix(kind, body, 0)
		switch {
		case all.err != nil:
			return nil, cmp.Or(s.ctx.Err(), fmt.Errorf("variable %s: %w", cmp.Or(variable.Name, strconv.Itoa(len(r.contents.Parts)+1)), all.err))
		case variable.Name != "": // one without a name is MATLAB's own store for objects
			r.contents.Parts = append(r.contents.Parts, variable)
		}
	}
	leaveOutObjects(r.contents)
	return r.contents, nil
}

// leaveOutObjects takes from each table and list what has no form here.
func leaveOutObjects(contents *data.Contents) {
	contents.Each(func(column *data.Column) {
		column.Parts = slices.DeleteFunc(column.Parts, func(part data.Column) bool {
			if part.Kind == data.Unreadable {
				contents.Notef("%s is left out, as it is an object, a function or text in several dimensions", data.Quote(cmp.Or(part.Name, "an item of "+column.Name)))
			}
			return part.Kind == data.Unreadable
		})
	})
}

func (e *matElements) expect(holds bool, problem string) bool {
	if !holds {
		e.err = cmp.Or(e.err, errors.New("the MAT file is damaged or truncated: "+problem))
	}
	return e.err == nil
}

// reserve counts memory before it is allocated.
func (e *matElements) reserve(bytes float64) bool {
	e.held += bytes
	e.err = cmp.Or(e.err, e.ctx.Err(), e.Limit.Check(e.held))
	return e.err == nil
}

func (e *matElements) next() (kind uint32, body []byte) {
	if !e.expect(len(e.rest) >= 8, "an element is missing") {
		return 0, nil
	}
	kind, length, start := e.order.Uint32(e.rest), int(e.order.Uint32(e.rest[4:])), 8
	if short := int(kind >> 16); short > 0 { // up to four bytes share the tag's eight
		kind, length, start = kind&0xffff, min(short, 4), 4
	}
	if !e.expect(length <= len(e.rest)-start, "an element is longer than what holds it") {
		return 0, nil
	}
	end := start + length
	body = e.rest[start:end]
	if kind != miCompressed {
		end = min((end+7)/8*8, len(e.rest))
	}
	e.rest = e.rest[end:]
	return kind, body
}

func (e *matElements) unpack(packed []byte) (kind uint32, body []byte) {
	var tag [2]uint32
	stream, err := zlib.NewReader(bytes.NewReader(packed))
	if err == nil {
		err = binary.Read(stream, e.order, &tag)
	}
	if !e.expect(err == nil && int64(tag[1]) <= maxDeflateRatio*int64(len(packed)), "a variable cannot be unpacked") || !e.reserve(float64(tag[1])) {
		return 0, nil
	}
	body = make([]byte, tag[1])
	// Octave overstates the length of a small matrix of text, so only the checksum shows that the variable is whole.
	length, _ := io.ReadFull(meteredReader{ctx: e.ctx, reader: stream}, body)
	body = body[:length]
	_, err = io.CopyN(io.Discard, stream, 8)
	e.expect(errors.Is(err, io.EOF) && len(body) > 0, "a variable cannot be unpacked")
	return tag[0], body
}

// numbers reads the next element, which MATLAB may have stored in a narrower type than its class has.
func (e *matElements) numbers(as ir.Type) data.Array {
	kind, body := e.next()
	code := map[uint32]string{1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}[kind]
	if !e.expect(code != "", "an element holds no numbers") {
		code, body = "u1", nil
	}
	element, _ := parseStoredType(code)
	element.bigEndian = e.order == binary.BigEndian
	count := len(body) / element.size
	return data.Array{Type: element.loadsAs(), Shape: []int{count}, Data: element.reader(bytes.NewReader(body), int64(count))}.As(as)
}

func (e *matElements) all(a data.Array) []byte {
	if !e.reserve(float64(a.Bytes())) {
		return nil
	}
	whole := make([]byte, a.Bytes())
	_, e.err = io.ReadFull(a.Data, whole)
	return whole
}

func (e *matElements) integers() []int64 { return ir.Elements[int64](e.all(e.numbers(ir.I64))) }

// matrix reads the body of a variable, or of a cell or field.
func (e *matElements) matrix(kind uint32, body []byte, depth int) (column data.Column) {
	column.Array = data.Array{Type: ir.F64, Shape: []int{0}, Data: bytes.NewReader(nil)}
	if !e.expect(kind == miMatrix && depth < matDeepest, "a variable is no matrix, or is nested too deeply") || len(body) == 0 || !e.reserve(float64(unsafe.Sizeof(column))) {
		return column
	}
	inner := &matElements{matReader: e.matReader, rest: body}
	defer func() { e.err = cmp.Or(e.err, inner.err) }()
	flags := append(inner.integers(), 0)[0]
	class := flags & 0xff
	var shape []int
	count := 1.0
	if class <= mxUint64+1 { // the classes after that have no sizes
		for _, size := range inner.integers() {
			shape, count = append(shape, int(size)), count*float64(max(size, 1))
		}
		inner.expect(len(shape) >= 2 && slices.Min(shape) >= 0 && count < maxElements, "a variable has impossible sizes")
	}
	_, name := inner.next()
	switch {
	case inner.err != nil:
	case class == mxCell || class == mxStruct:
		column = inner.container(class, data.Count(shape), depth)
	case class == mxChar && len(shape) == 2:
		column = inner.text(shape[0])
	case class >= mxSparse && class <= mxUint64:
		column = inner.array(flags, shape)
	default:
		column.Kind = data.Unreadable
	}
	column.Name = string(name)
	return column
}

func (e *matElements) array(flags int64, shape []int) data.Column {
	t, count := ir.I64, data.Count(shape)
	switch class := flags & 0xff; {
	case flags&matLogical != 0:
		t = ir.Bool
	case class == mxSingle:
		t = ir.F32
	case class <= mxDouble || flags&matComplex != 0:
		t = ir.F64
	}
	var rows, starts []int64
	isSparse := flags&0xff == mxSparse
	if isSparse {
		rows, starts = e.integers(), e.integers()
	}
	a := e.numbers(t)
	if isSparse && t == ir.Bool { // all are true, and MATLAB mislabels their type
		a.Shape, a.Data = []int{len(rows)}, bytes.NewReader(bytes.Repeat([]byte{1}, len(rows)))
	}
	if flags&matComplex != 0 && e.expect(t != ir.Bool, "a variable is both logical and complex") {
		a = e.interleaved(a, e.numbers(t))
	}
	if isSparse {
		return e.sparse(a, rows, starts, shape)
	}
	e.expect(int64(a.Shape[0]) == count, "a variable has not as many values as its sizes say")
	if len(shape) == 2 {
		shape = slices.DeleteFunc(shape, func(size int) bool { return size == 1 })
	}
	a.Shape, a.Fortran = shape, len(shape) > 1
	return data.Column{Array: a}
}

func (e *matElements) interleaved(re, im data.Array) data.Array {
	size, parts := re.Type.Size(), [2][]byte{e.all(re), e.all(im)}
	var both []byte
	if e.expect(len(parts[0]) == len(parts[1]), "the real and imaginary parts differ in length") {
		for at := 0; at < len(parts[0]); at += size {
			both = append(append(both, parts[0][at:at+size]...), parts[1][at:at+size]...)
		}
	}
	return data.Array{Type: re.Type.Complex(), Shape: re.Shape, Data: bytes.NewReader(both)}
}

// sparse lists the entries of a matrix that is compressed by columns.
func (e *matElements) sparse(values data.Array, rows, starts []int64, shape []int) data.Column {
	size, given, entries := int64(values.Type.Size()), e.all(values), &data.Entries{Type: values.Type}
	const problem = "a sparse matrix has impossible positions"
	if e.expect(len(shape) == 2 && len(starts) == shape[1]+1 && slices.IsSorted(starts) && starts[0] == 0 && starts[shape[1]] <= int64(min(len(rows), len(given)/int(size))), problem) &&
		e.reserve(entries.Bytes(float64(shape[0]), float64(len(rows)))) {
		for j := range shape[1] {
			for k := starts[j]; k < starts[j+1] && e.expect(0 <= rows[k] && rows[k] < int64(shape[0]), problem); k++ {
				entries.Add(rows[k], int64(j), given[k*size:][:size])
			}
		}
	}
	return entries.Matrix(shape)
}

// text gives a string, or for several rows a list of them, without the spaces that pad them.
func (e *matElements) text(rows int) data.Column {
	var letters []rune
	switch kind, body := e.next(); kind {
	case miUTF8:
		letters = []rune(string(body))
	case miUint16, miUTF16:
		units := make([]uint16, len(body)/2)
		_, _ = binary.Decode(body, e.order, units) // the length fits
		letters = utf16.Decode(units)
	case miUTF32:
		letters = make([]rune, len(body)/4)
		_, _ = binary.Decode(body, e.order, letters)
	default:
		for _, b := range body {
			letters = append(letters, rune(b))
		}
	}
	var words data.Words
	if rows <= 1 || len(letters) == 0 {
		words.Add([]byte(string(letters)))
		return words.Column("")
	}
	for row := 0; row < rows && e.expect(len(letters)%rows == 0, "the rows of a text differ in length"); row++ {
		var line []rune
		for at := row; at < len(letters); at += rows {
			line = append(line, letters[at])
		}
		words.Add([]byte(strings.TrimRight(string(line), " ")))
	}
	return words.Column("", rows)
}

// container gives cells as a list, a structure as a table, and several structures as a list of tables.
func (e *matElements) container(class, count int64, depth int) data.Column {
	part := func() data.Column {
		kind, body := e.next()
		return e.matrix(kind, body, depth+1)
	}
	item := part
	if class == mxStruct {
		length := append(e.integers(), 0)[0]
		_, names := e.next()
		e.expect(length > 0 || len(names) == 0, "a structure has no names")
		if len(names) == 0 {
			count = min(count, 1)
		}
		item = func() data.Column {
			table := data.Column{Kind: data.Table}
			for name := range slices.Chunk(names, int(max(length, 1))) {
				field := part()
				field.Name, _, _ = strings.Cut(string(name), "\x00")
				table.Parts = append(table.Parts, field)
			}
			return table
		}
	}
	list := data.Column{Kind: data.List}
	for i := int64(0); i < count && e.err == nil; i++ {
		list.Parts = append(list.Parts, item())
	}
	if class == mxStruct && len(list.Parts) == 1 {
		return list.Parts[0]
	}
	return list
}
