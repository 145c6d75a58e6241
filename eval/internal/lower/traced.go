package lower

import (
	"bytes"
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/lower/tangent"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
)

// This file connects the tangents of a nest with the traced values that its loop reads, and with those that it leaves.

// held gives the value in a cell as the program sees it.
func (p *Program) held(cell *value.Value) value.Value {
	if p.loop.CarriesTangents {
		return cell.Primal().Settled()
	}
	return *cell
}

// addTangents refuses a loop in which the derivative of the nest might not be that of the script.
func (p *Program) addTangents() *Refusal {
	var inputs []nest.Reg
	var buffers []int
	for _, r := range p.references {
		if r.isTraced && r.scalar != 0 {
			inputs, p.traced = append(inputs, r.scalar), append(p.traced, r)
		} else if r.isTraced && r.array != nil {
			buffers, p.traced = append(buffers, r.array.buffer.Index), append(p.traced, r)
		}
	}
	cannotBeRecorded := func(out output) bool {
		return out.parent != nil || slices.ContainsFunc(out.slots, func(s *slot) bool { return s.isList || (s.storage == asView && out.isLiveOut) })
	}
	follows := !p.ChangesDerivative && !p.hasOwnRules && len(p.tails) == 0 && len(p.CallOuts) == 0 && !slices.ContainsFunc(p.outputs, cannotBeRecorded)
	if follows {
		p.tangents, follows = tangent.Add(p.Nest, p.world.Device().Table(), inputs, buffers)
	}
	if !follows {
		return &Refusal{At: p.loop.site(), Why: "its derivative cannot be compiled", Lasting: true}
	}
	return nil
}

func (b *Binding) sizeOf(r *reference) int {
	if r.array == nil {
		return 1
	}
	return b.Arrays[r.array.buffer.Index].Size()
}

// Directions counts the traced numbers that the loop reads.
func (b *Binding) Directions() (count int) {
	for _, r := range b.traced {
		count += b.sizeOf(r)
	}
	return count
}

// Seed gives one of those a tangent of 1, and all else 0.
func (b *Binding) Seed(direction int) {
	for primal, twin := range b.tangents.Buffers {
		switch {
		case b.Host[twin] != nil:
			clear(b.Host[twin].Host)
		case b.Host[primal] != nil:
			b.Host[twin] = ir.HostBuffer(int64(len(b.Host[primal].Host)))
		}
	}
	for _, r := range b.traced {
		switch {
		case direction >= b.sizeOf(r):
			direction -= b.sizeOf(r)
			continue
		case r.array == nil:
			b.Frame[b.tangents.Registers[r.scalar]] = ir.NewScalar(ir.F64, 1)
		case b.Host[r.array.buffer.Index] != nil:
			a := b.Arrays[r.array.buffer.Index]
			position := b.Frame.Int(r.array.offset)
			for axis := a.Rank() - 1; axis >= 0; axis-- {
				position, direction = position+int64(direction%a.Dim(axis))*a.Layout().Strides[axis], direction/a.Dim(axis)
			}
			one := ir.NewScalar(a.Type(), 1)
			copy(b.Host[b.tangents.Buffers[r.array.buffer.Index]].Host[position*int64(a.Type().Size()):], one.Bytes(a.Type()))
		}
		return
	}
}

// Columns has the tangents of each output, one direction after another. It is nil for one that has none.
type Columns [][]byte

// Collect adds the tangents that a run has left. It reports false if one is not finite.
func (b *Binding) Collect(columns *Columns) bool {
	*columns = append(*columns, make(Columns, len(b.outputs)-len(*columns))...)
	for i, out := range b.outputs {
		data, t := b.tangentOf(out)
		for k := range len(data) / t.Size() {
			if x := real(value.ElementAt(data, t, k).Value(t)); math.IsNaN(x) || math.IsInf(x, 0) {
				return false
			}
		}
		(*columns)[i] = append((*columns)[i], data...)
	}
	return true
}

func (b *Binding) tangentOf(out output) ([]byte, ir.Type) {
	flag := b.Frame.Int(out.flag)
	if flag <= 0 || !out.isLiveOut {
		return nil, ir.F64
	}
	s := out.slots[flag-1]
	if s.storage == inRegister {
		if twin := b.tangents.Registers[s.value]; twin != 0 {
			return b.Frame[twin].Bytes(ir.F64), ir.F64
		}
		return nil, ir.F64
	}
	twin, isActive := b.tangents.Buffers[s.buffer.Index]
	if !isActive || b.Host[twin] == nil {
		return nil, s.typ
	}
	layout, size := b.layoutOf(out.variable, s), int64(s.typ.Size())
	return b.Host[twin].Host[(layout.Offset-b.bases[s.buffer.Index])*size:][:layout.Size()*size], s.typ
}

// CommitTraced is Commit for a finished run, whose results go on the tape if they have tangents.
func (b *Binding) CommitTraced(columns Columns, record func(result value.Value, inputs, jacobians []value.Value) value.Value) {
	var inputs []value.Value
	for _, r := range b.traced {
		inputs = append(inputs, value.Hold(b.Device, *b.cells[r.number]))
	}
	b.Commit(nest.Finished)
	for i, out := range b.outputs {
		data, cell := columns[i], b.cell(out.variable)
		if len(data) == 0 || len(inputs) == 0 {
			continue
		}
		t, rows := value.TypeOf(*cell), bytes.NewReader(data)
		var jacobians []value.Value
		for _, r := range b.traced {
			jacobian, err := b.Device.Upload(t, []int{b.sizeOf(r), len(data) / t.Size() / b.Directions()}, rows)
			b.loop.site().Check(err)
			jacobians = append(jacobians, value.OfArray(jacobian))
		}
		value.Store(cell, record(*cell, inputs, jacobians))
	}
}
