// Package intrinsic lowers calls of the built-ins that are written in Go, from operands to operands. Like package emit,
// on which it is built, it knows nothing of a script's variables, frames or loops.
//
// [Calls] gives a primitive's [Lowering] the call's [Arguments], and has what those share to read them. The lowerings
// themselves are in package primitive. An elementwise operation needs none of its own.
package intrinsic

import (
	"fmt"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Lowering is the loop form of a primitive.
type Lowering func(c *Calls, args Arguments) emit.Operand

// Calls lowers calls of built-ins.
type Calls struct {
	*emit.Builder
	Numbers    *emit.Numbers
	Arrays     *emit.Arrays
	Subscripts *emit.Subscripts
	Operators  *emit.Operators
	Caller

	Context   *builtin.Context
	Lowerings []Lowering // by the number of the primitive
}

// Caller is what a lowering may ask of the code around the call.
type Caller interface {
	// NextStream is for a random array of some dims, whose elements take the positions from first on.
	NextStream(dims []nest.Reg) (seed, stream, first nest.Reg)
	// CallFunction lowers a call of a function of any kind.
	CallFunction(fn emit.Operand, args []emit.Operand) emit.Operand
	// CallSmallForm lowers a function of std that stands in for a primitive. It is refused where that has been found not to suit.
	CallSmallForm(name string, args ...emit.Operand) emit.Operand
	// Speculates reports whether what is usual may be guarded, so that what is rare need not be lowered.
	Speculates() bool
}

// Arguments are those of a built-in, by parameter.
type Arguments struct {
	signature    *value.Signature
	Values, Rest []emit.Operand
}

func (a Arguments) Get(name string) emit.Operand { return a.Values[a.signature.Index(name)] }
func (a Arguments) Has(name string) bool         { return !a.Get(name).IsNothing() }

// Arguments binds those of a call to the parameters of a built-in.
func (c *Calls) Arguments(b *builtin.Builtin, args []emit.Operand, keywords []string) Arguments {
	values, rest := c.Bind(b.Signature(), args, keywords)
	return Arguments{b.Signature(), values, rest}
}

// Bind puts each argument in its parameter's place, and gives those that have none.
func (c *Calls) Bind(s *value.Signature, args []emit.Operand, keywords []string) (bound, rest []emit.Operand) {
	unnamed := len(args) - len(keywords)
	c.RefuseUnless(unnamed <= s.Positional || s.Variadic)
	bound = make([]emit.Operand, len(s.Parameters))
	rest = args[copy(bound[:s.Positional], args[:unnamed]):unnamed]
	for k, name := range keywords {
		i := s.Index(name)
		c.RefuseUnless(i >= 0 && bound[i].IsNothing())
		bound[i] = args[unnamed+k]
	}
	for i, p := range s.Parameters {
		if bound[i].IsNothing() || (bound[i].IsLeftOut() && s.DropsNone && p.Optional && !p.KeepsNone) {
			c.RefuseUnless(p.Optional)
			bound[i] = c.Numbers.Literal(p.Fallback)
		}
	}
	return bound, rest
}

// Call lowers a call of a built-in, or refuses it.
func (c *Calls) Call(b *builtin.Builtin, args []emit.Operand, keywords []string) emit.Operand {
	switch {
	case b.Pairwise != ops.None && len(args) == 2 && len(keywords) == 0:
		return c.Operators.Compute(c.Row(b.Pairwise), args...)
	case b.Op != nil:
		return c.Operators.Compute(b.Op, c.Arguments(b, args, keywords).Values...)
	case b.IsFixed:
		c.RefuseUnless(len(args) == 0)
		return c.Numbers.Literal(c.Context.Invoke(&value.CallSite{Site: c.At()}, b, nil))
	case !c.Supports(b):
		c.Unsupported(b.Name)
	}
	return c.Lowerings[b.Primitive](c, c.Arguments(b, args, keywords))
}

// Supports reports whether some calls of a built-in can be lowered here.
func (c *Calls) Supports(b *builtin.Builtin) bool {
	return b.Op != nil || b.IsFixed || c.Lowerings[b.Primitive] != nil
}

// Compute applies an elementwise operation.
func (c *Calls) Compute(code ops.Code, args ...emit.Operand) emit.Operand {
	return c.Operators.Compute(c.Row(code), args...)
}

// Integer gives a size or an index as a number.
func (c *Calls) Integer(r nest.Reg) emit.Operand { return emit.Operand{Number: c.Numbers.Integer(r)} }

// Everywhere gives whether a bool, or every element of an array of them, is true.
func (c *Calls) Everywhere(holds emit.Operand) nest.Reg {
	if holds.Array == nil {
		return c.Numbers.Truth(holds)
	}
	c.RefuseUnless(holds.Array.Type == ir.Bool)
	return c.Arrays.Total(ops.Minimum, holds.Array)
}

// Meet is builtin.Call.Meet: it guards that an argument is of its kind, and gives it the form that the kind promises.
func (c *Calls) Meet(kind builtin.Kind, x emit.Operand) emit.Operand {
	switch kind {
	case builtin.Array, builtin.Vector, builtin.Matrices:
		c.RefuseUnless(x.Array != nil && (kind == builtin.Array || (x.Array.Rank() == 1) == (kind == builtin.Vector)))
	case builtin.Numeric, builtin.Keys:
		c.RefuseUnless(x.Array != nil || x.Number != nil)
	case builtin.Reals, builtin.Each:
		c.RefuseUnless((x.Array != nil || x.Number != nil) && !c.Numbers.TypeOf(x).IsComplex())
		if kind == builtin.Each && x.Number != nil { // in double precision, whatever the type of the element
			return emit.Operand{Number: &emit.Number{Value: c.Convert(x.Number.Value, ir.F64)}}
		}
	case builtin.Elements:
		return emit.Operand{Array: c.Elements(x)}
	case builtin.Scalar:
		c.RefuseUnless(x.Number != nil)
	case builtin.Real:
		c.RefuseUnless(x.Number != nil && !c.Numbers.TypeOf(x).IsComplex())
		return c.Operators.Unary("+", x) // which makes a number of a bool
	case builtin.Whole:
		return c.Integer(c.Numbers.WholeNumber(x))
	case builtin.Count, builtin.Positive, builtin.Population:
		if x.Number == nil && kind == builtin.Population {
			return emit.Operand{Array: c.Arrays.Compact(x)}
		}
		n, least := c.Numbers.WholeNumber(x), 0.0
		if kind == builtin.Positive {
			least = 1
		}
		c.OnFailure(fmt.Sprint("a count must be ", least, " or more, not %s"), n)
		c.Guard(c.Op(ops.GreaterEqual, n, c.Int(int64(least))))
		c.Assume(n, least, emit.LargestWhole)
		return c.Integer(n)
	case builtin.Flag:
		c.Numbers.Truth(x)
	case builtin.Text:
		c.Text(x)
	case builtin.Type:
		return c.TypeName(c.Dtype(x, ir.F64))
	case builtin.Sizes:
		var sizes []emit.Operand
		for _, size := range c.NewDims(c.Sizes(x)...) {
			sizes = append(sizes, c.Integer(size))
		}
		return emit.List(sizes)
	case builtin.Values:
	}
	return x
}
