package calendar

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/itchyny/timefmt-go"
)

// The timefmt package is lenient: it takes 24 for the year 24 and any zone's name for UTC, and carries 30 February over into March.
// So a date is cut into its fields here, the package computes the moment, and the moment must give the fields back.

// field is a directive of a format, such as 'Y', or else text that stands for itself.
type field struct {
	directive byte
	literal   string
}

// pattern is a format with strptime's directives.
type pattern struct {
	format string
	fields []field
}

func newPattern(format string) pattern {
	rest := strings.NewReplacer("%%", "%%", "%c", "%a %b %e %H:%M:%S %Y", "%+", "%a %b %e %H:%M:%S %Z %Y", "%v", "%e-%b-%Y", "%r", "%I:%M:%S %p",
		"%F", "%Y-%m-%d", "%D", "%m/%d/%y", "%x", "%m/%d/%y", "%T", "%H:%M:%S", "%X", "%H:%M:%S", "%R", "%H:%M", "%t", " ", "%n", " ").Replace(format)
	p := pattern{format: format}
	for rest != "" {
		next := field{literal: rest[:1]}
		rest = rest[1:]
		if afterFlags := strings.TrimLeft(rest, "-_0^#:"); next.literal == "%" && afterFlags != "" {
			if afterFlags[0] != '%' {
				next = field{directive: afterFlags[0]}
			}
			rest = afterFlags[1:]
		}
		p.fields = append(p.fields, next)
	}
	return p
}

// cut takes the field from the start of a text.
func (f field) cut(text string) (value, rest string, ok bool) {
	if f.directive == 0 && f.literal != " " {
		ok = strings.HasPrefix(text, f.literal) || text != "" && text[0] <= unicode.MaxASCII && strings.EqualFold(text[:1], f.literal)
		return "", text[min(1, len(text)):], ok
	}
	text = strings.TrimLeftFunc(text, unicode.IsSpace)
	digits, _ := cutDigits(text)
	length, fewest := min(len(digits), 2), 1
	switch f.directive {
	case 0: // a space stands for any number of them
		length, fewest = 0, 0
	case 'Y', 'G':
		length, fewest = min(len(digits), 4), 4
	case 'y', 'g':
		fewest = 2
	case 'j':
		length = min(len(digits), 3)
	case 'u', 'w':
		length = min(len(digits), 1)
	case 'f':
		length = len(digits)
	case 'a', 'A', 'b', 'B', 'h', 'p', 'P':
		length = len(text) - len(strings.TrimLeftFunc(text, unicode.IsLetter))
	case 's', 'z', 'Z':
		length = len(text) - len(strings.TrimLeftFunc(text, unicode.IsLetter))
		if length == 0 && text != "" {
			length = len(text) - len(strings.TrimLeft(text[1:], "0123456789:"))
		}
	}
	return text[:length], text[length:], length >= fewest
}

func (p pattern) parse(text string) (float64, error) {
	misfit := func(why string) (float64, error) {
		return 0, fmt.Errorf("%.60q is not a date in the format %q%s", text, p.format, why)
	}
	var directives, values []string
	rest := text
	for _, f := range p.fields {
		value, after, ok := f.cut(rest)
		switch {
		case !ok && f.directive == 'Y' && len(value) == 2:
			return misfit("; %Y wants four digits, and %y takes two")
		case !ok:
			return misfit("")
		case f.directive == 'Z' && unicode.IsLetter(rune(value[0])):
			hasOffset := slices.Contains(p.fields, field{directive: 'z'})
			if !hasOffset && !isUTC(value) {
				return 0, zoneFault(text, value)
			}
		case f.directive != 0:
			directive, value := canonical(f.directive, value)
			directives, values = append(directives, directive), append(values, value)
		}
		rest = after
	}
	moment, err := timefmt.Parse(strings.Join(values, "|"), strings.Join(directives, "|"))
	if err != nil || rest != "" {
		return misfit("")
	}
	for i, directive := range directives {
		if !givesBack(moment, directive, values[i]) {
			return misfit("; the calendar has no such day")
		}
	}
	return daysOf(moment), nil
}

// canonical rewrites what strptime takes and the package does not, such as March for %b.
func canonical(directive byte, value string) (string, string) {
	switch directive {
	case 'b', 'B', 'h':
		return "%m", fmt.Sprint(monthOf(strings.ToLower(value)))
	case 'a', 'A':
		return "%a", value[:min(len(value), len("Mon"))]
	case 'f':
		return "%f", value[:min(len(value), 6)] // days in f64 hold no less than a microsecond
	case 'Z':
		return "%z", value
	}
	return "%" + string(rune(directive)), value
}

// givesBack reports whether a day or a week is the one that was written, and has not been carried over.
func givesBack(moment time.Time, directive, value string) bool {
	return !strings.ContainsAny(directive, "dejVUW") || wholeOf(strings.TrimSpace(timefmt.Format(moment, directive))) == wholeOf(value)
}

func isUTC(zone string) bool {
	return slices.Contains([]string{"utc", "gmt", "ut", "z"}, strings.ToLower(zone))
}

func zoneFault(text, zone string) error {
	return fmt.Errorf(`%.60q has the time zone %.10s, and such a name can stand for several offsets; write the offset in its place, as with replace(column, %.10q, "+05:30"), for which format= has %%z`,
		text, zone, zone)
}
