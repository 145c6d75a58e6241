package lower

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/derive"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/lower/port"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
)

// Program is a lowered loop, with the way from the script's variables to its inputs, and from its results back.
type Program struct {
	Nest      *nest.Nest
	From, To  nest.Reg     // the iterations to run
	Arguments []nest.Reg   // of a recursion
	Exits     []Exit       // by number
	Notes     []Note       // the root first
	Tagged    []fault.Site // the script's statements, by the Tag of the nest's. The first is no place, and stands for the loop itself
	// Function is set if it reads traced values.
	Function *derive.Function
	Totals   []*Total   // of a parallel for
	Elements []nest.Reg // that map reads from each argument, or 0 for a number
	Mapped   []int      // the buffers of its results
	Catches  bool       // it is a kernel with a try
	Hoisted  []emit.Hoisted
	CallOuts []*CallOut // in the order written
	CanBatch bool       // a Batching program would differ
	// LeavesLast is set if the interpreter must do the iteration after a run, to give some variables their values.
	LeavesLast bool
	CanElide   bool // an Eliding program would copy less

	Marks         map[string]*Marks // of a Marking or a Comparing program, by the name of the array
	Count         *Total            // one of Totals: its claims, or its writes that differ. It is nil if nothing claims
	Comparable    bool              // the arrays with claims are only written
	MayClaimAgain bool              // an iteration's two claims may be of one element, which these marks take for a race

	world        *World
	loop         *Loop
	defaultFloat ir.Type
	references   []*reference
	cells        []*value.Value // where they led when last followed
	outputs      []output
	hidden       []*variable // the arrays that inner loops go over

	tails          []*tail
	hasManyBuffers bool

	traced    []*reference
	counter   nest.Reg // the variable that has the root's iteration
	callsMade nest.Reg // by the statement under way; 0 if it has no call-outs

	mustFinish  bool // every exit abandons it
	source      *reference
	sourceCell  value.Value // stands for Entry.Array among the references
	ramp        rampKind
	start, step nest.Reg
	broken      nest.Reg // 1 once the loop has ended before To
	elements    nest.Reg // of an elementwise program

	iterations, chunks nest.Reg       // of a parallel for
	index              nest.Reg       // of its iteration
	strided            bool           // its chunks are interleaved
	touches            map[int]*touch // by the number of the access
	unproved           []dependence

	seed, firstStream, lastStream, drawn nest.Reg
}

// output is a variable that the loop writes.
type output struct {
	*variable
	isLiveOut bool // it may be read after the loop
}

// Binding is a program with the values of one entry.
type Binding struct {
	*Program
	// Its Arrays are the script's, and those that Place was given.
	port.Memory
	calls
	entry         *Entry
	bases         []int64
	tracedOutputs []value.Value // see Adopt
}

// Bind gives nil if the variables are not of the kinds that the program was lowered for. Run the prologue next.
func (p *Program) Bind(e *Entry) *Binding {
	if p.defaultFloat != p.world.Device().DefaultFloat() || (p.source != nil) != (e.Array.Kind != value.UndefinedKind) ||
		(p.start != 0 && p.ramp != kindOf(e.Ramp)) || !p.follow(e) {
		return nil
	}
	b := &Binding{Program: p, entry: e, bases: make([]int64, len(p.Nest.Buffers))}
	b.Memory = port.Memory{Device: p.world.Device(), Frame: p.Nest.NewFrame(), Arrays: make([]*graph.Array, len(p.Nest.Buffers))}
	if !b.readyPorts() {
		return nil
	}
	for i, r := range p.references {
		switch x := p.held(p.cells[i]); {
		case r.scalar != 0:
			b.Frame[r.scalar] = ir.NewScalar(value.TypeOf(x), complex(x.Re, x.Im))
		case r.array != nil && x.Array().Size() >= emit.LargestArray:
			return nil
		case r.array != nil:
			b.Place(r.array.buffer.Index, x.Array(), 0)
		}
	}
	seed, streams := p.world.Device().RandomState()
	b.set(p.seed, int64(seed))
	b.set(p.firstStream, int64(streams))
	b.set(p.start, int64(math.Float64bits(e.Start)))
	b.set(p.step, int64(math.Float64bits(e.Step)))
	b.set(p.From, int64(e.Next))
	b.set(p.To, b.Units())
	if p.LeavesLast {
		if e.Next >= e.Count-1 {
			return nil
		}
		b.set(p.To, int64(e.Count-1))
	}
	b.set(p.iterations, int64(e.Count))
	b.set(p.chunks, b.Units())
	return b
}

