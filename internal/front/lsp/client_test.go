package lsp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

// conversation is all that a client sends. The server reads it to the end, so no test waits for anything.
type conversation struct {
	parts    []io.Reader // each comes in a read of its own, as when the user pauses
	requests int
}

const fullCapabilities = `{"capabilities": {"textDocument": {"hover": {"contentFormat": ["markdown"]},
	"signatureHelp": {"signatureInformation": {"parameterInformation": {"labelOffsetSupport": true}}}}}}`

func initialized(params string) *conversation {
	c := &conversation{}
	c.request("initialize", params)
	c.notify("initialized", "{}")
	return c
}

func frame(content string) string {
	return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(content), content)
}

func (c *conversation) write(text string) { c.parts = append(c.parts, strings.NewReader(text)) }

func (c *conversation) notify(method, params string) {
	c.write(frame(fmt.Sprintf(`{"jsonrpc": "2.0", "method": %q, "params": %s}`, method, params)))
}

// request gives the index of its response.
func (c *conversation) request(method, params string) int {
	c.write(frame(fmt.Sprintf(`{"jsonrpc": "2.0", "id": %d, "method": %q, "params": %s}`, c.requests, method, params)))
	c.requests++
	return c.requests - 1
}

func (c *conversation) open(uri, text string) {
	c.notify("textDocument/didOpen", fmt.Sprintf(`{"textDocument": {"uri": %q, "version": 1, "text": %s}}`, uri, encoded(text)))
}

func (c *conversation) change(uri, changes string) {
	c.notify("textDocument/didChange", fmt.Sprintf(`{"textDocument": {"uri": %q, "version": 2}, "contentChanges": %s}`, uri, changes))
}

func (c *conversation) close(uri string) {
	c.notify("textDocument/didClose", fmt.Sprintf(`{"textDocument": {"uri": %q}}`, uri))
}

func (c *conversation) ask(method, uri string, line, character uint) int {
	return c.request("textDocument/"+method, fmt.Sprintf(`{"textDocument": {"uri": %q}, "position": %s}`, uri, encoded(position{line, character})))
}

// transcript is all that the server has sent.
type transcript struct {
	responses   []message
	diagnostics []publishDiagnosticsParams
	log         []string
	ending      error
}

func (c *conversation) run(t *testing.T) (got transcript) {
	t.Helper()
	var out bytes.Buffer
	got.ending = Serve(io.MultiReader(c.parts...), &out, "test")
	for frames := (&frameReader{Reader: bufio.NewReader(&out)}); ; {
		content, err := frames.next()
		if errors.Is(err, io.EOF) {
			return got
		}
		switch m := decoded[message](t, content); m.Method {
		case "textDocument/publishDiagnostics":
			got.diagnostics = append(got.diagnostics, decoded[publishDiagnosticsParams](t, m.Params))
		case "window/logMessage":
			got.log = append(got.log, decoded[logMessageParams](t, m.Params).Message)
		default:
			if m.ID == nil || (m.Result == nil) == (m.Error == nil) {
				t.Fatalf("a response must have an id, and a result or an error: %s", content)
			}
			got.responses = append(got.responses, m)
		}
	}
}

// outcomes gives, for each response, its ID and then ok or the code of its error.
func (tr transcript) outcomes() string {
	var list []string
	for _, m := range tr.responses {
		outcome := "ok"
		if m.Error != nil {
			outcome = fmt.Sprint(m.Error.Code)
		}
		list = append(list, string(m.ID)+":"+outcome)
	}
	return strings.Join(list, " ")
}

func decoded[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatalf("%v in %q", err, data)
	}
	return value
}

func (r textRange) String() string {
	return fmt.Sprintf("%d:%d-%d:%d", r.Start.Line, r.Start.Character, r.End.Line, r.End.Character)
}
