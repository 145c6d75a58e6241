package gpu

import (
	"fmt"
	"math"

	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/kernels"
)

func (d *Device) checkNew(t ir.Type, sizes []int) (shape, error) {
	if err := d.checkType(t); err != nil {
		return shape{}, err
	}
	return newShape(sizes)
}

// Full repeats a number.
func (d *Device) Full(t ir.Type, sizes []int, n Number) (*Array, error) {
	s, err := d.checkNew(t, sizes)
	if err != nil {
		return nil, err
	}
	if _, err := d.Convert(Value{Number: n}, t); err != nil {
		return nil, err
	}
	return d.constant(t, s, ir.NewScalar(t, n.Value)), nil
}

// Ramp has start + i*step as element i.
func (d *Device) Ramp(t ir.Type, count int, start, step float64) (*Array, error) {
	s, err := d.checkNew(t, []int{count})
	if err != nil {
		return nil, err
	}
	if t == ir.I64 && (start != math.Trunc(start) || step != math.Trunc(step)) {
		return nil, fmt.Errorf("an i64 range needs a whole start and step, found %v and %v", start, step)
	}
	c := calc{dev: d}
	v := Of(d.indices(s))
	if start != 0 || step != 1 {
		v = c.op("add", c.op("mul", c.convert(v, max(t.Real(), ir.I64)), Real(step)), Real(start))
	}
	return c.convert(v, t).Array, c.err
}

// Linspace has count evenly spaced elements, and hits both ends exactly.
func (d *Device) Linspace(t ir.Type, count int, first, last float64) (*Array, error) {
	work := t.Real()
	if !work.IsFloat() {
		work = d.defaultFloat
	}
	gaps := float64(max(count-1, 1))
	step := (last - first) / gaps
	if math.IsInf(step, 0) {
		step = last/gaps - first/gaps
	}
	ramp, err := d.Ramp(work, count, first, step)
	if err != nil {
		return nil, err
	}
	c := calc{dev: d}
	atEnd := c.op("equal", Of(d.indices(ramp.shape)), Real(gaps))
	return c.convert(c.op("where", atEnd, Real(last), Of(ramp)), t).Array, c.err
}

// Seed restarts the random numbers.
func (d *Device) Seed(seed uint64) { d.seed, d.streams = seed, 0 }

// Uniform draws from [0, 1). The numbers are fixed now, however late they are computed.
func (d *Device) Uniform(t ir.Type, sizes []int) (*Array, error) {
	s, err := d.checkNew(t, sizes)
	if err != nil {
		return nil, err
	}
	if !t.IsFloat() {
		return nil, fmt.Errorf("random numbers are f32 or f64, not %s", t)
	}
	d.streams++
	return d.add(&Array{typ: t, layout: denseLayout(s), kind: ir.Uniform, scalar: ir.Scalar{d.seed, d.streams - 1}}), nil
}

// Normal draws from the standard normal distribution, by the Box-Muller transform.
func (d *Device) Normal(t ir.Type, sizes []int) (*Array, error) {
	u, err := d.Uniform(t, sizes)
	if err != nil {
		return nil, err
	}
	v, err := d.Uniform(t, sizes)
	if err != nil {
		return nil, err
	}
	c := calc{dev: d}
	radius := c.op("sqrt", c.op("mul", c.op("log", c.op("sub", Real(1), Of(u))), Real(-2)))
	return c.op("mul", radius, c.op("cos", c.op("mul", Of(v), Real(2*math.Pi)))).Array, c.err
}

// Stack joins arrays of one shape along a new first axis.
func (d *Device) Stack(arrays []*Array) (*Array, error) {
	operands := make([]kernels.Operand, len(arrays))
	for i, a := range arrays {
		if a.shape != arrays[0].shape {
			return nil, fmt.Errorf("cannot stack shapes %s and %s", arrays[0].shape, a.shape)
		}
		operands[i] = Of(a).operand()
	}
	s, err := newShape(append([]int{len(arrays)}, arrays[0].Shape()...))
	if err != nil {
		return nil, err
	}
	result, err := d.empty(kernels.Join(operands, d.defaultFloat), s)
	if err != nil {
		return nil, err
	}
	for i, a := range arrays {
		if a, err = d.asArray(Of(a), result.typ); err != nil {
			return nil, err
		}
		row := result.sliced([]Range{{Start: i, Count: 1, Drop: true}})
		if err := d.storeInto(result.storage, &row, a, false); err != nil {
			return nil, err
		}
	}
	return result, nil
}
