// Package format lays out a program in clrepl's one style.
//
// It keeps every token as it is written, every comment, and the author's line breaks. What it settles is the space
// between them: indentation (printer.go), spaces within a line (spacing.go), and empty lines and the column of comments (page.go).
package format

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/lang"
)

// Source gives the text of a program in the standard style. If the program does not parse, the error is a *lang.Error.
func Source(source *lang.Source) (string, error) {
	statements, tokens, err := lang.ParseWithTokens(source)
	if err != nil {
		return "", err
	}
	text, fits := layOut(source.Text, tokens)
	switch {
	case !fits:
		return "", fmt.Errorf("%s: once formatted it would be larger than the limit of %d MiB", source.Name, lang.MaxSourceSize>>20)
	case text != source.Text && !means(text, statements):
		return "", fmt.Errorf("%s: formatting would change what it means, which is a fault in clrepl; please report it", source.Name)
	}
	return text, nil
}

// means reports whether a text parses to the statements. It keeps a fault in this package from damaging a user's file.
func means(text string, statements []lang.Statement) bool {
	parsed, err := lang.Parse(&lang.Source{Text: text})
	return err == nil && slices.EqualFunc(parsed, statements, func(a, b lang.Statement) bool {
		return a.Shows == b.Shows && sameTree(a.Node, b.Node)
	})
}

// sameTree compares all but the positions.
func sameTree(a, b *lang.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Kind == b.Kind && a.Text == b.Text && a.Value == b.Value && slices.EqualFunc(a.Kids, b.Kids, sameTree)
}
