package opencl

import (
	"cmp"

	"github.com/clrepl/clrepl/kernels/clgen"
	"github.com/clrepl/clrepl/kernels/ir"
)

// Bytecode is several times slower than a program's own kernel. So a program that has run firstLaunches times, and on
// interpretedElements in all, is taken to go on for long, and waits for its build. A launch counts as at least launchElements.
const firstLaunches, interpretedElements, launchElements = 2, 1 << 20, 1 << 13

// bytecode is the engine's prebuilt kernel, which spares a new program the compiler's pause.
type bytecode struct {
	*clgen.Bytecode
	mode   BytecodeMode
	source string
	build  *build
	cached bool // the build only loads it
	words  *ir.Buffer
}

// startBytecode loads, in the background, the kernel that an earlier run left on disk.
func (e *Engine) startBytecode(mode BytecodeMode) {
	// A driver for processors compiles at the first launch, so building ahead hides nothing.
	if mode == BytecodeOff || (mode == BytecodeAuto && !e.target.GPU) {
		e.bytecode.mode = BytecodeOff
		return
	}
	b := &e.bytecode
	b.Bytecode, b.mode = e.generator.Bytecode(e.device.Info.Doubles), mode
	b.source = b.Source()
	b.cached = e.builder.cache.has(b.source)
	if b.cached || mode == BytecodeOnly {
		e.prepareBytecode()
	}
}

// prepareBytecode begins the build ahead of its turn, so that even a short script leaves it on disk.
func (e *Engine) prepareBytecode() {
	if b := &e.bytecode; b.mode != BytecodeOff && b.build == nil {
		b.build = e.builder.start(b.source)
		b.build.hurry()
	}
}

// tryBytecode sets k.shared if bytecode gives the first answer sooner than the program's own kernel.
func (k *fusedKernel) tryBytecode(source string, stop <-chan struct{}) (err error) {
	e, b := k.engine, &k.engine.bytecode
	only := b.mode == BytecodeOnly
	if b.build == nil || (!only && ((!b.cached && !b.build.ready()) || e.builder.cache.has(source))) {
		return nil
	}
	k.encoded = b.Encode(k.program, k.arguments)
	if k.encoded == nil {
		return nil
	}
	if b.words == nil {
		b.words, err = e.Alloc(clgen.BytecodeWords * 8)
		if err != nil {
			return err
		}
	}
	k.shared, err = b.build.kernel(clgen.KernelName, stop)
	if only {
		return err
	}
	k.build = e.builder.start(source) // which also serves if the bytecode kernel cannot be built
	return nil
}

// adoptOwn ends a program's time as bytecode, when that is due. If its build fails, bytecode goes on giving the right answer.
func (k *fusedKernel) adoptOwn(l *ir.Launch) {
	if k.build == nil {
		return
	}
	if k.build.ready() || (k.launches >= firstLaunches && k.elements >= interpretedElements) {
		k.own, _ = k.build.kernel(clgen.KernelName, l.Stop)
		if k.build.ready() {
			k.build = nil
		}
	}
	k.launches, k.elements = k.launches+1, k.elements+max(ir.Product(l.Dims[:k.program.Rank]), launchElements)
}

func (k *fusedKernel) setBytecodeArguments(l *ir.Launch) error {
	results := l.Views[k.program.Outputs[0].View].Buffer
	errs := []error{k.shared.SetWord(0, uint64(k.engine.bytecode.words.Handle)), k.shared.SetWord(1, uint64(results.Handle))}
	for view := range clgen.BytecodeViews {
		buffer := cmp.Or(l.Views[min(view, len(l.Views)-1)].Buffer, results)
		errs = append(errs, k.shared.SetWord(2+view, uint64(buffer.Handle)))
	}
	return cmp.Or(errs...)
}

// copyFrame gives a Framed program its margins, as bytecode writes only the box.
func (k *fusedKernel) copyFrame(l *ir.Launch) error {
	p := k.program
	if !p.Framed {
		return nil
	}
	margins, size := l.Views[p.Margins()], int64(p.OutputType(0).Size())
	return k.engine.Copy(l.Views[p.Outputs[0].View].Buffer, margins.Buffer, margins.Offset*size, l.FrameSize*size)
}

func (k *fusedKernel) startBytecodeAt(unit int64) error {
	k.encoded.StartAt(unit)
	return k.engine.Write(k.engine.bytecode.words, 0, ir.Bytes(k.encoded.Words))
}

// Interpreted reports whether a kernel's next launch goes through the bytecode kernel.
func Interpreted(kernel ir.Kernel) bool {
	k, ok := kernel.(*fusedKernel)
	return ok && k.own == nil
}
