package lsp

import (
	"encoding/json"
	"errors"
)

// This file has the protocol's types, with only the fields that the server uses. A pointer tells whether a field was sent.

// capabilities says what the server does. A change of kind 2 may give a range, and need not.
const capabilities = `{
	"positionEncoding": "utf-16",
	"textDocumentSync": {"openClose": true, "change": 2, "save": true},
	"completionProvider": {"triggerCharacters": ["."]},
	"hoverProvider": true,
	"signatureHelpProvider": {"triggerCharacters": ["(", ","], "retriggerCharacters": ["=", ")"]},
	"definitionProvider": true,
	"documentFormattingProvider": true
}`

// errorSeverity is that of a diagnostic, and of a line for the log.
const errorSeverity = 1

type initializeParams struct {
	Capabilities struct {
		TextDocument struct {
			Hover struct {
				ContentFormat []string `json:"contentFormat"`
			} `json:"hover"`
			SignatureHelp struct {
				SignatureInformation struct {
					ParameterInformation struct {
						LabelOffsetSupport bool `json:"labelOffsetSupport"`
					} `json:"parameterInformation"`
				} `json:"signatureInformation"`
			} `json:"signatureHelp"`
		} `json:"textDocument"`
	} `json:"capabilities"`
}

type initializeResult struct {
	Capabilities json.RawMessage `json:"capabilities"`
	ServerInfo   serverInfo      `json:"serverInfo"`
}

type serverInfo struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type logMessageParams struct {
	Type    int    `json:"type"`
	Message string `json:"message"`
}

// documentParams are those of any message about a document.
type documentParams struct {
	TextDocument struct {
		URI     string  `json:"uri"`
		Version *int    `json:"version"`
		Text    *string `json:"text"`
	} `json:"textDocument"`
	Position       *position `json:"position"`
	ContentChanges []struct {
		Range *struct {
			Start *position `json:"start"`
			End   *position `json:"end"`
		} `json:"range"`
		Text *string `json:"text"`
	} `json:"contentChanges"`
}

// position counts from 0, and its Character in UTF-16 code units.
type position struct {
	Line      uint `json:"line"`
	Character uint `json:"character"`
}

// UnmarshalJSON refuses a position that lacks a part, which would otherwise count as 0.
func (p *position) UnmarshalJSON(data []byte) error {
	var parts struct{ Line, Character *uint }
	if err := json.Unmarshal(data, &parts); err != nil || parts.Line == nil || parts.Character == nil {
		return errors.New("a position must have a line and a character, which are whole numbers from 0")
	}
	*p = position{*parts.Line, *parts.Character}
	return nil
}

type textRange struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type location struct {
	URI   string    `json:"uri"`
	Range textRange `json:"range"`
}

type textEdit struct {
	Range   textRange `json:"range"`
	NewText string    `json:"newText"`
}

type publishDiagnosticsParams struct {
	URI         string       `json:"uri"`
	Version     *int         `json:"version,omitempty"`
	Diagnostics []diagnostic `json:"diagnostics"`
}

type diagnostic struct {
	Range    textRange            `json:"range"`
	Severity int                  `json:"severity"`
	Source   string               `json:"source"`
	Message  string               `json:"message"`
	Related  []relatedInformation `json:"relatedInformation,omitempty"`
}

type relatedInformation struct {
	Location location `json:"location"`
	Message  string   `json:"message"`
}

type completionList struct {
	IsIncomplete bool             `json:"isIncomplete"`
	Items        []completionItem `json:"items"`
}

type completionItem struct {
	Label         string   `json:"label"`
	Kind          int      `json:"kind"`
	Detail        string   `json:"detail,omitempty"`
	Documentation string   `json:"documentation,omitempty"` // as a string it is plain text
	SortText      string   `json:"sortText"`
	TextEdit      textEdit `json:"textEdit"`
}

type hover struct {
	Contents markupContent `json:"contents"`
	Range    textRange     `json:"range"`
}

type markupContent struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

type signatureHelp struct {
	Signatures      []signatureInformation `json:"signatures"`
	ActiveSignature int                    `json:"activeSignature"`
	ActiveParameter int                    `json:"activeParameter"`
}

type signatureInformation struct {
	Label         string                 `json:"label"`
	Documentation string                 `json:"documentation,omitempty"`
	Parameters    []parameterInformation `json:"parameters"`
}

type parameterInformation struct {
	Label json.RawMessage `json:"label"` // a part of the signature's, or where that starts and ends
}
