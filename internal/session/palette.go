package session

import "github.com/clrepl/clrepl/internal/syntax"

// Palette colours text for a terminal, or leaves it as it is.
type Palette struct{ On bool }

func (p Palette) paint(code, text string) string {
	if !p.On {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// Prompt is the colour of one.
func (p Palette) Prompt(text string) string  { return p.paint("1;32", text) }
func (p Palette) heading(text string) string { return p.paint("1", text) }
func (p Palette) faint(text string) string   { return p.paint("2", text) }
func (p Palette) fault(text string) string   { return p.paint("31", text) }

// Code colours the syntax of an entry, which need not be complete.
func (p Palette) Code(text string) string {
	if !p.On {
		return text
	}
	codes := map[syntax.Class]string{syntax.Comment: "2", syntax.String: "32", syntax.Number: "36", syntax.Keyword: "35", syntax.Constant: "36", syntax.Call: "34", syntax.Command: "1"}
	return syntax.Highlight(text, func(class syntax.Class, token string) string { return p.paint(codes[class], token) })
}
