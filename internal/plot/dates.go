package plot

import (
	"math"
	"slices"
	"time"
)

const secondsPerDay = 86400

// hasCalendar reports whether the axis has dates, and only such as a calendar has.
func (a axis) hasCalendar() bool {
	const year1, year9999 = -719162, 2932896
	return a.dates && !a.log && a.Lo >= year1 && a.Hi <= year9999
}

func moment(days float64) time.Time { return time.Unix(int64(math.Round(days*secondsPerDay)), 0).UTC() }

// dateLabel says as much of a date as tells it from some others.
func dateLabel(days float64, others []float64) string {
	for _, layout := range []string{"2006", "Jan 2006", "2 Jan 2006", "2 Jan 2006 15:04"} {
		losesDetail := func(other float64) bool {
			read, err := time.Parse(layout, moment(other).Format(layout))
			return err != nil || !read.Equal(moment(other))
		}
		if !slices.ContainsFunc(others, losesDetail) {
			return moment(days).Format(layout)
		}
	}
	return moment(days).Format("2 Jan 2006 15:04:05")
}

// dateTicks labels round times, days, months or years. It gives nil if the axis has no calendar.
func (a axis) dateTicks(most int) []tick {
	if !a.hasCalendar() {
		return nil
	}
	from, to, days := moment(a.Lo), moment(a.Hi), a.Hi-a.Lo
	var ticks []tick
	add := func(t time.Time, layout string) {
		if at := float64(t.Unix()) / secondsPerDay; a.holds(at) {
			ticks = append(ticks, tick{place: a.place(at), label: t.Format(layout)})
		}
	}
	for _, seconds := range []int64{1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 12 * 3600, secondsPerDay, 2 * secondsPerDay, 7 * secondsPerDay, 14 * secondsPerDay} {
		if days*secondsPerDay/float64(seconds) >= float64(most) {
			continue
		}
		const monday = 4 * secondsPerDay // 1970 began on a Thursday
		for t := (from.Unix()-monday)/seconds*seconds + monday; t <= to.Unix(); t += seconds {
			switch at := time.Unix(t, 0).UTC(); {
			case seconds >= secondsPerDay:
				add(at, "2 Jan 2006")
			case t%secondsPerDay == 0 && seconds >= 60:
				add(at, "2 Jan")
			case seconds >= 60:
				add(at, "15:04")
			default:
				add(at, "15:04:05")
			}
		}
		return ticks
	}
	for _, months := range []int{1, 2, 3, 6} {
		if days/30/float64(months) < float64(most) {
			for t := time.Date(from.Year(), 1, 1, 0, 0, 0, 0, time.UTC); !t.After(to); t = t.AddDate(0, months, 0) {
				add(t, "Jan 2006")
			}
			return ticks
		}
	}
	for _, year := range multiples(Interval{float64(from.Year()), float64(to.Year())}, most, true) {
		add(time.Date(int(year), 1, 1, 0, 0, 0, 0, time.UTC), "2006")
	}
	return ticks
}
