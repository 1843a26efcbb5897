"""Linear forms in variables that run over 0, 1, 2, ..., and the sets of points at which some forms are at least 0."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from symcheck.core import linear
from symcheck.kernel.budget import spend


class Form(NamedTuple):
    constant: int
    parts: tuple[tuple[int, int], ...] = ()  # each variable with its multiple

    def plus(self, other: "Form", times: int = 1) -> "Form":
        constant = self.constant + times * other.constant
        if not other.parts:
            return Form(constant, self.parts)
        total: Any = linear.plus(dict(self.parts), dict(other.parts), times)
        return Form(constant, tuple(sorted(total.items())))

    def minus(self, other: "Form") -> "Form":
        return self.plus(other, -1)

    def shifted(self, by: int) -> "Form":
        return Form(self.constant + by, self.parts)

    def multiple(self, variable: int) -> int:
        return dict(self.parts).get(variable, 0)

    def substituted(self, values: Mapping[Any, Any]) -> "Form":
        result = self
        for variable, multiple in self.parts:
            if variable in values:
                result = result.plus(Form(0, ((variable, -multiple),))).plus(values[variable], multiple)
        return result

    @property
    def negation(self) -> "Form":
        """The form that is at least 0 exactly where this one is not."""
        return Form(-1).minus(self)

    @property
    def is_sure(self) -> bool:
        return self.constant >= 0 and all(multiple > 0 for _, multiple in self.parts)

    @property
    def is_impossible(self) -> bool:
        return self.constant < 0 and all(multiple < 0 for _, multiple in self.parts)


Limits = frozenset[Form]  # each is at least 0
ANYWHERE: Limits = frozenset()


def variable(name: int) -> Form:
    return Form(0, ((name, 1),))


def variables_of(forms: Iterable[Form]) -> list[int]:
    return sorted({name for form in forms for name, _ in form.parts})


def limits_of(*forms: Form) -> Limits:
    return frozenset(form for form in forms if not form.is_sure)


def equal(left: Form, right: Form) -> Limits:
    return limits_of(left.minus(right), right.minus(left))


def projected(limits: Limits, name: int) -> Limits:
    """Eliminate a variable as Fourier and Motzkin do. That adds points unless its multiples are 1 or -1."""
    lows = [form for form in (*limits, variable(name)) if form.multiple(name) > 0]
    highs = [form for form in limits if form.multiple(name) < 0]
    spend(len(lows) * len(highs))
    pairs = (Form(0).plus(low, -high.multiple(name)).plus(high, low.multiple(name)) for low in lows for high in highs)
    return limits_of(*pairs, *(form for form in limits if not form.multiple(name)))


@lru_cache(maxsize=16_384)
def is_empty(limits: Limits) -> bool:
    """True only if no point meets the limits."""
    if any(form.is_impossible for form in limits):
        return True
    names = variables_of(limits)
    return bool(names) and is_empty(projected(limits, names[-1]))


def implies(limits: Limits, form: Form) -> bool:
    return form in limits or is_empty(limits | {form.negation})


def outside(region: Limits, limits: Limits) -> list[Limits]:
    """Split the points of `limits` that are not in a region into disjoint sets."""
    if is_empty(limits | region):
        return [limits]
    forms = sorted(region)
    parts = (limits | limits_of(*forms[:place], form.negation) for place, form in enumerate(forms))
    return [part for part in parts if not is_empty(part)]


def cones(names: Iterable[int], limits: Limits) -> Iterator[dict[int, Form]]:
    """List each point that meets the limits once: as values of the names, in new variables that have no limits.

    This is Elliott's reduction. Of two variables that pull a limit apart one is the larger, and is written as the other
    plus the rest. A variable with no such partner is either 0, or one more than a new one.
    """
    waiting = [({name: variable(name) for name in names}, sorted(limits, key=lambda form: (len(form.parts), form)))]
    while waiting:
        values, forms = waiting.pop()
        spend(5 + len(forms))
        forms = [form for form in forms if not form.is_sure]
        if not forms:
            yield values
        elif not any(form.is_impossible for form in forms):
            down, up = (pick(forms[0].parts, key=lambda part: part[1])[0] for pick in (min, max))
            if forms[0].multiple(down) < 0 < forms[0].multiple(up):
                both = variable(up).plus(variable(down))
                splits = [{up: both}, {down: both.shifted(1)}]
            else:
                splits = [{up: Form(0)}, {up: variable(up).shifted(1)}]
            for split in splits:
                changed = {name: value.substituted(split) for name, value in values.items()}
                waiting.append((changed, [form.substituted(split) for form in forms]))
