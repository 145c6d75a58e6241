package formats

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"
)

func utf16File(text string, bigEndian bool) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		if bigEndian {
			unit = unit<<8 | unit>>8
		}
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

func gzipped(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(text))
	writer.Close()
	return packed.String()
}

// spellings are one made-up table as different programs and people save it.
func spellings() map[string]string {
	const clean = "t,y\n1,1234.5\n2,-0.25\n"
	return map[string]string{
		"clean":               clean,
		"semicolons":          "t;y\n1;1234.5\n2;-0.25\n",
		"tabs":                "t\ty\n1\t1234.5\n2\t-0.25\n",
		"bars":                "t|y\n1|1234.5\n2|-0.25\n",
		"aligned":             "  t       y\n  1  1234.5\n  2 \t -0.25  \n",
		"decimal commas":      "t;y\n1;1234,5\n2;-0,25\n",
		"commas and spaces":   "t y\n1 1234,5\n2 -0,25\n",
		"quoted decimals":     "t,y\n1,\"1234,5\"\n2,\"-0,25\"\n",
		"quoted thousands":    "t,y\n1,\"1,234.5\"\n2,-0.25\n",
		"thousands points":    "t;y\n1;1.234,5\n2;-0,25\n",
		"thousands spaces":    "t;y\n1;1\u202f234,5\n2;\u22120,25\n",
		"thousands in cp1252": "t;y\n1;1\xa0234,5\n2;-0,25\n",
		"apostrophes":         "t;y\n1;1'234.5\n2;-.25\n",
		"exponents":           "t,y\n1e0,1.2345E+03\n+2.,-2.5D-01\n",
		"byte order mark":     "\ufeff" + clean,
		"utf-16":              utf16File("\ufeff"+strings.ReplaceAll(clean, "\n", "\r\n"), false),
		"utf-16 big-endian":   utf16File("\ufeff"+clean, true),
		"crlf":                strings.ReplaceAll(clean, "\n", "\r\n"),
		"cr":                  strings.ReplaceAll(clean, "\n", "\r"),
		"no last line end":    strings.TrimSpace(clean),
		"title":               "Readings of 3 May\n" + clean,
		"title with commas":   "Readings, site 4, May\n" + clean,
		"title set apart":     "Readings, May\n\n" + clean,
		"padded title":        "Readings,\n,\n" + clean,
		"group names":         "Time,\n" + clean,
		"excel sep line":      "sep=,\n" + clean,
		"comments":            "# made up, \"for a test\n#units: s, m\nt,y\n1,1234.5\n# a gap\n2,-0.25\n#end\n",
		"empty rows":          "\n\nt,y\n\n1,1234.5\n  \n2,-0.25\n,\n\n",
		"spaces around cells": "t , y \n 1 , 1234.5\n2,\t-0.25 \n",
		"all quoted":          "\"t\", \"y\"\n\"1\" ,\"1234.5\"\n\"2\",\"-0.25\"\n",
		"trailing separators": "t,y,\n1,1234.5,\n2,-0.25,\n",
		"trailing in rows":    "t,y\n1,1234.5,\n2,-0.25,\n",
		"gzip":                gzipped(clean),
	}
}

