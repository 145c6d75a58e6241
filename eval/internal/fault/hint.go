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
	// One edit is a typo in a name of four letters, and two are in one of eight.
	folded := Fold(name)
	best, bestCost := "", 2*max(len(name)/4, 1)+1
	for _, candidate := range candidates {
		cost, slip := typoCost(folded, Fold(candidate))
		if cost < bestCost && candidate != name && (slip || len(name) >= 4) {
			best, bestCost = candidate, cost
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}

// typoCost counts 2 for each edit, and half that when the letters are only out of order. Short names are all an edit or two
// apart, so it also says whether a is a slip that leaves b recognisable: a shuffle, or one letter more or less at the end.
func typoCost(a, b string) (cost int, slip bool) {
	edits := levenshtein.ComputeDistance(a, b)
	if slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b)))) {
		return max(edits-1, 0), edits == 0 || len(a) > 2
	}
	doubled := a == b+b
	return 2 * edits, doubled || (len(a) > 2 && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a)))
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
