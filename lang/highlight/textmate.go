package highlight

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

type pattern struct {
	Name  string `json:"name"`
	Match string `json:"match,omitempty"`
	Begin string `json:"begin,omitempty"`
	End   string `json:"end,omitempty"`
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
	reserved := slices.DeleteFunc(Keywords(), func(word string) bool { return word == "parallel" })
	patterns := []pattern{
		{Name: string(Comment), Match: `#.*|(?<![\w)\]"'\s])\s*//.*`},
		{Name: string(String), Begin: `"""`, End: `"""`},
		{Name: string(String), Match: shortString},
		{Name: string(Keyword), Match: words(reserved) + `|\bparallel(?=\s+for\b)|` + unchecked},
		{Name: string(Constant), Match: words(Constants())},
		{Name: "support.function", Match: "(?i)" + words(slices.Sorted(slices.Values(builtins))) + `(?=\()`},
		{Name: string(Call), Match: name + `(?=\()`},
		{Name: "variable.other", Match: name},
		{Name: string(Number), Match: number},
		{Name: "keyword.operator", Match: `[-+*/%^@<>=!&|]+`},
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
