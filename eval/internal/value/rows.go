package value

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/plaintext"
)

const (
	// ShownRows is how many rows of a table are shown unless more are asked for.
	ShownRows = 20
	// widestCell is in columns of a terminal.
	widestCell = 40
)

// Rows shows a table as aligned rows: all, or its two ends if it has more than most. A table that is not vectors and lists of
// one length gets a line for each of its values.
func (p Printer) Rows(t *Table, most int) string {
	columns, rows := p.columns(t, most)
	if columns == nil {
		return p.tableText(t)
	}
	lines := make([]strings.Builder, len(columns[0]))
	for i, column := range t.Values {
		cells := columns[i]
		widest := 0
		for j := range cells {
			cells[j] = plaintext.Shortened(plaintext.Line(cells[j]), widestCell)
			widest = max(widest, plaintext.Width(cells[j]))
		}
		for j, cell := range cells {
			padding := strings.Repeat(" ", widest-plaintext.Width(cell))
			if column.Kind == ArrayKind {
				lines[j].WriteString(padding + cell + "  ")
			} else {
				lines[j].WriteString(cell + padding + "  ")
			}
		}
	}
	var texts []string
	for i := range lines {
		texts = append(texts, strings.TrimRight(lines[i].String(), " "))
	}
	if rows > most || rows == 0 {
		texts = append(texts, "("+fault.Plural(rows, "row")+")")
	}
	return strings.Join(texts, "\n")
}

// HTML is Rows for a notebook. It gives "" for a table that has no rows.
func (p Printer) HTML(t *Table, most int) string {
	columns, rows := p.columns(t, most)
	if columns == nil {
		return ""
	}
	var text strings.Builder
	text.WriteString("<table>\n<thead>")
	for row := range columns[0] {
		tag := "td"
		text.WriteString("<tr>")
		if row == 0 {
			tag = "th"
		}
		for i, cells := range columns {
			side := "left"
			if t.Values[i].Kind == ArrayKind {
				side = "right"
			}
			// Within <code>, a notebook does not take text between dollar signs for mathematics.
			cell := html.EscapeString(plaintext.Line(cells[row]))
			if strings.ContainsAny(cell, `$\`) {
				cell = "<code>" + cell + "</code>"
			}
			fmt.Fprintf(&text, `<%[1]s style="text-align: %[2]s">%[3]s</%[1]s>`, tag, side, cell)
		}
		text.WriteString("</tr>\n")
		if row == 0 {
			text.WriteString("</thead><tbody>\n")
		}
	}
	text.WriteString("</tbody></table>")
	if rows > most {
		text.WriteString("<p>" + fault.Plural(rows, "row") + "</p>")
	}
	return text.String()
}

// columns gives the name and the shown cells of each, or nil if the table has no rows.
func (p Printer) columns(t *Table, most int) (columns [][]string, rows int) {
	rows, ok := t.Rows()
	if !ok || slices.ContainsFunc(t.Values, hasSeveralAxes) {
		return nil, 0
	}
	head, tail := rows, 0
	if rows > most {
		head, tail = most-most/2, most/2
	}
	for i, column := range t.Values {
		cells := append([]string{t.Names[i]}, p.cells(column, 0, head)...)
		if rows > most {
			cells = append(append(cells, "..."), p.cells(column, rows-tail, rows)...)
		}
		columns = append(columns, cells)
	}
	return columns, rows
}

func hasSeveralAxes(x Value) bool {
	if x.Kind == ListKind {
		return !x.List().IsText() && slices.ContainsFunc(x.List().Values, func(item Value) bool { return item.Kind > StringKind })
	}
	return x.Kind == ArrayKind && x.Array().Rank() > 1
}

func (p Printer) cells(column Value, from, to int) (cells []string) {
	switch {
	case column.Kind == UnreadableKind:
		return slices.Repeat([]string{"(text)"}, to-from)
	case column.Kind == ListKind:
		for item := range column.List().between(p.At, from, to) {
			cells = append(cells, p.Show(item))
		}
	case to > from:
		t := column.Array().Type()
		data, err := column.Array().Peek(graph.Range{Start: from, Count: to - from, Step: 1})
		p.At.Check(err)
		for i := range to - from {
			cells = append(cells, p.element(ElementAt(data, t, i), t))
		}
	}
	return cells
}
