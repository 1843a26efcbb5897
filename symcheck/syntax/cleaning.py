"""Take the typography out of a formula: spacing, sizes, colours, fonts, labels and layout.

What is left has one token for each thing that carries meaning, and braces only around arguments.
"""

import re
from collections.abc import Sequence

from symcheck.documents.model import Token
from symcheck.documents.source import Span
from symcheck.syntax import layouts, respelling
from symcheck.syntax import spellings as sp
from symcheck.syntax.respelling import like, top_level_signs
from symcheck.syntax.tree import Unreadable

MAX_DEPTH = 60
MAX_TOKENS = 50_000
DEFINITION_MARK = re.compile(r"de?f\w*\.?|\\Delta|\\triangle|\\cdot|\.|Δ", re.I)
# The tokens that no parser rule accepts, each with the reason to report.
FAULTS = {
    "\\unclosed": "a `{` is never closed",
    "\\unopened": "a `}` closes nothing",
    "\\no-argument": "a command lacks its argument",
    "\\group": "a relation sign stands inside braces",
    "\\remark": "it is unclear whether the math after these words belongs to the expression",
    "\\cancelto": "`\\cancelto` makes a claim of its own; write the value in a step",
}


class _Cleaner:
    def __init__(self, tokens: Sequence[Token], depth: int = 0) -> None:
        self.tokens, self.at, self.depth = tokens, 0, depth
        # For each open `\left`, where its bracket stands and where its inside starts.
        self.lefts: list[tuple[list[Token], int, int]] = []

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.at + ahead].text if self.at + ahead < len(self.tokens) else ""

    def skip_space(self) -> None:
        while self.peek() == " ":
            self.at += 1

    def accept(self, text: str) -> bool:
        self.skip_space()
        found = self.peek() == text
        self.at += found
        return found

    def closing(self, opener: str, closer: str) -> int | None:
        """Return the place of the closer that matches an opener which was just passed."""
        depth = 1
        for place in range(self.at, len(self.tokens)):
            depth += (self.tokens[place].text == opener) - (self.tokens[place].text == closer)
            if not depth:
                return place
        return None

    def raw_argument(self, opener: str = "{", closer: str = "}") -> Sequence[Token]:
        if not self.accept(opener):
            self.at += opener == "{" and self.peek() != ""
            return self.tokens[self.at - 1 : self.at] if opener == "{" else ()
        end = self.closing(opener, closer)
        if end is None:
            return [like(self.tokens[self.at - 1], "\\unclosed")]
        inside, self.at = self.tokens[self.at : end], end + 1
        return inside

    def inner(self, tokens: Sequence[Token]) -> list[Token]:
        if self.depth >= MAX_DEPTH:
            raise Unreadable(f"it is nested more than {MAX_DEPTH} deep", Span(self.tokens[0].start, self.tokens[0].end))
        return _Cleaner(tokens, self.depth + 1).everything()

    def argument(self) -> list[Token]:
        """Clean one TeX argument: a braced group, or one token with the arguments that it takes in turn."""
        self.skip_space()
        if self.peek() in ("", "}", "&", "^", "_"):
            return [like(self.tokens[self.at - 1], "\\no-argument")]
        if self.peek() == "{" or not self.peek().startswith("\\"):
            return self.inner(self.raw_argument())
        result: list[Token] = []
        self.item(result)
        return result or [like(self.tokens[self.at - 1], "\\no-argument")]

    def braced(self, lead: Token) -> list[Token]:
        inside = [like(token, ",") if token.text == "\\\\" else token for token in self.argument()]
        inside = [token for token in inside if token.text not in ("&", "\\quad")]
        return [like(lead, "{"), *inside, like(self.tokens[self.at - 1], "}")]

    def everything(self) -> list[Token]:
        result: list[Token] = []
        while self.at < len(self.tokens):
            self.item(result)
        return result

    def item(self, out: list[Token]) -> None:
        token = self.tokens[self.at]
        self.at += 1
        text = token.text
        if text == "(" and self.peek() == "\\#" and (end := self.closing("(", ")")):
            self.at = end + 1  # bookdown's label
        elif text in _PLAIN:
            out.append(token)
        elif text in sp.SMALL_PRINT and len(out) > 1 and out[-1].text in ("&", "\\quad") and out[-2].text != "\\\\":
            out.append(like(token, "\\text{in small print}"))
        elif text in sp.INVISIBLE or text in sp.SIZES or text == "\\middle":
            self.at += text in sp.SIZES and self.peek() == "."
        elif len(text) == 1 and text.isascii() and text.isalnum():
            out.append(self.number(token) if text.isdigit() else self.letters(token))
        elif text in ("^", "_"):
            script = self.braced(token)
            out += [token, *script] if len(script) > 2 else []
        elif text == "{":
            self.at -= 1
            self.group(token, out)
        elif text == "\\over":
            self.over(token, out)
        elif text in sp.FONTS:
            self.font(token, out)
        elif text in sp.TEXT or text in sp.ROW_TEXT:
            self.text(token, self.raw_argument(), out)
        elif text in sp.DROPS_ARGUMENT:
            self.accept("*")
            self.raw_argument("[", "]")
            self.raw_argument()
        elif text in sp.TAKES_LENGTH:
            length = _LENGTH.match("".join(self.peek(i)[:1] for i in range(20)))
            self.at += length.end() if length else 0
        elif text in sp.SHOWS_ARGUMENT:
            self.shown(token, out)
        elif text in ("\\overset", "\\underset", "\\stackrel", "\\xrightarrow", "\\xlongequal"):
            self.stacked(token, out)
        elif text in ("\\left", "\\right"):
            self.delimiter(token, out)
        elif text in ("\\begin", "\\end"):
            self.environment(token, out)
        else:
            self.other(token, sp.ALIASES.get(text, text), out)

    def group(self, token: Token, out: list[Token]) -> None:
        """Braces vanish, unless they look like an argument and would let a relation sign out of it."""
        raw = self.raw_argument()
        inside, before = self.inner(raw), out[-1].text if out else ""
        signs = top_level_signs(inside)
        is_coloured = next((part.text for part in raw if part.text not in sp.INVISIBLE), "") == "\\color"
        if signs and not is_coloured and layouts.is_argument(inside, signs, before):
            inside = [like(token, "\\group"), token, *inside, self.tokens[self.at - 1]]
        out += inside

    def over(self, token: Token, out: list[Token]) -> None:
        r"""As in TeX, `\over` divides all of its group, its cell or its `\left` and `\right`."""
        start = self.lefts[-1][2] if self.lefts else 0
        start = next((i + 1 for i in reversed(range(start, len(out))) if out[i].text in ("&", "\\\\")), start)
        first, depth = self.at, 0
        while (text := self.peek()) and (depth or text not in ("&", "\\\\", "\\right", "\\end")):
            depth += (text in ("{", "\\left", "\\begin")) - (text in ("}", "\\right", "\\end"))
            self.at += 1
        top, bottom = out[start:], self.inner(self.tokens[first : self.at])
        lead, last = (top or [token])[0], (bottom or [token])[-1]
        name = "\\group" if top_level_signs(top + bottom) else "\\frac"
        out[start:] = [
            like(lead, name),
            like(lead, "{"),
            *top,
            like(token, "}"),
            like(token, "{"),
            *bottom,
            like(last, "}"),
        ]

    def other(self, token: Token, text: str, out: list[Token]) -> None:
        last = out[-1].text if out else ""
        if text in sp.ACCENTS:
            under = self.braced(token)
            if len(under) == 3 and under[1].text in sp.RELATION_SIGNS:
                out.append(like(token, ":=" if under[1].text == "=" and text != "\\tilde" else "approx", under[1]))
            else:
                out += [like(token, sp.ACCENTS[text]), *under]
        elif text == "\\frac":
            out += [like(token, text), *self.braced(token), *self.braced(token)]
        elif text == "\\sqrt":
            degree = self.inner(self.raw_argument("[", "]")) or [like(token, "2")]
            out += [like(token, text), like(token, "{"), *degree, like(token, "}"), *self.braced(token)]
        elif text == "\\substack":
            out += self.argument()
        elif text == "\\\\":
            if self.peek() == "[" and re.match(r"[-.\d]+ ?[a-z]{2}\]", "".join(self.peek(i) for i in range(1, 10))):
                self.raw_argument("[", "]")
            out.append(like(token, text))
        elif text == "." and self.peek() == ".":
            while self.peek() == ".":
                self.at += 1
            out.append(like(token, "…", self.tokens[self.at - 1]))
        elif text == "." and self.peek().isdigit():
            out.append(self.number(token))
        elif (last, text) in _PAIRS:
            out[-1] = like(out[-1], _PAIRS[last, text], token)
        elif last == "\\not" and text in sp.RELATION_SIGNS:
            out[-1] = like(out[-1], _NEGATED.get(token.text, _NEGATED.get(text, "other")), token)
        elif text == "\\cancelto":
            self.raw_argument()
            self.raw_argument()
            out.append(like(token, text, self.tokens[self.at - 1]))
        elif text != "$":
            out.append(like(token, "\\unopened" if text == "}" else text))

    def number(self, first: Token) -> Token:
        text = first.text
        while self.peek().isdigit() or (self.peek() == "." and "." not in text and self.peek(1).isdigit()):
            text, self.at = text + self.peek(), self.at + 1
        ahead = "".join(self.peek(i) for i in range(20)) if self.peek() == "{" and "." not in text else ""
        if comma := re.match(r"\{,\}(\d+)", ahead):
            # 1{,}000 may be one or a thousand. It is left as two numbers in a row, which the parser refuses.
            digits = "" if len(comma[1]) == 3 and text != "0" else comma[1]
            text, self.at = text + (digits and f".{digits}"), self.at + len("{,}") + len(digits)
        return like(first, text, self.tokens[self.at - 1])

    def letters(self, first: Token) -> Token:
        if first.text + self.peek() + self.peek(1) + self.peek(2) == "s.t.":
            self.at += 3
            return like(first, "\\text{s.t.}", self.tokens[self.at - 1])
        if not self.peek().isalpha():
            return first
        ahead = first.text + "".join(self.peek(i) for i in range(12))
        if found := sp.BARE_WORD.match(ahead):
            self.at += len(found[0]) - 1
            return like(first, sp.WORDS[found[0]], self.tokens[self.at - 1])
        return first

    def font(self, token: Token, out: list[Token]) -> None:
        font = sp.FONTS[token.text]
        self.accept("*")
        if token.text in sp.FONT_SWITCHES:
            raw, self.at = self.tokens[self.at :], len(self.tokens)
        else:
            raw = self.raw_argument()
        word = "".join(part.text for part in raw if part.text not in sp.INVISIBLE)
        if font in ("upright", "bold") and len(word) > 1 and re.fullmatch(r"[A-Za-z-]+|s\.t\.?", word):
            self.words(token, [part for part in raw if part.text not in sp.INVISIBLE], self.tokens[self.at - 1], out)
            return
        inside = self.inner(raw)
        if len(inside) == 1:
            inside = [like(token, inside[0].text, self.tokens[self.at - 1])]
        if inside and len(letter := inside[0].text) == 1:
            if font == "bb" or (font == "bold" and letter == "1" and len(inside) == 1):
                inside[0] = like(inside[0], f"\\mathbb{{{letter}}}")
            elif font == "cal":
                inside[0] = like(inside[0], f"\\mathcal{{{letter}}}")
        out += inside

    def text(self, token: Token, raw: Sequence[Token], out: list[Token]) -> None:
        """Take words, and the formulas between them."""
        parts = layouts.words_and_formulas(raw)
        if token.text in sp.ROW_TEXT or layouts.quotes_a_reason(parts, out[-_ROW_REACH:]):
            parts = [raw]
        end = self.tokens[self.at - 1]
        for place, part in enumerate(parts):
            if place % 2:
                out += self.inner(part)
            elif part or len(parts) == 1:
                first, last = like(part[0], token.text) if place else token, part[-1] if part is not parts[-1] else end
                self.words(first, part, last, out)

    def words(self, token: Token, raw: Sequence[Token], last: Token, out: list[Token]) -> None:
        text = "".join(" " if part.text in sp.INVISIBLE else part.text for part in raw if part.text not in "{}")
        whole = like(token, f"\\text{{{text}}}", last)
        word = text.replace(" ", "")
        if token.text in sp.ROW_TEXT:
            out += [like(token, "\\\\"), like(whole, f"\\intertext{{{text}}}"), like(last, "\\\\")]
        elif word in sp.WORDS:
            self.other(whole, sp.WORDS[word], out)
        elif len(word) == 1 and word not in "()[]" and (word.isascii() or word in sp.ALIASES):
            out.append(like(whole, sp.ALIASES.get(word, word)))
        elif word:
            out.append(whole)

    def shown(self, token: Token, out: list[Token]) -> None:
        self.raw_argument("[", "]")
        for _ in range(sp.SHOWS_ARGUMENT[token.text]):
            self.raw_argument()
        inside = self.argument()
        if token.text == "\\underline" and len(inside) == 1:
            inside = [like(token, "\\check"), like(token, "{"), *inside, like(inside[0], "}")]
        for part in inside:
            if out and (out[-1].text, part.text) in _PAIRS:
                out[-1] = like(out[-1], _PAIRS[out[-1].text, part.text], part)
            else:
                out.append(part)
        while token.text in sp.BRACES and (self.accept("_") or self.accept("^") or self.accept("\\limits")):
            if self.tokens[self.at - 1].text != "\\limits":
                self.argument()

    def stacked(self, token: Token, out: list[Token]) -> None:
        self.raw_argument("[", "]")
        note = self.raw_argument()
        base = (
            [like(token, "->" if "arrow" in token.text else "=")] if token.text.startswith("\\x") else self.argument()
        )
        if len(base) == 1 and base[0].text in sp.RELATION_SIGNS:
            mark = "".join(x.text for x in note if x.text not in ("{", "}", *sp.INVISIBLE, *sp.TEXT, *sp.FONTS))
            defines = base[0].text == "=" and DEFINITION_MARK.fullmatch(mark)
            out.append(like(base[0], ":=") if defines else base[0])
            return
        if out and base and (out[-1].text, base[0].text) in _PAIRS:
            base[0] = like(out[-1], _PAIRS[out.pop().text, base[0].text], base[0])
        script = [like(token, "_" if token.text == "\\underset" else "^"), like(token, "{"), *note, like(token, "}")]
        out += [*(base or [like(token, "\\no-argument")]), *self.inner(script)]

    def delimiter(self, token: Token, out: list[Token]) -> None:
        """A bar is known to be a bracket only when its partner is one too."""
        self.skip_space()
        text = {"<": "⟨", ">": "⟩"}.get(self.peek()) or sp.ALIASES.get(self.peek(), self.peek())
        self.at += bool(text)
        whole = like(token, text, self.tokens[self.at - 1])
        if token.text == "\\left":
            self.lefts.append((out if text != "." else [], len(out), len(out) + (text != ".")))
        elif self.lefts:
            tokens, place, _ = self.lefts.pop()
            if text in _BARS and place < len(tokens) and tokens[place].text == text:
                tokens[place], whole = like(tokens[place], _BARS[text][0]), like(whole, _BARS[text][1])
        if text not in (".", ""):
            out.append(whole)

    def environment(self, token: Token, out: list[Token]) -> None:
        name = "".join(part.text for part in self.raw_argument()).rstrip("*")
        if token.text == "\\end":
            return
        if name in sp.TAKES_COLUMNS or (name == "aligned" and self.peek(2) == "]" and self.peek(1) in "tbc"):
            self.raw_argument("[", "]")
        if name in sp.TAKES_COLUMNS:
            self.raw_argument()
        opened = out[-1].text if out else ""
        in_brackets = opened == "\\{" or (name == "array" and opened in ("(", "["))
        if name in sp.LAYOUTS and (not in_brackets or (len(out), opened) == (1, "\\{")):
            return
        end = self.closing("\\begin", "\\end") or len(self.tokens)
        inside, self.at = self.inner(self.tokens[self.at : end]), end
        last = self.tokens[min(end, len(self.tokens) - 1)]
        ending = "".join(part.text for part in self.tokens[end : end + 30] if part.text != " ")
        gathered = opened == "\\{" and _LONE_BRACE_ENDS.match(ending) is not None
        is_table = name in ("array", "matrix")
        stands_alone = name.endswith("cases") and opened in ("", "\\\\", *sp.ARROWS) and _ROW_ENDS.match(ending)
        may_be_system = name.endswith("cases") or name == "matrix" or gathered
        if stands_alone or (may_be_system and layouts.is_system(inside, out[-_ROW_REACH : len(out) - gathered])):
            del out[len(out) - gathered :]
            out += layouts.as_rows(inside, out, token)
        elif name in sp.LAYOUTS and not is_table:
            out += inside
        elif name.endswith("cases") or (is_table and opened == "\\{"):
            out[len(out) - is_table :] = [
                like(token, "\\cases"),
                like(token, "{"),
                *inside,
                like(last, "}"),
            ]
        elif name in sp.MATRICES and not any(part.text in ("&", "\\\\") for part in inside):
            out += [like(token, sp.MATRICES[name][0]), *inside, like(last, sp.MATRICES[name][1])]
        elif (name in sp.MATRICES or name == "array") and layouts.is_system(inside, []):
            out.append(like(token, "\\group", last))
        elif name in sp.MATRICES or name == "array":
            out += [like(token, "\\matrix"), like(token, "{"), *inside, like(last, "}")]
        else:
            out += [like(token, f"\\begin{{{name}}}"), *inside]


