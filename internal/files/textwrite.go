package files

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/internal/ir"
)

// textMark before a cell makes a spreadsheet keep it as text.
const textMark = "'"

func checkTextOutputs(outputs []Output) error {
	if len(outputs) == 0 {
		return errors.New("there is nothing to save")
	}
	first := outputs[0]
	for _, output := range outputs {
		switch {
		case output.Write == nil:
			return errors.New("found a string, want numbers")
		case (output.Name == "") != (first.Name == ""):
			return errors.New("name every column or none")
		case len(output.Shape) > 2:
			return fmt.Errorf("text holds at most 2 dimensions, found shape %v; use .npy", output.Shape)
		case len(output.Shape) == 2 && (len(outputs) > 1 || output.Name != ""):
			return fmt.Errorf("a column must be a vector, found shape %v; save a matrix alone and unnamed, or use .npz", output.Shape)
		case elementCount(output.Shape) != elementCount(first.Shape):
			return fmt.Errorf("columns must have one length, found %d and %d; .npz takes any lengths",
				elementCount(first.Shape), elementCount(output.Shape))
		}
	}
	return nil
}

func writeText(ctx context.Context, destination io.Writer, outputs []Output, separator byte) error {
	rows := &rowWriter{out: bufio.NewWriterSize(meteredWriter{ctx: ctx, writer: destination}, textBufferBytes), separator: separator}
	if outputs[0].Name != "" {
		names := make([]string, len(outputs))
		for i, output := range outputs {
			names[i] = headerCell(output.Name)
		}
		fmt.Fprintln(rows.out, strings.Join(names, string(separator)))
	}
	// The last array streams. Those to its left wait in memory, since each row needs a cell of them.
	last := outputs[len(outputs)-1]
	for _, output := range outputs[:len(outputs)-1] {
		data := bytes.NewBuffer(make([]byte, 0, elementCount(output.Shape)*int64(output.Type.Size())))
		if err := output.Write(data); err != nil {
			return err
		}
		rows.held = append(rows.held, heldColumn{output.Type, data})
	}
	rows.streamed, rows.width = last.Type, 1
	if len(last.Shape) == 2 {
		rows.width = last.Shape[1]
	}
	if err := last.Write(rows); err != nil {
		return err
	}
	return rows.out.Flush()
}

// headerCell writes a name so that no spreadsheet runs it as a formula and no reader takes it for data.
func headerCell(name string) string {
	if needsTextMark(name) {
		name = textMark + name
	}
	if strings.ContainsAny(name, ",;|#\" \t\r\n") {
		return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	return name
}

func needsTextMark(name string) bool {
	name = strings.TrimLeft(name, textMark+" ")
	return name != "" && (strings.ContainsAny(name[:1], "=+-@\t\r.0123456789") || isMissingMark([]byte(name)) || isInfinity(name))
}

type heldColumn struct {
	element ir.Type
	data    *bytes.Buffer
}

// rowWriter turns a stream of elements into lines of text.
type rowWriter struct {
	out       *bufio.Writer
	separator byte
	held      []heldColumn
	streamed  ir.Type
	width     int // streamed elements in a row
	position  int // in the row
	partial   bytes.Buffer
}

func (r *rowWriter) Write(p []byte) (int, error) {
	r.partial.Write(p)
	for size := r.streamed.Size(); r.partial.Len() >= size; {
		text := r.out.AvailableBuffer()
		for _, column := range r.held {
			text = appendElement(text, column.element, column.data.Next(column.element.Size()))
			text = append(text, r.separator)
		}
		text = appendElement(text, r.streamed, r.partial.Next(size))
		end := r.separator
		if r.position++; r.position == r.width {
			r.position, end = 0, '\n'
		}
		if _, err := r.out.Write(append(text, end)); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func appendElement(text []byte, element ir.Type, data []byte) []byte {
	var scalar ir.Scalar
	copy(scalar.Bytes(element), data)
	if element == ir.Bool || element == ir.I64 {
		return strconv.AppendInt(text, int64(scalar[0]), 10)
	}
	z, bits := scalar.Value(element), 8*element.Real().Size()
	text = appendFloat(text, real(z), bits)
	if !element.IsComplex() {
		return text
	}
	if !math.Signbit(imag(z)) || math.IsNaN(imag(z)) {
		text = append(text, '+')
	}
	return append(appendFloat(text, imag(z), bits), 'i')
}

// appendFloat gives the shortest digits that read back as x, and whole numbers in full while they are exact.
func appendFloat(text []byte, x float64, bits int) []byte {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return append(text, "nan"...)
	case math.IsInf(x, 1):
		return append(text, "inf"...)
	case math.IsInf(x, -1):
		return append(text, "-inf"...)
	case size >= 1 && size < 1e15:
		return strconv.AppendFloat(text, x, 'f', -1, bits)
	}
	return strconv.AppendFloat(text, x, 'g', -1, bits)
}
