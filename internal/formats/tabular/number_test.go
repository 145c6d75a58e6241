package tabular

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFastPathRoundsAsStrconvDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[0-9]{1,20}(\.[0-9]{1,20})?(e-?[0-9]{1,2})?`).Draw(t, "text")
		want, _ := strconv.ParseFloat(text, 64)
		for _, decimal := range []byte(".,") {
			format := numberFormat{decimal: decimal}
			got := format.read([]byte(strings.ReplaceAll(text, ".", string(decimal))))
			if !got.kind.isNumber() || math.Float64bits(got.real) != math.Float64bits(want) {
				t.Fatalf("with %c got %v, want %v", decimal, got, want)
			}
		}
	})
}
