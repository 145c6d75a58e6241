package formats

import "strings"

// octaveFile writes each | as a line end.
func octaveFile(variables string) string {
	return "# Created by Octave 10.3.0\n" + strings.ReplaceAll(variables, "|", "\n") + "\n\n\n"
}

func octaveFiles() []loadCase {
	const matrix, one = "# name: m|# type: matrix|# rows: 2|# columns: 2| 1 2| 3 NA", "# name: x|# type: scalar|1||"
	cases := []loadCase{
		{matrix + "|||# name: b|# type: global bool|1", "m=[1 2 3 nan](2, 2) b=[1]()bool"},
		{"# name: i|# type: int32 matrix|# ndims: 2| 2 2| 1| 3| 2| 4", "i=[1 3 2 4](2, 2)i64 fortran"},
		{"# name: z|# type: float complex matrix|# rows: 1|# columns: 2| (1,2) (-Inf,0)", "z=[1+2i -inf+0i]c64"},
		{"# name: r|# type: double_range|# base, limit, increment|0 0.3 0.1", "r=[0 0.1 0.2 0.3]"},
		{"# name: d|# type: diagonal matrix|# rows: 2|# columns: 2|5|6", "d=[5 0 0 6](2, 2)"},
		{"# name: s|# type: sparse matrix|# nnz: 1|# rows: 2|# columns: 2|1 2 5", "s={sparse(2, 2) [0]i64 [1]i64 [5]}"},
		{"# name: p|# type: permutation matrix|# size: 3|# orient: c|2|3|1", "p=[0 1 0 0 0 1 1 0 0](3, 3) fortran"},
		{"# name: t|# type: string|# elements: 1|# length: 11|a|# name: x", `t=["a\n# name: x"]()`},
		{"# name: q|# type: sq_string|# elements: 2|# length: 2|ab|# length: 2|c ", `q=["ab" "c"]`},
		{"# name: s|# type: scalar struct|# ndims: 2| 1 1|# length: 1|" + one + one, "s={x=[1]()} x=[1]()"},
		{"# name: s|# type: struct|# ndims: 2| 1 2|# length: 1|# name: p|# type: cell|# rows: 1|# columns: 2|" + one + one, "s={{p=[1]()} {p=[1]()}}"},
		{"# name: f|# type: function handle|@<anonymous>|@(y) y + x|# length: 1|" + one + matrix,
			`m=[1 2 3 nan](2, 2) | "f" is left out, as it is an object, a function or text in several dimensions`},
		{"# name: o|# type: class|# classname: thing", `error: "o" is of the type "class"`},
		{"# name: s|# type: sparse matrix|# nnz: 1|# rows: 2|# columns: 2|3 2 5", "error: line 7: the Octave file is damaged or truncated: an entry lies outside"},
		{strings.TrimSuffix(matrix, " NA"), "error: damaged or truncated"},
	}
	for i := range cases {
		cases[i].file = octaveFile(cases[i].file)
	}
	return append(cases, loadCase{"# name: x\r\n# type: scalar\r\n7\r\n", "x=[7]()"}, loadCase{"# name: run\n# type: dark\n1\n2\n", "[1 2]"})
}
