package tabulate

import (
	"html"
	"strings"
)

// widestHTMLCell is a short paragraph. A browser wraps it, so it needs only to keep a notebook's file small.
const widestHTMLCell = 500

// HTML gives a table for a notebook, in which each cell is only text.
//
// It has no th, thead or p. JupyterLab's export sanitises by default, and shows those tags as text outside the table.
func (t Table) HTML() string {
	columns := t.shortened(widestHTMLCell, widestHTMLCell).withGap()
	var text strings.Builder
	text.WriteString("<table>\n<tr>")
	for _, column := range columns {
		text.WriteString(`<td role="columnheader" ` + column.style() + "><strong>" + asText(column.Name) + "</strong></td>")
	}
	text.WriteString("</tr>\n")
	for row := range columns[0].Cells {
		text.WriteString("<tr>")
		for _, column := range columns {
			text.WriteString("<td " + column.style() + ">" + asText(column.Cells[row]) + "</td>")
		}
		text.WriteString("</tr>\n")
	}
	text.WriteString("</table>")
	if phrases := t.footer(); phrases != nil {
		text.WriteString("<div>" + asText(strings.Join(phrases, " ")) + "</div>")
	}
	return text.String()
}

func (c Column) style() string {
	if c.IsNumeric {
		return `style="text-align: right"`
	}
	return `style="text-align: left"`
}

// asText uses <code> where MathJax would see mathematics, as in $x$ or \(x\), and where a browser would drop spaces.
func asText(cell string) string {
	if strings.ContainsAny(cell, `$\`) || strings.Contains(" "+cell+" ", "  ") && cell != "" {
		return "<code>" + html.EscapeString(cell) + "</code>"
	}
	return html.EscapeString(cell)
}
