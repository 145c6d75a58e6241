package value

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/tabulate"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/plaintext"
)

// This file shows tables: as rows, or with a line for each column.

// ShownRows is how many rows of a table are shown unless more are asked for.
const ShownRows = 20

// Extent is the most rows and columns to show. Of a table that has more, the two ends are shown.
type Extent struct {
	Rows    int
	Columns int // 0 is as many as fit
}

// Rows shows a table as aligned rows. A table that is not vectors and lists of one length gets a line for each of its values.
func (p Printer) Rows(t *Table, most Extent) string {
	switch {
	case !t.hasRows():
		return p.tableText(t)
	case most.Columns == 0 && p.Width > 0:
		most.Columns = tabulate.MostColumns(p.Width)
		return p.tabulated(t, most).Fitted(p.Width)
	}
	return p.tabulated(t, most).InBlocks(cmp.Or(p.Width, math.MaxInt))
}

// HTML is Rows for a notebook. It gives "" for a table that is not shown as rows.
func (p Printer) HTML(t *Table, most Extent) string {
	if !t.hasRows() {
		return ""
	}
	return p.tabulated(t, most).HTML()
}

// tabulated fetches only the cells that may be shown.
func (p Printer) tabulated(t *Table, most Extent) (shown tabulate.Table) {
	shown.Rows, _ = t.Rows()
	shown.HasAllRows = shown.Rows <= most.Rows
	top, bottom := tabulate.Ends(most.Rows)
	left, right := tabulate.Ends(cmp.Or(most.Columns, math.MaxInt))
	for i, column := range t.Values {
		if i >= left && i < len(t.Values)-right {
			shown.LeftOut = append(shown.LeftOut, t.Names[i])
			continue
		}
		var cells []string
		if shown.HasAllRows {
			cells = p.cells(column, 0, shown.Rows)
		} else {
			cells = slices.Concat(p.cells(column, 0, top), []string{tabulate.Gap}, p.cells(column, shown.Rows-bottom, shown.Rows))
		}
		shown.Columns = append(shown.Columns, tabulate.Column{Name: t.Names[i], Cells: cells, IsNumeric: column.Kind == ArrayKind})
	}
	return shown
}

func (t *Table) hasRows() bool {
	_, ok := t.Rows()
	return ok && len(t.Values) > 0 && !slices.ContainsFunc(t.Values, hasSeveralAxes)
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

// tableText gives each column a line.
func (p Printer) tableText(t *Table) string {
	const roomForValues = 40 // that a long name leaves, unless the terminal is narrow
	if len(t.Names) == 0 {
		return "(an empty table)"
	}
	names, width := make([]string, len(t.Names)), 0
	for i, name := range t.Names {
		names[i] = plaintext.Line(name)
		if p.Width > 0 {
			names[i] = plaintext.Shortened(names[i], max(p.Width-roomForValues, p.Width/3))
		}
		width = max(width, plaintext.Width(names[i]))
	}
	indent := strings.Repeat(" ", width+2)
	if p.Width > 0 {
		p.Width = max(p.Width-len(indent), 1)
	}
	return p.joined(t.Values, "\n", func(p Printer, i int) string {
		shown := p.fittedField(t.Values[i])
		CheckStringSize(p.At, p.Before+len(shown)+strings.Count(shown, "\n")*width)
		return names[i] + indent[plaintext.Width(names[i]):] + strings.ReplaceAll(shown, "\n", "\n"+indent)
	})
}

// fittedField keeps within the width by showing less of each end of an array or a list, and by cutting text.
// It never cuts a number, which would read as another.
func (p Printer) fittedField(x Value) string {
	const mostInColumn = 10 // so that a column fits on a usual line
	shown := p.field(x, mostInColumn)
	if p.Width == 0 || x.Kind == TableKind {
		return shown
	}
	if x.Kind == StringKind || x.Kind == FunctionKind {
		return plaintext.Shortened(plaintext.Line(shown), p.Width)
	}
	for p.ends = endLength; p.ends > 0 && !p.fits(shown); p.ends-- {
		shown = p.field(x, 2*p.ends)
	}
	switch {
	case p.fits(shown):
	case x.Kind == ArrayKind:
		return "(" + ArraySummary(x.Array()) + ")"
	case x.Kind == SparseKind:
		return p.Item(x)
	case x.Kind == ListKind:
		summary := "(" + x.List().Summary() + ")"
		if room := p.Width - len(summary) - 1; x.List().IsText() && room > len(`["...`) {
			return plaintext.Shortened(shown, room) + " " + summary
		}
		return summary
	}
	return shown
}

func (p Printer) fits(text string) bool {
	return !slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool { return plaintext.Width(line) > p.Width })
}

func (p Printer) field(x Value, most int) string {
	switch {
	case x.Kind == UnreadableKind, x.Kind == ListKind && x.List().notNumbers() != nil:
		return "(text)"
	case x.Kind == ArrayKind:
		return p.arrayText(x.Array(), most)
	case x.Kind == ListKind:
		return p.listText(x.List(), most)
	}
	return p.Show(x)
}
