package autodiff

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/library"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Call calls a function that is neither the script's nor a built-in: a derivative, or a kernel.
func (t *Tracer) Call(at *value.CallSite, fn *value.Function, args []value.Value) value.Value {
	if fn.Kernel != nil {
		if t.innermost(args...) != nil {
			at.Fail("there is no derivative through %s, which is OpenCL C", fn)
		}
		return library.Launch(t.ctx, at, fn.Kernel, args)
	}
	d := &differentiation{Emitter: Emitter{t, at.Site}, name: fn.Name, Derivative: fn.Derivative, tape: &tape{}}
	defer d.tape.releaseFrom(0)
	d.run(at, args)
	if fn.Name == builtin.Jacobian {
		return d.unflatten(d.jacobian())
	}
	if SpecOf(d.result).Rank() > 0 {
		at.Fail("%s: %s must return one number, not %s; add it up with sum, or use jacobian", d.name, d.Of.Name, d.result.Plain().Describe())
	}
	result := d.tape.unwrap(d.result)
	if fn.Name == builtin.ValueAndGrad {
		result = result.Settled()
	}
	gradient := d.unflatten(t.backward(at.Site, d.tape, len(d.inputs), []seed{{d.result, cotangent{value: number(1)}}}, true))
	if fn.Name == builtin.ValueAndGrad {
		return value.OfTuple([]value.Value{result, gradient})
	}
	return gradient
}

// differentiation is one call of a function that grad, value_and_grad or jacobian made.
type differentiation struct {
	Emitter
	*value.Derivative
	name   string
	tape   *tape
	wrt    []value.Value // the arguments that By names
	inputs []Spec        // of the numbers and arrays in those, which are the tape's first entries
	result value.Value
}

// run is the forward pass: it calls the function, and records it on the tape.
func (d *differentiation) run(at *value.CallSite, args []value.Value) {
	args = slices.Clone(args)
	d.recording(d.tape, func() {
		for _, parameter := range d.By {
			i := d.argument(at, len(args), parameter)
			args[i] = d.traceInputs(d.parameterName(parameter), args[i].Settled())
			d.wrt = append(d.wrt, args[i])
		}
		d.result = d.ctx.Program.Call(at, d.Of, args)
	})
	if d.result.Kind == value.DeferredKind {
		d.result = d.result.Settled()
	}
	if x := d.result.Primal(); (x.Kind != value.DeferredKind && !x.IsNumeric()) || SpecOf(x).Type.IsComplex() {
		found := x.Plain().Describe()
		if x.Kind == value.TupleKind {
			found = fault.Plural(len(x.Tuple()), "value")
		}
		wanted := "one real number"
		if d.name == builtin.Jacobian {
			wanted = "a real number or array"
		}
		d.at.Fail("%s: %s must return %s, not %s", d.name, d.Of.Name, wanted, found)
	}
}

func (d *differentiation) parameterName(parameter int) string {
	if names := d.ctx.Library.SignatureOf(d.Of).ParameterNames(); parameter < len(names) {
		return names[parameter]
	}
	return fmt.Sprint("argument ", parameter)
}

// argument finds a parameter among the arguments of a call.
func (d *differentiation) argument(at *value.CallSite, given, parameter int) int {
	unnamed := given - len(at.Keywords)
	if parameter < unnamed {
		return parameter
	}
	k := slices.Index(at.Keywords, d.parameterName(parameter))
	if k < 0 {
		at.Fail("%s: the derivative of %s is by %s, which this call leaves out", d.name, d.Of.Name, d.parameterName(parameter))
	}
	return unnamed + k
}

// traceInputs puts each number and array of an argument on the tape, as an input.
func (d *differentiation) traceInputs(name string, x value.Value) value.Value {
	if x.Kind == value.TableKind || (x.Kind == value.ListKind && (!x.List().IsText() || x.List().Len() == 0)) {
		return x.MapParts(func(part string, x value.Value) value.Value { return d.traceInputs(name+"."+part, x) })
	}
	if isIntegers(x) {
		x = d.inFloats(x)
	}
	if (x.Kind != value.TracedKind && !x.IsNumeric()) || SpecOf(x).Type <= ir.I64 {
		d.at.Fail("%s: there is a derivative only by numbers and arrays, and %s is %s", d.name, name, x.Describe())
	}
	d.inputs = append(d.inputs, SpecOf(x))
	return d.tape.record(d.at, x, nil)
}

// unflatten arranges the derivatives by the inputs in lists and tables like those of the arguments.
func (d *differentiation) unflatten(derivatives []value.Value) value.Value {
	var replace func(_ string, x value.Value) value.Value
	replace = func(_ string, x value.Value) value.Value {
		if x.Kind != value.TracedKind {
			return x.MapParts(replace)
		}
		derivative := derivatives[x.Traced().Entry].Settled()
		if isComplex(x) && !isComplex(derivative) {
			return d.Op(ops.Add, derivative, value.Complex(0))
		}
		if derivative.IsScalar() || (derivative.Kind == value.ArrayKind && !derivative.Array().Stored()) {
			return d.Op(ops.Add, derivative, number(0)) // turns -0 into 0, since the sign means nothing here
		}
		return derivative
	}
	if d.Listed {
		return replace("", value.OfList(value.NewList(d.wrt)))
	}
	return replace("", d.wrt[0])
}
