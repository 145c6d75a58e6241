// Package ranks is the built-ins by which the processes of an MPI job exchange values. Package mpi moves the bytes.
package ranks

import (
	"fmt"
	"io"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/mpi"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Builtins lists the package's rows of the library.
func Builtins() []builtin.Builtin {
	return builtin.InGroup("Clusters", []builtin.Builtin{{
		Name: "rank", IsFixed: true, Run: func(c *builtin.Call) value.Value { return builtin.Number(ranks(c).Rank()) },
		Help: "which of the processes that mpiexec started this is, from 0; run alone, 0", Example: "rank()",
	}, {
		Name: "ranks", IsFixed: true, Run: func(c *builtin.Call) value.Value { return builtin.Number(ranks(c).Size()) },
		Help: "how many processes mpiexec started; run alone, 1", Example: "ranks()",
	}, {
		Name: "all_sum", Params: "x", Run: acrossRanks(ops.Add),
		Help: "adds up the x of every rank, element by element, and gives each the result", Example: "all_sum([1, 2] + rank())",
	}, {
		Name: "all_min", Params: "x", Run: acrossRanks(ops.Minimum),
		Help: "the least x of any rank, element by element", Example: "all_min(rank())",
	}, {
		Name: "all_max", Params: "x", Run: acrossRanks(ops.Maximum),
		Help: "the greatest x of any rank, element by element", Example: "all_max(rank())",
	}, {
		Name: "all_gather", Params: "x", Run: func(c *builtin.Call) value.Value { return gathered(c, c.Arg("x")) },
		Help: "joins the x of every rank in order, along the first axis, whose length may differ", Example: "all_gather(rank())",
	}, {
		Name: "broadcast", Params: "x, root = 0", Run: broadcast,
		Help: "gives every rank the x of one; for arrays of different shapes, see help(\"broadcasting\")", Example: "broadcast([1, 2])",
	}, {
		Name: "exchange", Params: "x, to?, from?", Run: exchange,
		Help:    "sends x to one rank, and gives what arrives from another; from -1 or ranks(), which are nobody, it gives zeros",
		Example: "exchange([1, 2], to=(rank() + 1) % ranks(), from=(rank() - 1) % ranks())",
	}})
}

func ranks(c *builtin.Call) *mpi.World {
	c.Check(c.Ctx.Ranks.Start())
	return c.Ctx.Ranks
}

func rankCall(c *builtin.Call, form string, note mpi.Note) mpi.Call {
	return mpi.Call{Name: c.Signature.Name, Form: form, Site: c.At.Site, Note: note}
}

func meet(c *builtin.Call, form string, note mpi.Note) []mpi.Note {
	notes, err := ranks(c).Meet(flow(c, nil, nil).Stop, rankCall(c, form, note))
	c.Check(err)
	return notes
}

func flow(c *builtin.Call, source io.ReaderAt, result io.WriterAt) mpi.Flow {
	return mpi.Flow{Stop: c.Ctx.Program.RunContext().Done(), Source: source, Result: result}
}

func bytesOf(c *builtin.Call, x value.Value) graph.Bytes {
	data, err := c.Ctx.Device.BytesOf(x.Array())
	c.Check(err)
	return data
}

func newBytes(c *builtin.Call, t ir.Type, sizes []int) graph.Bytes {
	data, err := c.Ctx.Device.NewBytes(t, sizes)
	c.Check(err)
	return data
}

func noteOf(x value.Value) mpi.Note { return mpi.Note{Number: complex(x.Re, x.Im)} }

// formOf describes what two ranks' values must have in common. It refuses one that is not made of numbers.
func formOf(c *builtin.Call, x value.Value) string {
	switch {
	case x.Kind == value.NumberKind:
		return "a number"
	case x.Kind == value.BoolKind:
		return "a bool"
	case x.Kind == value.TableKind:
		return fmt.Sprintf("a table of %q", x.Table().Names)
	case x.Kind == value.ListKind && (x.List().Len() == 0 || !x.List().IsText()):
		return "a list of " + fault.Plural(x.List().Len(), "value")
	case x.Kind == value.UnreadableKind:
		c.Check(x.NotNumbers())
	case !x.IsNumeric():
		c.Fail("x must be a number or an array, or a table or list of those, not %s", x.Describe())
	}
	return x.Describe()
}

// byParts makes a table or a list like x, from what each of its parts gives.
func byParts(c *builtin.Call, x value.Value, each func(value.Value) value.Value) value.Value {
	if x.Kind == value.TableKind {
		result := &value.Table{}
		for i, name := range x.Table().Names {
			result.Add(name, each(x.Table().Values[i]))
		}
		return value.OfTable(result)
	}
	var items []value.Value
	for _, item := range x.List().Items(c.At.Site) {
		items = append(items, each(item))
	}
	return value.OfList(value.NewList(items))
}

func acrossRanks(op ops.Code) func(*builtin.Call) value.Value {
	return func(c *builtin.Call) value.Value { return reducedAcross(c, op, c.Arg("x")) }
}

func reducedAcross(c *builtin.Call, op ops.Code, x value.Value) value.Value {
	switch {
	case !x.IsNumeric():
		meet(c, formOf(c, x), mpi.Note{})
		return byParts(c, x, func(part value.Value) value.Value { return reducedAcross(c, op, part) })
	case op != ops.Add && value.TypeOf(x).IsComplex():
		c.Fail("complex values have no order")
	case op == ops.Add && x.Kind == value.BoolKind:
		x = value.Number(x.Re)
	case op == ops.Add && value.TypeOf(x) == ir.Bool:
		x = c.Result(c.Ctx.Device.Convert(x.Operand(), ir.I64))
	}
	notes := meet(c, formOf(c, x), noteOf(x))
	if x.IsScalar() {
		total := []float64{real(notes[0].Number), imag(notes[0].Number)}
		for _, note := range notes[1:] {
			foldInto[float64](op)(ir.Bytes(total), ir.Bytes([]complex128{note.Number}))
		}
		return value.Value{Kind: x.Kind, Re: total[0], Im: total[1]}
	}
	if len(notes) == 1 {
		return x
	}
	t := x.Array().Type()
	folds := map[ir.Type]func(into, next []byte){ir.Bool: foldInto[uint8](op), ir.I64: foldInto[int64](op), ir.F32: foldInto[float32](op), ir.F64: foldInto[float64](op)}
	if t.IsComplex() {
		folds[t] = folds[t.Real()]
	}
	result := newBytes(c, t, x.Array().Sizes())
	c.Check(ranks(c).Reduce(flow(c, bytesOf(c, x), result), result.Len(), folds[t]))
	return value.OfArray(result.Array)
}

// foldInto works on the host, where the bytes are already. Go's min and max treat NaN and -0 as the language's do.
func foldInto[T uint8 | int64 | float32 | float64](op ops.Code) func(into, next []byte) {
	return func(into, next []byte) {
		totals := ir.Elements[T](into)
		for i, x := range ir.Elements[T](next) {
			switch op {
			case ops.Minimum:
				totals[i] = min(totals[i], x)
			case ops.Maximum:
				totals[i] = max(totals[i], x)
			default:
				totals[i] += x
			}
		}
	}
}

func exchange(c *builtin.Call) value.Value {
	size := ranks(c).Size()
	partner := func(name string) int {
		if !c.Has(name) {
			return mpi.Nobody
		}
		rank := c.Whole(name)
		c.Want(name, fmt.Sprintf("a rank from 0 to %d, or -1 or %d for nobody", size-1, size), rank >= -1 && rank <= size)
		if rank == size {
			return mpi.Nobody
		}
		return rank
	}
	if !c.Has("to") && !c.Has("from") {
		c.Fail("give to=, from= or both")
	}
	return exchanged(c, c.Arg("x"), partner("to"), partner("from"))
}

func exchanged(c *builtin.Call, x value.Value, to, from int) value.Value {
	call, flow, size, result := rankCall(c, formOf(c, x), noteOf(x)), flow(c, nil, nil), int64(0), x
	if x.Kind == value.ArrayKind && ranks(c).Size() > 1 {
		source := bytesOf(c, x)
		flow.Source, size = source, source.Len()
		if from != mpi.Nobody {
			arriving := newBytes(c, x.Array().Type(), x.Array().Sizes())
			flow.Result, result = arriving, value.OfArray(arriving.Array)
		}
	}
	arrived, err := ranks(c).Exchange(flow, call, size, to, from)
	c.Check(err)
	switch {
	case x.IsScalar():
		return value.Value{Kind: x.Kind, Re: real(arrived.Number), Im: imag(arrived.Number)}
	case x.Kind != value.ArrayKind:
		return byParts(c, x, func(part value.Value) value.Value { return exchanged(c, part, to, from) })
	case from == mpi.Nobody:
		return c.ArrayResult(gpu.Full(c.Ctx.Device, x.Array().Type(), x.Array().Sizes(), graph.Number{Type: ir.Bool}))
	}
	return result
}
