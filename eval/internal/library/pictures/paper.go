package pictures

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/internal/plot"
)

// The sides of a file, in points. Plain numbers start higher, so that inches are not taken for points.
const leastSide, leastPlainSide, greatestSide = 28, 100, 4000

// pointsPer gives the length of a unit, or 0.
func pointsPer(unit string) float64 {
	return map[string]float64{"pt": 1, "in": plot.PointsPerInch, "cm": plot.PointsPerInch / 2.54, "mm": plot.PointsPerInch / 25.4}[unit]
}

// readPaper changes what a call chooses.
func readPaper(c *builtin.Call, paper plot.Paper) plot.Paper {
	if c.Has("size") {
		paper.Width, paper.Height, paper.ForPrint = readSize(c)
	} else if c.Has("units") {
		c.Fail(`units is the unit of size, so give both, as in size=[8.5, 6], units="cm"`)
	}
	if c.Has("dpi") {
		paper.DPI = between(c, "dpi", 10, 2400)
	}
	if c.Has("font_size") && c.Signature.Name != "annotate" { // which sizes only its own text
		paper.FontSize = fontSize(c)
	}
	return paper
}

func fontSize(c *builtin.Call) float64 { return between(c, "font_size", 2, 100) }

func between(c *builtin.Call, name string, least, greatest float64) float64 {
	return c.Want(name, fmt.Sprintf("from %g to %g", least, greatest), c.Real(name) >= least && c.Real(name) <= greatest).Re
}

// readSize takes [800, 500], ["8.5cm", "6cm"], "8.5 x 6 cm" or a width alone, for which the height is 0.
func readSize(c *builtin.Call) (width, height float64, hasUnit bool) {
	wanted := fmt.Sprintf(`[width, height] in points, each from %d to %d, or lengths in cm, mm, in or pt, as in ["8.5cm", "6cm"]`, leastPlainSide, greatestSide)
	unit := ""
	if c.Has("units") {
		unit = c.OneOf("units", "cm", "mm", "in", "pt")
	}
	var sides []float64
	switch given := c.Arg("size"); {
	case given.Kind == value.StringKind:
		sides, hasUnit = lengths(strings.FieldsFunc(given.Text(), func(r rune) bool { return strings.ContainsRune("x×,", r) }), unit), true
	case c.IsText("size"):
		sides, hasUnit = lengths(c.Strings("size"), unit), true
	case given.IsScalar():
		c.Want("size", wanted+" (marker_size= and width= set that of dots and lines)", false)
	default:
		sides, hasUnit = reals(c, "size", wanted, 2), unit != ""
		sides[0], sides[1] = sides[0]*cmp.Or(pointsPer(unit), 1), sides[1]*cmp.Or(pointsPer(unit), 1)
	}
	c.Want("size", wanted, len(sides) == 1 || len(sides) == 2)
	if !hasUnit && !(slices.Min(sides) >= leastPlainSide && slices.Max(sides) <= greatestSide) {
		c.Fail("size must be %s, not %g by %g", wanted, sides[0], sides[1])
	}
	for _, side := range sides {
		if !(side >= leastSide && side <= greatestSide) {
			c.Fail("each side of size must be from 1 to %g cm, not %.4g", math.Floor(greatestSide/pointsPer("cm")), side/pointsPer("cm"))
		}
	}
	sides = append(sides, 0)
	return sides[0], sides[1], hasUnit
}

// lengths gives points, or nil for what is not lengths. A number with no unit has that of the one after it.
func lengths(texts []string, unit string) []float64 {
	points := make([]float64, len(texts))
	for i, text := range slices.Backward(texts) {
		text = strings.TrimSpace(text)
		digits := strings.TrimRightFunc(text, unicode.IsLetter)
		unit = cmp.Or(text[len(digits):], unit)
		number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
		if err != nil || pointsPer(unit) == 0 {
			return nil
		}
		points[i] = number * pointsPer(unit)
	}
	return points
}

// paperOfSave reads the keywords of save(path, picture, ...). The function that it gives puts them before the picture's own.
func paperOfSave(c *builtin.Call) func(*plot.Sheet) {
	if c.Extra == nil {
		return func(*plot.Sheet) {}
	}
	row := &builtin.Builtin{Name: c.Signature.Name, Params: "*, size?, units?, dpi?, font_size?"}
	for _, name := range c.Extra.Names {
		if row.Signature().Index(name) < 0 {
			c.Fail("a picture is saved alone, with size=, units=, dpi= or font_size=; give %s= where it is made", name)
		}
	}
	options := c.Ctx.Bind(&value.CallSite{Site: c.At.Site, Keywords: c.Extra.Names}, row, c.Extra.Values)
	return func(s *plot.Sheet) {
		s.Paper = readPaper(options, s.Paper)
		for _, f := range s.Figures {
			if options.Has("font_size") {
				f.FontSize = s.FontSize
			}
		}
	}
}
