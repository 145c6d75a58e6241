package lang

import (
	"slices"
	"strconv"
	"strings"
)

// Kind says what a Node is, and so what its Text and Kids hold.
type Kind uint8

// The kinds of Node.
const (
	Number        Kind = iota // Value; Text: as written
	Imaginary                 // Value times i; Text: as written
	Bool                      // Value is 0 or 1
	String                    // Text
	Name                      // Text
	Ellipsis                  // "..." as a subscript
	Array                     // Text: "(" if it stands in parentheses and not in brackets; Kids: the items
	Unary                     // Text: "-", "+" or "not"; Kids: the operand
	Binary                    // Text: the operator, with "^" for "**", "and" for "&&", "or" for "||", or "not in"; Kids: left, right
	Call                      // Kids: the function, then the arguments
	Method                    // Text: the name; Kids: the receiver, then the arguments
	Keyword                   // a named argument or a parameter with a default. Text: the name; Kids: the value
	Field                     // Text: the name; Kids: the table
	Index                     // Kids: what is indexed, then the subscripts
	Slice                     // Kids: start, stop, step; nil where left out
	Spread                    // an argument, an item or a parameter with "..." after it. Text: a parameter's name; Kids: what stands before
	Conditional               // Kids: the condition, the value if it holds, the value if not
	Lambda                    // a function without a name. Text: "fn"; Kids: as for a Function
	Comprehension             // one "for" in brackets; see parser.comprehension. Kids: what is looped over, a Lambda, the pattern
	Template                  // an f-string. Kids: Strings and Holes
	Hole                      // what stands in the braces of one. Kids: the value, a Template for its format
	Tuple                     // Kids: the targets or values of an assignment, parameters, or the parts of a pattern
	Assign                    // Text: "" for "=", "+" for "+=" and so on; Kids: a Tuple of targets, a Tuple of values
	Block                     // Kids: the statements
	If                        // Kids: a condition and a Block for each branch, then perhaps the Block of "else"
	While                     // Kids: the condition, a Block
	For                       // Text: the variable; Value: 1 if it is parallel, 2 if also unchecked; Kids: what is looped over, a Block, and a Tuple if there are several variables
	Function                  // Text: the name; Kids: a Tuple of Names, Keywords and perhaps a Spread, a Block
	Try                       // Text: the variable of the catch, or ""; Kids: the Block to try, the Block of the catch
	Return                    // Kids: the values
	Break
	Continue
	Broken // a statement with a fault, from ParseAll. Kids: a Name for each that it may define, and its Blocks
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

// IsTuple reports whether a node is items in parentheses, as in (2, 3).
func (n *Node) IsTuple() bool { return n.Kind == Array && n.Text == "(" }

// IsSeveral reports whether a node is a tuple whose parentheses make no difference in an assignment or a return.
func (n *Node) IsSeveral() bool {
	return n.IsTuple() && len(n.Kids) > 1 && !slices.ContainsFunc(n.Kids, IsSpread)
}

// IsSpread reports whether a node has "..." after it.
func IsSpread(n *Node) bool { return n != nil && n.Kind == Spread }

// IsSpliced reports whether a node is the second or a later "for" of a comprehension, whose items join those of the first.
func (n *Node) IsSpliced() bool { return n.Kind == Comprehension && n.Value != 0 }

// Pattern gives what each item of a For or a Comprehension is assigned to: a Name, or a Tuple of patterns.
func (n *Node) Pattern() *Node {
	if len(n.Kids) > 2 {
		return n.Kids[2]
	}
	return &Node{Kind: Name, Offset: n.Offset, Text: n.Text}
}

// LoopVariables lists the names in the pattern of a For. Any other node has none.
func (n *Node) LoopVariables() (names []string) {
	if n.Kind != For {
		return nil
	}
	for _, name := range namesIn(n.Pattern()) {
		names = append(names, name.Text)
	}
	return names
}

func namesIn(pattern *Node) (names []*Node) {
	if pattern.Kind == Name {
		return []*Node{pattern}
	}
	for _, part := range pattern.Kids {
		names = append(names, namesIn(part)...)
	}
	return names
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
	if n == nil || n.Kind <= Ellipsis {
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
		return [...]string{"", "parallel ", "unchecked parallel "}[int(n.Value)] + strings.TrimSpace("for "+n.Text)
	case Try:
		return strings.TrimSpace("try " + n.Text)
	case Array:
		if n.IsTuple() {
			return "tuple"
		}
	case Function:
		return "fn " + n.Text
	}
	return [...]string{
		Array: "array", Call: "call", Index: "index", Slice: "slice", Tuple: ",", Block: "block",
		Ellipsis: "...", Spread: "spread", Conditional: "if-else", Lambda: "fn", Comprehension: "each", Template: "f-string", Hole: "{}",
		If: "if", While: "while", Return: "return", Break: "break", Continue: "continue", Broken: "broken",
	}[n.Kind]
}
