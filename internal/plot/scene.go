package plot

import (
	"cmp"
	"math"
	"slices"

	"github.com/clrepl/clrepl/internal/plot/canvas"
)

// Relief is a surface, seen from afar and coloured by its height.
type Relief struct {
	Surface
	Scale
	Z Axis
	// Elevation and Azimuth give the eye's direction in degrees: above the floor, and from the x axis toward y.
	Elevation, Azimuth float64
	Transparency       float64
}

// reliefTicks is the most along an edge in a file.
const reliefTicks = 6

// scene is a relief as flat shapes, placed in the area of its figure.
type scene struct {
	shape  float64   // the area's width for a height of 1
	walls  [][]point // the lines of the floor and the two far sides
	facets []path    // the farthest first
	edges  []edge
}

// edge is an axis of a scene.
type edge struct {
	axis     axis
	label    string
	from, to point
	outward  point // on a page, of length 1
	ticks    []tick
}

func (e edge) at(place float64) point { return e.from.Plus(e.to.Minus(e.from), place) }

// corner is a place in the cube that holds a relief, from 0 to 1 along x, y and z.
type corner [3]float64

// projection gives the parallel projection of the cube, without a scale.
func (r *Relief) projection() (project func(corner) point, toward point) {
	const cubeHeight = 0.7
	sinA, cosA := math.Sincos(r.Azimuth * math.Pi / 180)
	sinE, cosE := math.Sincos(r.Elevation * math.Pi / 180)
	return func(c corner) point {
		return pt(c[1]*cosA-c[0]*sinA, cubeHeight*c[2]*cosE-(c[0]*cosA+c[1]*sinA)*sinE)
	}, pt(cosA, sinA)
}

func (f *Figure) scene(mostTicks int) *scene {
	r := f.Relief
	var axes [3]axis
	choices := [3]Axis{f.X, f.Y, r.Z}
	for i, values := range [3][]float64{r.X, r.Y, r.Heights} {
		axes[i] = axisAround(choices[i].withRoom(NoInterval().including(choices[i].Log, values...)), dataMargin, choices[i].Log).chosen(choices[i])
	}
	project, toward := r.projection()
	var outline []point
	for i := range 8 {
		outline = append(outline, project(corner{float64(i & 1), float64(i >> 1 & 1), float64(i >> 2)}))
	}
	bounds := canvas.BoxAround(outline)
	place := func(c corner) point {
		return pt((project(c).X-bounds.Left)/bounds.Width(), (project(c).Y-bounds.Top)/bounds.Height())
	}
	s := &scene{shape: bounds.Width() / bounds.Height(), facets: r.facets(axes, toward, place)}
	near := corner{max(math.Copysign(1, toward.X), 0), max(math.Copysign(1, toward.Y), 0), 1}
	for i, a := range axes {
		start := corner{near[0], near[1], 0}
		start[i] = 0
		out := pt(-1, 0)
		if i < 2 { // the near edges of the floor
			var step corner
			step[1-i] = 2*near[1-i] - 1
			out = pt(project(step).X, max(-project(step).Y, 0.05))
		} else { // the upright edge that is farthest left
			start = corner{near[0], 1 - near[1], 0}
			if other := (corner{1 - near[0], near[1], 0}); project(other).X < project(start).X {
				start = other
			}
		}
		end := start
		end[i] = 1
		e := edge{axis: a, label: choices[i].Label, from: place(start), to: place(end), outward: out.Times(1 / out.Length())}
		ticks := a.ticks(mostTicks)
		s.addWalls(i, ticks, near, choices[i].Grid, place)
		if project(end).Minus(project(start)).Length() > 0.2 { // else it is seen end on
			e.ticks = ticks
			s.edges = append(s.edges, e)
		}
	}
	return s
}

// addWalls draws the ends of an axis, and its ticks, on the two far sides that it runs along.
func (s *scene) addWalls(along int, ticks []tick, near corner, grid GridLines, place func(corner) point) {
	if grid == NoGrid {
		ticks = nil
	}
	for _, t := range append([]tick{{place: 0}, {place: 1}}, ticks...) {
		bend := corner{1 - near[0], 1 - near[1], 0}
		bend[along] = t.place
		first, last := bend, bend
		first[(along+1)%3], last[(along+2)%3] = near[(along+1)%3], near[(along+2)%3]
		s.walls = append(s.walls, []point{place(first), place(bend), place(last)})
	}
}

// facets leaves out those with a gap or beyond the floor, and flattens what is beyond the limits of z.
func (r *Relief) facets(axes [3]axis, toward point, place func(corner) point) (facets []path) {
	depths := map[int]float64{}
	for row := range r.Rows - 1 {
		for column := range r.Columns - 1 {
			first := row*r.Columns + column
			facet, height := path{index: first}, 0.0
			for _, i := range []int{first, first + 1, first + 1 + r.Columns, first + r.Columns} {
				var c corner
				for k, value := range [3]float64{r.X[i], r.Y[i], r.Heights[i]} {
					c[k] = axes[k].place(Scaled(value, axes[k].log))
				}
				if isInside(pt(c[0], c[1])) && !math.IsNaN(c[2]) {
					c[2] = min(max(c[2], 0), 1)
					facet.points, height = append(facet.points, place(c)), height+r.Heights[i]/4
					depths[first] += c[0]*toward.X + c[1]*toward.Y
				}
			}
			if len(facet.points) == 4 {
				facet.level = r.Values.Spread().Fraction(height)
				facets = append(facets, facet)
			}
		}
	}
	slices.SortStableFunc(facets, func(a, b path) int { return cmp.Compare(depths[a.index], depths[b.index]) })
	return facets
}
