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

// SuggestBuiltin is Suggest among the names of the library. Functions come in families, such as exp and expm or cond and
// conj, so a name that is merely near is likely to be another function: only a slip of the fingers counts.
func SuggestBuiltin(name string, spellings []string) string {
	folded := Fold(name)
	return Suggest(name, slices.DeleteFunc(spellings, func(spelling string) bool { return !isSlip(folded, Fold(spelling)) }))
}

// isSlip reports whether typed is meant with one slip that is unlikely to make another word.
func isSlip(typed, meant string) bool {
	const longName = 7 // too long for one changed letter to make another
	at := 0
	for at < len(typed) && at < len(meant) && typed[at] == meant[at] {
		at++
	}
	a, b := typed[at:], meant[at:]
	switch {
	case a == b:
		return true
	case len(a) == len(b) && len(a) > 1 && isShuffle(a, b):
		return a[2:] == b[2:] || at > 0 && a[3:] == b[3:]
	case a != "" && a[1:] == b: // a letter too many, which at either end makes a relative unless it is doubled
		return at > 0 && isLetter(a[0]) && (a[0] == typed[at-1] || b != "" && len(meant) >= longName-2)
	case b != "" && a == b[1:]: // one too few
		return at > 0 && isLetter(b[0]) && len(typed) >= 4 && (a == "" || isLetter(a[0]))
	case a != "" && b != "" && a[1:] == b[1:]:
		return isLetter(a[0]) && isLetter(b[0]) && (len(meant) >= longName || at > 0 && areConfused(a[0], b[0]))
	}
	return false
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' }

func isShuffle(a, b string) bool {
	return len(a) == len(b) && byteSum(a) == byteSum(b) && slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b))))
}

// byteSum tells most names apart without sorting their letters.
func byteSum(text string) (sum int) {
	for i := range len(text) {
		sum += int(text[i])
	}
	return sum
}

// areConfused reports whether two letters are neighbours on a keyboard, or both vowels.
func areConfused(a, b byte) bool {
	const keys, vowels = "qwertyuiop asdfghjkl zxcvbnm", "aeiou"
	apart := strings.IndexByte(keys, a) - strings.IndexByte(keys, b)
	return apart == 1 || apart == -1 || strings.IndexByte(vowels, a) >= 0 && strings.IndexByte(vowels, b) >= 0
}

// typoCost counts 2 for each edit, and half that when the letters are only out of order. Short names are all an edit or two
// apart, so it also says whether a is a slip that leaves b recognisable: a shuffle, or one letter more or less at the end.
func typoCost(a, b string) (cost int, slip bool) {
	edits := levenshtein.ComputeDistance(a, b)
	if isShuffle(a, b) {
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
