package library

import (
	"math"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ops"
)

func describe(c *builtin.Call) value.Value {
	t := &value.Table{}
	if x := c.Arg("t"); x.Kind == value.TableKind {
		t = x.Table()
	} else {
		t.Add("values", c.Want("t", "a table, an array or a list of strings", x.Kind == value.ArrayKind || c.IsText("t")))
	}
	headings := strings.Fields("count missing unique mean std min q25 median q75 max")
	figures, names, hasText := make([][]float64, len(headings)), []string(nil), false
	for i, column := range t.Values {
		checkpoint := c.Ctx.Device.Checkpoint()
		var found []float64
		if coded, isText := value.AsCoded(c.Ctx.Device, c.At.Site, column); isText {
			found, hasText = describeText(c, coded), true
		} else if column.IsNumeric() && !value.TypeOf(column).IsComplex() {
			found = describeNumbers(c, value.OfArray(c.Flat(c.AsArray(column))))
		} else {
			c.Ctx.NoteAt(c.At.Site, "describe leaves out %q, which is neither real numbers nor text", t.Names[i])
			continue
		}
		c.Ctx.Device.ReleaseSince(checkpoint)
		names, found = append(names, t.Names[i]), append(found, slices.Repeat([]float64{math.NaN()}, len(headings))...)
		for j := range figures {
			figures[j] = append(figures[j], found[j])
		}
	}
	report := &value.Table{IsReport: true}
	report.Add("column", value.OfList(value.NewFileList(names)))
	for j, heading := range headings {
		if heading != "unique" || hasText {
			report.Add(heading, c.Precise(figures[j]))
		}
	}
	return value.OfTable(report)
}

func describeText(c *builtin.Call, coded value.Coded) []float64 {
	coded = coded.Used(c.Ctx.Device, c.At.Site)
	isMissing, missingWords := make([]bool, len(coded.Words)), 0
	for i, word := range coded.Words {
		isMissing[i] = isMissingText(word)
		if isMissing[i] {
			missingWords++
		}
	}
	mask := coded.Look(c.Ctx.Device, c.At.Site, value.Upload(c.Ctx.Device, c.At.Site, isMissing).Array())
	missing := c.Result(gpu.Sum(mask, gpu.Reduction{Axis: graph.AllAxes})).Re
	return []float64{float64(coded.Codes.Size()) - missing, missing, float64(len(coded.Words) - missingWords)}
}

func describeNumbers(c *builtin.Call, x value.Value) []float64 {
	skipping := func(name string, args ...value.Value) value.Value {
		return c.Builtin(name, []string{"skipnan"}, append(args, value.Bool(true))...)
	}
	missing := 0.0
	if x.Array().Type().IsFloat() {
		missing = c.Builtin("count", nil, c.Apply(ops.IsNaN, x)).Re
	}
	figures := []float64{float64(x.Array().Size()) - missing, missing, math.NaN()}
	if figures[0] == 0 {
		return figures
	}
	figures = append(figures, skipping("mean", x).Re, skipping("std", x).Re)
	quartiles := skipping("quantile", x, c.Precise([]float64{0, 0.25, 0.5, 0.75, 1}))
	for figure := range value.Items(c.At.Site, quartiles) {
		figures = append(figures, figure.Re)
	}
	return figures
}
