"""What the spelling of a formula says about the conventions, whether or not the formula can be judged."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from symcheck.core.linear import constant
from symcheck.resolve import letters
from symcheck.syntax.indices import gap, linear
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import Node, Symbol, is_named, is_relation, mapped, operands

# A sum may start at 1 although time starts at 0, so that spelling rules out no other reading.
INCONCLUSIVE = frozenset({("time", "1")})


def _first_times(symbols: list[Symbol]) -> Iterator[int | None]:
    """Yield the times of s_0 or a_1, and those at which sums over the time of a state or an action start."""
    times = {letters.time_of(x) for x in symbols if letters.sort_of(x)}
    yield from (constant(linear(time)) for time in times if time)
    for limit in (x.sub for x in symbols if is_named(x, "\\sum", "\\prod") and x.sub and is_relation(x.sub, "=")):
        index, start = operands(limit, "relation")
        if index in times:
            yield constant(linear(start))


@lru_cache(maxsize=4096)
def evidence(*sides: Node) -> dict[str, str]:
    """Return each convention for which the two sides of a step are spelled as one reading has it, with that reading."""
    symbols = [symbol for side in sides for symbol in letters.symbols_in(side)]
    found = {}
    if starts := {0, 1}.intersection(_first_times(symbols)):
        found["time"] = str(min(starts))
    leads = {gap(letters.time_of(x), Symbol("t")) for x in symbols if x.name in letters.REWARDS}
    is_of_a_move = any(letters.sort_of(x) and x.name not in letters.REWARDS and x.sub == Symbol("t") for x in symbols)
    if is_of_a_move and (firsts := {0, 1}.intersection(leads)):
        found["first-reward"] = "t+1" if min(firsts) else "t"
    return found


def with_parameters(*sides: Node) -> tuple[Node, ...]:
    """Set apart the x of π_x(a|s) or J(π_x), which is a parameter and no state."""
    symbols = [symbol for side in sides for symbol in letters.symbols_in(side)]
    scripts = {plain(x.sub) for x in symbols if x.name == "π" and x.sub} & letters.ITALICS.keys()
    has_states = any(x.name in ("s", "S", "J", "M") for x in symbols)

    def respelled(node: Node) -> Node:
        if isinstance(node, Symbol) and node.name in scripts and not (node.sup and letters.mentions(node.sup, "π")):
            node = replace(node, name=letters.ITALICS[node.name])
        return mapped(node, respelled)

    return tuple(map(respelled, sides)) if scripts and has_states else sides
