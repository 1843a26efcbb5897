"""A counterexample in a few words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from decimal import Context, Decimal
from itertools import groupby

from symcheck.checking.results import Counterexample, Parameter
from symcheck.report.wording import plural

_LONGEST_EXACT_VALUE = 24
_LONG_RUN = 7  # of equal values
_FRACTION = re.compile(r"(-?\d+)(?:/(\d+))?")
_FACTOR = re.compile(r"(?P<law>.+)\((?P<of>[^|()]+)(?:\|(?P<given>[^()]+))?\)")  # of a joint law, as p(y|x) is
_SMALL_NUMBERS = {"1": "one", "2": "two", "3": "three", "4": "four"}


def side_values(example: Counterexample) -> tuple[str, str]:
    """Give both values, rounding a long fraction, but never so far that the two look equal."""
    digits = 6
    while digits < max(len(example.left), len(example.right)):
        if _decimal(example.left, digits) != _decimal(example.right, digits):
            break
        digits *= 2
    return _shortened(example.left, digits), _shortened(example.right, digits)


def _decimal(value: str, digits: int) -> Decimal | str:
    if value.startswith("≈") and value[-1].isdigit():
        return Context(prec=digits).normalize(Decimal(value[1:]))
    match = _FRACTION.fullmatch(value)
    return Context(prec=digits).divide(Decimal(match[1]), Decimal(match[2] or 1)) if match else value


def _shortened(value: str, digits: int) -> str:
    rounded = _decimal(value, digits)
    if isinstance(rounded, str) or (value[0] != "≈" and len(value) <= max(_LONGEST_EXACT_VALUE, digits)):
        return value
    return f"about {rounded:f}" if abs(rounded.adjusted()) < digits else f"about {rounded}"


def facts(example: Counterexample) -> list[str]:
    """List the size of the model, the parameters that matter, and the free variables."""
    return [
        *[_counted(example.states, "state"), _counted(example.actions, "action")] * example.has_mdp,
        *(_size(name, count) for name, count in example.sets.items()),
        *_rewards(example),
        *(_equation(p) for p in example.parameters if p.matters and p.role == "discount"),
        *_distributions(example),
        *_others(example),
        *(f"{name} = {value}" for name, value in example.variables.items()),
    ]


def same_model(first: Counterexample, second: Counterexample) -> bool:
    """Whether the facts of the first, with its right side as the next left side, also make the second."""
    return first.right == second.left and set(facts(second)) <= set(facts(first))


def _counted(count: int, noun: str) -> str:
    number, words = plural(count, noun).split()
    return f"{_SMALL_NUMBERS.get(number, number)} {words}"


def _size(name: str, count: int) -> str:
    kind, _, letter = name.partition(" ")
    if kind == "dimension":
        return f"{letter} = {count}"
    return f"{_counted(count, 'value')} of {letter}" if letter else _counted(count, kind)


def _listed(values: Iterable[str]) -> str:
    runs = ((value, len(list(run))) for value, run in groupby(values))
    return ", ".join(
        f"{value} ({count} times)" if count >= _LONG_RUN else ", ".join([value] * count) for value, count in runs
    )


def _with_the_rest(equations: list[tuple[str, str, str]]) -> list[str]:
    """Write symbols, labels and values as equations. The value that most entries of a symbol have is said once."""
    written = []
    for symbol, group in groupby(equations, lambda equation: equation[0]):
        own = list(group)
        usual, count = Counter(value for _, _, value in own).most_common(1)[0]
        written += [f"{label} = {value}" for _, label, value in own if count < _LONG_RUN or value != usual]
        written += [f"{symbol} = {usual} {'everywhere' if count == len(own) else 'elsewhere'}"] * (count >= _LONG_RUN)
    return written


def _table(entries: list[Parameter]) -> str:
    """Write a distribution, a vector or a matrix whole."""
    first = entries[0]
    given = list(map(str, first.arguments[: -first.axes]))
    if factor := _FACTOR.fullmatch(first.symbol):
        letters = factor["given"].split(",") if factor["given"] else []
        conditions = ",".join(map("=".join, zip(letters, given[len(given) - len(letters) :], strict=True)))
        name = f"{factor['law']}({factor['of']}{'|' * bool(letters)}{conditions})"
    else:
        holes = "·|" + ",".join(given) if first.is_probability else ",".join(given)
        name = first.symbol.replace("value", "the values") + f"({holes})" * bool(given)
    rows = (_listed(p.value for p in row) for _, row in groupby(entries, lambda p: p.arguments[:-1]))
    return f"{name} = " + ("({})" if first.axes == 1 else "[{}]").format("; ".join(rows))


def _others(example: Counterexample) -> list[str]:
    tables: dict[tuple[str, tuple[int, ...]], list[Parameter]] = defaultdict(list)
    for p in (p for p in example.parameters if p.role == "other"):
        tables[p.symbol, p.arguments[: len(p.arguments) - p.axes]].append(p)
    shown = (entries for entries in tables.values() if any(p.matters for p in entries))
    written: list[str] = []
    for has_axes, group in groupby(shown, lambda entries: bool(entries[0].axes)):
        if has_axes:
            written += map(_table, group)
        else:
            written += _with_the_rest([(p.symbol, p.label, p.value) for entries in group for p in entries])
    return written


def _equation(parameter: Parameter) -> str:
    return f"{parameter.label} = {parameter.value}"


def _rewards(example: Counterexample) -> list[str]:
    rewards = [p for p in example.parameters if p.matters and p.role == "reward"]
    if len({(p.symbol, p.value) for p in rewards}) == 1:
        return [f"reward {rewards[0].value}"]
    paying = [p for p in rewards if p.value != "0"]
    if paying and len(rewards) - len(paying) > 1:
        return [*map(_equation, paying), "other rewards 0"]
    return _with_the_rest([(p.symbol, p.label, p.value) for p in rewards])


def _distributions(example: Counterexample) -> list[str]:
    outcomes = {"start": example.states, "transition": example.states, "policy": example.actions}
    rows: dict[tuple[str, str, tuple[int, ...]], list[Parameter]] = defaultdict(list)
    for parameter in example.parameters:
        if parameter.role in outcomes:
            rows[parameter.role, parameter.symbol, parameter.arguments[:-1]].append(parameter)
    described = []
    for (role, symbol, given), row in rows.items():
        row.sort(key=lambda parameter: parameter.arguments)
        if [p.arguments[-1:] for p in row] != [(outcome,) for outcome in range(outcomes[role])]:
            described += [(symbol, p.label, p.value) for p in row if p.matters]
        elif len(row) > 1 and any(p.matters for p in row):
            name = f"{symbol}(·|{','.join(map(str, given))})" if given else symbol
            described.append((symbol, name, f"({_listed(p.value for p in row)})"))
    return _with_the_rest(described)
