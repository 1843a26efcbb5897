"""Trees as short plain text, for messages and for the names of symbols."""

from symcheck.syntax.tree import Group, Joined, Matrix, Node, Number, Piecewise, Product, Quotient, Spread, Sum, Symbol

CLOSING = {"(": ")", "[": "]", "{": "}", "⟨": "⟩", "|": "|", "‖": "‖"}
MARKS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "dot": "\u0307", "check": "\u030c", "breve": "\u0306"}
SIGNS = {"\\mid": "|", "\\versus": "‖", "in": "∈", "<=": "≤", ">=": "≥", "!=": "≠", "->": "→"}


def _scripts(sub: Node | None, sup: Node | None) -> str:
    texts = [(mark, plain(script)) for mark, script in (("_", sub), ("^", sup)) if script]
    return "".join(mark + (text if len(text) == 1 else f"{{{text}}}") for mark, text in texts)


def mark(accent: str) -> str:
    """Return the combining character of an accent."""
    return MARKS.get(accent, accent)


def stem(symbol: Symbol) -> str:
    """Return a symbol's letter with its accent and primes."""
    name = symbol.name[6:-1].strip() if symbol.name.startswith("\\text{") else symbol.name
    return name + mark(symbol.accent) + "'" * symbol.primes


def plain(node: Node) -> str:
    if (text := node.__dict__.get("text")) is None:
        text = node.__dict__["text"] = _plain(node)
    return str(text)


def _plain(node: Node) -> str:
    match node:
        case Number():
            return str(node.value)
        case Symbol():
            return stem(node) + _scripts(node.sub, node.sup)
        case Group():
            return node.bracket + plain(node.body) + CLOSING[node.bracket] + _scripts(node.sub, node.sup)
        case Sum():
            text = "".join("+-"[sign < 0] + plain(term) for sign, term in zip(node.signs, node.terms, strict=True))
            return text.removeprefix("+")
        case Product():
            return "".join(map(plain, node.factors))
        case Quotient():
            return f"({plain(node.top)})/({plain(node.bottom)})"
        case Joined():
            signs = ["", *(SIGNS.get(sign, sign) for sign in node.signs)]
            return "".join(sign + plain(operand) for sign, operand in zip(signs, node.operands, strict=True))
        case Matrix():
            rows = (node.cells[i : i + node.width] for i in range(0, len(node.cells), node.width))
            return "[" + ";".join(",".join(map(plain, row)) for row in rows) + "]"
        case Spread():
            return f"{plain(node.symbol)}_{{{plain(node.low)}:{plain(node.high) if node.high else '∞'}}}"
    assert isinstance(node, Piecewise)
    return "cases"
