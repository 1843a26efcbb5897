"""Edits that undo slips in symbols: indices, primes, policies, values, sums, weights and conditions."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, pairwise, permutations

from symcheck.documents.source import Span
from symcheck.explain.edits import Edit, Shows, quoted
from symcheck.explain.parts import Parts, arguments, bound_by, units
from symcheck.explain.site import Site
from symcheck.resolve import letters, vocabulary
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import NOWHERE, Group, Node, Spread, Sum, Symbol, descendants, factors, is_named, operands

_OFFSET = re.compile(r"(.*?)\s*([+-]?)\s*(\d+)", re.S)
SHOWN_BY = {"state": Shows.WITH_STATES, "action": Shows.WITH_ACTIONS}


def _shows(node: Node) -> Shows:
    return SHOWN_BY.get(letters.sort_of(node) or "", Shows.UNKNOWN)


def _shows_through(carrier: Node) -> Shows:
    """Where a change of index shows, given what carries the index."""
    if is_named(carrier, *letters.REWARDS):
        return Shows.WITH_EITHER
    return Shows.ALWAYS if is_named(carrier, *letters.CONSTANTS) else _shows(carrier)


def _shifted(index: str, by: int) -> str:
    match = _OFFSET.fullmatch(index)
    if match and not match[1]:
        return str(int(index.replace(" ", "")) + by)
    stem, offset = (match[1], int(match[2] + match[3])) if match and match[2] else (index, 0)
    return f"{stem}{offset + by:+}" if offset + by else stem


def off_by_one(site: Site) -> Iterator[Edit]:
    for index, carrier in site.own.indices:
        text = site.page.spelled(index)
        for by in (1, -1):
            shifted = _shifted(text, by)
            if shifted != "-1" and not (shifted == "0" and is_named(carrier, *letters.CONSTANTS)):
                yield site.page.replace(index, shifted, _shows_through(carrier), carrier)


def wrong_indices(site: Site) -> Iterator[Edit]:
    page = site.page
    for index, carrier in site.own.indices:
        shows = _shows_through(carrier)
        leaves: list[Node] = [x for x in descendants(index) if isinstance(x, Symbol)] or [index]
        for leaf in leaves:
            others = [text for node, text in site.counters.items() if node != leaf]
            starts = ["0", "1"] if leaf is index and shows is not Shows.ALWAYS else []
            yield from (page.replace(leaf, other, shows, carrier) for other in (*others, *starts))
        text = page.spelled(index)
        if (offset := _OFFSET.fullmatch(text)) and int(offset[3]) > 2:
            yield page.replace(index, text[: offset.start(3)] + "1", shows, carrier)
        for sign in re.finditer("[+-]", text):
            flipped = text[: sign.start()] + "+-"[sign[0] == "+"] + text[sign.end() :]
            yield page.replace(index, flipped, shows, carrier)
    for binder in site.own.binders:
        # That a horizon is infinite is a hypothesis, and no slip.
        if binder.sup and not is_named(binder.sup, "∞") and not vocabulary.is_horizon(plain(binder.sup)):
            yield page.replace(binder.sup, "\\infty", Shows.ALWAYS, binder)


def mismatched_times(site: Site) -> Iterator[Edit]:
    """Give a state and an action that are arguments of one symbol the same time."""
    for _, group in site.own.applications:
        timed = [(x, time) for x in arguments(group)[-2:] if (time := letters.time_of(x)) and time.span != NOWHERE]
        for (variable, time), (_, other) in permutations(timed, 2):
            if time != other:
                yield site.page.replace(time, site.page.spelled(other), _shows(variable), site.own.around(variable))


def wrong_variables(site: Site) -> Iterator[Edit]:
    """Put another state for a state, or another action for an action. Primes are the commonest case."""
    own = site.own
    for variable in own.variables:
        timed = letters.time_of(variable) is not None
        for other, text in site.of_sort(letters.sort_of(variable)).items():
            if other != variable and (letters.time_of(other) is not None) == timed:
                yield site.page.replace(variable, text, _shows(variable), own.around(variable))


def swapped_arguments(site: Site) -> Iterator[Edit]:
    page = site.page
    for _, group in site.own.applications:
        for first, second in combinations(arguments(group), 2):
            x, y = page.span(first), page.span(second)
            text = page.spelled(y) + page.text[x.end : y.start] + page.spelled(x)
            shows = _shows(first) if _shows(first) == _shows(second) else Shows.UNKNOWN
            yield page.replace(Span(x.start, y.end), text, shows, site.own.around(group))


def wrong_policies(site: Site) -> Iterator[Edit]:
    own, page = site.own, site.page
    scripts = {id(x) for symbol in own.symbols if vocabulary.is_value(symbol) for x in (symbol.sub, symbol.sup)}
    for symbol in own.symbols:
        if vocabulary.is_policy(symbol) or (vocabulary.is_optimal_mark(symbol) and id(symbol) in scripts):
            for other in (*site.policy_spellings(but=symbol), *["*"] * (id(symbol) in scripts)):
                yield page.replace(symbol, other, Shows.WITH_ACTIONS, own.around(symbol))


def wrong_accents(site: Site) -> Iterator[Edit]:
    """Use a letter as a neighbouring line marks it, such as the model's P̂ for P."""
    for symbol in site.own.symbols:
        if not vocabulary.is_policy(symbol) and not letters.sort_of(symbol) and symbol.name not in letters.INDICES:
            for parts in (site.own, *site.neighbours):
                for other in parts.symbols:
                    if other.name == symbol.name and (other.accent, other.primes) != (symbol.accent, symbol.primes):
                        text = parts.page.spelled(parts.letter(other))
                        yield site.page.replace(site.own.letter(symbol), text, within=site.own.around(symbol))


