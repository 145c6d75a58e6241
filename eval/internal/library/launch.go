package library

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

// Launch calls a kernel in OpenCL C. Everything is checked before an array changes.
func Launch(ctx *builtin.Context, at *value.CallSite, k *value.Kernel, args []value.Value) value.Value {
	for i, x := range args {
		args[i] = x.Settled()
	}
	c := ctx.Bind(at, &builtin.Builtin{Name: k.Entry, Params: "arguments..., size?, group?"}, args)
	kernel, dev := build(c, k.Source)[k.Entry], ctx.Device
	if kernel == nil {
		c.Fail("the source has no such kernel on this device")
	}
	parameters := kernel.Parameters()
	if len(c.Rest) != len(parameters) {
		var names []string
		for _, p := range parameters {
			names = append(names, p.Name)
		}
		c.Fail("it takes %s (%s), not %d", fault.Plural(len(parameters), "argument"), strings.Join(names, ", "), len(c.Rest))
	}
	launch := ir.UserLaunch{Arguments: make([]ir.UserArgument, len(parameters))}
	var results []value.Value
	for i, p := range parameters {
		x := c.Rest[i]
		switch p.Space {
		case ir.ByValue:
			launch.Arguments[i].Bytes = kernelNumber(c, p, x)
		case ir.LocalMemory:
			if count := value.WholeNumber(at.Site, "the number of elements for "+p.Name, x); count > 0 && count < 1<<30 {
				launch.Arguments[i].Local = int64(count) * kernelType(c, p).bytes()
			} else {
				c.Fail("%s cannot have %d elements", p.Name, count)
			}
		default:
			a := kernelArray(c, p, i)
			launch.Arguments[i].Buffer = a.Buffer()
			if p.Space == ir.WrittenMemory {
				results = append(results, value.OfArray(a))
			}
		}
	}
	launch.Size, launch.Group = grid(c)
	if at.Targets > 0 && at.Targets != len(results) {
		c.Fail("it writes %s, not %d", fault.Plural(len(results), "array"), at.Targets)
	}
	c.Check(dev.RunAlgorithm(func(ir.Workspace) error { return kernel.Run(launch) }))
	return oneOrSeveral(results)
}

// grid takes the size from the first array, if none is given.
func grid(c *builtin.Call) (size, group []int64) {
	read := func(name string) (lengths []int64) {
		for _, n := range c.Sizes(c.Arg(name)) {
			c.Want(name, "at least 1", n > 0)
			lengths = append(lengths, int64(n))
		}
		c.Want(name, "one to three numbers", len(lengths) <= 3)
		return lengths
	}
	first := slices.IndexFunc(c.Rest, func(x value.Value) bool { return x.Kind == value.ArrayKind })
	if c.Has("size") {
		size = read("size")
	} else if first >= 0 {
		size = []int64{int64(c.Rest[first].Array().Size())}
	} else {
		c.Fail("it needs size=, the number of work-items")
	}
	if c.Has("group") {
		group = read("group")
		c.Want("group", "as many numbers as size is", len(group) == len(size))
	}
	for i := range group {
		if size[i]%group[i] != 0 {
			c.Fail("a group of %d does not divide a size of %d; round the size up, and have the kernel skip the extra work-items", group[i], size[i])
		}
	}
	return size, group
}

// cType is a number type of OpenCL C, or a vector of one.
type cType struct {
	size, lanes       int64
	isFloat, unsigned bool
}

// bytes allows for a vector of 3 taking the room of 4.
func (t cType) bytes() int64 { return t.size << bits.Len64(uint64(t.lanes-1)) }

func kernelType(c *builtin.Call, p ir.UserParameter) cType {
	name := strings.TrimRight(p.Type, "0123456789")
	t := cType{lanes: 1, isFloat: name == "float" || name == "double", unsigned: strings.HasPrefix(name, "u")}
	if lanes, err := strconv.ParseInt(p.Type[len(name):], 10, 64); err == nil {
		t.lanes = lanes
	}
	t.size = map[string]int64{"char": 1, "short": 2, "int": 4, "long": 8, "float": 4, "double": 8}[strings.TrimPrefix(name, "u")]
	if t.size == 0 {
		c.Fail("%s has the type %s, which cannot be passed; use float, double, long or another of OpenCL's own", p.Name, p.Type)
	}
	return t
}

func kernelNumber(c *builtin.Call, p ir.UserParameter, x value.Value) []byte {
	t := kernelType(c, p)
	precision := map[int64]ir.Type{4: ir.F32, 8: ir.F64}[t.size]
	switch {
	case t.isFloat && t.lanes == 2 && x.IsScalar():
		precision = precision.Complex()
	case t.lanes > 1 || !x.IsReal():
		c.Fail("%s is a %s, and cannot take %s", p.Name, p.Type, x.Describe())
	case !t.isFloat:
		least, limit := -math.Ldexp(1, 8*int(t.size)-1), math.Ldexp(1, 8*int(t.size)-1)
		if t.unsigned {
			least, limit = 0, min(2*limit, 0x1p63)
		}
		if x.Re != math.Trunc(x.Re) || x.Re < least || x.Re >= limit {
			c.Fail("%s is of type %s, which cannot hold %s", p.Name, p.Type, x.Describe())
		}
		return ir.Bytes([]int64{int64(x.Re)})[:t.size]
	}
	element := ir.NewScalar(precision, complex(x.Re, x.Im))
	return element.Bytes(precision)
}

// kernelArray gives a copy of one that may be written, unless its variable is about to be replaced.
func kernelArray(c *builtin.Call, p ir.UserParameter, i int) *graph.Array {
	x, t, dev := c.Rest[i], kernelType(c, p), c.Ctx.Device
	if x.Kind != value.ArrayKind || x.Array().Size() == 0 {
		c.Fail("%s points to %s, so it takes an array with elements, not %s", p.Name, p.Type, x.Describe())
	}
	a := x.Array()
	part := a.Type().Real()
	fits := int64(part.Size()) == t.size && part.IsFloat() == t.isFloat && (!a.Type().IsComplex() || t.lanes%2 == 0)
	if !fits || (part == ir.Bool && p.Space == ir.WrittenMemory) {
		names := [...]string{ir.Bool: "const uchar", ir.I64: "long", ir.F32: "float", ir.F64: "double", ir.C64: "float2", ir.C128: "double2"}
		c.Fail("%s points to %s, and the array is %s, which needs %s; convert the array, or change the kernel", p.Name, p.Type, a.Type(), names[a.Type()])
	}
	passed := len(slices.DeleteFunc(slices.Clone(c.Rest), func(other value.Value) bool { return !other.SharesWith(x) }))
	var err error
	if p.Space == ir.WrittenMemory && (!slices.Contains(c.At.Replaced, i) || !a.Exclusive() || a.Layout().Offset != 0 || passed > 1) {
		a, err = dev.Copy(a)
	} else {
		a, err = dev.Dense(a)
	}
	c.Check(err)
	return a
}
