package lsp

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/front/assist"
	"github.com/clrepl/clrepl/lang"
)

const byteOrderMark = "\uFEFF"

// document is a text that is open in the editor, which may differ from its file.
type document struct {
	uri     string
	path    string // "" if it has no file
	version *int
	lines
	source *lang.Source
	cached *assist.Outline

	isChecked bool                 // its diagnostics are up to date
	reached   map[*lang.Source]int // the files that it led to in that check, and where
}

func (d *document) setText(text string) {
	d.lines, d.cached, d.isChecked = linesOf(text), nil, false
	d.source = &lang.Source{Name: d.uri, Text: text}
	if d.path != "" {
		d.source.Name, d.source.Folder = d.path, filepath.Dir(d.path)
	}
}

func (d *document) outline() *assist.Outline {
	if d.cached == nil {
		d.cached = assist.NewOutline(d.source)
	}
	return d.cached
}

// isAt reports whether a path leads to the document's file, which need not have been saved yet.
func (d *document) isAt(path string) bool {
	if path == d.source.Name {
		return true
	}
	own, ownErr := os.Stat(d.path)
	other, otherErr := os.Stat(path)
	return ownErr == nil && otherErr == nil && os.SameFile(own, other)
}

// inOrder lists the open documents by their URIs.
func (s *server) inOrder() []*document {
	return slices.SortedFunc(maps.Values(s.documents), func(a, b *document) int { return strings.Compare(a.uri, b.uri) })
}

// documentAt gives the open one of a file, or nil.
func (s *server) documentAt(path string) *document {
	for _, d := range s.inOrder() {
		if d.isAt(path) {
			return d
		}
	}
	return nil
}

// read gives a file as the editor has it, or else as it is saved.
func (s *server) read(path string) (*lang.Source, error) {
	if d := s.documentAt(path); d != nil {
		return &lang.Source{Name: path, Text: d.text, Folder: filepath.Dir(path)}, nil
	}
	return assist.ReadFile(path)
}

// view gives the document that the editor would show for a source.
func (s *server) view(source *lang.Source) *document {
	if d := s.documentAt(source.Name); d != nil {
		return d
	}
	d := &document{uri: uriOf(source.Name), path: source.Name}
	d.setText(source.Text)
	if strings.HasPrefix(d.text, byteOrderMark) { // an editor drops it as it opens the file
		d.starts[0] = len(byteOrderMark)
	}
	return d
}

// find reads the params of a message about an open document.
func (s *server) find(raw json.RawMessage) (*document, documentParams, *responseError) {
	params, fault := parseParams[documentParams](raw)
	d := s.documents[params.TextDocument.URI]
	if fault == nil && d == nil {
		fault = failure(invalidParams, "textDocument.uri must be that of an open document, found %.200q", params.TextDocument.URI)
	}
	return d, params, fault
}

func (s *server) open(raw json.RawMessage) *responseError {
	params, fault := parseParams[documentParams](raw)
	if fault != nil {
		return fault
	}
	item := params.TextDocument
	if item.URI == "" || item.Text == nil {
		return failure(invalidParams, "textDocument must have a uri and a text")
	}
	d := &document{uri: item.URI, path: pathOf(item.URI), version: item.Version}
	d.setText(*item.Text)
	s.documents[d.uri] = d
	s.recheckUsersOf(d)
	return nil
}

// change makes all of the changes, or none.
func (s *server) change(raw json.RawMessage) *responseError {
	d, params, fault := s.find(raw)
	if fault != nil {
		return fault
	}
	text := d.text
	for _, change := range params.ContentChanges {
		replaced := change.Range
		if change.Text == nil || replaced != nil && (replaced.Start == nil || replaced.End == nil) {
			return failure(invalidParams, "a change must have a text, and any range must have a start and an end")
		}
		start, end := 0, len(text)
		if replaced != nil {
			current := linesOf(text)
			start, end = current.offset(*replaced.Start), current.offset(*replaced.End)
		}
		if start > end {
			return failure(invalidParams, "the range of a change ends before it starts")
		}
		text = text[:start] + *change.Text + text[end:]
	}
	d.version = params.TextDocument.Version
	d.setText(text)
	s.recheckUsersOf(d)
	return nil
}

func (s *server) close(raw json.RawMessage) *responseError {
	d, _, fault := s.find(raw)
	if fault != nil {
		return fault
	}
	delete(s.documents, d.uri)
	s.publish(publishDiagnosticsParams{URI: d.uri, Diagnostics: []diagnostic{}})
	s.recheckUsersOf(d)
	return nil
}

// recheckUsersOf marks the documents that import or include one.
func (s *server) recheckUsersOf(changed *document) {
	for _, d := range s.documents {
		for source := range d.reached {
			d.isChecked = d.isChecked && !changed.isAt(source.Name)
		}
	}
}
