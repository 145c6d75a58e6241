package builtin

import "github.com/clrepl/clrepl/eval/internal/value"

// ReadZip checks the arguments of zip or of enumerate, and gives a value.Zip of them.
func ReadZip(c *Call) value.Value {
	sequences, first := c.Rest, 0
	if c.Signature == c.Ctx.Library.Enumerate.Signature() {
		sequences, first = []value.Value{Number(c.Whole("start")), c.Arg("items")}, 1
	}
	if len(sequences) == 0 {
		c.Fail("there is nothing to go over")
	}
	length := value.CountItems(c.At.Site, sequences[first])
	for _, x := range sequences[first+1:] {
		if other := value.CountItems(c.At.Site, x); other != length {
			c.Fail("the lengths %d and %d differ; cut the longer one, as in b[:len(a)]", length, other)
		}
	}
	return value.Zip(sequences)
}
