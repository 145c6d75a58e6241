// Package machine runs functions of package lir on this processor: as machine code where there is an encoder for it,
// and else in the interpreter of package portable.
package machine

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/clrepl/clrepl/internal/sys/pages"
	"github.com/clrepl/clrepl/kernels/lir"
	"github.com/clrepl/clrepl/kernels/machine/amd64"
	"github.com/clrepl/clrepl/kernels/machine/arm64"
	"github.com/clrepl/clrepl/kernels/machine/portable"
)

// Target is an instruction set.
type Target uint8

// The targets.
const (
	Portable Target = iota
	AVX2
	AVX512
	NEON
)

func (t Target) String() string { return [...]string{"portable", "AVX2", "AVX-512", "NEON"}[t] }

// VectorBytes is the size of the widest register.
func (t Target) VectorBytes() int { return [...]int{portable.VectorBytes, 32, 64, 16}[t] }

// Registers counts the vector registers.
func (t Target) Registers() int { return [...]int{16, 16, 32, 32}[t] }

// Host is the best target that this processor runs. GODEBUG=cpu.avx512f=off, cpu.avx2=off and cpu.asimd=off each rule one out.
func Host() Target {
	switch x := &cpu.X86; {
	case runtime.GOARCH == "arm64" && cpu.ARM64.HasASIMD:
		return NEON
	case runtime.GOARCH != "amd64" || !x.HasAVX2 || !x.HasFMA || !x.HasBMI1 || !x.HasBMI2:
		return Portable
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512BW && x.HasAVX512VL:
		return AVX512
	}
	return AVX2
}

// Available lists the targets that this processor runs.
func Available() []Target {
	return [...][]Target{{Portable}, {Portable, AVX2}, {Portable, AVX2, AVX512}, {Portable, NEON}}[Host()]
}

// Encode works on any processor. The function must have been optimised.
func (t Target) Encode(f *lir.Function) lir.Code {
	if t == NEON {
		return arm64.Encode(f)
	}
	return amd64.Encode(f, t == AVX512)
}

// Routine is a function that is ready to run, on any number of goroutines.
//
// Machine code uses no stack and calls nothing, and Go's scheduler and collector cannot take its thread. So it should
// return or signal about every millisecond.
type Routine struct {
	code        pages.Code
	interpreted *portable.Program
	resumes     []int
	requests    []lir.Request
	frameBytes  int
}

// Compile takes an optimised function whose registers fit the target, which this processor must run.
// Where the system allows no new code, the routine is interpreted.
func (t Target) Compile(f *lir.Function) *Routine {
	if t != Portable {
		code := t.Encode(f)
		if text, err := pages.NewCode(code.Text); err == nil {
			r := &Routine{code: text, resumes: code.Resumes, requests: f.Requests, frameBytes: code.FrameBytes}
			runtime.AddCleanup(r, pages.Code.Free, text)
			return r
		}
	}
	p := portable.New(f)
	return &Routine{interpreted: p, resumes: p.Resumes, requests: f.Requests, frameBytes: p.FrameBytes}
}

// FrameBytes is the room that a Frame needs.
func (r *Routine) FrameBytes() int { return r.frameBytes }

// Run gives 0 at the end of the function, or else a signal, after which Resume may go on.
func (r *Routine) Run(f *Frame) (signal int) {
	f.Reserve(r.frameBytes)
	return r.from(0, f)
}

// Resume needs the frame as the routine left it, apart from its shared variables.
func (r *Routine) Resume(f *Frame) (signal int) { return r.from(f.resume, f) }

func (r *Routine) from(at int, f *Frame) (signal int) {
	for frame := unsafe.Pointer(unsafe.SliceData(f.memory)); ; {
		var request int
		if r.interpreted != nil {
			request = r.interpreted.Run(at, frame)
		} else {
			request = enter(&r.code[at], frame)
			runtime.KeepAlive(r)
		}
		if request == lir.Done {
			return 0
		}
		at = r.resumes[request]
		if r.requests[request].Work == nil {
			f.resume = at
			return r.requests[request].Signal
		}
		r.requests[request].Work(f.memory)
	}
}
