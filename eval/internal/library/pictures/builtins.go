package pictures

import (
	"github.com/clrepl/clrepl/eval/internal/builtin"
)

// Builtins lists the package's rows of the library.
func Builtins() []builtin.Builtin {
	const (
		paper  = "size?, units?, dpi?, font_size?"
		axes   = "logx = false, logy = false, xlim?, ylim?, xticks?, yticks?, xticklabels?, yticklabels?, xdates = false, ydates = false, grid?, aspect?"
		figure = "file?, title?, xlabel?, ylabel?, labels?, legend?, " + axes + ", " + paper + ", alpha?"
		pens   = figure + ", color?, width?"
		marks  = ", marker?, marker_size?, hollow = false, xerr?, yerr?"
		shades = `, cmap?, clim?`
		placed = `, extent?, origin = "upper"`
	)
	rows := []builtin.Builtin{{
		Name: "plot", Params: "x, ys..., " + pens + ", dash?" + marks, Run: layer,
		Help:    "draws plot(y) or plot(x, y1, y2, ...) as lines, in the terminal or in a .png, .svg or .pdf file; + lays one picture over another",
		Example: `x = linspace(0, 7, 200); plot(x, sin(x), cos(x), labels=["sin", "cos"])`,
	}, {
		Name: "scatter", Params: "x, ys..., " + pens + shades + marks, Run: layer,
		Help:    "draws a dot at each point of scatter(x, y), with error bars or in the colour of a value; a file shades a crowd of them by its density",
		Example: `k = range(200); scatter(sqrt(k) * cos(2.4 * k), sqrt(k) * sin(2.4 * k))`,
	}, {
		Name: "bar", Params: "x, ys..., " + pens + ", xerr?, yerr?, stacked = false, horizontal = false", Run: layer,
		Help: "draws bar(y) or bar(x, y1, y2, ...) as bars, side by side or stacked; x may be names", Example: `bar(["wren", "robin", "thrush"], [9, 18, 75])`,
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
		Name: "surface", Params: "x, y?, m?, *, elevation = 30, azimuth = -60, zlabel?, zlim?, zticks?, " + figure + shades + placed, Run: layer,
		Help:    "draws surface(m) or surface(x, y, m) in three dimensions, coloured by height and seen from a direction in degrees",
		Example: "x, y = meshgrid(linspace(-2, 2, 30), linspace(-2, 2, 30)); surface(x, y, exp(-x^2 - y^2))",
	}, {
		Name: "quiver", Params: "x, y, u?, v?, *, scale?, " + pens + shades, Run: layer,
		Help:    "draws quiver(u, v) or quiver(x, y, u, v) as arrows, divided by scale, which by default keeps them apart",
		Example: "x, y = meshgrid(linspace(-1, 1, 7), linspace(-1, 1, 5)); quiver(x, y, -y, x)",
	}, {
		Name: "boxplot", Params: "samples..., by?, whiskers = 1.5, outliers = true, horizontal = false, " + pens, Run: layer,
		Help:    "draws the quartiles, whiskers and outliers of vectors, of the columns of a matrix or a table, or of the groups of by=",
		Example: `boxplot([1, 2, 3, 4, 9, 3, 5, 6], by=["a", "a", "a", "a", "a", "b", "b", "b"])`,
	}, {
		Name: "band", Params: "x, lower, upper = 0, *, " + figure + ", color?", Run: layer,
		Help:    "shades the area between two curves, in the colour of the line that it goes with; an infinite edge is that of the picture",
		Example: "x = linspace(0, 7, 100); plot(x, sin(x)) + band(x, sin(x) - 0.3, sin(x) + 0.3)",
	}, {
		Name: "hline", Params: "y, *, " + pens + ", dash?", Run: layer,
		Help: "draws a level line across the picture at each y", Example: `plot([1, 4, 2]) + hline(3, dash="dashed", labels="limit")`,
	}, {
		Name: "vline", Params: "x, *, " + pens + ", dash?", Run: layer,
		Help: "draws an upright line across the picture at each x", Example: "plot([1, 4, 2]) + vline([0.5, 1.5])",
	}, {
		Name: "annotate", Params: `text, x, y, *, at?, align = "center", ` + pens, Run: layer,
		Help:    "writes text, or a list of texts, at points; at=[x, y] puts it there instead, with an arrow to the point",
		Example: `plot([1, 4, 2]) + annotate("peak", 1, 4)`,
	}, {
		Name: panelsName, Params: "pictures..., columns?, title?, letters = false, sharex = false, sharey = false, " + paper + ", file?", Run: panels,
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
