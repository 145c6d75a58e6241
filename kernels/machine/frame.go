package machine

import (
	"unsafe"

	"github.com/clrepl/clrepl/kernels/lir"
)

// Frame is the memory of one run of a routine. Its arguments and results come first. The zero value is empty.
type Frame struct {
	memory []byte
	resume int
	lent   unsafe.Pointer
}

// Reserve makes room for at least so many bytes, and keeps those that are there.
func (f *Frame) Reserve(size int) {
	if size > len(f.memory) {
		f.grow(size)
	}
}

// grow leaves a line of the cache free at each end, so that the frames of two cores share none.
func (f *Frame) grow(size int) {
	room := make([]byte, size+3*lir.Alignment)
	room = room[lir.Alignment+int(-uintptr(unsafe.Pointer(&room[0]))%lir.Alignment):][:size]
	copy(room, f.memory)
	f.memory = room
}

// Bytes gives the first so many. They stay in place as long as the frame has room for the routines that it runs.
func (f *Frame) Bytes(size int) []byte {
	f.Reserve(size)
	return f.memory[:size]
}

// Words is Bytes in units of 8.
func (f *Frame) Words(count int) []int64 {
	return unsafe.Slice((*int64)(unsafe.Pointer(unsafe.SliceData(f.Bytes(8*count)))), count)
}

// Address is how a routine is given memory, which the caller must keep alive. Passing it through the frame keeps it off
// the goroutine's stack, which can move.
func Address[T byte | int | int64 | uint32 | uint64 | float32 | float64 | complex64 | complex128](f *Frame, memory []T) int64 {
	f.lent = unsafe.Pointer(unsafe.SliceData(memory))
	address := int64(uintptr(f.lent))
	f.lent = nil
	return address
}
