package value

import (
	"math"
	"strconv"
	"strings"
)

const (
	DefaultDigits = 6
	// ExactDigits tell any two f64 values apart, so asking for this many gives the shortest exact text.
	ExactDigits = 17
	// wholeLimit is where whole numbers stop being written out; all below it are exact in f64.
	wholeLimit = 1e15
)

// RealText shows a float of 32 or 64 bits.
func RealText(x float64, digits, bits int) string {
	switch {
	case math.IsNaN(x):
		return "nan"
	case math.IsInf(x, 1):
		return "inf"
	case math.IsInf(x, -1):
		return "-inf"
	case x == math.Trunc(x) && math.Abs(x) < wholeLimit:
		return strconv.FormatFloat(x, 'f', 0, 64)
	case digits < ExactDigits:
		return strconv.FormatFloat(x, 'g', digits, 64)
	case 1 <= math.Abs(x) && math.Abs(x) < wholeLimit:
		return strconv.FormatFloat(x, 'f', -1, bits)
	}
	return strconv.FormatFloat(x, 'g', -1, bits)
}

// ComplexText joins the texts of two parts.
func ComplexText(re, im string) string {
	if !strings.HasPrefix(im, "-") && !strings.HasPrefix(im, "+") {
		im = "+" + im
	}
	return re + im + "i"
}
