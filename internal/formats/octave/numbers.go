package octave

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/kernels/ir"
)

// array reads a variable of a type such as "float complex matrix", whose words give its elements and how they are listed.
func (r *reader) array(name, kind string) data.Column {
	has := func(word string) bool { return strings.Contains(kind, word) }
	a := data.Array{Type: ir.F64}
	switch {
	case has("bool"):
		a.Type = ir.Bool
	case has("int"):
		a.Type = ir.I64
	case has("float"):
		a.Type = ir.F32
	}
	if has("complex") {
		a.Type = a.Type.Complex()
	}
	var elements []byte
	switch {
	case has("range"):
		elements = ir.Bytes(r.progression())
		a.Type, a.Shape = ir.F64, []int{1, len(elements) / ir.F64.Size()}
	case has("sparse"):
		return r.sparse(a.Type)
	case has("diagonal"):
		a.Shape, _ = r.shape()
		elements = r.fill(a, slices.Min(a.Shape), func(i int) (row, column int, value string) { return i, i, r.word() })
	case has("permutation"):
		size := r.count("size")
		a.Shape, a.Fortran = []int{size, size}, r.value("orient") == "c"
		elements = r.fill(a, size, func(i int) (row, column int, value string) { return i, r.size(r.word()) - 1, "1" })
	case has("matrix"):
		a.Shape, a.Fortran = r.shape()
		for left := data.Count(a.Shape); left > 0 && r.reserve(float64(a.Type.Size())); left-- {
			elements = r.appendElement(elements, a.Type, r.word())
		}
	case has("scalar") || kind == "bool":
		elements = r.appendElement(nil, a.Type, r.word())
	default:
		r.err = cmp.Or(r.err, fmt.Errorf("%s is of the type %s, which load does not read; in Octave, save the file again without it", data.Quote(name), data.Quote(kind)))
	}
	if len(a.Shape) == 2 {
		a.Shape = slices.DeleteFunc(a.Shape, func(size int) bool { return size == 1 })
	}
	a.Fortran, a.Data = a.Fortran && len(a.Shape) > 1, bytes.NewReader(elements)
	return data.Column{Array: a}
}

func (r *reader) sparse(t ir.Type) data.Column {
	count, entries := r.count("nnz"), &data.Entries{Type: t}
	shape, _ := r.shape()
	fits := r.expect(len(shape) == 2, "a variable has impossible sizes") && r.reserve(entries.Bytes(float64(shape[0]), float64(count)))
	for k := 0; fits && k < count; k++ {
		row, column := r.size(r.word())-1, r.size(r.word())-1
		fits = r.expectInside(shape, row, column)
		entries.Add(int64(row), int64(column), r.appendElement(nil, t, r.word()))
	}
	return entries.Matrix(shape)
}

func (r *reader) expectInside(shape []int, row, column int) bool {
	return r.expect(0 <= row && row < shape[0] && 0 <= column && column < shape[1], "an entry lies outside its matrix")
}

func (r *reader) word() string {
	r.rest = strings.TrimLeft(r.rest, " \t\n")
	end := max(strings.IndexAny(r.rest, " \t\n"), 0)
	word := r.rest[:end]
	r.rest = r.rest[end:]
	return word
}

func (r *reader) float(word string) float64 {
	x, err := strconv.ParseFloat(word, 64)
	if word == "NA" {
		return math.NaN()
	}
	if err != nil {
		r.expect(false, "want a number, found "+data.Quote(word))
	}
	return x
}

func (r *reader) appendElement(elements []byte, t ir.Type, word string) []byte {
	var element ir.Scalar
	switch re, im, isPair := strings.Cut(strings.Trim(word, "()"), ","); {
	case t == ir.I64:
		whole, err := strconv.ParseInt(word, 10, 64)
		if err != nil {
			r.expect(false, "want an integer below 2^63, found "+data.Quote(word))
		}
		element[0] = uint64(whole)
	case isPair && t.IsComplex():
		element = ir.NewScalar(t, complex(r.float(re), r.float(im)))
	default:
		element = ir.NewScalar(t, complex(r.float(word), 0))
	}
	return append(elements, element.Bytes(t)...)
}

// fill gives a matrix of zeros, but for count entries.
func (r *reader) fill(a data.Array, count int, entry func(i int) (row, column int, value string)) []byte {
	if !r.expect(len(a.Shape) == 2, "a variable has impossible sizes") || !r.reserve(float64(data.Count(a.Shape))*float64(a.Type.Size())) {
		return nil
	}
	elements := make([]byte, a.Bytes())
	for i := range count {
		row, column, value := entry(i)
		if !r.expectInside(a.Shape, row, column) {
			break
		}
		copy(elements[(row*a.Shape[1]+column)*a.Type.Size():], r.appendElement(nil, a.Type, value))
	}
	return elements
}

// progression expands a range. It reaches its limit even if rounding leaves the last step a little short.
func (r *reader) progression() []float64 {
	r.line() // "# base, limit, increment"
	base, limit, step := r.float(r.word()), r.float(r.word()), r.float(r.word())
	const rounding = 3 * 0x1p-52
	count := 0.0
	if step != 0 {
		slack := rounding * max(math.Abs(base), math.Abs(limit)) / math.Abs(step)
		count = max(math.Floor((limit-base)/step+min(slack, 0.5))+1, 0)
	}
	if !r.expect(count < 1<<53, "a range has no end") || !r.reserve(count*float64(ir.F64.Size())) {
		return nil
	}
	values := make([]float64, int(count))
	for i := range values {
		values[i] = min(max(base+float64(float64(i)*step), min(base, limit)), max(base, limit))
	}
	return values
}
