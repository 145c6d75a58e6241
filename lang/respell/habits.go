package respell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/lang"
)

// This file has the habits that are errors here, each with the spelling that works.

// A habit with a reason must find only text that cannot be right here. One without only tidies a line that has another.
// One with neither write nor build has no spelling, and its reason is all that is said.
type habit struct {
	where    place
	find     string // see pattern
	write    string
	build    func(found []string) string // in place of write; it gives found[0] to leave the text alone
	reason   string
	fromOne  bool // see respeller
	misleads bool // see Advice
}

const (
	usesFn       = "a function starts with fn"
	usesBraces   = "a block stands in braces"
	usesEquals   = "assignment is ="
	usesRange    = "a run of numbers is range(start, stop), which leaves out the stop"
	dictIsATable = `a dict is a table, whose keys are strings: t = table(a=1), and then t["any text"] = 2`
	usesIndex    = "indices go in [ ] and start at 0"
)

// table lists the habits in the order in which they are applied.
func (r *respeller) table() []habit {
	return slices.Concat(withoutSpelling(), r.signs(), r.functions(), r.blocks(), r.commands(), r.operators(), r.brackets(), r.names())
}

func withoutSpelling() (habits []habit) {
	const libraries = `(?:numpy|scipy|pandas|matplotlib|pylab|seaborn|math|cmath|random|statistics|time|datetime|csv|json|glob|os|sys|torch|jax|cupy|numba)\b`
	for _, row := range [][2]string{
		{`(?:import|from)\s+` + libraries, "arrays, maths, tables and plots are built in, so leave this line out; a call has no module before it, as in sin(x)"},
		{`(?:import|from)\s+NAME`, `there are no packages, and help() lists what is built in; a script of your own is lib = import("lib.clv")`},
		{`[!%]?(?:pip3?|conda|pkg)\s+NAME`, "there are no packages to install; help() lists what is built in"},
		{`class(?:def)?\s+NAME`, "there are no classes; a table holds named values and functions, as in p = table(x=1, y=2)"},
		{`with\s+VALUE`, `there is no with; load("data.csv") and save("data.csv", x) open and close a file themselves`},
		{`(?:global|nonlocal|persistent)\s+NAME`, "a function reads outer variables as they are, and cannot write them; return the new value, as in n = f(n)"},
		{`yield\s`, "there are no generators; return all the values, as in [2 * i for i in range(3)]"},
		{`finally\s*[:{]`, "there is no finally; put its statements after try { ... } catch why { ... }"},
		{`(?:switch|match|case)\s+(?:VALUE|\{)`, "there is no switch or match; use if x == 1 { ... } else if x == 2 { ... } else { ... }"},
		{`do\s*\{`, "there is no do; use while true { ... } with break"},
		{`@NAME[\w.]*PARENS?\s*$`, "there are no decorators, and loops are compiled without one; leave this line out"},
		{`hold\s+(?:on|off|all)\b`, "there is no hold; + lays one picture over another, as in plot(x, y) + scatter(x, y)"},
		{`(?:grid|box|axis|legend|shading|colormap|figure|warning|more)\s+\w+\s*(?:;|$)`, "this command is not needed, so leave it out; a picture's options go in its call, as in plot(x, y, xlim=[0, 1])"},
		{`(?:clear|clearvars|close|clc)\s+[\w-]`, "a script starts with no variables or figures, so leave this out; at the prompt, :clear forgets variables"},
		{`syms\s+NAME`, "there is no symbolic maths; grad(f) is the derivative of a function"},
		{`del\s+NAME(?:BRACKETS|\.)`, "there is no del; keep the rest, as in x = concat(x[:i], x[i+1:])"},
		{`(?:NAME\s*,\s*)*\*NAME\s*[,=]`, "an assignment has no starred target; slice instead, as in first, rest = x[0], x[1:]"},
		{`(?:names|colnames|rownames|dim|levels)PARENS\s*<-`, "a call cannot be assigned to; table(a=x, b=y) names columns, and reshape(x, 2, 3) gives a shape"},
		{`NAME\s*=\s*\{[^}]*$`, dictIsATable},
		{`/\*`, "a comment starts with #, and ends with its line"},
	} {
		habits = append(habits, habit{where: inStatements, find: "START" + row[0], reason: row[1]})
	}
	return append(habits,
		habit{where: inParentheses, find: `(?:^|,)\s*\*\*NAME`, reason: "there is no **; name each option, as in fn f(x, scale=1), or pass a table of them"},
		habit{where: inParentheses, find: `^\s*NAME\s*~\s*[LETTERS.]`, reason: "there are no formulas; polyfit(x, y, 1) fits a line, lstsq(a, y) a linear model, and mean(y, by=x) groups"},
		habit{where: anywhere, find: `VALUE\s*:=`, reason: "an assignment is a statement of its own, with =, as in n = len(x)"},
	)
}

