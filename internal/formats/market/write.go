package market

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/kernels/ir"
)

const banner = "%%MatrixMarket matrix"

// WriteSparse takes the rows, the columns and the values of a matrix's entries.
func WriteSparse(destination io.Writer, shape []int, rows, columns, values data.Output) error {
	var i, j, v bytes.Buffer
	if err := cmp.Or(rows.Write(&i), columns.Write(&j), values.Write(&v)); err != nil {
		return err
	}
	w := bufio.NewWriter(destination)
	_, err := fmt.Fprintf(w, "%s coordinate %s general\n%d %d %d\n", banner, fieldOf(values.Type), shape[0], shape[1], values.Shape[0])
	for k := 0; k < values.Shape[0] && err == nil; k++ {
		line := append(strconv.AppendInt(w.AvailableBuffer(), ir.Elements[int64](i.Bytes())[k]+1, 10), ' ')
		line = append(strconv.AppendInt(line, ir.Elements[int64](j.Bytes())[k]+1, 10), ' ')
		_, err = w.Write(appendElement(line, values.Type, v.Bytes(), k))
	}
	return cmp.Or(err, w.Flush())
}

// WriteDense takes a matrix, or a vector as one column.
func WriteDense(destination io.Writer, matrix data.Output) error {
	var v bytes.Buffer
	if err := matrix.Write(&v); err != nil {
		return err
	}
	w, rows, columns := bufio.NewWriter(destination), matrix.Shape[0], int(data.Count(matrix.Shape[1:]))
	_, err := fmt.Fprintf(w, "%s array %s general\n%d %d\n", banner, fieldOf(matrix.Type), rows, columns)
	for k := 0; k < rows*columns && err == nil; k++ {
		_, err = w.Write(appendElement(w.AvailableBuffer(), matrix.Type, v.Bytes(), k%rows*columns+k/rows))
	}
	return cmp.Or(err, w.Flush())
}

func fieldOf(t ir.Type) string {
	switch {
	case t <= ir.I64:
		return "integer"
	case t.IsComplex():
		return "complex"
	}
	return "real"
}

// appendElement ends a line with element k, in the fewest digits that read back as the same f64.
func appendElement(line []byte, t ir.Type, elements []byte, k int) []byte {
	var element ir.Scalar
	copy(element.Bytes(t), elements[k*t.Size():])
	if t <= ir.I64 {
		return append(strconv.AppendInt(line, int64(element[0]), 10), '\n')
	}
	line = strconv.AppendFloat(line, real(element.Value(t)), 'g', -1, 64)
	if t.IsComplex() {
		line = strconv.AppendFloat(append(line, ' '), imag(element.Value(t)), 'g', -1, 64)
	}
	return append(line, '\n')
}
