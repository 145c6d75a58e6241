package builtin

import (
	"cmp"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ops"
)

// InvokeDeferring is Invoke for arguments, and a result, that may be deferred.
func (ctx *Context) InvokeDeferring(at *value.CallSite, b *Builtin, args []value.Value) value.Value {
	if survey := ctx.Device.Surveying(); survey != nil {
		defer survey.Blame(b.Name)()
	}
	plain := len(at.Keywords) == 0
	elementwise := (b.Pairwise != ops.None && len(args) == 2) || (b.Op != nil && b.Run == nil && len(args) == len(b.Op.Params))
	if !plain || !elementwise {
		b.Settle(args)
	}
	dev := ctx.Device
	floats := func(x value.Value) bool {
		return x.Kind == value.ArrayKind && x.Array().Type().IsFloat() && x.Array().Size() > 0
	}
	var terms value.Value
	switch {
	case !plain || len(args) == 0 || !value.Defers(dev) || !floats(args[0]):
		return ctx.Invoke(at, b, args)
	case b.Folds != ops.None && len(args) == 1:
		terms = args[0]
	case b == ctx.Library.MatMul && len(args) == 2 && floats(args[1]) &&
		args[0].Array().Rank() == 1 && slices.Equal(args[0].Array().Sizes(), args[1].Array().Sizes()):
		terms = value.Apply(ctx.Device, at.Site, dev.Table().Row(ops.Mul), args...)
	default:
		return ctx.Invoke(at, b, args)
	}
	total, err := dev.Fold(cmp.Or(b.Folds, ops.Add), terms.Array(), graph.AllAxes)
	(&Call{At: at, Signature: b.Signature()}).Check(err)
	return value.Defer(at.Site, total)
}

// Settle works out the arguments that are deferred, but for a selection that the built-in takes as it is.
func (b *Builtin) Settle(args []value.Value) {
	for i, x := range args {
		if x.Kind != value.DeferredKind {
			continue
		}
		if whole, _ := x.Picked(); whole == nil || i > 0 || !b.Masks {
			args[i] = x.Settled()
		}
	}
}
