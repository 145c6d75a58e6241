//go:build unix

package shell

import (
	"syscall"
	"time"
)

// stopDelay is long enough for the signal to stop every thread.
const stopDelay = 100 * time.Millisecond

// suspendProcess does what Ctrl-Z does outside raw mode. Readline's own way never returns where
// there is no job control.
func suspendProcess() {
	if syscall.Kill(0, syscall.SIGTSTP) == nil {
		time.Sleep(stopDelay)
	}
}
