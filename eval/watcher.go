package eval

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/compiled"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/eval/internal/lower/port"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
)

// watcher serves the call-outs of an outermost loop, and of those inside it. It has a second copy of their closures, in
// which each statement and expression can be run alone, be watched for what it gives, and be replayed. That copy is
// slower, so it is made only when a loop cannot be lowered whole.
type watcher struct {
	in        *Interpreter
	source    *lang.Source // nil in std
	compile   func()       // nil once the copy has been made
	histories map[*lang.Node]*histories

	parts      map[*lang.Node]resumable
	closures   map[*lang.Node]expression
	sightings  map[*lang.Node]*port.Sighting
	isWatching bool
	replays    []replay
}

// replay is one of a statement that the interpreter is doing again, in some frame.
type replay struct {
	lower.Replay
	statement *lang.Node
	frame     *value.Frame
}

func (c *compiler) newWatcher(n *lang.Node) *watcher {
	w := &watcher{in: c.in, histories: map[*lang.Node]*histories{}, sightings: map[*lang.Node]*port.Sighting{}}
	if !c.module.IsStd() {
		w.source = c.source
	}
	second := *c
	w.compile = func() {
		w.compile, w.parts, w.closures = nil, map[*lang.Node]resumable{}, map[*lang.Node]expression{}
		second.watcher, second.resumable, second.isWatched = w, w.parts, true
		second.loop(n)
	}
	return w
}

func (w *watcher) prepare() {
	if w.compile != nil {
		w.compile()
	}
}

// observed gives the closure of an expression as the code under way needs it.
func (c *compiler) observed(n *lang.Node, run expression) expression {
	if !c.isWatched {
		return run
	}
	w, seen := c.watcher, c.watcher.sightingOf(n)
	w.closures[n] = run
	return func(f *value.Frame) value.Value {
		x, isReplayed := w.replayed(n, f)
		if !isReplayed {
			x = run(f)
		}
		if w.isWatching {
			x = x.Settled()
			seen.See(x)
		}
		return x
	}
}

func (c *compiler) observedStatement(n *lang.Node, run statement) statement {
	if !c.isWatched {
		return run
	}
	w, seen := c.watcher, c.watcher.sightingOf(n)
	w.closures[n] = func(f *value.Frame) value.Value {
		run(f)
		return value.Nothing()
	}
	return func(f *value.Frame) flow {
		w.dropReplays(f, n)
		seen.Seen = seen.Seen || w.isWatching
		if _, isReplayed := w.replayed(n, f); isReplayed {
			return proceed
		}
		return run(f)
	}
}

func (w *watcher) replayed(n *lang.Node, f *value.Frame) (x value.Value, found bool) {
	i := slices.IndexFunc(w.replays, func(r replay) bool { return r.Node == n && r.frame == f })
	if i < 0 {
		return x, false
	}
	r := w.replays[i]
	w.replays = slices.Delete(w.replays, i, i+1)
	value.Hold(w.in.device(), r.Value).Release()
	w.in.device().SetStreams(r.Streams)
	if r.Rethrow != nil {
		r.Rethrow()
	}
	return r.Value, true
}

// dropReplays forgets those of a frame that are not for the statement, which may be nil.
func (w *watcher) dropReplays(f *value.Frame, statement *lang.Node) {
	w.replays = slices.DeleteFunc(w.replays, func(r replay) bool {
		isStale := r.frame == f && r.statement != statement
		if isStale {
			r.Value.Release()
		}
		return isStale
	})
}

// as runs work on the loop itself, or on the watcher's copy of it if the outcome needs that.
func (l *loop) as(f *value.Frame, out *compiled.Outcome, work func(*loop) flow) flow {
	if out.SparesBuilds {
		defer l.in.world.SpareBuilds()()
	}
	if !out.Watch && len(out.Replays) == 0 {
		return work(l)
	}
	w := l.watcher
	w.prepare()
	for _, r := range out.Replays {
		w.replays = append(w.replays, replay{r, out.Exit.Path[len(out.Exit.Path)-1], f})
	}
	defer func(was bool) {
		w.isWatching = was
		w.dropReplays(f, nil)
	}(w.isWatching)
	w.isWatching = w.isWatching || out.Watch
	return work(w.parts[l.node].loop)
}

// Evaluate implements lower.Interpreter.
func (w *watcher) Evaluate(n *lang.Node, f *value.Frame) value.Value {
	w.prepare()
	if p := w.in.context.Profiler; p != nil && w.source != nil {
		defer p.Enter(p.EnterAt(fault.Site{Source: w.source, Offset: n.Offset}))
	}
	return w.closures[n](f)
}

// Attempt implements lower.Interpreter.
func (w *watcher) Attempt(work func()) (rethrow func()) {
	in := w.in
	before := in.run.depths()
	defer func() {
		thrown := recover()
		if thrown == nil {
			return
		}
		if failure, isFailure := thrown.(*fault.Error); isFailure {
			in.locate(failure)
		}
		in.unwind(before)
		rethrow = func() { panic(thrown) }
	}()
	work()
	return nil
}

func (w *watcher) sightingOf(n *lang.Node) *port.Sighting {
	if w.sightings[n] == nil {
		w.sightings[n] = &port.Sighting{}
	}
	return w.sightings[n]
}
