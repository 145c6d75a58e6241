package library

import (
	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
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
		Name: "_is_among_text", Params: "x, among", Run: isAmongText, IsFlat: true,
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
