package shell

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// terminationGrace is how long work gets to tidy up before the process ends all the same.
const terminationGrace = time.Second

// Terminably runs work with a context that SIGTERM and SIGHUP end, so that a save can remove its
// temporary file. The signal then ends the process, as it would have at once.
func Terminably(ctx context.Context, work func(context.Context) error) error {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as SIGHUP is under nohup
			signal.Notify(signals, s)
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	finished := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		if s, received := <-signals; received {
			cancel()
			select {
			case <-finished:
			case <-time.After(terminationGrace):
			}
			die(s)
		}
	})
	err := work(ctx)
	close(finished)
	signal.Stop(signals)
	close(signals)
	watcher.Wait()
	return err
}

// die ends the process by a signal or, where a process cannot signal itself, with a shell's status for it.
func die(s os.Signal) {
	signal.Reset(s)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(terminationGrace)
	}
	os.Exit(128 + int(s.(syscall.Signal)))
}
