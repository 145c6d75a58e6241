package formats

import (
	"fmt"
	"strings"
	"testing"
)

// sheetOf writes a row for each string, whose cells stand between bars. A cell is a number, 'text, or =formula with no value.
func sheetOf(rows ...string) string {
	var sheet strings.Builder
	for i, row := range rows {
		fmt.Fprintf(&sheet, `<row r="%d">`, i+1)
		for cell := range strings.SplitSeq(row, "|") {
			switch {
			case strings.HasPrefix(cell, "'"):
				fmt.Fprintf(&sheet, `<c t="inlineStr"><is><t>%s</t></is></c>`, cell[1:])
			case strings.HasPrefix(cell, "="):
				fmt.Fprintf(&sheet, `<c><f>%s</f><v/></c>`, cell[1:])
			default:
				fmt.Fprintf(&sheet, `<c><v>%s</v></c>`, cell)
			}
		}
		sheet.WriteString("</row>")
	}
	return sheet.String()
}

func TestMergedCells(t *testing.T) {
	merged := func(ranges string, rows ...string) string {
		return xlsxFile("", sheetOf(rows...)+`<mergeCell ref="`+strings.ReplaceAll(ranges, " ", `"/><mergeCell ref="`)+`"/>`)
	}
	const kx = `k=["a" "b"] x=[1 2]`
	checkValues(t, []loadCase{
		{merged("A2:A3", "'k|'x", "'a|1", "|2", "'b|3"), `k=["a" "a" "b"] x=[1 2 3]`},
		{merged("A2:A3", "'dose|'x", "5|1", "|2"), "dose=[5 5] x=[1 2]"},
		{merged("A1:B1", "'Report", "'k|'x", "'a|1", "'b|2"), kx},
		{merged("A1:A2 B1:B2", "'k|'x", "|", "'a|1", "'b|2"), kx},
		{merged("A1:A2 B1:C1", "'k|'mass|", "|'x|'y", "'a|1|3", "'b|2|4"), kx + " y=[3 4]"},
	}...)
	checkCases(t, Options{}, loadCase{merged("A1:B2 A1:B2", "'k|'x", "1|2"), "error: its merged cells overlap"})
}

func TestFormulasWithNoValue(t *testing.T) {
	const zeros = `<row><c><v>1</v></c><c><f>A1</f><v>0</v></c></row>`
	checkValues(t, []loadCase{
		{xlsxFile("", sheetOf("'x|'y", "1|=A2", "2|=A3")), "x=[1 2] y=unreadable"},
		{xlsxFile("", sheetOf("'k|'x", "'a|1", "'b|2", "'Total|=SUM(B2:B3)")), `k=["a" "b"] x=[1 2]`},
		{xlsxFile("", sheetOf("'k|'x", "'a|1", "'b|2", "|=SUM(B2:B3)")), `k=["a" "b"] x=[1 2]`},
		{xlsxFile("", zeros), "[1 0]"},
	}...)
	checkCases(t, Options{}, []loadCase{
		{xlsxFile("", sheetOf("1|2", "3|=A2")), "error: line 2, column 2: the formula was never calculated"},
		{xlsxFile(`<calcPr fullCalcOnLoad="1"/>`, zeros), "error: never calculated"},
	}...)
}

func TestASheetsTextKeepsItsMeaning(t *testing.T) {
	checkValues(t, []loadCase{
		{xlsxFile("", sheetOf("'id|'x", "'123|'1.5", "'007|'2")), `id=["123" "007"] x=[1.5 2]`},
		{xlsxFile("", sheetOf("'id|'x", "'12E3|1", "'+4930123456|2")), `id=["12E3" "+4930123456"] x=[1 2]`},
		{xlsxFile("", sheetOf("'k|'x", "'a_x000D_b|1", "'_x005F_x000D_|2", "'# of c|3")), `k=["a\rb" "_x000D_" "# of c"] x=[1 2 3]`},
	}...)
}

func TestHiddenCellsGetANote(t *testing.T) {
	sheet := `<col min="2" max="9" hidden="1"/>` + strings.Replace(sheetOf("'x|'y", "1|2", "3|4"), `r="3"`, `r="3" hidden="1"`, 1)
	checkCases(t, Options{}, loadCase{xlsxFile("", sheet), "x=[1 3] y=[2 4] | the sheet hides row 3 and column B, which load reads too"})
}
