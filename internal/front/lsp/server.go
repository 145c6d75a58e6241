// Package lsp is a language server for .clv files, after version 3.17 of the Language Server Protocol.
// It opens no device and runs no code.
//
// It only translates. The findings are those of package lint, the layout is that of package format,
// and the other answers come from package assist, as the prompt's do.
package lsp

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/clrepl/clrepl/eval/lint"
	"github.com/clrepl/clrepl/internal/front/assist"
)

// phase is a part of the server's life.
type phase uint8

const (
	uninitialized phase = iota
	serving
	shutDown
)

// server answers messages one at a time, in the order that they come.
type server struct {
	out      io.Writer
	outFault error // the first in writing
	version  string
	phase    phase

	showsMarkdown, takesLabelOffsets bool // what the client can do

	documents map[string]*document // the open ones, by URI
	around    assist.Surroundings
	linter    *lint.Linter
}

// Serve talks to a client until it says to exit, or its input ends. That is an error unless it has asked to shut down first.
func Serve(in io.Reader, out io.Writer, version string) error {
	s := &server{out: out, version: version, documents: map[string]*document{}, linter: lint.New()}
	s.around = assist.Surroundings{Builtins: s.linter.Builtins(), Read: s.read}
	frames := &frameReader{Reader: bufio.NewReaderSize(in, 64<<10)}
	for s.outFault == nil {
		// Changes that are already waiting are all made before their outcome is checked.
		if frames.Buffered() == 0 {
			s.publishDiagnostics()
		}
		content, err := frames.next()
		var fault *responseError
		switch {
		case errors.As(err, &fault):
			s.respond(nil, nil, fault)
		case errors.Is(err, io.EOF):
			return s.exit("the input ended")
		case err != nil:
			return err
		case s.receive(content):
			return s.exit("the client said to exit")
		}
	}
	return s.outFault
}

func (s *server) exit(reason string) error {
	s.publishDiagnostics()
	if s.phase != shutDown {
		return errors.New(reason + " before a request to shut down")
	}
	return nil
}

// receive deals with a message, and reports whether it says to exit.
func (s *server) receive(content []byte) (exits bool) {
	m, fault := parseMessage(content)
	if m.Method != "textDocument/didChange" {
		s.publishDiagnostics()
	}
	switch {
	case fault != nil:
		s.respond(m.ID, nil, fault)
	case m.Method == "": // a response, though the server asks nothing
	case m.ID != nil:
		var result json.RawMessage
		fault = guarded(func() (fault *responseError) {
			result, fault = s.answer(m)
			return fault
		})
		s.respond(m.ID, result, fault)
	case m.Method == "exit":
		return true
	case s.phase == serving:
		s.log(m.Method, guarded(func() *responseError { return s.notice(m) }))
	}
	return false
}

// guarded turns a bug into an error, so that the editor keeps its server.
func guarded(work func() *responseError) (fault *responseError) {
	defer func() {
		if cause := recover(); cause != nil {
			fault = failure(internalError, "a fault in clrepl itself: %v", cause)
		}
	}()
	return work()
}

func (s *server) answer(m message) (json.RawMessage, *responseError) {
	switch {
	case s.phase == uninitialized && m.Method == "initialize":
		return s.initialize(m.Params)
	case s.phase == uninitialized:
		return nil, failure(serverNotInitialized, "the first request must be initialize")
	case s.phase == shutDown:
		return nil, failure(invalidRequest, "the server has shut down")
	}
	switch m.Method {
	case "initialize":
		return nil, failure(invalidRequest, "the server is initialized already")
	case "shutdown":
		s.phase = shutDown
		return null(), nil
	case "textDocument/completion":
		return s.atCursor(m.Params, s.complete)
	case "textDocument/hover":
		return s.atCursor(m.Params, s.hover)
	case "textDocument/signatureHelp":
		return s.atCursor(m.Params, s.signatureHelp)
	case "textDocument/definition":
		return s.atCursor(m.Params, s.definition)
	case "textDocument/formatting":
		return s.format(m.Params)
	}
	return nil, failure(methodNotFound, "there is no method %.80q", m.Method)
}

// notice ignores a notification that it does not know, as the protocol allows.
func (s *server) notice(m message) *responseError {
	switch m.Method {
	case "textDocument/didOpen":
		return s.open(m.Params)
	case "textDocument/didChange":
		return s.change(m.Params)
	case "textDocument/didClose":
		return s.close(m.Params)
	case "textDocument/didSave", "workspace/didChangeWatchedFiles":
		for _, d := range s.documents { // any of them may import a file that is new, or gone
			d.isChecked = false
		}
	}
	return nil
}

func (s *server) initialize(raw json.RawMessage) (json.RawMessage, *responseError) {
	params, fault := parseParams[initializeParams](raw)
	if fault != nil {
		return nil, fault
	}
	client := params.Capabilities.TextDocument
	s.showsMarkdown = slices.Contains(client.Hover.ContentFormat, "markdown")
	s.takesLabelOffsets = client.SignatureHelp.SignatureInformation.ParameterInformation.LabelOffsetSupport
	s.phase = serving
	return encoded(initializeResult{json.RawMessage(capabilities), serverInfo{"clrepl", s.version}}), nil
}

func (s *server) respond(id, result json.RawMessage, fault *responseError) {
	if id == nil {
		id = null()
	}
	s.send(message{ID: id, Result: result, Error: fault})
}

// log tells of a fault that has no request to go with, if there is one.
func (s *server) log(doing string, fault *responseError) {
	if fault != nil {
		s.send(message{Method: "window/logMessage", Params: encoded(logMessageParams{errorSeverity, doing + ": " + fault.Message})})
	}
}

func (s *server) send(m message) {
	m.Version = "2.0"
	if s.outFault == nil {
		s.outFault = writeFrame(s.out, encoded(m))
	}
}
