package calendar

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// date is one as it was written, before the order of its numbers is known.
type date struct {
	text    string
	numbers []string
	month   int           // if it is named
	clock   time.Duration // since midnight UTC
}

// OrderError is for a text that is a date, but whose column does not show which of its numbers is the day.
type OrderError string

func (e OrderError) Error() string { return string(e) }

// order gives the places of the year, the month and the day among three numbers.
type order struct {
	year, month, day int
	format           string
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func cutDigits(text string) (digits, rest string) {
	rest = strings.TrimLeftFunc(text, isDigit)
	return text[:len(text)-len(rest)], rest
}

func wholeOf(digits string) int {
	n, err := strconv.Atoi(digits)
	if err != nil {
		return -1
	}
	return n
}

// scan takes a date apart. Between its parts may stand punctuation, a weekday, and small words such as "of".
func scan(text string) (date, error) {
	d, hasClock := date{text: text}, false
	for rest, ok := strings.ToLower(text), true; rest != ""; {
		digits, afterDigits := cutDigits(rest)
		afterWord := strings.TrimLeftFunc(rest, unicode.IsLetter)
		switch word := rest[:len(rest)-len(afterWord)]; {
		case digits != "" && !hasClock && (strings.HasPrefix(afterDigits, ":") || isMeridiem(afterDigits) || len(d.numbers) == 1 && len(d.numbers[0]) == 8):
			d.clock, rest, ok = scanClock(rest)
			hasClock = true
		case digits != "":
			d.numbers, rest = append(d.numbers, digits), afterDigits
		case word != "":
			month := monthOf(word)
			if zone := strings.ToUpper(word); hasClock && month == 0 && !isFiller(word) && strings.Contains(text, zone) {
				return date{}, zoneFault(text, zone)
			}
			ok, rest = month > 0 && d.month == 0 || isFiller(word), afterWord
			d.month = cmp.Or(d.month, month)
		default:
			ok, rest = strings.ContainsAny(rest[:1], " -/.,_"), rest[1:]
		}
		if !ok || rest == "" && len(d.numbers) == 0 {
			return date{}, d.fault()
		}
	}
	if n := d.numbers[0]; len(d.numbers) == 1 && d.month == 0 && (len(n) == 8 || len(n) == 6 && wholeOf(n[:2]) >= 17 && wholeOf(n[:2]) <= 20) {
		d.numbers = slices.DeleteFunc([]string{n[:4], n[4:6], n[6:]}, func(part string) bool { return part == "" })
	}
	return d, nil
}

func (d date) fault() error {
	if whole, _, _ := strings.Cut(d.text, "."); len(whole) == 5 && wholeOf(whole) > 0 {
		return fmt.Errorf("%.60q is not a date; if it is a spreadsheet's count of days, subtract 25569", d.text)
	}
	return fmt.Errorf(`%.60q is not a date; if it is one, give format=, as in format="%%d/%%m/%%Y %%H:%%M"`, d.text)
}

func monthOf(word string) int {
	for month := time.January; month <= time.December; month++ {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(month.String()), word) {
			return int(month)
		}
	}
	return 0
}

func isFiller(word string) bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(day.String()), word) {
			return true
		}
	}
	return slices.Contains([]string{"t", "st", "nd", "rd", "th", "of", "at", "utc", "gmt", "年", "月", "日"}, word)
}

func isMeridiem(text string) bool {
	text = strings.TrimLeft(text, " \u202f")
	return strings.HasPrefix(text, "am") || strings.HasPrefix(text, "pm")
}

// scanClock reads the like of 9:05, 21:05:30.25+01:00, 210530Z or 9 pm.
func scanClock(text string) (clock time.Duration, rest string, ok bool) {
	parts, rest := scanSixties(text)
	hour, minute, second := parts[0], parts[1], parts[2]
	if fraction, after := cutDigits(rest[min(1, len(rest)):]); fraction != "" && strings.ContainsAny(rest[:1], ".,") {
		clock, _ = time.ParseDuration("0." + fraction + "s") // any digits will do
		rest = after
	}
	ok = hour >= 0 && minute >= 0 && minute < 60 && second >= 0 && second <= 60 && (hour < 24 || hour == 24 && minute+second == 0)
	if isMeridiem(rest) {
		rest = strings.TrimLeft(rest, " \u202f")
		ok, hour = ok && 1 <= hour && hour <= 12, hour%12
		if rest[0] == 'p' {
			hour += 12
		}
		rest = rest[len("am"):]
	}
	clock += time.Duration(hour)*time.Hour + time.Duration(minute)*time.Minute + time.Duration(second)*time.Second
	for _, zone := range []string{" ", "z", "utc", "gmt"} {
		rest = strings.TrimPrefix(rest, zone)
	}
	if len(rest) > 1 && (rest[0] == '+' || rest[0] == '-') {
		offset, after := scanSixties(rest[1:])
		ahead := time.Duration(offset[0])*time.Hour + time.Duration(offset[1])*time.Minute
		if rest[0] == '-' {
			ahead = -ahead
		}
		clock, rest, ok = clock-ahead, after, ok && offset[0] >= 0 && offset[0] < 24 && offset[1] >= 0 && offset[1] < 60
	}
	return clock, rest, ok
}

