package crew

import "golang.org/x/sys/unix"

// yield lets another thread have this core, if one is waiting for it.
func yield() { _, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) } // it cannot fail
