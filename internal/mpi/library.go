package mpi

import (
	"fmt"
	"runtime"
	"time"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/clrepl/clrepl/internal/sys/dynamic"
	"github.com/clrepl/clrepl/kernels/ir"
)

// library is the calls of MPI that clrepl makes. All move plain bytes. None has a status worth reading, as MPI ends the job at a fault.
type library struct {
	init, finalize, abort, commRank, commSize, test uintptr
	iallgather, ialltoall, ibcast, isend, irecv     uintptr
	yield                                           uintptr
	constants

	// MPI holds pointers to these, so they must not be on a stack, which Go moves.
	requests [2]uint64
	number   int32
	pinner   runtime.Pinner
}

func openLibrary(names []string) (*library, error) {
	var failures []error
	for _, name := range names {
		lookup, err := dynamic.Open(name, true) // Open MPI's plug-ins need its symbols
		if err == nil {
			return bind(lookup)
		}
		failures = append(failures, err)
	}
	return nil, fmt.Errorf("cannot load MPI (%w); install it or load its module, or name its library in CLREPL_MPI", failures[0])
}

func bind(lookup func(string) (uintptr, error)) (*library, error) {
	l := &library{}
	var err error
	for name, address := range map[string]*uintptr{
		"MPI_Init_thread": &l.init, "MPI_Finalize": &l.finalize, "MPI_Abort": &l.abort, "MPI_Comm_rank": &l.commRank, "MPI_Comm_size": &l.commSize,
		"MPI_Test": &l.test, "MPI_Iallgather": &l.iallgather, "MPI_Ialltoall": &l.ialltoall, "MPI_Ibcast": &l.ibcast,
		"MPI_Isend": &l.isend, "MPI_Irecv": &l.irecv, "sched_yield": &l.yield,
	} {
		*address, err = lookup(name)
		if err != nil {
			return nil, fmt.Errorf("the library is not MPI 3 or later: %w", err)
		}
	}
	l.constants, err = constantsOf(lookup)
	if err != nil {
		return nil, err
	}
	return l, nil
}

// start ties the goroutine to its thread for good, as all calls must come from one.
func (l *library) start() (rank, size int) {
	runtime.LockOSThread()
	purego.SyscallN(l.init, 0, 0, l.funneled, uintptr(unsafe.Pointer(&l.number)))
	ask := func(function uintptr) int {
		purego.SyscallN(function, l.world, uintptr(unsafe.Pointer(&l.number)))
		return int(l.number)
	}
	return ask(l.commRank), ask(l.commSize)
}

// lend gives the address of bytes that MPI may use until the next wait has succeeded.
func (l *library) lend(data []byte) uintptr {
	first := unsafe.SliceData(data)
	l.pinner.Pin(first)
	return uintptr(unsafe.Pointer(first))
}

func (l *library) request(i int) uintptr { return uintptr(unsafe.Pointer(&l.requests[i])) }

// wait polls, where MPI's own would hear no Ctrl-C, and would keep a core from the very rank that it waits for.
func (l *library) wait(stop <-chan struct{}, requests int) error {
	const eager, nap = 20 * time.Millisecond, 100 * time.Microsecond
	for i, started := 0, time.Now(); i < requests; {
		purego.SyscallN(l.test, l.request(i), uintptr(unsafe.Pointer(&l.number)), l.noStatus)
		switch {
		case l.number != 0:
			i++
		case ir.Stopped(stop):
			return ir.ErrInterrupted
		case time.Since(started) < eager:
			purego.SyscallN(l.yield)
		default:
			time.Sleep(nap)
		}
	}
	l.pinner.Unpin()
	return nil
}

// allgather fills all with the block of each rank.
func (l *library) allgather(stop <-chan struct{}, block, all []byte) error {
	size := uintptr(len(block))
	purego.SyscallN(l.iallgather, l.lend(block), size, l.byte, l.lend(all), size, l.byte, l.world, l.request(0))
	return l.wait(stop, 1)
}

// alltoall sends block i of out to rank i, and takes block i of in from it.
func (l *library) alltoall(stop <-chan struct{}, out, in []byte, block int) error {
	purego.SyscallN(l.ialltoall, l.lend(out), uintptr(block), l.byte, l.lend(in), uintptr(block), l.byte, l.world, l.request(0))
	return l.wait(stop, 1)
}

func (l *library) bcast(stop <-chan struct{}, data []byte, root int) error {
	purego.SyscallN(l.ibcast, l.lend(data), uintptr(len(data)), l.byte, uintptr(root), l.world, l.request(0))
	return l.wait(stop, 1)
}

// sendrecv leaves out a half whose rank is Nobody.
func (l *library) sendrecv(stop <-chan struct{}, out []byte, to int, in []byte, from int) error {
	const tag = 0
	requests := 0
	start := func(function uintptr, data []byte, rank int) {
		if rank != Nobody {
			purego.SyscallN(function, l.lend(data), uintptr(len(data)), l.byte, uintptr(rank), tag, l.world, l.request(requests))
			requests++
		}
	}
	start(l.irecv, in, from)
	start(l.isend, out, to)
	return l.wait(stop, requests)
}