// signs are the habits that one or two characters show.
func (r *respeller) signs() []habit {
	return []habit{
		{where: inStatements, find: commentMark + `(STRING)`, reason: "a comment starts with #", build: r.comment},
		{where: inStatements, find: `^(?:>>>?|>)\s+(\S)`, write: "$1", reason: "the prompt is not part of the code"},
		{where: anywhere, find: `[“”]`, write: `"`, reason: "quotes must be straight"},
		{where: anywhere, find: `[‘’]([^‘’]*)[‘’]`, write: `"$1"`, reason: "quotes must be straight"},
		{where: inStatements, find: `(?:\\|[-+*/,\s]\.\.\.)\s*$`, reason: "a statement carries on by itself after an operator, and inside ( ) or [ ]; leave out the mark at the end of the line"},
		{where: inStatements, find: `^STRING+$`, reason: `a long string stands between """ and """`, build: r.tripleQuotes},
		{where: anywhere, find: `(STRING)(STRING)`, reason: `a quote inside a string is \'`, build: r.doubledQuote},
		{where: anywhere, find: `\b(\d+)L\b`, write: "$1", reason: "a whole number has no L"},
		{where: anywhere, find: `([LETTERS\d_)\]])\$(NAME)`, write: "$1.$2", reason: "a column follows a dot", fromOne: true},
		{where: anywhere, find: `\b(?:base|stats|utils)::(NAME)`, write: "$1", reason: "a call has no package before it"},
		{where: anywhere, find: `(^|[^<])<<?-\s`, write: "$1= ", reason: usesEquals, fromOne: true, misleads: true},
		{where: inStatements, find: `START(VALUE)\s*<<?-\s*`, write: "$1$2 = ", reason: usesEquals, fromOne: true, misleads: true},
		{where: inStatements, find: `START([^;:]*[^;:\s])\s*->>?\s*(NAME)\s*(;|$)`, write: "$1$3 = $2$4", reason: usesEquals, fromOne: true, misleads: true},
		{where: inStatements, find: `START(NAME)\.(NAME) = `, build: r.dottedName},
		{where: inParentheses, find: `\bna\.rm\s*=\s*(?:TRUE|T|true)\b`, write: "skipnan=true", reason: "na.rm is skipnan"},
		{where: inParentheses, find: `(^|,)\s*NAME\.NAME\s*=[^=]`, reason: "no parameter has a dot in its name; for length.out, there is linspace(a, b, n)"},
		{where: anywhere, find: `(VALUE\.?')\s*\*\s*([^\d.\s])|([LETTERS)\]])\s*\*\s*(VALUE\.?')`, write: "$1$3 @ $2$4", reason: "the matrix product is @"},
		{where: anywhere, find: `\.([*/^])`, write: "$1", reason: "* / and ^ are already elementwise"},
		{where: anywhere, find: `~=|<>|!==`, write: "!=", reason: "not equal is !="},
		{where: anywhere, find: `===`, write: "==", reason: "equal is =="},
		{where: inArray, find: `~\s*(,|$)`, write: "_$1"},
		{where: anywhere, find: `~`, write: "!", reason: "not is !"},
		{where: anywhere, find: `\bis\s+not\s`, write: "!= ", reason: "there is no is, only == and !="},
		{where: anywhere, find: `(VALUE\s+)is\s`, write: "$1== ", reason: "there is no is, only == and !="},
		{where: anywhere, find: `(VALUE)\.?'`, write: "$1.T", reason: "the transpose is .T, which does not conjugate"},
		{where: anywhere, find: `%\*%`, write: "@", reason: "the matrix product is @"},
		{where: anywhere, find: `%%`, write: "%", reason: "the remainder is %"},
	}
}

