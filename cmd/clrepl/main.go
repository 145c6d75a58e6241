// Command clrepl is a shell and scripting language for vectors that live on the GPU.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"golang.org/x/term"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/eval/workspace"
	"github.com/clrepl/clrepl/internal/front/jupyter"
	"github.com/clrepl/clrepl/internal/front/selftest"
	"github.com/clrepl/clrepl/internal/front/session"
	"github.com/clrepl/clrepl/internal/front/shell"
	"github.com/clrepl/clrepl/internal/mpi"
)

// The exit statuses.
const (
	scriptFailed = 1
	wrongUsage   = 2
	interrupted  = 130
)

// gcPercent spaces out collections. Arrays live outside Go's heap, which is therefore tiny, and a
// loop's graph nodes would otherwise fill it every few hundred iterations.
const gcPercent = 400

const nvidiaChannels = "CUDA_DEVICE_MAX_CONNECTIONS"

func main() {
	debug.SetGCPercent(gcPercent)
	// NVIDIA's driver sets up eight channels to the GPU, which takes a quarter of the start. One queue needs one.
	if _, set := os.LookupEnv(nvidiaChannels); !set {
		_ = os.Setenv(nvidiaChannels, "1") // a failure costs only time
	}
	restore := shell.PrepareConsole()
	status := run(os.Args[1:])
	restore()
	os.Exit(status)
}

func run(args []string) int {
	c, err := parseFlags(args)
	switch {
	case err != nil:
		return refuse(fmt.Errorf("%w\nclrepl --help lists the options", err))
	case c.help:
		fmt.Print(usage)
	case c.version:
		fmt.Println("clrepl", version())
	case c.devices:
		session.ListDevices(os.Stdout)
	case c.lint:
		return lintFiles(c)
	case c.format:
		return formatFiles(c.files)
	case c.selfTest:
		return selfTest(c)
	case c.lsp:
		return serveEditor()
	case c.installKernel:
		return installKernel(c)
	case c.connectionFile != "":
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
		defer stop()
		if err := jupyter.Run(ctx, c.connectionFile, c.options, version()); err != nil {
			return refuse(err)
		}
	default:
		return interpret(c)
	}
	return 0
}

// installKernel tries the options first, since Jupyter would only say that the kernel died.
func installKernel(c *config) int {
	in, err := eval.New(c.options)
	if err != nil {
		return refuse(fmt.Errorf("%w\nthe kernel could not start, so it is not installed", err))
	}
	in.Close()
	folder, err := jupyter.Install(c.settings)
	if err != nil {
		return refuse(err)
	}
	fmt.Println("The Jupyter kernel clrepl is installed in", folder)
	return 0
}

func selfTest(c *config) int {
	// Work this short would otherwise all run as bytecode, and leave the driver's compiler untested.
	_ = os.Setenv("CLREPL_BYTECODE", cmp.Or(os.Getenv("CLREPL_BYTECODE"), "off")) // it fails only for a malformed name
	ctx, cancel := context.WithTimeout(context.Background(), selftest.Patience)
	defer cancel()
	if !selftest.Run(ctx, os.Stdout, session.DeviceOptions(c.options), version()) {
		return scriptFailed
	}
	return 0
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "(unknown)"
}

func refuse(err error) int {
	fmt.Fprintln(shell.Wrapped(os.Stderr), "clrepl:", err)
	return wrongUsage
}

func interpret(c *config) int {
	if c.script == "" && !c.hasCode && !c.interactive {
		c.interactive = term.IsTerminal(int(os.Stdin.Fd()))
		if !c.interactive {
			c.script = "-"
		}
	}
	if c.profile && c.script == "" && !c.hasCode {
		return refuse(errors.New("--profile needs a script or -e; at the prompt, use :profile"))
	}
	if c.script == "-" {
		source, err := readSource(c.script)
		if err != nil {
			return refuse(err)
		}
		c.code = source.Text
	}
	c.options.Stdin, c.options.Stdout, c.options.Stderr = os.Stdin, os.Stdout, shell.Wrapped(os.Stderr)
	if c.step {
		c.options.Echo, c.options.Pause = true, waitForEnter
	}
	if c.interactive {
		return prompt(c)
	}
	return runAsRank(c)
}

func prompt(c *config) int {
	var first func(*eval.Interpreter) (int, bool)
	if c.script != "" || c.hasCode || len(c.defines) > 0 {
		first = func(in *eval.Interpreter) (int, bool) {
			in.Workspace().Join(mpi.Apart(errors.New("the prompt runs on one rank; leave out -i")))
			return runProgram(c, in)
		}
	}
	status, err := shell.Run(c.options, first)
	if err != nil {
		return refuse(err)
	}
	return status
}

// runProgram gives the exit status, and whether it stands even if a prompt was asked for.
func runProgram(c *config, in *eval.Interpreter) (status int, final bool) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if !c.interactive {
		context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process, wherever it is stuck
	}
	for _, define := range c.defines {
		name, expression, found := strings.Cut(define, "=")
		if !found {
			return refuse(fmt.Errorf("-D wants name=EXPR, found %q", define)), true
		}
		if err := in.Define(ctx, strings.TrimSpace(name), expression); err != nil {
			return refuse(fmt.Errorf("%w\nthe value of -D is an expression, so a string needs quotes: -D 'name=\"text\"'", err)), true
		}
	}
	var err error
	if c.profile {
		var profile workspace.Profile
		profile, err = in.Workspace().Profile(func() error { return runScript(ctx, c, in) })
		defer printProfile(c.speaker, profile) // below any error
	} else {
		err = runScript(ctx, c, in)
	}
	if unreadable, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one is about a file that the script uses
		return refuse(unreadable), true
	}
	return report(c.speaker, err)
}

func runScript(ctx context.Context, c *config, in *eval.Interpreter) error {
	return shell.Terminably(ctx, func(ctx context.Context) error {
		switch {
		case c.hasCode:
			return in.Run(ctx, "-e", c.code)
		case c.script == "-":
			return in.Run(ctx, "stdin", c.code)
		case c.script == "":
			return nil
		}
		return in.RunFile(ctx, c.script)
	})
}

// printProfile makes one write, so that the profiles of several ranks do not mix.
func printProfile(speaker string, profile workspace.Profile) {
	var text strings.Builder
	for line := range strings.Lines(session.ProfileText(profile)) {
		text.WriteString(speaker + line)
	}
	fmt.Fprint(os.Stderr, text.String())
}

func report(speaker string, err error) (status int, final bool) {
	var exit *eval.ExitError
	switch {
	case err == nil:
		return 0, false
	case errors.As(err, &exit):
		return exit.Code, true
	}
	fmt.Fprintln(shell.Wrapped(os.Stderr), speaker+err.Error())
	if errors.Is(err, context.Canceled) {
		return interrupted, false
	}
	return scriptFailed, false
}

// waitForEnter reads a byte at a time, so that it takes nothing meant for the prompt.
// At the end of the input it no longer waits.
func waitForEnter(ctx context.Context) error {
	entered := make(chan struct{})
	go func() {
		defer close(entered)
		for key := []byte{0}; key[0] != '\n'; {
			if _, err := os.Stdin.Read(key); err != nil {
				return
			}
		}
	}()
	select {
	case <-entered:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
