// Package opencl is the engine for OpenCL devices: it builds, caches and launches kernels.
package opencl

import (
	"errors"
	"fmt"
	"math/bits"
	"time"

	"github.com/clrepl/clrepl/gpu/opencl/cl"
	"github.com/clrepl/clrepl/kernels/clgen"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// gpuGroup is the largest group that any kernel here has a use for.
const gpuGroup = 256

// BytecodeMode says when programs run through the bytecode kernel.
type BytecodeMode string

// The modes.
const (
	BytecodeAuto BytecodeMode = ""     // on a GPU, until the program's own kernel is built
	BytecodeOff  BytecodeMode = "off"  // never
	BytecodeOnly BytecodeMode = "only" // whenever it can
)

// Options tune an engine.
type Options struct {
	CacheDir string // for built kernels; empty keeps none
	Bytecode BytecodeMode
	// GPUGroup, a power of two, treats any device as a GPU whose groups have at most so many work-items.
	GPUGroup int
	// AsProcessor gives any device the kernels of a processor.
	AsProcessor bool
	// PersistentGroups runs every loop that it can on so many groups that wait for each other, on any device.
	PersistentGroups int64
	// Slowdown treats the device as so many times slower than it is.
	Slowdown int64
	// FlushSubnormals lets the compiler treat them as 0, as some devices do.
	FlushSubnormals bool
	// OnSource, if set, sees each program that is built.
	OnSource func(source string)
}

// Engine implements ir.Engine.
type Engine struct {
	device      Device
	context     *cl.Context
	target      clgen.Target
	generator   *clgen.Generator
	builder     *builder
	tilings     map[tilingKey]tiling
	tiled       map[tiledKey]*tiledProgram
	userKernels map[string]map[string]ir.UserKernel // by source, then by name
	bytecode    bytecode
	promotions  promotions
	throttle    throttle
	launchTime  time.Duration
	paces       map[*cl.Kernel]int64 // the work for one launch, of those that have been timed
	passes      int64
	localMemory int64 // the bytes that a kernel may declare
	persistent  int64 // see Options.PersistentGroups
}

// ErrBytecodeMode is a fault of the options, and not of the device.
var ErrBytecodeMode = errors.New(`the bytecode mode is "off" or "only"`)

// New starts the device.
func New(device Device, table *ops.Table, options Options) (*Engine, error) {
	if mode := options.Bytecode; mode != BytecodeAuto && mode != BytecodeOff && mode != BytecodeOnly {
		return nil, fmt.Errorf("%w, found %q", ErrBytecodeMode, mode)
	}
	context, err := device.cl.Open()
	if err != nil {
		return nil, err
	}
	// On a processor a group is a loop on one core, so a reduction gains nothing from a tree.
	target := clgen.Target{Lanes: 8, Group: 1}
	if (device.cl.GPU || options.GPUGroup > 0) && !options.AsProcessor {
		group := min(gpuGroup, device.cl.MaxGroup)
		if options.GPUGroup > 0 {
			group = min(group, int64(options.GPUGroup))
		}
		target = clgen.Target{Lanes: 4, Group: int(floorPowerOfTwo(group)), GPU: true}
	}
	if options.FlushSubnormals {
		device.Info.FlushesSubnormals = true
	}
	slowdown := max(options.Slowdown, 1)
	e := &Engine{
		device: device, context: context, target: target, tilings: map[tilingKey]tiling{},
		tiled:       map[tiledKey]*tiledProgram{},
		userKernels: map[string]map[string]ir.UserKernel{},
		generator:   clgen.NewGenerator(table, target),
		builder:     newBuilder(context, &device.cl, options),
		throttle:    newThrottle(&device.cl, slowdown),
		launchTime:  launchTime / time.Duration(slowdown), paces: map[*cl.Kernel]int64{},
		localMemory: device.cl.LocalMemory, persistent: options.PersistentGroups,
	}
	e.startBytecode(options.Bytecode)
	return e, nil
}

func floorPowerOfTwo(n int64) int64 { return 1 << (bits.Len64(uint64(n)) - 1) }

func ceilPowerOfTwo(n int64) int64 { return 1 << bits.Len64(uint64(n-1)) }

// Info describes the device.
func (e *Engine) Info() ir.Info { return e.device.Info }

// Alloc makes a buffer.
func (e *Engine) Alloc(size int64) (*ir.Buffer, error) {
	handle, err := e.context.Alloc(size)
	if err != nil {
		return nil, err
	}
	return &ir.Buffer{Size: size, Handle: handle}, nil
}

// Free releases a buffer.
func (e *Engine) Free(b *ir.Buffer) { e.context.Free(b.Handle) }

// Write copies to the device.
func (e *Engine) Write(b *ir.Buffer, offset int64, data []byte) error {
	return e.context.Write(b.Handle, offset, data)
}

// Read copies from the device.
func (e *Engine) Read(b *ir.Buffer, offset int64, data []byte) error {
	e.throttle.queued = 0
	return e.context.Read(b.Handle, offset, data)
}

// Copy implements ir.Engine.
func (e *Engine) Copy(dst *ir.Buffer, to int64, src *ir.Buffer, from, size int64) error {
	if err := e.admit(size, nil); err != nil {
		return err
	}
	return e.context.Copy(dst.Handle, to, src.Handle, from, size)
}

// Passes implements ir.Engine. A kernel that is queued in pieces counts once.
func (e *Engine) Passes() int64 { return e.passes }

// Finish waits for all queued work.
func (e *Engine) Finish() error {
	e.throttle.queued = 0
	return e.context.Finish()
}

// Close frees the device.
func (e *Engine) Close() {
	_ = e.Finish() // whoever wanted the results has already seen any failure
	e.closeBytecode()
	e.builder.close(e.context.Close)
}

// expectLessLocalMemory reports whether a build failed for want of local memory, and is worth another try with smaller tiles.
// A driver may take more than a kernel declares: Mesa 22 takes twice as much.
func (e *Engine) expectLessLocalMemory(failure error) bool {
	const least = 8 << 10
	if !errors.Is(failure, cl.ErrLocalMemory) || e.localMemory <= least {
		return false
	}
	e.localMemory /= 2
	return true
}
