package nantrap

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
)

// This file words the error.

// mostShown elements of an operand are written out.
const mostShown = 6

// Error is the cause of a fault that the trap raises. A try does not catch it.
type Error string

func (e Error) Error() string { return string(e) }

// Birth is a step that has made a NaN.
type Birth struct {
	step     Step     // its values are kept while a suspect refers to it
	trace    []string // the calls that were under way
	counters []string // of the loops that were
	message  string   // or "" if it depends on which element is left
	holders  int
}

func (b *Birth) hold() {
	b.holders++
	if b.holders == 1 {
		b.each(value.Value.Keep)
	}
}

func (b *Birth) release() {
	b.holders--
	if b.holders == 0 {
		b.each(value.Value.Release)
	}
}

func (b *Birth) each(visit func(value.Value)) {
	if b.message == "" {
		for _, x := range b.step.Operands {
			visit(x)
		}
	}
}

// raise stops the program. The mask has the elements at which the NaN has not been thrown away.
func (m masks) raise(b *Birth, mask value.Value) {
	message := b.message
	if message == "" {
		message = m.describe(b.step, mask) + CountersText(b.counters)
	}
	panic(&fault.Error{At: lang.Position(b.step.At), Cause: Error(message), Trace: append([]string{}, b.trace...)})
}

// describe is for the first element of a mask, to which the step's result broadcasts.
func (m masks) describe(s Step, mask value.Value) string {
	place := m.firstPlace(mask)
	texts := func(values []value.Value) (texts []string) {
		for _, x := range values {
			if s.Kind == Whole {
				texts = append(texts, m.wholeText(x.Primal().Settled()))
			} else {
				texts = append(texts, m.elementText(x.Primal().Settled(), place))
			}
		}
		return texts
	}
	operands := texts(s.Operands)
	for i, keyword := range s.Keywords {
		operand := &operands[len(operands)-len(s.Keywords)+i]
		*operand = keyword + "=" + *operand
	}
	text := Written(s.Name, operands)
	if s.Cotangents != nil {
		text = fmt.Sprintf("the derivative of %s, times the cotangent %s,", text, strings.Join(texts(s.Cotangents), " and "))
	}
	if result := s.Result.Primal(); result.Kind == value.ArrayKind {
		return text + " makes a NaN, at index " + IndexText(within(result, place))
	}
	return text + " makes a NaN"
}

// Written gives an operation as a script would write it.
func Written(name string, operands []string) string {
	if first := rune(name[0]); len(operands) == 2 && !unicode.IsLetter(first) {
		for i, x := range operands {
			if strings.HasSuffix(x, "i") || (i == 0 && name == "^" && strings.HasPrefix(x, "-")) {
				operands[i] = "(" + x + ")"
			}
		}
		return operands[0] + " " + name + " " + operands[1]
	}
	if len(operands) == 0 {
		return name
	}
	return name + "(" + strings.Join(operands, ", ") + ")"
}

// CountersText ends a message with the variables of some loops.
func CountersText(counters []string) string {
	if len(counters) == 0 {
		return ""
	}
	return ", with " + strings.Join(counters, ", ")
}

// IndexText gives a subscript for each axis.
func IndexText[T int | string](place []T) string {
	if len(place) == 1 {
		return fmt.Sprint(place[0])
	}
	return strings.ReplaceAll(fmt.Sprint(place), " ", ", ")
}

// firstPlace gives the subscripts of the first true element.
func (m masks) firstPlace(mask value.Value) []int {
	if mask.Kind != value.ArrayKind {
		return nil
	}
	flat, place := value.FirstFalse(m.at, m.apply(ops.Not, mask).Array()), mask.Array().Sizes()
	for axis, size := range slices.Backward(place) {
		place[axis], flat = flat%size, flat/size
	}
	return place
}

// within gives the subscripts in an array that broadcasts to the one that has a place.
func within(x value.Value, place []int) []int {
	own := x.Array().Sizes()
	for axis, size := range own {
		own[axis] = 0
		if outer := axis + len(place) - len(own); size > 1 && outer >= 0 {
			own[axis] = place[outer]
		}
	}
	return own
}

func (m masks) elementText(x value.Value, place []int) string {
	if x.Kind != value.ArrayKind {
		return m.wholeText(x)
	}
	flat := 0
	for axis, i := range within(x, place) {
		flat = flat*x.Array().Dim(axis) + i
	}
	return value.ExactElement(m.at, x.Array(), flat)
}

// wholeText names an infinite element of a large array, as that is the usual cause.
func (m masks) wholeText(x value.Value) string {
	switch {
	case x.IsScalar():
		return value.Printer{At: m.at, Digits: value.ExactDigits}.Show(x)
	case x.Kind == value.StringKind:
		return fmt.Sprintf("%.40q", x.Text())
	case x.Kind != value.ArrayKind:
		return x.Describe()
	case x.Array().Rank() == 1 && x.Array().Size() <= mostShown:
		elements := make([]string, x.Array().Size())
		for i := range elements {
			elements[i] = value.ExactElement(m.at, x.Array(), i)
		}
		return "[" + strings.Join(elements, ", ") + "]"
	}
	text := "an array of " + value.ArraySummary(x.Array())
	if !canBeNaN(x) {
		return text
	}
	if infinite := m.apply(ops.Not, m.apply(ops.IsFinite, x)); m.anywhere(infinite) {
		place := m.firstPlace(infinite)
		text += " with " + m.elementText(x, place) + " at " + IndexText(place)
	}
	return text
}
