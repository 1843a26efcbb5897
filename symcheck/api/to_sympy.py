"""Evaluate a formula with the kernel, on an MDP whose open parameters are unknowns, and hand the result to SymPy."""

from itertools import product
from typing import Any

import sympy
from flint import fmpq

from symcheck.checking.judge import MAX_SYMBOLIC_WORK
from symcheck.core.claims import Claim
from symcheck.core.terms import Gradient, walk
from symcheck.documents.data_files import DataError
from symcheck.kernel.analysis import Analysis
from symcheck.kernel.budget import limited
from symcheck.kernel.errors import NotRational, NoValue
from symcheck.kernel.evaluate import Evaluator
from symcheck.kernel.model import Key, Shape, SymbolicModel
from symcheck.kernel.numbers import Number
from symcheck.kernel.rational import OutOfUnknowns, RationalFunction
from symcheck.kernel.tables import Table, spread
from symcheck.resolve.entries import GivenMDP
from symcheck.syntax.spellings import GREEK

Values = dict[tuple[str, ...], sympy.Expr]
UNKNOWNS_AT_FIRST = 64
# SymPy prints `gamma` as γ, and it is what `sympy.symbols` and latex2sympy2 call that letter.
_SPELLED_OUT = str.maketrans({x: name[1:] for name, x in reversed(GREEK.items()) if name.startswith("\\")})


def _element(mdp: GivenMDP, sort: str, index: int) -> str:
    return mdp.states[index] if sort == "state" else mdp.actions[index] if sort == "action" else str(index)


def _symbol(mdp: GivenMDP, key: Key, place: int | tuple[int, int] | None) -> sympy.Symbol:
    """Name an unknown as notes would: `gamma`, `r(s1,a1)`, `P(s2|s1,a1)`."""
    given = ",".join(_element(mdp, sort, index) for sort, index in zip(key.family.sorts, key.args, strict=False))
    if isinstance(place, tuple):
        given, place = ",".join(filter(None, (given, *map(str, place)))), None
    drawn = "" if place is None else _element(mdp, key.family.sorts[-1], place)
    inside = "|".join(filter(None, (drawn, given)))
    return sympy.Symbol(key.family.name.translate(_SPELLED_OUT) + (f"({inside})" if inside else ""))


def _rational(value: fmpq) -> sympy.Rational:
    return sympy.Rational(int(value.p), int(value.q))


def _polynomial(polynomial: Any, symbols: list[sympy.Symbol]) -> sympy.Expr:
    return sympy.Add(
        *(
            sympy.Mul(_rational(coefficient), *(x ** int(n) for x, n in zip(symbols, powers, strict=False) if n))
            for powers, coefficient in polynomial.terms()
        )
    )


def _expression(value: Number, symbols: list[sympy.Symbol]) -> sympy.Expr:
    if isinstance(value, fmpq):
        return _rational(value)
    if not isinstance(value, RationalFunction):
        raise NotRational("it is no rational function of the parameters")
    value = value.reduced()
    bottom = (_polynomial(value.field.factors[index], symbols) ** power for index, power in value.bottom.items())
    return _polynomial(value.top, symbols) / sympy.Mul(*bottom)


def _evaluated(analysis: Analysis, shape: Shape, integers: dict[str, int]) -> tuple[Table, SymbolicModel]:
    term, unknowns = analysis.claim.left, UNKNOWNS_AT_FIRST
    if missing := [var.name for var in term.scalars if var.name not in integers]:
        raise DataError(f"the formula needs a value for {', '.join(missing)}")
    while True:
        model = SymbolicModel(shape, unknowns)
        try:
            scope = {var: integers[var.name] for var in term.scalars}
            return Evaluator(model, analysis.replacements).table(term, scope), model
        except OutOfUnknowns:
            unknowns *= 2


def values(claim: Claim, mdp: GivenMDP, integers: dict[str, int]) -> Values:
    """Return the claim's left side at each value of its free variables: states, then actions, each by name."""
    free = sorted((var for var in claim.left.free if var.sort != "int"), key=lambda x: (x.sort != "state", x.name))
    if any(isinstance(term, Gradient) for term in walk(claim.left)):
        raise DataError("a gradient has no value without a parametrisation; differentiate the result in SymPy")
    try:
        with limited(MAX_SYMBOLIC_WORK):
            table, model = _evaluated(Analysis(claim), Shape(len(mdp.states), len(mdp.actions)), integers)
            if table.slots or claim.left.result not in ("real", "int"):
                raise NotRational("it is a state or an action, or depends on the trajectory")
            axes = tuple(model.axis(var.name, var.sort) for var in free)
            symbols = [_symbol(mdp, *unknown) for unknown in model.unknowns]
            names = product(*([_element(mdp, axis.sort, index) for index in range(axis.size)] for axis in axes))
            return {key: _expression(x, symbols) for key, x in zip(names, spread(table, axes), strict=True)}
    except NoValue as reason:
        raise DataError(f"the formula has no closed form: {reason}") from None