def wrong_letters(site: Site) -> Iterator[Edit]:
    """Put a Greek letter of the neighbouring lines for one that only this line has, and only once."""
    theirs = {x.name for parts in site.neighbours for x in parts.symbols}
    lacking = sorted((theirs - {x.name for x in site.own.symbols} | {vocabulary.DISCOUNT}) & vocabulary.GREEK_LETTERS)
    counts = Counter(symbol.name for symbol in site.own.symbols)
    for symbol in site.own.symbols:
        if symbol.name in vocabulary.GREEK_LETTERS - theirs - vocabulary.UNMISTAKABLE and counts[symbol.name] == 1:
            for text in filter(None, map(site.letter, lacking)):
                yield site.page.replace(site.own.letter(symbol), text, within=site.own.around(symbol))


def wrong_values(site: Site) -> Iterator[Edit]:
    """Write V for Q, Q for V or A, and the like."""
    own, page = site.own, site.page
    for symbol, group in own.applications:
        given, letter, whole = arguments(group), own.letter(symbol), own.around(group)
        if not vocabulary.is_value(symbol):
            continue
        of_state, of_pair = vocabulary.value_letters(symbol)
        state = page.span(given[0])
        head, closer = page.text[letter.end : state.end], page.text[page.span(given[-1]).end : page.span(group).end]
        span = Span(letter.start, group.span.end)
        if not vocabulary.is_state_value(symbol):
            shows = Shows.UNKNOWN if vocabulary.is_advantage(symbol) else Shows.WITH_ACTIONS
            yield page.replace(span, of_state + head + closer, shows)
        if len(given) > 1:
            others = (other for other in (of_pair, vocabulary.ADVANTAGE) if other != symbol.name)
            yield from (page.replace(letter, other, within=whole) for other in others)
        else:
            for action in site.of_sort("action").values():
                yield page.replace(span, f"{of_pair}{head},{action}{closer}", Shows.WITH_ACTIONS)


def first_steps(site: Site) -> Iterator[Edit]:
    """Write the reward for a return or an action value, and the start distribution for the visitation."""
    own, page = site.own, site.page
    for symbol in own.symbols:
        if symbol.sub and (other := vocabulary.CONFUSED.get(symbol.name)):
            yield page.replace(own.letter(symbol), other, Shows.ALWAYS, symbol)
    for symbol, group in own.applications:
        if vocabulary.is_visitation(symbol):
            yield page.replace(symbol, vocabulary.latex(vocabulary.START), Shows.WITH_STATES, own.around(group))
        elif vocabulary.is_value(symbol) and len(arguments(group)) > 1:
            yield page.replace(symbol, vocabulary.REWARD, Shows.ALWAYS, own.around(group))


