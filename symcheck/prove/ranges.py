"""What the domain of a parameter, and the numbers that are assumed to bound it, say of its values."""

from fractions import Fraction
from typing import Any

from symcheck.core import terms as t
from symcheck.core.build import ONE, ZERO
from symcheck.kernel.analysis import Analysis
from symcheck.prove.algebra import Sign


def range_of(analysis: Analysis, param: t.Param) -> dict[str, Any]:
    if param.domain == "distribution":
        return {"sign": Sign.POSITIVE, "is_law": not isinstance(param.args[-1], t.Listing)}
    bounds = analysis.bounds.get(param.name, [])
    lows, highs = ([(sign, end) for sign, end in bounds if sign[0] == side] for side in "><")
    if param.domain == "unit" and not any(isinstance(end, t.Num) and not 0 <= end.value <= 1 for _, end in bounds):
        # An assumed bound replaces the default one on its side, or both if it lies at the other end.
        is_above = not any(isinstance(end, t.Num) and end.value == 0 for _, end in highs)
        is_below = not any(isinstance(end, t.Num) and end.value == 1 for _, end in lows)
        lows, highs = lows or [(">", ZERO)] * is_above, highs or [("<", ONE)] * is_below
    least: tuple[Fraction, bool] = max(
        [(Fraction(-1), False), *((end.value, sign == ">") for sign, end in lows if isinstance(end, t.Num))]
    )
    most: tuple[Fraction, bool] = min(
        [(Fraction(2), True), *((end.value, sign == "<=") for sign, end in highs if isinstance(end, t.Num))]
    )
    is_positive = (
        param.domain == "positive" or least > (Fraction(0), False) or (param.domain == "unit" and least[0] == 0)
    )
    sign = Sign.POSITIVE if is_positive else Sign(int(least[0] == 0))
    return {
        "sign": sign,
        "is_fraction": bool(sign) and most[0] <= 1,
        "is_rate": bool(sign) and most < (Fraction(1), True),
    }