func TestSpellingsGiveTheSameNumbers(t *testing.T) {
	for name, data := range spellings() {
		got, _, _ := strings.Cut(describe(data, keywords{}), " stdin: left out line")
		if want := "t=[1 2] y=[1234.5 -0.25]"; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestText(t *testing.T) {
	const birds = "kind,year,body mass\nwren,2007,9.5\n\"tit, blue\",2008,11\nwren,2009,NA\n"
	for _, c := range []struct {
		data    string
		options keywords
		want    string
	}{
		{data: "", want: "[] stdin: there are no rows"},
		{data: "Report\n\"\"\nx\n1\n", want: "x=[1] stdin: left out line 1 above the table"},
		{data: "sep=,\nx\n1\n", want: "x=[1]"},
		{data: "7", want: "[7]"},
		{data: "1\n2\n\n3\n\n4\n", want: "[1 2 3 4] stdin: empty rows are left out, the first on line 3; write NA where a value is missing"},
		{data: "x,y\n,\n1,2\n", want: "x=[1] y=[2] stdin: empty rows are left out, the first on line 2; write NA where a value is missing"},
		{data: "\n1\n\"\"\n3\n\n\n", want: "[1 nan 3]"},
		{data: "1,2,3\n", want: "[1 2 3]"},
		{data: "1,2\n3,4\n", want: "[1 2 3 4](2, 2)"},
		{data: "1,5;2,5\n3;4\n", want: "[1.5 2.5 3 4](2, 2)"},
		{data: "1,5 2,5\n3,5 4,5\n", want: "[1.5 2.5 3.5 4.5](2, 2)"},
		{data: "1, 2\n3, 4\n", want: "[1 2 3 4](2, 2)"},
		{data: "1.234\n2.345\n", want: "[1.234 2.345]"},
		{data: "Run 5 of May\n1 2\n3 4\n", want: "[1 2 3 4](2, 2) stdin: left out line 1 above the table"},
		{data: "a,b\n", want: "a=[] b=[]"},
		{data: "Body mass\n1\n2\n", want: "Body mass=[1 2]"},
		{data: "Mass, kg\n1.5\n2\n", want: "Mass, kg=[1.5 2]"},
		{data: "a,b\n1,\nNA,n/a\nnull,NaN\n#N/A,-inf\n", want: "a=[1 nan nan nan] b=[nan nan nan -inf]"},
		{data: "a\tb\tc\n1\t\t3\n\t5\t\n", want: "a=[1 nan] b=[nan 5] c=[3 nan]"},
		{data: "a,a,,a\n1,2,3,4\n", want: "a=[1] a_2=[2] c2=[3] a_3=[4]"},
		{data: "nm,400,500\n1,2,3\n", want: "nm=[1] 400=[2] 500=[3]"},
		{data: "land,2019,2020\nPeru,1,2\nChad,3,4\n", want: `land=["Peru" "Chad"] 2019=[1 3] 2020=[2 4]`},
		{data: ",0,1\n0,5,6\n", want: "c0=[0] 0=[5] 1=[6]"},
		{data: "2024-01-05 10:00,1\n2024-01-06 11:00,2\n", want: `c0=["2024-01-05 10:00" "2024-01-06 11:00"] c1=[1 2]`},
		{data: "when,x\n2024-01-05 10:00,1\n", want: `when=["2024-01-05 10:00"] x=[1]`},
		{data: "n,x\n\"a\n\"\"b\"\"\",1\n5\" disk,2\n#f00,3\n", want: `n=["a\n\"b\"" "5\" disk" "#f00"] x=[1 2 3]`},
		{data: "n,x\na;b,1\nc;d,2\n", want: `n=["a;b" "c;d"] x=[1 2]`},
		{data: "a,b\nx,y\n", want: `a=["x"] b=["y"]`},
		{data: "Temp \xb0C,x\n1,2\n", want: "Temp °C=[1] x=[2]"},
		{data: "a,b\n\"1,234\",0.5\n", want: "a=[1234] b=[0.5]"},
		{data: "a;b\n1,234;0,5\n", want: "a=[1.234] b=[0.5]"},
		{data: "id\n1\n9007199254740993\n", want: "id=[1 9007199254740993]i64"},
		{data: "id\n9007199254740993\n0.5\n", want: "id=[9.007199254740992e+15 0.5] " +
			`stdin: in "id", whole numbers above 2^53 are rounded, as they stand among cells that are missing or not whole`},
		{data: "1\n(2-3e-2j)\n", want: "[1+0i 2-0.03i]c128"},
		{data: "k,x\na,1\nb,2\nTotal,3\n", want: `k=["a" "b"] x=[1 2] stdin: left out line 4 below the table ("Total,3")`},
		{data: "a,b,c\n0x10,1_0,1e999\n", want: `a=["0x10"] b=["1_0"] c=["1e999"]`},

		{"1,234\n", keywords{Separator: ","}, "[1 234]"},
		{"1,234\n", keywords{Decimal: ","}, "[1.234]"},
		{"1,234\n", keywords{Decimal: "."}, "[1234]"},
		{"x\n1,5\n2\n", keywords{Decimal: ","}, "x=[1.5 2]"},
		{"1,2\n3,4\n", keywords{Header: new(true)}, "1=[3] 2=[4]"},
		{"a,1\nb,2\n", keywords{Header: new(false)}, `c0=["a" "b"] c1=[1 2]`},
		{"a,b\nm,s\n1,2\n", keywords{Skip: new(2)}, "[1 2]"},
		{"a,b\n***,-999.0\n1,2\n", keywords{MissingMarks: []string{"***"}, MissingNumbers: []float64{-999}}, "a=[nan 1] b=[nan 2]"},
		{"\xc6\n1\n", keywords{Encoding: "windows-1251"}, "Ж=[1]"},
		{birds, keywords{Where: "kind == 'wren' && year >= 2008"}, `kind=["wren"] year=[2009] body mass=[nan]`},
		{birds, keywords{Where: "kind contains ',' or year % 2007 == 0"}, `kind=["wren" "tit, blue"] year=[2007 2008] body mass=[9.5 11]`},
		{birds, keywords{Where: "year in [2008, 2009] and !isnan($env['body mass'])"}, `kind=["tit, blue"] year=[2008] body mass=[11]`},
		{birds, keywords{Where: "kind == 'a//b`'"}, "kind=[] year=[] body mass=[]"},
		{"date,count\n2024-01-05,1\n2024-03-01,2\n", keywords{Where: "date > '2024-02' && count > 0"}, `date=["2024-03-01"] count=[2]`},
		{"a,b\n" + strings.Repeat("x,1\n", 300) + "é,2\n", keywords{Where: "a == 'é'"}, `a=["é"] b=[2]`},
		{"a,b\n" + strings.Repeat("x,1\n", 300) + "\xe9,2\n", keywords{Where: "a == 'é'"}, `a=["é"] b=[2]`},
		{"1,2\n3,4\n", keywords{Where: "c0 > 1"}, "[3 4](1, 2)"},
	} {
		if got := describe(c.data, c.options); got != c.want {
			t.Errorf("%q: got %s, want %s", c.data, got, c.want)
		}
	}
}

func TestWhereIsExactOnLargeIntegers(t *testing.T) {
	const data = "id,row\n7,0\n9007199254740992,1\n9007199254740993,2\n1700000000000000001,3\n1700000000000000002,4\n-1700000000000000001,5\n"
	for where, want := range map[string]string{
		"id == 9007199254740993":                         "[2]",
		"id == 9007199254740992":                         "[1]",
		"id > 1700000000000000001":                       "[4]",
		"id in [7, 1700000000000000001]":                 "[0 3]",
		"id in 1700000000000000002..1700000000000000009": "[4]",
		"id - 1700000000000000000 == 2":                  "[4]",
		"abs(id) == 1700000000000000001":                 "[3 5]",
		"id % 2 == 0":                                    "[1 4]",
		"id % 10 == 9":                                   "[5]",
		"id % 1700000000000000001 == 1":                  "[4]",
		"id % 2.5 == 2 && row == 0":                      "[0]",
		"isnan(id % 0) && id / 1e18 > 1":                 "[3 4]",
		"(id % 10) * 4000000000000000000 > 3e19":         "[5]",
	} {
		if got := describe(data, keywords{Where: where}); !strings.HasSuffix(got, "row="+want) {
			t.Errorf("%s: got %s, want the rows %s", where, got, want)
		}
	}
}

func TestTextErrors(t *testing.T) {
	for _, c := range []struct {
		data    string
		options keywords
		want    string
	}{
		{data: "1,234\n", want: `line 1, column 1: "1,234" is ambiguous; give sep=","`},
		{data: "x\n1,5\n2,5\n", want: `line 2, column 1: "1,5" is ambiguous`},
		{data: "a,b\n1,\"1,234\"\n", want: `line 2, column 2 (b): "1,234" is ambiguous; give decimal=`},
		{data: "a;b\n1;1.234\n", want: `line 2, column 2 (b): "1.234" is ambiguous; give decimal=`},
		{data: "1,2\n3,4\n5,x\n", want: `line 3, column 2: "x" is not a number; mend it or, if it marks a missing value, give missing="x"`},
		{data: "a,b\n1,2\n3\n", want: `line 3, column 2: found 1 cells in "3", want 2 as on line 1`},
		{data: "a,b\n1,2\n3,4,5\n6,7\n", want: `line 3, column 3: found 3 cells`},
		{data: "1.5,2\n3,4,5\n6,7,8\n", want: `line 2, column 3: found 3 cells`},
		{data: "a,b\n1,2,3\n4,5,6\n", want: `line 2, column 3: found 3 cells`},
		{data: "about 1.5,7\n2,8\n", want: `line 1, column 1: "about 1.5" is not a number but stands beside some`},
		{data: "1,?\n2,8\n", want: `line 1, column 2: "?" is not a number`},
		{data: "a,1\nb,2\n", want: `give header=true or header=false`},
		{data: "n,x\nz,0\n\"a,1\nb,2\n", want: `line 3: a quote opens`},
		{data: "n,x\nz,0\n\"a,1\n\"b,2\n", want: `line 3: a quote opens`},
		{data: utf16File("a,b\n1,2\n", false), want: `encoding="utf-16le"`},
		{"1\n", keywords{Encoding: "klingon"}, `unknown encoding "klingon"`},
		{"1\n", keywords{Separator: "::"}, `sep must be one character`},
		{"1\n", keywords{Decimal: ";"}, `decimal must be`},
		{"a,b\n1,2\n", keywords{Where: "z > 1"}, `no column "z"; the columns are "a", "b"`},
		{"a,b\n1,2\n", keywords{Where: "$env['z'] > 1"}, `no column "z"`},
		{"a,b\n1,2\n", keywords{Where: "a + 1"}, `expected bool`},
		{"a,b\n1,2\n", keywords{Where: "a == '1'"}, `mismatched types`},
		{"a,b\n1,2\n", keywords{Where: "a > 1 // 2"}, `floor(a / b)`},
		{"a,b\n1,2\n", keywords{Where: "`a` == 'x'"}, `backticks`},
		{"a,b\n1,2\n?,3\n", keywords{Where: "a > 0"}, `line 3, column 1 (a): "?" is not a number`},
	} {
		if got := describe(c.data, c.options); !strings.HasPrefix(got, "error: stdin: ") || !strings.Contains(got, c.want) {
			t.Errorf("%.40q: got %.300s, want an error with %s", c.data, got, c.want)
		}
	}
}

func TestTextColumnKeepsItsFirstBadCell(t *testing.T) {
	data := "Title\r\na,b\r\n\"x\r\ny\",2\r\nz,3\r\nz,oops\r\nz,worse\r\nz,4\r\n"
	contents, err := Load(t.Context(), Standard, Options{Stdin: strings.NewReader(data)})
	if err != nil {
		t.Fatal(err)
	}
	want := `stdin: line 6, column 2 (b): "oops" is not a number; mend it or, if it marks a missing value, give missing="oops"; text="b" keeps the column as text`
	if got := fmt.Sprint(contents.Parts[1].NotNumbers); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTextLongerThanTheSample(t *testing.T) {
	const count = 1 << 20 / 3 // more than is studied
	sevens := "[" + strings.Repeat("7.5 ", count-1) + "7.5]"
	for name, c := range map[string]struct{ data, want string }{
		"one line":           {strings.Repeat("7.5,", count) + "\n", sevens},
		"one line of spaces": {"A title\n" + strings.Repeat("7.5 ", count), sevens},
		"one column":         {strings.Repeat("7.5\r\n", count), sevens},
		"late decimal comma": {strings.Repeat("7;7\n", count) + "7;7,5\n", fmt.Sprintf("[%s7 7.5](%d, 2)", strings.Repeat("7 7 ", count), count+1)},
	} {
		if got := describe(c.data, keywords{}); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %.200s", name, got)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, data := range spellings() {
		f.Add(data, "")
	}
	f.Add("k,x\n\"a\nb\",1+2i\nc,9007199254740993\n", "k == 'c'")
	for _, c := range append(aroundTheTable(), spelledNumbers()...) {
		f.Add(c.file, "")
	}
	f.Add("1 2\n3 4\n", "c0 % 2 == 1")
	f.Fuzz(func(t *testing.T, data, where string) {
		checkContents(t, data, keywords{Where: where})
	})
}

func BenchmarkText(b *testing.B) {
	for name, row := range map[string]string{
		"short": "12.25,-3.125,1200,0.75\n",
		"long":  "0.8414709848078965,-1.2345678901234567,3.141592653589793e-05,0.1411200080598672\n",
	} {
		b.Run(name, func(b *testing.B) {
			data := "a,b,c,d\n" + strings.Repeat(row, 20<<20/len(row))
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if _, err := Load(b.Context(), Standard, Options{Stdin: strings.NewReader(data)}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
