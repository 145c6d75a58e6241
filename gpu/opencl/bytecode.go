package opencl

import (
	"cmp"
	"errors"

	"github.com/clrepl/clrepl/gpu/opencl/cl"
	"github.com/clrepl/clrepl/kernels/clgen"
	"github.com/clrepl/clrepl/kernels/ir"
)

// On a machine's first run, a bytecode kernel is built once the programs that it could have run have waited about as long
// for their own. The basic one takes as long as four of those, and the full one as sixteen.
const basicAfter, fullAfter = 4, 16

// bytecode is the engine's prebuilt kernels, which spare a new program the compiler's pause.
type bytecode struct {
	mode         BytecodeMode
	interpreters []*interpreter // the full one first
	spare        *ir.Buffer
}

// interpreter is one bytecode kernel.
type interpreter struct {
	*clgen.Bytecode
	source   string
	build    *build // or nil, before it has begun
	patience int    // programs that may yet do without it
	views    int    // that the last launch set; the others point to the spare buffer
}

// standIn is a program as bytecode.
type standIn struct {
	*clgen.Encoded
	promotion
	interpreter *interpreter
	kernel      *cl.Kernel
	code        *ir.Buffer
}

// startBytecode loads, in the background, the kernel that an earlier run left on disk.
func (e *Engine) startBytecode(mode BytecodeMode) {
	// A driver for processors compiles at the first launch, so building ahead hides nothing.
	if mode == BytecodeOff || (mode == BytecodeAuto && !e.target.GPU) {
		e.bytecode.mode = BytecodeOff
		return
	}
	e.bytecode.mode = mode
	full := e.generator.Bytecode(e.device.Info.Doubles)
	if e.addInterpreter(full, fullAfter).build == nil {
		e.addInterpreter(full.Basic(), basicAfter)
	}
}

func (e *Engine) addInterpreter(b *clgen.Bytecode, patience int) *interpreter {
	in := &interpreter{Bytecode: b, source: b.Source(), patience: patience, views: clgen.BytecodeViews}
	if e.builder.cache.has(in.source) || e.bytecode.mode == BytecodeOnly {
		in.build = e.builder.start(in.source)
		in.build.hurry()
	}
	e.bytecode.interpreters = append(e.bytecode.interpreters, in)
	return in
}

// BuildForNextRun implements ir.Compiler.
func (e *Engine) BuildForNextRun() {
	if !e.builder.cache.writable() {
		return
	}
	e.promoteForNextRun()
	if list := e.bytecode.interpreters; len(list) > 0 && list[0].patience < fullAfter {
		e.builder.startForNextRun(list[0].source)
	}
}

func (e *Engine) closeBytecode() {
	for _, k := range e.promotions.programs {
		e.Free(k.standIn.code)
	}
	if e.bytecode.spare != nil {
		e.Free(e.bytecode.spare)
	}
}

// interpreterFor gives nil if the program had better wait for its own kernel.
func (k *fusedKernel) interpreterFor() (*interpreter, *clgen.Encoded) {
	var able []*interpreter
	for _, in := range k.engine.bytecode.interpreters {
		encoded := in.Encode(k.program, k.arguments)
		if encoded != nil && in.build == nil && in.patience == 0 {
			in.build = k.engine.builder.start(in.source)
		}
		if encoded != nil && in.build != nil {
			return in, encoded
		}
		if encoded != nil {
			able = append(able, in)
		}
	}
	for _, in := range able {
		in.patience--
	}
	return nil, nil
}

// tryBytecode sets k.standIn if bytecode gives the first answer sooner than the program's own kernel.
func (k *fusedKernel) tryBytecode(source string, stop <-chan struct{}) error {
	e, b := k.engine, &k.engine.bytecode
	in, encoded := k.interpreterFor()
	if in == nil {
		return nil
	}
	kernel, err := in.build.kernel(clgen.KernelName, stop)
	if errors.Is(err, ir.ErrBuildFailed) && b.mode != BytecodeOnly {
		return nil // the program's own kernel may fare better
	}
	if err == nil && b.spare == nil {
		b.spare, err = e.Alloc(int64(ir.C128.Size()))
	}
	if err != nil {
		return err
	}
	code := ir.Bytes(encoded.Code)
	handle, err := e.context.Constant(code)
	if err != nil {
		return err
	}
	k.standIn = &standIn{Encoded: encoded, interpreter: in, kernel: kernel, code: &ir.Buffer{Size: int64(len(code)), Handle: handle}}
	e.enrol(k, source)
	return nil
}

func (k *fusedKernel) setBytecodeArguments(l *ir.Launch) error {
	const firstView = 3
	in, kernel := k.standIn.interpreter, k.standIn.kernel
	results := l.Views[k.program.Outputs[0].View].Buffer
	err := cmp.Or(kernel.SetWord(1, uint64(k.standIn.code.Handle)), kernel.SetWord(2, uint64(results.Handle)))
	in.views = max(in.views, len(l.Views))
	for view := 0; view < in.views && err == nil; view++ {
		buffer := k.engine.bytecode.spare
		if view < len(l.Views) {
			buffer = cmp.Or(l.Views[view].Buffer, buffer)
		}
		err = kernel.SetWord(firstView+view, uint64(buffer.Handle))
	}
	if err == nil {
		in.views = len(l.Views)
	}
	return err
}

// copyFrame gives a Framed program its margins, as bytecode writes only the box.
func (k *fusedKernel) copyFrame(l *ir.Launch) error {
	p := k.program
	if !p.Framed {
		return nil
	}
	margins, size := l.Views[p.Margins()], int64(p.OutputType(0).Size())
	return k.engine.Copy(l.Views[p.Outputs[0].View].Buffer, 0, margins.Buffer, margins.Offset*size, l.FrameSize*size)
}

func (k *fusedKernel) startBytecodeAt(unit int64) error {
	k.standIn.StartAt(unit)
	return k.standIn.kernel.SetBytes(0, ir.Bytes(k.standIn.Words[:]))
}

// Interpreted reports whether a kernel's next launch goes through the bytecode kernel.
func Interpreted(kernel ir.Kernel) bool {
	k, ok := kernel.(*fusedKernel)
	return ok && k.own == nil
}
