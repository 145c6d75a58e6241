package shell

import (
	"os"

	"github.com/chzyer/readline"
	"golang.org/x/sys/windows"
	"golang.org/x/term"
)

// PrepareConsole has the console obey escape codes, until restore is called. One that cannot is treated as a dumb terminal.
func PrepareConsole() (restore func()) {
	console, mode := windows.Handle(os.Stdout.Fd()), uint32(0)
	if !isTerminal(os.Stdout) {
		console = windows.Handle(os.Stderr.Fd())
	}
	if windows.GetConsoleMode(console, &mode) != nil {
		return func() {}
	}
	if windows.SetConsoleMode(console, mode|windows.ENABLE_PROCESSED_OUTPUT|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) != nil {
		_ = os.Setenv("TERM", "dumb") // it fails only for a malformed name
	}
	return func() { _ = windows.SetConsoleMode(console, mode) } // the console may have gone
}

// sendKeysAsEscapes uses x/term's raw mode, which has virtual terminal input. Readline's own reads key events, and
// gets AltGr, Alt, Home, Delete and paste wrong.
func sendKeysAsEscapes(config *readline.Config) {
	input := int(os.Stdin.Fd())
	cooked, err := term.GetState(input)
	config.FuncMakeRaw = func() error {
		_, err := term.MakeRaw(input)
		return err
	}
	config.FuncExitRaw = func() error {
		if err != nil {
			return err
		}
		return term.Restore(input, cooked)
	}
}
