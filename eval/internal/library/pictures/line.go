package pictures

import (
	"math"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/plot"
	"github.com/clrepl/clrepl/kernels/ops"
)

const (
	// blocksPerColumn keeps the blocks of an evenly spaced x well within a column.
	blocksPerColumn = 2
	// fewestBlocks makes each closer look worth its launches.
	fewestBlocks = 32
	// pointsPerBlock stand for a block: its first, least, greatest and last.
	pointsPerBlock = 4
	// mostSweeps bounds how often the blocks looked at may cross the picture. A sorted x crosses it
	// at most once for each level of closer looks, of which there are 11 at most.
	mostSweeps = 64
)

// tracer reduces a long line to the points that show. It cuts the line into blocks of consecutive
// points. A block that stays within one column of the picture looks just like a line through four
// of its points; a wider one is cut again. So x may be uneven, or turn back.
type tracer struct {
	*sketch
	x, y    *graph.Array  // a nil x counts from 0
	xExtent plot.Interval // scaled
	sweeps  float64
	points  plot.Series
}

func (s *sketch) line(x, y *graph.Array) plot.Series {
	t := &tracer{sketch: s, x: x, y: y}
	n := y.Size()
	if n <= mostPoints {
		t.copyPoints(0, n)
		return t.points
	}
	whole := t.indexExtent(0, n)
	if x != nil {
		whole = s.extent(s.floats(x), s.placed(x, s.X.Log))
	}
	t.xExtent = t.scaledX(whole).Overlap(s.X.Window()).Spread()
	if t.trace(0, n, blocksPerColumn*s.detail.Line) {
		return t.points
	}
	s.note("x turns back too often to join %d points, so they are drawn as dots; i = argsort(x); plot(x[i], y[i]) gives a line", n)
	return s.cloud(x, y, nil, plot.Interval{})
}

// placed is true where an element has a place on its axis.
func (s *sketch) placed(a *graph.Array, log bool) value.Value {
	x := s.floats(a)
	if log {
		return s.Apply(ops.And, s.Apply(ops.IsFinite, x), s.Apply(ops.Greater, x, value.Number(0)))
	}
	return s.Apply(ops.IsFinite, x)
}

func (t *tracer) indexExtent(start, count int) plot.Interval {
	last := float64(start + count - 1)
	if t.X.Log {
		start = max(start, 1)
	}
	return plot.Interval{Lo: float64(start), Hi: last}
}

func (t *tracer) scaledX(v plot.Interval) plot.Interval {
	return plot.Interval{Lo: plot.Scaled(v.Lo, t.X.Log), Hi: plot.Scaled(v.Hi, t.X.Log)}
}

func (t *tracer) sample(r graph.Range) (xs, ys []float64) {
	if t.x != nil {
		return t.fetch(t.x, r), t.fetch(t.y, r)
	}
	for i := range r.Count {
		xs = append(xs, float64(r.Start+i*r.Step))
	}
	return xs, t.fetch(t.y, r)
}

func (t *tracer) copyPoints(start, count int) {
	if count > 0 {
		xs, ys := t.sample(spanOf(start, count))
		t.points.X, t.points.Y = append(t.points.X, xs...), append(t.points.Y, ys...)
	}
}

// block is what is read back of some consecutive points.
type block struct {
	xs, ys [pointsPerBlock]float64
	width  float64 // as a fraction of the picture's; 0 if nothing shows
}

// trace adds the points that stand for a stretch of the line. It gives up on a scribble.
func (t *tracer) trace(start, count, blockCount int) bool {
	if count <= pointsPerBlock*blockCount {
		t.copyPoints(start, count)
		return true
	}
	size := count / blockCount
	blockCount = count / size
	blocks := t.measure(start, blockCount, size)
	for _, b := range blocks {
		t.sweeps += b.width
	}
	if t.sweeps > mostSweeps {
		return false
	}
	columns := float64(t.detail.Line)
	for i := 0; i < len(blocks); {
		first, width := i, 0.0
		for ; i < len(blocks) && blocks[i].width*columns > 1; i++ {
			width += blocks[i].width
		}
		if i == first {
			t.points.X, t.points.Y = append(t.points.X, blocks[i].xs[:]...), append(t.points.Y, blocks[i].ys[:]...)
			i++
		} else if !t.trace(start+first*size, (i-first)*size, max(int(blocksPerColumn*width*columns), fewestBlocks)) {
			return false
		}
	}
	return t.trace(start+blockCount*size, count%size, max(fewestBlocks, blockCount/pointsPerBlock))
}

func (t *tracer) measure(start, count, size int) []block {
	defer t.Ctx.Device.ReleaseSince(t.Ctx.Device.Checkpoint())
	inRows := func(a *graph.Array) *graph.Array {
		return t.Must(t.Must(a.Slice(spanOf(start, count*size))).Reshape(count, size))
	}
	extents := func(a *graph.Array, shown value.Value) func(block int) plot.Interval {
		least, greatest := t.extremes(t.floats(a), shown, 1)
		los, his := t.fetch(least.Array()), t.fetch(greatest.Array())
		return func(i int) plot.Interval { return plot.Interval{Lo: los[i], Hi: his[i]} }
	}
	y := inRows(t.y)
	shown := t.placed(y, t.Y.Log)
	across := func(i int) plot.Interval { return t.indexExtent(start+i*size, size) }
	if t.x != nil {
		x := inRows(t.x)
		across, shown = extents(x, t.placed(x, t.X.Log)), t.Apply(ops.And, shown, t.placed(x, t.X.Log))
	}
	up := extents(y, shown)
	firstX, firstY := t.sample(graph.Range{Start: start, Count: count, Step: size})
	lastX, lastY := t.sample(graph.Range{Start: start + size - 1, Count: count, Step: size})

	blocks := make([]block, count)
	for i := range blocks {
		middle, near, far := across(i).Lo/2+across(i).Hi/2, up(i).Lo, up(i).Hi
		if math.Abs(firstY[i]-far) < math.Abs(firstY[i]-near) {
			near, far = far, near
		}
		blocks[i].xs = [...]float64{firstX[i], middle, middle, lastX[i]}
		blocks[i].ys = [...]float64{firstY[i], near, far, lastY[i]}
		if seen := t.scaledX(across(i)).Overlap(t.X.Window()); !up(i).Empty() && !seen.Empty() {
			blocks[i].width = seen.HalfWidth() / t.xExtent.HalfWidth()
		}
	}
	return blocks
}
