"""An expectation over a few variables is a sum of the body times their probabilities."""

from collections.abc import Iterator
from itertools import pairwise

from symcheck.core import terms as t
from symcheck.core.build import at, mul, total
from symcheck.core.terms import ACTION, NEXT, OUTCOME, STATE, TIME, Term, Var, is_finite
from symcheck.resolve import letters, traits
from symcheck.resolve.binding import free_symbols
from symcheck.resolve.entries import Definition
from symcheck.resolve.formulas import mdp, members, policies, quantities, responses, trajectories
from symcheck.resolve.formulas.conditions import Law, as_spread
from symcheck.resolve.formulas.extent import is_accounted_for, is_bound
from symcheck.resolve.formulas.functions import as_distribution
from symcheck.resolve.formulas.quantities import Quantity
from symcheck.resolve.formulas.scope import Scope
from symcheck.resolve.formulas.subscripts import Draw, Subscripts
from symcheck.resolve.formulas.sums import Wrap, bind_variable
from symcheck.resolve.formulas.uses import is_policy, is_start
from symcheck.resolve.formulas.variables import element, integer, optional_integer
from symcheck.syntax.indices import shifted
from symcheck.syntax.printing import plain, stem
from symcheck.syntax.tree import (
    Group,
    Joined,
    Node,
    Number,
    Product,
    Spread,
    Symbol,
    Unreadable,
    applications,
    descendants,
    factors,
    is_named,
    list_of,
)

# E is "the environment".
KERNELS = letters.PROBABILITIES | {"T", "\\mathcal{T}", "E", "\\mathcal{E}"}
# The letters of the state and the action, for an author who uses this one.
PARTNERS = {"u": "xu", "x": "xu", "A": "SA", "S": "SA"}


def _pairs(body: Node, scope: Scope) -> Iterator[tuple[Node, Node]]:
    """Yield the states and actions that stand side by side as arguments; those in the body first."""
    for node in (part for root in (body, *scope.step.sides) for part in descendants(root)):
        if isinstance(node, Joined) and node.kind in ("list", "given"):
            for state, action in pairwise(node.operands[:: -1 if node.kind == "given" else 1]):
                if (letters.sort_of(state), letters.sort_of(action)) == ("state", "action"):
                    yield state, action


def _state_of(action: Symbol, body: Node, scope: Scope) -> Node:
    letter, time = PARTNERS.get(action.name, "sa")[0], letters.time_of(action)
    if time is not None:
        return Symbol(letter, sub=time, span=action.span)
    beside = (state for state, other in _pairs(body, scope) if other == action)
    return next(beside, Symbol(letter, primes=action.primes, span=action.span))


def _move_before(variable: Symbol, body: Node, scope: Scope) -> tuple[Node, ...]:
    """Return the state and the action that a next state or a reward follows."""
    names, time = PARTNERS.get(variable.name, "sa"), letters.time_of(variable)
    if time is not None:
        same_time = variable.name in letters.REWARDS and scope.step.choose("first-reward") == "t"
        return tuple(Symbol(name, sub=time if same_time else shifted(time, -1), span=variable.span) for name in names)
    usual = tuple(Symbol(name, primes=max(variable.primes - 1, 0), span=variable.span) for name in names)
    others = [pair for pair in _pairs(body, scope) if pair[0] != variable]
    if usual in others or all(is_bound(node, scope) for node in usual):
        return usual
    if not others:
        scope.guess(f"it is unclear which state and action `{plain(variable)}` follows", variable)
    return others[0] if others else usual


def _follows_kernel(draw: Draw, sorts: list[str], body: Node, scope: Scope) -> bool:
    first, source = draw.variables[0], draw.source
    if sorted(sorts) not in (["state"], ["outcome"], ["outcome", "state"]):
        return False
    if plain(first) in "xyz" and not any(_pairs(body, scope)):
        return False
    if source is not None:
        return isinstance(source, Symbol) and source.name in KERNELS and not source.sub and not source.sup
    time = letters.time_of(first)
    return sorts != ["state"] or plain(first).endswith("'") or not (time is None or isinstance(time, Number))


