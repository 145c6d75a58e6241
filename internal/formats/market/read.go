// Package market reads and writes Matrix Market files (Boisvert, Pozo and Remington, NISTIR 5935, 1996).
// The format "coordinate" is a sparse matrix, and "array" a dense one.
package market

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/internal/plaintext"
	"github.com/clrepl/clrepl/kernels/ir"
)

// longestLine is far above the format's own 1024 characters, which some comments pass.
const longestLine = 1 << 20

// IsStart reports whether a file begins with the banner. Some programs write only one percent sign.
func IsStart(start string) bool {
	text, _ := io.ReadAll(plaintext.Decode(strings.NewReader(start), ""))
	rest, isComment := strings.CutPrefix(strings.ToLower(strings.TrimLeft(string(text), "\ufeff \t\r\n")), "%")
	return isComment && strings.HasPrefix(strings.TrimPrefix(rest, "%"), "matrixmarket")
}

// header is what the banner and the line of sizes say.
type header struct {
	isSparse        bool
	field, symmetry string
	rows, columns   int64
	listed          int64 // the lines that follow
}

type reader struct {
	header
	lines *bufio.Scanner
	line  int
	words [][]byte
}

// Read refuses a damaged file with its line.
func Read(source io.Reader, limit data.Limit) (*data.Contents, error) {
	r := &reader{lines: bufio.NewScanner(plaintext.Decode(source, ""))}
	r.lines.Buffer(make([]byte, 1<<16), longestLine)
	column, err := r.matrix(limit)
	if errors.Is(r.lines.Err(), bufio.ErrTooLong) {
		r.line, err = r.line+1, errors.New("it is too long")
	} else if r.lines.Err() != nil {
		return nil, r.lines.Err()
	}
	if err != nil {
		return nil, fmt.Errorf("line %d of the Matrix Market file: %w", max(r.line, 1), err)
	}
	return &data.Contents{Column: column}, nil
}

// next splits the next line that is not blank, nor a comment unless those are wanted.
func (r *reader) next(takesComment bool) bool {
	for r.lines.Scan() {
		r.line++
		r.words = slices.AppendSeq(r.words[:0], bytes.FieldsSeq(bytes.TrimPrefix(r.lines.Bytes(), []byte("\ufeff"))))
		if len(r.words) > 0 && (takesComment || r.words[0][0] != '%') {
			return true
		}
	}
	return false
}

func (r *reader) readBanner() error {
	if !r.next(true) || len(r.words) != 5 || !IsStart(string(r.words[0])) {
		return fmt.Errorf("want a banner such as %s, found %s", data.Quote(banner+" coordinate real general"), data.Quote(r.lines.Text()))
	}
	words := strings.Fields(strings.ToLower(r.lines.Text()))
	for i, choices := range []string{"matrix", "coordinate array", "real double integer complex pattern", "general symmetric skew-symmetric hermitian"} {
		if !slices.Contains(strings.Fields(choices), words[i+1]) {
			return fmt.Errorf("want %s, found %s", strings.ReplaceAll(choices, " ", " or "), data.Quote(words[i+1]))
		}
	}
	r.isSparse, r.field, r.symmetry = words[2] == "coordinate", words[3], words[4]
	if r.field == "pattern" && !r.isSparse {
		return errors.New("an array cannot be a pattern")
	}
	return nil
}

func (r *reader) readSizes() error {
	sizes, wanted := []*int64{&r.rows, &r.columns}, "rows and columns"
	if r.isSparse {
		sizes, wanted = append(sizes, &r.listed), "rows, columns and entries"
	}
	if !r.next(false) || len(r.words) != len(sizes) {
		return fmt.Errorf("want the numbers of %s, found %s", wanted, data.Quote(r.lines.Text()))
	}
	for i, word := range r.words {
		size, err := strconv.ParseInt(string(word), 10, 64)
		if err != nil || size < 0 || (i < 2 && size > math.MaxInt32) {
			return fmt.Errorf("%s is not a size that a matrix can have", data.Quote(string(word)))
		}
		*sizes[i] = size
	}
	switch {
	case r.symmetry != "general" && r.rows != r.columns:
		return fmt.Errorf("a %s matrix must be square, and this is %dx%d", r.symmetry, r.rows, r.columns)
	case r.isSparse:
	case r.symmetry == "general":
		r.listed = r.rows * r.columns
	default:
		r.listed = r.rows * (r.rows + 1 - 2*r.firstRow(0)) / 2
	}
	return nil
}

// firstRow is where an array's column starts. With a symmetry only the lower triangle is listed.
func (h *header) firstRow(column int64) int64 {
	switch h.symmetry {
	case "general":
		return 0
	case "skew-symmetric":
		return column + 1
	}
	return column
}

func (h *header) elementType() ir.Type {
	switch h.field {
	case "integer":
		return ir.I64
	case "complex":
		return ir.C128
	}
	return ir.F64
}

func (r *reader) matrix(limit data.Limit) (column data.Column, err error) {
	if err := r.readBanner(); err != nil {
		return column, err
	}
	if err := r.readSizes(); err != nil {
		return column, err
	}
	t, shape := r.elementType(), []int{int(r.rows), int(r.columns)}
	entries := &data.Entries{Type: t}
	needed := float64(r.rows) * float64(r.columns) * float64(t.Size())
	if r.isSparse {
		needed = entries.Bytes(float64(r.rows), float64(r.listed))
	}
	if err := limit.Check(needed); err != nil {
		return column, err
	}
	if r.isSparse {
		err = r.eachEntry(entries.Add)
		column = entries.Matrix(shape)
		column.Parts[2].AnyPrecision = true
		return column, err
	}
	elements := make([]byte, int64(needed))
	err = r.eachEntry(func(i, j int64, value []byte) { copy(elements[(i*r.columns+j)*int64(len(value)):], value) })
	return data.Column{Array: data.Array{Type: t, Shape: shape, Data: bytes.NewReader(elements)}, AnyPrecision: true}, err
}
