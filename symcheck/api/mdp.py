"""One MDP as an object. What it does not fix stays a symbol."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symcheck.api.formulas import Operand, latex
from symcheck.api.setting import Setting
from symcheck.api.spelling import tree_of
from symcheck.checking.given_mdp import description, given_mdp
from symcheck.documents import data_files
from symcheck.documents.data_files import DataError

if TYPE_CHECKING:
    import sympy


def _names(given: int | Sequence[str], letter: str) -> list[str]:
    return [f"{letter}{number + 1}" for number in range(given)] if isinstance(given, int) else list(given)


class MDP:
    """The keywords are the keys of an MDP file. A number of states or actions stands for s1, s2, ... or a1, a2, ..."""

    def __init__(
        self,
        states: int | Sequence[str],
        actions: int | Sequence[str] | None = None,
        *,
        terminal: Sequence[str] | None = None,
        parameters: Sequence[str] | None = None,
        constants: Sequence[str] | None = None,
        discount: "Operand | None" = None,
        start: str | Mapping[str, Any] | None = None,
        transitions: Mapping[str, Any] | None = None,
        rewards: Mapping[str, Any] | None = None,
        policies: Mapping[str, Any] | None = None,
    ) -> None:
        given = {
            "states": _names(states, "s"),
            "actions": None if actions is None else _names(actions, "a"),
            "terminal": terminal,
            "parameters": parameters,
            "constants": constants,
            "discount": discount,
            "start": start,
            "transitions": transitions,
            "rewards": rewards,
            "policies": policies,
        }
        self._table = {key: _as_data(value) for key, value in given.items() if value is not None}
        self._given = given_mdp(self._table)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "MDP":
        table = description(str(Path(path).absolute()), Path())
        given_mdp(table)  # The constructor would take a string for a list of letters.
        return cls(**table)

    def save(self, path: str | PathLike[str]) -> None:
        data_files.write_table(Path(path), self._table)

    @property
    def states(self) -> tuple[str, ...]:
        return self._given.states

    @property
    def actions(self) -> tuple[str, ...]:
        return self._given.actions

    @property
    def directive(self) -> str:
        """The directive that puts notes on this MDP without a file."""
        return f"mdp {data_files.inline({'version': data_files.VERSION, **self._table})}"

    def table(
        self, formula: Operand, directives: Sequence[str] = (), **integers: int
    ) -> "dict[tuple[str, ...], sympy.Expr]":
        """Evaluate a formula at each value of its free states and actions. Keywords set its free integers."""
        from symcheck.api.to_sympy import values

        setting = Setting("", [self.directive, *directives])
        return values(setting.claim(tree_of(latex(formula))), self._given, integers)

    def evaluate(self, formula: Operand, directives: Sequence[str] = (), **integers: int) -> "sympy.Expr":
        """Evaluate a formula that has no free state or action."""
        table = self.table(formula, directives, **integers)
        if () not in table:
            raise DataError("the formula has a free state or action; name one, or use `table`")
        return table[()]

    def V(self, policy: Operand = r"\pi") -> "dict[str, sympy.Expr]":
        """Return each state's value under a policy, or the optimal one for `"*"`."""
        return {state: x for (state,), x in self.table(f"V^{{{latex(policy)}}}(s)").items()}

    def Q(self, policy: Operand = r"\pi") -> "dict[tuple[str, ...], sympy.Expr]":
        return self.table(f"Q^{{{latex(policy)}}}(s, a)")

    def d(self, policy: Operand = r"\pi", visitation: str = "unnormalized") -> "dict[str, sympy.Expr]":
        """Return each state's visitation: unnormalized, normalized or stationary."""
        table = self.table(f"d^{{{latex(policy)}}}(s)", [f"convention visitation={visitation}"])
        return {state: x for (state,), x in table.items()}

    def __repr__(self) -> str:
        return f"MDP({', '.join(f'{key}={value!r}' for key, value in self._table.items())})"


def _as_data(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _as_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(value)
    return value if isinstance(value, int | float) else latex(value)