def _by_kernel(draw: Draw, values: list[Var], body: Node, law: Law, scope: Scope) -> Term:
    accent = draw.source.accent if isinstance(draw.source, Symbol) else ""
    places: dict[Var, Term] = {NEXT if value.sort == "state" else OUTCOME: value for value in values}
    subject = max(draw.variables, key=lambda node: letters.sort_of(node) == "state")
    assert isinstance(subject, Symbol)
    state, action = _move_before(subject, body, scope)
    weight = mul(law.kernel or mdp.named_kernel(accent, scope), *[mdp.outcome_law(scope)] * (OUTCOME in places))
    weight = weight if NEXT in places else total(NEXT, weight)
    places |= {STATE: element(state, "state", scope), ACTION: element(action, "action", scope)}
    return at(weight, places | {TIME: optional_integer(letters.time_of(state), scope) or TIME})


def _by_distribution(source: Node, draw: Draw, values: list[Var], scope: Scope) -> Term:
    head, sorts = factors(source)[0], [value.sort for value in values]
    if sorts == ["state", "action"]:
        scope.step.note(traits.DRAWS_PAIRS.of(plain(head)))
    if is_start(source) and letters.time_of(draw.variables[0]):
        trajectories.start(source, scope)
    if sorts == ["action"] and isinstance(head, Symbol) and head.name in "bβμ":
        scope.step.note(traits.POLICY.of(head.name))
    quantity = as_distribution(source, scope, draw.variables)
    if len(quantity.axes) == len(values) == 1:
        element(draw.variables[0], quantity.axes[0].sort, scope)  # which tells a response from a state
    fits = len(quantity.axes) == len(values) if quantity.axes else set(values) <= quantity.term.free
    is_defined = isinstance(head, Symbol) and scope.step.table.latest(Definition, stem(head))
    if not fits or not (quantity.distribution or is_defined or letters.mentions(source, *"dρμνπPp")):
        names = ", ".join(map(plain, draw.variables))
        raise Unreadable(f"`{plain(source)}` is not a distribution of {names} that symcheck knows", source.span)
    return quantities.number(quantities.entry(quantity, list(values)) if quantity.axes else quantity)


def _law_in_step(variable: Symbol, scope: Scope) -> Node | None:
    """`E_x` is under the law p, where the step has that or no MDP."""
    if not scope.step.names.isdisjoint("πγVQ"):
        return None
    scope.guess(f"the distribution of `{plain(variable)}` is not given, and was read as p", variable)
    return Symbol("p", span=variable.span)


def probability(draw: Draw, values: list[Var], body: Node, law: Law, scope: Scope) -> Term:
    """Return the probability of one draw, whose variables are bound to `values`."""
    first, source, sorts = draw.variables[0], draw.source, [str(value.sort) for value in values]
    assert isinstance(first, Symbol)
    if source and (first.name in letters.RESPONSES or not values) and is_policy(source, scope):
        usual = {"o": "q", "a": "s"}.get(first.name, "x")
        prompt = Symbol(usual if Symbol(usual) in free_symbols(body) else "x")
        given = Group("(", Joined("given", ("\\mid",), (Symbol("·"), prompt)))
        return _by_distribution(Product((source, given), span=source.span), draw, values, scope)
    if (
        sorts == ["action"]
        and first.name not in letters.RESPONSES
        and (source is None or is_policy(source, scope) or is_named(source, *"bβμq"))
        and not scope.step.ask(traits.APPLICATIONS.of(plain(source or first)))
    ):
        chosen = policies.policy(source, scope) if source else law.policy or policies.default(scope, first)
        state = _state_of(first, body, scope)
        time = optional_integer(letters.time_of(state), scope)
        return policies.probability(chosen, element(state, "state", scope), values[0], time, scope)
    if _follows_kernel(draw, sorts, body, scope):
        return _by_kernel(draw, values, body, law, scope)
    if source is None and first.name in "xyz" and (written := _law_in_step(first, scope)):
        source = written
    if source is None and not values:
        raise Unreadable(f"the law of the response `{plain(first)}` is not given", first.span)
    if source is None or (is_policy(source, scope) and sorts[:1] == ["state"]):
        if letters.time_of(first):
            return at(law.start or trajectories.start(None, scope), {STATE: values[0]})
        scope.guess(f"the distribution of `{plain(first)}` is not given, and was read as the visitation", first)
        source = Symbol("d", sup=source, span=first.span)
    return _by_distribution(source, draw, values, scope)