func (r *respeller) functions() []habit {
	const named = `START(?:def|func|function|fun)\s+(NAME)\s*`
	return []habit{
		{where: inStatements, find: `STARTfunction\s+(NAME|BRACKETS)\s*=\s*(NAME)\s*(PARENS)?[\s,;]*(.*?)[\s,;]*(?:\bend\w*)?$`, reason: usesFn, fromOne: true, misleads: true, build: r.matlabFunction},
		{where: inStatements, find: `STARTfn(\s+NAME\s*PARENS\s*(?::|->))`, write: "${1}def$2", reason: "a function's body follows = or stands in braces"},
		{where: inStatements, find: named + `(PARENS)\s*(?:->[^:]*)?:\s*return\s+([^;]*)$`, write: "${1}fn $2$3 = $4", reason: usesFn},
		{where: inStatements, find: named + `(PARENS)\s*([{=])`, write: "${1}fn $2$3 $4", reason: usesFn},
		{where: inStatements, find: named + `(PARENS)\s*(?:->[^:]*)?[:,;]?\s*(.*?)[\s,;]*(?:\bend\w*)?$`, reason: usesFn, build: func(m []string) string {
			return m[1] + "fn " + m[2] + m[3] + " " + braced(m[4])
		}},
		{where: anywhere, find: `(?:\bfunction\s*|\\)(PARENS)\s*(BRACES|\{|[^\s;,])`, reason: usesFn, fromOne: true, build: r.rFunction},
		{where: anywhere, find: `(^|[=,:]|\breturn)(\s*)lambda\b\s*([^:]*):\s*`, write: "$1${2}fn($3) = ", reason: usesFn},
		{where: anywhere, find: `(^|[=,])(\s*)@(PARENS)\s*`, write: "$1${2}fn$3 = ", reason: usesFn},
		{where: anywhere, find: `(^|[=,])(\s*)@(NAME)`, write: "$1$2$3", reason: "a function is passed by its name alone"},
		{where: anywhere, find: `(PARENS)\s*=>\s*`, write: "fn$1 = ", reason: usesFn},
		{where: anywhere, find: `(NAME)\s*=>\s*`, write: "fn($1) = ", reason: usesFn},
		{where: inParentheses | inArray, find: `(^|,)(\s*)\*(VALUE)`, write: "$1$2$3...", reason: "... after a name spreads or collects values"},
		{where: inParentheses, find: `(NAME):\s+(?:int|float|str|bool|list|dict|tuple|complex|[\w.]*ndarray)\b(?:BRACKETS)?`, write: "$1", reason: "types are not declared"},
	}
}