def missing_sums(site: Site) -> Iterator[Edit]:
    own = site.own
    for variable, text in own.spellings([x for x in own.variables if x not in own.bound]).items():
        operators = ("\\sum", "\\max") if letters.sort_of(variable) == "action" else ("\\sum",)
        script = text if len(text) == 1 else f"{{{text}}}"
        for term in reversed(own.terms):
            if first := next((unit for unit in units(term) if variable in descendants(unit)), None):
                yield from (site.page.insert(f"{x}_{script}", first, _shows(variable)) for x in operators)


def weights(site: Site, variable: Node, name: str) -> Iterator[str]:
    """Yield the usual probabilities of a state or an action, with `name` in its place."""
    bar = " \\mid " if "\\mid" in site.page.spelled(site.own.tree) else "|"
    states = [text for node, text in site.of_sort("state").items() if node != variable]
    policies = site.policy_spellings()
    if letters.sort_of(variable) == "action":
        yield from (f"{policy}({name}{bar}{state})" for policy in policies for state in states)
        return
    kernel = site.letter(*vocabulary.KERNELS) or vocabulary.KERNELS[0]
    yield from (
        f"{kernel}({name}{bar}{state},{action})" for state in states for action in site.of_sort("action").values()
    )
    yield f"{vocabulary.latex(vocabulary.START)}({name})"
    yield from (f"{vocabulary.VISITATION}^{{{policy}}}({name})" for policy in policies)


def missing_weights(site: Site) -> Iterator[Edit]:
    for binder in site.own.binders:
        for variable in bound_by(binder) if binder.name == "\\sum" else ():
            for weight in weights(site, variable, site.page.spelled(variable)) if letters.sort_of(variable) else ():
                yield site.page.append(" " + weight, binder, _shows(variable))


def short_lists(site: Site) -> Iterator[Edit]:
    """End a list such as `s_1, a_1, ..., s_T, a_T` one state later."""
    for _, group in site.own.applications:
        for item in arguments(group):
            if isinstance(item, Spread) and item.high and (letter := site.letter(item.symbol.name)):
                last = f"{letter}_{{{_shifted(plain(item.high), 1)}}}"
                closer = site.page.span(Span(group.span.end - 1, group.span.end)).start
                yield Edit(Span(closer, closer), f", {last}", f"{quoted(last)} at the end of the list")


def _conditions(parts: Parts) -> list[Node]:
    groups = (node for node in parts.nodes if isinstance(node, Group))
    return [x for group in groups for part in operands(group.body, "given")[1:] for x in operands(part)]


def _assignments(site: Site) -> Iterator[str]:
    """Yield conditions such as `A_t = a`, for each free state or action."""
    timed = [(x, time) for x in site.variables if isinstance(x, Symbol) and (time := letters.time_of(x))]
    for slot in [x for x, time in timed if not isinstance(time, Sum)][:1]:
        for variable, text in site.variables.items():
            if not letters.time_of(variable) and variable not in site.own.bound and isinstance(variable, Symbol):
                yield f"{plain(vocabulary.at_the_time_of(variable, slot))} = {text}"


def conditions(site: Site) -> Iterator[Edit]:
    """Drop a condition, or add one that these lines have elsewhere or that fixes a free state or action."""
    page = site.page
    known = site.spellings(lambda parts: [x for x in _conditions(parts) if letters.is_assignment(x)])
    assignments = list(_assignments(site))
    for term in site.own.terms:
        parts = [part for unit in units(term) for part in factors(unit)]
        for head, group in pairwise(parts):
            if not is_named(head, *letters.EXPECTATIONS, *letters.PROBABILITIES) or not isinstance(group, Group):
                continue
            body, *given = operands(group.body, "given")
            present = [x for part in given for x in operands(part)]
            for before, item in zip([body, *present], present, strict=False):
                if len(present) == 1 or before is not body:
                    span = Span(page.span(before).end, page.span(item).end)
                    yield Edit(span, "", f"the condition {page.opening(item)} removed", Shows.WITH_EITHER)
            if is_named(head, *letters.EXPECTATIONS):
                for text in (*(text for x, text in known.items() if x not in present), *assignments):
                    edit = page.append((", " if given else " \\mid ") + text, group.body, Shows.WITH_EITHER)
                    yield edit._replace(description=f"the condition {quoted(text)} added")
