package primitive

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/autodiff"
	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/lower/intrinsic"
	"github.com/clrepl/clrepl/eval/internal/value"
)

// This file has the built-ins that change a derivative, and not a value.

func derivativeControls(tracer *autodiff.Tracer) []Definition {
	const group = "Gradients, fitting"
	return []Definition{
		query(builtin.Builtin{
			Name: "stop_gradient", Params: "x", Group: group,
			Help: "x itself, as a constant for any derivative that is being taken", Example: "fn f(x) = x * stop_gradient(x); grad(f)(3)",
		}, func(c *builtin.Call) value.Value { return c.Args[0] }, func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
			return detached(c, args.Get("x"))
		}),
		// It is whether a value, or a part of it, is being recorded for a derivative.
		query(builtin.Builtin{Name: "_is_differentiated", Params: "x", TakesTraced: true},
			func(c *builtin.Call) value.Value { return value.Bool(c.Args[0].HoldsTraced()) }, nil),
		// It is whether the code is being compiled for a derivative, which is then that of its steps and not of its rules.
		query(builtin.Builtin{Name: "_steps_are_derived"}, func(*builtin.Call) value.Value { return value.Bool(false) },
			func(c *intrinsic.Calls, _ intrinsic.Arguments) emit.Operand {
				return c.Numbers.Literal(value.Bool(c.IsDifferentiated))
			}),
		// It is whether any derivative is being taken, compiled or not.
		query(builtin.Builtin{Name: "_is_differentiating"}, func(*builtin.Call) value.Value { return value.Bool(tracer.Active()) },
			func(c *intrinsic.Calls, _ intrinsic.Arguments) emit.Operand {
				return c.Numbers.Literal(value.Bool(c.IsDifferentiated))
			}),
		// Where steps are derived, it gives an array the derivatives of another.
		query(builtin.Builtin{Name: "_graft", Params: "x, like"}, func(c *builtin.Call) value.Value { return c.Args[0] },
			func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				if x := args.Get("x"); x.Number != nil {
					grafted := *x.Number
					grafted.Value = c.Graft(x.Number.Value, c.Convert(args.Get("like").Number.Value, c.Type(x.Number.Value)))
					return emit.Operand{Number: &grafted}
				}
				x := c.Array(args, "x")
				return ofArray(c.Arrays.Grafted(x, c.Arrays.Fitted(args.Get("like"), x.Type, x.Dims)))
			}),
		query(builtin.Builtin{
			Name: "with_grad", Params: "f, rule, values...", Group: group, TakesTraced: true,
			Help:    "f(values...), with a derivative of its own: rule(g, result, values...) gives g times the derivative by the first value, and a list has a rule for each",
			Example: "fn softplus(x) = with_grad(fn(x) = log1p(exp(x)), fn(g, y, x) = g / (1 + exp(-x)), x); grad(softplus)(0)",
		}, func(c *builtin.Call) value.Value {
			return tracer.WithGrad(c.At.Site, c.Function("f"), readRules(c), slices.Clone(c.Rest))
		},
			func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				name := "with_grad"
				if c.Inside != nil { // the script knows only the built-in that it called
					name = c.Inside.Name
				}
				c.HasNoDerivative(0, "there is no derivative through "+name+" inside a map or a parallel for; call that outside")
				return c.CallFunction(args.Get("f"), args.Rest)
			}),
		// In a rule of std, it multiplies the cotangent by a derivative, such that what the result never used stays 0.
		query(builtin.Builtin{Name: "_times", Params: "g, derivative", TakesTraced: true},
			func(c *builtin.Call) value.Value { return tracer.Pass().TimesInRule(c.Args[0], c.Args[1]) }, nil),
		// There it is f(g, x) for a sum of products, with the same care.
		query(builtin.Builtin{Name: "_bilinear", Params: "f, g, x", TakesTraced: true}, func(c *builtin.Call) value.Value {
			return bilinear(tracer.Pass(), c.Args[1], c.Args[2], func(g, x value.Value) value.Value {
				return c.Ctx.Program.Call(&value.CallSite{Site: c.At.Site}, c.Function("f"), []value.Value{g, x})
			})
		}, nil),
	}
}

func detached(c *intrinsic.Calls, x emit.Operand) emit.Operand {
	switch {
	case !c.IsDifferentiated:
	case x.Number != nil:
		return emit.Operand{Number: c.Numbers.Detached(x.Number)}
	case x.Array != nil:
		return ofArray(c.Arrays.Detached(x.Array))
	default:
		c.HasNoDerivative(0, "inside a map or a parallel for, stop_gradient takes only a number or an array")
	}
	return x
}

func readRules(c *builtin.Call) []*value.Function {
	given := []value.Value{c.Arg("rule")}
	if given[0].Kind == value.ListKind {
		given = given[0].List().Items(c.At.Site)
	}
	if len(given) > len(c.Rest) {
		c.Fail("found %s for %s", fault.Plural(len(given), "rule"), fault.Plural(len(c.Rest), "value"))
	}
	rules := make([]*value.Function, len(given))
	for i, x := range given {
		c.Want("rule", "a function, or a list with a function or None for each value", x.Kind == value.FunctionKind || x.Kind == value.NoneKind)
		if x.Kind == value.FunctionKind {
			rules[i] = x.Function()
		}
	}
	return rules
}
