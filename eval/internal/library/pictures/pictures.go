// Package pictures is the built-ins that draw. A call gives a picture, which keeps its arguments. To draw it, a sketch
// reduces each layer on the device to what the target can show, and package plot does the rest.
package pictures

import (
	"cmp"
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/internal/plot"
)

const animateName, panelsName = "animate", "panels"

// mostLayers and mostPanels stop a loop that goes on adding them.
const mostLayers, mostPanels = 1000, 64

// picture gives the call as a value, or draws it at once if it has file=.
func picture(c *builtin.Call) value.Value {
	picture := c.Bounded((&value.Picture{Name: c.Signature.Name, At: c.At.Site, Keywords: c.At.Keywords}).With(c.Given))
	if !c.Has("file") {
		return picture
	}
	SavePicture(c, c.Text("file"), picture)
	return value.Nothing()
}

// layer runs a built-in that is one layer. It checks the arguments, and leaves the data until it is drawn.
func layer(c *builtin.Call) value.Value {
	s := &sketch{Call: c, drawing: &drawing{}}
	s.readOptions()
	s.prepare()
	return picture(c)
}

// prepare checks a layer's arguments, and gives the function that reduces its data to marks.
func (s *sketch) prepare() (fill func()) {
	switch s.Signature.Name {
	case "plot":
		return s.lines()
	case "scatter":
		return s.dots()
	case "bar":
		return s.columns()
	case "hist":
		return s.bars()
	case "image":
		return s.image()
	case "surface":
		return s.relief()
	case "quiver":
		return s.arrows()
	case "boxplot":
		return s.boxes()
	case "band":
		return s.band()
	case "hline", "vline":
		return s.rules()
	case "annotate":
		return s.notes()
	}
	return s.contours()
}

// reopen gives the call that made a picture. One that was restored from a file has the place where it is drawn.
func reopen(ctx *builtin.Context, at fault.Site, p *value.Picture) *builtin.Call {
	site := &value.CallSite{Site: cmp.Or(p.At, at), Keywords: p.Keywords}
	if p.Name == value.Overlay {
		return &builtin.Call{Ctx: ctx, At: site, Signature: &value.Signature{Name: p.Name}}
	}
	return ctx.Bind(site, ctx.Library.Find(p.Name), p.Values)
}

func layersOf(picture value.Value) []value.Value {
	if picture.Picture().Name == value.Overlay {
		return picture.Parts()
	}
	return []value.Value{picture}
}

func isSingle(x value.Value) bool {
	return x.Kind == value.PictureKind && x.Picture().Name != panelsName && x.Picture().Name != animateName
}

// Overlay is + on pictures.
func Overlay(at fault.Site, under, over value.Value) value.Value {
	if !isSingle(under) || !isSingle(over) {
		at.Fail("+ overlays pictures that have one pair of axes, so use it inside panels(...), or inside the frame of an animation")
	}
	layers := slices.Concat(layersOf(under), layersOf(over))
	if slices.ContainsFunc(layers, func(layer value.Value) bool { return layer.Picture().Name == "surface" }) {
		at.Fail("a surface has three axes, and takes no other layer; panels(a, b) puts pictures side by side")
	}
	if len(layers) > mostLayers {
		at.Fail("a picture has at most %d layers", mostLayers)
	}
	return (&value.Picture{Name: value.Overlay, At: at}).With(layers)
}

func panels(c *builtin.Call) value.Value {
	arrangement(c)
	return picture(c)
}

// arrangement reads a call of panels. By default the grid is about square.
func arrangement(c *builtin.Call) (*plot.Sheet, []value.Value) {
	pictures := c.Rest
	if len(pictures) == 1 && pictures[0].Kind == value.ListKind {
		pictures = pictures[0].List().Items(c.At.Site)
	}
	if len(pictures) == 0 || len(pictures) > mostPanels {
		c.Fail("give 1 to %d pictures, not %d", mostPanels, len(pictures))
	}
	for _, x := range pictures {
		if x.Kind != value.PictureKind {
			c.Fail("each panel must be a picture, not %s", x.Describe())
		} else if !isSingle(x) {
			c.Fail("a panel cannot be made by %s", x.Picture().Name)
		}
	}
	sheet := &plot.Sheet{Title: optionalText(c, "title"), Columns: len(pictures), Paper: readPaper(c, plot.Paper{})}
	sheet.Lettered, sheet.ShareX, sheet.ShareY = c.Flag("letters"), c.Flag("sharex"), c.Flag("sharey")
	if c.Has("columns") {
		c.Want("columns", "1 or more", c.Whole("columns") >= 1)
		sheet.Columns = min(c.Whole("columns"), len(pictures))
	} else if len(pictures) > 3 {
		sheet.Columns = int(math.Ceil(math.Sqrt(float64(len(pictures)))))
	}
	return sheet, pictures
}

func optionalText(c *builtin.Call, name string) string {
	if !c.Has(name) {
		return ""
	}
	return c.Text(name)
}

// reals reads a vector of so many real numbers.
func reals(c *builtin.Call, name, wanted string, count int) []float64 {
	x := c.Arg(name)
	return c.Numbers(c.Want(name, wanted, x.Kind == value.ArrayKind && x.Array().Size() == count && !x.Array().Type().IsComplex()))
}

// sheet reduces a picture's data to what its target can show. All layers of a figure choose its axes before any is reduced.
func sheet(c *builtin.Call, picture value.Value, resolution func(*plot.Sheet) plot.Resolution) *plot.Sheet {
	dev := c.Ctx.Device
	defer dev.ReleaseSince(dev.Checkpoint())
	sheet, pictures := &plot.Sheet{Columns: 1}, []value.Value{picture}
	if picture.Picture().Name == panelsName {
		sheet, pictures = arrangement(reopen(c.Ctx, c.At.Site, picture.Picture()))
	}
	var drawings []*drawing
	var fills []func()
	for _, each := range pictures {
		d := &drawing{}
		for _, layer := range layersOf(each) {
			s := &sketch{Call: reopen(c.Ctx, c.At.Site, layer.Picture()), drawing: d}
			s.readOptions()
			fills = append(fills, s.prepare())
		}
		fills = append(fills, d.placeTicks)
		drawings, sheet.Figures = append(drawings, d), append(sheet.Figures, &d.Figure)
		d.FontSize, sheet.DPI = d.paper.FontSize, cmp.Or(sheet.DPI, d.paper.DPI)
		if len(pictures) == 1 && sheet.Width == 0 {
			sheet.Width, sheet.Height, sheet.ForPrint = d.paper.Width, d.paper.Height, d.paper.ForPrint
			sheet.FontSize = cmp.Or(sheet.FontSize, d.FontSize)
		}
	}
	sheet.Note = func(text string) { c.Ctx.NoteAt(c.At.Site, "%s", text) }
	for _, d := range drawings {
		d.detail = resolution(sheet)
	}
	for _, fill := range fills {
		checkpoint := dev.Checkpoint()
		fill()
		dev.ReleaseSince(checkpoint)
	}
	for _, d := range drawings {
		d.SetSideBySide()
	}
	return sheet
}
