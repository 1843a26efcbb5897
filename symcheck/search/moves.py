"""The steps of local search: small random changes to a model that keep it a model."""

from dataclasses import replace
from random import Random

from flint import fmpq

from symcheck.kernel.analysis import Analysis
from symcheck.kernel.model import Key, Values
from symcheck.kernel.numbers import Number
from symcheck.kernel.points import Point
from symcheck.kernel.trials import Trial
from symcheck.search.sampling import TINY, Sampler, mix, vertex

SHARES = (fmpq(1, 200), fmpq(1, 20), fmpq(1, 4), fmpq(1, 2), fmpq(9, 10), 1 - TINY[2])
NUDGED = ("real", "unit", "distribution")
SCALES = (2, fmpq(1, 2), fmpq(5, 4), fmpq(4, 5), -1)
GRID = 2**40  # probabilities are rounded to it, so that their size stays bounded over many moves


def _rounded(x: Number) -> Number:
    return fmpq((x * GRID).ceil(), GRID)


def _nudged(key: Key, values: Values, random: Random) -> Number:
    value, share = values[key], random.choice(SHARES)
    kind = key.family.domain, key.family.sorts
    alike = [x for other, x in values.items() if other != key and (other.family.domain, other.family.sorts) == kind]
    twin = random.choice(alike) if alike and random.random() < 0.4 else None
    if key.family.domain == "distribution":
        row = [_rounded(x) for x in mix(value, twin or vertex(len(value), random.randrange(len(value))), share)]
        return tuple(x / sum(row) for x in row)
    if key.family.domain == "unit":
        return min(_rounded(value + share * (random.randint(0, 1) - value)), 1 - fmpq(1, GRID))
    if twin is not None:
        return value + random.choice((share, 1)) * (twin - value)
    size = max(abs(x) for x in (value, *alike)) or fmpq(1)
    return value + size * random.choice((-1, 1)) * random.choice((1, fmpq(1, 4), fmpq(1, 16)))


def nearby(analysis: Analysis, point: Point, random: Random) -> Point:
    """Change one or two families: draw one entry anew, scale or shift all of them, or nudge one."""
    values = dict(point.values)
    families = list({key.family: None for key in values})
    for family in random.sample(families, min(len(families), random.choice((1, 1, 2)))):
        keys = [key for key in values if key.family == family]
        chosen = random.choice(keys)
        if family.name in analysis.bounds or family.domain not in NUDGED or random.random() < 0.25:
            sampler = Sampler(random, point.shape, "wild")
            values[chosen] = sampler.draw(chosen, Trial(analysis, point, sampler).interval(chosen))
        elif family.domain == "real" and random.random() < 0.3:
            scale, offset = random.choice([*((scale, 0) for scale in SCALES), (1, -values[chosen])])
            values |= {key: values[key] * scale + offset for key in keys}
        else:
            values[chosen] = _nudged(chosen, values, random)
    return replace(point, values=values)
