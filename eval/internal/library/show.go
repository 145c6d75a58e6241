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
		ctx.ShowRows(at, x, value.Extent{Rows: math.MaxInt, Columns: math.MaxInt}, true)
	case x.Kind == value.TableKind && typed:
		ctx.ShowRows(at, x, value.Extent{Rows: value.ShownRows}, true)
	default:
		ctx.Display(at, notebook.Output{Text: ctx.ScreenPrinter(at, x).Show(x), IsResult: true})
	}
}

func showTable(c *builtin.Call) value.Value {
	most := value.Extent{Rows: countOrAll(c, "rows")}
	if c.Has("columns") {
		most.Columns = countOrAll(c, "columns")
		c.Want("columns", "1 or more", most.Columns > 0)
	} else if most.Rows == math.MaxInt {
		most.Columns = math.MaxInt
	}
	switch x := c.Arg("t"); x.Kind {
	case value.TableKind:
		c.Ctx.ShowRows(c.At.Site, x, most, false)
	case value.PictureKind:
		pictures.Draw(c.Ctx, c.At.Site, x)
	default:
		c.Ctx.Print(c.At.Site, c.Ctx.Printer(c.At.Site).Show(x)+"\n")
	}
	return value.Nothing()
}

func countOrAll(c *builtin.Call, name string) int {
	if math.IsInf(c.Real(name), 1) {
		return math.MaxInt
	}
	return c.Count(name)
}
