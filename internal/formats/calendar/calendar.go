// Package calendar turns dates into days since 1970 and back. A time of day is a fraction, and a date without a zone is in UTC.
package calendar

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"
)

const secondsPerDay = 24 * 60 * 60

func daysOf(moment time.Time) float64 {
	return (float64(moment.Unix()) + float64(moment.Nanosecond())/1e9) / secondsPerDay
}

// Parse reads the dates of one column, of which an empty one is NaN. The format has strptime's directives. Without one,
// the dates together must show whether the day or the month comes first. It gives an error, or nil, for each.
func Parse(texts []string, format string) (days []float64, faults []error) {
	days, faults = make([]float64, len(texts)), make([]error, len(texts))
	written, p := make([]date, len(texts)), newPattern(format)
	for i, text := range texts {
		text = strings.TrimSpace(text)
		switch {
		case text == "":
			days[i] = math.NaN()
		case format != "":
			days[i], faults[i] = p.parse(text)
		default:
			written[i], faults[i] = scan(text)
		}
	}
	if format == "" {
		settle(written, days, faults)
	}
	return days, faults
}

// Format gives NaN as an empty string. Without a format it writes ISO 8601, with as much of the time as some date needs.
func Format(days []float64, format string) ([]string, error) {
	moments, layout := make([]time.Time, len(days)), time.DateOnly
	for i, x := range days {
		if math.IsNaN(x) {
			continue
		}
		moments[i] = time.UnixMilli(int64(math.Round(min(max(x, -1e7), 1e7) * secondsPerDay * 1e3))).UTC()
		if moments[i].Year() < 1 || moments[i].Year() > 9999 {
			return nil, fmt.Errorf("day %g is outside the years 1 to 9999; divide seconds since 1970 by 86400", x)
		}
		if moments[i].Nanosecond() != 0 {
			layout = time.DateTime + ".000"
		} else if moments[i].Unix()%secondsPerDay != 0 && layout == time.DateOnly {
			layout = time.DateTime
		}
	}
	texts := make([]string, len(days))
	for i, moment := range moments {
		switch {
		case math.IsNaN(days[i]):
		case format == "":
			texts[i] = moment.Format(layout)
		default:
			texts[i] = timefmt.Format(moment, format)
		}
	}
	return texts, nil
}
