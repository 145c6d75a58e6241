package lint

import "github.com/clrepl/clrepl/eval/internal/builtin"

// Builtins says of each that scripts see whether it is a method too.
func Builtins(l *Linter) map[string]bool {
	isMethod := map[string]bool{}
	for _, b := range l.library.Rows {
		isMethod[b.Name] = b.Method != builtin.NotMethod
	}
	return isMethod
}
