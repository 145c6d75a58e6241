package lang

import (
	"strconv"
	"strings"
)

// Kind says what a Node is, and so what its Text and Kids hold.
type Kind uint8

// The kinds of Node.
const (
	Number    Kind = iota // Value; Text: as written
	Imaginary             // Value times i; Text: as written
	Bool                  // Value is 0 or 1
	String                // Text
	Name                  // Text
	Array                 // Kids: the elements
	Unary                 // Text: "-", "+" or "not"; Kids: the operand
	Binary                // Text: the operator, with "^" for "**", "and" for "&&", "or" for "||"; Kids: left, right
	Call                  // Kids: the function, then the arguments
	Method                // Text: the name; Kids: the receiver, then the arguments
	Keyword               // a named argument or a parameter with a default. Text: the name; Kids: the value
	Field                 // Text: the name; Kids: the table
	Index                 // Kids: what is indexed, then the subscripts
	Slice                 // Kids: start, stop, step; nil where left out
	Tuple                 // Kids: the targets or values of an assignment, or parameters
	Assign                // Text: "" for "=", "+" for "+=" and so on; Kids: a Tuple of targets, a Tuple of values
	Block                 // Kids: the statements
	If                    // Kids: a condition and a Block for each branch, then perhaps the Block of "else"
	While                 // Kids: the condition, a Block
	For                   // Text: the variable; Value: 1 if it is parallel, 2 if also unchecked; Kids: what is looped over, a Block
	Function              // Text: the name; Kids: a Tuple of Names and Keywords, a Block
	Return                // Kids: the values
	Break
	Continue
)

// Node is an expression or a statement.
type Node struct {
	Kind   Kind
	height int32
	Offset int // of the token that an error should point at
	Text   string
	Value  float64
	Kids   []*Node
}

// Statement is a statement at the top level of a Source.
type Statement struct {
	Node *Node
	// Shows is set for an expression that ends its line with no ";" after it.
	Shows bool
	// Text is the statement as written, from the end of the one before to the end of its own line
	// or to the next statement. So it has its comments, and all the Texts add up to the Source.
	Text string
}

// String prints the tree on one line, each branch in parentheses: (+ 1 (* 2 x)).
func (n *Node) String() string {
	var text strings.Builder
	n.print(&text)
	return text.String()
}

func (n *Node) print(text *strings.Builder) {
	if n == nil || n.Kind <= Name {
		text.WriteString(n.Label())
		return
	}
	text.WriteString("(" + n.Label())
	for _, kid := range n.Kids {
		text.WriteByte(' ')
		kid.print(text)
	}
	text.WriteByte(')')
}

// Label describes the node without its Kids, for printing a tree. A part left out is "_".
func (n *Node) Label() string {
	if n == nil {
		return "_"
	}
	switch n.Kind {
	case Number:
		return strconv.FormatFloat(n.Value, 'g', -1, 64)
	case Imaginary:
		return strconv.FormatFloat(n.Value, 'g', -1, 64) + "i"
	case Bool:
		return strconv.FormatBool(n.Value != 0)
	case String:
		return strconv.Quote(n.Text)
	case Name, Unary, Binary:
		return n.Text
	case Keyword, Assign:
		return n.Text + "="
	case Method:
		return "." + n.Text + "()"
	case Field:
		return "." + n.Text
	case For:
		return [...]string{"", "parallel ", "unchecked parallel "}[int(n.Value)] + "for " + n.Text
	case Function:
		return "fn " + n.Text
	}
	return [...]string{
		Array: "array", Call: "call", Index: "index", Slice: "slice", Tuple: ",", Block: "block",
		If: "if", While: "while", Return: "return", Break: "break", Continue: "continue",
	}[n.Kind]
}
