package lower

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/lang"
)

// This file makes the call-outs of a running program. The variables that one may see are published first: their values go
// from the nest to the interpreter.
//
// A guard may still fail after a call-out, and the interpreter then does the whole statement. So each call-out leaves a
// Replay, which the interpreter takes in place of doing that part again.

// mostCopied is the size in bytes up to which an array is published as a copy. A larger one is lent as a view, and the
// program must exit if the interpreter keeps that.
const mostCopied = 4096

// Interpreter does the call-outs.
type Interpreter interface {
	// Evaluate runs a statement, or gives the value of an expression.
	Evaluate(n *lang.Node, f *value.Frame) value.Value
	// Attempt runs work. If that fails, it gives a function that fails in the same way.
	Attempt(work func()) (rethrow func())
}

// Replay is what a call-out came to.
type Replay struct {
	Node    *lang.Node
	Value   value.Value // it is kept
	Rethrow func()      // if it failed
	Streams uint64      // the random arrays drawn by its end
}

// calls is the state of a binding's call-outs.
type calls struct {
	replays []Replay      // of the statement under way
	before  []value.Value // what the cells held when the call-out began
	lent    []loan
}

// loan is an array that a variable views in the nest's own memory.
type loan struct {
	variable *variable
	buffer   int
	viewers  int // of that buffer, without the loan
}

// Begin is for a program that is about to run, with its buffers if that is on the processor.
func (b *Binding) Begin(host []*ir.Buffer) {
	b.Host = host
	for _, a := range b.Arrays {
		if a != nil && b.callsMade != 0 && a.Stored() && a.Bytes() > 0 {
			b.Device.Pin(a)
		}
	}
	for _, t := range b.tails {
		t.reset(b)
	}
}

// Call makes the call-out of an exit, on the frame of the thread that asks. It reports whether the program can go on.
func (b *Binding) Call(exit int, f nest.Frame) (goesOn bool) {
	dev, call, frame := b.Device, b.Exits[exit].CallOut, b.Frame
	if ir.Stopped(dev.Interrupted()) {
		return false
	}
	b.Frame = f
	b.dropReplays(int(f.Int(b.callsMade)))
	checkpoint, replay := dev.Checkpoint(), Replay{Node: call.Node}
	replay.Rethrow = b.loop.Interpreter.Attempt(func() {
		b.publish(call)
		replay.Value = b.evaluate(call)
		goesOn = b.receive(call, &replay.Value)
	})
	_, replay.Streams = dev.RandomState()
	replay.Value.Keep()
	b.replays = append(b.replays, replay)
	f.SetInt(b.callsMade, int64(len(b.replays)))
	dev.ReleaseSince(checkpoint)
	goesOn = b.takeBack() && goesOn && replay.Rethrow == nil
	b.Frame = frame
	return goesOn
}

func (b *Binding) dropReplays(kept int) {
	for _, r := range b.replays[kept:] {
		r.Value.Release()
	}
	b.replays = b.replays[:kept]
}

func (b *Binding) site(call *CallOut) fault.Site {
	return fault.Site{Source: b.loop.Source, Offset: call.Node.Offset}
}

func (b *Binding) cell(v *variable) *value.Value { return b.cells[v.reference.number] }

// sees tells the variables that a call-out may read. Through a function it may read any.
func (b *Binding) sees(call *CallOut) func(*variable) bool {
	all := call.seesAll
	if scope := b.loop.Scope; scope == nil || scope.Defines {
		all = all || slices.ContainsFunc(call.reads, func(v *variable) bool { return b.cell(v).HoldsFunction() })
	}
	return func(v *variable) bool { return all || slices.Contains(call.reads, v.root()) }
}

func (b *Binding) publish(call *CallOut) {
	defer b.ignoreInterrupts()()
	sees := b.sees(call)
	for _, t := range b.tails {
		if sees(t.variable) {
			t.flush(b)
		}
	}
	for _, out := range b.outputs {
		if number := b.Frame.Int(out.flag); number != 0 && sees(out.variable) {
			value.Store(b.cell(out.variable), b.published(call, out.variable, number))
		}
	}
	if b.drawn != 0 {
		b.Device.SetStreams(uint64(b.Frame.Int(b.lastStream)))
	}
}

