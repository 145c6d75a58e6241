package builtin

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/nantrap"
	"github.com/clrepl/clrepl/eval/internal/profiling"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/mpi"
	"github.com/clrepl/clrepl/internal/plaintext"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Context is all that a built-in can reach besides its arguments.
type Context struct {
	Library        *Library
	Device         *graph.Device
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Digits         int // that numbers show
	Started        time.Time
	Program        Program
	Ranks          *mpi.World
	Profiler       *profiling.Profiler // nil unless a profile is being made
	Trap           *nantrap.Trap       // nil unless NaNs stop the program
	WritesNoFiles  bool                // the statement under way is only being explained

	noted      map[string]bool
	typeNames  [ir.TypeCount]value.Value
	spareCalls []*Call
}

// Program is the little that built-ins may ask of the program that calls them.
type Program interface {
	// RunContext ends when the program is interrupted.
	RunContext() context.Context
	// Global gives a global variable, which may be undefined.
	Global(name string) value.Value
	// LiveValues gives the variables that sync() stores.
	LiveValues() []value.Value
	// Call calls a function of any kind. A number that it gives may be deferred.
	Call(at *value.CallSite, fn *value.Function, args []value.Value) value.Value
	// Invoke calls a built-in of any kind, with arguments that may be traced. A number that it gives may be deferred.
	Invoke(at *value.CallSite, b *Builtin, args []value.Value) value.Value
	// RunWritten runs a function of std, given an argument for each parameter and then the rest.
	RunWritten(at fault.Site, b *Builtin, args, rest []value.Value) value.Value
	// Outside turns a place in std into that of the script's call, and also names the built-in that was called there.
	// Any other place it gives as it is.
	Outside(at fault.Site) (call fault.Site, name string)
	// Include runs a script at the top level.
	Include(at fault.Site, path string)
	// Import runs a script with variables of its own, unless it has run before, and gives a table of them.
	Import(at fault.Site, path string) value.Value
}

// Printer shows values with the digits that are set.
func (ctx *Context) Printer(at fault.Site) value.Printer {
	return value.Printer{At: at, Digits: ctx.Digits}
}

// Print writes to standard output.
func (ctx *Context) Print(at fault.Site, text string) {
	_, err := io.WriteString(ctx.Stdout, text)
	at.Check(err)
}

// Note writes a line to standard error, and lets the program go on.
func (ctx *Context) Note(text string) { fmt.Fprintln(ctx.Stderr, "clrepl:", plaintext.Lines(text)) }

// NoteAt writes a note about a place in the program, once however often that place runs.
func (ctx *Context) NoteAt(at fault.Site, format string, args ...any) {
	text := at.String() + ": " + fmt.Sprintf(format, args...)
	if ctx.noted == nil {
		ctx.noted = map[string]bool{}
	}
	if !ctx.noted[text] {
		ctx.noted[text] = true
		ctx.Note(text)
	}
}

// Invoke calls a built-in that is written in Go.
func (ctx *Context) Invoke(at *value.CallSite, b *Builtin, args []value.Value) value.Value {
	switch {
	case b.Pairwise != ops.None && len(args) == 2 && len(at.Keywords) == 0:
		return value.Apply(ctx.Device, at.Site, ctx.Device.Table().Row(b.Pairwise), args...)
	case b.Op == nil && !b.Draws:
		c := ctx.BindBriefly(at, b, args)
		result := b.Run(c)
		c.End()
		return result
	case b.Op == nil: // a picture keeps its call
		return b.Run(ctx.Bind(at, b, args))
	case len(args) != len(b.Op.Params) || len(at.Keywords) > 0:
		args = ctx.Bind(at, b, args).Args
	}
	return ctx.ApplyRow(at.Site, b, args)
}

// Builtin calls a built-in of any kind by its name. The keywords name its last arguments.
func (ctx *Context) Builtin(at fault.Site, name string, keywords []string, args ...value.Value) value.Value {
	return ctx.Program.Invoke(&value.CallSite{Site: at, Keywords: keywords}, ctx.Library.Named(name), args).Settled()
}

// BindBriefly is Bind for a call of which nothing is kept after its End, so that its memory can be used again.
func (ctx *Context) BindBriefly(at *value.CallSite, b *Builtin, args []value.Value) *Call {
	last := len(ctx.spareCalls) - 1
	if last < 0 {
		return ctx.Bind(at, b, args)
	}
	c, sig := ctx.spareCalls[last], b.Signature()
	ctx.spareCalls = ctx.spareCalls[:last]
	c.At, c.Signature, c.Given, c.Args = at, sig, args, slices.Grow(c.Args[:0], len(sig.Parameters))[:len(sig.Parameters)]
	c.Rest, c.Extra = sig.Bind(at, args, c.Args)
	return c
}

// End follows BindBriefly.
func (c *Call) End() {
	clear(c.Args)
	c.Ctx.spareCalls = append(c.Ctx.spareCalls, c)
}

// TypeName gives that of an element type, as a string of the language.
func (ctx *Context) TypeName(t ir.Type) value.Value {
	if ctx.typeNames[t].Kind == value.UndefinedKind {
		ctx.typeNames[t] = value.Text(t.String())
	}
	return ctx.typeNames[t]
}

// Bind matches arguments with a built-in's parameters.
func (ctx *Context) Bind(at *value.CallSite, b *Builtin, args []value.Value) *Call {
	sig := b.Signature()
	c := &Call{Ctx: ctx, At: at, Signature: sig, Given: args, Args: make([]value.Value, len(sig.Parameters))}
	c.Rest, c.Extra = sig.Bind(at, args, c.Args)
	return c
}

// ExplainDevice says why better devices were passed over.
func (ctx *Context) ExplainDevice() {
	if refusals := ctx.Device.Refusals(); refusals != nil {
		ctx.Note(strings.Join(refusals, "; ") + ", so this runs on " + ctx.Device.Info().Name)
	}
}

// WatchBuilds has a terminal told, once, that the program is waiting for the driver's compiler. Anyone is told if that fails and the work moves.
func (ctx *Context) WatchBuilds() {
	ctx.Device.OnFallback(ctx.Note)
	compiler, builds := ctx.Device.Engine().(ir.Compiler)
	if _, isTerminal := TerminalFile(ctx.Stderr); builds && isTerminal {
		compiler.OnLongBuild(sync.OnceFunc(func() { ctx.Note("waiting for the driver to compile kernels; they are kept for the next time") }))
	}
}

// ApplyRow applies an elementwise built-in to all its operands.
func (ctx *Context) ApplyRow(at fault.Site, b *Builtin, operands []value.Value) value.Value {
	if b.Run != nil {
		return b.Run(ctx.Bind(&value.CallSite{Site: at}, b, operands))
	}
	return value.Apply(ctx.Device, at, b.Op, operands...)
}
