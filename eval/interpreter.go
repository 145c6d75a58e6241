// Package eval runs clrepl programs. It is all that a Go program needs to embed the language:
// make an Interpreter with New, give it slices with Set, Run some source, and Get the results.
//
// Each top-level statement is compiled to a tree of closures, with names resolved to their storage,
// and run at once. Numbers are computed here; arrays are lazy values of package graph.
// This package has the statements, calls and frames. Below it, internal/value has the values, internal/primitive and
// internal/library the built-ins that are written in Go, internal/autodiff the derivatives, and internal/lower and internal/compiled the loop compiler.
package eval

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/clrepl/clrepl/eval/internal/autodiff"
	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/compiled"
	"github.com/clrepl/clrepl/eval/internal/library"
	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/eval/internal/nantrap"
	"github.com/clrepl/clrepl/eval/internal/primitive"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/eval/workspace"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/mpi"
	"github.com/clrepl/clrepl/kernels/ir"
)

// Options configure an Interpreter. The zero value runs on the best device, and shows nothing.
type Options struct {
	// Device is auto (a GPU with f64 or, if DType is f32, any GPU; else host), gpu, opencl, host, or a device's number or part of its name.
	Device string
	// Memory bounds the bytes that arrays take; 0 leaves the device's own limit.
	Memory int64
	// OpenDevice, if set, is used in place of Device and Memory. Close leaves it open.
	OpenDevice *graph.Device
	// DType is the default float type, f32 or f64. Empty means f64 if the device has it.
	DType string
	// Digits is how many significant digits numbers show, from 1 to 17; 0 means 6.
	Digits int
	// Loops says which loops are compiled: "auto" those that it makes faster, "off" none, and "always" all that can be. Empty means auto.
	Loops string
	// Check has an unchecked parallel for look for races, as every other does.
	Check bool
	// TrapNaN stops the program at the operation that makes a NaN from numbers, unless where throws that away.
	TrapNaN bool
	// Args are the strings of the list args.
	Args []string
	// Seed, if set, makes random numbers repeat from run to run.
	Seed *uint64

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Echo writes each top-level statement to Stdout before it runs.
	Echo bool
	// Pause, if set, is called after each echo. An error from it stops the program.
	Pause func(context.Context) error
}

// Interpreter holds variables and runs programs on one device. One goroutine uses it at a time.
type Interpreter struct {
	options Options
	opened  *graph.Device // the device, if New opened it
	context builtin.Context
	vars    value.Variables
	std     *value.Module
	world   compiled.World
	tracer  autodiff.Tracer

	overridden      map[string]bool // by Define, and not yet met in a program
	unusedDefines   []string        // set by Define, and not yet mentioned
	toldOfReceivers bool
	script          string // the path of the one that RunFile runs
	scriptDir       string
	spareFrames     []*value.Frame

	run        execution
	postMortem workspace.PostMortem
	trapState
}

// New opens a device and makes an interpreter for it.
func New(options Options) (*Interpreter, error) {
	if options.Digits < 0 || options.Digits > value.ExactDigits {
		return nil, fmt.Errorf("digits go from 1 to %d, found %d", value.ExactDigits, options.Digits)
	}
	if t := options.DType; t != "" && t != "f32" && t != "f64" {
		return nil, fmt.Errorf("the default type is f32 or f64, not %q", t)
	}
	options.Loops = cmp.Or(options.Loops, string(compiled.Auto))
	if !slices.Contains([]compiled.Mode{compiled.Auto, compiled.Off, compiled.Always}, compiled.Mode(options.Loops)) {
		return nil, fmt.Errorf("loops are auto, off or always, not %q", options.Loops)
	}
	options.Stdin = cmp.Or[io.Reader](options.Stdin, strings.NewReader(""))
	options.Stdout, options.Stderr = cmp.Or(options.Stdout, io.Discard), cmp.Or(options.Stderr, io.Discard)
	dev := options.OpenDevice
	if dev == nil {
		var err error
		dev, err = gpu.Open(gpu.Options{Device: options.Device, Memory: options.Memory, F32: options.DType == "f32"})
		if err != nil {
			return nil, err
		}
	}
	in := &Interpreter{options: options, std: value.NewStdModule(), overridden: map[string]bool{}, scriptDir: "."}
	if options.OpenDevice == nil {
		in.opened = dev
	}
	primitives := primitive.NewTable(&in.tracer)
	in.context = builtin.Context{
		Library: library.New(dev.Table(), primitives.Rows), Device: dev, Program: program{in},
		Stdin: options.Stdin, Stdout: options.Stdout, Stderr: options.Stderr,
		Digits: cmp.Or(options.Digits, value.DefaultDigits), Started: time.Now(), Ranks: &mpi.World{},
	}
	if options.TrapNaN {
		in.context.Trap = &nantrap.Trap{Device: in.device, Trace: in.run.trace, Counters: in.countersAround}
		in.counters = map[scopedSite][]*variable{}
	}
	in.context.Library.Compile = in.compileStd
	in.tracer = autodiff.New(&in.context, primitives.Rules)
	in.world = compiled.NewWorld(lower.World{Context: &in.context, Tracer: &in.tracer, Lowerings: primitives.Lowerings, Vars: &in.vars, Predefined: in.predefined})
	if err := in.configureDevice(); err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

func (in *Interpreter) configureDevice() error {
	in.context.ExplainDevice()
	if seed := in.options.Seed; seed != nil {
		in.context.Device.Seed(*seed)
	}
	if t, chosen := ir.ParseType(in.options.DType); chosen {
		return in.context.Device.SetDefaultFloat(t)
	}
	if info := in.context.Device.Info(); !info.Doubles {
		fmt.Fprintf(in.options.Stderr, "clrepl: %s has no f64, so arrays are f32 by default\n", info.Name)
	}
	return nil
}

// Close frees the variables, and the device if New opened it.
func (in *Interpreter) Close() {
	in.postMortem.Release()
	in.vars.Reset()
	if in.opened != nil && in.opened == in.context.Device {
		in.opened.Close()
	}
	in.context.Device = nil
}

// Workspace serves clrepl's own prompt. Its methods may change in any release.
func (in *Interpreter) Workspace() workspace.Workspace {
	return workspace.Workspace{Context: &in.context, Vars: in.vars.Of(in.postMortem.Visited), Globals: &in.vars, PostMortem: &in.postMortem, Runner: program{in}, DType: in.options.DType}
}

func (in *Interpreter) device() *graph.Device { return in.context.Device }
