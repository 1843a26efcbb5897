"""Limits as a factor z rises to 1, and the series that converge only because a chain mixes.

The value is computed as a rational function of z, and the limit exists if 1 - z cancels from its denominator. A series
whose terms are damped by z^t has the same limit as the series itself, wherever that converges (Abel's theorem).
"""

from math import prod

from symcheck.kernel import series, times
from symcheck.kernel.errors import Divergent, NotRational, Undamped
from symcheck.kernel.model import Model, SymbolicModel
from symcheck.kernel.monomials import TableProduct, Value, collect, dense, of
from symcheck.kernel.numbers import ONE, ZERO, Dual, Number
from symcheck.kernel.rational import Field, RationalFunction


def rising(model: Model) -> Number:
    """Return a new z."""
    if isinstance(model, SymbolicModel):
        raise NotRational("it takes a limit")
    model.unit_unknowns.add(0)
    return Field(1).fresh()


def at_one(x: Number) -> Number:
    if isinstance(x, Dual):
        return Dual(at_one(x.value), at_one(x.rate), x.level)
    if not isinstance(x, RationalFunction):
        return x
    if not x:
        return ZERO
    x = x.reduced()
    bottom = prod((x.field.factors[index](ONE) ** power for index, power in x.bottom.items()), start=ONE)
    if not bottom:
        raise Divergent("an infinite sum diverges")
    return x.top(ONE) / bottom


def _damped(monomial: TableProduct, z: Number) -> TableProduct:
    pending = monomial.pending
    assert pending is not None
    endless = [index for index, _, high in pending.sums if high is None]
    if len(endless) > 1:
        raise Divergent("an infinite sum diverges")
    return TableProduct(monomial.tables, pending._replace(powers=(*pending.powers, (z, times.time_of(endless[0])))))


def settled(value: Value, model: Model, may_damp: bool) -> Value:
    """Compute the complete products. Those that don't decay wait for the rest, and are then summed together."""
    done: Value = []
    undamped: Value = []
    for part in value:
        try:
            done += series.summed(part, model) if series.is_complete(part) else [part]
        except Undamped:
            if not may_damp:
                raise
            undamped.append(part)
    if not undamped or any(part.pending for part in done):
        return collect(done) + undamped
    z = rising(model)
    total = dense([term for part in undamped for term in series.summed(_damped(part, z), model)])
    return collect(done + of(total.map(at_one)))
