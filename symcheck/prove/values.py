"""Values, visitations and the solutions of linear systems, as series in the powers of a chain."""

from symcheck.core import build
from symcheck.core import terms as t
from symcheck.core.terms import ACTION, NEXT, STATE
from symcheck.kernel.errors import Unsupported
from symcheck.prove import algebra as a
from symcheck.prove import arguments, opaque
from symcheck.prove.algebra import Argument, Index, Polynomial
from symcheck.prove.environment import Place
from symcheck.prove.facts import Fact, note, recorded
from symcheck.prove.functions import at_rest, decays
from symcheck.prove.rules import tidy
from symcheck.prove.wholes import sign_of
from symcheck.theories import mdp, signatures

OPTIMAL = {
    signatures.VALUE.name: signatures.OPTIMAL_VALUE.name,
    signatures.ACTION_VALUE.name: signatures.OPTIMAL_ACTION_VALUE.name,
}
BEST = "·best "  # the start of the name of an optimal policy


def _through_one_index(
    matrix: Polynomial, rows: tuple[Index, ...], columns: tuple[Index, ...]
) -> tuple[Polynomial, Polynomial, Index]:
    """Write a matrix over pairs as A B, where A has the rows, B the columns, and one index lies between them."""
    for monomial in matrix if len(matrix) == 1 and not matrix[0].counters else ():
        for pivot in (*columns, *rows, *sorted(monomial.indices)):
            middle = a.new_index(pivot.sort)
            later = {*columns} - {pivot}
            second = {x: n for x, n in monomial.atoms.items() if any(a.mentions(x, index) for index in later)}
            if not any(a.mentions(x, index) for x in second for index in {*rows, *monomial.indices} - {pivot}):
                first = a.without(monomial, *second)._replace(indices=monomial.indices - {pivot})
                factors = [a.substituted((x,), {pivot: middle}) for x in (first, a.ONE[0]._replace(atoms=second))]
                if pivot not in monomial.indices:
                    factors[pivot in columns] = a.times(factors[pivot in columns], a.atom(a.DELTA, pivot, middle))
                return factors[0], factors[1], middle
    raise Unsupported("it inverts a matrix over pairs")


def _inverse(matrix: Polynomial, rows: tuple[Index, ...], columns: tuple[Index, ...], place: Place) -> Polynomial:
    """Over pairs, (I - A B)⁻¹ = I + A (I - B A)⁻¹ B."""
    functions = place.shared.functions
    if len(rows) == 1:
        return functions.inverse(matrix, (rows[0], columns[0]), rows[0], columns[0])
    unit = a.times(*(a.atom(a.DELTA, *pair) for pair in zip(rows, columns, strict=True)))
    first, second, middle = _through_one_index(tidy(a.minus(unit, matrix)), rows, columns)
    other, between = a.new_index(middle.sort), [a.new_index(row.sort) for row in rows]
    turned = a.times(
        a.substituted(second, dict(zip(columns, between, strict=True))),
        a.substituted(first, {middle: other, **dict(zip(rows, between, strict=True))}),
    )
    small = a.minus(a.atom(a.DELTA, middle, other), a.summed(turned, *between))
    inverse = functions.inverse(small, (middle, other), middle, other)
    return unit + a.summed(a.times(first, inverse, a.substituted(second, {middle: other})), middle, other)


def solution(term: t.Solve, place: Place) -> Polynomial:
    if len(term.rows) != len(term.columns):
        raise Unsupported("a matrix is not square")
    inner, rows = place.with_indices(*term.rows)
    inner, columns = inner.with_indices(*term.columns)
    inverse = _inverse(inner.value(term.matrix), rows, columns, place)
    whole = a.summed(a.times(inverse, place.binding(term.rows, columns).value(term.right)), *columns)
    return a.substituted(whole, {index: place.variable(row) for index, row in zip(rows, term.rows, strict=True)})


def _stationary(term: t.Named, state: Index, place: Place) -> Polynomial:
    inner, axes = place.with_indices(STATE, NEXT)
    matrix, functions = tidy(inner.value(build.total(ACTION, *term.operands))), place.shared.functions
    if opaque.moving_levels(term) or not functions.is_stochastic(matrix, axes[1]):
        raise Unsupported("the stationary law is not that of a fixed chain")
    return a.atom(a.STATIONARY, functions.atom(matrix, *axes), state)


def is_optimal(term: t.Named) -> bool:
    policy = term.operands[0]
    return isinstance(policy, t.Test) and isinstance(policy.right, t.Member) and policy.right.name.startswith(BEST)


