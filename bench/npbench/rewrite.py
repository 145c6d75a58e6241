"""Rewrites a small NumPy module as clrepl, line for line, as its author would on a first try.

Nothing is restructured or tuned. The one change of form: clrepl passes arrays by value, so a function
that writes to a parameter returns it, and its caller assigns it back.
"""
import ast
from collections.abc import Sequence

# The parameters that each function writes to.
Written = dict[str, list[str]]

OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^", ast.Mod: "%", ast.MatMult: "@",
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
    ast.And: "and", ast.Or: "or"}
BITWISE: dict[type[ast.AST], str] = {
    ast.BitAnd: "bit_and", ast.BitOr: "bit_or", ast.BitXor: "bit_xor", ast.LShift: "shift_left", ast.RShift: "shift_right"}
CONSTANTS = {"pi": "pi", "float32": '"f32"', "float64": '"f64"', "complex128": '"c128"', "int32": '"i64"', "int64": '"i64"'}
ATTRIBUTES = {"shape": "shape({})", "dtype": "dtype({})", "T": "transpose({})", "size": "prod(shape({}))", "real": "real({})", "imag": "imag({})"}
RENAMED = {
    "power": "pow", "flip": "reverse", "multiply": "mul", "square": "sqr", "average": "mean", "bitwise_and": "bit_and", "int": "i64", "float": "f64"}
# How many arguments come before the axis, which clrepl takes only by name.
BEFORE_AXIS = {"sum": 1, "roll": 2}
TEMPLATES = {
    "logical_and": "({0} and {1})", "logical_not": "(!{0})", "less": "({0} < {1})", "copy": "{0}",
    "zeros_like": "zeros(shape({0}), dtype=dtype({0}))", "empty_like": "zeros(shape({0}), dtype=dtype({0}))",
    "add.outer": "(reshape({0}, -1, 1) + {1})", "dot": "({0} @ {1})", "array": "{0}",
}
PRELUDE = """fn with_axis(x, k) { s = shape(x); return reshape(x, concat(s[:k], 1, s[k:])) }
fn grid(m, n) { return reshape(range(m), m, 1) + zeros(m, n), range(n) + zeros(m, n) }
"""


def translate(source: str, entry: str, arrays: Sequence[str]) -> tuple[str, int, list[str]]:
    """Returns the clrepl text, the number of values that entry returns, and the parameters that it returns after them."""
    module = ast.parse(source)
    for part in ast.walk(module):
        if isinstance(part, ast.Name) and part.id == "numpy":
            part.id = "np"
    functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
    written: Written = {}
    for name, node in functions.items():
        written[name] = written_parameters(node, written, arrays if name == entry else ())
    writer = Writer(functions, written)
    writer.block(module.body)
    last = functions[entry].body[-1]
    returns = len(returned(last.value)) if isinstance(last, ast.Return) and last.value else 0
    return PRELUDE + "\n".join(writer.lines) + "\n", returns, written[entry]


def returned(value: ast.expr) -> list[ast.expr]:
    return value.elts if isinstance(value, ast.Tuple) else [value]


def parameters(function: ast.FunctionDef) -> list[str]:
    return [argument.arg for argument in function.args.args]


def written_parameters(function: ast.FunctionDef, written: Written, arrays: Sequence[str]) -> list[str]:
    names: set[str] = set()
    for node in ast.walk(function):
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
            names.add(ast.unparse(node.value))
        elif isinstance(node, ast.AugAssign) and ast.unparse(node.target) in arrays:
            names.add(ast.unparse(node.target))
        elif isinstance(node, ast.Call) and written.get(ast.unparse(node.func)):
            names.update(ast.unparse(a) for a in node.args if ast.unparse(a) in written[ast.unparse(node.func)])
    return [name for name in parameters(function) if name in names]


def is_new_axis(node: ast.expr) -> bool:
    return ast.unparse(node) in ("None", "np.newaxis")


