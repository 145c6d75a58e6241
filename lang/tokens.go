package lang

// Token is a name, a number, a symbol or a whole string. An f-string is one Token, with all that its braces hold.
type Token struct {
	Offset int
	Text   string // as written, so a string has its quotes
	kind   tokenKind
}

// End gives the offset of the first byte after the token.
func (t Token) End() int { return t.Offset + len(t.Text) }

// IsNumber reports whether the token is a number, real or imaginary.
func (t Token) IsNumber() bool { return t.kind == numberToken }

// EndsOperand reports whether a binary operator could follow the token. A brace does not say, as it may end a statement.
func (t Token) EndsOperand() bool { return token{kind: t.kind, text: t.Text}.endsOperand() }

// ParseWithTokens is Parse, and also gives the tokens in order. Between them lie only space, line ends and comments.
// They come from the parser, since only it knows where an f-string ends.
func ParseWithTokens(source *Source) ([]Statement, []Token, error) {
	const bytesPerToken = 3 // of dense code; room for that many saves copying the list as it grows
	tokens := make([]Token, 0, min(len(source.Text), MaxSourceSize)/bytesPerToken)
	statements, err := parseRecording(source, &tokens)
	if err != nil {
		return nil, nil, err
	}
	return statements, tokens, nil
}

// record notes the token that the lexer is leaving. That replaces any noted from its place on:
// the parser has then looked ahead and come back, or has reached the end of an f-string.
func (l *lexer) record() {
	if l.token.kind == endToken || l.token.kind == newlineToken {
		return
	}
	tokens, start := *l.passed, l.token.offset
	for len(tokens) > 0 && tokens[len(tokens)-1].Offset >= start {
		tokens = tokens[:len(tokens)-1]
	}
	*l.passed = append(tokens, Token{Offset: start, Text: l.source.Text[start:l.offset], kind: l.token.kind})
}
