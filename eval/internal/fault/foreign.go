package fault

import (
	_ "embed" // for the names
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/lang/respell"
)

// foreignNames says what to write for the names of other languages. Its first lines give its form.
//
//go:embed foreign.txt
var foreignNames string

// The usual names of Python modules whose functions are built in here. The first have elementwise functions.
const (
	arrayModules = "np numpy scipy sp special math cmath torch jnp jax cp cupy xp tf linalg"
	modules      = arrayModules + " signal plt pyplot matplotlib ax sns pd pandas random rng statistics stats optimize integrate time os sys copy itertools functools collections Math"
)

// IsArrayModule reports whether name.exp(x) is probably meant as Python, and not to make a variable of that name.
func IsArrayModule(name string) bool { return slices.Contains(strings.Fields(arrayModules), name) }

// foreignRow is one line of the table.
type foreignRow struct {
	parameters string // with commas between, or ""
	ours       string
}

// foreignRows gives the rows for the first of some keys that has any.
func foreignRows(keys ...string) (rows []foreignRow) {
	for _, key := range keys {
		for line := range strings.Lines(foreignNames) {
			if names, ours, isRow := strings.Cut(line, "\t"); isRow && strings.Contains(names, key) && slices.Contains(strings.Fields(names), key) {
				_, parameters, _ := strings.Cut(names, " (")
				rows = append(rows, foreignRow{strings.TrimSuffix(parameters, ")"), strings.TrimSpace(ours)})
			}
		}
		if rows != nil {
			break
		}
	}
	return rows
}

// foreignHint gives the end of a message, which starts with "; ", or "" if the table has none of the keys.
func foreignHint(keys ...string) string {
	switch rows := foreignRows(keys...); {
	case rows == nil:
		return ""
	case rows[0].ours == "-":
		return lacking
	case strings.HasPrefix(rows[0].ours, "- "):
		return ";" + rows[0].ours[1:]
	default:
		return "; here, write " + strings.TrimPrefix(rows[0].ours, "= ")
	}
}

const lacking = "; nothing of the kind is built in, and help() lists what is"

// unsure words a hint for text that may as well be a plain mistake.
func unsure(hint string) string {
	return strings.Replace(hint, "; here, write", "; if that is from another language, write", 1)
}

// NameHint explains a name of another language that is not called, and so may as well be a variable that was never set.
// That of a function is explained only where it is an argument.
func NameHint(name string, isArgument bool) string {
	words, _, _ := strings.Cut(foreignNames, "\nSizes and types.")
	if !isArgument && !slices.Contains(strings.Fields(words), name) {
		return ""
	}
	return unsure(strings.TrimSuffix(foreignHint(name), lacking))
}

// CallHint explains a function of another language.
func CallHint(name string) string { return foreignHint(name+"(", name) }

// MemberHint explains what follows a dot.
func MemberHint(name string) string {
	if rows := foreignRows("."+name, name); rows != nil && strings.HasPrefix(rows[0].ours, "= ") {
		return foreignHint("."+name, name) + "(x)"
	}
	return foreignHint("."+name, name)
}

// ArgumentHint explains an argument of a kind that only another language's function of that name takes.
func ArgumentHint(function, parameter string) string {
	return unsure(foreignHint(function + ":" + parameter))
}

// TableHint explains what pandas has after a dot, which here would be a column.
func TableHint(name string) string {
	switch name {
	case "shape", "size", "index":
		return "; len(t) counts its rows, and names(t) lists its columns"
	}
	return foreignHint("." + name)
}

// KeywordHint explains a parameter that a built-in lacks.
func KeywordHint(function, name string) string {
	return strings.ReplaceAll(foreignHint(function+"."+name+"=", function+".=", name+"="), "NAME", function)
}

// CountHint explains a call of a built-in with as many arguments as another language's function of that name takes.
func CountHint(function string, given int) string {
	return strings.ReplaceAll(foreignHint(function+"/"+strconv.Itoa(given), function+"/"), "NAME", function)
}

// Spellings is respell.Names.Foreign.
func Spellings(name string) (spellings []respell.Spelling) {
	for _, row := range foreignRows(name+"(", name, strings.TrimPrefix(name, ".")) {
		code, remark, _ := strings.Cut(row.ours, "  # ")
		ours, isSame := strings.CutPrefix(code, "= ")
		switch {
		case isSame && slices.Contains(strings.Fields("true false None nan inf pi bool i64 f32 f64 c64 c128"), ours):
			spellings = append(spellings, respell.Spelling{Code: ours})
			fallthrough
		case isSame:
			spellings = append(spellings, respell.Spelling{Parameters: []string{"..."}, Code: ours + "(...)", Remark: remark})
		case row.parameters != "":
			spellings = append(spellings, respell.Spelling{Parameters: strings.Split(row.parameters, ","), Code: code, Remark: remark})
		}
	}
	return spellings
}

// DottedHint explains first.member or first.part.member, if that is a name of R or starts with a Python module, and else gives "".
// known says whether the member's name means something here.
func DottedHint(first, member string, known bool) string {
	switch hint := foreignHint(first + "." + member); {
	case member == "" || hint != "":
		return hint
	case !slices.Contains(strings.Fields(modules), first):
		return ""
	case first == "rng" && member != "randint" && foreignHint("random."+member) != "":
		return foreignHint("random." + member)
	case known:
		return "; with no module before it, write " + member
	}
	if hint := foreignHint(member+"(", member, "."+member); hint != "" {
		return hint
	}
	return "; functions need no module, but none is called " + member + ", and help() lists them"
}