// scanSixties reads up to three numbers of at most two digits, with or without colons between.
func scanSixties(text string) (parts [3]int, rest string) {
	rest = text
	for i := range parts {
		from := rest
		if i > 0 {
			from = strings.TrimPrefix(rest, ":")
		}
		digits, _ := cutDigits(from[:min(2, len(from))])
		if digits == "" && i > 0 {
			break
		}
		parts[i], rest = wholeOf(digits), from[len(digits):]
	}
	return parts, rest
}

// under reads the date in one order, which counts only where the date itself leaves a choice.
func (d date) under(o order) (days float64, ok bool) {
	year, month, day := "", d.month, 1
	switch n := d.numbers; {
	case len(n) == 1 && len(n[0]) == 4:
		year, month = n[0], max(month, 1)
	case len(n) == 2 && d.month > 0 && len(n[0]) == 4:
		year, day = n[0], wholeOf(n[1])
	case len(n) == 2 && d.month > 0:
		year, day = n[1], wholeOf(n[0])
	case len(n) == 2 && len(n[0]) == 4:
		year, month = n[0], wholeOf(n[1])
	case len(n) == 2 && len(n[1]) == 4:
		year, month = n[1], wholeOf(n[0])
	case len(n) == 3 && d.month == 0:
		if len(n[0]) == 4 {
			o = order{year: 0, month: 1, day: 2}
		}
		year, month, day = n[o.year], wholeOf(n[o.month]), wholeOf(n[o.day])
	}
	number := wholeOf(year)
	if len(year) == 2 { // POSIX's rule
		number = 1969 + (number+31)%100
	}
	midnight := time.Date(number, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return daysOf(midnight.Add(d.clock)), (len(year) == 2 || len(year) == 4) && int(midnight.Month()) == month && midnight.Day() == day
}

// settle reads all dates in the one order that fits them. If several do, it faults the dates on which those differ.
func settle(written []date, days []float64, faults []error) {
	orders := []order{{2, 1, 0, "%d/%m/%Y"}, {2, 0, 1, "%m/%d/%Y"}, {0, 1, 2, "%Y/%m/%d"}}
	misfits := map[order]int{}
	for _, d := range written {
		for _, o := range orders {
			if _, ok := d.under(o); !ok {
				misfits[o]++
			}
		}
	}
	fewest := min(misfits[orders[0]], misfits[orders[1]], misfits[orders[2]])
	best := slices.DeleteFunc(slices.Clone(orders), func(o order) bool { return misfits[o] > fewest })
	for i, d := range written {
		if d.text == "" {
			continue
		}
		var ok bool
		days[i], ok = d.under(best[0])
		differs := func(o order) bool { other, fits := d.under(o); return fits && (!ok || other != days[i]) }
		switch rival := slices.IndexFunc(orders, differs); {
		case !ok && rival >= 0:
			faults[i] = OrderError(fmt.Sprintf("%.60q has its day and month in another order than the rest; mend it, or give format=", d.text))
		case !ok:
			faults[i] = d.fault()
		case slices.ContainsFunc(best, differs):
			faults[i] = OrderError(fmt.Sprintf("%.60q can be read in two ways, and no other date shows which; give format=%q or format=%q",
				d.text, d.formatIn(best[0]), d.formatIn(best[slices.IndexFunc(best, differs)])))
		}
	}
}

// formatIn gives the format of a date of three numbers, with its own punctuation and as much of its time as is plain.
func (d date) formatIn(o order) string {
	directives, format, rest := strings.Split(o.format, "/"), "", d.text
	if len(d.numbers[o.year]) == 2 {
		directives[o.year] = "%y"
	}
	for _, directive := range append(directives, "%H", "%M", "%S") {
		start := strings.IndexFunc(rest, isDigit)
		if start < 0 {
			break
		}
		format += rest[:start] + directive
		_, rest = cutDigits(rest[start:])
	}
	if isMeridiem(strings.ToLower(rest)) {
		return strings.Replace(format, "%H", "%I", 1) + rest[:len(rest)-len(strings.TrimLeft(rest, " "))] + "%p"
	}
	return format + rest
}
