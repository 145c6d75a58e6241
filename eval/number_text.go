package eval

import (
	"math"
	"strconv"
	"strings"
)

const (
	defaultDigits = 6
	// exactDigits tell any two f64 values apart, so asking for this many gives the shortest exact text.
	exactDigits = 17
	// wholeLimit is where whole numbers stop being written out; all below it are exact in f64.
	wholeLimit = 1e15
)

// realText shows a float of 32 or 64 bits.
func realText(x float64, digits, bits int) string {
	switch {
	case math.IsNaN(x):
		return "nan"
	case math.IsInf(x, 1):
		return "inf"
	case math.IsInf(x, -1):
		return "-inf"
	case x == math.Trunc(x) && math.Abs(x) < wholeLimit:
		return strconv.FormatFloat(x, 'f', 0, 64)
	case digits < exactDigits:
		return strconv.FormatFloat(x, 'g', digits, 64)
	case 1 <= math.Abs(x) && math.Abs(x) < wholeLimit:
		return strconv.FormatFloat(x, 'f', -1, bits)
	}
	return strconv.FormatFloat(x, 'g', -1, bits)
}

// complexText joins the texts of two parts.
func complexText(re, im string) string {
	if !strings.HasPrefix(im, "-") && !strings.HasPrefix(im, "+") {
		im = "+" + im
	}
	return re + im + "i"
}
