// Package data is what the readers of files give, and what the writers take. It knows no format.
package data

import (
	"fmt"
	"io"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/clrepl/clrepl/kernels/ir"
)

// Array is an array that has yet to be read.
type Array struct {
	Type    ir.Type
	Shape   []int     // empty for a single element
	Fortran bool      // the first index varies fastest
	Data    io.Reader // little-endian elements of Type; it can be read once
}

// Bytes is the length of the array's data.
func (a Array) Bytes() int64 { return Count(a.Shape) * int64(a.Type.Size()) }

// Count is the number of elements in a shape.
func Count(shape []int) int64 {
	count := int64(1)
	for _, size := range shape {
		count *= int64(size)
	}
	return count
}

// Kind says which fields of a Column are set.
type Kind uint8

// The kinds.
const (
	Numbers    Kind = iota // Array
	Text                   // Words, and as the Array each element's place among them
	Unreadable             // numbers with a cell that is none: NotNumbers, and of Array the Shape
	Table                  // Parts, with names
	List                   // Parts
	Sparse                 // of Array the Shape, and as Parts the rows, the columns and the values of the entries
)

// Column is a value with a name, which may be empty.
type Column struct {
	Name string
	Kind Kind
	Array
	Words      []string // different, and ascending
	NotNumbers error    // names the first cell that is not a number, if the file is text
	Parts      []Column
	// AnyPrecision is set where the file does not fix the precision, as with digits or the levels of a picture.
	AnyPrecision bool
}

// Each visits the column and those inside it.
func (c *Column) Each(visit func(*Column)) {
	visit(c)
	for i := range c.Parts {
		c.Parts[i].Each(visit)
	}
}

// Contents is what a file holds.
type Contents struct {
	Column
	Notes []string // what the user should know, though it is no error
}

// Notef adds a note.
func (c *Contents) Notef(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

// Output is an array to be written. If Words is not nil it is text, and its elements are i64 places among those.
type Output struct {
	Name  string
	Type  ir.Type
	Shape []int                 // empty for a single element
	Write func(io.Writer) error // writes little-endian elements of Type, in row-major order
	Words []string
}

// Limit is the most bytes that a file may need. Zero is none.
type Limit int64

// Check takes a float, as the sizes that a damaged file claims may overflow an integer.
func (l Limit) Check(bytes float64) error {
	if l > 0 && bytes > float64(l) {
		return fmt.Errorf("it needs at least %s, and the memory limit is %s", humanize.IBytes(uint64(min(bytes, 1<<63))), humanize.IBytes(uint64(l)))
	}
	return nil
}

// quotedRunes is how much of a cell an error shows.
const quotedRunes = 60

// Quote shows a piece of a file in a message: shortened, and with nothing in it that a terminal would obey.
func Quote(text string) string {
	count := 0
	for i := range text {
		count++
		if count > quotedRunes {
			return strconv.Quote(text[:i]) + "..."
		}
	}
	return strconv.Quote(text)
}