func (r *respeller) blocks() []habit {
	const head = `START(if|else if|while|for|parallel for)\b`
	return []habit{
		{where: inStatements, find: `(^\s*|[;},]\s*)(?:elif|elseif|elsif)(\s+[^\s=]|\s*PARENS\s*[^\s=])`, write: "${1}else if$2", reason: "there is no elif or elseif, only else if"},
		{where: inStatements, find: `START(?:parfor)(\s+NAME)`, write: "${1}parallel for$2", reason: "parfor is parallel for"},
		{where: inStatements, find: `\bfor\s*(PARENS)\s*(in\b)?`, reason: "the head of a for has no parentheses", build: r.forInParentheses},
		{where: inStatements, find: `\bfor\s+(NAME)\s*=\s*`, write: "for $1 in ", reason: "a loop is for i in ...", fromOne: true},
		{where: inStatements, find: `(\bfor\s+NAME\s+in\s+)(SUM)(?::|\s+:\s*)(SUM)(?:(?::|\s+:\s*)(SUM))?`, reason: usesRange, build: func(m []string) string {
			if !r.fromOne && !startsWithDigit(m[2]) { // Python's for v in x:print(v)
				return m[0]
			}
			return m[1] + inclusiveRange(m[2], m[3], m[4])
		}},
		{where: inStatements, find: `(\bin rangePARENS)\s+(NAME.*\bend\b)`, write: "$1, $2"},
		{where: inStatements, find: `STARTrepeat\s*\{`, write: "${1}while true {", reason: "there is no repeat"},
		{where: inStatements, find: `STARTif\s+__name__\s*==`, reason: "a script has no main guard; leave this line out"},
		{where: inStatements, find: `STARTtry\s*:\s*(.*)$`, reason: usesBraces, build: func(m []string) string {
			return m[1] + "try " + braced(m[2]) + " catch why " + braced("")
		}},
		{where: inStatements, find: `STARTexcept\b[^:{]*?(?:\bas\s+(NAME))?\s*(?::\s*(.*)$|(\{))`, reason: "except is catch, which takes any error", build: func(m []string) string {
			return m[1] + "catch " + cmp.Or(m[2], "why") + " " + cmp.Or(m[4], braced(m[3]))
		}},
		{where: inStatements, find: `^catch\s+(NAME)$`, write: "catch $1 " + braced(""), reason: usesBraces},
		{where: inStatements, find: `START(else|(?:if|else if|while|for)\b[^:;{?]*?)\s*:\s*(.*)$`, reason: usesBraces, build: func(m []string) string {
			return m[1] + m[2] + " " + braced(m[3])
		}},
		{where: inStatements, find: `(^\s*|;\s*)((?:if|while|for|parallel for|try)\b.*[,;\s]end(?:if|for|while)?)\b`, reason: usesBraces + ", with no end", fromOne: true, build: matlabBlocks},
		{where: anywhere, find: `(=\s*|^\s*)if\s*(PARENS)\s*(SUM)\s+else\s+([^{\s])`, reason: "a choice of values is a if c else b", build: func(m []string) string {
			return m[1] + m[3] + " if " + r.inside(m[2]) + " else " + m[4]
		}},
		{where: inStatements, find: `START((?:if|else if|while)\s*PARENS|for\s+NAME\s+in\s+SUM)\s*\b([LETTERS_][^;{]*?)(?:\s+else\s+([^;{]*))?(;|$)`, reason: usesBraces, build: unbracedBody},
		{where: inStatements, find: head + `([^{;]*[^{;,\s])[\s,;]*$`, build: func(m []string) string { return m[1] + m[2] + m[3] + " " + braced("") }},
		{where: inStatements, find: `^else$`, write: "else " + braced(""), reason: usesBraces},
		{where: inStatements, find: `^(\s*)pass(\s*)$`, write: "$1"},
	}
}

// commands are the habits that start a statement with a word.
func (r *respeller) commands() []habit {
	const needsParentheses = "a call needs parentheses"
	const argument = `((?:[LETTERS\d_\[]|STRING)[^;]*)`
	return []habit{
		{where: inStatements, find: `START(?:raise|throw)\s+(?:new\s+)?NAME(PARENS)`, write: "${1}error$2", reason: "error stops a program"},
		{where: inStatements, find: `START(?:raise|throw)\s+(NAME)`, write: `${1}error("$2")`, reason: "error stops a program"},
		{where: inStatements, find: `STARTformat\s+long\w*(?:\s+[eg]\b)?`, write: "${1}digits(16)", reason: "digits sets what numbers show"},
		{where: inStatements, find: `STARTformat\s+(?:short|compact)\w*(?:\s+[eg]\b)?`, write: "${1}digits(5)", reason: "digits sets what numbers show"},
		{where: inStatements, find: `^(?:(?:help|doc|lookfor)\s+|\?\??\s*)(?:NAME\.)*(NAME)$|^(?:NAME\.)*(NAME)\?\??$`, write: `help("$1$2")`, reason: needsParentheses},
		{where: inStatements, find: `STARTload\s+([\w/]+\.\w+)`, write: `${1}data = load("$2")`, reason: needsParentheses},
		{where: inStatements, find: `STARTsave\s+([\w/]+)(?:\.\w+)?\s+(NAME)`, write: `${1}save("$2.npz", $3=$3)`, reason: needsParentheses},
		{where: inStatements, find: `START(print|disp|assert|include|error)\s+` + argument, reason: needsParentheses, build: func(m []string) string {
			if first, _, _ := strings.Cut(m[3], " "); lang.IsReserved(first) && first != "not" && first != "true" && first != "false" {
				return m[0]
			}
			return m[1] + m[2] + "(" + m[3] + ")"
		}},
		{where: inStatements, find: `STARTdel\s+(NAME)`, write: "$1$2 = None", reason: "there is no del, but a new value frees the old"},
		{where: inStatements, find: `START(?:let|var|const|local|auto|int|long|float|double)\s+(NAME\s*=)`, write: "$1$2", reason: "a variable needs no declaration"},
		{where: inStatements, find: `START(NAME)\s*:\s*[LETTERS_][\w.]*(?:BRACKETS)?\s*=([^=])`, write: "$1$2 =$3", reason: "types are not declared"},
		{where: inStatements, find: `START(VALUE)\s*(?:(\+)\+|(-)-)(\s*(?:;|$))`, write: "$1$2 $3$4= 1$5", reason: "there is no ++ or --"},
		{where: inStatements, find: `START(VALUE)\s*(//|\*\*|<<|>>|[%^@&|])=\s*([^;]*[^;\s])`, reason: "only + - * and / combine with =", build: func(m []string) string {
			return m[1] + m[2] + " = " + m[2] + " " + m[3] + " " + asOperand(m[4])
		}},
		{where: inStatements, find: `START(BRACKETS)\s*=\s*([^=;][^;]*)`, reason: "several targets need no brackets", build: r.severalTargets},
		{where: inStatements, find: `START(NAME)\s*=\s*(NAME)\s*=([^=;][^;]*)`, write: "$1$3 =$4; $2 = $3", reason: "assignments do not chain"},
		{where: inStatements, find: `(=\s*SUM)\s*,\s*(NAME\s*=[^=])`, write: "$1; $2", reason: "statements have ; between them"},
		{where: inStatements, find: `START(NAME\s*=\s*)(SUM(?:\s*,\s*SUM)+)\s*(;|$)`, write: "$1$2[$3]$4", reason: "the counts must match on both sides of =, so several values need brackets"},
	}
}

