package formats

import (
	"strings"
	"testing"
)

// checkValues is checkCases without the notes.
func checkValues(t *testing.T, cases ...loadCase) {
	t.Helper()
	for _, c := range cases {
		if got, _, _ := strings.Cut(describe(c.file, keywords{}), " stdin: "); got != c.want {
			t.Errorf("%.200q:\n got %.300s\nwant %.300s", c.file, got, c.want)
		}
	}
}

func TestCommentsAreNoData(t *testing.T) {
	const xy, matrix, kx = "x=[1 3] y=[2 4]", "[1 2 3 4](2, 2)", `k=["a" "b"] x=[1 2]`
	checkValues(t, []loadCase{
		{"x,y\n#7,8\n1,2\n#7,8\n3,4\n#7,8\n", xy},
		{"x,y\n1,2\n%7,8\n//7,8\n3,4\n", xy},
		{"x,y\n1,2 # odd, 5\n3,4# even\n", xy},
		{"x y # names\n1 2 #first\n3 4 % last\n", xy},
		{"x\n1\n\u00a0\n3\n", "x=[1 nan 3]"},
		{"#7,8\n1,2\n3,4\n", matrix},
		{"1\t2\t# note\n3\t4\n", matrix},
		{"k,x\na,1\n#c,7\n#CD,7\nb,2\n", kx},
		{"#5,6\nk,x\na,1\nb,2\n", kx},
		{"k x\na 1 # odd, 3\nb 2\n", kx},
		{"x k\n1 #go\n2 #c\n", `x=[1 2] k=["#go" "#c"]`},
		{"k,x\n12 #4,1\n7 #9,2\n", `k=["12 #4" "7 #9"] x=[1 2]`},
		{"# note: a\nx,y\n1,2\n\n# note: b\n3,4\n", xy},
		{"k,x\n#go,1\n#c,2\nnone,3\n", `k=["#go" "#c" "none"] x=[1 2 3]`},
		{"k,x\nred,1\n#00ff00,2\nflat #3,3\n", `k=["red" "#00ff00" "flat #3"] x=[1 2 3]`},
	}...)
}

func TestSettingsEndWhereTheTableStarts(t *testing.T) {
	const matrix = "[1 2 3 4](2, 2)"
	checkValues(t, []loadCase{
		{"[Header start]\nGain: 2\n[Header end]\n1 2\n3 4\n", matrix},
		{"BEGIN HEADER\nGain 2\nEND HEADER\n1 2\n3 4\n", matrix},
		{"Gain: 2\nEnd of header\n1 2 3\n4 5 6\n", "[1 2 3 4 5 6](2, 3)"},
		{"Gain: 2\nData:\n1\n2\n", "[1 2]"},
		{"<<A>>\nMODE - live\nGAIN - 2\n<<DATA>>\n1\n2\n<<END>>\n", "[1 2]"},
		{"2\n0.5\n1 2\n3 4\n", matrix},
		{"Gain,4\nLamp,on\n\n1,2.5\n3,4.5\n", "[1 2.5 3 4.5](2, 2)"},
		{"Gain,4\nOperator,Jim\nday,x\n2024-01-05,1\n2024-01-06,2\n", `day=["2024-01-05" "2024-01-06"] x=[1 2]`},
		{"Channels\t2\t\nSamples\t2\t2\n***End***\t\t\nx\ty\tComment\n1\t2\tfirst try\n3\t4\n5\t6\n", `x=[1 3 5] y=[2 4 6] Comment=["first try" "" ""]`},
		{"[Data]\n1\n2\n", "[1 2]"},
		{"[NaCl]\n1\n2\n", "[NaCl]=[1 2]"},
		{"x\ty\tComment\n1\t2\tfirst\n3\t4\n", `x=[1 3] y=[2 4] Comment=["first" ""]`},
		{"start end\n1 2\n3 4\n", "start=[1 3] end=[2 4]"},
	}...)
}

func TestAFooterIsNoRowThoughItFits(t *testing.T) {
	const kx = `k=["a" "b"] x=[1 2]`
	checkValues(t, []loadCase{
		{"k x\na 1\nb 2\n(2 rows)\n", kx},
		{"k,x\na,1\nb,2\n\nSource: a survey, 2020\n", kx},
		{"k j x\na c 1\nb d 2\n\nSource: a survey, 2020\n", `k=["a" "b"] j=["c" "d"] x=[1 2]`},
		{"k,x\na:,1\n\nb:,2\n", `k=["a:" "b:"] x=[1 2]`},
	}...)
}

func TestAPlateMapNamesItsColumnsByNumber(t *testing.T) {
	const plate = `c0=["A" "B"] 1=[5 2] 2=[9 8] 3=[4 6]`
	checkValues(t, []loadCase{
		{",1,2,3\nA,5,9,4\nB,2,8,6\n", plate},
		{"Plate 7\nHeat: 25\n\n\t1\t2\t3\nA\t5\t9\t4\nB\t2\t8\t6\n", plate},
		{"  1 2 3\nA 5 9 4\nB 2 8 6\n", plate},
		{",1,2,3\nA,p,q,r\nB,s,t,u\n", `c0=["A" "B"] 1=["p" "s"] 2=["q" "t"] 3=["r" "u"]`},
	}...)
}

