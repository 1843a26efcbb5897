"""The geometry of a counterexample's state diagrams: one Markov chain an action, with its states on a circle."""

import cmath
from fractions import Fraction
from typing import NamedTuple

from symcheck.checking.results import Counterexample, Parameter

RADIUS = 25
_MOST_STATES_WITH_LABELS = 5
_LARGEST_DRAWN = 8
_LETTER_WIDTH = 7


# Points are complex numbers, with y pointing down as in SVG.
class Circle(NamedTuple):
    centre: complex
    state: int
    reward: str


class Arrow(NamedTuple):
    path: str
    arrowhead: str
    label: str
    label_centre: complex
    matters: bool


class Diagram(NamedTuple):
    caption: str
    corner: complex
    size: complex
    nodes: list[Circle]
    edges: list[Arrow]


def diagrams(example: Counterexample) -> list[Diagram]:
    if not example.has_mdp or max(example.states, example.actions) > _LARGEST_DRAWN:
        return []
    kernels = dict.fromkeys(p.symbol for p in example.parameters if p.role == "transition") or {"": None}
    depends_on_action = any(p.role in ("transition", "reward") for p in example.parameters)
    return [
        _diagram(example, kernel, action, f"action {action}" + (f" under {kernel}" if len(kernels) > 1 else ""))
        if depends_on_action
        else _diagram(example, kernel, action, "any action")
        for kernel in kernels
        for action in range(example.actions if depends_on_action else 1)
    ]


def _diagram(example: Counterexample, kernel: str, action: int, caption: str) -> Diagram:
    count = example.states
    outward = [-cmath.exp(2j * cmath.pi * state / count) if count > 1 else -1j for state in range(count)]
    centres = [direction * (32 * count if count > 1 else 0) for direction in outward]
    if count == 2:
        outward = [-1j, -1j]  # loops above keep the picture narrow enough for a phone
    nodes = [Circle(centres[s], s, _reward(example, (s,), (s, action))) for s in range(count)]
    edges = []
    for move in _moves(example, kernel, action):
        state, _, target = move.arguments
        label = ", ".join(filter(None, [_short(move.value), _reward(example, move.arguments)]))
        if count > _MOST_STATES_WITH_LABELS:
            label = ""
        if state == target:
            edges.append(_loop(centres[state], outward[state], label, move.matters))
        else:
            edges.append(_arc(centres[state], centres[target], label, move.matters))
    extents = [(node.centre, complex(RADIUS + 12, RADIUS + 6)) for node in nodes]
    extents += [(edge.label_centre, complex(len(edge.label) * _LETTER_WIDTH / 2 + 8, 14)) for edge in edges]
    corners = [centre + sign * half for centre, half in extents for sign in (1, -1)]
    low = complex(min(c.real for c in corners), min(c.imag for c in corners))
    high = complex(max(c.real for c in corners), max(c.imag for c in corners))
    return Diagram(caption, low, high - low, nodes, edges)


def _moves(example: Counterexample, kernel: str, action: int) -> list[Parameter]:
    if example.states == 1:
        return [Parameter("", kernel, "transition", (0, action, 0), "1")]
    moves = (p for p in example.parameters if p.role == "transition" and len(p.arguments) == 3)
    return [p for p in moves if (p.symbol, p.arguments[1]) == (kernel, action) and p.value != "0"]


def _reward(example: Counterexample, *arguments: tuple[int, ...]) -> str:
    rewards = [p for p in example.parameters if p.role == "reward" and p.matters and p.arguments in arguments]
    return f"{rewards[0].symbol} = {_short(rewards[0].value)}" if len(rewards) == 1 else ""


def _short(value: str) -> str:
    try:
        return value if len(value) <= 5 else f"≈{float(Fraction(value)):.2g}"
    except (ValueError, OverflowError):
        return "…"


def _arc(source: complex, target: complex, label: str, matters: bool) -> Arrow:
    along = (target - source) / abs(target - source)
    bend = cmath.exp(-0.4j)
    start, end = source + RADIUS * along * bend, target - RADIUS * along / bend
    control = (source + target) / 2 - 28j * along
    # Off centre, so that the labels of crossing arcs stay apart.
    middle = 0.36 * start + 0.48 * control + 0.16 * end
    path = f"M{_point(start)} Q{_point(control)} {_point(end)}"
    return Arrow(path, _arrowhead(end, end - control), label, middle, matters)


def _loop(centre: complex, outward: complex, label: str, matters: bool) -> Arrow:
    turn = cmath.exp(0.5j)
    start, end = centre + RADIUS * outward / turn, centre + RADIUS * outward * turn
    first, second = centre + 2.9 * (start - centre), centre + 2.9 * (end - centre)
    path = f"M{_point(start)} C{_point(first)} {_point(second)} {_point(end)}"
    clearance = 9 + abs(outward.real) * len(label) * _LETTER_WIDTH / 2
    return Arrow(path, _arrowhead(end, end - second), label, centre + (2.2 * RADIUS + clearance) * outward, matters)


def _arrowhead(tip: complex, direction: complex) -> str:
    unit = direction / abs(direction)
    return " ".join(_point(tip - unit * offset) for offset in (0, 9 + 4j, 9 - 4j))


def _point(point: complex) -> str:
    return f"{point.real:.1f},{point.imag:.1f}"
