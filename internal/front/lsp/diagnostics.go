package lsp

import (
	"fmt"
	"path/filepath"

	"github.com/clrepl/clrepl/lang"
)

// maxFindings is how many are sent for one document. Nobody reads more, and editors grow slow with them.
const maxFindings = 500

// publishDiagnostics checks the documents that have changed, or whose imports have.
func (s *server) publishDiagnostics() {
	for _, d := range s.inOrder() {
		if d.isChecked {
			continue
		}
		d.isChecked = true
		s.log("checking "+d.uri, guarded(func() *responseError {
			s.publish(publishDiagnosticsParams{URI: d.uri, Version: d.version, Diagnostics: s.check(d)})
			return nil
		}))
	}
}

func (s *server) publish(params publishDiagnosticsParams) {
	s.send(message{Method: "textDocument/publishDiagnostics", Params: encoded(params)})
}

// check puts the findings in other files at the path that leads to them. Each such path gets one diagnostic,
// with links to all of its findings.
func (s *server) check(d *document) []diagnostic {
	var open []*lang.Source
	for _, other := range s.inOrder() {
		open = append(open, other.source)
	}
	var findings []*lang.Error
	findings, d.reached = s.linter.CheckEdited(d.source, open)
	diagnostics, atPath := []diagnostic{}, map[int]int{}
	others := map[*lang.Source]*document{}
	for _, finding := range findings[:min(len(findings), maxFindings)] {
		source := finding.Position.Source
		if source == d.source {
			diagnostics = append(diagnostics, newDiagnostic(d.tokenAt(finding.Position.Offset), finding.Message))
			continue
		}
		path := d.reached[source]
		if _, isKnown := atPath[path]; !isKnown {
			atPath[path] = len(diagnostics)
			diagnostics = append(diagnostics, newDiagnostic(d.tokenAt(path), d.withPlace(finding)))
		}
		if others[source] == nil {
			others[source] = s.view(source)
		}
		summary, other := &diagnostics[atPath[path]], others[source]
		summary.Related = append(summary.Related, relatedInformation{location{other.uri, other.tokenAt(finding.Position.Offset)}, finding.Message})
	}
	for _, i := range atPath {
		if more := len(diagnostics[i].Related) - 1; more > 0 {
			diagnostics[i].Message += fmt.Sprintf(" (and %d more)", more)
		}
	}
	return diagnostics
}

func newDiagnostic(place textRange, message string) diagnostic {
	return diagnostic{Range: place, Severity: errorSeverity, Source: "clrepl", Message: message}
}

func (d *document) tokenAt(offset int) textRange {
	token := d.outline().TokenAt(offset)
	return d.between(token.Start, token.End)
}

// withPlace words a finding in another file, whose path it gives from the document's folder.
func (d *document) withPlace(finding *lang.Error) string {
	source := finding.Position.Source
	if relative, err := filepath.Rel(d.source.Folder, source.Name); err == nil {
		source = &lang.Source{Name: relative, Text: source.Text}
	}
	return fmt.Sprintf("%s: %s", lang.Position{Source: source, Offset: finding.Position.Offset}, finding.Message)
}
