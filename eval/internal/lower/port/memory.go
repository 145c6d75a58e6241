package port

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
)

// This file has the interpreter's side of a port.

// Memory is the state of a nest that has stopped, or is waiting for a call.
type Memory struct {
	Device *graph.Device
	Frame  nest.Frame
	// Arrays has the array of each buffer that stands for one, or is kept.
	Arrays []*graph.Array
	// Host has the buffers themselves if the nest runs on the processor, and is nil otherwise.
	Host []*ir.Buffer
}

// Copy gives a new array with the elements of a buffer from some position on. It is a temporary.
func (m *Memory) Copy(buffer int, t ir.Type, position int64, shape graph.Shape) (*graph.Array, error) {
	if m.Host == nil && shape.Size() > 0 {
		layout := graph.DenseLayout(shape)
		layout.Offset = position
		return m.Device.Copy(m.Device.Relaid(m.Arrays[buffer], layout))
	}
	a, err := m.Device.Empty(t, shape)
	if err != nil || shape.Size() == 0 {
		return a, err
	}
	_, err = graph.Bytes{Array: a}.WriteAt(m.Host[buffer].Host[position*int64(t.Size()):][:a.Bytes()], 0)
	return a, err
}

// Items gives some numbers or arrays of one shape, which follow each other in a buffer from some position on.
func (m *Memory) Items(at fault.Site, buffer int, t ir.Type, position, count int64, shape graph.Shape) []value.Value {
	layout, items := graph.DenseLayout(shape), make([]value.Value, count)
	if shape.Rank == 0 && m.Host != nil {
		for i := range items {
			items[i] = value.OfScalar(t, value.ElementAt(m.Host[buffer].Host, t, int(position)+i))
		}
		return items
	}
	block, err := m.Copy(buffer, t, position, graph.ShapeOf(count*shape.Size()))
	at.Check(err)
	if shape.Rank == 0 {
		return slices.Collect(value.Items(at, value.OfArray(block)))
	}
	for i := range items {
		layout.Offset = int64(i) * shape.Size()
		items[i] = value.OfArray(m.Device.Relaid(block, layout))
	}
	return items
}

// Expect readies a port for one value with the shapes of another. It reports false if they are not of one kind.
func (p *Port) Expect(f nest.Frame, like *Like) bool {
	if !p.Matches(like) {
		return false
	}
	for i, each := range like.leaves() {
		l, room := &p.leaves[i], each.Shape.Size()
		if !l.setDims(f, each.Shape) {
			return false
		}
		if p.Varies {
			room = 2*room + spareRoom
		}
		f.SetInt(l.room, room)
	}
	return true
}

// spareRoom lets an array that was empty or short when it was seen be longer the next time.
const spareRoom = 1024

// Reserve asks for so many elements in each buffer.
func (p *Port) Reserve(f nest.Frame, elements int64) {
	for _, l := range p.leaves {
		f.SetInt(l.room, elements)
	}
}

func (l *leaf) setDims(f nest.Frame, shape graph.Shape) bool {
	for axis, size := range l.dims {
		if l.isOne[axis] && shape.Dims[axis] != 1 {
			return false
		}
		f.SetInt(size, shape.Dims[axis])
	}
	return true
}

func (l *leaf) shape(f nest.Frame) (shape graph.Shape) {
	shape.Rank = len(l.dims)
	for axis, size := range l.dims {
		shape.Dims[axis] = f.Int(size)
	}
	return shape
}

// Put writes a row, if the port can take that value. The nest must run on the processor.
func (p *Port) Put(at fault.Site, m *Memory, row int64, x value.Value) bool {
	rest, fits := p.put(at, m, row, x, &p.Like, p.leaves)
	return fits && len(rest) == 0
}

