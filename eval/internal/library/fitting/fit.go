package fitting

import (
	"math"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/library/fitting/optimize"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/linalg"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// fitting is a call of fit. The data stay on the device, and package optimize sees only sums over them.
type fitting struct {
	*parameters
	model, jacobian *value.Function
	x, y, sigma     value.Value
	residuals       value.Value // at the parameters that were tried last; it owns them
	steps           int
	squares         float64
}

const dropRowsAdvice = "; leave such points out first, as in keep = isfinite(x) & isfinite(y)"

func fit(c *builtin.Call) value.Value {
	f := &fitting{model: c.Function("model"), x: c.Arg("x"), y: value.OfArray(c.InFloats(c.Array("y"))), parameters: newParameters(c)}
	defer value.Store(&f.residuals, value.Value{})
	f.jacobian = value.Derivative{Of: f.model, By: []int{1}}.Derived(builtin.Jacobian)
	f.checkData()
	start := c.Numbers(f.flatten(f.start))
	problem := optimize.LeastSquares{Squares: f.sumOfSquares, Linearize: f.linearize}
	problem.Lower, problem.Upper = f.bounds()
	for j, b := range start {
		if !(problem.Lower[j] <= b && b <= problem.Upper[j]) {
			c.Fail("%s is %g, which is outside its bounds, %g to %g", f.nameOf(j), b, problem.Lower[j], problem.Upper[j])
		}
	}
	for _, leaf := range f.leaves {
		problem.Single = append(problem.Single, slices.Repeat([]bool{f.precisionOf(leaf) == ir.F32}, ir.Product(builtin.SizesOf(leaf)))...)
	}
	f.checkStart()
	problem.Epsilon = f.epsilon
	problem.Scale = c.Builtin("norm", nil, f.weighted(f.y)).Re
	return f.table(problem.Solve(start), &problem)
}

func (f *fitting) checkData() {
	y := f.Want("y", "real", !f.y.Array().Type().IsComplex())
	if points := y.Array().Size(); points < f.count {
		f.Fail("%s cannot determine %s", fault.Plural(points, "point"), fault.Plural(f.count, "parameter"))
	}
	requireFinite(f.Call, "y", y, dropRowsAdvice)
	if !f.Has("sigma") {
		return
	}
	f.sigma = f.Numeric("sigma")
	f.Want("sigma", "a number or a real array in the shape of y", !value.TypeOf(f.sigma).IsComplex() && f.fitsData(f.sigma))
	f.Require(f.sigma, f.Apply(ops.And, f.Apply(ops.Greater, f.sigma, builtin.Number(0)), f.Apply(ops.IsFinite, f.sigma)), "sigma must be finite and above 0")
}

func (f *fitting) fitsData(x value.Value) bool {
	return x.IsScalar() || slices.Equal(builtin.SizesOf(x), f.y.Array().Sizes())
}

func (f *fitting) predict(b value.Value) value.Value {
	result := f.CallBack(f.model, f.x, b)
	refuseTraced(f.Call, result)
	if !result.IsNumeric() || value.TypeOf(result).IsComplex() || !f.fitsData(result) {
		f.Fail("%s must return real values in the shape of y (%s), not %s", f.model.Name, value.ArraySummary(f.y.Array()), result.Describe())
	}
	return result
}

// checkStart blames the data for a NaN if it can, and else the start.
func (f *fitting) checkStart() {
	defer f.Ctx.Device.ReleaseSince(f.Ctx.Device.Checkpoint())
	result := f.predict(f.start)
	f.epsilon = max(f.epsilon, epsilonOf(value.TypeOf(result)))
	position, text := firstNotFinite(f.Call, result)
	if position < 0 {
		return
	}
	if f.x.IsNumeric() {
		requireFinite(f.Call, "x", f.x, dropRowsAdvice)
	} else if f.x.Kind == value.TableKind {
		for i, column := range f.x.Table().Values {
			if column.Kind == value.ArrayKind && f.fitsData(column) {
				if first, _ := firstNotFinite(f.Call, column); first == position {
					requireFinite(f.Call, "x."+f.x.Table().Names[i], column, dropRowsAdvice)
				}
			}
		}
	}
	f.Fail("at the start, %s gives %s for y%s; choose a start at which it is finite", f.model.Name, text, subscriptsOf(position, builtin.SizesOf(result)))
}

func (f *fitting) weighted(x value.Value) value.Value {
	x = f.Convert(x, f.WidestFloat())
	if f.Has("sigma") {
		return f.Apply(ops.Div, x, f.sigma)
	}
	return x
}

func (f *fitting) sumOfSquares(b []float64) float64 {
	dev := f.Ctx.Device
	defer dev.ReleaseSince(dev.Checkpoint())
	value.Store(&f.residuals, value.Value{})
	residuals := f.weighted(f.Apply(ops.Sub, f.Convert(f.y, f.WidestFloat()), f.predict(f.unflatten(f.Precise(b)))))
	f.Check(dev.Compute(residuals.Array()))
	value.Store(&f.residuals, value.OfArray(f.Flat(residuals.Array())))
	f.squares = f.Builtin("dot", nil, f.residuals, f.residuals).Re
	return f.squares
}

// jacobianRows has a row for each parameter.
func (f *fitting) jacobianRows(b []float64) *graph.Array {
	blocks, points := leavesOf(f.CallBack(f.jacobian, f.x, f.unflatten(f.Precise(b)))), f.y.Array().Size()
	for i, block := range blocks {
		a, own := f.AsArray(block), len(builtin.SizesOf(f.leaves[i]))
		axes, count := graph.Axes(a.Rank()), ir.Product(builtin.SizesOf(f.leaves[i]))
		a = f.Must(a.Permute(slices.Concat(axes[a.Rank()-own:], axes[:a.Rank()-own])...))
		a = f.Broadcast(f.Must(a.Reshape(count, a.Size()/max(count, 1))), count, points)
		blocks[i] = f.weighted(f.Reshaped(a, append([]int{count}, f.y.Array().Sizes()...)...))
	}
	if len(blocks) > 1 {
		blocks[0] = f.Joined(0, blocks...)
	}
	rows := f.Must(blocks[0].Array().Reshape(f.count, points))
	f.Check(f.Ctx.Device.Compute(rows))
	return rows
}

func (f *fitting) linearize(b []float64) (optimize.Linear, bool) {
	defer f.Ctx.Device.ReleaseSince(f.Ctx.Device.Checkpoint())
	f.steps++
	f.report(f.steps, "rss", f.squares)
	rows := f.jacobianRows(b)
	gram, moments := f.Numbers(f.Result(linalg.MatMul(rows, f.Must(rows.Permute(1, 0))))), f.Numbers(f.Result(linalg.MatMul(rows, f.residuals.Array())))
	if linear, sound := optimize.FromNormalEquations(gram, moments, epsilonOf(f.WidestFloat()), f.Poll); sound {
		linear.Epsilon = f.epsilon
		return linear, true
	}
	if position, text := firstNotFinite(f.Call, value.OfArray(rows)); position >= 0 {
		points := rows.Dim(1)
		if f.steps == 1 {
			f.Fail("at the start, the derivative of %s by %s is %s for y%s; choose another start", f.model.Name,
				f.nameOf(position/points), text, subscriptsOf(position%points, f.y.Array().Sizes()))
		}
		return optimize.Linear{}, false
	}
	// With the residuals as one more column, R's last column is Qᵀr.
	_, triangle, err := linalg.QR(f.Must(f.Joined(0, value.OfArray(rows), f.Reshaped(f.residuals.Array(), 1, rows.Dim(1))).Array().Permute(1, 0)))
	top := f.Part(f.Must(triangle, err), 0, 0, f.count).Array()
	columns := slices.Collect(slices.Chunk(f.Numbers(f.ArrayResult(top.Permute(1, 0))), f.count))
	return optimize.Linear{Columns: columns[:f.count], Target: columns[f.count], Epsilon: f.epsilon, Poll: f.Poll}, true
}

func (f *fitting) table(found optimize.Fit, problem *optimize.LeastSquares) value.Value {
	freedom := f.y.Array().Size()
	for j := range f.count {
		if problem.Lower[j] < problem.Upper[j] {
			freedom--
		}
	}
	variance := 1.0
	switch {
	case f.Flag("absolute_sigma"):
	case freedom == 0:
		variance = math.Inf(1)
		f.Ctx.NoteAt(f.At.Site, "fit: there are only as many points as parameters, so the errors are unknown")
	default:
		variance = found.Squares / float64(freedom)
	}
	errors := make([]float64, f.count)
	for i, x := range found.Covariance {
		if x != 0 && !math.IsInf(x, 0) {
			found.Covariance[i] *= variance
		}
		if i%(f.count+1) == 0 {
			errors[i/f.count] = math.Sqrt(found.Covariance[i])
		}
	}
	if found.Failure != "" {
		f.Ctx.NoteAt(f.At.Site, "fit did not converge: %s; try another start, or lower= and upper=", found.Failure)
	} else if len(found.Undetermined) > 0 {
		var names []string
		for _, j := range found.Undetermined[:min(len(found.Undetermined), 5)] {
			names = append(names, f.nameOf(j))
		}
		f.Ctx.NoteAt(f.At.Site, "fit: the data do not determine %s, so there the errors are inf", strings.Join(names, ", "))
	}
	t := &value.Table{}
	t.Add("values", f.unflatten(f.Precise(found.Values)))
	t.Add("errors", f.unflatten(f.Precise(errors)))
	t.Add("covariance", f.Reshaped(f.Precise(found.Covariance).Array(), f.count, f.count))
	t.Add("rss", value.Number(found.Squares))
	t.Add("converged", value.Bool(found.Failure == ""))
	return value.OfTable(t)
}
