package library

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/internal/formats/tabular"
)

func textBuiltins() []Builtin {
	return inGroup("Text, dates", []Builtin{{
		Name: "split", params: "text, sep?", Method: Reads, run: split,
		Help: "the parts of a string between each sep, or between runs of spaces, as a list", Example: `split("run_07.csv", "_")`,
	}, {
		Name: "join", params: `parts, sep = ""`, Method: Reads, run: join,
		Help: "the items of a list or a vector as one string, with sep between them", Example: `join(["a", "b"], "/")`,
	}, {
		Name: "replace", params: "text, old, new", run: replace,
		Help: "a string, or each of a list, with every old replaced by new", Example: `replace("run.csv", ".csv", ".png")`,
	}, {
		Name: "number", params: `text, *, decimal = "."`, run: readNumbers,
		Help: "a string as a number, or a list as a vector, read as load reads a cell; an empty one is nan", Example: `number(["07", "$1,200.50", ""])`,
	}, {
		Name: "dates", params: "text, format?", run: readDates,
		Help:    `a date, or a list of them, as days since 1970 with the time as a fraction; format is like "%d/%m/%Y %H:%M"`,
		Example: `dates(["1970-01-02", "3 Jan 1970 12:00"])`,
	}, {
		Name: "date_text", params: "days, format?", run: writeDates,
		Help: "days since 1970 as a date, or a vector as a list of them", Example: `date_text([0, 365.5], "%b %Y")`,
	}})
}

func split(c *Call) value.Value {
	text := c.text("text")
	parts := func() iter.Seq[string] {
		if c.has("sep") {
			return strings.SplitSeq(text, c.text("sep"))
		}
		return strings.FieldsSeq(text)
	}
	count := 0
	for range parts() {
		count++
		value.CheckListLength(c.at.Site, count)
	}
	items, source := make([]value.Value, 0, count), c.arg("text")
	for part := range parts() {
		items = append(items, value.TextFrom(part, source))
	}
	return value.OfList(value.NewList(items))
}

func join(c *Call) value.Value {
	parts, printer := c.arg("parts"), c.ctx.Printer(c.at.Site)
	c.want("parts", "a list or a vector", parts.Kind == value.ListKind || parts.Kind == value.ArrayKind)
	value.CheckStringSize(c.at.Site, leastJoined(c, parts))
	var joined strings.Builder
	sources, separator := []value.Value{c.arg("sep")}, ""
	for item := range value.Items(c.at.Site, parts) {
		if item.Kind != value.StringKind {
			printer.Before = joined.Len()
			item = value.Text(printer.Show(item))
		} else if item.HasFileCodes() {
			sources = append(sources[:1], item)
		}
		value.CheckStringSize(c.at.Site, joined.Len()+len(separator)+len(item.Text()))
		joined.WriteString(separator)
		joined.WriteString(item.Text())
		separator = c.text("sep")
	}
	return value.TextFrom(joined.String(), sources...)
}

// leastJoined is a bound from below on the bytes that join gives, found without making any text.
func leastJoined(c *Call, parts value.Value) int {
	count := min(value.CountItems(c.at.Site, parts), math.MaxInt32) // more could overflow the product
	separators := max(count-1, 0) * len(c.text("sep"))
	if parts.Kind == value.ArrayKind {
		return separators + count // a digit for each
	}
	return separators + value.StringBytes(parts.Parts())
}

func replace(c *Call) value.Value {
	old, replacement := c.want("old", "a string that is not empty", c.text("old") != "").Text(), c.text("new")
	// The words of a list count their growth together.
	replaced := func(texts ...string) (results []string) {
		growth := 0
		for _, text := range texts {
			growth += max(strings.Count(text, old)*(len(replacement)-len(old)), 0)
			value.CheckStringSize(c.at.Site, len(text)+growth)
		}
		for _, text := range texts {
			results = append(results, strings.ReplaceAll(text, old, replacement))
		}
		return results
	}
	if x := c.arg("text"); x.Kind == value.StringKind {
		return value.TextFrom(replaced(x.Text())[0], x, c.arg("new"))
	}
	coded := c.coded("text")
	return coded.Replaced(c.ctx.Device, c.at.Site, replaced(coded.Words...)).List()
}

// failAtWord names the first row that has one of the words at fault, and why.
func failAtWord(c *Call, coded value.Coded, faults []error) {
	if !slices.ContainsFunc(faults, func(err error) bool { return err != nil }) {
		return
	}
	row := 0
	for code := range value.Items(c.at.Site, value.OfArray(coded.Codes)) {
		if err := faults[int(code.Re)]; err != nil && coded.Codes.Size() == 1 {
			c.check(err)
		} else if err != nil {
			c.fail("at index %d, %w", row, err)
		}
		row++
	}
}

// spread gives each string of an argument the number that its word has: a vector for a list, and a number for one string.
func spread(c *Call, name string, coded value.Coded, byWord []float64) value.Value {
	if c.arg(name).Kind != value.ListKind && c.arg(name).Kind != value.ArrayKind {
		return value.Number(byWord[0])
	}
	return value.OfArray(coded.Look(c.ctx.Device, c.at.Site, c.precise(byWord).Array()))
}

func readNumbers(c *Call) value.Value {
	if x := c.arg("text"); x.IsNumeric() { // a column that load has already read as numbers
		return x
	}
	decimal := c.oneOf("decimal", ".", ",")[0]
	read := func(word string) (float64, error) {
		z, ok := tabular.ReadNumber(word, decimal)
		if !ok || imag(z) != 0 {
			return 0, fmt.Errorf("%s is not a real number with the decimal mark %q", data.Quote(word), string(decimal))
		}
		if whole, err := strconv.ParseInt(strings.TrimSpace(word), 10, 64); err == nil && int64(real(z)) != whole {
			c.ctx.NoteAt(c.at.Site, "number rounds whole numbers beyond 2^53")
		}
		return real(z), nil
	}
	if x := c.arg("text"); x.Kind == value.StringKind {
		n, err := read(x.Text())
		c.check(err)
		return value.Number(n)
	}
	coded := c.used(c.coded("text"))
	numbers, faults := make([]float64, len(coded.Words)), make([]error, len(coded.Words))
	for i, word := range coded.Words {
		numbers[i], faults[i] = read(word)
	}
	failAtWord(c, coded, faults)
	return c.convert(spread(c, "text", coded, numbers), c.ctx.Device.DefaultFloat())
}
