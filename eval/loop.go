package eval

import (
	"slices"
	"sync"

	"github.com/clrepl/clrepl/eval/internal/autodiff"
	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/compiled"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// loop is a for or a while statement. It runs step by step wherever package compiled leaves iterations to it.
type loop struct {
	in       *Interpreter
	at       fault.Site
	node     *lang.Node
	compiled *histories
	watcher  *watcher
	inner    map[*lang.Node]resumable // what lies inside, at any depth

	sequence    func(*value.Frame) lower.Sequence
	sourceAt    fault.Site
	pattern     *lang.Node              // of a for loop
	counters    []*variable             // the names in that
	holds       func(*value.Frame) bool // of a while loop
	body        statement
	usage       *resolve.Usage
	carried     []*variable
	read        []*variable // under the NaN trap
	inStd       bool
	mayEndEarly bool
	writesParts bool
}

func (c *compiler) loop(n *lang.Node) *loop {
	if c.resumable == nil {
		c.watcher, c.resumable = c.newWatcher(n), map[*lang.Node]resumable{}
		defer func() { c.watcher, c.resumable = nil, nil }()
	}
	in := c.in
	l := &loop{in: in, at: c.site(n), sourceAt: c.site(n.Kids[0]), node: n, inner: c.resumable, inStd: c.module.IsStd()}
	l.mayEndEarly = resolve.ContainsOwn(n, func(inner *lang.Node) bool { return inner.Kind == lang.Break || inner.Kind == lang.Return })
	l.writesParts = resolve.Contains(n, lower.WritesElements)
	l.watcher, l.compiled = c.watcher, c.historiesOf(n)
	if n.Kind == lang.For {
		l.pattern, l.sequence = n.Pattern(), c.sequence(n.Kids[0], n.Pattern())
		for _, name := range n.LoopVariables() {
			l.counters = append(l.counters, c.variable(name))
		}
	} else {
		l.holds = c.condition(n.Kids[0])
		l.sequence = func(*value.Frame) lower.Sequence { return lower.Sequence{Ramp: builtin.Ramp{Count: nest.Endless}} }
	}
	usage, outer := c.names.Loop(n), c.passing
	l.usage, c.passing = usage, nil
	for name := range usage.Writes.All() {
		if !usage.Carried.Has(name) {
			c.passing = append(c.passing, c.variable(name))
		}
	}
	counters := c.counters
	if c.trap() != nil {
		c.counters = slices.Concat(counters, l.counters)
	}
	l.body, c.passing, c.counters = c.block(n.Kids[1]), outer, counters
	for name := range usage.Carried.All() {
		l.carried = append(l.carried, c.variable(name))
	}
	if trap := c.trap(); trap != nil {
		c.trapInLoop(l, trap)
	}
	c.resumable[n] = resumable{loop: l}
	return l
}

func (l *loop) run(f *value.Frame) flow {
	s := l.sequence(f)
	holdsArray := func(v *variable) bool { return v.cell(f).Primal().Kind == value.ArrayKind }
	if l.inStd && l.pattern != nil && l.pattern.Kind == lang.Name && s.Array.Kind != value.ArrayKind &&
		(s.Count <= lower.MostUnrolled || (!l.writesParts && slices.ContainsFunc(l.carried, holdsArray))) {
		return l.unrolled(f, s)
	}
	return l.runFrom(f, s, 0)
}

// unrolled runs a for loop of std that is short, or builds up an array as a whole, as if it were written out. So its turns fuse.
func (l *loop) unrolled(f *value.Frame, s lower.Sequence) flow {
	for i := range s.Count {
		l.in.run.poll(l.at)
		item := value.Number(s.Element(i))
		if s.Array.Kind != value.UndefinedKind {
			item = l.in.tracer.At(l.at).Index(s.Array, builtin.Number(i))
		}
		value.Store(l.counters[0].cell(f), item)
		switch l.body(f) {
		case returnResult:
			return returnResult
		case breakLoop:
			return proceed
		}
	}
	return proceed
}

func (l *loop) runFrom(f *value.Frame, s lower.Sequence, next int) flow {
	if !l.in.tracer.Active() || f == nil {
		return l.runWatched(f, s, next, nil)
	}
	checkpoints := l.in.tracer.At(l.at).Checkpoints(autodiff.Loop{Frame: f, Usage: l.usage, Source: s.Array, Repeat: l.repeater(s)}, next)
	defer checkpoints.Close()
	return l.runWatched(f, s, next, checkpoints)
}

// repeater gives what runs some iterations again for a derivative, as a call of its own.
func (l *loop) repeater(s lower.Sequence) func(*value.Frame, value.Value, int, int, func()) {
	return func(f *value.Frame, source value.Value, from, to int, then func()) {
		for _, x := range f.Slots {
			x.Keep()
		}
		l.in.enter(f)
		l.in.noteInnermost()
		s.Array, s.Count = source, to
		l.runWatched(f, s, from, nil)
		then()
		l.in.leave()
	}
}

func (l *loop) runWatched(f *value.Frame, s lower.Sequence, next int, checkpoints *autodiff.Checkpoints) flow {
	dev := l.in.device()
	history := l.compiled.of(f).under(&l.in.tracer)
	if !l.mayEndEarly {
		s = l.in.inOneArray(l.sourceAt, s)
	}
	for checkpoint := dev.Checkpoint(); next < s.Count; {
		l.in.run.poll(l.at)
		out, err := compiled.Outcome{Steps: 1}, error(nil)
		if !l.readsSuspect(f) {
			out, err = history.Run(&lower.Entry{Frame: f, Sequence: s, Next: next})
		}
		l.at.Check(err)
		var then flow
		switch {
		case out.Ended:
			then = breakLoop
		case out.Exit != nil:
			l.in.releaseAllBut(checkpoint, out.Levels)
			next = out.Levels[0].Index + 1
			then = l.as(f, &out, func(l *loop) flow { return l.resume(f, out.Exit.Path[1:], out.Exit.AtHead, out.Levels) })
		case out.Steps == 0:
			next = out.Next
		default:
			dev.ReleaseSince(checkpoint)
			for end := next + out.Steps; next < end && then == proceed; {
				count := min(end-next, checkpoints.Reach(next))
				then = l.as(f, &out, func(l *loop) flow { return l.steps(f, s, next, next+count) })
				next += count
			}
		}
		dev.ReleaseSince(checkpoint)
		if then == breakLoop {
			break
		} else if then == returnResult {
			return then
		}
	}
	return proceed
}

// steps interprets some iterations, and says why it ended early, if it did.
func (l *loop) steps(f *value.Frame, s lower.Sequence, from, to int) flow {
	if s.Array.Kind != value.UndefinedKind || len(l.counters) > 1 {
		checkpoint := l.in.device().Checkpoint()
		var parts []value.Value
		for item := range l.in.itemsOf(l.sourceAt, s, from, to) {
			parts = l.in.match(l.at, l.pattern, item, parts[:0])
			for i, counter := range l.counters {
				value.Store(counter.cell(f), parts[i])
			}
			l.in.device().ReleaseSince(checkpoint)
			if next := l.iterate(f); next != proceed {
				return next
			}
		}
		return proceed
	}
	for i := from; i < to; i++ {
		if l.counters != nil {
			value.Store(l.counters[0].cell(f), value.Number(s.Element(i)))
		} else if !l.holds(f) {
			return breakLoop
		}
		if next := l.iterate(f); next != proceed {
			return next
		}
	}
	return proceed
}

func (l *loop) iterate(f *value.Frame) flow {
	l.in.run.poll(l.at)
	return l.endIteration(f, l.body(f))
}

// endIteration has the device compute what the next iteration starts from, so that graphs do not pile up.
func (l *loop) endIteration(f *value.Frame, next flow) flow {
	if next == breakLoop || next == returnResult {
		return next
	}
	var room [8]*graph.Array
	pending := room[:0]
	for _, v := range l.carried {
		if x := *v.cell(f); x.Kind == value.ArrayKind || x.Kind == value.TracedKind || x.Kind == value.TableKind || x.Kind == value.SparseKind {
			pending = appendPending(pending, x)
		}
	}
	if len(pending) > 0 {
		l.at.Check(l.in.device().EndIteration(pending))
	}
	return proceed
}

// appendPending appends the arrays of a value that have yet to be computed. Of a list or a table it looks only at
// the last items, so that one that grows in a loop is not searched again and again.
func appendPending(pending []*graph.Array, x value.Value) []*graph.Array {
	const lastItems = 32
	parts := x.Parts()
	if parts == nil {
		parts = []value.Value{x}
	}
	for _, part := range parts[max(len(parts)-lastItems, 0):] {
		if plain := part.Primal(); plain.Kind == value.ArrayKind && !plain.Array().Stored() {
			pending = append(pending, plain.Array())
		}
	}
	return pending
}

// histories has the loop compiler's state for one loop, once for each set of functions that its variables have held.
// So what was learnt with one callback, such as that compiling gains nothing, does not hold another back.
type histories struct {
	begin   func(hasCallbacks bool) history
	watched []*variable // that the loop reads, and does not write
	all     []history
}

type history struct {
	callbacks      []callback
	plain          *compiled.Loop
	differentiated func() *compiled.Loop // which few loops need, so it is made on first use
}

func (h history) under(tracer *autodiff.Tracer) *compiled.Loop {
	if tracer.Active() {
		return h.differentiated()
	}
	return h.plain
}

// callback tells functions apart by their code.
type callback struct {
	code *value.Code
	name string
}

// mostHistories bounds the search at each entry. The oldest is forgotten.
const mostHistories = 32

// appendCallbacks looks through the functions that std defines as it runs. With those a solver wraps what it is given,
// so their own code is the same for every script.
func appendCallbacks(callbacks []callback, x *value.Value) []callback {
	if x.Kind != value.FunctionKind {
		return callbacks
	}
	fn := x.Function()
	callbacks = append(callbacks, callback{fn.Code, fn.Name})
	if fn.Code != nil && fn.Code.Module.IsStd() && fn.Parent != nil {
		for i := range min(len(fn.Parent.Code.Parameters), len(fn.Parent.Slots)) {
			callbacks = appendCallbacks(callbacks, &fn.Parent.Slots[i])
		}
	}
	return callbacks
}

func (c *compiler) historiesOf(n *lang.Node) *histories {
	if c.watcher.histories[n] == nil {
		loop, usage := c.lowerable(n, c.scope), c.names.Loop(n)
		loop.Sightings, loop.Interpreter = c.watcher.sightings, c.watcher
		c.watcher.histories[n] = c.newHistories(loop, slices.DeleteFunc(slices.Collect(usage.Reads.All()), usage.Writes.Has))
	}
	return c.watcher.histories[n]
}

func (c *compiler) newHistories(loop lower.Loop, names []string) *histories {
	world, mode := &c.in.world, compiled.Mode(c.in.options.Loops)
	if c.module.IsStd() && c.in.context.Library.Named(c.top.Node.Text).Written.HasStepwiseLoops() {
		mode = compiled.Off
	}
	underGrad := mode
	if c.trap() != nil { // a compiled derivative could not tell which of its steps has made a NaN
		underGrad = compiled.Off
	}
	h := &histories{begin: func(hasCallbacks bool) history {
		loop := loop
		loop.IsSolver = hasCallbacks && loop.Module.IsStd()
		differentiated := sync.OnceValue(func() *compiled.Loop { return compiled.New(world, underGrad, loop.Differentiated()) })
		return history{plain: compiled.New(world, mode, loop), differentiated: differentiated}
	}}
	for _, name := range names {
		h.watched = append(h.watched, c.variable(name))
	}
	return h
}

func (h *histories) of(f *value.Frame) history {
	var room [16]callback
	callbacks := room[:0]
	for _, v := range h.watched {
		callbacks = appendCallbacks(callbacks, v.cell(f))
	}
	for _, known := range h.all {
		if slices.Equal(callbacks, known.callbacks) {
			return known
		}
	}
	fresh := h.begin(len(callbacks) > 0)
	fresh.callbacks = slices.Clone(callbacks)
	h.all = append(h.all[max(len(h.all)+1-mostHistories, 0):], fresh)
	return fresh
}
