// Package builtin says what a built-in function is: a row (Builtin) of a Library, which gets its arguments as values,
// in a Call, and a narrow Context. It never sees a scope or the interpreter. The rows come from packages primitive, std and library.
package builtin

import (
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ops"
)

// MethodKind says what v.name(...) does. Unless the built-in is elementwise, it calls name(v, ...).
type MethodKind uint8

// The kinds of method.
const (
	NotMethod   MethodKind = iota
	Reads                  // gives the result
	Reduces                // gives the result; v.name(..., i, n) reads only that range
	InPlace                // stores the result in v
	Elementwise            // the four forms; see the method rule in package eval
)

// Builtin is one row of the library.
type Builtin struct {
	Name    string
	Aliases string // other spellings, with spaces between
	// Params is the parameter list as help shows it, with ", " between: "x" is required, "p = 2" has a
	// default, "axis?" or "axis = None" may be left out, those after "*" must be given by name, "sizes..." collects the
	// remaining arguments in Call.Rest, and "name=..." collects unknown keywords in Call.Extra.
	Params    string
	Group     string
	Help      string // one line
	Example   string // a program that runs as it stands
	Method    MethodKind
	Run       func(*Call) value.Value
	Op        *ops.Op  // of an elementwise row, which has a Run only if it must look at its operands first
	Pairwise  ops.Code // the operation that a call with just two arguments stands for
	Folds     ops.Code // what a call on one array reduces it by; see Context.InvokeDeferring
	Masks     bool     // it gets a first argument such as x[mask] as it is, not yet compacted
	Quotes    bool     // it shows its argument as written, so the interpreter runs it
	Draws     bool     // it gives a picture
	OnNumbers bool     // it takes a list of numbers as a vector
	Converts  bool     // it only changes the type of each element

	// IsFlat is set if its result does not change when its arguments change a little, so that it needs no derivative.
	IsFlat bool
	// TakesTraced is set if Run gets the values that are being differentiated as they are, and passes them on.
	TakesTraced bool
	// SeesVariables is set if it may read or assign those that are not its arguments.
	SeesVariables bool
	// IsFixed is set if it takes no argument, and gives the same at every call.
	IsFixed bool

	Primitive int      // its number among the primitives, from 1, by which its other forms are found; else 0
	Written   *Written // if it is a function of std, which has no Run
	// Extension is the function of std with the same name. It takes the calls that the row does not, such as round(x, 2).
	Extension *Builtin

	parsed *value.Signature
}

// Spellings lists the name and its aliases.
func (b *Builtin) Spellings() []string { return append([]string{b.Name}, strings.Fields(b.Aliases)...) }

// Signature is parsed on first use, to keep start-up short.
func (b *Builtin) Signature() *value.Signature {
	if b.parsed == nil {
		b.parsed = parseSignature(strings.TrimPrefix(b.Name, SparsePrefix), b.Params)
		if b.Written != nil && b.Written.Tag("none") != "" {
			b.parsed.Parameters[b.parsed.Index(b.Written.Tag("none"))].KeepsNone = true
		}
	}
	return b.parsed
}

// InGroup names the group of some rows.
func InGroup(group string, rows []Builtin) []Builtin {
	for i := range rows {
		rows[i].Group = group
	}
	return rows
}

// OnNumbers marks rows that have no use for a list of numbers, other than as a vector.
func OnNumbers(groups ...[]Builtin) []Builtin {
	rows := slices.Concat(groups...)
	for i := range rows {
		rows[i].OnNumbers = rows[i].Name != "copy"
	}
	return rows
}

// parseSignature reads the Params of a built-in.
func parseSignature(name, params string) *value.Signature {
	s := &value.Signature{Name: name, DropsNone: true}
	keywordsOnly := false
	for field := range strings.SplitSeq(params, ", ") {
		name, fallback, hasDefault := strings.Cut(field, " = ")
		switch {
		case field == "":
		case field == "*":
			keywordsOnly = true
		case strings.HasSuffix(field, "=..."):
			s.OpenKeywords = true
		case strings.HasSuffix(field, "..."):
			s.Variadic, keywordsOnly = true, true
		default:
			name, optional := strings.CutSuffix(name, "?")
			p := value.Parameter{Name: name, Optional: optional || hasDefault}
			if hasDefault && fallback != "None" {
				p.Fallback = parseDefault(fallback)
			}
			s.Parameters = append(s.Parameters, p)
			if !keywordsOnly {
				s.Positional++
			}
		}
	}
	return s
}

