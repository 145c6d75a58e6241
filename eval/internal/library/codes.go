package library

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/formats/tabular"
)

// codeBuiltins let std sort and group a list of strings as integers, which are in the same order.
func codeBuiltins() []builtin.Builtin {
	return []builtin.Builtin{{
		Name: "_encode", Params: "text",
		Run: func(c *builtin.Call) value.Value {
			coded := c.Coded("text")
			return value.OfTuple([]value.Value{coded.List(), value.OfArray(coded.Codes)})
		},
	}, {
		Name: "_decode", Params: "text, codes",
		Run: func(c *builtin.Call) value.Value { return c.Coded("text").With(c.Array("codes")).List() },
	}, {
		Name: "_codes_together", Params: "a, b",
		Run: func(c *builtin.Call) value.Value {
			both := value.Together(c.Ctx.Device, c.At.Site, c.Coded("a"), c.Coded("b"))
			return value.OfTuple([]value.Value{value.OfArray(both[0].Codes), value.OfArray(both[1].Codes)})
		},
	}, {
		Name: "_is_among_text", Params: "x, among", Run: isAmongText, IsFlat: true,
	}, {
		Name: "_spelled", Params: "x", IsFlat: true, Run: spellNumbers,
	}, {
		Name: "_is_missing_text", Params: "x", IsFlat: true,
		Run: func(c *builtin.Call) value.Value { return testEachString(c, c.Arg("x"), isMissingText) },
	}}
}

func isAmongText(c *builtin.Call) value.Value {
	among := map[string]bool{}
	if empty := c.Arg("among"); empty.Kind != value.ArrayKind || empty.Array().Size() > 0 {
		for _, word := range c.Coded("among").Used(c.Ctx.Device, c.At.Site).Words {
			among[word] = true
		}
	}
	return testEachString(c, c.Arg("x"), func(word string) bool { return among[word] })
}

// isMissingText takes the marks of a missing number, but for those that are spelled as a name is: Na is sodium.
func isMissingText(word string) bool {
	return tabular.IsMissing(word) && !slices.Contains([]string{"Na", "Nan", "Null"}, strings.TrimSpace(word))
}

// spellNumbers gives a list with the shortest exact text of each element of a vector.
func spellNumbers(c *builtin.Call) value.Value {
	const exactDigits = 17
	x := c.Vector("x")
	value.CheckListLength(c.At.Site, x.Size())
	elements, err := x.Peek(graph.Range{Count: x.Size(), Step: 1})
	c.Check(err)
	texts := make([]string, x.Size())
	for i := range texts {
		texts[i] = value.ElementText(value.ElementAt(elements, x.Type(), i), x.Type(), exactDigits)
	}
	return value.OfList(value.NewFileList(texts))
}
