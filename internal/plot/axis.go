package plot

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// axis is an interval of scaled values.
type axis struct {
	Interval
	log          bool
	whole        bool // only whole numbers get ticks
	reversed     bool
	names        []string
	dates        bool
	chosenTicks  []float64 // see Axis.Ticks
	chosenLabels []string
}

func axisAround(data Interval, margin float64, log bool) axis {
	const leastDecades = 1e-9 // on less, a tick's logarithm is too coarse to place it
	data = data.Spread()
	if log && data.HalfWidth() < leastDecades {
		data = data.widened(leastDecades)
	}
	return axis{Interval: data.widened(2 * margin * data.HalfWidth()), log: log}
}

// place is 0 at the left or bottom and 1 at the right or top.
func (a axis) place(scaled float64) float64 {
	if a.reversed {
		return 1 - a.Fraction(scaled)
	}
	return a.Fraction(scaled)
}

type tick struct {
	place    float64
	label    string
	isNumber bool
}

// formula writes a number as print does: with a true minus sign, and with a power of ten in place of an e.
func (t tick) formula(log bool) string {
	if !t.isNumber {
		return t.label
	}
	digits, exponent, hasExponent := strings.Cut(t.label, "e")
	digits = strings.Replace(digits, "-", "−", 1)
	switch {
	case !hasExponent:
		return digits
	case log && digits == "1":
		return "$10^{" + exponent + "}$"
	}
	return digits + "×$10^{" + exponent + "}$"
}

// keepsLabels reports whether each tick says something that its neighbours do not imply.
func (a axis) keepsLabels() bool { return a.names != nil || a.chosenTicks != nil }

// ticks labels round values, about as many as most and no more.
func (a axis) ticks(most int) []tick {
	if a.chosenLabels != nil && len(a.chosenLabels) == 0 { // the ticks stay, without their labels
		a.chosenLabels = nil
		ticks := a.ticks(most)
		for i, t := range ticks {
			ticks[i] = tick{place: t.place}
		}
		return ticks
	}
	if a.chosenTicks != nil {
		return a.ticksAsChosen()
	}
	if a.names != nil {
		return a.nameTicks(most)
	}
	if dates := a.dateTicks(max(most, 2)); dates != nil {
		return dates
	}
	values := a.roundValues(max(most, 2))
	ticks := make([]tick, len(values))
	for i, label := range labels(values) {
		ticks[i] = tick{a.place(Scaled(values[i], a.log)), label, true}
	}
	return ticks
}

// ticksAsChosen gives those that lie on the axis, in its order.
func (a axis) ticksAsChosen() (ticks []tick) {
	const slack = 1e-6 // for a tick at an end, in f32
	rounded := make([]float64, len(a.chosenTicks))
	for i, x := range a.chosenTicks {
		rounded[i] = a.rounded(x)
	}
	numbers := labels(rounded)
	for i, x := range a.chosenTicks {
		t := tick{a.place(Scaled(x, a.log)), numbers[i], true}
		if !(t.place >= -slack && t.place <= 1+slack) {
			continue
		}
		switch {
		case a.chosenLabels != nil:
			t.label, t.isNumber = a.chosenLabels[i], false
		case a.names != nil && isWhole(x) && x >= 0 && x < float64(len(a.names)):
			t.label, t.isNumber = a.names[int(x)], false
		case a.hasCalendar():
			t.label, t.isNumber = dateLabel(x, a.chosenTicks), false
		}
		ticks = append(ticks, t)
	}
	slices.SortStableFunc(ticks, func(s, t tick) int { return cmp.Compare(s.place, t.place) })
	return ticks
}

// rounded drops the digits of a fraction that are too fine to see on the axis, so that pi is 3.142.
func (a axis) rounded(x float64) float64 {
	const fewestDigits, allDigits, unseen = 4, 17, 1e-4
	for digits := fewestDigits; digits < allDigits && (!isWhole(x) || math.Abs(x) > 1<<53); digits++ {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64) // it reads what it wrote
		if math.Abs(a.place(Scaled(short, a.log))-a.place(Scaled(x, a.log))) < unseen {
			return short
		}
	}
	return x
}

func isWhole(x float64) bool { return x == math.Trunc(x) }

// minorTicks gives the places of 2 to 9 times each power of ten, on a log axis that has room for them.
func (a axis) minorTicks() (places []float64) {
	const mostDecades = 9
	if !a.log || a.chosenTicks != nil || a.Hi-a.Lo > mostDecades {
		return nil
	}
	for decade := math.Floor(a.Lo); decade < a.Hi; decade++ {
		for digit := 1.0; digit <= 9; digit++ {
			if at := decade + math.Log10(digit); a.holds(at) {
				places = append(places, a.place(at))
			}
		}
	}
	return places
}

// nameTicks leaves names out, evenly, if there are more than most.
func (a axis) nameTicks(most int) (ticks []tick) {
	shown := a.Overlap(Interval{0, float64(len(a.names) - 1)})
	if shown.Empty() {
		return nil
	}
	first, last := int(math.Ceil(shown.Lo)), int(shown.Hi)
	for i := first; i <= last; i += (last-first)/max(most, 1) + 1 {
		ticks = append(ticks, tick{place: a.place(float64(i)), label: a.names[i]})
	}
	return ticks
}

// ticksAcross gives the most ticks whose labels fit side by side, along an axis of that length.
func (a axis) ticksAcross(length float64, most int, width func(tick) float64) []tick {
	for ; ; most-- {
		ticks, crowded := a.ticks(most), false
		for i := 1; i < len(ticks); i++ {
			room := math.Abs(ticks[i].place-ticks[i-1].place) * length
			crowded = crowded || room < (width(ticks[i])+width(ticks[i-1]))/2
		}
		if !crowded {
			return ticks
		}
		if most <= 2 {
			return ticks[:min(len(ticks), 1)]
		}
	}
}
