package tabular

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/internal/formats/data"
)

func (r *reader) widthError(found int) error {
	return fmt.Errorf("line %d, column %d: found %d cells in %s, want %d as on line %d; mend the row, or give sep=, skip= or rows= if the table was misjudged",
		r.records.line, min(found, r.width)+1, found, data.Quote(string(r.records.text)), r.width, r.firstLine)
}

func (r *reader) cellError(index int, cell []byte, kind cellKind) error {
	place := fmt.Sprintf("line %d, column %d", r.records.line, index+1)
	if r.header != nil {
		place += " (" + strings.Trim(data.Quote(r.names[index]), `"`) + ")"
	}
	text := data.Quote(string(cell))
	problem := "is not a number; mend it or, if it marks a missing value, give missing=" + text
	switch {
	case kind == ambiguousCell:
		problem = `is ambiguous; give decimal="," or decimal="." to say which is the decimal mark`
	case kind == formulaCell:
		return errors.New(place + ": the formula was never calculated, so the file holds no value for it; open it in a spreadsheet program, and save it again")
	case kind == idCell && !r.isTable:
		problem = fmt.Sprintf(`has more digits than a number holds; text="c%d" keeps the column as text`, index)
	case kind == idCell:
		problem = "makes the column text, as numbers would not keep all its digits; number(column) converts it all the same"
	case kind == complexCell:
		problem = "is complex, and where= compares only real numbers and text"
	case r.typeOf(index).unit != unit{} && r.format.read(cell).kind.isNumber():
		problem = "lacks the " + data.Quote(r.typeOf(index).unit.String()) + " of the cells above it"
	case r.format.readsWith(cell, ','):
		problem = `is not a number where the decimal mark is a point; mend it, or give decimal=","`
	case r.format.readsWith(cell, '.'):
		problem = `is not a number where the decimal mark is a comma; mend it, or give decimal="."`
	case r.typeOf(index).isText:
		problem = "is not a number; missing= names a mark for no value"
	case r.rows == 0:
		problem += fmt.Sprintf(", and if the numbers start below it, skip=%d", r.records.line)
	}
	if r.isTable && r.gathered[index].words == nil && kind != complexCell {
		problem += "; text=" + data.Quote(r.names[index]) + " keeps the column as text"
	}
	return errors.New(place + ": " + text + " " + problem)
}

// contents gives what has been gathered, with the notes on it.
func (r *reader) contents() *data.Contents {
	contents := &data.Contents{}
	if r.totalsLine > 0 {
		contents.Notef("line %d is called a total, but is not the sum of the rows above it, so it is kept; where= can leave it out", r.totalsLine)
	}
	if r.gapLine > 0 {
		contents.Notef("empty rows are left out, the first on line %d; write NA where a value is missing", r.gapLine)
	}
	if r.commentLine > 0 {
		contents.Notef("line %d is left out as a comment, though it has the shape of a row; if it is one, put its first cell in quotes", r.commentLine)
	}
	if changes := r.changes(); len(changes) > 0 {
		contents.Notef("%s", strings.Join(changes, "; "))
	}
	switch {
	case r.isTable:
		contents.Kind = data.Table
		for i, c := range r.gathered {
			contents.Parts = append(contents.Parts, c.finish(r.names[i], r.rows, contents))
		}
	case r.gathered == nil:
		contents.Notef("there are no rows")
		contents.Column = newGatherer().column("", contents, 0)
	case r.width == 1 || r.rows == 1 && r.filter == nil && r.options.Rows == nil: // choosing rows must not change the number of dimensions
		contents.Column = r.gathered[0].numbers.column("", contents, r.rows*r.width)
	default:
		contents.Column = r.gathered[0].numbers.column("", contents, r.rows, r.width)
	}
	return contents
}

func (c column) finish(name string, rows int, contents *data.Contents) data.Column {
	switch {
	case c.numbers != nil && (rows > 0 || !c.isText):
		return c.numbers.column(name, contents, rows)
	case c.words == nil:
		return data.Column{Name: name, Kind: data.Unreadable, Array: data.Array{Shape: []int{rows}}, NotNumbers: c.notNumbers}
	}
	text := c.words.Column(name, rows)
	text.NotNumbers = c.notNumbers
	return text
}

// changes says what was left out or stripped.
func (r *reader) changes() (changes []string) {
	leftOut := r.leftOut
	if r.remarkLine > 0 {
		leftOut = append(leftOut, fmt.Sprintf("rules and comments from line %d", r.remarkLine))
	}
	if len(r.held) > 0 {
		first := strings.ReplaceAll(string(r.held[0].text), uncalculated, "=...")
		leftOut = append(leftOut, fmt.Sprintf("%s below the table (%s)", lineRange(r.held[0].number, r.held[len(r.held)-1].number), data.Quote(first)))
	}
	if len(leftOut) > 0 {
		changes = append(changes, "left out "+strings.Join(leftOut, ", "))
	}
	if r.unnamed > 0 {
		changes = append(changes, "named the first column "+r.names[0]+", as the header is one name short")
	}
	if r.optional > 0 {
		changes = append(changes, "took the cells that rows lack, from "+data.Quote(r.names[r.width-r.optional])+" on, as empty")
	}
	var stripped []string
	for i, c := range r.gathered {
		name := "column " + strconv.Itoa(i+1)
		if c.unit != (unit{}) && c.numbers != nil && len(stripped) < listedColumns {
			if r.header != nil {
				name = data.Quote(r.names[i])
			}
			stripped = append(stripped, c.unit.String()+" from "+name)
		}
	}
	if len(stripped) > 0 {
		changes = append(changes, "stripped "+strings.Join(stripped, ", "))
	}
	return append(changes, r.format.met.notes()...)
}
