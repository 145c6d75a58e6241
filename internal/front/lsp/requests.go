package lsp

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/clrepl/clrepl/eval/catalog"
	"github.com/clrepl/clrepl/internal/front/assist"
	"github.com/clrepl/clrepl/internal/plaintext"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/format"
)

// maxChoices is how many completions are sent at once. If there are more, the client asks again after the next key.
const maxChoices = 2000

// atCursor answers a request about a position in a document.
func (s *server) atCursor(raw json.RawMessage, answer func(*document, *assist.Cursor) json.RawMessage) (json.RawMessage, *responseError) {
	d, params, fault := s.find(raw)
	switch {
	case fault != nil:
		return nil, fault
	case params.Position == nil:
		return nil, failure(invalidParams, "params must have a position")
	}
	return answer(d, s.around.At(d.outline(), d.offset(*params.Position))), nil
}

func (s *server) complete(d *document, c *assist.Cursor) json.RawMessage {
	typed, choices := c.Complete()
	replaced := d.between(c.Offset()-len(typed), c.Offset())
	items := make([]completionItem, min(len(choices), maxChoices))
	for i, choice := range choices[:len(items)] {
		usage, summary := c.Explain(choice)
		items[i] = completionItem{
			Label: choice.Text, Kind: itemKind(choice.Kind), Detail: usage, Documentation: summary,
			SortText: rank(choice) + choice.Text, TextEdit: textEdit{replaced, choice.Text},
		}
	}
	return encoded(completionList{IsIncomplete: len(items) < len(choices), Items: items})
}

// itemKind gives the protocol's CompletionItemKind, by which an editor picks an icon.
func itemKind(kind assist.ChoiceKind) int {
	return [...]int{
		assist.Method: 2, assist.Function: 3, assist.Field: 5, assist.Variable: 6, assist.Argument: 10,
		assist.Keyword: 14, assist.File: 17, assist.Folder: 19, assist.Constant: 21,
	}[kind]
}

// rank puts the call's keywords and the script's variables before the hundreds of functions.
func rank(choice assist.Choice) string {
	switch choice.Kind {
	case assist.Argument:
		return "1"
	case assist.Variable, assist.Field:
		return "2"
	}
	return "3"
}

func (s *server) hover(d *document, c *assist.Cursor) json.RawMessage {
	page, word := c.Describe()
	if page == "" {
		return null()
	}
	contents := markupContent{"plaintext", strings.TrimRight(plaintext.Lines(page), "\n")}
	if s.showsMarkdown {
		contents = markupContent{"markdown", fenced(contents.Value)}
	}
	return encoded(hover{contents, d.between(word.Start, word.End)})
}

// fenced makes a block in which Markdown takes nothing for markup. Its fence is longer than any in the text.
func fenced(text string) string {
	length := len("```")
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		length = max(length, len(run)+1)
	}
	fence := strings.Repeat("`", length)
	return fence + "text\n" + text + "\n" + fence
}

func (s *server) signatureHelp(_ *document, c *assist.Cursor) json.RawMessage {
	call := c.Call()
	if call == nil {
		return null()
	}
	help := signatureHelp{ActiveSignature: call.Form, ActiveParameter: call.Parameter}
	for _, form := range call.Forms {
		help.Signatures = append(help.Signatures, signatureInformation{form.String(), call.Summary, s.parameters(form)})
	}
	if call.Parameter < 0 { // the protocol has no way to say "none", but editors mark none for an index past the end
		help.ActiveParameter = len(call.Forms[call.Form].Parameters)
	}
	return encoded(help)
}

// parameters gives offsets if the client takes them. If it searches for a label, it may find the x in "max(x)" too soon.
func (s *server) parameters(form catalog.Signature) []parameterInformation {
	list, start := []parameterInformation{}, codeUnits(form.Name+"(")
	for _, p := range form.Parameters {
		label := encoded(p.Label)
		if s.takesLabelOffsets {
			label = encoded([]uint{start, start + codeUnits(p.Label)})
		}
		list, start = append(list, parameterInformation{label}), start+codeUnits(p.Label+", ")
	}
	return list
}

func (s *server) definition(d *document, c *assist.Cursor) json.RawMessage {
	place, found := c.Definition()
	if !found {
		return null()
	}
	if place.Source != d.source {
		d = s.view(place.Source)
	}
	return encoded(location{d.uri, d.between(place.Start, place.End)})
}

// format changes nothing in a document that does not parse. Its diagnostics say why, and an error would pop up at every save.
func (s *server) format(raw json.RawMessage) (json.RawMessage, *responseError) {
	d, _, fault := s.find(raw)
	if fault != nil {
		return nil, fault
	}
	text, err := format.Source(d.source)
	var syntax *lang.Error
	switch {
	case errors.As(err, &syntax), err == nil && text == d.text:
		return encoded([]textEdit{}), nil
	case err != nil:
		return nil, failure(requestFailed, "%v", err)
	}
	return encoded([]textEdit{{d.between(0, len(d.text)), text}}), nil
}
