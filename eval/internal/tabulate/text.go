package tabulate

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/plaintext"
)

// Widths are in columns of a terminal.
const (
	widestCell = 40
	// squeezedCell is how far text is cut to make room for other columns. It still tells most cells apart.
	squeezedCell = 20
	separator    = "  "
)

// MostColumns is more than can fit in a width.
func MostColumns(width int) int { return width/len(separator) + 1 }

// Fitted gives a line for each row. To keep within a width it cuts long text, and then leaves out columns from the middle.
func (t Table) Fitted(width int) string {
	// The first column always stays, with the gap after it.
	widest := min(widestCell, width-len(separator+Gap))
	t = t.shortened(widestCell, widestCell)
	for cell := widestCell - 1; cell >= squeezedCell && lineWidth(t.withGap()) > width; cell-- {
		t = t.shortened(widestCell, cell)
	}
	for len(t.Columns) > 1 && lineWidth(t.withGap()) > width {
		t = t.withoutMiddle()
	}
	if lineWidth(t.withGap()) > width {
		t = t.shortened(widest, widest)
	}
	return aligned(t.withGap()) + t.footerLines(width)
}

// InBlocks leaves out no more columns: those that do not fit go into blocks below. Each starts with the first column,
// where there is room, since that mostly names the rows.
func (t Table) InBlocks(width int) string {
	columns := t.shortened(min(widestCell, width), min(widestCell, width)).withGap()
	var blocks []string
	block, used := columns[:1:1], columns[0].width()
	for _, column := range columns[1:] {
		if used+len(separator)+column.width() > width {
			blocks, block = append(blocks, aligned(block)), nil
			if lineWidth([]Column{columns[0], column}) <= width {
				block = columns[:1:1]
			}
			used = lineWidth(block)
		}
		block, used = append(block, column), used+len(separator)+column.width()
	}
	return strings.Join(append(blocks, aligned(block)), "\n\n") + t.footerLines(width)
}

func (c Column) width() int {
	widest := plaintext.Width(c.Name)
	for _, cell := range c.Cells {
		widest = max(widest, plaintext.Width(cell))
	}
	return widest
}

func lineWidth(columns []Column) int {
	width := -len(separator)
	for _, column := range columns {
		width += len(separator) + column.width()
	}
	return width
}

func aligned(columns []Column) string {
	rows := make([]strings.Builder, 1+len(columns[0].Cells))
	for _, column := range columns {
		width := column.width()
		for i, cell := range slices.Concat([]string{column.Name}, column.Cells) {
			padding := strings.Repeat(" ", width-plaintext.Width(cell))
			if column.IsNumeric {
				rows[i].WriteString(padding + cell + separator)
			} else {
				rows[i].WriteString(cell + padding + separator)
			}
		}
	}
	lines := make([]string, len(rows))
	for i := range rows {
		lines[i] = strings.TrimRight(rows[i].String(), " ")
	}
	return strings.Join(lines, "\n")
}

// footerLines gives "", or lines that each follow a line end.
func (t Table) footerLines(width int) string {
	phrases := t.footer()
	if phrases == nil {
		return ""
	}
	phrases[0] = "(" + phrases[0]
	phrases[len(phrases)-1] += ")"
	var text strings.Builder
	room := 0
	for _, phrase := range phrases {
		phrase = plaintext.Shortened(phrase, width)
		if plaintext.Width(phrase) < room {
			text.WriteString(" " + phrase)
			room -= 1 + plaintext.Width(phrase)
		} else {
			text.WriteString("\n" + phrase)
			room = width - plaintext.Width(phrase)
		}
	}
	return text.String()
}
