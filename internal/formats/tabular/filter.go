package tabular

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/clrepl/clrepl/internal/formats/data"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"
)

// listedColumns is how many names an error lists.
const listedColumns = 40

// stringPattern matches a string in a condition.
const stringPattern = `"(\\.|[^"\\])*"|'(\\.|[^'\\])*'`

// filter is a compiled where= condition.
type filter struct {
	program *vm.Program
	machine vm.VM
	names   []string
	isText  []bool         // by column
	uses    []bool         // by column
	row     map[string]any // expr's environment: a float64, an int or a string for each column
	unknown string         // a name given to $env that is no column's
	summary string         // a function that is called as if it saw a whole column
}

func newFilter(source string, names []string, columns []column) (*filter, error) {
	if err := checkDialect(source); err != nil {
		return nil, err
	}
	// A column such as 12%, or one that is empty so far, is numbers, unless the condition compares it with text.
	f, err := compileFilter(source, names, func(i int) bool { return columns[i].isText })
	if err != nil {
		f, _ = compileFilter(source, names, func(i int) bool { return !columns[i].hasNumbers || columns[i].unit != unit{} })
		if f == nil {
			return nil, err
		}
	}
	return f, nil
}

func compileFilter(source string, names []string, isText func(column int) bool) (*filter, error) {
	f := &filter{names: names, isText: make([]bool, len(names)), uses: make([]bool, len(names)), row: map[string]any{}}
	for i, name := range names {
		f.row[name], f.isText[i] = 0.0, isText(i)
		if f.isText[i] {
			f.row[name] = ""
		}
	}
	var err error
	f.program, err = expr.Compile(source, expr.Env(f.row), expr.AsBool(), expr.Patch(f),
		// Integers come first, or expr would round a whole literal to fit a float parameter.
		expr.Function(modFunction, floorMod, new(func(int, int) float64), new(func(int, float64) float64),
			new(func(float64, int) float64), new(func(float64, float64) float64)),
		expr.Function("isnan", isNaN, new(func(float64) bool)))
	switch {
	case f.summary != "":
		return nil, fmt.Errorf("the condition sees one row at a time, so it has no %s of a column; load the table as t, and write t[%s]", f.summary, f.asMask(source))
	case f.unknown != "":
		return nil, unknownColumn(f.unknown, names)
	case err == nil:
		return f, nil
	}
	message := exprMessage(err)
	if name, found := strings.CutPrefix(message, "unknown name "); found {
		return nil, unknownColumn(name, names)
	}
	return nil, fmt.Errorf("%s in %s; want a condition such as \"x > 0 && kind == 'a'\"", message, data.Quote(source))
}

// checkDialect refuses what expr would quietly take in a sense that the user does not mean.
func checkDialect(source string) error {
	code := regexp.MustCompile(stringPattern).ReplaceAllString(source, `""`)
	switch {
	case strings.Contains(code, "//"):
		return errors.New("// is not an operator; write floor(a / b)")
	case strings.Contains(code, "`"):
		return errors.New("backticks do not name a column; write $env['a name']")
	}
	return nil
}

func exprMessage(err error) string {
	if positioned := (*file.Error)(nil); errors.As(err, &positioned) {
		return positioned.Message
	}
	return err.Error()
}

func unknownColumn(name string, names []string) error {
	return fmt.Errorf("there is no column %s; the columns are %s", data.Quote(name), quoteAll(names))
}

func quoteAll(names []string) string {
	var listed []string
	for _, name := range names[:min(len(names), listedColumns)] {
		listed = append(listed, data.Quote(name))
	}
	if len(names) > listedColumns {
		listed = append(listed, "...")
	}
	return strings.Join(listed, ", ")
}

// modFunction stands in for %, which expr has only for integers. No column can hide the name.
const modFunction = " %"

