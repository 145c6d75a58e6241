package main

import (
	"fmt"
	"os"
	"runtime"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/front/session"
	"github.com/clrepl/clrepl/internal/mpi"
)

// runAsRank runs the script, which without a launcher is rank 0 of 1. A failure ends the whole job.
func runAsRank(c *config) (status int) {
	ranks := mpi.Find()
	defer func() { ranks.End(status) }()
	if ranks.MayHaveOthers() && callsCluster(c) {
		_ = ranks.Start() // the first such call reports a failure, with its line
	}
	if ranks.MayHaveOthers() {
		c.speaker = fmt.Sprintf("rank %d: ", ranks.Rank())
	}
	if ranks.Rivals > 1 && os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0)/ranks.Rivals, 1))
	}
	wanted := session.DeviceOptions(c.options)
	wanted.Process, wanted.Processes = ranks.Place, ranks.Neighbours
	dev, err := gpu.Open(wanted)
	if err != nil {
		return refuse(fmt.Errorf("%s%w", c.speaker, err))
	}
	c.options.OpenDevice = dev
	in, err := eval.New(c.options)
	if err != nil {
		return refuse(fmt.Errorf("%s%w", c.speaker, err))
	}
	in.Workspace().Join(ranks)
	status, _ = runProgram(c, in)
	if status == 0 {
		status, _ = report(c.speaker, ranks.Finish())
	}
	if status == 0 || (status != interrupted && ranks.Size() == 1) {
		in.Close()
		dev.Close() // waits for kernels that are being built, so that the next run finds them on disk
	}
	return status
}