_LENGTH = re.compile(r" *[-+.\d]+ *[a-z]{2}")
_PLAIN = frozenset("()[],+-|")
_PAIRS = {
    (":", "="): ":=",
    ("=", ":"): "=:",
    ("<", "="): "<=",
    (">", "="): ">=",
    ("\\arg", "\\max"): "\\argmax",
    ("\\arg", "\\min"): "\\argmin",
}
# How far back to look for the start of a row, so that many tables cost no more than one long one.
_ROW_REACH = 200
_NEGATED = {"=": "!=", "\\equiv": "other", "in": "∉", "subset": "subset"}
_ROW_ENDS = re.compile(r"\\end\{[^{}]*\}(?:\Z|[.,;]|\\(?:\\|q?quad|end|tag|label|no))")
_LONE_BRACE_ENDS = re.compile(r"\\end\{[^{}]*\}\\right\.")
_BARS = {"|": ("\\lvert", "\\rvert"), "\\|": ("\\lVert", "\\rVert")}


def clean(tokens: Sequence[Token]) -> list[Token]:
    if len(tokens) > MAX_TOKENS:
        raise Unreadable(f"the formula has more than {MAX_TOKENS:,} tokens", Span(tokens[0].start, tokens[0].end))
    cleaned = respelling.without_end_marks(_Cleaner(respelling.decomposed(tokens)).everything())
    cleaned = respelling.without_stray_marks(cleaned)
    respelling.read_angle_brackets(cleaned)
    respelling.read_left_arrows(cleaned)
    return cleaned
