"""The many ways to type one thing, each with the one token that stands for it."""

import re
import unicodedata


def _table(text: str) -> dict[str, str]:
    """Read rows of the form "canonical spelling spelling ..."."""
    rows = [row.split() for row in text.strip().splitlines()]
    return {spelling: row[0] for row in rows for spelling in row}


def _commands(text: str) -> frozenset[str]:
    return frozenset("\\" + name for name in text.split())


_GREEK_NAMES = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon
phi chi psi omega"""
GREEK = {
    f"\\{variant}{name if case == 'SMALL' else name.title()}": unicodedata.lookup(
        f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}"
    )
    for name in _GREEK_NAMES.split()
    for case in ("SMALL", "CAPITAL")
    for variant in ("", "var", "up")
} | {"ϵ": "ε", "ϑ": "θ", "ϕ": "φ", "ϱ": "ρ", "µ": "μ", "∆": "Δ", "\\ell": "ℓ"}

RELATIONS = _table(r"""
= \equiv ≡ ⩵ ﹦
:= \doteq \triangleq \coloneqq \coloneq \defeq \eqdef \Coloneqq ≐ ≜ ≔ ≝ ⩴
=: \eqqcolon ≕
<= \le \leq \leqslant \leqq \preceq \preccurlyeq \eqslantless ≤ ⩽ ≦ ⪯ ≼ ⪕ ⋜
>= \ge \geq \geqslant \geqq \succeq \succcurlyeq \eqslantgtr ≥ ⩾ ≧ ⪰ ≽ ⪖ ⋝
< \lt ﹤
> \gt ﹥
!= \ne \neq ≠
approx \approx \simeq \cong \approxeq \thickapprox \fallingdotseq ≈ ≃ ≅ ≊ ≒
loose \lesssim \gtrsim \lessapprox \gtrapprox \ll \gg \lll \ggg \asymp ≲ ≳ ⪅ ⪆ ≪ ≫ ⋘ ⋙ ≍
other \nleq \ngeq \nleqslant \ngeqslant \nless \ngtr \lneq \gneq \lneqq \gneqq \nprec \nsucc
other \lessgtr \gtrless ≰ ≱ ≮ ≯ ⪇ ⪈ ≨ ≩ ⊀ ⊁ ≶ ≷ ≢ ≉
≻ \succ
≺ \prec
propto \propto ∝
in \in ∈
subset \subset \subseteq \supset \supseteq \subsetneq \supsetneq \ni ⊂ ⊆ ⊃ ⊇ ⊊ ⊋ ∋
∉ \notin
~ \sim ∼
-> \to \rightarrow \longrightarrow \mapsto \longmapsto → ↦ ⟶
<- \gets \leftarrow ←
""")
RELATION_SIGNS = frozenset(RELATIONS.values())
ARROWS = _commands("implies iff impliedby therefore")

ALIASES = (
    _table(r"""