def has_loose_reward(body: Node, scope: Scope) -> bool:
    """Whether the body has a bare `r` that nothing binds, which is then the reward of the move at hand."""
    bare = Symbol("r")
    applied = any(head == bare for head, _ in applications(body))
    if bare not in free_symbols(body) or bare not in descendants(body) or applied or is_accounted_for(bare, scope):
        return False
    if Symbol("s", primes=1) not in free_symbols(body):
        scope.guess("`r` has no arguments, and was read as the reward of the move", body)
    return True


def _bind_samples(run: Spread, draw: Draw, body: Node, law: Law, scope: Scope) -> tuple[Wrap, Scope]:
    """The mean over independent samples is a sum over all of them, with a weight for each."""
    if run.high is None or len(draw.variables) > 1:
        raise Unreadable(f"the samples `{plain(run)}` are out of scope", run.span)
    if members.is_response(run.symbol, scope):
        scope.void(f"a mean over the tokens of several responses `{plain(run)}` is out of scope", run)
        return lambda term: term, scope
    var, one = bind_variable(run.symbol, None, body, scope)
    weight = probability(Draw([run.symbol], draw.source), [var], body, law, one)
    track, index = f"{run.symbol.name}{scope.depth}", one.fresh("·i", "int")
    low, high = integer(run.low, scope), integer(run.high, scope)
    weights = t.Range("prod", index, low, high, at(weight, {var: t.Slot(track, var.sort, index)}))
    inner = members.with_track(run.symbol.name, track, var.sort, scope).but(indices=(*scope.indices, run))
    return lambda term: t.SlotSum(track, var.sort, low, high, mul(weights, term)), inner


def _bind_response(response: Symbol, draw: Draw, body: Node, law: Law, scope: Scope) -> tuple[Wrap, Scope]:
    summed, inner = responses.bind(response, scope)
    weight = probability(draw, [], body, law, inner)
    return lambda term: summed(mul(weight, term)), inner


def mean(subscripts: Subscripts, body: Node, scope: Scope) -> Quantity:
    scope = scope.but(policy=subscripts.law.policy or scope.policy)
    bound: dict[Node, Var] = {}
    rows = [draw for draw in subscripts.draws if is_a_row(draw, scope)]
    singles = [draw for draw in subscripts.draws if draw not in rows]
    for node in (node for draw in singles for node in draw.variables):
        if node in bound:
            raise Unreadable(f"`{plain(node)}` is drawn twice", node.span)
        bound[node], scope = bind_variable(node, None, body, scope)
        if not is_finite(bound[node].sort):
            raise Unreadable(f"`{plain(node)}` is an integer that is drawn at random, which is out of scope", node.span)
    weights = [
        probability(draw, [bound[node] for node in draw.variables], body, subscripts.law, scope) for draw in singles
    ]
    wraps = []
    for draw in rows:
        if run := as_spread(first := draw.variables[0]):
            wrap, scope = _bind_samples(run, draw, body, subscripts.law, scope)
        else:
            assert isinstance(first, Symbol)
            wrap, scope = _bind_response(first, draw, body, subscripts.law, scope)
        wraps.append(wrap)
    following = Symbol("s", primes=1)
    if following in bound and has_loose_reward(body, scope):
        move = list_of([*_move_before(following, body, scope), following])
        scope = scope.binding({"r": scope.read(Product((Symbol("r"), Group("(", move))))})
    quantity = quantities.numeric(scope.read(body))
    for wrap in reversed(wraps):
        quantity = quantity.holding(wrap(quantity.term))
    for var in reversed(bound.values()):
        quantity = quantity.holding(total(var, *(weight for weight in weights if var in weight.free), quantity.term))
        weights = [weight for weight in weights if var not in weight.free]
    return quantity


def is_a_row(draw: Draw, scope: Scope) -> bool:
    """Whether a draw is of a whole response, or of several samples rather than a part of a trajectory."""
    first = draw.variables[0]
    if (run := as_spread(first)) is None:
        return members.is_response(first, scope) and len(draw.variables) == 1
    is_counted = run.high is not None and letters.mentions(run.high, *"NKGMnm") and not letters.mentions(run.high, "t")
    return draw.source is not None and (is_counted or not letters.sort_of(run.symbol))
