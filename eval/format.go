package eval

import (
	"fmt"
	"math"
	"strings"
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
func cutDirective(c *call, text string) (d directive, rest string) {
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
		c.fail("a width or precision has at most %d digits", maxWidthDigits)
	}
	if text == "" {
		c.fail("the layout ends inside a %% directive; write %%%% for a percent sign")
	}
	d.verb = text[0]
	return d, text[1:]
}

// printf follows C. Go's differs in %g, %i, inf and nan, and hides mistakes in its output.
func printf(c *call) value {
	var out strings.Builder
	layout, used := c.text("layout"), 0
	for {
		plain, after, found := strings.Cut(layout, "%")
		if out.WriteString(plain); !found {
			break
		}
		var d directive
		if d, layout = cutDirective(c, after); d.verb == '%' {
			out.WriteByte('%')
			continue
		}
		if used < len(c.rest) {
			out.WriteString(d.apply(c, c.rest[used]))
		}
		used++
	}
	if used != len(c.rest) {
		c.fail("the layout wants %s, and was given %d", plural(used, "value"), len(c.rest))
	}
	return text(out.String())
}

func (d directive) apply(c *call, x value) string {
	switch {
	case d.verb == 's':
		return fmt.Sprintf(d.String(), c.in.show(c.at.site, x))
	case !strings.ContainsRune("dixXobeEfFgG", rune(d.verb)):
		c.fail("%s is not a directive; there are %%d %%i %%x %%o %%b %%f %%e %%g %%s and %%%%", d)
	case !x.isScalar():
		c.fail("%s wants a number, not %s; %%s takes any value", d, x.describe())
	case strings.ContainsRune("dixXob", rune(d.verb)):
		if x.kind == complexKind || x.re != math.Trunc(x.re) || math.Abs(x.re) >= 1<<63 {
			c.fail("%s wants a whole number below 2^63, not %s; %%.0f rounds", d, x.describe())
		}
		return fmt.Sprintf(strings.Replace(d.String(), "i", "d", 1), int64(x.re))
	case x.kind == complexKind:
		parts := directive{precision: d.precision, verb: d.verb}
		return d.pad(complexText(parts.float(x.re), parts.float(x.im)))
	}
	return d.float(x.re)
}

func (d directive) float(x float64) string {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return d.pad(realText(x, defaultDigits, 64))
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
