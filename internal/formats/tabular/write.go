package tabular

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

	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/kernels/ir"
)

// textMark before a cell makes a spreadsheet keep it as text.
const textMark = "'"

// CheckOutputs refuses what columns of text cannot hold.
func CheckOutputs(outputs []data.Output) error {
	if len(outputs) == 0 {
		return errors.New("there is nothing to save")
	}
	first := outputs[0]
	for _, output := range outputs {
		switch {
		case output.Words != nil && len(output.Shape) == 0 && output.Name == "":
			return errors.New("found a string, want numbers or a list")
		case (output.Name == "") != (first.Name == ""):
			return errors.New("name every column or none")
		case len(output.Shape) > 2:
			return fmt.Errorf("text holds at most 2 dimensions, found shape %v; use .npy", output.Shape)
		case len(output.Shape) == 2 && (len(outputs) > 1 || output.Name != ""):
			return fmt.Errorf("a column must be a vector, found shape %v; save a matrix alone and unnamed, or use .npz", output.Shape)
		case data.Count(output.Shape) != data.Count(first.Shape):
			return fmt.Errorf("columns must have one length, found %d and %d; .npz takes any lengths",
				data.Count(first.Shape), data.Count(output.Shape))
		}
	}
	return nil
}

// Write writes outputs that have passed CheckOutputs.
func Write(destination io.Writer, outputs []data.Output, separator byte) error {
	out := bufio.NewWriterSize(destination, BufferBytes)
	if outputs[0].Name != "" {
		names := make([]string, len(outputs))
		for i, output := range outputs {
			names[i] = textCellOf(output.Name, needsTextMark(output.Name))
		}
		fmt.Fprintln(out, strings.Join(names, string(separator)))
	}
	// The last array streams. Those to its left wait in memory, since each row needs a cell of them.
	columns := make([]writtenColumn, len(outputs))
	for i, output := range outputs {
		columns[i].element = output.Type
		for _, word := range output.Words {
			columns[i].cells = append(columns[i].cells, textCellOf(word, cellNeedsMark(word)))
		}
		if i < len(outputs)-1 {
			columns[i].held.Grow(int(data.Count(output.Shape)) * output.Type.Size())
			if err := output.Write(&columns[i].held); err != nil {
				return err
			}
		}
	}
	last, width, position := len(outputs)-1, 1, 0
	if len(outputs[last].Shape) == 2 {
		width = outputs[last].Shape[1]
	}
	err := outputs[last].Write(data.InElements(columns[last].element.Size(), func(elements []byte) error {
		for element := range slices.Chunk(elements, columns[last].element.Size()) {
			text := out.AvailableBuffer()
			for i := range columns[:last] {
				c := &columns[i]
				text = append(c.appendCell(text, c.held.Next(c.element.Size())), separator)
			}
			end := separator
			position++
			if position == width {
				position, end = 0, '\n'
			}
			if _, err := out.Write(append(columns[last].appendCell(text, element), end)); err != nil {
				return err
			}
		}
		return nil
	}))
	if err != nil {
		return err
	}
	return out.Flush()
}

type writtenColumn struct {
	element ir.Type
	cells   []string // of a text column, by code
	held    bytes.Buffer
}

func (c *writtenColumn) appendCell(text, bits []byte) []byte {
	if c.cells != nil {
		return append(text, c.cells[binary.LittleEndian.Uint64(bits)]...)
	}
	return AppendElement(text, c.element, bits)
}

// textCellOf quotes what a reader could split, or pass over.
func textCellOf(text string, marked bool) string {
	if marked {
		text = textMark + text
	}
	if text == "" || strings.ContainsAny(text[:1], "%!/") || isOrnamentedTag(text) || isWordedTag(text) || strings.ContainsAny(text, ",;|#\" \t\r\n") {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

// needsTextMark is true of a name that a spreadsheet would run as a formula, or a reader take for data.
func needsTextMark(name string) bool {
	name = strings.TrimLeft(name, textMark+" ")
	return name != "" && (strings.ContainsAny(name[:1], "."+digitSet) || isMissingMark([]byte(name)) || isSpreadsheetError(name) || cellNeedsMark(name))
}

// startsFormula knows the signs that start a formula, also at full width, and the control codes that may hide one.
func startsFormula(text string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(text))
	return strings.ContainsRune("=+-@＝＋－＠", first) || strings.ContainsAny(text[:1], "\t\r\n")
}

// cellNeedsMark is true of text that a spreadsheet would run as a formula, or a reader take for a number. A date needs none.
func cellNeedsMark(text string) bool {
	text = strings.TrimLeft(text, textMark+" ")
	if text == "" || isMissingMark([]byte(text)) {
		return false
	}
	_, withPoint := ReadNumber(text, '.')
	_, withComma := ReadNumber(text, ',')
	return withPoint || withComma || startsFormula(text)
}

// AppendElement writes a number with the shortest digits that read back exactly.
func AppendElement(text []byte, element ir.Type, bits []byte) []byte {
	var scalar ir.Scalar
	copy(scalar.Bytes(element), bits)
	if element == ir.Bool || element == ir.I64 {
		return strconv.AppendInt(text, int64(scalar[0]), 10)
	}
	z, size := scalar.Value(element), 8*element.Real().Size()
	text = appendFloat(text, real(z), size)
	if !element.IsComplex() {
		return text
	}
	if !math.Signbit(imag(z)) || math.IsNaN(imag(z)) {
		text = append(text, '+')
	}
	return append(appendFloat(text, imag(z), size), 'i')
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
