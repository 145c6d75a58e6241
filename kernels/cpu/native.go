package cpu

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/clrepl/clrepl/internal/sys/pages"
	"github.com/clrepl/clrepl/kernels/nest"
)

// native is a nest as amd64 code. The code uses no stack and calls nothing. To have Go do a statement, or look for an
// interrupt, it saves its registers and returns, and is entered again where it left off. It does so about every
// millisecond, which is also when Go's scheduler and collector can have the thread.
type native struct {
	code       pages.Code
	frame      nest.Frame // with the constants
	callOuts   []step
	limit      nest.Reg
	stackSlots int
	slots
}

// slots are the registers through which Go and the code talk.
type slots struct {
	request     nest.Reg // 0 at the end, a call-out's number from 1, or an exit's negative at a poll
	exit        nest.Reg
	resume      nest.Reg // where the code goes on
	fuel        nest.Reg
	worker      nest.Reg
	top, bottom nest.Reg // of the stack
	buffers     []nest.Reg
}

// compileNative gives nil if the processor, or a system that allows no new code at all, rules it out.
func compileNative(n *nest.Nest) *native {
	if !hasGenerator() {
		return nil
	}
	f := flatten(n)
	text := generate(f, allocate(f))
	code, err := pages.NewCode(text)
	if err != nil {
		return nil
	}
	result := &native{code: code, callOuts: f.callOuts, slots: f.slots, limit: n.Limit, stackSlots: f.stackSlots}
	for _, r := range f.registers {
		result.frame = append(result.frame, r.Value)
	}
	runtime.AddCleanup(result, pages.Code.Free, code)
	return result
}

func (c *native) run(t *thread) {
	defer runtime.KeepAlive(c)
	f := t.frame
	for i, memory := range t.buffers {
		f.SetInt(c.buffers[i], int64(uintptr(unsafe.Pointer(unsafe.SliceData(memory)))))
	}
	if c.stackSlots > 0 {
		t.stack = slices.Grow(t.stack, c.stackSlots*int(f.Int(c.limit)))
		f.SetInt(c.bottom, int64(uintptr(unsafe.Pointer(unsafe.SliceData(t.stack)))))
		f[c.top] = f[c.bottom]
	}
	f.SetInt(c.worker, t.number)
	f.SetInt(c.fuel, t.fuel)
	for at := int64(0); ; at = f.Int(c.resume) {
		enter(&c.code[at], &f[0])
		switch request := f.Int(c.request); {
		case request == 0:
			t.exit, t.fuel = int(f.Int(c.exit)), f.Int(c.fuel)
			return
		case request > 0:
			c.callOuts[request-1](t)
		case t.interrupted():
			t.exit = int(-request)
			return
		default:
			f.SetInt(c.fuel, fuel)
		}
	}
}