def is_discounted(term: t.Named, place: Place) -> bool:
    """Whether a value is that of an MDP whose kernel is a law, and whose discount is a constant below 1."""
    kernel, _, discount, alive = term.operands[-4:]
    inner, (_, _, following) = place.with_indices(*t.MOVE)
    rate, moves = tidy(inner.value(build.mul(discount, alive))), inner.value(kernel)
    with recorded():
        return (
            len(rate) == 1
            and decays(rate[0])
            and bool(sign_of(moves))
            and place.shared.functions.is_stochastic(moves, following)
        )


def _optimal_value(term: t.Named, state: Index, place: Place) -> Polynomial:
    """V* is the value of the policy that takes the first action at which Q* is largest."""
    kernel, reward, discount, _ = term.operands
    key, args, hidden = opaque.identity_of(t.Named(term.name, term.operands, ()), place)
    if args or hidden or opaque.moving_levels(term):
        raise Unsupported("the optimal value is not that of one fixed MDP")
    choice = t.Member(f"{BEST}{place.shared.head(key, 'opaque').serial}", "action", (STATE,))
    value = signatures.VALUE(build.equal(ACTION, choice), *term.operands)
    inner, (action,) = place.binding([STATE], [state]).with_indices(ACTION)
    result, functions = inner.value(value), place.shared.functions
    if not is_discounted(term, place):
        raise Unsupported("the MDP is not known to be discounted")
    gains = inner.value(mdp.lookahead(value, kernel, reward, discount))
    if whole := functions.objective(gains, action)[2]:
        (best,) = arguments.cases(choice, inner)
        whole.head.best = a.put(best.value, dict(zip(whole.args, whole.head.variables, strict=True)))
    return result


def _in_one_piece(term: t.Named, state: Index, place: Place) -> Polynomial:
    """Keep a value as one atom, so that a proof says whether it had to look inside."""
    value = tidy(place.binding([STATE], [state]).value(signatures.SIGNATURES[term.name].expand(*term.operands)))
    still = at_rest(value)
    if not still:
        return value
    sign, whole = place.shared.functions.signed(still)
    whole.head.facts = (Fact.DEFINITION_OF_VALUES,)
    place.shared.values.setdefault(whole.head, (term, place))
    return a.scaled(a.of_atom(whole), sign) + tuple(x for x in value if x not in still)


def named(term: t.Named, args: tuple[Argument, ...], place: Place) -> Polynomial:
    if t.Named(term.name, term.operands, ()) in place.shared.unopened:
        variables = signatures.SIGNATURES[term.name].variables
        return opaque.unknown(t.Named(term.name, term.operands, variables), place.binding(variables, args))
    if len(args) == 2:
        kernel, reward, discount, _ = term.operands[-4:]
        value = (signatures.VALUE if term.name == signatures.ACTION_VALUE.name else signatures.OPTIMAL_VALUE)(
            *term.operands
        )
        note(Fact.DEFINITION_OF_Q)
        return place.binding([STATE, ACTION], args).value(mdp.lookahead(value, kernel, reward, discount))
    key, own, _ = opaque.identity_of(t.Named(term.name, term.operands, ()), place)
    known = place.shared.known
    if (key, own) not in known:
        make = {signatures.STATIONARY.name: _stationary, signatures.OPTIMAL_VALUE.name: _optimal_value}
        state = a.new_index("state")
        with recorded():
            known[key, own] = state, make.get(term.name, _in_one_piece)(term, state, place)
    state, value = known[key, own]
    return a.substituted(value, {state: args[0]})


def _at_the_optimum(term: t.Term, policy: t.Var, place: Place) -> t.Term:
    """Put the optimal values in for those of a policy, in a term that rises with each of them."""
    moving = [part for part in term.children if policy in part.free]
    match term:
        case t.Named(name, (law, *others), args) if moving == [law] and name in OPTIMAL:
            if law in (t.Chance(policy, STATE, ACTION), build.equal(ACTION, t.Chosen(policy, STATE))):
                return t.Named(OPTIMAL[name], tuple(others), args)
        case t.Add() | t.Over("sum" | "max" | "min") | t.At() if not isinstance(term, t.At) or moving == [term.body]:
            return build.rewritten(
                term, lambda x: None if x is term else _at_the_optimum(x, policy, place) if x in moving else x
            )
        case t.Mul(factors) if len(moving) == 1 == factors.count(moving[0]):
            weights = [factor for factor in factors if factor not in moving]
            if all((isinstance(x, t.Param) and x.domain == "distribution") or sign_of(place.value(x)) for x in weights):
                return build.mul(*weights, _at_the_optimum(moving[0], policy, place))
    raise Unsupported("it takes an extreme over policies of more than their values")


def best_over_policies(term: t.Over, place: Place) -> Polynomial:
    if term.operator != "max":
        raise Unsupported("it takes the least over policies")
    note(Fact.OPTIMUM)
    return place.value(_at_the_optimum(term.body, term.var, place))
