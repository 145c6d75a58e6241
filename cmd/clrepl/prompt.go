package main

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/signal"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/lang"
)

// prompt runs the lines of stdin one statement at a time, and carries on after an error.
func prompt(in *eval.Interpreter) int {
	lines, pending := bufio.NewReader(os.Stdin), ""
	for {
		line, readErr := lines.ReadString('\n')
		pending += line
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
		err := in.Run(ctx, "prompt", pending)
		stop()
		if fault := (*lang.Error)(nil); errors.As(err, &fault) && fault.Incomplete && readErr == nil {
			continue
		}
		pending = ""
		if status, final := report(err); final {
			return status
		}
		if readErr != nil {
			return 0
		}
	}
}
