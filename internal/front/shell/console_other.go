//go:build !windows

package shell

import "github.com/chzyer/readline"

// PrepareConsole does nothing, as a Unix terminal obeys escape codes already.
func PrepareConsole() (restore func()) { return func() {} }

func sendKeysAsEscapes(*readline.Config) {}