class Writer:
    def __init__(self, functions: dict[str, ast.FunctionDef], written: Written) -> None:
        self.functions, self.written, self.depth = functions, written, 0
        self.lines: list[str] = []
        self.outputs: list[str] = []

    def line(self, text: str) -> None:
        self.lines.append("  " * self.depth + text)

    def block(self, body: Sequence[ast.stmt]) -> None:
        for node in body:
            if not isinstance(node, (ast.Import, ast.ImportFrom)):
                getattr(self, "write_" + type(node).__name__)(node)

    def nested(self, head: str, body: Sequence[ast.stmt]) -> None:
        self.line(head + " {")
        self.depth += 1
        self.block(body)
        self.depth -= 1
        self.line("}")

    def write_FunctionDef(self, node: ast.FunctionDef) -> None:
        names = parameters(node)
        for i, default in enumerate(node.args.defaults, len(names) - len(node.args.defaults)):
            names[i] += " = " + self.text(default)
        enclosing, self.outputs = self.outputs, self.written.get(node.name, [])
        ending = [] if isinstance(node.body[-1], ast.Return) or not self.outputs else [ast.Return(None)]
        self.nested(f"fn {node.name}({', '.join(names)})", [*node.body, *ending])
        self.outputs = enclosing

    def write_Return(self, node: ast.Return) -> None:
        values = [self.text(value) for value in returned(node.value)] if node.value else []
        self.line("return " + ", ".join(values + self.outputs))

    def write_For(self, node: ast.For) -> None:
        self.nested(f"for {self.target(node.target)} in {self.text(node.iter)}", node.body)

    def write_While(self, node: ast.While) -> None:
        self.nested("while " + self.condition(node.test), node.body)

    def write_If(self, node: ast.If) -> None:
        self.nested("if " + self.condition(node.test), node.body)
        if node.orelse:
            self.nested("else", node.orelse)

    def write_Break(self, _: ast.Break) -> None:
        self.line("break")

    def write_Assert(self, node: ast.Assert) -> None:
        self.line(f"assert({self.condition(node.test)})")

    def write_Expr(self, node: ast.Expr) -> None:
        call = node.value
        if not isinstance(call, ast.Call):
            return  # a docstring
        name = ast.unparse(call.func)
        if name in self.functions:
            given = dict(zip(parameters(self.functions[name]), call.args))
            self.line(", ".join(self.text(given[p]) for p in self.written[name]) + " = " + self.text(call))
        else:  # a NumPy function whose last argument takes the result
            self.line(self.text(call.args[-1]) + " = " + self.text(ast.Call(call.func, call.args[:-1], [])))

    def write_Assign(self, node: ast.Assign) -> None:
        fills_array = isinstance(node.targets[0], ast.Subscript)
        value = self.items(node.value) if isinstance(node.value, ast.Tuple) and not fills_array else self.text(node.value)
        if len(node.targets) > 1:
            self.line("shared_value = " + value)
            value = "shared_value"
        for target in node.targets:
            if isinstance(target, ast.Attribute):
                self.line("{0} = reshape({0}, {1})".format(self.text(target.value), value))
            else:
                self.line(self.target(target) + " = " + value)

    def write_AugAssign(self, node: ast.AugAssign) -> None:
        if type(node.op) in BITWISE:
            self.write_Assign(ast.Assign([node.target], ast.BinOp(node.target, node.op, node.value)))
        else:
            self.line(f"{self.text(node.target)} {OPERATORS[type(node.op)]}= {self.text(node.value)}")

    def condition(self, node: ast.expr) -> str:
        is_bool = isinstance(node, (ast.Compare, ast.BoolOp, ast.UnaryOp))
        return self.text(node) if is_bool else f"({self.text(node)} != 0)"

    def target(self, node: ast.expr) -> str:
        return self.items(node) if isinstance(node, ast.Tuple) else self.text(node)

    def items(self, node: ast.Tuple | ast.List) -> str:
        return ", ".join(self.text(item) for item in node.elts)

    def text(self, node: ast.expr) -> str:
        match node:
            case ast.Name(name):
                return name
            case ast.Constant(complex() as number):
                return f"{number.imag!r}i"
            case ast.Constant(bool() as truth):
                return repr(truth).lower()
            case ast.Constant():
                return ast.unparse(node)
            case ast.Tuple() | ast.List():
                return f"[{self.items(node)}]"
            case ast.BinOp(left, ast.FloorDiv(), right):
                return f"floor({self.text(left)} / {self.text(right)})"
            case ast.BinOp(left, op, right) if type(op) in BITWISE:
                return f"{BITWISE[type(op)]}({self.text(left)}, {self.text(right)})"
            case ast.BinOp(left, op, right):
                return self.binary(left, op, right)
            case ast.Compare(left, [comparison], [right]):
                return self.binary(left, comparison, right)
            case ast.BoolOp(ast.Or(), [left, ast.Constant(None) as nothing]):  # clrepl's `or` takes only bools
                return self.text(ast.IfExp(left, left, nothing))
            case ast.IfExp(test, body, orelse):
                return f"({self.text(body)} if {self.condition(test)} else {self.text(orelse)})"
            case ast.Lambda(arguments, body):
                return f"fn({ast.unparse(arguments)}) = {self.text(body)}"
            case ast.BoolOp(connective, [left, right]):
                return self.binary(left, connective, right)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.text(operand)
            case ast.UnaryOp(ast.USub(), operand):
                return f"(-{self.text(operand)})"
            case ast.UnaryOp(ast.Invert(), operand):
                return f"bit_not({self.text(operand)})"
            case ast.UnaryOp(ast.Not(), operand):
                return f"(not {self.condition(operand)})"
            case ast.Slice(lower, upper, step):
                return ":".join(self.text(part) if part else "" for part in ([lower, upper, step] if step else [lower, upper]))
            case ast.Attribute(ast.Name("np"), name):
                return CONSTANTS[name]
            case ast.Attribute(value, name):
                return ATTRIBUTES[name].format(self.text(value))
            case ast.Subscript():
                return self.subscript(node)
            case ast.Call():
                return self.call(node)
        raise NotImplementedError(ast.unparse(node))

    def binary(self, left: ast.expr, op: ast.AST, right: ast.expr) -> str:
        return f"({self.text(left)} {OPERATORS[type(op)]} {self.text(right)})"

    def subscript(self, node: ast.Subscript) -> str:
        parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        if ast.unparse(node.value) == "np.mgrid":
            return f"grid({', '.join(self.text(part.upper) for part in parts if isinstance(part, ast.Slice) and part.upper)})"
        if ast.unparse(node.value).startswith("np.histogram("):
            return self.text(node.value)  # the counts
        match node:
            case ast.Subscript(ast.Call(ast.Attribute(ast.Name("np"), "where"), [mask]), ast.Constant(0)):
                return f"find({self.text(mask)})"
        text = f"{self.text(node.value)}[{', '.join(self.text(part) for part in parts if not is_new_axis(part))}]"
        for axis, part in enumerate(parts):
            if is_new_axis(part):
                text = f"with_axis({text}, {axis})"
        return text

    def call(self, node: ast.Call) -> str:
        name = ast.unparse(node.func)
        arguments = [self.text(argument) for argument in node.args]
        keywords = {str(keyword.arg): self.text(keyword.value) for keyword in node.keywords}
        if isinstance(node.func, ast.Attribute) and not name.startswith("np."):
            name, arguments = node.func.attr, [self.text(node.func.value)] + arguments
        name = name.removeprefix("np.").removeprefix("linalg.")
        if name in TEMPLATES:
            return TEMPLATES[name].format(*arguments)
        if name in ("zeros", "empty", "ndarray"):
            name = "zeros"
            if len(arguments) == 2:
                keywords["dtype"] = arguments.pop()
        if keywords.get("dtype") == "bool":
            keywords["dtype"] = '"bool"'
        if name in BEFORE_AXIS and len(arguments) > BEFORE_AXIS[name]:
            keywords["axis"] = arguments.pop()
        if name == "concatenate":
            name, arguments = "concat", [arguments[0][1:-1]]
        if name == "hstack":
            name, arguments, keywords = "concat", [arguments[0][1:-1]], {"axis": "1"}
        if name == "std":
            keywords["ddof"] = "0"
        if name == "cov":  # NumPy's has a variable in each row, and clrepl's one in each column
            arguments = [f"transpose({arguments[0]})"]
        if keywords.pop("keepdims", None):
            axis = keywords["axis"]
            place = f"len(shape({arguments[0]})) - 1" if axis == "(-1)" else axis
            return f"with_axis({self.plain(name, arguments, keywords)}, {place})"
        if keywords.get("axis", "").startswith("["):
            text = arguments[0]
            for axis in reversed(ast.literal_eval(keywords["axis"])):
                text = f"{name}({text}, axis={axis})"
            return text
        return self.plain(RENAMED.get(name, name), arguments, keywords)

    @staticmethod
    def plain(name: str, arguments: list[str], keywords: dict[str, str]) -> str:
        return f"{name}({', '.join(arguments + [f'{key}={value}' for key, value in keywords.items()])})"