func TestTablesAreNeverJoined(t *testing.T) {
	checkCases(t, Options{}, []loadCase{
		{"nm,400,500\n" + strings.Repeat("1,2,3\n", 3000) + "nm,600,700\n1,2,3\n", "error: line 3002: a second table"},
		{",1,2,3\nA,5,9,4\nB,2,8,6\n\n,1,2,3\nA,5,9,4\n", "error: line 5: a second table"},
		{"##TITLE=a\n1, 2\n3, 4\n##END=\n##TITLE=b\n5, 6\n##END=\n", "error: line 5: a second table"},
		{"# run 1\n1 2\n3 4\n\n# run 2\n5 6\n", "error: line 5: a second table"},
		{"[Data]\n1 2\n3 4\n[Data]\n5 6\n7 8\n", "error: line 5: a second table"},
	}...)
	checkCases(t, Options{Options: keywords{Skip: new(1)}}, loadCase{"# run 1\n1 2\n\n# run 2\n3 4\n", "[1 2 3 4](2, 2)"})
}

func TestTotalsAreNotCountedTwice(t *testing.T) {
	const rows, kx = "k,x\na,3\nb,4\n", `k=["a" "b"] x=[3 4]`
	checkValues(t, []loadCase{
		{rows + "TOTAL:,7\n", kx},
		{rows + "\nGrand total,7\nMean,3.5\nSource: us\n", kx},
		{rows + "-----\nSum,7\n", kx},
		{rows + ",7\n", kx},
		{rows + "c,NA\nMean,3.5\n", `k=["a" "b" "c"] x=[3 4 nan]`},
		{"year,x\n2020,3\n2021,4\nTotal,7\n", "year=[2020 2021] x=[3 4]"},
		{"year,x\n2020,3\n2021,4\n,7\n", "year=[2020 2021] x=[3 4]"},
		{"year,x\n2020,3\n2021,4\n,8\n", "year=[2020 2021 nan] x=[3 4 8]"},
		{rows + "**Grand Total**,7\n", kx},
		{rows + "c,7\n", `k=["a" "b" "c"] x=[3 4 7]`},
		{rows + "Total,5\nc,1\n", `k=["a" "b" "Total" "c"] x=[3 4 5 1]`},
		{rows + "All Saints,NA\n", `k=["a" "b" "All Saints"] x=[3 4 nan]`},
		{"k,j\na,b\nTotal,c\n", `k=["a" "Total"] j=["b" "c"]`},
	}...)
	const subtotals = rows + "Subtotal,7\nc,1\nd,1\nSubtotal,2\n"
	checkCases(t, Options{}, []loadCase{
		{rows + "Total,9\n", `k=["a" "b" "Total"] x=[3 4 9] | line 4 is called a total, but is not the sum of the rows above it, so it is kept; where= can leave it out`},
		{subtotals, `error: line 4: "Subtotal,7" is the total of other rows`},
		{"k,x\nTotal,7\na,3\nb,4\n", "error: give rows=3 to keep it"},
	}...)
	checkCases(t, Options{Options: keywords{Rows: new(3)}}, loadCase{rows + "Total,7\n", `k=["a" "b" "Total"] x=[3 4 7]`})
	checkCases(t, Options{Options: keywords{Where: "k != 'Subtotal'"}}, loadCase{subtotals + "e,5\n", `k=["a" "b" "c" "d" "e"] x=[3 4 1 1 5]`})
}

func TestLongIDsKeepEveryDigit(t *testing.T) {
	const long, round = "12345678901234567891", "12345678901234567000"
	checkValues(t, []loadCase{
		{"id\n1\n" + long + "\n", `id=["1" "` + long + `"]`},
		{"id\n" + round + "\n" + long + "\n", `id=["` + round + `" "` + long + `"]`},
		{"id\n" + strings.Repeat(round+"\n", 300) + long + "\n", "id=[" + strings.Repeat(`"`+round+`" `, 300) + `"` + long + `"]`},
		{"id,x\n9007199254740993,1\n,2\n", `id=["9007199254740993" ""] x=[1 2]`},
		{"x\n100000000000000000000\n1\n", "x=[1e+20 1]"},
		{`[{"id": 1}, {}, {"id": ` + long + `}, {"id": 2}]`, `id=["1" "" "` + long + `" "2"]`},
		{`{"id": ` + long + `, "x": [0.5, ` + long + `]}`, `id=["` + long + `"]() x=[0.5 1.2345678901234567e+19]`},
	}...)
}

func TestTextBeyondTheThousandthColumn(t *testing.T) {
	got := describe(strings.Repeat("x,", 1500)+"k\n"+strings.Repeat("1,", 1500)+"a\n"+strings.Repeat("2,", 1500)+"b\n", keywords{})
	if want := `x_1500=[1 2] k=["a" "b"]`; !strings.HasSuffix(got, want) {
		t.Errorf("got ...%s, want ...%s", got[max(0, len(got)-200):], want)
	}
}
