package library

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
)

// formatSpec is what follows the colon in an f-string, as in Python:
//
//	[[fill] align] [sign] ["#"] ["0"] [width] ["," | "_"] ["." precision] [type]
type formatSpec struct {
	call    *builtin.Call
	written string

	fill, align, sign, grouping, kind string
	hasPrefix                         bool // 0x and its kin
	width, precision                  int  // -1 if there is none
	base                              int  // of a type for whole numbers, and else 0
}

func str(c *builtin.Call) value.Value {
	x, printer := c.Arg("x"), c.Ctx.Printer(c.At.Site)
	if c.Text("format") == "" && x.Kind == value.StringKind {
		return x
	}
	spec := readFormatSpec(c, c.Text("format"))
	switch {
	case spec.written == "":
		return value.Text(printer.Show(x))
	case x.Kind == value.StringKind:
		return value.TextFrom(spec.text(x.Text()), x)
	case spec.kind == "s" || x.IsText() || (!x.IsNumeric() && x.Kind != value.ListKind && x.Kind != value.TableKind):
		return value.Text(spec.text(printer.Show(x)))
	}
	printer.Number = spec.number
	return value.Text(printer.Show(x))
}

func readFormatSpec(c *builtin.Call, written string) *formatSpec {
	const aligns = "<>^="
	s, rest := &formatSpec{call: c, written: written, precision: -1}, written
	take := func(choices string) (taken string) {
		if rest != "" && strings.IndexByte(choices, rest[0]) >= 0 {
			taken, rest = rest[:1], rest[1:]
		}
		return taken
	}
	number := func() int {
		digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
		if len(digits) > maxWidthDigits {
			c.At.Fail("a width or precision has at most %d digits", maxWidthDigits)
		}
		rest = rest[len(digits):]
		n, _ := strconv.Atoi(cmp.Or(digits, "-1"))
		return n
	}
	if _, size := utf8.DecodeRuneInString(rest); size < len(rest) && strings.IndexByte(aligns, rest[size]) >= 0 {
		s.fill, rest = rest[:size], rest[size:]
	}
	s.align, s.sign, s.hasPrefix = take(aligns), take("+- "), take("#") != ""
	if take("0") != "" {
		s.fill = cmp.Or(s.fill, "0")
	}
	s.width, s.grouping = number(), take(",_")
	hasPoint := take(".") != ""
	if hasPoint {
		s.precision = number()
	}
	s.kind = take("sdxXobeEfFgG%")
	s.base = map[string]int{"d": 10, "x": 16, "X": 16, "o": 8, "b": 2}[s.kind]
	if rest != "" || (hasPoint && s.precision < 0) {
		c.At.Fail("%.40q is not a format; they look like .2f, >8, 03d, ,d or .1%%", written)
	}
	return s
}

func (s *formatSpec) text(text string) string {
	if (s.kind != "" && s.kind != "s") || s.sign != "" || s.grouping != "" || s.align == "=" {
		s.call.At.Fail("the format %q is for numbers, and this is %s", s.written, s.call.Arg("x").Describe())
	}
	if s.precision >= 0 {
		text = fmt.Sprintf("%.*s", s.precision, text)
	}
	return s.padded("", text, cmp.Or(s.align, "<"))
}

func (s *formatSpec) number(element ir.Scalar, t ir.Type) string {
	z, align := element.Value(t), cmp.Or(s.align, ">")
	if t.IsComplex() {
		part := func(x float64) string {
			return strings.Join(s.real(ir.NewScalar(t.Real(), complex(x, 0)), t.Real()), "")
		}
		return s.padded("", value.ComplexText(part(real(z)), strings.TrimSpace(part(imag(z)))), align)
	}
	if s.align == "" && s.fill == "0" {
		align = "="
	}
	parts := s.real(element, t)
	return s.padded(parts[0], parts[1], align)
}

// real gives the sign with any prefix, and then the digits.
func (s *formatSpec) real(element ir.Scalar, t ir.Type) []string {
	var prefix, text string
	x := real(element.Value(t))
	precision := s.precision
	if precision < 0 {
		precision = value.DefaultDigits
	}
	switch {
	case s.base != 0:
		text = strconv.FormatInt(s.whole(element, t), s.base)
		if s.hasPrefix && s.base != 10 {
			prefix = "0" + s.kind
		}
	case math.IsNaN(x) || math.IsInf(x, 0) || (s.kind == "" && s.precision < 0):
		text = value.ElementText(element, t, s.call.Ctx.Digits)
	case s.kind == "%":
		text = strconv.FormatFloat(100*x, 'f', precision, 64) + "%"
	default:
		text = strconv.FormatFloat(x, strings.ToLower(cmp.Or(s.kind, "g"))[0], precision, 64)
	}
	if s.kind != strings.ToLower(s.kind) {
		text = strings.ToUpper(text)
	}
	sign := strings.TrimPrefix(s.sign, "-")
	if strings.HasPrefix(text, "-") {
		sign, text = "-", text[1:]
	}
	return []string{sign + prefix, s.grouped(text)}
}

func (s *formatSpec) whole(element ir.Scalar, t ir.Type) int64 {
	if t == ir.I64 {
		return int64(element[0])
	}
	x := real(element.Value(t))
	if x != math.Trunc(x) || math.Abs(x) >= 1<<63 {
		s.call.At.Fail("the format %q wants a whole number below 2^63, not %s; .0f rounds", s.written, value.RealText(x, value.ExactDigits, 64))
	}
	return int64(x)
}

// grouped separates the thousands of the digits that a text starts with, or each four in another base.
func (s *formatSpec) grouped(text string) string {
	if s.grouping == "" {
		return text
	}
	end, group := len(text)-len(strings.TrimLeft(text, "0123456789")), 3
	if s.base != 0 && s.base != 10 {
		end, group = len(text), 4
	}
	for end -= group; end > 0; end -= group {
		text = text[:end] + s.grouping + text[end:]
	}
	return text
}

func (s *formatSpec) padded(sign, text, align string) string {
	missing := max(s.width-utf8.RuneCountInString(sign+text), 0)
	fill := func(count int) string { return strings.Repeat(cmp.Or(s.fill, " "), count) }
	switch align {
	case "<":
		return sign + text + fill(missing)
	case "^":
		return fill(missing/2) + sign + text + fill(missing-missing/2)
	case "=":
		return sign + fill(missing) + text
	}
	return fill(missing) + sign + text
}
