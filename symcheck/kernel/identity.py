"""Decide an equality for all parameters of one size at once."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress

from flint import arb

from symcheck.core import build
from symcheck.core import terms as t
from symcheck.kernel import monomials, numbers, times
from symcheck.kernel.analysis import Analysis, Replacements
from symcheck.kernel.budget import remaining, spend
from symcheck.kernel.errors import Inadmissible, NotRational, OutOfRange, OverLimit, Unsupported
from symcheck.kernel.evaluate import Evaluator, Scope
from symcheck.kernel.model import Shape, SymbolicModel
from symcheck.kernel.monomials import TableProduct, Value, dense
from symcheck.kernel.rational import OutOfUnknowns
from symcheck.kernel.tables import Table, gather, scalar, spread

UNKNOWNS_AT_FIRST = 48
NOTABLE_WORK = 10_000
Sides = tuple[t.Term, t.Term]


def _rewards_by_values(analysis: Analysis) -> Replacements:
    """Write the rewards as r = u - γPu + w - πw, for free u(s) and w(s,a).

    Every reward has this form (take u = V^π and w = A^π), so nothing is lost. V^π is then just u, which keeps one
    determinant out of every product.
    """
    params = [term for term in analysis.terms if isinstance(term, t.Param) and term.name not in analysis.replacements]

    def plain(role: str, *args: t.Var, among: Iterable[t.Term] = params) -> t.Param | None:
        sorts = [arg.sort for arg in args]
        fitting = (
            x for x in among if isinstance(x, t.Param) and x.role == role and [y.result for y in x.args] == sorts
        )
        return next((t.Param(x.name, x.role, x.domain, args) for x in fitting if x in params), None)

    uses = Counter(child for term in analysis.terms for child in term.children if isinstance(child, t.Solve))
    reward = plain("reward", t.STATE, t.ACTION)
    for solve, _ in uses.most_common():
        inside = t.walk(solve)
        policy, kernel = (
            plain("policy", t.STATE, t.ACTION, among=inside),
            plain("transition", t.STATE, t.ACTION, t.NEXT, among=inside),
        )
        discount = plain("discount")
        if reward and reward.domain == "real" and reward in inside and policy and kernel and discount:
            here, there = (t.Param("·u", "other", "real", (state,)) for state in (t.STATE, t.NEXT))
            free = t.Param("·w", "other", "real", (t.STATE, t.ACTION))
            gain = build.mul(t.Test("!=", t.ACTION, t.Element("action", 0)), free)
            taken = build.add(
                build.mul(discount, build.total(t.NEXT, kernel, there)), build.total(t.ACTION, policy, gain)
            )
            return {reward.name: ((t.STATE, t.ACTION), build.subtract(build.add(here, gain), taken))}
    return {}


def _same(left: Table, right: Table) -> bool:
    if left is right:
        return True
    return set(left.axes) == set(right.axes) and all(
        numbers.is_zero(x - y) for x, y in zip(left.data, spread(right, left.axes), strict=True)
    )


def _is_zero(value: Value) -> bool:
    """Whether a sum of products vanishes on every trajectory, without listing the trajectories."""
    if any(monomial.pending for monomial in value):
        raise NotRational("a series was left unsummed")
    distinct: dict[object, list[Table]] = {}

    def canonical(table: Table) -> Table:
        known = distinct.setdefault(table.slots, [])
        spend(len(known))
        twin = next((other for other in known if _same(table, other)), None)
        if twin is None:
            known.append(table)
        return twin or table

    groups: dict[frozenset[Table], Value] = {}
    for monomial in value:
        along = [table for table in monomial.tables if table.slots and not all(map(numbers.is_one, table.data))]
        plain = tuple(table for table in monomial.tables if not table.slots)
        groups.setdefault(frozenset(map(canonical, along)), []).append(TableProduct(plain))
    rest = [(along, dense(parts)) for along, parts in groups.items()]
    rest = [(along, plain) for along, plain in rest if not any(table.is_zero() for table in (plain, *along))]
    if not rest:
        return True
    common = frozenset.intersection(*(along for along, _ in rest))
    value = [TableProduct((plain, *(along - common))) for along, plain in rest]
    # By Möbius inversion, a sum that is not zero is non-zero somewhere with all slots at 0 but those of one product.
    supports = {frozenset(monomial.slots()) for monomial in value}
    everything = frozenset().union(*supports)
    for support in (x for x in supports if not any(x < y for y in supports)):
        zeros = {slot: scalar(0) for slot in everything - support}
        if not dense([TableProduct(tuple(gather(x, zeros) for x in tables)) for tables, _ in value]).is_zero():
            return False
    return True


def _only_shifts_time(analysis: Analysis) -> list[t.Var]:
    """Return the free integers that occur only in times. One evaluation with them left open covers all their values."""
    elsewhere = set().union(*(test.free for test in analysis.integer_conditions))
    for term in analysis.terms:
        if term.result != "int" and not isinstance(term, t.Slot):
            elsewhere.update(*(child.free for child in term.children if child.result == "int"))
    on_top = [side for side in (analysis.claim.left, analysis.claim.right) if side.result == "int"]
    return [var for var in analysis.integers if var not in elsewhere.union(*(side.free for side in on_top))]


def _without_common_operators(left: t.Term, right: t.Term) -> tuple[t.Term, t.Term]:
    """Strip the sums and expectations that both sides start with: equal bodies have equal means."""
    while True:
        match left, right:
            case t.Expect(), t.Expect() if left.process is right.process and left.given is right.given:
                left, right = left.body, right.body
            case t.Over(), t.Over() if left.var is right.var and left.operator == right.operator == "sum":
                left, right = left.body, right.body
            case _:
                return left, right


def _while_affordable(valuations: list[Scope]) -> Iterator[Scope]:
    """Yield the valuations, but give up at once if the growth of the cost shows that the last is out of reach."""
    one_varies = sum(len({integers[var] for integers in valuations}) > 1 for var in next(iter(valuations), ())) == 1
    last_cost = 0.0
    for place, integers in enumerate(valuations, 1):
        before = remaining()
        yield integers
        cost = before - remaining()
        # The cost grows like a polynomial, so its ratio from one value to the next falls.
        if (
            one_varies
            and last_cost > NOTABLE_WORK
            and cost * (cost / last_cost) ** (0.6 * (len(valuations) - place)) > before
        ):
            raise OverLimit("the polynomials grow too fast")
        last_cost = cost


def _first_difference(evaluator: Evaluator, analysis: Analysis, sides: Sides, valuations: list[Scope]) -> Scope | None:
    counted = False
    for integers in _while_affordable(valuations):
        try:
            if not all(all(evaluator.table(test, integers).data) for test in analysis.integer_conditions):
                continue
            left, right = (evaluator.value(side, integers) for side in sides)
        except Inadmissible as refusal:
            if not isinstance(refusal, OutOfRange) and any(not isinstance(value, int) for value in integers.values()):
                raise
            continue
        if any(
            isinstance(x, numbers.Irrational | arb)
            for part in left + right
            for table in part.tables
            for x in table.data
        ):
            raise NotRational("it takes a logarithm")
        counted = True
        if not _is_zero(left + monomials.multiply(monomials.constant(-numbers.ONE), right)):
            return integers
    if not counted:
        raise NotRational("it has no value at this size")
    return None


def _same_by_short_cut(evaluator: Evaluator, analysis: Analysis, valuations: list[Scope]) -> bool:
    """Try the sufficient conditions that cost far less than evaluating both sides at every valuation."""
    whole = analysis.claim.left, analysis.claim.right
    bodies = _without_common_operators(*whole)
    open_times = {var: times.time_of(times.fresh_index()) for var in _only_shifts_time(analysis)}
    fewer = list(map(dict, {tuple((integers | open_times).items()): None for integers in valuations}))
    for sides in [bodies] * (bodies != whole) + [whole] * bool(open_times):
        with suppress(Inadmissible, NotRational, Unsupported):
            if _first_difference(evaluator, analysis, sides, fewer) is None:
                return True
    return False


def first_difference(analysis: Analysis, size: tuple[int, int], valuations: list[Scope]) -> Scope | None:
    """Return values of the integers at which the sides may differ, or None if they are the same function at all."""
    if analysis.claim.left is analysis.claim.right:
        return None
    replacements = analysis.replacements | _rewards_by_values(analysis)
    unknowns = UNKNOWNS_AT_FIRST
    while True:
        evaluator = Evaluator(SymbolicModel(Shape(*size), unknowns), replacements)
        try:
            if _same_by_short_cut(evaluator, analysis, valuations):
                return None
            return _first_difference(evaluator, analysis, (analysis.claim.left, analysis.claim.right), valuations)
        except OutOfUnknowns:
            unknowns *= 2
            spend(unknowns**2 / 4)
