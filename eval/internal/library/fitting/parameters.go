package fitting

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// parameters is the start of a search: a number, an array, or a table or list of them. The search sees them as one vector.
type parameters struct {
	*builtin.Call
	start   value.Value
	names   []string // of its numbers and arrays, in order
	leaves  []value.Value
	count   int
	epsilon float64 // the rounding unit of the least precise

	nextReport time.Time
}

func newParameters(c *builtin.Call) *parameters {
	p := &parameters{Call: c, epsilon: epsilonOf(c.WidestFloat())}
	var gather func(name string, x value.Value) value.Value
	gather = func(name string, x value.Value) value.Value {
		if x.Kind == value.TableKind || (x.Kind == value.ListKind && !x.List().IsText()) {
			return x.MapParts(func(part string, x value.Value) value.Value { return gather(name+"."+part, x) })
		}
		if x.Kind == value.ArrayKind && x.Array().Type() == ir.I64 {
			x = value.OfArray(c.InFloats(x.Array()))
		}
		if !x.IsNumeric() || !value.TypeOf(x).IsFloat() {
			c.Fail("start must be a real number or array, or a table or list of them, and %s is %s", name, x.Describe())
		}
		requireFinite(c, name, x, "")
		p.names, p.leaves = append(p.names, name), append(p.leaves, x)
		p.count, p.epsilon = p.count+ir.Product(builtin.SizesOf(x)), max(p.epsilon, epsilonOf(value.TypeOf(x)))
		return x
	}
	p.start = gather("start", c.Arg("start"))
	c.Want("start", "at least one number", p.count > 0)
	return p
}

func epsilonOf(t ir.Type) float64 {
	if t == ir.F32 {
		return 0x1p-24
	}
	return 0x1p-53
}

// precisionOf is the type in which a function gets one of the start's numbers or arrays.
func (p *parameters) precisionOf(leaf value.Value) ir.Type {
	if leaf.Kind == value.ArrayKind {
		return leaf.Array().Type()
	}
	return p.WidestFloat()
}

// leavesOf lists the numbers and arrays in a value, in order.
func leavesOf(x value.Value) (leaves []value.Value) {
	if x.Kind != value.TableKind && x.Kind != value.ListKind {
		return []value.Value{x}
	}
	for _, part := range x.Parts() {
		leaves = append(leaves, leavesOf(part)...)
	}
	return leaves
}

// flatten gives a value of the start's form as a vector in the widest floats.
func (p *parameters) flatten(x value.Value) value.Value {
	parts := leavesOf(x)
	for i, leaf := range parts {
		if leaf.Kind == value.ArrayKind {
			parts[i] = p.Convert(value.OfArray(p.Flat(leaf.Array())), p.WidestFloat())
		} else {
			parts[i] = p.ArrayResult(gpu.Full(p.Ctx.Device, p.WidestFloat(), []int{1}, leaf.Operand().Number))
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return p.Joined(0, parts...)
}

// unflatten gives a vector the start's form and types.
func (p *parameters) unflatten(vector value.Value) value.Value {
	var next int
	var fill func(string, value.Value) value.Value
	fill = func(_ string, like value.Value) value.Value {
		if !like.IsNumeric() {
			return like.MapParts(fill)
		}
		sizes := builtin.SizesOf(like)
		part := p.Part(vector.Array(), 0, next, ir.Product(sizes))
		next += ir.Product(sizes)
		if len(sizes) > 0 {
			part = p.Convert(part, value.TypeOf(like))
		}
		return p.Reshaped(part.Array(), sizes...)
	}
	return fill("", p.start)
}

// rounded gives a vector as the function will get it.
func (p *parameters) rounded(vector value.Value) value.Value {
	if p.epsilon == epsilonOf(p.WidestFloat()) {
		return vector
	}
	return p.flatten(p.unflatten(vector))
}

// roundingUnits has that of each element of the vector.
func (p *parameters) roundingUnits() value.Value {
	parts := make([]value.Value, len(p.leaves))
	for i, leaf := range p.leaves {
		parts[i] = p.filled(ir.Product(builtin.SizesOf(leaf)), epsilonOf(p.precisionOf(leaf)))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return p.Joined(0, parts...)
}

func (p *parameters) filled(count int, x float64) value.Value {
	return p.ArrayResult(gpu.Full(p.Ctx.Device, p.WidestFloat(), []int{count}, value.Number(x).Operand().Number))
}

// nameOf says how the script would write one element of the vector.
func (p *parameters) nameOf(element int) string {
	i := 0
	for ; element >= ir.Product(builtin.SizesOf(p.leaves[i])); i++ {
		element -= ir.Product(builtin.SizesOf(p.leaves[i]))
	}
	return p.names[i] + subscriptsOf(element, builtin.SizesOf(p.leaves[i]))
}

// subscriptsOf writes a row-major position as "[i, j]".
func subscriptsOf(position int, sizes []int) string {
	if len(sizes) == 0 {
		return ""
	}
	indices := make([]string, len(sizes))
	for axis, size := range slices.Backward(sizes) {
		indices[axis], position = strconv.Itoa(position%size), position/size
	}
	return "[" + strings.Join(indices, ", ") + "]"
}

// firstNotFinite gives the row-major position of the first NaN or infinity, and its text; else -1.
func firstNotFinite(c *builtin.Call, x value.Value) (position int, text string) {
	finite := c.Apply(ops.IsFinite, x)
	if c.Everywhere(finite) {
		return -1, ""
	}
	if x.Kind == value.ArrayKind {
		position = int(c.Result(gpu.ExtremeIndex(c.Flat(finite.Array()), ops.Minimum, gpu.Reduction{Axis: graph.AllAxes})).Re)
		x = c.Reshaped(c.Part(c.Flat(x.Array()), 0, position, 1).Array())
	}
	return position, c.Ctx.Printer(c.At.Site).Show(x)
}

func requireFinite(c *builtin.Call, name string, x value.Value, advice string) {
	if position, text := firstNotFinite(c, x); position >= 0 {
		c.Fail("%s%s is %s%s", name, subscriptsOf(position, builtin.SizesOf(x)), text, advice)
	}
}

// report says how a long search is doing, every few seconds. The first steps do not count, as they wait for kernels to be built.
func (p *parameters) report(step int, what string, x float64) {
	const interval, firstSteps = 3 * time.Second, 2
	now := time.Now()
	if step > firstSteps {
		if now.Before(p.nextReport) {
			return
		}
		p.Ctx.Note(fmt.Sprintf("%s: step %d, %s %s", p.Signature.Name, step, what, value.RealText(x, p.Ctx.Digits, 64)))
	}
	p.nextReport = now.Add(interval)
}

// refuseTraced stops a search whose function reads a value that an outer grad is differentiating.
func refuseTraced(c *builtin.Call, result value.Value) {
	if result.HoldsTraced() {
		c.At.Fail("there is no derivative through %s", c.Signature.Name)
	}
}
