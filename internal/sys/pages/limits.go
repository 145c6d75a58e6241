package pages

import (
	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/pbnjay/memory"
)

// Usable is the bytes that a program's data may take, of the machine's memory or its container's.
func Usable() int64 {
	total := memory.TotalMemory()
	if limit, err := memlimit.FromCgroup(); err == nil { // past a container's limit the process is killed
		total = min(total, limit)
	}
	return int64(total) / 8 * 7 // the system and the rest of this process need some too
}

// HeapLimit is Usable for Go's heap. That must also stay well within the address space, since Go cannot survive a refusal.
func HeapLimit() int64 { return int64(min(uint64(Usable()), addressSpace()/3)) }