func (r *respeller) operators() []habit {
	return []habit{
		{where: anywhere, find: `(PRODUCT)\s*(?://|%/%)\s*(POWER)(\s*NAME)?`, reason: "to divide and round down is floor(a / b), or idiv(a, b) for integers", build: floorDivision},
		{where: anywhere, find: `(PRODUCT)\s*\\\s*(POWER)`, write: "solve($1, $2)", reason: `a \ b is solve(a, b), or lstsq(a, b) if a is not square`},
		{where: anywhere, find: `(SUM)\s*<<\s*(SUM)`, write: "shift_left($1, $2)", reason: "there is no <<"},
		{where: anywhere, find: `(SUM)\s*>>\s*(SUM)`, write: "shift_right($1, $2)", reason: "there is no >>"},
		{where: anywhere &^ inSubscripts, find: `(=\s*|^\s*)([^=?;,]+(?:[=!<>]=[^=?;,]+)?)\?\s*([^:;]*[^:;\s])\s*:\s*`, reason: "a choice of values is a if c else b", build: func(m []string) string {
			return m[1] + m[3] + " if " + strings.TrimSpace(m[2]) + " else "
		}},
		{where: anywhere, find: `(NAME)(PARENS|BRACES)(\s*=[^=][^;]*)?`, reason: usesIndex, fromOne: true, build: r.calledIndex},
		{where: anywhere, find: `(NAME)(PARENS|BRACES)()`, reason: usesIndex, fromOne: true, build: r.calledIndex}, // those after an =
		r.bracesHabit(),
		{where: anywhere, find: `(^|[^LETTERS\d_)\]])(BRACKETS)`, reason: usesRange, build: func(m []string) string {
			if inside := r.inside(m[2]); pattern(`^SUM\s*:\s*SUM(?:\s*:\s*SUM)?$`).MatchString(inside) {
				return m[1] + inside
			}
			return m[0]
		}},
		{where: anywhere &^ inSubscripts, find: `(SUM)\s*:\s*(SUM)(?:\s*:\s*(SUM))?`, reason: usesRange, build: func(m []string) string { return inclusiveRange(m[1], m[2], m[3]) }},
		{where: anywhere, find: `(VALUE)\s*%in%\s*(VALUE)`, write: "isin($1, $2)", reason: "%in% is isin"},
		{where: anywhere, find: `(VALUE)\s*%o%\s*(VALUE)`, write: "outer($1, $2)", reason: "%o% is outer", misleads: true},
		{where: anywhere, find: `(STRING)\s*%\s*(?:(PARENS)|(VALUE))`, reason: "format fills in a layout", misleads: true, build: func(m []string) string {
			if m[2] != "" {
				m[3] = r.inside(m[2])
			}
			return "format(" + m[1] + ", " + m[3] + ")"
		}},
		{where: anywhere, find: `(STRING)\.format(PARENS)`, reason: "an f-string fills in braces", misleads: true, build: r.formatMethod},
		{where: inStatements | inParentheses, find: `(STRING)\s+(STRING)\s*(;|$)`, reason: "+ joins strings", build: func(m []string) string { return m[1] + " + " + m[2] + m[3] }},
		{where: inStatements, find: `(^|=\s*)(PARENS)(\s*(?:;|$))`, reason: "an empty list is list()", build: func(m []string) string {
			if r.inside(m[2]) != "" {
				return m[0]
			}
			return m[1] + "list()" + m[3]
		}},
		{where: anywhere, find: `VALUE(?:\s*(?:%>%|\|>)\s*NAME(?:PARENS)?)+`, reason: "there are no pipes", build: r.pipeline},
		{where: anywhere, find: `(SUM)\s*(<=?|>=?|==)\s*(SUM)\s*(<=?|>=?|==)\s*(SUM)`, write: "$1 $2 $3 and $3 $4 $5", reason: "comparisons do not chain"},
		{where: anywhere, find: `(^|[^\w.])(\d+(?:\.\d+)?)([a-df-hk-wyzA-DF-HK-WYZ]|pi|x)\b`, write: "$1$2 * $3", reason: "a product needs *"},
	}
}

