"""Arbitrary smooth functions of real numbers.

Such a function can take any values, with any derivatives, at finitely many points. So each of those is a parameter of
the model, which is looked up by the exact point.
"""

from flint import arb

from symcheck.kernel.errors import NotRational, Unsupported
from symcheck.kernel.model import Family, Key, Model
from symcheck.kernel.numbers import Batch, Dual, Number, is_symbolic, level_of, rate_of, value_of
from symcheck.kernel.tables import Table, spread, union


def _value(name: str, args: tuple[int, ...], point: list[Number], derivatives: list[int], model: Model) -> Number:
    """`derivatives` lists the inputs by which the function has been differentiated."""
    if level := max(map(level_of, point)):
        base = [value_of(x, level) for x in point]
        rates = (
            rate_of(x, level) * _value(name, args, base, [*derivatives, place], model)
            for place, x in enumerate(point)
            if level_of(x) == level
        )
        return Dual(_value(name, args, base, derivatives, model), sum(rates), level)
    if any(map(is_symbolic, point)):
        raise NotRational("it applies an arbitrary function")
    if any(isinstance(x, arb | Batch) for x in (*args, *point)):
        raise Unsupported("it applies an arbitrary function to an irrational number")
    label = "".join(f"∂{place + 1}" for place in sorted(derivatives)) + name
    return model.value(Key(Family(label, "other", "real", ("int",) * len(args) + ("real",)), (*args, *point)))


def any_function(name: str, args: list[Table], inputs: list[Table], model: Model) -> Table:
    axes = union([*args, *inputs])
    rows = zip(*(spread(table, axes) for table in (*args, *inputs)), strict=True)
    return Table(axes, [_value(name, row[: len(args)], list(row[len(args) :]), [], model) for row in rows])
