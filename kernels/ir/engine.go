package ir

import (
	"errors"
	"time"
)

// Errors that callers tell apart.
var (
	ErrInterrupted = errors.New("interrupted")
	ErrOutOfMemory = errors.New("out of memory")
	ErrDeviceLost  = errors.New("the device was lost")
	// ErrBuildFailed means that a kernel cannot be had. The call has written nothing that doing it again on another engine would read.
	ErrBuildFailed = errors.New("the driver cannot build a kernel")
)

// Buffer is memory on a device.
type Buffer struct {
	Size   int64
	Handle uintptr // OpenCL's memory object
	Host   []byte  // the memory itself, where the device is the host
}

// HostBuffer is Go's own memory, aligned for any element.
func HostBuffer(size int64) *Buffer {
	return &Buffer{Size: size, Host: Bytes(make([]complex128, (size+15)/16))[:size]}
}

// Info describes a device.
type Info struct {
	Name              string
	Platform          string // empty for the host engine
	GPU               bool
	Doubles           bool
	Memory            int64 // bytes in all
	MaxBuffer         int64 // bytes in one buffer
	Driver            string
	FlushesSubnormals bool // of f32, to 0
}

// Kernel is a program that an engine has made ready.
type Kernel interface {
	// Run queues the program. It keeps nothing of the launch.
	Run(l *Launch) error
}

// Engine runs programs on one device. Work runs in the order that it was queued, so a buffer may
// be reused as soon as its last reader is queued. One goroutine uses an engine at a time.
type Engine interface {
	Info() Info
	Ordering

	Alloc(size int64) (*Buffer, error)
	Free(b *Buffer)
	// Write and Read are done with data when they return.
	Write(b *Buffer, offset int64, data []byte) error
	Read(b *Buffer, offset int64, data []byte) error
	// Copy queues a copy of bytes from an offset in src to one in dst.
	Copy(dst *Buffer, to int64, src *Buffer, from, size int64) error

	// Build keeps p, which must not change afterwards. It gives up with ErrInterrupted once stop is closed.
	Build(p *Program, stop <-chan struct{}) (Kernel, error)
	// Parts is how many partial results a reduction leaves for each kept position. It depends on
	// the arguments and the device alone, which fixes the order of the additions.
	Parts(sink Sink, kept, combined int64) int64

	Linear
	Factoring

	// Passes counts the kernels that have been launched, or on the host the passes over all cores.
	Passes() int64
	// BuildTime is how long its callers have waited for the code of their programs.
	BuildTime() time.Duration
	// Finish waits for all queued work.
	Finish() error
	Close()
}

// Workspace is what an engine's hand-written algorithm may ask of its caller.
type Workspace interface {
	// Scratch lends a buffer with any contents until the algorithm returns.
	Scratch(size int64) (*Buffer, error)
	// Stop is closed when the algorithm should give up with ErrInterrupted.
	Stop() <-chan struct{}
}

// Stopped reports whether stop has been closed.
func Stopped(stop <-chan struct{}) bool {
	select {
	case <-stop:
		return true
	default:
		return false
	}
}

// Compiler is an engine whose kernels have to be built.
type Compiler interface {
	// OnLongBuild has it call tell, on the caller's goroutine, once it has waited for builds for a second from now.
	OnLongBuild(tell func())
	// Synced says that the script has waited for its work, as it does to read the clock.
	Synced()
	// BuildForNextRun comes before Close, which then waits a little for the kernels that this run has missed to reach the disk.
	BuildForNextRun()
	// BuildUserKernels builds OpenCL C from a script, once, and gives its kernels by name. A fault in the text is a *SourceError.
	BuildUserKernels(source string, stop <-chan struct{}) (map[string]UserKernel, error)
}
