// Package eval runs clrepl programs. It is all that a Go program needs to embed the language:
// make an Interpreter with New, give it slices with Set, Run some source, and Get the results.
//
// Each top-level statement is compiled to a tree of closures, with names resolved to their storage,
// and run at once. Numbers are computed here; arrays are lazy values of package gpu.
// Code in loops and functions also gets a faster form for real numbers, in quick.go.
// The built-ins are rows of a table, listed in builtin.go.
package eval

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/graph"
	"github.com/clrepl/clrepl/internal/ir"
)

// Options configure an Interpreter. The zero value runs on the best device, and shows nothing.
type Options struct {
	// Device is auto (a GPU, else host), gpu, opencl, host, or a device's number or part of its name.
	Device string
	// Memory bounds the bytes that arrays take; 0 leaves the device's own limit.
	Memory int64
	// OpenDevice, if set, is used in place of Device and Memory. Close leaves it open.
	OpenDevice *gpu.Device
	// DType is the default float type, f32 or f64. Empty means f64 if the device has it.
	DType string
	// Digits is how many significant digits numbers show, from 1 to 17; 0 means 6.
	Digits int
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
	dev     *gpu.Device
	library *library
	started time.Time

	globals    map[string]*value
	overridden map[string]bool // by Define, and not yet met in a program
	digits     int
	scriptDir  string
	captured   []*frame // of finished calls, kept for the functions that they returned

	// The state of the running program.
	ctx         context.Context
	interrupted *atomic.Bool // ctx has ended; cheaper to poll than ctx
	statement   site
	calls       []*frame
	levels      int // of closures in those calls
	includes    []site
	stack       []value
	spareFrames []*frame
}

// New opens a device and makes an interpreter for it.
func New(options Options) (*Interpreter, error) {
	if options.Digits < 0 || options.Digits > exactDigits {
		return nil, fmt.Errorf("digits go from 1 to %d, found %d", exactDigits, options.Digits)
	}
	if t := options.DType; t != "" && t != "f32" && t != "f64" {
		return nil, fmt.Errorf("the default type is f32 or f64, not %q", t)
	}
	options.Stdin = cmp.Or[io.Reader](options.Stdin, strings.NewReader(""))
	options.Stdout, options.Stderr = cmp.Or(options.Stdout, io.Discard), cmp.Or(options.Stderr, io.Discard)
	dev := options.OpenDevice
	if dev == nil {
		var err error
		if dev, err = gpu.Open(gpu.Options{Device: options.Device, Memory: options.Memory}); err != nil {
			return nil, err
		}
	}
	in := &Interpreter{
		options: options, dev: dev, library: newLibrary((*graph.Graph)(dev).Table()), started: time.Now(),
		globals: map[string]*value{}, overridden: map[string]bool{},
		digits: cmp.Or(options.Digits, defaultDigits), scriptDir: ".",
	}
	if err := in.configureDevice(); err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

func (in *Interpreter) configureDevice() error {
	if seed := in.options.Seed; seed != nil {
		in.dev.Seed(*seed)
	}
	if t, chosen := ir.ParseType(in.options.DType); chosen {
		return in.dev.SetDefaultFloat(t)
	}
	if info := in.dev.Info(); !info.Doubles {
		fmt.Fprintf(in.options.Stderr, "clrepl: %s has no f64, so arrays are f32 by default\n", info.Name)
	}
	return nil
}

// Close frees the variables, and the device if New opened it.
func (in *Interpreter) Close() {
	for _, cell := range in.globals {
		store(cell, value{})
	}
	for _, f := range in.captured {
		f.release()
	}
	if in.options.OpenDevice == nil && in.dev != nil {
		in.dev.Close()
	}
	in.dev = nil
}

// graph is the device as the lazy graph that it is, for what package gpu does not publish.
func (in *Interpreter) graph() *graph.Graph { return (*graph.Graph)(in.dev) }
