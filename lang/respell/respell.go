// Package respell rewrites a line that has failed because it follows the habits of Python, MATLAB, R or C.
// Its result is only ever shown as a hint, and never run. Such a line does not parse, so the work is done on its text:
// a table of habits, each a regular expression with its replacement, is applied to each level of the line's brackets.
package respell

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/clrepl/clrepl/lang"
)

const (
	longestRespelled = 240  // bytes in a line; of a longer one, only what is near the fault is looked at
	mostPieces       = 1000 // that one line may fold into or look at, which ends a habit that would feed itself
	mostReasons      = 3
	lookBack         = 1 << 16 // bytes before the line in which to look for the script's own names
	firstString      = 0xE000  // these two start ranges that Unicode keeps for private use
	firstInside      = 0xF0000
	commentMark      = "\x01" // what folding puts for the % that starts a comment, before its text
	addedMark        = "\x03" // before parentheses that the user did not write
	bodyMark         = "\x02" // stands for the statements of a block that later lines have
)

// Names tells Line what the names in a line mean.
type Names struct {
	IsData    func(name string) bool // it is a variable that holds no function, so name(1) means an index
	IsBuiltin func(name string) bool // a call of it finds a function, whatever a variable holds
	IsMethod  func(name string) bool
	// Foreign lists the spellings of another language's name, which starts with "." if it follows one. The last that fits wins.
	Foreign func(name string) []Spelling
}

// Spelling is what to write for a call, or for a name alone.
type Spelling struct {
	// Parameters are the names in Code that stand for the arguments. One in quotes takes only a string,
	// by=k takes only an argument of that name, and "..." takes all.
	// There are none for a name that is not called.
	Parameters   []string
	Code, Remark string
}

// Advice is what to tell someone whose line has the habits of another language.
type Advice struct {
	Reason   string   // "" if the line has no habit, or only foreign names
	Line     string   // as it is written here, with "..." for a body that is still to come; "" if that is not known
	Replaced []string // the foreign names that Line does without
	IsFinal  bool     // the habit has no spelling here, so the reason is all that can be said
	Misleads bool     // the line has a habit that parses as something else, as x <- 1 does
}

// String ends with the line, so that it is easy to copy.
func (a Advice) String() string {
	switch {
	case a.Line == "":
		return a.Reason
	case a.Reason == "":
		return "here, write " + a.Line
	}
	return a.Reason + "; write " + a.Line
}

type respeller struct {
	Names
	habits   []habit
	patterns []*regexp.Regexp
	earlier  string   // the source up to the end of the line
	pieces   []string // what has been folded
	looks    int      // calls of respell
	reasons  []string
	replaced []string
	remark   string // for the end of the line
	misleads bool
	final    string // the reason of a habit that has no spelling here
	fromOne  bool   // the line comes from a language whose indices start at 1
}

// Line looks for habits in the line of a fault.
func Line(at lang.Position, names Names) Advice {
	before, after := at.SplitLine()
	end := at.Offset + len(after)
	isWhole := len(before)+len(after) <= longestRespelled
	if !isWhole {
		before, after = before[max(len(before)-longestRespelled/8, 0):], after[:min(len(after), longestRespelled/8)]
	}
	line := strings.TrimSpace(before + after)
	if strings.ContainsFunc(line, func(r rune) bool { return unicode.In(r, unicode.Co, unicode.Cc) && r != '\t' }) {
		return Advice{}
	}
	r := &respeller{Names: names, earlier: at.Source.Text[max(end-lookBack, 0):end]}
	r.habits = r.table()
	for _, h := range r.habits {
		r.patterns = append(r.patterns, pattern(h.find))
	}
	line = strings.TrimSpace(r.respell(line, inStatements))
	if r.final != "" {
		return Advice{Reason: r.final, IsFinal: true}
	}
	advice := Advice{Reason: strings.Join(r.reasons[:min(len(r.reasons), mostReasons)], "; "), Replaced: r.replaced, Misleads: r.misleads}
	if len(r.reasons)+len(r.replaced) > 0 && isWhole && !r.isSpent() && canBeALine(strings.ReplaceAll(line, bodyMark, "")) {
		advice.Line = strings.ReplaceAll(line, bodyMark, "...") + r.remark
	}
	return advice
}

// respell gives some text of the line as it is written here.
func (r *respeller) respell(text string, where place) string {
	r.looks++
	if r.isSpent() {
		return ""
	}
	text = r.fold(text)
	for i, h := range r.habits {
		if h.where&where != 0 && !r.isSpent() {
			text = r.fold(r.apply(h, r.patterns[i], text))
		}
	}
	var whole strings.Builder
	for i, c := range text {
		switch {
		case c >= firstInside && unicode.Is(unicode.Co, c):
			whole.WriteString(r.respell(r.pieces[c-firstInside], placeAfter(text[:i])))
		case unicode.Is(unicode.Co, c):
			whole.WriteString(r.pieces[c-firstString])
		default:
			whole.WriteRune(c)
		}
	}
	return whole.String()
}

func (r *respeller) isSpent() bool { return r.looks+len(r.pieces) > mostPieces }

func (r *respeller) apply(h habit, find *regexp.Regexp, text string) string {
	var result []byte
	done := 0
	for _, match := range find.FindAllStringSubmatchIndex(text, -1) {
		found := text[match[0]:match[1]]
		written := string(find.ExpandString(nil, h.write, text, match))
		if h.build != nil {
			var parts []string
			for bounds := range slices.Chunk(match, 2) {
				parts = append(parts, text[max(bounds[0], 0):max(bounds[1], 0)])
			}
			written = h.build(parts)
		} else if h.write == "" && r.final == "" {
			r.final = h.reason
		}
		if written != found && h.reason != "" && !slices.Contains(r.reasons, h.reason) {
			r.reasons = append(r.reasons, h.reason)
		}
		r.fromOne = r.fromOne || (h.fromOne && written != found)
		r.misleads = r.misleads || (h.misleads && written != found)
		result, done = append(append(result, text[done:match[0]]...), written...), match[1]
	}
	return string(result) + text[done:]
}

// ifAfter chooses a spelling that is right only if the line has shown a certain habit.
func (r *respeller) ifAfter(reason, written, found string) string {
	if slices.ContainsFunc(r.reasons, func(given string) bool { return strings.HasPrefix(given, reason) }) {
		return written
	}
	return found
}

// canBeALine reports whether a line parses, if it may also open or close a block, or stand in a function or a loop.
func canBeALine(line string) bool {
	switch rest := strings.TrimLeft(line, "} "); {
	case strings.HasPrefix(rest, "catch"):
		line = "try {} " + rest
	case rest != line || strings.HasPrefix(rest, "else"):
		line = "if true {} " + rest
	}
	_, err := lang.Parse(&lang.Source{Text: line})
	var fault *lang.Error
	if !errors.As(err, &fault) || (fault.Incomplete && strings.TrimRight(line, "{([,") != line) {
		return true
	}
	_, err = lang.Parse(&lang.Source{Text: "fn f() { while true { " + line + "\n} }"})
	return err == nil
}
