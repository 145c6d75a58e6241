// Package tabulate lays out cells that are text already, as the aligned rows of a terminal or as HTML.
// It knows nothing of values. A Table holds only the cells that may be shown, and says what is left out.
package tabulate

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/internal/plaintext"
)

// Gap stands where rows or columns are left out.
const Gap = "..."

// Column is a name and the cells under it. They may hold any characters.
type Column struct {
	Name      string
	Cells     []string
	IsNumeric bool // so its cells go to the right, and are never cut
}

// Table is columns with equally many cells.
type Table struct {
	Columns    []Column // all of them, or those at the two ends; see Ends
	LeftOut    []string // the names of those in between
	Rows       int      // of the whole table
	HasAllRows bool
}

// Ends says how many rows or columns are kept from the start and from the end, if there is room for so many.
func Ends(room int) (head, tail int) { return room - room/2, room / 2 }

// withoutMiddle leaves out one more column.
func (t Table) withoutMiddle() Table {
	middle, _ := Ends(len(t.Columns) - 1)
	place := 0
	if len(t.Columns)%2 == 0 { // it is the first of the tail
		place = len(t.LeftOut)
	}
	t.LeftOut = slices.Concat(t.LeftOut[:place], []string{t.Columns[middle].Name}, t.LeftOut[place:])
	t.Columns = slices.Concat(t.Columns[:middle], t.Columns[middle+1:])
	return t
}

// withGap gives the columns, and one of dots for those that are left out.
func (t Table) withGap() []Column {
	if len(t.LeftOut) == 0 {
		return t.Columns
	}
	head, _ := Ends(len(t.Columns))
	gap := Column{Name: Gap, Cells: slices.Repeat([]string{Gap}, len(t.Columns[0].Cells))}
	return slices.Concat(t.Columns[:head], []Column{gap}, t.Columns[head:])
}

// shortened writes control codes as escapes, and cuts names and cells of text to these widths.
func (t Table) shortened(nameWidth, cellWidth int) Table {
	t.Columns = slices.Clone(t.Columns)
	for i, column := range t.Columns {
		column.Name, column.Cells = plaintext.Shortened(plaintext.Line(column.Name), nameWidth), slices.Clone(column.Cells)
		for row, cell := range column.Cells {
			if !column.IsNumeric {
				column.Cells[row] = plaintext.Shortened(plaintext.Line(cell), cellWidth)
			}
		}
		t.Columns[i] = column
	}
	return t
}

// footer says what the cells do not, in phrases that a line may break between. It is nil if they say all.
func (t Table) footer() (phrases []string) {
	const mostNames = 8
	if !t.HasAllRows || t.Rows == 0 {
		phrases = append(phrases, fault.Plural(t.Rows, "row"))
	}
	if len(t.LeftOut) == 0 {
		return phrases
	}
	if phrases != nil {
		phrases[0] += ";"
	}
	phrases = append(phrases, fmt.Sprintf("%d of %d", len(t.LeftOut), len(t.LeftOut)+len(t.Columns)), "columns", "left out:")
	for i, name := range t.LeftOut {
		name = plaintext.Shortened(plaintext.Line(name), widestCell)
		switch {
		case i == len(t.LeftOut)-1:
			phrases = append(phrases, name+";")
		case i < mostNames-1:
			phrases = append(phrases, name+",")
		case i == mostNames-1:
			phrases = append(phrases, Gap+",")
		}
	}
	return append(phrases, "show(t,", "columns=inf)", "has all")
}
