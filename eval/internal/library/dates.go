package library

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/formats/calendar"
	"github.com/clrepl/clrepl/internal/formats/tabular"
	"github.com/clrepl/clrepl/kernels/ir"
)

func dateFormat(c *Call) string {
	if !c.has("format") {
		return ""
	}
	return c.want("format", `like "%d/%m/%Y"`, strings.Contains(c.text("format"), "%")).Text()
}

func readDates(c *Call) value.Value {
	var coded value.Coded
	if x := c.arg("text"); x.IsNumeric() { // load has read 20240301 as a number
		coded = asText(c, x, func(numbers []float64) (words []string) {
			for _, n := range numbers {
				words = append(words, strconv.FormatFloat(n, 'f', -1, 64))
			}
			return words
		})
		if value.TypeOf(x) == ir.F32 {
			c.fail("f32 rounds a date such as 20240301; load the column with text=")
		}
	} else {
		coded = c.used(c.coded("text"))
	}
	words := slices.Clone(coded.Words)
	for i, word := range words {
		if tabular.IsMissing(word) || word == "NaT" {
			words[i] = ""
		}
	}
	days, faults := calendar.Parse(words, dateFormat(c))
	failAtWord(c, coded, faults)
	if !c.ctx.Device.Info().Doubles && c.arg("text").Kind != value.StringKind && slices.ContainsFunc(days, func(x float64) bool { return math.Abs(float64(float32(x))-x) > 0 }) {
		c.ctx.NoteAt(c.at.Site, "%s has no f64, so times of day are rounded, by up to some minutes", c.ctx.Device.Info().Name)
	}
	return spread(c, "text", coded, days)
}

// asText names each different number of a vector once, and gives all its elements as those names.
func asText(c *Call, x value.Value, name func(numbers []float64) []string) value.Coded {
	if x.IsReal() {
		return value.Encode(c.ctx.Device, c.at.Site, name([]float64{x.Re}))
	}
	if x.Kind != value.ArrayKind || x.Array().Rank() > 1 || x.Array().Type().IsComplex() {
		c.fail("want a real number or vector, not %s", x.Describe())
	}
	different := c.must(gpu.Unique(x.Array()))
	value.CheckListLength(c.at.Site, different.Size())
	var numbers []float64
	for item := range value.Items(c.at.Site, value.OfArray(different)) {
		numbers = append(numbers, item.Re)
	}
	places := value.Coded{Codes: c.result(gpu.SearchSorted(different, x.Operand(), false)).Array()}
	return places.Replaced(c.ctx.Device, c.at.Site, name(numbers))
}

// checkDateSizes refuses a format that makes so many dates too long: one by itself, or all together beyond an ordinary date's size.
func checkDateSizes(c *Call, count int) {
	const widestDirective, ordinaryDate = 1024, 64
	format := dateFormat(c)
	value.CheckStringSize(c.at.Site, len(format)+widestDirective*strings.Count(format, "%"))
	sample, err := calendar.Format([]float64{0}, format)
	c.check(err)
	value.CheckStringSize(c.at.Site, count*(len(sample[0])-ordinaryDate))
}

func writeDates(c *Call) value.Value {
	coded := asText(c, c.numeric("days"), func(days []float64) []string {
		checkDateSizes(c, len(days))
		words, err := calendar.Format(days, dateFormat(c))
		c.check(err)
		return words
	})
	if c.arg("days").IsScalar() {
		return value.Text(coded.Words[0])
	}
	return coded.List()
}