- − –
· \cdot \times \bullet ⋅ × ∙
⊙ \odot
* \ast \star ∗ ⋆ ★ ☆
/ \div ÷ ∕
' \prime ′ ’
… \dots \ldots \cdots \dotsc \dotsb \dotsm \dotso \hdots \vdots \ddots ⋯
| \vert ∣
\| \Vert \parallel ‖ ∥
⟨ \langle 〈
⟩ \rangle 〉
[ \lbrack
] \rbrack
\{ \lbrace
\} \rbrace
: \colon
∞ \infty
∇ \nabla \triangledown \bigtriangledown
∂ \partial
⊤ \top \intercal
∩ \cap \wedge \land ∧
∪ \cup \vee \lor ∨
\sum ∑
\prod ∏
\int ∫
\log \ln
\tr \Tr
\max \sup
\min \inf
\sqrt √
\frac \dfrac \tfrac \cfrac \nicefrac
\forall ∀
\exists ∃
\quad \qquad
\\ \newline \cr
\implies \Rightarrow \Longrightarrow ⇒ ⟹
\iff \Leftrightarrow \Longleftrightarrow \longleftrightarrow ⇔ ⟺ ⟷
\impliedby \Leftarrow \Longleftarrow \longleftarrow ⇐ ⟸ ⟵
\therefore ∴
\mathbb{E} 𝔼
\mathbb{P} ℙ
\mathbb{R} ℝ \Re
\mathbb{1} 𝟙
\mathcal{S} 𝒮
\mathcal{A} 𝒜
""")
    | GREEK
    | {spelling: sign for spelling, sign in RELATIONS.items() if spelling != "~"}
)

ACCENTS = _table(r"""
\hat \widehat \Hat
\tilde \widetilde \Tilde
\bar \overline \Bar
\dot
\check \widecheck
\breve
""")
COMBINING_ACCENTS = {"\u0302": "\\hat", "\u0303": "\\tilde", "\u0304": "\\bar", "\u0305": "\\bar"}
WORDS = _table(r"""
\log log ln
\exp exp
\max max sup
\min min inf
\argmax argmax Argmax argsup
\argmin argmin Argmin arginf
\arg arg
\Pr Pr Prob
\Var Var var
\Cov Cov cov
\KL KL
\TV TV
\clip clip
\softmax softmax
\lim lim
\diag diag
\det det
\tr tr Tr trace
\tanh tanh
\mathbb{E} Exp
⊤ top
""")
# The words that are also recognised when typed as bare letters.
# `Pr` may also be a matrix times a reward, and `TV` an operator on a value, so these need what follows them.
BARE_WORD = re.compile(
    r"argmax|argmin|log|exp|max|min|Var|Cov|KL|ln|"
    r"Pr(?= ?(?:[(\[]|\\(?:\{|left|[bB]ig)))|TV(?= ?(?:\\left)?\( ?(?:\\pi|[pqP]))"
)

FONTS = _table(r"""
bb \mathbb \mathds \mathbbm \Bbb \mathbbold
cal \mathcal \mathscr \mathfrak \cal
bold \mathbf \boldsymbol \bm \pmb \vec \bf \bold \symbf \mathbfit
upright \mathrm \mathsf \mathit \mathtt \operatorname \rm \sf \it \mathnormal \operatornamewithlimits
""")
FONT_SWITCHES = _commands("cal bf rm sf it")
TEXT = _commands("text textrm textsf textbf textit texttt textsc textnormal textup mbox hbox emph")
ROW_TEXT = _commands("intertext shortintertext")
SIZES = _commands(" ".join(f"{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")))
SMALL_PRINT = _commands("scriptstyle small footnotesize scriptsize tiny")
INVISIBLE = _commands(
    ", ; ! : > enspace thinspace medspace thickspace negthinspace space displaystyle textstyle scriptstyle limits "
    "nolimits nonumber notag allowbreak displaybreak nobreak small footnotesize scriptsize tiny large Large "
    "normalsize qedhere qed hfill strut mathstrut relax hline pause protect qty"
) | {" ", "\\ ", "~", "\\\n"}
# These end a proof, but inside an expression they stand for a blank.
END_MARKS = _commands("square blacksquare Box") | set("∎□■")
# Commands whose argument is not part of the formula.
DROPS_ARGUMENT = _commands(
    "label tag hspace vspace phantom hphantom vphantom color eqref ref cref Cref vdotswithin mspace footnote cite"
)
TAKES_LENGTH = _commands("hskip vskip kern mkern mskip")
# Commands that show their last argument as it is, by the number of arguments before it.
SHOWS_ARGUMENT = dict.fromkeys(
    _commands(
        "boxed cancel bcancel xcancel mathop mathrel mathbin mathord mathopen mathclose mathclap mathllap mathrlap "
        "smash alert underline fbox lefteqn shoveleft shoveright ensuremath underbrace overbrace "
        "underbracket overbracket"
    ),
    0,
) | dict.fromkeys(_commands("textcolor colorbox mathcolor"), 1)
BRACES = _commands("underbrace overbrace underbracket overbracket")
LAYOUTS = frozenset(
    _table("""
align aligned alignat alignedat flalign split gather gathered eqnarray multline multlined
equation array displaymath subarray subequations dmath IEEEeqnarray
""")
)
TAKES_COLUMNS = frozenset(("array", "subarray", "alignat", "alignedat", "IEEEeqnarray"))
MATRICES = {"bmatrix": "[]", "pmatrix": "()", "Bmatrix": "()", "matrix": "()"}

OPENERS = {"(": ")", "[": "]", "\\{": "\\}", "⟨": "⟩", "{": "}", "\\lvert": "\\rvert", "\\lVert": "\\rVert"}
CLOSERS = frozenset(OPENERS.values())
BIG_OPERATORS = _commands("sum prod int max min argmax argmin bigcap bigcup lim")
PREFIX_OPERATORS = BIG_OPERATORS | _commands("log exp") | {"∇"}
BINARY_SIGNS = frozenset(("+", "-", "·", "⊙", "/", "∩", "∪", "\\pm", "\\mp"))
# Commands that are known not to be relations, whether or not they can be read.
OTHER_COMMANDS = _commands(
    "sin cos tan tanh sinh cosh det dim ker deg tr Tr rank sgn sign limsup liminf binom choose mod bmod pmod circ "
    "oplus otimes setminus backslash mid neg lnot complement emptyset varnothing lfloor rfloor lceil rceil dagger oint "
    "iint bigoplus bigotimes triangle cases matrix group remark unclosed unopened cancelto because"
)
KNOWN_COMMANDS = frozenset().union(
    ALIASES.values(), WORDS.values(), ACCENTS, BIG_OPERATORS, BINARY_SIGNS, OPENERS, CLOSERS, END_MARKS, OTHER_COMMANDS
)


def is_unknown(text: str) -> bool:
    """Tell whether a cleaned token is a command or a mathematical sign that no table lists."""
    is_command = text[0] == "\\" and text[1:].isalpha()
    is_sign = len(text) == 1 and not text.isascii() and unicodedata.category(text) == "Sm"
    return (is_command or is_sign) and text not in KNOWN_COMMANDS


def is_text(text: str) -> bool:
    return text.startswith("\\text{")


def ends_operand(text: str) -> bool:
    return text in CLOSERS or text in ("'", "*", "!") or _is_atom(text)


def starts_operand(text: str) -> bool:
    is_function = text in WORDS.values() or text in PREFIX_OPERATORS or text in ACCENTS or text in ("\\frac", "\\sqrt")
    return is_function or (text in OPENERS and text != "{") or _is_atom(text)


def _is_atom(text: str) -> bool:
    is_letter_or_number = text.replace(".", "").isalnum() and text not in RELATION_SIGNS
    return is_letter_or_number or text == "∞" or text.startswith(("\\mathbb{", "\\mathcal{"))
