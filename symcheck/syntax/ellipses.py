"""Rewrite each ellipsis as the indexed sum, product or list that its two ends show."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from symcheck.core.linear import constant, plus
from symcheck.syntax.indices import Index, as_node, gap, linear, shifted
from symcheck.syntax.patterns import (
    ONE,
    NoPattern,
    alike,
    differences,
    literal_subscripts,
    new_index,
    substitute,
    template,
)
from symcheck.syntax.printing import plain
from symcheck.syntax.spellings import PREFIX_OPERATORS
from symcheck.syntax.tree import (
    Group,
    Joined,
    Node,
    Product,
    Spread,
    Sum,
    Symbol,
    Unreadable,
    covering,
    descendants,
    factors,
    is_named,
    list_of,
    mapped,
    operands,
    product_of,
)

LONGEST_CYCLE = 3


class Sequence(NamedTuple):
    term: Node
    counter: Symbol
    low: Index
    high: Index | None
    first: Node | None = None  # the first term as shown, where it has dropped conditions that the others have

    def at(self, value: Index, earliest: int = 0) -> Node:
        return _written_out(substitute(self.term, self.counter, value), earliest)

    def as_node(self, operator: str) -> Node:
        if self.first is not None:
            rest = self._replace(low=plus(self.low, {None: 1}), first=None).as_node(operator)
            return Group(
                "{", Sum((1, 1), (self.first, rest)) if operator == "\\sum" else Product((*factors(self.first), rest))
            )
        term = substitute(self.term, self.counter, plus(self.low, {self.counter: 1}))
        high = Symbol("∞") if self.high is None else as_node(plus(self.high, self.low, -1))
        sign = Symbol(operator, sub=Joined("relation", ("=",), (self.counter, as_node({}))), sup=high)
        return Group("{", Product((sign, Group("(", term))))


def _written_out(node: Node, earliest: int) -> Node:
    """Expand the lists of known length, and drop the conditions that lie before the earliest time."""
    node = mapped(node, lambda child: _written_out(child, earliest))
    if not isinstance(node, Joined) or node.kind != "given" or len(node.operands) != 2:
        return node
    kept: list[Node] = []
    for item in operands(node.operands[1]):
        low, high = (
            (constant(linear(end)) for end in (item.low, item.high)) if isinstance(item, Spread) else (None, None)
        )
        if isinstance(item, Spread) and low is not None and high is not None and high - low < 20:
            kept += [replace(item.symbol, sub=as_node({None: time})) for time in range(low, high + 1)]
        elif min(literal_subscripts(item), default=earliest) >= earliest:
            kept.append(item)
    kept.sort(key=lambda item: repr(item))
    return replace(node, operands=(node.operands[0], list_of(kept))) if kept else node.operands[0]


def _proposals(before: list[Node], end: Node | None) -> Iterator[Sequence]:
    """Yield sequences whose `low` term might be the last of `before`, and whose `high` term might be `end`."""
    last, index = before[-1], new_index(*before, *([end] if end else []))
    if len(before) > 1 and differences(before[-2], last):
        with suppress(NoPattern):
            term = template(before[-2], last, {None: 1}, index)
            steps, spans = differences(before[-2], last) or [], differences(before[-2], end) if end else None
            if end is None:
                yield Sequence(term, index, {None: 1}, None)
            for step, span in zip(steps, spans or [], strict=False):
                if constant(step) in (1, -1):
                    yield Sequence(term, index, {None: 1}, plus({}, span, step[None]))
    if end is None:
        return
    for span in differences(last, end) or []:
        # A range runs upwards: from 1 to n, not from n to 1.
        rising = next((multiple for key, multiple in span.items() if key), span.get(None, 0)) > 0
        distance = span if rising or any(multiple > 0 for key, multiple in span.items() if key) else plus({}, span, -1)
        with suppress(NoPattern):
            yield Sequence(template(last, end, distance, index), index, {}, distance)
    scripts = [linear(x.sub) for x in descendants(end) if isinstance(x, Symbol)] + [linear(end)]
    for variable in {key: None for form in scripts if form for key in form if key}:
        for start in {time + step: None for time in literal_subscripts(last) or [1] for step in (0, 1, -1)}:
            yield Sequence(substitute(end, variable, {index: 1}), index, plus({}, {None: start}), {variable: 1})


def _fit(before: list[Node], end: Node | None, earliest: int) -> tuple[Sequence, int]:
    """Find the sequence that runs up to `end`, and how many of the terms `before` the dots belong to it."""
    shown = [_written_out(node, earliest) for node in before]
    for sequence in _proposals(before, end):
        if end and sequence.high is not None and not alike(sequence.at(sequence.high), _written_out(end, 0)):
            continue
        count = 0
        while count < len(shown) and alike(
            sequence.at(plus(sequence.low, {None: -count}), earliest), shown[-1 - count]
        ):
            count += 1
        sequence = sequence._replace(low=plus(sequence.low, {None: 1 - count}))
        previous = sequence.at(plus(sequence.low, {None: -1}), earliest)
        # A term of the same shape that does not fit, or one that fits further left, shows another pattern.
        off_pattern = count < len(shown) and differences(shown[-1 - count], shown[-count]) is not None
        if count and not off_pattern and not any(alike(previous, node) for node in shown[: len(shown) - count]):
            whole = alike(sequence.at(sequence.low, earliest - 1), shown[-count])
            return sequence._replace(first=None if whole else before[-count]), count
    raise NoPattern


def _rolled_up(node: Node) -> Node:
    """Write a bracket that lists a few terms of a sequence as a sum, so that its length can be part of a pattern."""
    if isinstance(node, Group) and isinstance(node.body, Sum) and node.body.signs[:2] == (1, 1) and not node.sup:
        *before, end = node.body.terms
        sequence, count = _fit(before, end, 0)
        if count == len(before) and -1 not in node.body.signs:
            return sequence.as_node("\\sum")
    return mapped(node, _rolled_up)


def _expand(items: list[Node], signs: list[int], operator: str) -> tuple[list[Node], list[int]]:
    """Replace the first ellipsis among the items."""
    dots = next(place for place, item in enumerate(items) if is_named(item, "…"))
    after = items[dots + 1 :]
    earliest = min((time for item in items[:dots] for time in literal_subscripts(item)), default=0)
    for cycle in range(1, min(LONGEST_CYCLE, dots) + 1):
        for turn in range(cycle):
            with suppress(NoPattern):
                found, used = [], set()
                for family in range(cycle):
                    end = dots + 1 + (family + turn) % cycle
                    if after and (end >= len(items) or is_named(items[end], "…")):
                        raise NoPattern
                    places = list(range(dots - cycle + family, -1, -cycle))[::-1]
                    sign = signs[places[-1]]
                    places = places[max((i + 1 for i, place in enumerate(places) if signs[place] != sign), default=0) :]
                    sequence, count = _fit([items[place] for place in places], items[end] if after else None, earliest)
                    used |= {dots, *places[-count:]}
                    while after and sequence.high is not None and end < len(items) and signs[end] == sign:
                        used.add(end)
                        end += cycle
                        following: Index = plus(sequence.high, ONE)
                        if (
                            end >= len(items)
                            or signs[end] != sign
                            or not alike(sequence.at(following), _written_out(items[end], 0))
                        ):
                            break
                        sequence = sequence._replace(high=following)
                    found.append((sequence, sign))
                if used != set(range(min(used), max(used) + 1)) or (after and dots + cycle not in used):
                    raise NoPattern
                if cycle == 1 and signs[dots] != found[0][1]:
                    raise NoPattern
                stop = max(used) + 1
                if stop == len(items) - 1 and is_named(items[stop], "…"):
                    found, stop = [(sequence._replace(high=None), sign) for sequence, sign in found], stop + 1
                nodes = [replace(sequence.as_node(operator), span=covering(items)) for sequence, _ in found]
                start = min(used)
                return items[:start] + nodes + items[stop:], signs[:start] + [sign for _, sign in found] + signs[stop:]
    # What follows an open-ended sequence may be no part of it, as in `r_0 + γ r_1 + ... - V(s_0)`.
    unlike = after and dots > 1 and not any(differences(items[dots - 1], item) for item in after)
    if unlike and signs[dots + 1] != signs[dots] and not is_named(after[0], "…"):
        head, head_signs = _expand(items[: dots + 1], signs[: dots + 1], operator)
        return head + after, head_signs + signs[dots + 1 :]
    raise NoPattern


def _distributed(node: Sum) -> Sum:
    """Multiply out `a + γ(b + γ(c + ...))`."""
    *prefix, last = factors(node.terms[-1])
    if not isinstance(last, Group) or not isinstance(last.body, Sum) or last.sup or last.bracket not in "([":
        return node
    inner = _distributed(last.body)
    terms = [term if is_named(term, "…") else product_of([*prefix, *factors(term)]) for term in inner.terms]
    signs = [node.signs[-1] * sign for sign in inner.signs]
    return Sum((*node.signs[:-1], *signs), (*node.terms[:-1], *terms), span=node.span)


def _in_pairs(terms: list[Node], signs: list[int]) -> tuple[list[Node], list[int]] | None:
    """Bracket each term of `R_1 - g + R_2 - g + ...` with the constant that follows it."""
    dots = next(place for place, term in enumerate(terms) if is_named(term, "…"))
    if dots < 4 or (terms[dots - 1], signs[dots - 1]) != (terms[dots - 3], signs[dots - 3]):
        return None
    grouped: list[tuple[Node, int]] = []
    for term, sign in zip(terms, signs, strict=True):
        if grouped and (term, sign) == (terms[dots - 1], signs[dots - 1]):
            earlier, own = grouped.pop()
            grouped.append((Group("(", Sum((own, sign), (earlier, term)), span=covering([earlier, term])), 1))
        else:
            grouped.append((term, sign))
    return [term for term, _ in grouped], [sign for _, sign in grouped]


def _sum(node: Sum) -> Node:
    try:
        terms, signs = [_rewrite(term) if not is_named(term, "…") else term for term in node.terms], list(node.signs)
    except Unreadable:
        if (flat := _distributed(node)) == node:
            raise
        return _sum(flat)
    while any(is_named(term, "…") for term in terms):
        try:
            terms, signs = _expand(terms, signs, "\\sum")
        except NoPattern:
            terms, signs = _in_pairs(terms, signs) or ([_rolled_up(term) for term in terms], signs)
            terms, signs = _expand(terms, signs, "\\sum")
    return Sum(tuple(signs), tuple(terms), span=node.span)


def _product(node: Product) -> Node:
    items: list[Node] = []
    for factor in node.factors:
        factor = factor if is_named(factor, "…") else _rewrite(factor)
        applied = isinstance(factor, Group) and items and isinstance(items[-1], Symbol)
        if applied and not is_named(items[-1], "…", "·", *PREFIX_OPERATORS):
            items[-1] = product_of([items[-1], factor])
        else:
            items.append(factor)
    items = [item for item in items if not is_named(item, "·")]
    while any(is_named(item, "…") for item in items):
        items, _ = _expand(items, [1] * len(items), "\\prod")
    return Product(tuple(factor for item in items for factor in factors(item)), span=node.span)


def _list(items: list[Node]) -> list[Node]:
    """Each letter of `s_1, a_1, ..., s_T` runs from its first subscript to its last, in turn with the others."""
    dots = next(place for place, item in enumerate(items) if is_named(item, "…"))

    def letter(item: Node) -> Symbol | None:
        return replace(item, sub=None) if isinstance(item, Symbol) and linear(item.sub) is not None else None

    start, stop = dots, dots + 1
    while start and letter(items[start - 1]):
        start -= 1
    letters = list(dict.fromkeys(map(letter, items[start:dots])))
    while stop < len(items) and letter(items[stop]) in letters:
        stop += 1
    if not letters or any(is_named(item, "…") for item in items[dots + 1 :]):
        raise NoPattern

    def times(part: list[Node], symbol: Symbol | None) -> list[Node]:
        return [item.sub for item in part if isinstance(item, Symbol) and item.sub and letter(item) == symbol]

    before, after = items[start:dots], items[dots + 1 : stop]
    steps = {
        gap(y, x)
        for symbol in letters
        for part in (before, after)
        for x, y in zip(times(part, symbol), times(part, symbol)[1:], strict=False)
    }
    final = letter(after[-1]) if after else None
    if not steps and final:
        distance = plus(linear(times(after, final)[-1]) or {}, linear(times(before, final)[0]) or {}, -1)
        rising = any(multiple > 0 for key, multiple in distance.items() if key) or (constant(distance) or 0) > 0
        steps = {1 if rising else -1}
    step = steps.pop() if steps else 1
    if steps or step not in (1, -1) or (step < 0 and not after):
        raise NoPattern
    spreads: list[Node] = []
    for symbol in letters:
        assert symbol is not None
        first, last = times(before, symbol)[0], next(reversed(times(after, symbol)), None)
        if last is None and final:
            # It keeps the distance from the final letter that it has where the list last shows it before that one.
            shown = [item for item in before if letter(item) in (symbol, final)]
            anchor = max(place for place, item in enumerate(shown) if letter(item) == final)
            own = times(shown[:anchor], symbol)
            lead = gap(own[-1] if own else shifted(first, -step), times(shown, final)[-1])
            if lead is None:
                raise NoPattern
            last = shifted(times(after, final)[-1], lead)
        low, high = (first, last) if step > 0 or last is None else (last, first)
        spreads.append(Spread(symbol, low, high, span=covering(items[start:stop])))
    return items[:start] + spreads + items[stop:]


def _list_items(item: Node) -> tuple[Node, ...]:
    """Set the dots apart from an item with no comma between them, and from the `~ π` that may end a trajectory."""
    if isinstance(item, Joined) and item.signs == ("~",) and is_named(item.operands[0], "…"):
        return item.operands[0], replace(item, operands=(Symbol("τ", span=item.span), item.operands[1]))
    parts = factors(item)
    return parts if len(parts) == 2 and any(is_named(part, "…") for part in parts) else (item,)


def _with_relation_on_run(items: list[Node]) -> list[Node] | None:
    """In `y_1, ..., y_K ~ π` the sign is about the whole run, though it binds more tightly than the commas."""
    for place, (dots, last) in enumerate(pairwise(items), 1):
        if (
            is_named(dots, "…")
            and isinstance(last, Joined)
            and last.signs in (("~",), ("in",))
            and plain(last.operands[0]) != "τ"
        ):
            *before, run = _list([*(x if is_named(x, "…") else _rewrite(x) for x in items[:place]), last.operands[0]])
            related = replace(last, operands=(run, _rewrite(last.operands[1])))
            return [*before, related, *operands(_rewrite(list_of(items[place + 1 :])) if items[place + 1 :] else None)]
    return None


def _rewrite(node: Node) -> Node:
    try:
        if isinstance(node, Sum):
            return _sum(node)
        if isinstance(node, Product) and any(is_named(factor, "…") for factor in node.factors):
            return _product(node)
        if isinstance(node, Joined) and node.kind == "list":
            items = [part for item in node.operands for part in _list_items(item)]
            if (drawn := _with_relation_on_run(items)) is not None:
                return replace(list_of(drawn), span=node.span)
            if any(is_named(item, "…") for item in items):
                return replace(list_of(_list([x if is_named(x, "…") else _rewrite(x) for x in items])), span=node.span)
        if is_named(node, "…"):
            raise NoPattern
    except NoPattern:
        dots = next(part for part in descendants(node) if is_named(part, "…"))
        raise Unreadable("the ellipsis shows no single pattern", dots.span) from None
    return mapped(node, _rewrite)


def without_ellipses(node: Node) -> Node:
    return node if is_named(node, "…") else _rewrite(node)
