package plot

import (
	"math"
	"strings"
	"testing"
)

func TestTicksAreRoundAndTellValuesApart(t *testing.T) {
	for _, c := range []struct {
		axis axis
		want string
	}{
		{axis{Interval: Interval{0, 1}}, "0 0.2 0.4 0.6 0.8 1"},
		{axis{Interval: Interval{-0.31, 0.31}}, "-0.2 0 0.2"},
		{axis{Interval: Interval{0, 1e8}}, "0 2e7 4e7 6e7 8e7 1e8"},
		{axis{Interval: Interval{1e9, 1e9 + 2}}, "1000000000 1000000000.5 1000000001 1000000001.5 1000000002"},
		{axis{Interval: Interval{1e-9, 3e-9}}, "1e-9 1.5e-9 2e-9 2.5e-9 3e-9"},
		{axis{Interval: Interval{-math.MaxFloat64, math.MaxFloat64}}, "-1e308 0 1e308"},
		{axis{Interval: Interval{-0.5, 2.5}, whole: true}, "0 1 2"},
		{axis{Interval: Interval{0, 3}, log: true}, "1 10 100 1000"},
		{axis{Interval: Interval{0, 1.5}, log: true}, "1 2 5 10 20"},
		{axis{Interval: Interval{2, 2.1}, log: true}, "100 105 110 115 120 125"},
		{axis{Interval: Interval{-320, 308}, log: true}, "1e-200 1 1e200"},
	} {
		var got []string
		for _, tick := range c.axis.ticks(6) {
			got = append(got, tick.label)
			if !(tick.place > -1e-6 && tick.place < 1+1e-6) {
				t.Errorf("%+v: the tick %s is at %g", c.axis, tick.label, tick.place)
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v: got %v, want %s", c.axis, got, c.want)
		}
	}
}