func (r *respeller) bracesHabit() habit {
	return habit{where: anywhere &^ inSubscripts, find: `(^|[=,(]|\bin\b|\breturn\b)(\s*)(BRACES)`, reason: "braces only hold a block, so a dict is table(a=1) and a set or a cell is [a, b]", build: r.braces}
}

func (r *respeller) brackets() []habit {
	return []habit{
		{where: anywhere, find: `(^|[^LETTERS\d_)\]])(BRACKETS)`, reason: "elements have a comma between them, and each row has its own brackets", build: r.matlabArray},
		{where: inSubscripts, find: `^(?:\s*,.*|.*,\s*)$`, reason: "all of an axis is :, and indices start at 0", build: func(m []string) string {
			return strings.TrimSuffix(fromZero(m[0]), ", :") // so that it picks the rows of a table too
		}},
		{where: anywhere, find: `(NAME)(BRACKETS)`, reason: usesIndex, build: r.rIndex},
	}
}

// names mends what is foreign only by its name, so that the line runs.
func (r *respeller) names() []habit {
	return []habit{
		{where: anywhere, find: `\b(np|numpy|scipy|sp|math|cmath|random|statistics|plt|pd|torch|jnp|cp|cupy)\.(?:(?:linalg|random|fft|signal|special|stats|integrate|optimize|sparse)\.)?(NAME)`, reason: "what is built in has no module before it", build: func(m []string) string {
			isOurs := r.IsBuiltin(m[2]) && m[2] != "show" || slices.Contains([]string{"pi", "e", "inf", "nan"}, m[2])
			if r.Foreign(m[0]) != nil || !isOurs && r.Foreign(m[2]) == nil { // the module's function may differ from ours
				return m[0]
			}
			if draw := "random." + m[2]; strings.HasSuffix(m[0], draw) && m[2] != "randint" && r.Foreign(draw) != nil { // ours of that name draws nothing
				return r.unlessOwn(m[1], draw, m[0])
			}
			return r.unlessOwn(m[1], m[2], m[0])
		}},
		{where: anywhere, find: `(^|[^.\w])(c|array|list)(PARENS)`, build: r.combined},
		{where: anywhere, find: `(VALUE)\.(NAME)(PARENS)`, build: r.foreignMethod},
		{where: anywhere, find: `(\.)?(NAME(?:\.NAME)*)(PARENS)?(\s*==?)?`, build: r.foreignName},
		{where: anywhere, find: `(^|[,;]|[^=!<>]=)(\s*)` + addedMark + `(PARENS)(\s*(?:[,;]|$))`, build: func(m []string) string { return m[1] + m[2] + r.inside(m[3]) + m[4] }},
		r.bracesHabit(), // again, for DataFrame({...})
		{where: anywhere, find: addedMark, build: func([]string) string { return "" }},
	}
}
