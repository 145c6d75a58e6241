package formats

import (
	"strings"
	"testing"
)

func aroundTheTable() []loadCase {
	const xy, above = "x=[1 3] y=[2 4]", " | left out "
	return []loadCase{
		{"Sample\tA1\nAverages\t4\n\nx\ty\n1\t2\n3\t4\n", xy + above + "lines 1 to 2 above the table"},
		{"Operator,Jim\nGain,4\nTime,10 ms\nAverages,2\nx,y\n1,2\n3,4\n", xy + above + "lines 1 to 4 above the table"},
		{"Operator,Jim\nx,y\n1,2\n3,4\n", xy + above + "line 1 above the table"},
		{"Readings, site 4, May\nt,V,x\n1,2,3\n", "t=[1] V=[2] x=[3]" + above + "line 1 above the table"},
		{"land,2018\n\n1,2\n3,4\n", "land=[1 3] 2018=[2 4]"},
		{"Gain,4,,\nRange,1,9,\nSite,Lab,,\n,,,\nx,y,,\n1,2,,\n3,4,,\n", xy + above + "lines 1 to 3 above the table"},
		{"gain = 4\nrate = 20\nmode = fast\nx,y\n1,2\n3,4\n", xy + above + "lines 1 to 3 above the table"},
		{"gain\t4\nrate\t20\nlamp\t1\nslit\t2\n\nx,y\n1,2\n3,4\n", xy + above + "lines 1 to 4 above the table"},
		{"Site,Lat,Lon\nOslo,59.9,10.7\nx,y\n1,2\n3,4\n", xy + above + "lines 1 to 2 above the table"},
		{"2048\n0.5\nx,y\n1,2\n3,4\n", xy + above + "lines 1 to 2 above the table"},
		{strings.Repeat("Setting: 4\n", 300) + "x y\n1 2\n3 4\n", xy + above + "lines 1 to 300 above the table"},
		{"Mode: fast\nScans: 4\n>>>>>Begin<<<<<\n1\t2\n3\t4\n>>>>>End<<<<<\n", "[1 2 3 4](2, 2)" + above + `lines 1 to 3 above the table, line 6 below the table (">>>>>End<<<<<")`},
		{"Points,3\nGain,4\nRate,9\n1.5\n2.5\n3\n", "[1.5 2.5 3]" + above + "lines 1 to 3 above the table"},
		{"Gain,4\nRate,9\n\nkind,mass\nwren,9\ntit,18\n", `kind=["wren" "tit"] mass=[9 18]` + above + "lines 1 to 2 above the table"},
		{"Gain,4\nRate,9\nday,mass\n2024-01-05,9\n2024-01-06,18\n", `day=["2024-01-05" "2024-01-06"] mass=[9 18]` + above + "lines 1 to 2 above the table"},
		{"Gain,4\n\nnm,400,500\n1,2,3\n4,5,6\n", "nm=[1 4] 400=[2 5] 500=[3 6]" + above + "line 1 above the table"},

		{"% Model: plate\n% Nodes: 2\n1 2\n% half way\n3 4\n% end\n", "[1 2 3 4](2, 2)" + above + "lines 1 to 2 above the table, rules and comments from line 4"},
		{"# made by a program\n@    title \"Energy\"\n@TYPE xy\n 1 2\n 3 4\n", "[1 2 3 4](2, 2)" + above + "lines 2 to 3 above the table"},
		{"x,y\n1,2\n#run2\n3,4\n", xy},
		{"% fat,salt\n1,2\n", "% fat=[1] salt=[2]"},
		{"%time,x\n1,2\n", "%time=[1] x=[2]"},
		{"who,n\n@ann,1\n% of all,2\n", `who=["@ann" "% of all"] n=[1 2]`},

		{"x    y\n---  ---\n1    2\n3    4\n", xy + above + "rules and comments from line 2"},
		{" x | y\n---+---\n 1 | 2\n 3 | 4\n(2 rows)\n", xy + above + `rules and comments from line 2, line 5 below the table ("(2 rows)")`},
		{"x,y\n1,2\n3,4\n\nSource: a survey, 2020\nChecksum,17\n", xy + above + `lines 5 to 6 below the table ("Source: a survey, 2020")`},
		{"x y\n1 2\n3 4\nElapsed 3 s\n", xy + above + `line 4 below the table ("Elapsed 3 s")`},
		{"k,y\na,2\nb,4\n\nSource: us,\n", `k=["a" "b"] y=[2 4]` + above + `line 5 below the table ("Source: us,")`},
		{"1\n2\nEND\n", "[1 2]" + above + `line 3 below the table ("END")`},

		{"x,y\ns,m/s\n1,2\n3,4\n", xy + above + "the units on line 2"},
		{"x,y\n-,-\n1,2\n3,4\n", xy + above + "the units on line 2"},
		{"x,y\n,kg\n1,2\n3,4\n", xy + above + "the units on line 2"},
		{"x y\n(s) (V)\n--- ---\n1 2\n3 4\n", xy + above + "the units on line 2, rules and comments from line 3"},
		{"x\nms\n1\n", "x=[1]" + above + "the units on line 2"},
		{"at,x,y\nUTC,,\n2024-01-05,1,2\n", `at=["2024-01-05"] x=[1] y=[2]` + above + "the units on line 2"},
		{"TOA5,logger\nat,n,volts\nTS,RN,Volts\n,,Avg\n2024-01-05,1,2\n", `at=["2024-01-05"] n=[1] volts=[2]` + above + "line 1 above the table, the units on line 3, the units on line 4"},

		{"\"x\" \"y\"\n\"1\" 1 2\n\"5\" 3 4\n", "c0=[1 5] " + xy + " | named the first column c0, as the header is one name short"},
		{"x\ty\nAda\t1\t2\nBo\t3\t4\n", `c0=["Ada" "Bo"] ` + xy + " | named the first column c0, as the header is one name short"},
		{"team 0 1 2\nred 5 3 9\nblue 4 4 1\n", `team=["red" "blue"] 0=[5 4] 1=[3 4] 2=[9 1]`},
		{"x,y,note\n1,2\n3,4\n", xy + ` note=[nan nan] | took the cells that rows lack, from "note" on, as empty`},
		{"x\ty\tnote\n1\t2\n3\t4\tlate\n5\t6\n", `x=[1 3 5] y=[2 4 6] note=["" "late" ""] | took the cells that rows lack, from "note" on, as empty`},
		{"k,x,\na,1,\nb,3,\n", `k=["a" "b"] x=[1 3]`},
		{"x,y\n" + strings.Repeat("1,\n", 1200) + "1,late\n", "x=[" + strings.Repeat("1 ", 1200) + `1] y=[` + strings.Repeat(`"" `, 1200) + `"late"]`},
		{"id,x\n11,1\nA/5,1\n12,1\nPC7,1\n13,1\nW8,1\n14,1\n", `id=["11" "A/5" "12" "PC7" "13" "W8" "14"] x=[1 1 1 1 1 1 1]`},
	}
}

