package formats

import (
	"strings"
	"testing"
)

// marketFile has "|" between its lines.
func marketFile(text string) string {
	return "%%MatrixMarket matrix " + strings.ReplaceAll(text, "|", "\n") + "\n"
}

func TestMatrixMarket(t *testing.T) {
	const plain = "sparse(2, 3) [0 1]i64 [2 0]i64 [150 -2]"
	clean := marketFile("coordinate real general|% a comment|2 3 2|1 3 150|2 1 -2")
	checkCases(t, Options{},
		loadCase{clean, plain},
		loadCase{"\ufeff" + strings.ReplaceAll(strings.ToUpper(clean), "\n", " \r\n\r\n"), plain},
		loadCase{"\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00", plain},
		loadCase{"%MatrixMarket matrix coordinate real general\n% caf\xe9\n  2\t3 2\n1 3 1.5D+02\n% late\n+2 1 -.2e1", plain},
		loadCase{marketFile("coordinate pattern symmetric|2 2 2|1 1|2 1"), "sparse(2, 2) [0 1 0]i64 [0 0 1]i64 [1 1 1]"},
		loadCase{marketFile("coordinate integer skew-symmetric|2 2 1|1 2 9007199254740993"), "sparse(2, 2) [0 1]i64 [1 0]i64 [9007199254740993 -9007199254740993]i64"},
		loadCase{marketFile("coordinate complex hermitian|2 2 1|2 1 1 2"), "sparse(2, 2) [1 0]i64 [0 1]i64 [1+2i 1-2i]c128"},
		loadCase{marketFile("coordinate real general|0 5 0"), "sparse(0, 5) []i64 []i64 []"},
		loadCase{marketFile("array real general|2 3|1|2|3|4|5|6"), "[1 3 5 2 4 6](2, 3)"},
		loadCase{marketFile("array real symmetric|2 2|1|2|3"), "[1 2 2 3](2, 2)"},
		loadCase{marketFile("array integer skew-symmetric|3 3|1|2|3"), "[0 -1 -2 1 0 -3 2 3 0](3, 3)i64"},
	)
}

func TestADamagedMatrixMarketFileIsRefusedWithItsLine(t *testing.T) {
	for file, want := range map[string]string{
		"coordinate real":                                      `1: want a banner`,
		"coordinate float general|1 1 0":                       `1: want real or double or integer or complex or pattern, found "float"`,
		"array pattern general|1 1":                            "1: an array cannot be a pattern",
		"coordinate real general|%":                            "2: want the numbers of rows, columns and entries",
		"coordinate real general|2 -2 0":                       `2: "-2" is not a size`,
		"coordinate real symmetric|2 3 0":                      "2: a symmetric matrix must be square",
		"coordinate real general|2 2 99999999999":              "2: it needs at least",
		"array real general|99999 99999":                       "2: it needs at least",
		"coordinate real general|2 2 2|1 1 1":                  "3: the file is truncated: it ends after 1 of its 2 entries",
		"coordinate real general|2 2 1|1 1 1||2 2 1":           "5: there are more entries than the 1",
		"coordinate real general|2 2 1|1 1":                    `3: want 3 numbers for an entry, found "1 1"`,
		"coordinate real general|2 2 1|0 1 1":                  `3: want a row from 1 to 2, found "0"`,
		"coordinate real general|2 2 1|1 3 1":                  `3: want a column from 1 to 2, found "3"`,
		"coordinate real general|2 2 1|1 1 1,5":                `3: want a number that fits in f64, found "1,5"`,
		"coordinate real general|2 2 1|1 1 1e999":              "3: want a number that fits in f64",
		"coordinate integer general|2 2 1|1 1 1.5":             "3: want an integer",
		"coordinate real symmetric|2 2 2|2 1 1|1 2 1":          "4: a symmetric matrix lists one triangle",
		"coordinate real skew-symmetric|2 2 1|1 1 1":           "3: a skew-symmetric matrix cannot have this on its diagonal",
		"coordinate complex hermitian|1 1 1|1 1 1 1":           "3: a hermitian matrix cannot have this on its diagonal",
		"array real general|1 1|" + strings.Repeat("1", 1<<21): "3: it is too long",
	} {
		line, problem, _ := strings.Cut(want, ":")
		checkCases(t, Options{Options: keywords{Limit: 1 << 30}}, loadCase{marketFile(file), "error: line " + line + " of the Matrix Market file:" + problem})
	}
}