func (b *Binding) published(call *CallOut, v *variable, flag int64) value.Value {
	if flag < 0 || v.slots[flag-1].storage == inRegister || v.slots[flag-1].storage == asView || v.slots[flag-1].isList {
		x, _ := b.result(v)
		return x
	}
	s := v.slots[flag-1]
	layout, whole := b.layoutOf(v, s), b.Arrays[s.buffer.Index]
	if layout.Size()*int64(s.typ.Size()) > mostCopied && whole.Buffer() == b.Host[s.buffer.Index] {
		b.lent = append(b.lent, loan{v, s.buffer.Index, whole.Viewers()})
		return value.OfArray(b.Device.Relaid(whole, layout))
	}
	a, err := b.Copy(s.buffer.Index, s.typ, layout.Offset-b.bases[s.buffer.Index], layout.Shape)
	b.site(call).Check(err)
	return value.OfArray(a)
}

// evaluate computes all that the call-out leaves pending, since that may read an array which is only lent.
func (b *Binding) evaluate(call *CallOut) value.Value {
	b.before = b.before[:0]
	for _, cell := range b.cells {
		b.before = append(b.before, *cell)
	}
	x := b.loop.Interpreter.Evaluate(call.Node, b.entry.Frame).Settled()
	for _, v := range call.writes {
		value.Settle(b.cell(v))
		if written := *b.cell(v); written.Kind == value.ArrayKind && !written.Array().Stored() {
			b.site(call).Check(b.Device.EndIteration([]*graph.Array{written.Array()}))
		}
	}
	if x.Kind == value.ArrayKind && len(b.lent) > 0 {
		own, err := b.Device.Copy(x.Array())
		b.site(call).Check(err)
		return value.OfArray(own)
	}
	return x
}

// receive brings the effects of a call-out into the nest. It reports false if the program was not lowered for them.
func (b *Binding) receive(call *CallOut, x *value.Value) (fits bool) {
	fits = b.Device.DefaultFloat() == b.defaultFloat
	for i, r := range b.references {
		// An include may assign any variable. One that has only been lent to a function is deferred.
		if cell := b.cells[i]; !r.isForeign && r.same == nil && cell.Kind != value.DeferredKind && !cell.IsSame(b.before[i]) {
			fits = false
			b.keepAssigned(r)
		}
	}
	for _, t := range b.tails {
		if slices.Contains(call.writes, t.variable) || call.seesAll {
			fits = t.accepts(*b.cell(t.variable)) && fits
			t.reset(b)
		}
	}
	if call.result != nil && !call.result.Put(b.site(call), &b.Memory, 0, *x) {
		call.sighting.Surprise(*x)
		return false
	}
	return fits
}

// keepAssigned stops the program's own value of a variable from replacing the interpreter's.
func (b *Binding) keepAssigned(r *reference) {
	for _, out := range b.outputs {
		if out.root().reference == r {
			b.Frame.SetInt(out.flag, 0)
		}
	}
	b.lent = slices.DeleteFunc(b.lent, func(l loan) bool { return l.variable.root().reference == r })
}

// takeBack ends the loans, and reports whether the nest is again the only one to see its memory.
func (b *Binding) takeBack() (isAlone bool) {
	if b.drawn != 0 {
		seed, streams := b.Device.RandomState()
		b.Frame.SetInt(b.seed, int64(seed))
		b.Frame.SetInt(b.lastStream, int64(streams))
	}
	isAlone = b.relocate()
	for _, l := range b.lent {
		value.Store(b.cell(l.variable), value.Value{})
	}
	for _, l := range b.lent {
		isAlone = isAlone && b.Arrays[l.buffer].Viewers() == l.viewers
	}
	b.lent = b.lent[:0]
	return isAlone
}

// relocate gives the program lists and tables of its own to write, since the interpreter may have kept those that it saw.
func (b *Binding) relocate() (found bool) {
	for i, r := range b.references {
		if r.key != "" {
			cell := r.cell(b.entry.Frame, b.cells)
			if cell == nil {
				return false
			}
			b.cells[i] = cell
		}
		if r.owned && isRecord(*b.cells[i]) {
			value.Own(fault.Site{}, b.cells[i])
		}
	}
	return true
}

// Traffic estimates what a call-out passes between the nest and the interpreter: how many arrays, and their bytes.
func (b *Binding) Traffic(call *CallOut, bytesOf func(buffer int) int64) (arrays int, bytes int64) {
	sees := b.sees(call)
	for _, out := range b.outputs {
		if i := slices.IndexFunc(out.slots, func(s *slot) bool { return s.storage == inPlace || s.storage == inScratch }); i >= 0 && sees(out.variable) {
			arrays++
			if size := bytesOf(out.slots[i].buffer.Index); size <= mostCopied || !b.Device.IsHost() {
				bytes += size
			}
		}
	}
	if call.result != nil && call.sighting.Size() > 1 {
		arrays, bytes = arrays+1, bytes+call.sighting.Size()*int64(ir.F64.Size())
	}
	return arrays, bytes
}
