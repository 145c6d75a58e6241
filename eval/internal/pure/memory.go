package pure

import (
	"cmp"
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/derive"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// block is the memory of a buffer. While a device's loop runs on the processor, that is the host's.
type block struct {
	typ    ir.Type
	length int64
	array  *graph.Array
	host   *ir.Buffer
}

func blockOf(a *graph.Array) block { return block{typ: a.Type(), length: a.Shape().Size(), array: a} }

func (b block) exists() bool { return b.array != nil || b.host != nil }

func (b block) bytes() int64 { return b.length * int64(b.typ.Size()) }

// state is a nest's registers and buffers, between two iterations of its root.
type state struct {
	next   int64
	frame  nest.Frame
	blocks []block
}

// memory makes blocks, and keeps their arrays until they are freed or it is closed. It stops at its first error.
type memory struct {
	dev  *graph.Device
	kept map[*graph.Array]bool
	err  error
}

func newMemory(dev *graph.Device) *memory { return &memory{dev: dev, kept: map[*graph.Array]bool{}} }

func (m *memory) close() {
	for a := range m.kept {
		a.Release()
	}
	clear(m.kept)
}

func (m *memory) free(b block) {
	if m.kept[b.array] {
		delete(m.kept, b.array)
		b.array.Release()
	}
}

func (m *memory) keep(create func() (*graph.Array, error)) block {
	if m.err != nil {
		return block{}
	}
	defer m.dev.ReleaseSince(m.dev.Checkpoint())
	a, err := create()
	m.err = err
	if err != nil {
		return block{}
	}
	if !m.kept[a] {
		m.kept[a] = true
		a.Keep()
	}
	return blockOf(a)
}

// allocate fills the block if it is given an element. It has one at least, which a hoisted load may read.
func (m *memory) allocate(t ir.Type, length int64, fill *ir.Scalar, onHost bool) block {
	length = max(length, 1)
	switch b := (block{typ: t, length: length}); {
	case onHost && b.bytes() > nest.MostMoved:
		m.err = cmp.Or(m.err, m.dev.NoRoomFor(b.bytes()))
		return block{}
	case onHost && fill != nil && *fill != (ir.Scalar{}):
		b.host = ir.HostBuffer(b.bytes())
		for element := range slices.Chunk(b.host.Host, t.Size()) {
			copy(element, fill.Bytes(t))
		}
		return b
	case onHost:
		b.host = ir.HostBuffer(b.bytes())
		return b
	case fill == nil:
		return m.keep(func() (*graph.Array, error) { return m.dev.Empty(t, graph.ShapeOf(length)) })
	}
	return m.keep(func() (*graph.Array, error) { return m.dev.Copy(m.dev.Constant(t, graph.ShapeOf(length), *fill)) })
}

func (m *memory) clone(b block) block {
	if b.host == nil {
		return m.keep(func() (*graph.Array, error) { return m.dev.Copy(b.array) })
	}
	own := ir.HostBuffer(b.bytes())
	copy(own.Host, b.host.Host)
	b.host = own
	return b
}

// moved gives the same elements on the host, or in an array that starts its buffer.
func (m *memory) moved(b block, toHost bool) block {
	switch {
	case m.err != nil:
	case b.length == 0:
		return m.allocate(b.typ, 0, &ir.Scalar{}, toHost)
	case b.host == nil && (!b.array.Stored() || b.array.Layout().Offset != 0):
		return m.moved(m.keep(func() (*graph.Array, error) { return m.dev.Dense(b.array) }), toHost)
	case toHost && b.host == nil:
		b.host, _, m.err = b.array.Mirror(true)
		b.array = nil
	case !toHost && b.host != nil:
		own := m.allocate(b.typ, b.length, nil, false)
		if m.err == nil {
			m.err = own.array.Update(b.host)
		}
		return own
	}
	return b
}

// arrayOf gives a temporary. A device without doubles gets singles.
func (m *memory) arrayOf(b block) *graph.Array {
	if b.host != nil && m.dev.CheckType(b.typ) != nil {
		t := singleOf(b.typ)
		singles := block{typ: t, length: b.length, host: ir.HostBuffer(b.length * int64(t.Size()))}
		ops.ConvertAll(b.typ, t, singles.host.Host, b.host.Host)
		b = singles
	}
	b = m.moved(b, false)
	if m.err != nil {
		return nil
	}
	return m.dev.Hold(b.array)
}

func singleOf(t ir.Type) ir.Type {
	if t.IsComplex() {
		return ir.C64
	}
	return ir.F32
}

// seeded gives a block with a tangent or a cotangent. In a careful nest, only its structural zeros are -0.
func (m *memory) seeded(seed Seed, t ir.Type, isCareful, isWritten bool) block {
	b := m.keep(func() (a *graph.Array, err error) {
		x, zero := graph.Of(seed.Array()), graph.Real(0)
		if isCareful {
			x, err = m.dev.Apply(m.dev.Table().Row(ops.Add), x, zero)
		}
		if isCareful && seed.HasStructuralZeros && err == nil {
			var isZero graph.Value
			isZero, err = m.dev.Apply(m.dev.Table().Row(ops.Equal), x, zero)
			if err == nil {
				x, err = m.dev.Apply(m.dev.Table().Row(ops.Where), isZero, graph.Real(math.Copysign(0, -1)), x)
			}
		}
		switch {
		case err != nil:
			return nil, err
		case isWritten:
			return m.dev.Copy(x.Array)
		}
		return m.dev.Dense(x.Array)
	})
	if b.typ != t && m.err == nil { // arrayOf has given singles
		singles := m.moved(b, true)
		b = m.allocate(t, b.length, nil, true)
		if m.err == nil {
			ops.ConvertAll(singles.typ, t, b.host.Host, singles.host.Host)
		}
	}
	return b
}

func (s Seed) scalar(t ir.Type, isCareful bool) ir.Scalar {
	if x := complex(s.Re, s.Im); x != 0 {
		return ir.NewScalar(t, x)
	}
	return derive.Zero(t, isCareful && (s.HasStructuralZeros || s.Kind == value.UndefinedKind))
}

// areFinite waits for the device.
func (m *memory) areFinite(values []value.Value) bool {
	defer m.dev.ReleaseSince(m.dev.Checkpoint())
	for _, x := range values {
		if x.Kind == value.UndefinedKind || m.err != nil {
			continue
		}
		holds, err := m.dev.Apply(m.dev.Table().Row(ops.IsFinite), x.Operand())
		if err == nil && holds.Array != nil && holds.Array.Size() > 0 {
			holds, err = gpu.Extreme(holds.Array, ops.Minimum, gpu.Reduction{Axis: graph.AllAxes})
		}
		m.err = err
		if holds.Array == nil && holds.Value == 0 {
			return false
		}
	}
	return true
}
