"""The probability that a trajectory takes given values at all times up to some end, as a product over time."""

from symcheck.core import terms as t
from symcheck.prove import algebra as a
from symcheck.prove import opaque
from symcheck.prove.algebra import Argument, Atom, Exponent, Monomial, Polynomial
from symcheck.prove.environment import Place
from symcheck.prove.expectations import ProcessLaws, time_of
from symcheck.prove.facts import Fact, note
from symcheck.prove.integers import Form, implies, variable
from symcheck.prove.wholes import hidden_in

TICK = variable(a.TICK)
History = dict[
    str, tuple[Atom, Form, Form]
]  # for a sort: its value at TICK, the first time, and the one after the last


def _at_tick(value: Argument, time: Form) -> Atom | None:
    """Return a value as a function of time, if it is a named element or the variable of another trajectory then."""
    if isinstance(value, Atom) and value.head.kind == "slot" and value.args == (time,):
        return Atom(value.head, (TICK,))
    return value if isinstance(value, Atom) and value.head.kind.startswith("element") else None


def _history(monomial: Monomial, own: list[Atom], chain: ProcessLaws) -> History | None:
    values: dict[str, Atom] = {}
    ends: dict[str, dict[Form, Exponent]] = {}
    for factor in own:
        test, exponent = factor.args[0] if factor.head is a.PREFIX else factor, monomial.atoms[factor]
        if not isinstance(test, Atom) or test.head is not a.DELTA:
            return None
        slot, other = sorted(test.args, key=chain.owns, reverse=True)
        if not chain.owns(slot) or chain.owns(other) or not (value := _at_tick(other, time := time_of(slot))):
            return None
        if values.setdefault(value.head.sort, value) != value or (test is not factor and time != TICK):
            return None
        changes = ends.setdefault(value.head.sort, {})
        for end, change in [(time.shifted(1), 1), (time, -1)] if test is factor else [(time_of(factor), exponent)]:
            changes[end] = changes.get(end, 0) + change
    history = {}
    for sort, changes in ends.items():
        if sorted(filter(None, changes.values())) != [-1, 1]:
            return None
        history[sort] = values[sort], min(changes, key=changes.__getitem__), max(changes, key=changes.__getitem__)
    return history


def _conditionals(history: History, law: t.Process, place: Place) -> list[Polynomial]:
    """Without the Markov property, each factor is the unknown probability of one value, given those before it."""
    key, args, hidden = opaque.identity_of(law, place)
    start = tuple(sorted((sort, value, first) for sort, (value, first, _) in history.items()))
    hidden |= {head for value, _, _ in history.values() for head in hidden_in(value)}
    counter, factors = a.new_counter(), []
    for sort, (_, first, end) in history.items():
        head = place.shared.head((key, start, sort), "opaque", sign=a.Sign.POSITIVE, hidden=hidden)
        factor = a.atom(head, *args, first.plus(variable(counter)))
        factors.append(place.shared.functions.product(factor, counter, end.minus(first)))
    return factors


def _moves(history: History, chain: ProcessLaws, place: Place) -> list[Polynomial]:
    (state, first, states), (action, _, actions) = history["state"], history["action"]
    counter, product = a.new_counter(), place.shared.functions.product
    time = first.plus(variable(counter))
    move = [a.put(value, {a.TICK: time.shifted(lag)}) for value, lag in ((state, 0), (action, 0), (state, 1))]
    return [
        chain.start(a.put(state, {a.TICK: first})),
        product(chain.policy(time, *move[:2]), counter, actions.minus(first)),
        product(chain.kernel(time, *move), counter, states.minus(first).shifted(-1)),
    ]


def chance_of_history(
    monomial: Monomial, own: list[Atom], chain: ProcessLaws, law: t.Process, place: Place
) -> Polynomial | None:
    """Return the mean of a monomial whose `own` factors say just what the history is."""
    history = _history(monomial, own, chain)
    if not history or len({first for _, first, _ in history.values()}) > 1:
        return None
    (_, first, end), context = (
        history.get("state") or history.get("event") or (None, TICK, TICK),
        place.context | monomial.limits,
    )
    is_whole = history.keys() == {"state", "action"} and end.minus(history["action"][2]) in (Form(0), Form(1))
    if first.parts or not all(implies(context, x.minus(first)) for _, _, x in history.values()):
        return None
    if law.memory != "markov" and (is_whole or history.keys() == {"event"}) and not opaque.moving_levels(law):
        factors = _conditionals(history, law, place)
    elif (
        law.memory == "markov"
        and is_whole
        and first.constant == chain.origin
        and implies(context, end.minus(first).shifted(-1))
    ):
        factors = _moves(history, chain, place)
    else:
        return None
    note(Fact.CHAIN_RULE)
    return a.times((a.without(monomial, *own),), *factors)
