package pages

import (
	"math"

	"golang.org/x/sys/unix"
)

// addressSpace is what ulimit -v and ulimit -d allow, which batch systems set.
func addressSpace() uint64 {
	bytes := uint64(math.MaxUint64)
	for _, resource := range []int{unix.RLIMIT_AS, unix.RLIMIT_DATA} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil {
			bytes = min(bytes, limit.Cur)
		}
	}
	return bytes
}