// Visit notes the columns that the condition uses, and replaces its % operators.
func (f *filter) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		f.use(n.Value)
	case *ast.MemberNode:
		if owner, ok := n.Node.(*ast.IdentifierNode); ok && owner.Value == "$env" {
			if name, ok := n.Property.(*ast.StringNode); !ok {
				f.unknown = n.Property.String()
			} else if !f.use(name.Value) {
				f.unknown = name.Value
			}
		}
	case *ast.BuiltinNode:
		f.checkSummary(n.Name, n.Arguments)
	case *ast.CallNode:
		if callee, ok := n.Callee.(*ast.IdentifierNode); ok {
			f.checkSummary(callee.Value, n.Arguments)
		}
	case *ast.BinaryNode:
		if n.Operator == "%" {
			ast.Patch(node, &ast.CallNode{Callee: &ast.IdentifierNode{Value: modFunction}, Arguments: []ast.Node{n.Left, n.Right}})
		}
	}
}

// checkSummary finds a call such as mean(m), which would give the cell itself. max(a, b) and mean([a, b]) are sound.
func (f *filter) checkSummary(name string, arguments []ast.Node) {
	const summaries = "mean median min max sum count prod std var rms norm quantile argmin argmax any all first last"
	if !slices.Contains(strings.Fields(summaries), name) || len(arguments) == 0 || (len(arguments) > 1 && name != "quantile") {
		return
	}
	if kind := arguments[0].Type().Kind(); kind != reflect.Slice && kind != reflect.Array {
		if _, isList := arguments[0].(*ast.ArrayNode); !isList {
			f.summary = name
		}
	}
}

// asMask rewrites a condition for a table t.
func (f *filter) asMask(source string) string {
	token := regexp.MustCompile(stringPattern + `|[$\pL_][\pL\pN_]*\(?|\d[\w.]*`)
	return token.ReplaceAllStringFunc(source, func(word string) string {
		switch {
		case word == "$env":
			return "t"
		case slices.Contains(f.names, word) && !unicode.IsDigit(rune(word[0])):
			return "t." + word
		}
		return word
	})
}

func (f *filter) use(name string) bool {
	index := slices.Index(f.names, name)
	if index >= 0 {
		f.uses[index] = true
	}
	return index >= 0
}

// setNumber gives expr an integer where a float would be rounded, as an identifier or a time in
// nanoseconds would. Smaller ones stay floats, whose products don't wrap.
func (f *filter) setNumber(name string, n number) {
	if n.kind == wholeCell && !floatHoldsNeighbours(n.whole) {
		f.row[name] = int(n.whole)
	} else {
		f.row[name] = n.real
	}
}

func floatHoldsNeighbours(whole int64) bool { return -maxExactWhole < whole && whole < maxExactWhole }

func (f *filter) run() (bool, error) {
	result, err := f.machine.Run(f.program, f.row)
	if err != nil {
		return false, errors.New(exprMessage(err))
	}
	keep, ok := result.(bool)
	if !ok {
		return false, fmt.Errorf("the condition gave %v, want true or false", result)
	}
	return keep, nil
}

// floorMod has the sign of its divisor, as % has in the language.
func floorMod(operands ...any) (any, error) {
	x, xIsWhole := asWhole(operands[0])
	y, yIsWhole := asWhole(operands[1])
	if xIsWhole && yIsWhole && y != 0 {
		remainder := withSignOf(y, x%y)
		if floatHoldsNeighbours(remainder) {
			return float64(remainder), nil
		}
		return int(remainder), nil
	}
	divisor := asFloat(operands[1])
	return withSignOf(divisor, math.Mod(asFloat(operands[0]), divisor)), nil
}

func withSignOf[T int64 | float64](divisor, remainder T) T {
	if remainder != 0 && (remainder < 0) != (divisor < 0) {
		return remainder + divisor
	}
	return remainder
}

func asWhole(operand any) (whole int64, ok bool) {
	if whole, ok := operand.(int); ok {
		return int64(whole), true
	}
	x := asFloat(operand)
	return int64(x), x == math.Trunc(x) && math.Abs(x) < 1<<63
}

func isNaN(operands ...any) (any, error) { return math.IsNaN(asFloat(operands[0])), nil }

// asFloat panics on text, which expr's machine reports as an error.
func asFloat(operand any) float64 {
	if whole, ok := operand.(int); ok {
		return float64(whole)
	}
	return operand.(float64)
}
