package library

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/internal/formats/tabular"
)

func textBuiltins() []builtin.Builtin {
	return builtin.InGroup("Text, dates", []builtin.Builtin{{
		Name: "str", IsFlat: true, Params: `x, format = ""`, Run: str,
		Help: `any value as the string that print shows, or in a format as f"{x:format}" gives it`, Example: `str(1.5) + "s, " + str(pi, ".2f")`,
	}, {
		Name: "upper", Params: "text", Method: builtin.Reads, Run: onEachString(strings.ToUpper),
		Help: "a string, or each of a list, in capital letters", Example: `upper(["a", "b"])`,
	}, {
		Name: "lower", Params: "text", Method: builtin.Reads, Run: onEachString(strings.ToLower),
		Help: "a string, or each of a list, in small letters", Example: `lower("AB")`,
	}, {
		Name: "strip", Params: "text, chars?", Method: builtin.Reads, Run: trimming(strings.TrimFunc),
		Help: "a string, or each of a list, without the spaces at both ends, or without those of chars", Example: `strip("  a b ") + "|"`,
	}, {
		Name: "lstrip", Params: "text, chars?", Method: builtin.Reads, Run: trimming(strings.TrimLeftFunc),
		Help: "strip at the start only", Example: `lstrip("007", "0")`,
	}, {
		Name: "rstrip", Params: "text, chars?", Method: builtin.Reads, Run: trimming(strings.TrimRightFunc),
		Help: "strip at the end only", Example: `rstrip("1.500", "0")`,
	}, {
		Name: "starts_with", Params: "text, part", Method: builtin.Reads, Run: textTest(strings.HasPrefix),
		Help: "whether a string, or each of a list, starts with part", Example: `starts_with(["ab", "b"], "a")`,
	}, {
		Name: "ends_with", Params: "text, part", Method: builtin.Reads, Run: textTest(strings.HasSuffix),
		Help: "whether a string, or each of a list, ends with part", Example: `ends_with("run.csv", ".csv")`,
	}, {
		Name: "contains", Params: "text, part", Method: builtin.Reads, Run: textTest(strings.Contains),
		Help: "whether a string, or each of a list, has part in it", Example: `contains(["ab", "c"], "b")`,
	}, {
		Name: "split", Params: "text, sep?", Method: builtin.Reads, Run: split,
		Help: "the parts of a string between each sep, or between runs of spaces, as a list", Example: `split("run_07.csv", "_")`,
	}, {
		Name: "join", IsFlat: true, Params: `parts, sep = ""`, Method: builtin.Reads, Run: join,
		Help: "the items of a list or a vector as one string, with sep between them", Example: `join(["a", "b"], "/")`,
	}, {
		Name: "replace", Params: "text, old, new", Method: builtin.Reads, Run: replace,
		Help: "a string, or each of a list, with every old replaced by new", Example: `replace("run.csv", ".csv", ".png")`,
	}, {
		Name: "number", Params: `text, *, decimal = "."`, Run: readNumbers,
		Help: "a string as a number, or a list as a vector, read as load reads a cell; an empty one is nan", Example: `number(["07", "$1,200.50", ""])`,
	}, {
		Name: "dates", Params: "text, format?", Run: readDates,
		Help:    `a date, or a list of them, as days since 1970 with the time as a fraction; format is like "%d/%m/%Y %H:%M"`,
		Example: `dates(["1970-01-02", "3 Jan 1970 12:00"])`,
	}, {
		Name: "date_text", Params: "days, format?", Run: writeDates,
		Help: "days since 1970 as a date, or a vector as a list of them", Example: `date_text([0, 365.5], "%b %Y")`,
	}})
}

// textArgument reads "text": a string, or a list of them. [] is taken for an empty list.
func textArgument(c *builtin.Call) value.Value {
	x := c.Arg("text")
	if x.Kind == value.ArrayKind && x.Array().Size() == 0 {
		return value.OfList(value.NewList(nil))
	}
	return c.Want("text", "a string or a list of strings", x.Kind == value.StringKind || x.IsText())
}

func onEachString(change func(string) string) func(*builtin.Call) value.Value {
	return func(c *builtin.Call) value.Value {
		return value.MapText(c.Ctx.Device, c.At.Site, textArgument(c), func(word value.Value) value.Value {
			return value.TextFrom(change(word.Text()), word)
		})
	}
}

func trimming(trim func(string, func(rune) bool) string) func(*builtin.Call) value.Value {
	return func(c *builtin.Call) value.Value {
		drops := unicode.IsSpace
		if c.Has("chars") {
			chars := c.Text("chars")
			drops = func(r rune) bool { return strings.ContainsRune(chars, r) }
		}
		return onEachString(func(text string) string { return trim(text, drops) })(c)
	}
}

func textTest(test func(text, part string) bool) func(*builtin.Call) value.Value {
	return func(c *builtin.Call) value.Value {
		text, part := textArgument(c), c.Text("part")
		return testEachString(c, text, func(word string) bool { return test(word, part) })
	}
}

// testEachString gives a bool for a string, and a mask for a list of them. It tests each different word once.
func testEachString(c *builtin.Call, text value.Value, test func(word string) bool) value.Value {
	if text.Kind == value.StringKind {
		return value.Bool(test(text.Text()))
	}
	dev := c.Ctx.Device
	coded, _ := value.AsCoded(dev, c.At.Site, text)
	passes := make([]bool, len(coded.Words))
	for i, word := range coded.Words {
		passes[i] = test(word)
	}
	return value.OfArray(coded.Look(dev, c.At.Site, value.Upload(dev, c.At.Site, passes).Array()))
}

