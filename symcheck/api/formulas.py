"""Formulas that Python's operators combine. They only write LaTeX, so nothing is simplified on the way."""

from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING, TypeAlias

from symcheck.api import spelling

if TYPE_CHECKING:
    import sympy

Operand: TypeAlias = "Formula | str | int | float | Fraction | sympy.Basic"
_Operator: TypeAlias = "Callable[[Formula, Operand], Formula]"


def latex(value: Operand) -> str:
    if isinstance(value, Formula):
        return value.latex
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, int | float | Fraction):
        return spelling.number(Fraction(str(value)))
    from symcheck.api.from_sympy import latex_of

    return latex_of(value)


def _operators(combine: Callable[[str, str], str]) -> "tuple[_Operator, _Operator]":
    return (
        lambda self, other: Formula(combine(self.latex, latex(other))),
        lambda self, other: Formula(combine(latex(other), self.latex)),
    )


class Formula:
    """`f(x)` applies a symbol, `f[x]` gives it a superscript, `f.at(x)` a subscript, and `x | y` conditions."""

    def __init__(self, value: Operand) -> None:
        self.latex: str = latex(value)

    __add__, __radd__ = _operators(spelling.plus)
    __sub__, __rsub__ = _operators(spelling.minus)
    __mul__, __rmul__ = _operators(spelling.times)
    __truediv__, __rtruediv__ = _operators(spelling.quotient)
    __pow__, __rpow__ = _operators(spelling.power)
    __or__, __ror__ = _operators(r"{} \mid {}".format)

    def __neg__(self) -> "Formula":
        return Formula(spelling.negated(self.latex))

    def __abs__(self) -> "Formula":
        return Formula(rf"\left|{self.latex}\right|")

    def __call__(self, *arguments: Operand) -> "Formula":
        return Formula(spelling.call(self.latex, map(latex, arguments)))

    def __getitem__(self, superscript: Operand) -> "Formula":
        return Formula(f"{self.latex}^{{{latex(superscript)}}}")

    def at(self, subscript: Operand) -> "Formula":
        return Formula(f"{self.latex}_{{{latex(subscript)}}}")

    # Else Python would iterate through `__getitem__`, without end.
    __iter__ = None

    def __repr__(self) -> str:
        return f"Formula({self.latex!r})"

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex}$"
