package library

import (
	"fmt"
	"math"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
)

// maxWidthDigits bounds a width or precision, and so the text that one directive can ask for.
const maxWidthDigits = 4

// directive is one %-sequence of a layout.
type directive struct {
	flags, width, precision string // the precision with its point
	verb                    byte
}

func (d directive) String() string { return "%" + d.flags + d.width + d.precision + string(d.verb) }

// cutDirective reads the directive that text starts with, after its %.
func cutDirective(c *builtin.Call, text string) (d directive, rest string) {
	cutRun := func(set string) string {
		run := text[:len(text)-len(strings.TrimLeft(text, set))]
		text = text[len(run):]
		return run
	}
	d.flags, d.width = cutRun("+-# 0"), cutRun("0123456789")
	if strings.HasPrefix(text, ".") {
		text = text[1:]
		d.precision = "." + cutRun("0123456789")
	}
	if len(d.width) > maxWidthDigits || len(d.precision) > maxWidthDigits+1 {
		c.Fail("a width or precision has at most %d digits", maxWidthDigits)
	}
	if text == "" {
		c.Fail("the layout ends inside a %% directive; write %%%% for a percent sign")
	}
	d.verb = text[0]
	return d, text[1:]
}

// printf follows C. Go's differs in %g, %i, inf and nan, and hides mistakes in its output.
func printf(c *builtin.Call) value.Value {
	var pieces []string // joined last, so that a string past the limit is never made
	var plain strings.Builder
	layout, used, printer := c.Text("layout"), 0, c.Ctx.Printer(c.At.Site)
	add := func(piece string) {
		pieces, printer.Before = append(pieces, piece), printer.Before+len(piece)
		value.CheckStringSize(c.At.Site, printer.Before)
	}
	for {
		before, after, found := strings.Cut(layout, "%")
		plain.WriteString(before)
		if !found {
			break
		}
		var d directive
		d, layout = cutDirective(c, after)
		if d.verb == '%' {
			plain.WriteByte('%')
			continue
		}
		if used < len(c.Rest) {
			add(plain.String())
			plain.Reset()
			add(d.apply(c, printer, c.Rest[used]))
		}
		used++
	}
	if used != len(c.Rest) {
		c.Fail("the layout wants %s, and was given %d", fault.Plural(used, "value"), len(c.Rest))
	}
	add(plain.String())
	return value.Text(strings.Join(pieces, ""))
}

func (d directive) apply(c *builtin.Call, printer value.Printer, x value.Value) string {
	switch {
	case d == directive{verb: 's'}:
		return printer.Show(x)
	case d.verb == 's':
		if d.precision != "" { // only the start is kept
			printer.Before = 0
		}
		return fmt.Sprintf(d.String(), printer.Show(x))
	case !strings.ContainsRune("dixXobeEfFgG", rune(d.verb)):
		c.Fail("%s is not a directive; there are %%d %%i %%x %%o %%b %%f %%e %%g %%s and %%%%", d)
	case !x.IsScalar():
		c.Fail("%s wants a number, not %s; %%s takes any value", d, x.Describe())
	case strings.ContainsRune("dixXob", rune(d.verb)):
		if x.Kind == value.ComplexKind || x.Re != math.Trunc(x.Re) || math.Abs(x.Re) >= 1<<63 {
			c.Fail("%s wants a whole number below 2^63, not %s; %%.0f rounds", d, x.Describe())
		}
		return fmt.Sprintf(strings.Replace(d.String(), "i", "d", 1), int64(x.Re))
	case x.Kind == value.ComplexKind:
		parts := directive{precision: d.precision, verb: d.verb}
		return d.pad(value.ComplexText(parts.float(x.Re), parts.float(x.Im)))
	}
	return d.float(x.Re)
}

func (d directive) float(x float64) string {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return d.pad(value.RealText(x, value.DefaultDigits, 64))
	}
	if d.precision == "" {
		d.precision = ".6"
	}
	return fmt.Sprintf(d.String(), x)
}

// pad fills text out to the directive's width with spaces.
func (d directive) pad(text string) string {
	return fmt.Sprintf(directive{flags: strings.ReplaceAll(d.flags, "0", ""), width: d.width, verb: 's'}.String(), text)
}
