// Package mpi lets the ranks of a job, as started by mpiexec or srun, pass bytes to one another. It opens the MPI library
// at run time, and only under a launcher, for a script that needs it. It knows nothing of values or devices.
package mpi

import (
	"fmt"
	"hash/fnv"
	"os"
	"regexp"
	"time"

	"github.com/ebitengine/purego"

	"github.com/clrepl/clrepl/internal/sys/dynamic"
)

// World is the ranks of a job. The zero value is a rank that runs alone.
type World struct {
	launch       launch // whose libraries are still to be tried
	lib          *library
	unusable     error // why the job's other ranks cannot be reached
	rank, others int
	// Neighbours is the ranks on this machine, of which this is number Place. Of them, Rivals may use the same cores.
	// Until Start, they are as much as the launcher tells.
	Place, Neighbours, Rivals int

	staging [2][]byte
}

// Find gives the job that this process is a rank of, without starting MPI. One goroutine must make all calls on it, and End last.
func Find() *World {
	l, err := findLaunch()
	w := &World{launch: l, unusable: err, rank: l.rank, Place: l.place, Neighbours: l.neighbours}
	if l.neighbours > 1 && allowedCores(os.Getpid()) == allowedCores(os.Getppid()) { // the launcher has not tied the ranks to cores
		w.Rivals = l.neighbours
	}
	return w
}

// Apart is for a program that cannot wait for other ranks. If a launcher may have started any, it gives the reason to whoever asks for them.
func Apart(why error) *World {
	if !Find().MayHaveOthers() {
		why = nil
	}
	return &World{unusable: why}
}

// MayHaveOthers is false once it is known that there is no other rank to reach.
func (w *World) MayHaveOthers() bool { return w.others > 0 || w.launch.libraries != nil }

// Start meets the other ranks, the first time that it is called, or says why they cannot be reached. It must succeed before any data is passed.
func (w *World) Start() error {
	if l := w.launch; l.libraries != nil {
		w.launch, w.unusable = launch{}, w.join(l)
	}
	return w.unusable
}

func (w *World) join(l launch) (err error) {
	defer dynamic.KeepSignalHandlers()()
	w.lib, err = openLibrary(l.libraries)
	if err != nil {
		return err
	}
	rank, size := w.lib.start()
	// A library that cannot talk to the launcher takes each process for a job of its own.
	if least := max(l.ranks, l.neighbours, l.rank+1); size < least {
		return fmt.Errorf("the launcher started at least %d ranks, and MPI sees %d; name the launcher's own library in CLREPL_MPI", least, size)
	}
	w.rank, w.others = rank, size-1
	w.findNeighbours()
	return nil
}

// allowedCores is the same for all processes where it cannot be read. They are then taken to share their cores.
func allowedCores(process int) string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process))
	return string(regexp.MustCompile(`Cpus_allowed:.*`).Find(status))
}

func (w *World) findNeighbours() {
	name, _ := os.Hostname() // without one, all are taken to share a machine
	type seat struct{ machine, cores uint64 }
	own := seat{digest(name), digest(allowedCores(os.Getpid()))}
	seats, _ := fromEach(w, nil, own) // only an interrupt makes it fail
	w.Neighbours, w.Rivals = 0, 0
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

// Size counts the ranks that Start has met.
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