// readyPorts sizes them, and reports whether they suit the values that are expected.
func (b *Binding) readyPorts() bool {
	for _, t := range b.tails {
		if !t.accepts(b.held(b.cell(t.variable))) {
			return false
		}
		t.ready(b)
	}
	return !slices.ContainsFunc(b.CallOuts, func(call *CallOut) bool {
		seen := call.sighting
		return seen != nil && (!seen.IsSteady() || seen.Varies() != call.result.Varies || !call.result.Expect(b.Frame, &seen.Like))
	})
}

// follow finds the cells, and reports whether each holds what it must.
func (p *Program) follow(e *Entry) bool {
	for i, r := range p.references {
		cell := r.cell(e.Frame, p.cells)
		if r == p.source {
			cell = &e.Array
		}
		if cell == nil || (r.same != nil && cell != p.cells[r.same.number]) {
			return false
		}
		value.Settle(cell)
		p.cells[i] = cell
		if r.same == nil && !r.isForeign && signatureOf(p.held(cell), r.read, r.array != nil && r.array.buffer.Changes) != r.like {
			return false
		}
		if (r.same == nil && r.through != nil && slices.Contains(p.cells[:i], cell)) || (r.wholeness && r.whole != emit.IsWhole(cell.Re)) {
			return false
		}
		if r.read && r.isTraced != (cell.Kind == value.TracedKind) {
			return false
		}
		if (r.form != nil && !hasForm(*cell, r.form)) || (r.owned && !isRecord(*cell)) {
			return false
		}
		if r.owned {
			value.Own(fault.Site{}, cell)
		}
	}
	return true
}

// set leaves alone what is not an input.
func (b *Binding) set(r nest.Reg, x int64) {
	if b.Nest.Registers[r].Role == nest.Input {
		b.Frame.SetInt(r, x)
	}
}

// Place says which array a buffer is, and at which position of that array's own buffer it starts.
func (b *Binding) Place(buffer int, a *graph.Array, base int64) {
	b.Arrays[buffer], b.bases[buffer] = a, base
	for _, r := range b.references {
		if r.array == nil || r.array.buffer.Index != buffer {
			continue
		}
		layout := a.Layout()
		b.set(r.array.offset, layout.Offset-base)
		for axis, size := range r.array.dims {
			b.set(size, layout.Dims[axis])
		}
		for axis, stride := range r.array.strides {
			b.set(stride, layout.Strides[axis])
		}
	}
}

// Start runs the prologue. If the body must not run, it gives false, and the exit of the guard that has failed, which may be empty.
func (b *Binding) Start() (failed *Exit, ok bool) {
	n := b.Nest
	n.RunPrologue(b.Frame)
	if n.TimeLoop != nil {
		b.Frame.SetInt(n.Root.Args[1], b.Frame.Int(b.elements))
	}
	ok = true
	for _, r := range n.Requires {
		if b.Frame.Int(r.Holds) != 0 {
			continue
		}
		if r.Exit == 0 { // then the others mean nothing
			return &b.Exits[0], false
		}
		failed, ok = cmp.Or(failed, &b.Exits[r.Exit]), false
	}
	return failed, ok
}

// Level is the state of a loop that the interpreter is to go on with.
type Level struct {
	Sequence
	Index int
}

// Commit writes the results to the variables. After an exit it gives the state of each loop on the exit's path, in
// which an array is a temporary. ended says that the loop was left by a break, or by its condition.
func (b *Binding) Commit(exit int) (levels []Level, ended bool) {
	defer b.ignoreInterrupts()()
	for _, out := range b.outputs {
		if x, assigned := b.result(out.variable); assigned && (out.isLiveOut || exit != nest.Finished) {
			value.Store(b.cells[out.reference.number], x)
		}
	}
	b.recount()
	if drawn := b.drawn; drawn != 0 {
		if exit == nest.Finished {
			drawn = b.lastStream
		}
		b.world.Device().SetStreams(uint64(b.Frame.Int(drawn)))
	}
	for i, loop := range b.Exits[exit].loops {
		level := Level{b.entry.Sequence, int(b.Frame.Int(loop.index))}
		switch {
		case i == 0:
		case loop.source != nil:
			level.Array = b.sourceOf(loop.source)
			level.Count = value.CountItems(fault.Site{}, level.Array)
		case loop.count != 0:
			level.Sequence = Sequence{Ramp: builtin.Ramp{Start: float64(b.Frame.Int(loop.start)), Step: float64(b.Frame.Int(loop.step)), Count: int(b.Frame.Int(loop.count))}}
		default:
			level.Sequence = Sequence{Ramp: builtin.Ramp{Count: nest.Endless}}
		}
		levels = append(levels, level)
	}
	for _, t := range b.tails {
		t.flush(b)
	}
	return levels, b.Frame.Int(b.broken) != 0
}

