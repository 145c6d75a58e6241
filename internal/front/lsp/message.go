package lsp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// This file is JSON-RPC 2.0, as far as the protocol uses it.

// The codes of errors.
const (
	parseError           = -32700
	invalidRequest       = -32600
	methodNotFound       = -32601
	invalidParams        = -32602
	internalError        = -32603
	serverNotInitialized = -32002
	requestFailed        = -32803
)

// message is a request, a response, or with no ID a notification.
type message struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *responseError  `json:"error,omitempty"`
}

type responseError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *responseError) Error() string { return e.Message }

func failure(code int, format string, args ...any) *responseError {
	return &responseError{code, fmt.Sprintf(format, args...)}
}

// null is the result that says there is none, and the ID of a message whose own cannot be read.
func null() json.RawMessage { return json.RawMessage("null") }

func encoded[T any](value T) json.RawMessage {
	data, _ := json.Marshal(value) // every type of the protocol can be encoded
	return data
}

// parseMessage gives, even with a fault, the ID to answer to if there is one.
func parseMessage(content []byte) (m message, fault *responseError) {
	err := json.Unmarshal(content, &m)
	var syntax *json.SyntaxError
	switch {
	case errors.As(err, &syntax):
		return message{}, failure(parseError, "the message is not JSON: %v", err)
	case !bytes.HasPrefix(bytes.TrimSpace(content), []byte("{")):
		return message{}, failure(invalidRequest, "a message must be one object; the protocol has no batches")
	case m.ID != nil && bytes.IndexAny(m.ID, "{[tf") == 0:
		return message{}, failure(invalidRequest, "an id must be a number or a string")
	case err != nil:
		return m, failure(invalidRequest, "%s", typeFault(err))
	case m.Version != "2.0":
		return m, failure(invalidRequest, `jsonrpc must be "2.0"`)
	case m.Method == "" && m.Result == nil && m.Error == nil:
		return m, failure(invalidRequest, "the message has no method")
	}
	return m, nil
}

// parseParams reads those of a request or a notification.
func parseParams[P any](raw json.RawMessage) (params P, fault *responseError) {
	if !bytes.HasPrefix(raw, []byte("{")) {
		return params, failure(invalidParams, "params must be an object")
	}
	if err := json.Unmarshal(raw, &params); err != nil {
		return params, failure(invalidParams, "%s", typeFault(err))
	}
	return params, nil
}

// typeFault words an error of the decoder without the names of Go's types.
func typeFault(err error) string {
	if wrong := (*json.UnmarshalTypeError)(nil); errors.As(err, &wrong) {
		return fmt.Sprintf("%s cannot be this %.40s", wrong.Field, wrong.Value)
	}
	return err.Error()
}