// parseDefault reads a number, a bool or a quoted string.
func parseDefault(written string) value.Value {
	if x, err := strconv.ParseFloat(written, 64); err == nil {
		return value.Number(x)
	}
	if b, err := strconv.ParseBool(written); err == nil {
		return value.Bool(b)
	}
	return value.Text(strings.Trim(written, `"`))
}

// WritesReceiver reports whether v.name(...), with so many arguments, stores its result in v. The built-in may be nil.
func (b *Builtin) WritesReceiver(arguments int) bool {
	return b != nil && b.Method >= InPlace && (arguments > 0 || b.Name != "copy")
}

// TakesReceiver reports whether a method that writes, with so many arguments, is v = name(v, ...).
func (b *Builtin) TakesReceiver(arguments int) bool {
	return b.Method == InPlace || arguments < len(b.Signature().Parameters) || (b.takesOptionByPosition() && arguments == 1)
}

// commands are the methods whose names say that they change their receiver.
const commands = `add sub mul div rem neg scale addscaled addproduct normalize conjmul threshtop threshbottom thresholdlt thresholdgt
	fill setval copy copyfromarray addat append sort reverse`

// LooksPure reports whether a method that writes is spelled like a function that, in NumPy or PyTorch, only gives a result.
func (l *Library) LooksPure(spelling string) bool {
	return !slices.Contains(strings.Fields(commands), fault.Fold(spelling))
}

// IsElementwise reports whether a call with that many arguments works on each element alone.
func (b *Builtin) IsElementwise(arguments int) bool {
	return (b.Op != nil && b.Run == nil) || b.Converts || (b.Pairwise != ops.None && arguments == 2) || b.TakesOnly(Reals) || b.TakesOnly(Each)
}

// GivesNumbers reports whether no result of it can be a function, or a table that has one. It may miss some.
func (b *Builtin) GivesNumbers() bool {
	if b.Written != nil && slices.ContainsFunc(b.Requirements(), func(r Requirement) bool { return r.Kind == Population }) {
		return false // it may pick an item of a list
	}
	return b.Name != "copy" && (b.Op != nil || b.Name == "list" || slices.Contains([]string{
		"Linear algebra", "Types", "Special functions", "Reductions", "Statistics", "Grouping",
		"Making", "Random", "Structure", "Text, dates", "Algorithms", "Signals", "Filters",
	}, b.Group))
}

// AreOptions reports whether a method's arguments are options, as in v.round(2), and not sources or a range.
func (b *Builtin) AreOptions(args []value.Value) bool {
	return b.takesOptionByPosition() && len(args) == 1 && args[0].IsScalar()
}

func (b *Builtin) takesOptionByPosition() bool {
	return b.Op != nil && b.Extension != nil && b.Extension.Signature().Positional > len(b.Op.Params)
}

// Taking gives the built-in that runs a call with so many arguments, of which the first has some rank.
// For an elementwise row that may be its extension.
func (b *Builtin) Taking(arguments, rank int) *Builtin {
	if b.Extension != nil && b.Op != nil && (arguments > len(b.Op.Params) || (b.Op.Code() == ops.Inv && rank > 1)) {
		return b.Extension
	}
	return b
}

// IsPrivate reports whether only the functions of std can call it.
func (b *Builtin) IsPrivate() bool { return isPrivate(b.Name) }

func isPrivate(name string) bool { return name[0] == '_' }

// The built-ins that make derivatives. Package autodiff runs the functions that they give.
const (
	Grad         = "grad"
	ValueAndGrad = "value_and_grad"
	Jacobian     = "jacobian"
)

// Properties lists what may follow an array and a dot, with no parentheses.
func Properties() []string { return []string{"T", "dtype", "imag", "ndim", "real", "shape", "size"} }

// PropertyFunction names the built-in that gives a property. There is none for size and ndim, as MATLAB's size is our shape.
func PropertyFunction(property string) string {
	switch property {
	case "T":
		return "transpose"
	case "size", "ndim":
		return ""
	}
	return property
}
