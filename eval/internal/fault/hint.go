package fault

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest gives "; did you mean x?" for the candidate nearest to a mistyped name, or "" if none is near.
// Of two that are as near, the earlier wins.
func Suggest(name string, candidates []string) string {
	const longestTypo = 64 // comparing costs the product of the lengths
	if len(name) > longestTypo {
		return ""
	}
	best, bestCost := "", len(name)/2+2
	for _, candidate := range candidates {
		if cost := typoCost(Fold(name), Fold(candidate)); cost < bestCost && candidate != name {
			best, bestCost = candidate, cost
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}

// typoCost counts 2 for each edit, and half that when the letters are only out of order.
func typoCost(a, b string) int {
	edits := levenshtein.ComputeDistance(a, b)
	if slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b)))) {
		return edits
	}
	return 2 * edits
}

// Fold drops what does not matter in the name of a built-in.
func Fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// Plural gives a count with its noun.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
