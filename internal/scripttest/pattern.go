package scripttest

import (
	"regexp"
	"strings"
)

// Matches compares output with a pattern. In that, "…" stands for any text within a line, and alone on a line for any lines.
func Matches(pattern, text string) bool {
	var expression strings.Builder
	for line := range strings.Lines(pattern) {
		if strings.TrimSpace(line) == "…" {
			expression.WriteString(`(?:.*\n)*`)
		} else {
			expression.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*"))
		}
	}
	return regexp.MustCompile(`\A` + expression.String() + `\z`).MatchString(text)
}

// WithoutProgress drops the notes by which a long search says how it is doing, since only a slow machine shows them.
func WithoutProgress(output string) string {
	return regexp.MustCompile(`(?m)^clrepl: \w+: step .*\n`).ReplaceAllString(output, "")
}