func TestTheTableIsFoundAmongWhatSurroundsIt(t *testing.T) {
	checkCases(t, Options{}, aroundTheTable()...)
}

func TestFaultyRowsAreNeverLeftOut(t *testing.T) {
	checkCases(t, Options{}, []loadCase{
		{"x,y\n1,2\nbroken\n3,4\n5,6\n", "error: line 3, column 2: found 1 cells"},
		{"x,y\nbroken\n3,4\n5,6\n", "error: line 2, column 2: found 1 cells"},
		{"x,y\nabc,2,7\n3,4\n5,6\n", "error: line 2"},
		{"x,y\n1,2\n---\n3,4\n", "error: line 3"},
		{"x,y\n1,2\n3,4\n\n5\n", "error: line 5"},
		{"k,x\nwren,1\ntit,2\nwr\n", "error: line 4"},
		{"k,c,x\nwren,brown,1\ntit,blue,2\nowl,grey\n", "error: line 4"},
		{"1\n2 3\n4 5 6\n", "error: line 2"},
		{"x,y,note\n1,25,a\n3,4", "error: line 3"},
		{"1\n2\noops\n", `error: line 3, column 1: "oops"`},
		{"k,x\nwren,oops\ntit,2\nowl,3\n", `k=["wren" "tit" "owl"] x=unreadable`},
		{"k,x\ntit,2\nwren,oops\nowl,3\ncrow,4\n", `k=["tit" "wren" "owl" "crow"] x=unreadable`},
		{"k,x\ntit,2\nowl,3\nwren,oops\n", `k=["tit" "owl" "wren"] x=unreadable`},
		{"x,y\n1,2\n3,4\nabc,6\n", "x=unreadable y=[2 4 6]"},
		{"k,c,x\na,red,1\nb,blue,\n,,2\n", `k=["a" "b" ""] c=["red" "blue" ""] x=[1 nan 2]`},
		{"k,x\n@al,1\n@bo,oops\n@cy,2\n", `k=["@al" "@bo" "@cy"] x=unreadable`},
		{"k,x\nwren,NA\ntit,2\n", `k=["wren" "tit"] x=[nan 2]`},
	}...)
}