func (p *Port) put(at fault.Site, m *Memory, row int64, x value.Value, like *Like, leaves []leaf) (rest []leaf, fits bool) {
	if x.Kind != like.Kind || x.IsParenthesised() != like.Parenthesised || len(x.Parts()) != len(like.Parts) ||
		(x.Kind == value.TableKind && !slices.Equal(x.Table().Names, like.Keys)) {
		return nil, false
	}
	if like.Parts == nil {
		return leaves[1:], leaves[0].put(at, m, row, x, p.Varies && row == 0)
	}
	for i, part := range x.Parts() {
		leaves, fits = p.put(at, m, row, part, &like.Parts[i], leaves)
		if !fits {
			break
		}
	}
	return leaves, fits
}

func (l *leaf) put(at fault.Site, m *Memory, row int64, x value.Value, setsDims bool) bool {
	var shape graph.Shape
	if x.Kind == value.ArrayKind {
		shape = x.Array().Shape()
	}
	if value.TypeOf(x) != l.typ || shape.Rank != len(l.dims) || (row+1)*shape.Size() > m.Frame.Int(l.capacity) {
		return false
	}
	if (setsDims && !l.setDims(m.Frame, shape)) || l.shape(m.Frame) != shape {
		return false
	}
	memory, bytes := m.Host[l.buffer.Index], shape.Size()*int64(l.typ.Size())
	switch {
	case memory == nil || bytes == 0: // the nest does not read it
	case x.Kind == value.ArrayKind:
		elements, err := m.Device.BytesOf(x.Array())
		at.Check(err)
		_, err = elements.ReadAt(memory.Host[row*bytes:][:bytes], 0)
		at.Check(err)
	default:
		element := ir.NewScalar(l.typ, complex(x.Re, x.Im))
		copy(memory.Host[row*bytes:], element.Bytes(l.typ))
	}
	return true
}

// Block gives some rows of a port that has one leaf, joined along its first axis.
func (p *Port) Block(at fault.Site, m *Memory, from, to int64) value.Value {
	l := &p.leaves[0]
	shape := l.shape(m.Frame)
	first := from * shape.Size()
	shape.Dims[0] *= to - from
	block, err := m.Copy(l.buffer.Index, l.typ, first, shape)
	at.Check(err)
	return value.OfArray(block)
}

// Rows gives the values in some rows. The arrays of one leaf are views of one buffer.
func (p *Port) Rows(at fault.Site, m *Memory, from, to int64) []value.Value {
	return p.RowsOf(m.Frame, to-from, func(buffer int, item graph.Shape) []value.Value {
		l := p.leafIn(buffer)
		return m.Items(at, buffer, l.typ, from*item.Size(), to-from, item)
	})
}

// Buffers lists those of the numbers and arrays. A nil port has none.
func (p *Port) Buffers() (buffers []int) {
	for i := 0; p != nil && i < len(p.leaves); i++ {
		buffers = append(buffers, p.leaves[i].buffer.Index)
	}
	return buffers
}

func (p *Port) leafIn(buffer int) *leaf { return &p.leaves[slices.Index(p.Buffers(), buffer)] }

// ShapeOf is that of a row in one of the buffers.
func (p *Port) ShapeOf(f nest.Frame, buffer int) graph.Shape { return p.leafIn(buffer).shape(f) }

// RowsOf puts so many values together from the items in each buffer.
func (p *Port) RowsOf(f nest.Frame, count int64, items func(buffer int, item graph.Shape) []value.Value) []value.Value {
	leaves := p.leaves
	var rows func(like *Like) []value.Value
	rows = func(like *Like) []value.Value {
		if like.Parts == nil {
			l := &leaves[0]
			leaves = leaves[1:]
			return items(l.buffer.Index, l.shape(f))
		}
		columns, records := make([][]value.Value, len(like.Parts)), make([]value.Value, count)
		for i := range columns {
			columns[i] = rows(&like.Parts[i])
		}
		for row := range records {
			parts := make([]value.Value, len(columns))
			for i, column := range columns {
				parts[i] = column[row]
			}
			if like.Kind == value.TableKind {
				records[row] = value.OfTable(value.TableOf(slices.Clip(like.Keys), parts))
			} else {
				records[row] = value.OfList(value.NewList(parts))
			}
		}
		return records
	}
	return rows(&p.Like)
}
