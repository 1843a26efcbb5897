"""What the usual letters of RL notes stand for, for the layers that edit or compare text without resolving it."""

from symcheck.resolve import letters
from symcheck.syntax.printing import plain
from symcheck.syntax.spellings import GREEK
from symcheck.syntax.tree import Node, Symbol, is_named
from symcheck.theories import signatures

DISCOUNT, POLICY, START, VISITATION, REWARD, ADVANTAGE = "γ", "π", "μ", "d", "r", "A"
KERNELS = ("P", "p")
RATES = (DISCOUNT, "λ")
CONSTANTS = (*RATES, "α", "β", "ε")
# The ends of its range at which a rate gives a well-known special case.
SPECIAL_VALUES = {DISCOUNT: ("1",), "λ": ("1", "0")}
GREEK_LETTERS = frozenset(GREEK.values())
# Greek letters with a part of their own to play, which no one writes in mistake for another.
UNMISTAKABLE = frozenset((POLICY, DISCOUNT, "τ", "θ"))
# Letters that take the same scripts and are confused with one another: a return and one reward.
CONFUSED = {"G": "R", "R": "G"}
# The letters that take a time, those that take a policy, and the usual times. Each is a set of characters.
TIMED, OF_A_POLICY, OF_THE_OPTIMUM, TIMES = "sSaArRG", "VvQqAd", "VvQq", "tk"

_STATE_VALUES, _ACTION_VALUES = ("V", "v"), ("Q", "q")
_HORIZONS = ("T", "H")
_OPERATORS = ("T", "B", "\\mathcal{T}", "\\mathcal{B}", "\\mathcal{J}")
_SYNONYMS = (
    frozenset((*_STATE_VALUES, "J", "\\mathcal{J}", "η")),
    frozenset(_ACTION_VALUES),
    letters.REWARDS,
    letters.EXPECTATIONS,
    letters.PROBABILITIES,
)
_COMMANDS = {letter: command for command, letter in reversed(GREEK.items()) if command[0] == "\\"}


def latex(letter: str) -> str:
    return _COMMANDS.get(letter, letter)


def synonyms(name: str) -> frozenset[str]:
    """Return the names under which authors write the same quantity."""
    return next((names for names in _SYNONYMS if name in names), frozenset((name,)))


def quantities(name: str) -> frozenset[str]:
    """Return the names of the standard quantities that a letter stands for."""
    kinds = (
        (_SYNONYMS[0], (signatures.VALUE, signatures.OPTIMAL_VALUE)),
        (_SYNONYMS[1], (signatures.ACTION_VALUE, signatures.OPTIMAL_ACTION_VALUE)),
    )
    return frozenset(signature.name for names, own in kinds if name in names for signature in own)


def mentions_discount(node: Node) -> bool:
    return letters.mentions(node, DISCOUNT)


def is_bare_rate(node: Node | None) -> bool:
    return any(node == Symbol(rate) for rate in RATES)


def is_policy(node: Node) -> bool:
    return is_named(node, POLICY)


def is_optimal_mark(node: Node) -> bool:
    return is_named(node, "*")


def is_state_value(node: Node) -> bool:
    return is_named(node, *_STATE_VALUES)


def is_advantage(node: Node) -> bool:
    """The same letter with a time is an action."""
    return isinstance(node, Symbol) and node.name == ADVANTAGE and not is_timed_action(node)


def is_timed_action(node: Node) -> bool:
    return isinstance(node, Symbol) and node.name == ADVANTAGE and bool(letters.time_of(node)) and not node.sup


def is_value(node: Node) -> bool:
    return is_named(node, *_STATE_VALUES, *_ACTION_VALUES) or is_advantage(node)


def value_letters(like: Symbol) -> tuple[str, str]:
    """Return the letters of the state value and the action value, in the case that a symbol has."""
    small = like.name.islower()
    return _STATE_VALUES[small], _ACTION_VALUES[small]


def is_visitation(node: Node) -> bool:
    return is_named(node, VISITATION)


def is_largest_reward(node: Node) -> bool:
    return is_named(node, *letters.REWARDS) and "max" in plain(node)


def is_operator(node: Node) -> bool:
    """Whether a symbol acts on what follows it, like T^π. A bare T may be a horizon."""
    if not isinstance(node, Symbol):
        return False
    return node.name == "Π" or (node.name in _OPERATORS and (bool(node.sub or node.sup) or node.name not in _HORIZONS))


def is_horizon(name: str) -> bool:
    return name in _HORIZONS


def ends_a_range(name: str) -> bool:
    """Whether an integer is a size such as T or N, rather than a place such as t or k."""
    return name.isupper()


def at_the_time_of(variable: Symbol, timed: Symbol) -> Symbol:
    """Return the trajectory's variable that `variable` is a value of: A_t for a, beside S_t."""
    return Symbol(variable.name.upper() if timed.name.isupper() else variable.name, sub=letters.time_of(timed))
