package eval

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/lang"
)

// resumable is a part of a loop, from which the interpreter can go on where compiled code has deoptimised.
type resumable struct {
	loop *loop
	try  *tryStatement
	// from runs a block's statements from one of them on.
	from func(f *value.Frame, first int) flow
}

// resume finishes the iteration that levels[0] describes. The path leads to the statement to go on with.
func (l *loop) resume(f *value.Frame, path []*lang.Node, atHead bool, levels []lower.Level) flow {
	l.in.run.poll(l.at)
	if len(path) == 0 {
		return l.steps(f, levels[0].Sequence, levels[0].Index, levels[0].Index+1)
	}
	return l.endIteration(f, l.resumeIn(f, l.node, path, atHead, levels[1:]))
}

// resumeIn finishes the block of a loop, an if or a try that has the path's first statement.
func (l *loop) resumeIn(f *value.Frame, parent *lang.Node, path []*lang.Node, atHead bool, levels []lower.Level) flow {
	n := path[0]
	block := parent.Kids[slices.IndexFunc(parent.Kids, func(kid *lang.Node) bool { return kid.Kind == lang.Block && slices.Contains(kid.Kids, n) })]
	first := slices.Index(block.Kids, n)
	var next flow
	switch {
	case len(path) == 1 && !atHead:
		return l.inner[block].from(f, first)
	case n.Kind == lang.Try: // compiled code never enters the catch
		next = l.inner[n].try.run(f, func(f *value.Frame) flow { return l.resumeIn(f, n, path[1:], atHead, levels) })
	case n.Kind == lang.If:
		next = l.resumeIn(f, n, path[1:], atHead, levels)
	default:
		inner := l.inner[n].loop
		next = inner.resume(f, path[1:], atHead, levels)
		switch next {
		case proceed:
			next = inner.runFrom(f, levels[0].Sequence, levels[0].Index+1)
		case breakLoop:
			next = proceed
		}
	}
	if next != proceed {
		return next
	}
	return l.inner[block].from(f, first+1)
}

// releaseAllBut drops the temporaries of a compiled run, but for the arrays that its loops go over.
func (in *Interpreter) releaseAllBut(checkpoint graph.Checkpoint, levels []lower.Level) {
	for _, level := range levels {
		level.Array.Keep()
	}
	in.device().ReleaseSince(checkpoint)
	for _, level := range levels {
		value.Hold(in.context.Device, level.Array).Release()
	}
}
