package eval

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/graph"
	"github.com/clrepl/clrepl/internal/ir"
)

type kind uint8

// The kinds from arrayKind on can own device memory.
const (
	undefinedKind kind = iota // a variable without a value, or an argument left out
	nothingKind               // what print gives
	numberKind
	boolKind
	complexKind
	stringKind
	listKind
	textColumnKind // stands only inside a table
	functionKind
	arrayKind
	tableKind
	tupleKind // several results of a call, or the start, stop and step of a slice
)

// value is anything the language computes. At four words it is the largest struct that Go keeps in
// registers, which is why ref is a bare pointer and not an interface; kind says what it points to.
type value struct {
	kind   kind
	re, im float64 // a bool has re 0 or 1
	ref    unsafe.Pointer
}

func nothing() value                   { return value{kind: nothingKind} }
func number(x float64) value           { return value{kind: numberKind, re: x} }
func complexNumber(z complex128) value { return value{kind: complexKind, re: real(z), im: imag(z)} }
func text(s string) value              { return value{kind: stringKind, ref: unsafe.Pointer(&s)} }
func listValue(l []string) value       { return value{kind: listKind, ref: unsafe.Pointer(&l)} }
func functionValue(f *function) value  { return value{kind: functionKind, ref: unsafe.Pointer(f)} }
func arrayValue(a *gpu.Array) value    { return value{kind: arrayKind, ref: unsafe.Pointer(a)} }
func nodeValue(a *graph.Node) value    { return arrayValue((*gpu.Array)(a)) }
func tableValue(t *table) value        { return value{kind: tableKind, ref: unsafe.Pointer(t)} }
func tupleValue(t []value) value       { return value{kind: tupleKind, ref: unsafe.Pointer(&t)} }

func boolean(b bool) value {
	if b {
		return value{kind: boolKind, re: 1}
	}
	return value{kind: boolKind}
}

func (x value) text() string        { return *(*string)(x.pointer(stringKind)) }
func (x value) list() []string      { return *(*[]string)(x.pointer(listKind)) }
func (x value) function() *function { return (*function)(x.pointer(functionKind)) }
func (x value) array() *gpu.Array   { return (*gpu.Array)(x.pointer(arrayKind)) }
func (x value) node() *graph.Node   { return (*graph.Node)(x.array()) }
func (x value) table() *table       { return (*table)(x.pointer(tableKind)) }
func (x value) tuple() []value      { return *(*[]value)(x.pointer(tupleKind)) }

// pointer turns a mistaken kind into a panic that guard reports, rather than a wild read.
func (x value) pointer(k kind) unsafe.Pointer {
	if x.kind != k {
		panic("a value is not of the kind expected")
	}
	return x.ref
}

func (x value) isReal() bool    { return x.kind == numberKind || x.kind == boolKind }
func (x value) isScalar() bool  { return x.isReal() || x.kind == complexKind }
func (x value) isNumeric() bool { return x.isScalar() || x.kind == arrayKind }

// parts gives the values inside a table or tuple.
func (x value) parts() []value {
	switch x.kind {
	case tableKind:
		return x.table().values
	case tupleKind:
		return x.tuple()
	}
	return nil
}

func (x value) holdsFunction() bool {
	return x.kind == functionKind || slices.ContainsFunc(x.parts(), value.holdsFunction)
}

// eachArray visits the arrays that a value consists of.
func (x value) eachArray(visit func(*gpu.Array)) {
	if x.kind == arrayKind {
		visit(x.array())
	}
	for _, part := range x.parts() {
		part.eachArray(visit)
	}
}

func (x value) keep() {
	if x.kind >= arrayKind {
		x.eachArray((*gpu.Array).Keep)
	}
}

func (x value) release() {
	if x.kind >= arrayKind {
		x.eachArray((*gpu.Array).Release)
	}
}

// store puts x in a variable, which owns a reference to what it holds.
func store(cell *value, x value) {
	if x.kind >= arrayKind || cell.kind >= arrayKind {
		x.keep()
		cell.release()
	}
	*cell = x
}

// hold makes x last, unchanged, to the end of the statement, whatever happens to the variable it came from.
func (in *Interpreter) hold(x value) value {
	if x.kind >= arrayKind {
		x.eachArray(func(a *gpu.Array) { in.dev.Hold(a) })
	}
	return x
}

// describe says what a value is, for an error message.
func (x value) describe() string {
	switch x.kind {
	case numberKind:
		return "the number " + realText(x.re, exactDigits, 64)
	case boolKind:
		return "the bool " + strconv.FormatBool(x.re != 0)
	case complexKind:
		return "a complex number"
	case stringKind:
		return fmt.Sprintf("the string %.40q", x.text())
	case listKind:
		return "a list of " + plural(len(x.list()), "string")
	case functionKind:
		return "the function " + x.function().signature().name
	case arrayKind:
		return fmt.Sprintf("an array (%s)", arraySummary(x.array()))
	case tableKind:
		return "a table"
	}
	return "no value"
}

// arraySummary gives shape and type, as in "2x3 f64".
func arraySummary(a *gpu.Array) string {
	var sizes []string
	for _, size := range a.Shape() {
		sizes = append(sizes, strconv.Itoa(size))
	}
	return strings.Join(sizes, "x") + " " + a.Type().String()
}

// operand gives a number or an array in the device's terms.
func (x value) operand() gpu.Value {
	switch x.kind {
	case numberKind:
		return gpu.Real(x.re)
	case boolKind:
		return gpu.Value{Number: gpu.Number{Type: ir.Bool, Value: complex(x.re, 0)}}
	case complexKind:
		return gpu.Value{Number: gpu.Number{Type: ir.C128, Value: complex(x.re, x.im)}}
	}
	return gpu.Of(x.array())
}

// inGraph is operand for package graph.
func (x value) inGraph() graph.Value {
	v := x.operand()
	return graph.Value{Node: (*graph.Node)(v.Array), Number: graph.Number(v.Number)}
}

// fromDevice is the inverse of operand.
func fromDevice(v gpu.Value) value {
	if v.Array != nil {
		return arrayValue(v.Array)
	}
	return fromNumber(v.Number)
}

func fromNumber(n gpu.Number) value {
	switch {
	case n.Type == ir.Bool:
		return boolean(n.Value != 0)
	case n.Type.IsComplex():
		return complexNumber(n.Value)
	}
	return number(real(n.Value))
}

// elementAt gives element i of an array's bytes.
func elementAt(data []byte, t ir.Type, i int) (element ir.Scalar) {
	copy(element.Bytes(t), data[i*t.Size():])
	return element
}

// wholeBound is the size from which not every whole number is a float64.
const wholeBound = 1 << 53

// whole gives x as a size or an index; what names it in an error.
func (s site) whole(what string, x value) int {
	n := int(x.re)
	if x.kind != numberKind || float64(n) != x.re || math.Abs(x.re) > wholeBound {
		if x.kind == numberKind && math.Abs(x.re) > wholeBound {
			s.fail("%s is too large: %s", what, realText(x.re, defaultDigits, 64))
		}
		s.fail("%s must be a whole number, not %s", what, x.describe())
	}
	return n
}
