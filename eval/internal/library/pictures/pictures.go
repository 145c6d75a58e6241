// Package pictures is the built-ins that draw. A call gives a picture, which keeps its arguments. To draw it, a sketch
// reduces each layer on the device to what the target can show, and package plot does the rest.
package pictures

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/internal/plot"
)

const animateName, panelsName = "animate", "panels"

const (
	// mostLayers and mostPanels stop a loop that goes on adding them.
	mostLayers, mostPanels = 1000, 64
	// The sides of a file, in points. At the greatest, a PNG takes 256 MB to draw.
	leastSide, greatestSide = 100, 4000
)

// Builtins lists the package's rows of the library.
func Builtins() []builtin.Builtin {
	const (
		figure = "file?, title?, xlabel?, ylabel?, labels?, logx = false, logy = false, xlim?, ylim?, xdates = false, ydates = false, aspect?, size?"
		pens   = figure + ", color?, width?"
		shades = `, cmap?, clim?`
		placed = `, extent?, origin = "upper"`
	)
	rows := []builtin.Builtin{{
		Name: "plot", Params: "x, ys..., " + pens + ", dash?, xerr?, yerr?", Run: layer,
		Help:    "draws plot(y) or plot(x, y1, y2, ...) as lines, in the terminal or in a .png, .svg or .pdf file; + lays one picture over another",
		Example: `x = linspace(0, 7, 200); plot(x, sin(x), cos(x), labels=["sin", "cos"])`,
	}, {
		Name: "scatter", Params: "x, ys..., " + pens + shades + ", xerr?, yerr?", Run: layer,
		Help:    "draws a dot at each point of scatter(x, y), with error bars or in the colour of a value; a file shades a crowd of them by its density",
		Example: `k = range(200); scatter(sqrt(k) * cos(2.4 * k), sqrt(k) * sin(2.4 * k))`,
	}, {
		Name: "bar", Params: "x, ys..., " + figure + ", color?, yerr?", Run: layer,
		Help: "draws bar(y) or bar(x, y1, y2, ...) as bars, side by side; x may be names", Example: `bar(["wren", "robin", "thrush"], [9, 18, 75])`,
	}, {
		Name: "hist", Params: "x, bins = 40, *, density = false, " + figure + ", color?", Run: layer,
		Help: "draws how many elements fall in each of equal bins; with density=true the area is 1", Example: `seed(1); hist(randn(1e4), title="normal")`,
	}, {
		Name: "image", Params: "m, *, " + figure + shades + placed, Run: layer,
		Help:    "draws a matrix as shades, or rows by columns by 3 as red, green and blue, with row 0 on top",
		Example: "x = linspace(-2, 2, 50); image(exp(-x^2 - reshape(x, 50, 1)^2))",
	}, {
		Name: "contour", Params: "x, y?, m?, *, levels = 10, " + pens + ", dash?" + shades + placed, Run: layer,
		Help:    "draws contour(m) or contour(x, y, m) as lines of equal height; levels is about how many, or the heights",
		Example: "x, y = meshgrid(linspace(-2, 2, 50), linspace(-2, 2, 50)); contour(x, y, x^2 - y^2, levels=[-1, 1])",
	}, {
		Name: panelsName, Params: "pictures..., columns?, title?, size?, file?", Run: panels,
		Help: "pictures, or a list of them, side by side and in rows", Example: "x = linspace(0, 7, 200); panels(plot(sin(x)), plot(cos(x)), columns=2)",
	}, {
		Name: animateName, Params: "frame, n, *, state?, fps = 20, file?", Run: animate,
		Help:    "plays the pictures frame(0) to frame(n - 1), or makes a GIF; with state=, frame(i, state) returns a picture and the next state",
		Example: "fn wave(i) = plot(sin(linspace(0, 7, 200) - i / 5)); animate(wave, 20)",
	}}
	for i := range rows {
		rows[i].Draws = true
	}
	return builtin.InGroup("Pictures", rows)
}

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
	sheet := &plot.Sheet{Title: optionalText(c, "title"), Columns: len(pictures)}
	if c.Has("columns") {
		c.Want("columns", "1 or more", c.Whole("columns") >= 1)
		sheet.Columns = min(c.Whole("columns"), len(pictures))
	} else if len(pictures) > 3 {
		sheet.Columns = int(math.Ceil(math.Sqrt(float64(len(pictures)))))
	}
	sheet.Width, sheet.Height = pageSize(c)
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

func pageSize(c *builtin.Call) (width, height float64) {
	if !c.Has("size") {
		return 0, 0
	}
	wanted := fmt.Sprintf("[width, height] in pixels, each from %d to %d", leastSide, greatestSide)
	if c.Arg("size").IsScalar() {
		wanted += " (width= sets that of dots and lines)"
	}
	sides := reals(c, "size", wanted, 2)
	if !(slices.Min(sides) >= leastSide && slices.Max(sides) <= greatestSide) {
		c.Fail("size must be %s, not %g by %g", wanted, sides[0], sides[1])
	}
	return sides[0], sides[1]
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
		drawings, sheet.Figures = append(drawings, d), append(sheet.Figures, &d.Figure)
		if len(pictures) == 1 && sheet.Width == 0 {
			sheet.Width, sheet.Height = d.width, d.height
		}
	}
	for _, d := range drawings {
		d.detail = resolution(sheet)
	}
	for _, fill := range fills {
		checkpoint := dev.Checkpoint()
		fill()
		dev.ReleaseSince(checkpoint)
	}
	return sheet
}