// ignoreInterrupts keeps the results of finished iterations from being lost to Ctrl-C.
func (b *Binding) ignoreInterrupts() (end func()) {
	b.Device.SetContext(context.Background())
	return func() { b.Device.SetContext(b.world.Context.Program.RunContext()) }
}

// Replays hands over those of the statement at which the program has stopped.
func (b *Binding) Replays(exit int) []Replay {
	if exit == nest.Finished || b.callsMade == 0 {
		b.dropReplays(0)
	} else {
		b.dropReplays(int(b.Frame.Int(b.callsMade)))
	}
	return b.replays
}

// sourceOf gives what an inner loop goes over: an array, a list, or a zip of such sources and of counts.
func (b *Binding) sourceOf(v *variable) value.Value {
	if len(v.given) == 0 || v.given[0].form == nil {
		x, _ := b.result(v)
		return x
	}
	form := v.given[0].form
	var parts []value.Value
	for _, field := range v.fields {
		parts = append(parts, b.sourceOf(field))
	}
	switch {
	case form.IsZip:
		return value.Zip(parts)
	case form.Kind == value.TableKind:
		return value.OfTable(value.TableOf(slices.Clone(form.Keys), parts))
	}
	return value.OfList(value.NewList(parts))
}

// fixedValue gives a string, a function or None that the program has assigned.
func (b *Binding) fixedValue(x *emit.Operand) value.Value {
	switch {
	case x.Origin < 0:
		return value.OfFunction(b.loop.Functions[x.Other.Function().Code.Scope.Number].DefinedIn(b.entry.Frame))
	case x.Is(value.FunctionKind) && !x.Other.Function().IsBuiltin():
		return *b.cells[x.Origin]
	}
	return x.Other
}

// result gives what a variable holds, if the loop has written it.
func (b *Binding) result(v *variable) (x value.Value, assigned bool) {
	number := b.Frame.Int(v.flag)
	if number == 0 {
		return x, false
	}
	if number < 0 {
		return b.fixedValue(v.given[0].known), true
	}
	s := v.slots[number-1]
	if x, isTraced := b.tracedResult(v, s); isTraced {
		return x, true
	}
	switch {
	case s.storage == inRegister:
		return value.FromDevice(graph.Value{Number: graph.Number{Type: s.typ, Value: b.Frame[s.value].Value(b.Nest.Type(s.value))}}), true
	case s.buffer == nil:
		return x, false
	case s.storage != asView && s.buffer.Given:
		return value.OfArray(b.Arrays[s.buffer.Index]), true
	}
	layout := b.layoutOf(v, s)
	if s.isList {
		return b.listIn(s, layout), true
	}
	return value.OfArray(b.Device.Relaid(b.Arrays[s.buffer.Index], layout)), true
}

func (b *Binding) listIn(s *slot, layout graph.Layout) value.Value {
	item := layout.Without(0)
	return value.OfList(value.NewList(b.Items(b.loop.Site(), s.buffer.Index, s.typ, layout.Offset-b.bases[s.buffer.Index], layout.Dims[0], item)))
}

// layoutOf says where the array in a slot lies in the buffer of its Array.
func (b *Binding) layoutOf(v *variable, s *slot) graph.Layout {
	shape := graph.Shape{Rank: len(s.dims)}
	for axis, size := range s.dims {
		shape.Dims[axis] = b.Frame.Int(size)
	}
	layout := graph.DenseLayout(shape)
	for axis, stride := range s.strides {
		layout.Strides[axis] = b.Frame.Int(stride)
	}
	switch s.storage {
	case inPlace:
		layout.Offset = b.Frame.Int(v.reference.array.offset) + b.bases[s.buffer.Index]
	case inScratch, asView:
		layout.Offset = b.Frame.Int(s.value) + b.bases[s.buffer.Index]
	}
	return layout
}
