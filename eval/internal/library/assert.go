package library

import (
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/plaintext"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func assert(c *builtin.Call) value.Value {
	cond, message := c.Arg("cond"), c.Text("message")
	c.Want("cond", "a bool or an array of bools", cond.IsNumeric() && value.TypeOf(cond) == ir.Bool)
	if c.Everywhere(cond) {
		return value.Nothing()
	}
	text := "assertion failed"
	if message != "" {
		text += ": " + message
	}
	separator := ": "
	for _, comparison := range c.At.Compared {
		if result := comparison.Result; result.IsNumeric() && !c.Everywhere(result) {
			text, separator = text+separator+describeFailure(c, comparison), "; "
		}
	}
	c.At.Fail("%s", text)
	return value.Nothing()
}

// describeFailure shows both sides of a comparison. Of arrays it shows the first elements at fault.
func describeFailure(c *builtin.Call, comparison value.Comparison) string {
	left, right, holds, where := comparison.Left.Plain(), comparison.Right.Plain(), comparison.Result, ""
	if comparison.Close != nil {
		given := c.Ctx.Bind(comparison.Close, c.Ctx.Library.AllClose, value.OfTuple(comparison.Arguments).Plain().Tuple())
		holds = c.Builtin("_is_close", nil, given.Args...)
	}
	if holds.Kind == value.ArrayKind {
		mask, all := holds.Array(), gpu.Reduction{Axis: graph.AllAxes}
		first, good := int(c.Result(gpu.ExtremeIndex(c.Flat(mask), ops.Minimum, all)).Re), int(c.Result(gpu.Sum(mask, all)).Re)
		index := make([]value.Value, mask.Rank())
		for axis := mask.Rank() - 1; axis >= 0; axis-- {
			index[axis], first = builtin.Number(first%mask.Dim(axis)), first/mask.Dim(axis)
		}
		left, right = elementOf(c, left, mask, index), elementOf(c, right, mask, index)
		where = fmt.Sprintf(" at [%s]; it fails for %d of %d elements", c.Ctx.Printer(c.At.Site).ShowAll(index, ", "), mask.Size()-good, mask.Size())
	}
	printer := value.Printer{At: c.At.Site, Digits: value.ExactDigits}
	side := func(x value.Value) string {
		if x.Kind == value.ArrayKind && where != "" { // one element, which a number might round
			return strings.Trim(printer.Show(x), "[]")
		}
		return plaintext.Shortened(printer.Item(x), longestSide)
	}
	if comparison.Close != nil {
		return fmt.Sprintf("%s is not close to %s%s", side(left), side(right), where)
	}
	return fmt.Sprintf("%s %s %s is false%s", side(left), comparison.Symbol, side(right), where)
}

// longestSide is in columns of a terminal.
const longestSide = 200

// elementOf gives what one side has at an index of the result: a string, a number, or an array of one element.
func elementOf(c *builtin.Call, side value.Value, result *graph.Array, index []value.Value) value.Value {
	switch side.Kind {
	case value.ListKind:
		return value.Index(c.Ctx.Device, c.At.Site, side, index)
	case value.ArrayKind:
		ranges := make([]graph.Range, len(index))
		for axis, i := range index {
			ranges[axis] = graph.Range{Start: int(i.Re), Count: 1, Step: 1}
		}
		return c.ArrayResult(c.Broadcast(side.Array(), result.Sizes()...).Slice(ranges...))
	}
	return side
}
