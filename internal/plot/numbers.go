package plot

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// This file finds round numbers for an axis, and writes them.

func (a axis) roundValues(most int) []float64 {
	if !a.log {
		return multiples(a.Interval, most, a.whole)
	}
	const fewestTicks = 3
	var values []float64
	if decades := multiples(a.Interval, most, true); len(decades) >= min(fewestTicks, most) || a.Hi-a.Lo > fewestTicks {
		for _, exponent := range decades {
			if x := decimal(1, int(exponent)); x > 0 && !math.IsInf(x, 0) {
				values = append(values, x)
			}
		}
		return values
	}
	plain := Interval{max(math.Pow(10, a.Lo), math.SmallestNonzeroFloat64), min(math.Pow(10, a.Hi), math.MaxFloat64)}
	for exponent := int(math.Floor(a.Lo)); float64(exponent) <= a.Hi; exponent++ {
		for _, digit := range []int64{1, 2, 5} {
			if x := decimal(digit, exponent); plain.Lo <= x && x <= plain.Hi {
				values = append(values, x)
			}
		}
	}
	if len(values) > max(most+1, 2*fewestTicks-1) { // then there are at least two powers of ten
		return slices.DeleteFunc(values, func(x float64) bool { return strconv.FormatFloat(x, 'e', 0, 64)[0] != '1' })
	}
	if len(values) < fewestTicks {
		return multiples(plain, most, a.whole)
	}
	return values
}

// multiples gives those of the least step of 1, 2 or 5 times a power of ten that has no more than most.
func multiples(v Interval, most int, whole bool) []float64 {
	const slack = 1e-9 // of a step: rounding must not cost the tick at an end
	if v.HalfWidth() <= 0 {
		return []float64{v.Lo}
	}
	exponent := int(math.Floor(Scaled(v.HalfWidth(), true) - math.Log10(float64(most))))
	if whole {
		exponent = max(exponent, 0)
	}
	for ; ; exponent++ {
		for _, digit := range []int64{1, 2, 5} {
			step := decimal(digit, exponent)
			first, last := math.Ceil(v.Lo/step-slack), math.Floor(v.Hi/step+slack)
			if step == 0 || last-first >= float64(most) {
				continue
			}
			var values []float64
			for i := int64(first); i <= int64(last); i++ {
				values = append(values, decimal(i*digit, exponent))
			}
			return values
		}
	}
}

// decimal is the float nearest to digits times a power of ten, so it prints as just those digits.
func decimal(digits int64, exponent int) float64 {
	x, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", digits, exponent), 64) // out of range is 0 or infinity
	return x
}

// labels writes all the values plainly, unless exponents make the longest clearly shorter.
func labels(values []float64) []string {
	const plainEnough = 6 // as in 100000 and 0.0001
	var plain, short []string
	var plainLength, shortLength int
	for _, x := range values {
		p, s := strconv.FormatFloat(x, 'f', -1, 64), "0"
		if x != 0 {
			digits, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, 64), "e")
			power, _ := strconv.Atoi(exponent)
			s = digits
			if power != 0 {
				s += "e" + strconv.Itoa(power)
			}
		}
		plain, short = append(plain, p), append(short, s)
		plainLength = max(plainLength, len(strings.TrimPrefix(p, "-")))
		shortLength = max(shortLength, len(strings.TrimPrefix(s, "-")))
	}
	if plainLength <= max(plainEnough, shortLength) {
		return plain
	}
	return short
}

// alignDecimals gives evenly spaced numbers one count of decimals, as print has them: 0.5, 1.0, 1.5.
func alignDecimals(ticks []tick) {
	most := 0
	for _, t := range ticks {
		_, decimals, _ := strings.Cut(t.label, ".")
		if !t.isNumber || strings.Contains(t.label, "e") {
			return
		}
		most = max(most, len(decimals))
	}
	for i := 0; i < len(ticks) && most > 0; i++ {
		whole, decimals, _ := strings.Cut(ticks[i].label, ".")
		ticks[i].label = whole + "." + decimals + strings.Repeat("0", most-len(decimals))
	}
}
