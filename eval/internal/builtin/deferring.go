package builtin

import (
	"cmp"
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// InvokeDeferring is Invoke for arguments, and a result, that may be deferred.
func (ctx *Context) InvokeDeferring(at *value.CallSite, b *Builtin, args []value.Value) value.Value {
	if survey := ctx.Device.Surveying(); survey != nil {
		defer survey.Blame(b.Name)()
	}
	if result, done := ctx.reducePicked(at, b, args); done {
		return result
	}
	plain := len(at.Keywords) == 0
	elementwise := (b.Pairwise != ops.None && len(args) == 2) || (b.Op != nil && b.Run == nil && len(args) == len(b.Op.Params))
	if !plain || !elementwise {
		for i, x := range args {
			args[i] = x.Settled()
		}
	}
	dev := ctx.Device
	floats := func(x value.Value) bool {
		return x.Kind == value.ArrayKind && x.Array().Type().IsFloat() && x.Array().Size() > 0
	}
	var terms value.Value
	switch {
	case !plain || len(args) == 0 || !floats(args[0]) || !value.Defers(dev):
		return ctx.Invoke(at, b, args)
	case b.Folds != ops.None && len(args) == 1:
		terms = args[0]
	case (b == ctx.Library.MatMul || b == ctx.Library.dot) && len(args) == 2 && floats(args[1]) &&
		args[0].Array().Rank() == 1 && slices.Equal(args[0].Array().Sizes(), args[1].Array().Sizes()):
		terms = value.Apply(ctx.Device, at.Site, dev.Table().Row(ops.Mul), args...)
	default:
		return ctx.Invoke(at, b, args)
	}
	total, err := dev.Fold(cmp.Or(b.Folds, ops.Add), terms.Array(), graph.AllAxes)
	(&Call{At: at, Signature: b.Signature()}).Check(err)
	return value.Defer(at.Site, total)
}

// reducePicked does the likes of mean(x[mask]) without compacting x. It reports false for any other call.
func (ctx *Context) reducePicked(at *value.CallSite, b *Builtin, args []value.Value) (result value.Value, done bool) {
	if b == ctx.Library.length && len(args) == 1 && len(at.Keywords) == 0 {
		if _, mask := args[0].Picked(); mask != nil {
			return ctx.Invoke(at, ctx.Library.Find("count"), []value.Value{value.OfArray(mask)}), true
		}
	}
	if !b.Masks || len(args) != 1+len(at.Keywords) || slices.ContainsFunc(at.Keywords, func(name string) bool { return name != "ddof" }) {
		return result, false
	}
	whole, mask := args[0].Picked()
	// An extreme of integers would not show that nothing was picked, and their mean wants one of them as its origin.
	if whole == nil || (whole.Type() <= ir.I64 && b.Folds != ops.Add && (b.Folds != ops.None || whole.Type() == ir.I64)) {
		return result, false
	}
	unmasked := []value.Value{value.OfArray(whole)}
	for _, x := range args[1:] {
		unmasked = append(unmasked, x.Settled())
	}
	c := ctx.Bind(at, b, unmasked)
	c.Mask = mask
	result = b.Run(c)
	return result, !math.IsInf(result.Re, 0) // which may mean that nothing was picked
}
