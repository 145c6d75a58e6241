package library

import (
	"math"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/library/pictures"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/eval/notebook"
)

// Show shows the value of a statement. What was typed shows a table as rows.
func Show(ctx *builtin.Context, at fault.Site, x value.Value, typed bool) {
	switch {
	case x.Kind == value.PictureKind:
		pictures.Draw(ctx, at, x)
	case x.Kind == value.TableKind && x.Table().IsReport:
		ctx.ShowRows(at, x.Table(), math.MaxInt, true)
	case x.Kind == value.TableKind && typed:
		ctx.ShowRows(at, x.Table(), value.ShownRows, true)
	default:
		ctx.Display(at, notebook.Output{Text: ctx.Printer(at).Show(x), IsResult: true})
	}
}
