"""Turn the description of one MDP into equations on the model's parameters."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from math import isfinite
from pathlib import Path
from typing import Any

from symcheck.checking.judge import judge
from symcheck.core import terms as t
from symcheck.core.build import ONE, ZERO, add, equal, number
from symcheck.core.claims import Claim
from symcheck.core.terms import MOVE
from symcheck.documents import Directive, tokenize
from symcheck.documents.data_files import DataError, Table, contents, parse_table, read_text
from symcheck.kernel.budget import MAX_TABLE_ENTRIES
from symcheck.resolve.entries import GivenMDP, Origin
from symcheck.resolve.formulas.mdp import GAMMA
from symcheck.resolve.formulas.settling import expression
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.cleaning import clean
from symcheck.syntax.parser import parse
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import Node, Symbol, Unreadable

KEYS = (
    *("states", "actions", "terminal", "parameters", "constants"),
    *("discount", "start", "transitions", "rewards", "policies"),
)
ONLY_ACTION = "only"
NAME = re.compile(r"[A-Za-z0-9]+")
# As names, these would hide the notation's own variables and symbols.
RESERVED = frozenset("satγπμPr")


def description(text: str, folder: Path) -> Table:
    """Read what follows `mdp`: the name of a file, or the same data as an inline table."""
    if not text.startswith("{"):
        return contents(parse_table(read_text(folder / text)), KEYS)
    return contents(parse_table(f"mdp = {text}")["mdp"], KEYS)


def _strings(table: Table, key: str) -> tuple[str, ...]:
    values = table.get(key, [])
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise DataError(f"`{key}` must be a list of strings")
    if len(set(values)) < len(values) or RESERVED.intersection(values):
        raise DataError(f"`{key}` repeats a name, or uses one of {', '.join(sorted(RESERVED))}")
    return tuple(values)


def _tree(latex: str) -> Node:
    return parse(clean(tokenize(latex)))


def _holds(relation: str, left: t.Term, right: t.Term) -> bool:
    return judge(Claim(relation, left, right)).verdict == "holds"


def _depth(value: Any) -> int:
    return 1 + max(map(_depth, value.values()), default=0) if isinstance(value, dict) else 0


class _Builder:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.states, self.terminal = _strings(table, "states"), _strings(table, "terminal")
        self.actions = _strings(table, "actions") or (ONLY_ACTION,)
        self.parameters = dict(self._parameters("parameters", "unit")) | dict(self._parameters("constants", "real"))
        self.symbols = SymbolTable().adding(GivenMDP(self.states, self.actions, (), tuple(self.parameters.items())))
        names = [*self.states, *self.actions, *self.parameters]
        if not self.states or not all(map(NAME.fullmatch, (*self.states, *self.actions))):
            raise DataError("`states` must list names, and names consist of letters and digits")
        if len(set(names)) < len(names):
            raise DataError("a state, an action and a parameter can't share a name")
        if len(self.states) ** 2 * len(self.actions) > MAX_TABLE_ENTRIES:
            raise DataError(f"its kernel has more than {MAX_TABLE_ENTRIES:,} entries")
        if self.terminal and not (set(self.terminal) <= set(self.states) and {"transitions", "rewards"} <= set(table)):
            raise DataError("`terminal` must name states, and needs `transitions` and `rewards`")

    def _parameters(self, key: str, domain: t.Domain) -> Iterator[tuple[str, t.Term]]:
        for latex in _strings(self.table, key):
            if not isinstance(symbol := _tree(latex), Symbol) or plain(symbol) in RESERVED:
                raise DataError(f"`{latex}` can't name a parameter")
            yield plain(symbol), t.Param(plain(symbol), "other", domain, ())

    def entry(self, value: Any, where: str) -> t.Term:
        """Read a number, or arithmetic on the parameters."""
        if type(value) is int or (type(value) is float and isfinite(value)):
            return number(Fraction(repr(value)))
        quantity = expression(self.symbols, {}, _tree(value))[0] if isinstance(value, str) else None
        if quantity is None or isinstance(quantity, Unreadable) or not all(map(self._is_plain, t.walk(quantity.term))):
            raise DataError(f"`{where}` must be a number, or arithmetic on the listed `parameters` and `constants`")
        if not isinstance(quantity.term, t.Num) and not _holds("=", quantity.term, quantity.term):
            raise DataError(f"`{where}` has no value")
        return quantity.term

    def _is_plain(self, term: t.Term) -> bool:
        return isinstance(term, t.Num | t.Add | t.Mul | t.Pow) or term in self.parameters.values()

    def entries(self, value: Any, axes: tuple[t.Var, ...], where: str) -> list[t.Term]:
        """Read nested tables in row-major order. What is left out is 0, and a number fills all that is below it."""
        if not axes:
            return [self.entry(value, where)]
        if axes[0] is t.ACTION and "actions" not in self.table:
            return self.entries(value, axes[1:], where)
        names = self.actions if axes[0] is t.ACTION else self.states
        if not isinstance(value, dict):
            return self.entries(value, axes[1:], where) * len(names)
        for name in value:
            if name not in names:
                raise DataError(f"`{where}` has the key `{name}`; the {axes[0].sort}s are {', '.join(names)}")
        return [x for name in names for x in self.entries(value.get(name, 0), axes[1:], f"{where}.{name}")]

    def distribution(self, value: Any, axis: t.Var, where: str) -> list[t.Term]:
        """Read one row. A lone name stands for probability 1."""
        row = self.entries({value: 1} if isinstance(value, str) else value, (axis,), where)
        negative = (x.value < 0 if isinstance(x, t.Num) else _holds("<", x, ZERO) for x in row)
        if not _holds("=", add(*row), ONE) or any(negative):
            raise DataError(f"`{where}` is not a distribution: its entries must be at least 0 and sum to 1")
        return row

    def by_state(self, value: Any, where: str) -> Iterator[tuple[str, Any]]:
        """Yield each state with its part of a table. A terminal state has none."""
        living = [state for state in self.states if state not in self.terminal]
        if not isinstance(value, dict) or not set(value) <= set(living):
            raise DataError(f"`{where}` must be a table with keys among {', '.join(living)}")
        return ((state, value.get(state, {})) for state in self.states)

    def transitions(self) -> Iterator[t.Term]:
        for state, moves in self.by_state(self.table["transitions"], "transitions"):
            where = f"transitions.{state}"
            if state in self.terminal or "actions" not in self.table:
                row = self.distribution(state if state in self.terminal else moves, t.NEXT, where)
                yield from row * len(self.actions)
                continue
            if not isinstance(moves, dict) or set(moves) != set(self.actions):
                raise DataError(f"`{where}` must have one row for each of {', '.join(self.actions)}")
            for action in self.actions:
                yield from self.distribution(moves[action], t.NEXT, f"{where}.{action}")

    def reward_axes(self) -> tuple[t.Var, ...]:
        depth = _depth(self.table["rewards"])
        return MOVE[: max(1, depth + (depth > 1 and "actions" not in self.table))]

    def rewards(self) -> Iterator[t.Term]:
        for state, gains in self.by_state(self.table["rewards"], "rewards"):
            yield from self.entries(gains or 0, self.reward_axes()[1:], f"rewards.{state}")

    def policy(self, latex: str, rows: Any) -> t.Test:
        quantity = expression(self.symbols, {}, _tree(f"{latex}(a|s)"))[0]
        law = None if isinstance(quantity, Unreadable) else quantity.term
        if not isinstance(law, t.Param) or law.role != "policy" or len(law.args) != 2 or "actions" not in self.table:
            raise DataError(f"`policies` needs `actions`, and keys that name policies; it has `{latex}`")
        entries: list[t.Term] = []
        for state, row in self.by_state(rows, f"policies.{latex}"):
            given = self.actions[0] if state in self.terminal else row
            entries += self.distribution(given, t.ACTION, f"policies.{latex}.{state}")
        return _equation_for(law.name, "policy", (t.STATE, t.ACTION), entries)

    def equations(self) -> Iterator[t.Test]:
        table = self.table
        if "discount" in table:
            discount = self.entry(table["discount"], "discount")
            if isinstance(discount, t.Num) and not 0 <= discount.value <= 1:
                raise DataError("`discount` must lie between 0 and 1")
            yield equal(GAMMA, discount)
        if "start" in table:
            yield _equation_for("μ", "start", (t.STATE,), self.distribution(table["start"], t.STATE, "start"))
        if "transitions" in table:
            yield _equation_for("P", "transition", MOVE, list(self.transitions()))
        if "rewards" in table:
            yield _equation_for("r", "reward", self.reward_axes(), list(self.rewards()))
        if not isinstance(policies := table.get("policies", {}), dict):
            raise DataError("`policies` must be a table")
        yield from (self.policy(latex, rows) for latex, rows in policies.items())

    def mdp(self) -> GivenMDP:
        alive = t.Grid((t.STATE,), tuple(ZERO if state in self.terminal else ONE for state in self.states))
        return GivenMDP(
            self.states,
            self.actions,
            tuple(self.equations()),
            tuple(self.parameters.items()),
            len(self.reward_axes()) if "rewards" in self.table else None,
            alive if self.terminal else None,
        )


def _equation_for(name: str, role: t.Role, axes: tuple[t.Var, ...], entries: list[t.Term]) -> t.Test:
    param = t.Param(name, role, "real" if role == "reward" else "distribution", axes)
    return t.Test("=", param, t.Grid(axes, tuple(entries)))


def given_mdp(table: Table) -> GivenMDP:
    """Raise `DataError` unless the table describes an MDP. What it leaves out stays arbitrary."""
    try:
        return _Builder(table).mdp()
    except Unreadable as error:
        raise DataError(f"a formula in it can't be read: {error.message}") from None
    except RecursionError:
        raise DataError("it is nested too deeply") from None


def apply_directive(table: SymbolTable, directive: Directive, origin: Origin) -> SymbolTable:
    try:
        folder = directive.folder or Path(directive.source.path).parent
        return table.adding(replace(given_mdp(description(directive.text, folder)), origin=origin))
    except DataError as error:
        raise Unreadable(str(error)) from None
