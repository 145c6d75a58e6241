// Package mpi lets the ranks of a job, as started by mpiexec or srun, pass bytes to one another. It opens MPICH or Open MPI
// at run time, and only under a launcher. It knows nothing of values or devices.
package mpi

import (
	"fmt"
	"hash/fnv"
	"os"
	"regexp"
	"time"

	"github.com/ebitengine/purego"

	"github.com/clrepl/clrepl/internal/dynamic"
)

// World is the ranks of a job. The zero value is a rank that runs alone.
type World struct {
	lib          *library
	rank, others int
	// Unusable says why the job's other ranks cannot be reached. A script that never asks for them can still run.
	Unusable error
	// Neighbours is the ranks on this machine, of which this is number Place. Of them, Rivals may use the same cores.
	Place, Neighbours, Rivals int

	staging [2][]byte
}

// Join meets the other ranks, if a launcher started any. The same goroutine must make all later calls, and End last.
func Join() *World {
	launched, err := findLaunch()
	if err != nil || launched.ranks < 2 {
		return &World{Unusable: err}
	}
	defer dynamic.KeepSignalHandlers()()
	lib, err := openLibrary(launched.libraries)
	if err != nil {
		return &World{Unusable: err}
	}
	rank, size := lib.start()
	w := &World{lib: lib, rank: rank, others: size - 1}
	if size != launched.ranks {
		w.Unusable = fmt.Errorf("the launcher started %d ranks, and MPI sees %d; name the launcher's own library in CLREPL_MPI", launched.ranks, size)
	}
	w.findNeighbours()
	return w
}

// Apart is for a program that cannot wait for other ranks. If a launcher started any, it gives the reason to whoever asks for them.
func Apart(why error) *World {
	if launched, _ := findLaunch(); launched.ranks < 2 {
		why = nil
	}
	return &World{Unusable: why}
}

func (w *World) findNeighbours() {
	// What cannot be read is the same for all: they are then taken to share it.
	name, _ := os.Hostname()
	status, _ := os.ReadFile("/proc/self/status")
	type seat struct{ machine, cores uint64 }
	own := seat{digest(name), digest(string(regexp.MustCompile(`Cpus_allowed:.*`).Find(status)))}
	seats, _ := fromEach(w, nil, own) // only an interrupt makes it fail
	for rank, other := range seats {
		if rank == w.rank {
			w.Place = w.Neighbours
		}
		if other.machine == own.machine {
			w.Neighbours++
		}
		if other == own {
			w.Rivals++
		}
	}
}

func digest(text string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(text))
	return hash.Sum64()
}

// Rank is this one's number, from 0.
func (w *World) Rank() int { return w.rank }

// Size counts the ranks.
func (w *World) Size() int { return w.others + 1 }

// Finish waits until all ranks have come to the end of their scripts. It fails if one is waiting for this one in vain.
func (w *World) Finish() error {
	_, err := w.Meet(nil, Call{Name: finished})
	return err
}

// End leaves the job. With a status other than 0 it ends every rank, and does not return.
func (w *World) End(status int) {
	const forTheMessage = 200 * time.Millisecond // a launcher drops the output that it has not passed on yet
	switch {
	case w.lib == nil:
	case status == 0:
		purego.SyscallN(w.lib.finalize)
	default:
		time.Sleep(forTheMessage)
		purego.SyscallN(w.lib.abort, w.lib.world, uintptr(status))
	}
}
