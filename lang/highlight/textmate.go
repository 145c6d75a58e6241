package highlight

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

type pattern struct {
	Name     string    `json:"name,omitempty"`
	Match    string    `json:"match,omitempty"`
	Begin    string    `json:"begin,omitempty"`
	End      string    `json:"end,omitempty"`
	Include  string    `json:"include,omitempty"`
	Patterns []pattern `json:"patterns,omitempty"`
}

type grammar struct {
	Name      string    `json:"name"`
	ScopeName string    `json:"scopeName"`
	FileTypes []string  `json:"fileTypes"`
	Patterns  []pattern `json:"patterns"`
}

// TextMate gives the grammar of .clv files, as JSON.
func TextMate(builtins []string) ([]byte, error) {
	words := func(list []string) string { return `\b(?:` + strings.Join(list, "|") + `)\b` }
	hole := pattern{Name: "meta.embedded.line.clrepl", Begin: `\{`, End: `(?::[^}]*)?\}|$`, Patterns: []pattern{{Include: "$self"}}}
	braces := pattern{Match: `\{\{|\}\}`}
	patterns := []pattern{
		{Name: string(Comment), Match: `#.*|(?<![\w)\]"'\s])\s*//.*`},
		{Name: string(String), Begin: `\bf"""`, End: `"""`, Patterns: []pattern{braces, hole}},
		{Name: string(String), Begin: `(?:\br)?"""`, End: `"""`},
		{Name: string(String), Begin: `\bf(["'])`, End: `\1|$`, Patterns: []pattern{{Match: `\\.`}, braces, hole}},
		{Name: string(String), Match: shortString},
		{Name: string(Keyword), Match: words(reserved()) + `|\bparallel(?=\s+for\b)|\btry(?=\s*\{)|\bcatch(?=(?:\s+` + name + `)?\s*\{)|` + unchecked},
		{Name: string(Constant), Match: words(Constants())},
		{Name: "support.function", Match: "(?i)" + words(slices.Sorted(slices.Values(builtins))) + `(?=\()`},
		{Name: string(Call), Match: name + `(?=\()`},
		{Name: "variable.other", Match: name},
		{Name: string(Number), Match: number},
		{Name: "keyword.operator", Match: `[-+*/%^@<>=!&|]+|\.\.\.`},
	}
	for i := range patterns {
		patterns[i].Name += ".clrepl"
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(grammar{"clrepl", "source.clrepl", []string{"clv"}, patterns})
	return text.Bytes(), err
}
