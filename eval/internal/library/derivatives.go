package library

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
)

// mostNestedDerivatives is far more than can be computed, and bounds the recursion of whatever walks a chain of them.
const mostNestedDerivatives = 100

func derivativeBuiltins() []builtin.Builtin {
	const params = "f, wrt = 0"
	return builtin.InGroup("Gradients, fitting", []builtin.Builtin{{
		Name: builtin.Grad, Params: params, Run: derive,
		Help:    "the derivative of f, which returns a number, as a function; wrt is a parameter's number or name, or several",
		Example: "fn f(x) = sum(x^3); grad(f)([1, 2])",
	}, {
		Name: builtin.ValueAndGrad, Params: params, Run: derive,
		Help: "a function that gives both the value of f and its gradient", Example: "fn f(x) = x^3; value_and_grad(f)(2)",
	}, {
		Name: builtin.Jacobian, Params: params, Run: derive,
		Help:    "a function for the derivative of each element of f's result by each of its argument, with the result's axes first",
		Example: "fn f(v) = [v[0] * v[1], v[0]]; jacobian(f)([2, 3])",
	}})
}

func derive(c *builtin.Call) value.Value {
	d, wanted := value.Derivative{Of: c.Function("f")}, []value.Value{c.Arg("wrt")}
	for inner, depth := d.Of, 1; inner.Derivative != nil; inner, depth = inner.Derivative.Of, depth+1 {
		if depth >= mostNestedDerivatives {
			c.Fail("derivatives are nested %d deep, which is the limit", depth)
		}
	}
	if count, listed := c.Arg("wrt").Length(); listed {
		value.CheckListLength(c.At.Site, count)
		d.Listed = true
		wanted = slices.Collect(value.Items(c.At.Site, c.Arg("wrt")))
	}
	signature := c.Ctx.Library.SignatureOf(d.Of)
	names := signature.ParameterNames()
	for _, x := range wanted {
		var i int
		if x.Kind == value.StringKind {
			i = signature.Index(x.Text())
			if i < 0 {
				c.Fail("%s has no parameter %s%s", signature.Name, x.Text(), fault.Suggest(x.Text(), names))
			}
		} else {
			i = value.WholeNumber(c.At.Site, c.Signature.Name+": wrt", x)
			if i < 0 || (i >= len(names) && !signature.Variadic) {
				c.Fail("%s(%s) has no parameter %d; they count from 0", signature.Name, strings.Join(names, ", "), i)
			}
		}
		if slices.Contains(d.By, i) {
			c.Fail("wrt names parameter %d twice", i)
		}
		d.By = append(d.By, i)
	}
	c.Want("wrt", "at least one parameter", len(d.By) > 0)
	return value.OfFunction(d.Derived(c.Signature.Name))
}
