package plot

import (
	"math"
	"slices"
)

// Surface is heights over a mesh of points, row by row.
type Surface struct {
	Size
	X, Y, Heights []float64
}

// RoundLevels gives round heights strictly within an interval, no more than most.
func RoundLevels(within Interval, most int) []float64 {
	if within.Empty() || within.Lo == within.Hi {
		return nil
	}
	return slices.DeleteFunc(multiples(within.Spread(), max(most, 2), false), func(x float64) bool { return x <= within.Lo || x >= within.Hi })
}

// Contours gives the lines along which the surface has each height, by marching squares.
func (m Surface) Contours(heights []float64, scale Scale) Series {
	s := Series{Scale: &scale, Levels: []float64{}}
	for _, height := range heights {
		level := scale.Values.Spread().Fraction(height)
		for _, line := range joined(m.segments(height)) {
			for _, e := range line {
				t := Interval{m.Heights[e[0]], m.Heights[e[1]]}.Fraction(height)
				s.X, s.Y = append(s.X, Interval{m.X[e[0]], m.X[e[1]]}.at(t)), append(s.Y, Interval{m.Y[e[0]], m.Y[e[1]]}.at(t))
			}
			s.X, s.Y = append(s.X, math.NaN()), append(s.Y, math.NaN())
			s.Levels = append(s.Levels, slices.Repeat([]float64{level}, len(line)+1)...)
		}
	}
	return s
}

// crossing is two neighbouring points of the mesh, the one below the height first.
type crossing [2]int

// segments gives the pieces of a contour, each with the higher ground on the same side, so that they join end to start.
func (m Surface) segments(height float64) (segments [][2]crossing) {
	for row := range m.Rows - 1 {
		for column := range m.Columns - 1 {
			first := row*m.Columns + column
			corners := [5]int{first, first + 1, first + 1 + m.Columns, first + m.Columns, first}
			var sum float64
			var around []crossing
			startsRising := false
			for i, from := range corners[:4] {
				to := corners[i+1]
				sum += m.Heights[from] / 4
				switch {
				case m.Heights[from] < height && m.Heights[to] >= height:
					startsRising, around = startsRising || around == nil, append(around, crossing{from, to})
				case m.Heights[from] >= height && m.Heights[to] < height:
					around = append(around, crossing{to, from})
				}
			}
			if math.IsNaN(sum) || math.IsInf(sum, 0) {
				continue
			}
			// At a saddle, the mean of the corners says whether the high ones are connected.
			onward, rising := 1, 1
			if sum >= height {
				onward = len(around) - 1
			}
			if startsRising {
				rising = 0
			}
			for i := rising; i < len(around); i += 2 {
				segments = append(segments, [2]crossing{around[i], around[(i+onward)%len(around)]})
			}
		}
	}
	return segments
}

// joined gives the open lines first, and then the closed ones.
func joined(segments [][2]crossing) (lines [][]crossing) {
	next, reached := map[crossing]crossing{}, map[crossing]bool{}
	for _, s := range segments {
		next[s[0]], reached[s[1]] = s[1], true
	}
	for _, closed := range []bool{false, true} {
		for _, s := range segments {
			if _, unused := next[s[0]]; !unused || reached[s[0]] != closed {
				continue
			}
			line := []crossing{s[0]}
			for to, goesOn := next[s[0]]; goesOn; to, goesOn = next[to] {
				delete(next, line[len(line)-1])
				line = append(line, to)
			}
			lines = append(lines, line)
		}
	}
	return lines
}
