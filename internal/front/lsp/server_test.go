package lsp

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"
)

func TestLifeCycle(t *testing.T) {
	c := &conversation{}
	c.open("untitled:early", "oops")
	c.request("shutdown", "null")
	c.request("initialize", "[]")
	c.request("initialize", `{"capabilities": {}}`)
	c.request("initialize", "{}")
	c.ask("hover", "untitled:early", 0, 0)
	c.notify("$/cancelRequest", `{"id": 4}`)
	c.notify("no/such", "{}")
	c.request("$/nosuch", "{}")
	c.request("shutdown", "null")
	c.open("untitled:late", "oops")
	c.request("shutdown", "null")
	c.notify("exit", "null")
	c.request("shutdown", "null")
	got := c.run(t)
	if want := "0:-32002 1:-32602 2:ok 3:-32600 4:-32602 5:-32601 6:ok 7:-32600"; got.outcomes() != want {
		t.Errorf("got %s, want %s", got.outcomes(), want)
	}
	if got.ending != nil || got.diagnostics != nil || got.log != nil {
		t.Errorf("it ended with %v, after the notifications %v and %q", got.ending, got.diagnostics, got.log)
	}
}

func TestEndingWithoutShutdownIsAnError(t *testing.T) {
	for _, c := range []*conversation{{}, initialized("{}")} {
		c.notify("exit", "null")
		if c.run(t).ending == nil {
			t.Error("exit gave no error")
		}
	}
	if initialized("{}").run(t).ending == nil {
		t.Error("the end of the input gave no error")
	}
}

func TestAClosedOutputEndsTheServer(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	if err := Serve(io.MultiReader(initialized("{}").parts...), writer, "test"); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestItGoesOnAfterAMalformedMessage(t *testing.T) {
	const valid = `{"jsonrpc": "2.0", "id": "x", "method": "nosuch"}`
	hover := func(params string) string {
		return frame(`{"jsonrpc": "2.0", "id": "x", "method": "textDocument/hover"` + params + "}")
	}
	at := func(position string) string {
		return hover(`, "params": {"textDocument": {"uri": "untitled:1"}, "position": ` + position + "}")
	}
	for _, test := range []struct{ sent, want string }{
		{frame(""), "null:-32700"},
		{frame(`{"id": 1,`), "null:-32700"},
		{frame("\xff\x00"), "null:-32700"},
		{frame(strings.Repeat("[", 1e6)), "null:-32700"},
		{frame("[" + valid + "]"), "null:-32600"},
		{frame("null"), "null:-32600"},
		{frame("{}"), "null:-32600"},
		{frame(`{"jsonrpc": "2.0", "id": {}, "method": "shutdown"}`), "null:-32600"},
		{frame(`{"jsonrpc": "2.0", "method": 5, "id": "x"}`), `"x":-32600`},
		{frame(`{"jsonrpc": "1.0", "id": "x", "method": "shutdown"}`), `"x":-32600`},
		{frame(`{"jsonrpc": "2.0", "id": "x"}`), `"x":-32600`},
		{frame(`{"jsonrpc": "2.0", "id": "x", "result": null}`), ""},
		{hover(""), `"x":-32602`},
		{hover(`, "params": {"textDocument": 1}`), `"x":-32602`},
		{hover(`, "params": {"textDocument": {"uri": "untitled:2"}, "position": {"line": 0, "character": 0}}`), `"x":-32602`},
		{at(`{"line": 0}`), `"x":-32602`},
		{at("null"), `"x":-32602`},
		{at(`{"line": -1, "character": 0}`), `"x":-32602`},
		{at(`{"line": 0, "character": 1e99}`), `"x":-32602`},
		{at(`{"line": 2147483647, "character": 2147483647}`), `"x":ok`},
		{"Content-Length: many\r\n\r\n" + valid, "null:-32700"},
		{"Content-Length: -1\r\n\r\n" + valid, "null:-32700"},
		{"Content-Length: 99999999999\r\n\r\n" + valid, "null:-32700"},
		{"Content-Length: 9\r\n\r\n" + valid, "null:-32700"},
		{"Content-Type: text\r\n\r\n" + valid, "null:-32700"},
		{"hello\nthere\n\n", "null:-32700"},
		{strings.Repeat("x", 1e6) + "\r\n", "null:-32700"},
		{"content-type: application/vscode-jsonrpc; charset=utf8\r\n" + strings.ToLower(frame(valid)) + "\r\n", `"x":-32601`},
	} {
		c := initialized("{}")
		c.open("untitled:1", "")
		c.write(test.sent)
		c.request("shutdown", "null")
		if got, want := c.run(t).outcomes(), strings.Join(strings.Fields("0:ok "+test.want+" 1:ok"), " "); got != want {
			t.Errorf("%.100q: got %s, want %s", test.sent, got, want)
		}
	}
}

func TestTruncatedInput(t *testing.T) {
	whole := frame(`{"jsonrpc": "2.0", "id": 1, "method": "shutdown"}`)
	for end := 1; end < len(whole); end++ {
		c := initialized("{}")
		c.write(whole[:end])
		if got := c.run(t); got.outcomes() != "0:ok null:-32700" || got.ending == nil {
			t.Errorf("%q: got %s, and %v", whole[:end], got.outcomes(), got.ending)
		}
	}
}

func TestALengthAloneTakesNoMemory(t *testing.T) {
	c := &conversation{}
	c.write("Content-Length: 100000000\r\n\r\n{}")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	c.run(t)
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; taken > 10e6 {
		t.Errorf("it took %d bytes", taken)
	}
}

func TestAMalformedNotificationIsLoggedAndChangesNothing(t *testing.T) {
	c := initialized("{}")
	c.open("untitled:1", "tanh")
	c.notify("textDocument/didOpen", `{"textDocument": {"uri": "untitled:1"}}`)
	c.change("untitled:2", `[{"text": ""}]`)
	c.change("untitled:1", "5")
	c.change("untitled:1", `[{"text": ""}, {}]`)
	c.change("untitled:1", `[{"text": "", "range": {"start": {"line": 0, "character": 2}, "end": {"line": 0, "character": 1}}}]`)
	c.change("untitled:1", `[{"text": "", "range": {}}]`)
	c.close("untitled:2")
	asked := c.ask("hover", "untitled:1", 0, 0)
	got := c.run(t)
	if len(got.log) != 7 || !strings.Contains(string(got.responses[asked].Result), "tanh(") {
		t.Errorf("it logged %q, and answered %s", got.log, got.responses[asked].Result)
	}
}
