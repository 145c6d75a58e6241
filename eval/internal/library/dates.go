package library

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/formats/calendar"
	"github.com/clrepl/clrepl/internal/formats/tabular"
	"github.com/clrepl/clrepl/kernels/ir"
)

func dateFormat(c *builtin.Call) string {
	if !c.Has("format") {
		return ""
	}
	return c.Want("format", `like "%d/%m/%Y"`, strings.Contains(c.Text("format"), "%")).Text()
}

func readDates(c *builtin.Call) value.Value {
	var coded value.Coded
	if x := c.Arg("text"); x.IsNumeric() { // load has read 20240301 as a number
		coded = asText(c, x, func(numbers []float64) (words []string) {
			for _, n := range numbers {
				words = append(words, strconv.FormatFloat(n, 'f', -1, 64))
			}
			return words
		})
		if value.TypeOf(x) == ir.F32 {
			c.Fail("f32 rounds a date such as 20240301; load the column with text=")
		}
	} else {
		coded = c.Coded("text").Used(c.Ctx.Device, c.At.Site)
	}
	words := slices.Clone(coded.Words)
	for i, word := range words {
		if tabular.IsMissing(word) || word == "NaT" {
			words[i] = ""
		}
	}
	days, faults := calendar.Parse(words, dateFormat(c))
	failAtWord(c, coded, faults)
	if !c.Ctx.Device.Info().Doubles && c.Arg("text").Kind != value.StringKind && slices.ContainsFunc(days, func(x float64) bool { return math.Abs(float64(float32(x))-x) > 0 }) {
		c.Ctx.NoteAt(c.At.Site, "%s has no f64, so times of day are rounded, by up to some minutes", c.Ctx.Device.Info().Name)
	}
	return spread(c, "text", coded, days)
}

// asText names each different number of a vector once, and gives all its elements as those names.
func asText(c *builtin.Call, x value.Value, name func(numbers []float64) []string) value.Coded {
	if x.IsReal() {
		return value.Encode(c.Ctx.Device, c.At.Site, name([]float64{x.Re}))
	}
	if x.Kind != value.ArrayKind || x.Array().Rank() > 1 || x.Array().Type().IsComplex() {
		c.Fail("want a real number or vector, not %s", x.Describe())
	}
	different := c.Must(gpu.Unique(x.Array()))
	value.CheckListLength(c.At.Site, different.Size())
	var numbers []float64
	for item := range value.Items(c.At.Site, value.OfArray(different)) {
		numbers = append(numbers, item.Re)
	}
	places := value.Coded{Codes: c.Result(gpu.SearchSorted(different, x.Operand(), false)).Array()}
	return places.Replaced(c.Ctx.Device, c.At.Site, name(numbers))
}

// checkDateSizes refuses a format that makes so many dates too long: one by itself, or all together beyond an ordinary date's size.
func checkDateSizes(c *builtin.Call, count int) {
	const widestDirective, ordinaryDate = 1024, 64
	format := dateFormat(c)
	value.CheckStringSize(c.At.Site, len(format)+widestDirective*strings.Count(format, "%"))
	sample, err := calendar.Format([]float64{0}, format)
	c.Check(err)
	value.CheckStringSize(c.At.Site, count*(len(sample[0])-ordinaryDate))
}

func writeDates(c *builtin.Call) value.Value {
	coded := asText(c, c.Numeric("days"), func(days []float64) []string {
		checkDateSizes(c, len(days))
		words, err := calendar.Format(days, dateFormat(c))
		c.Check(err)
		return words
	})
	if c.Arg("days").IsScalar() {
		return value.Text(coded.Words[0])
	}
	return coded.List()
}