func split(c *builtin.Call) value.Value {
	text := c.Text("text")
	parts := func() iter.Seq[string] {
		if c.Has("sep") {
			return strings.SplitSeq(text, c.Text("sep"))
		}
		return strings.FieldsSeq(text)
	}
	count := 0
	for range parts() {
		count++
		value.CheckListLength(c.At.Site, count)
	}
	items, source := make([]value.Value, 0, count), c.Arg("text")
	for part := range parts() {
		items = append(items, value.TextFrom(part, source))
	}
	return value.OfList(value.NewList(items))
}

func join(c *builtin.Call) value.Value {
	if sep, parts := c.Arg("parts"), c.Arg("sep"); sep.Kind == value.StringKind && parts.Kind != value.StringKind { // Python's ", ".join(parts)
		c.Set("parts", parts)
		c.Set("sep", sep)
	}
	parts, printer := c.Arg("parts"), c.Ctx.Printer(c.At.Site)
	c.Want("parts", "a list or a vector", parts.Kind == value.ListKind || parts.Kind == value.ArrayKind)
	value.CheckStringSize(c.At.Site, leastJoined(c, parts))
	var joined strings.Builder
	sources, separator := []value.Value{c.Arg("sep")}, ""
	for item := range value.Items(c.At.Site, parts) {
		if item.Kind != value.StringKind {
			printer.Before = joined.Len()
			item = value.Text(printer.Show(item))
		} else if item.HasFileCodes() {
			sources = append(sources[:1], item)
		}
		value.CheckStringSize(c.At.Site, joined.Len()+len(separator)+len(item.Text()))
		joined.WriteString(separator)
		joined.WriteString(item.Text())
		separator = c.Text("sep")
	}
	return value.TextFrom(joined.String(), sources...)
}

// leastJoined is a bound from below on the bytes that join gives, found without making any text.
func leastJoined(c *builtin.Call, parts value.Value) int {
	count := min(value.CountItems(c.At.Site, parts), math.MaxInt32) // more could overflow the product
	separators := max(count-1, 0) * len(c.Text("sep"))
	if parts.Kind == value.ArrayKind {
		return separators + count // a digit for each
	}
	return separators + value.StringBytes(parts.Parts())
}

func replace(c *builtin.Call) value.Value {
	old, replacement := c.Want("old", "a string that is not empty", c.Text("old") != "").Text(), c.Text("new")
	// The words of a list count their growth together.
	replaced := func(texts ...string) (results []string) {
		growth := 0
		for _, text := range texts {
			growth += max(strings.Count(text, old)*(len(replacement)-len(old)), 0)
			value.CheckStringSize(c.At.Site, len(text)+growth)
		}
		for _, text := range texts {
			results = append(results, strings.ReplaceAll(text, old, replacement))
		}
		return results
	}
	if x := c.Arg("text"); x.Kind == value.StringKind {
		return value.TextFrom(replaced(x.Text())[0], x, c.Arg("new"))
	}
	coded := c.Coded("text")
	return coded.Replaced(c.Ctx.Device, c.At.Site, replaced(coded.Words...)).List()
}

// failAtWord names the first row that has one of the words at fault, and why.
func failAtWord(c *builtin.Call, coded value.Coded, faults []error) {
	if !slices.ContainsFunc(faults, func(err error) bool { return err != nil }) {
		return
	}
	row := 0
	for code := range value.Items(c.At.Site, value.OfArray(coded.Codes)) {
		if err := faults[int(code.Re)]; err != nil && coded.Codes.Size() == 1 {
			c.Check(err)
		} else if err != nil {
			c.Fail("at index %d, %w", row, err)
		}
		row++
	}
}

// spread gives each string of an argument the number that its word has: a vector for a list, and a number for one string.
func spread(c *builtin.Call, name string, coded value.Coded, byWord []float64) value.Value {
	if c.Arg(name).Kind != value.ListKind && c.Arg(name).Kind != value.ArrayKind {
		return value.Number(byWord[0])
	}
	return value.OfArray(coded.Look(c.Ctx.Device, c.At.Site, c.Precise(byWord).Array()))
}

func readNumbers(c *builtin.Call) value.Value {
	if x := c.Arg("text"); x.IsNumeric() { // a column that load has already read as numbers
		return x
	}
	decimal := c.OneOf("decimal", ".", ",")[0]
	read := func(word string) (float64, error) {
		z, ok := tabular.ReadNumber(word, decimal)
		if !ok || imag(z) != 0 {
			return 0, fmt.Errorf("%s is not a real number with the decimal mark %q", data.Quote(word), string(decimal))
		}
		if whole, err := strconv.ParseInt(strings.TrimSpace(word), 10, 64); err == nil && int64(real(z)) != whole {
			c.Ctx.NoteAt(c.At.Site, "number rounds whole numbers beyond 2^53")
		}
		return real(z), nil
	}
	if x := c.Arg("text"); x.Kind == value.StringKind {
		n, err := read(x.Text())
		c.Check(err)
		return value.Number(n)
	}
	coded := c.Coded("text").Used(c.Ctx.Device, c.At.Site)
	numbers, faults := make([]float64, len(coded.Words)), make([]error, len(coded.Words))
	for i, word := range coded.Words {
		numbers[i], faults[i] = read(word)
	}
	failAtWord(c, coded, faults)
	return c.Convert(spread(c, "text", coded, numbers), c.Ctx.Device.DefaultFloat())
}