func TestASecondTableIsNamed(t *testing.T) {
	const two = "x,y\n1,2\n3,4\n\na,b,c\n5,6,7\n8,9,10\n11,12,13\n"
	checkCases(t, Options{}, []loadCase{
		{two, `error: line 5: a second table starts at "a,b,c"; give rows=2 to read the first, or skip=4 to read this one`},
		{"x,y\n1,2\n\na,b,c\n5,6,7\n", "error: line 4: a second table"},
		{"x,y\n1,2\nx,y\n3,4\n", "error: line 3: a second table"},
		{"kind,mass\nwren,9\ntit,18\n\nplace,count\nhill,2\nfen,3\n", "error: line 5: a second table"},
		{"x,y\n" + strings.Repeat("1,2\n", 1500) + "\nRun 2\nx,y\n3,4\n", "error: line 1504: a second table"},
		{"x\n1\n2\n\ny\n3\n", "error: line 5: a second table"},
	}...)
	checkCases(t, Options{Options: keywords{Rows: new(2)}}, loadCase{two, "x=[1 3] y=[2 4]"}, loadCase{"1;2\n3;4\n5\n\"", "[1 2 3 4](2, 2)"})
	checkCases(t, Options{Options: keywords{Skip: new(4), Rows: new(1)}}, loadCase{two, "a=[5] b=[6] c=[7]"})
}

func spelledNumbers() []loadCase {
	return []loadCase{
		{"p,s\n\"$1,200.50\",12%\n-$3,-7.5%\n($4.25),0\n", `p=[1200.5 -3 -4.25] s=[12 -7.5 0] | stripped $ from "p", % from "s"; read numbers such as (3.5) or 3.5- as negative`},
		{"p;m\n1.200,50 €;3,5 kg\n7,00 €;NA\n", `p=[1200.5 7] m=[3.5 nan] | stripped € from "p", kg from "m"`},
		{"k,p\na,$5\nb,7\nc,8\n", `k=["a" "b" "c"] p=[5 7 8] | stripped $ from "p"`},
		{"k,p\na,$5\nb,free\nc,ask\nd,ask\n", `k=["a" "b" "c" "d"] p=["$5" "free" "ask" "ask"]`},
		{"mass\n5 kg\n6.5 kg\n", `mass=[5 6.5] | stripped kg from "mass"`},
		{"price\n$1,200.50\n$3.25\n", `price=[1200.5 3.25] | stripped $ from "price"`},
		{"t,x\n20°C,1.5e3Hz\n21°C,2Hz\n", `t=[20 21] x=[1500 2] | stripped °C from "t", Hz from "x"`},
		{"m,x\n5 kg,1\n300 g,2\n2 kg,3\n", `m=["5 kg" "300 g" "2 kg"] x=[1 2 3]`},
		{"a,b,c,x\n3A,1 Jan,1st,1\n4A,2 Jan,21st,2\n", `a=["3A" "4A"] b=["1 Jan" "2 Jan"] c=["1st" "21st"] x=[1 2]`},
		{"s,x\n12%,1\n13%,1\n0.5,1\n14%,1\n15%,1\n", `s=unreadable x=[1 1 1 1 1]`},
		{"t,400 nm,10%\n1,2,3\n", "t=[1] 400 nm=[2] 10%=[3]"},
		{"(1),(2)\n3,4\n", "(1)=[3] (2)=[4]"},
		{"x\n(3.5)\n2\n1.5-\n", "x=[-3.5 2 -1.5] | read numbers such as (3.5) or 3.5- as negative"},
		{"id,x\n=\"007\",１２．５\n=\"\",－３\n", `id=[7 nan] x=[12.5 -3] | took the ="" off numbers, whose leading zeros text= keeps; read full-width digits`},
		{"1.5D+03 1d-2\n0.25-100 -.5+101\n", "[1500 0.01 2.5e-101 -5e+100](2, 2)"},
		{"r,x\n0-10,1\n10.5-100,2\n", `r=["0-10" "10.5-100"] x=[1 2]`},
		{"1,#DIV/0!\n#NAME?,Err:502\n", "[1 nan nan nan](2, 2) | read errors such as #DIV/0! as missing"},
	}
}

func TestNumbersAsPeopleSpellThem(t *testing.T) {
	checkCases(t, Options{}, spelledNumbers()...)
	const shares, note = "s,x\n12%,1\n7%,2\n", ` | stripped % from "s"`
	checkCases(t, Options{Options: keywords{Where: "s > 10"}}, loadCase{shares, "s=[12] x=[1]" + note})
	checkCases(t, Options{Options: keywords{Where: "s == '7%'"}}, loadCase{shares, "s=[7] x=[2]" + note})
	checkCases(t, Options{Options: keywords{Where: "s != 'none'"}}, loadCase{"s,x\nnone,1\nnone,2\n5,3\n", "s=[5] x=[3]"})
	checkCases(t, Options{Options: keywords{Text: []string{"s"}}}, loadCase{shares, `s=["12%" "7%"] x=[1 2]`},
		loadCase{"s\n007\n=\"010\"\n", `s=["007" "010"]`}, loadCase{"x\n1\n", `error: text: there is no column "s"; the columns are "x"`})
}
