package session

import "github.com/clrepl/clrepl/lang/highlight"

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
	codes := map[highlight.Class]string{highlight.Comment: "2", highlight.String: "32", highlight.Number: "36", highlight.Keyword: "35", highlight.Constant: "36", highlight.Call: "34", highlight.Command: "1"}
	return highlight.Highlight(text, func(class highlight.Class, token string) string { return p.paint(codes[class], token) })
}
