"""Tell whether an expectation is over a few variables or over a whole trajectory."""

from fractions import Fraction

from symcheck.core import terms as t
from symcheck.core.build import gap
from symcheck.resolve import letters
from symcheck.resolve.binding import bound_within, free_symbols
from symcheck.resolve.entries import Definition, Samples
from symcheck.resolve.formulas import draws, members, random_variables, rollouts, trajectories
from symcheck.resolve.formulas.conditions import as_spread, slot_of
from symcheck.resolve.formulas.extent import free_elsewhere, is_accounted_for
from symcheck.resolve.formulas.quantities import Quantity
from symcheck.resolve.formulas.scope import Scope
from symcheck.resolve.formulas.subscripts import Draw, Subscripts, sort_out
from symcheck.resolve.formulas.uses import is_policy
from symcheck.resolve.formulas.variables import element, is_element
from symcheck.syntax import indices
from symcheck.syntax.printing import plain, stem
from symcheck.syntax.tree import Group, Joined, Node, Number, Product, Spread, Symbol, Unreadable, descendants


def _is_untimed(node: Node) -> bool:
    return isinstance(node, Symbol) and node.name != "τ" and not letters.time_of(node) and not as_spread(node)


def _names_the_start(subscripts: Subscripts, body: Node, scope: Scope) -> bool:
    """Whether the subscript says where the trajectory starts, as in `E_s^π`."""
    plain_list = subscripts.draws and not subscripts.given and not any(draw.source for draw in subscripts.draws)
    return bool(plain_list) and all(
        _is_untimed(node) and letters.sort_of(node) and (node not in free_symbols(body) or free_elsewhere(node, scope))
        for node in subscripts.variables
    )


def _is_one_move(node: Node, draw: Draw, subscripts: Subscripts, body: Node, scope: Scope) -> bool:
    """Whether a variable's distribution is known without the rest of the trajectory."""
    time = letters.time_of(node)
    if time is None:
        return _is_untimed(node)
    if isinstance(node, Symbol) and members.is_member(node, scope):
        return True
    if not bound_within(body).isdisjoint(descendants(time)):
        return False
    if letters.sort_of(node) != "state":
        return True
    if draw.source is not None:
        return not is_policy(draw.source, scope)
    first_or_next = isinstance(time, Number) or (indices.linear(time) or {}).get(None, 0) > 0
    return first_or_next and subscripts.variables == [node]


def _only_names_what_is_fixed(subscripts: Subscripts, scope: Scope) -> bool:
    """In `E_{s' ~ P}[V(s') | s, a]` the conditions add nothing."""
    return all(
        isinstance(node, Symbol)
        and is_element(node, scope)
        and all(
            node != x and (indices.gap(letters.time_of(node), letters.time_of(x)) or 0) <= 0
            for x in subscripts.variables
        )
        for node in subscripts.given
    )


def _require_relevant(conditions: list[Node], mean: Quantity, scope: Scope) -> None:
    """A condition that the mean does not depend on would be dropped unseen."""
    for node in filter(_is_untimed, conditions):
        if isinstance(value := element(node, None, scope), t.Var) and value not in mean.term.free:
            raise Unreadable(f"the expectation is conditioned on `{plain(node)}`, which plays no part in it", node.span)


def _needs_the_trajectory(local: Quantity, subscripts: Subscripts, body: Node, scope: Scope) -> bool:
    """Whether the body goes on along the trajectory, as in `E_{s_0 ~ μ}[G_0]`, so that the draws only start it."""
    if any(map(_is_untimed, subscripts.variables)):
        return False
    place = slot_of(subscripts.variables[0], scope)
    assert place is not None
    left_over = [x for x in t.walk(local.term) if isinstance(x, t.Slot) and x.track == scope.track]
    spelled = all(x in free_symbols(body) and not isinstance(letters.time_of(x), Number) for x in subscripts.variables)
    if spelled and not subscripts.given and all(slot.time.free <= place[1].free for slot in left_over):
        return False
    leads = [(gap(slot.time, place[1]), slot.sort) for slot in left_over]
    return any(lead is None or lead > 0 or (lead == 0 and sort != "state") for lead, sort in leads)


def _over_implied_draws(
    operator: Symbol, subscripts: Subscripts, loose: list[Symbol], body: Node, scope: Scope
) -> Quantity:
    """Read `E_π[f(s, a)]`: the state comes from the policy's visitation, and the action from the policy."""
    rollouts.take_draws(subscripts, scope)
    scope.guess("the expectation does not say what it averages over", operator)
    needed = [Symbol("s"), Symbol("a")][: 1 + (Symbol("s", primes=1) in loose)]
    drawn = dict.fromkeys([*(node for node in needed if not is_accounted_for(node, scope)), *loose])
    return draws.mean(Subscripts(subscripts.law, [Draw([node]) for node in drawn]), body, scope)


def _has_times(body: Node, scope: Scope) -> bool:
    """Whether a body runs along a trajectory, itself or through a symbol without arguments that is defined so."""
    symbols = letters.symbols_in(body)
    defined = (scope.step.table.latest(Definition, stem(symbol)) for symbol in symbols)
    bodies = [case.body for case in defined if case and case.body and not case.arguments and not case.policies]
    symbols += [
        x for node in bodies if not letters.mentions(node, *letters.EXPECTATIONS) for x in letters.symbols_in(node)
    ]
    return any(letters.time_of(symbol) or symbol.name in "τG" for symbol in symbols)


def _samples_in(body: Node, scope: Scope) -> list[Draw]:
    """Return the draws of the samples that the text has introduced, and that a bare E averages over."""
    symbols = letters.symbols_in(body)
    bodies = (case.body for x in symbols if (case := scope.step.table.latest(Definition, stem(x))) and case.body)
    symbols += [x for node in bodies for x in letters.symbols_in(node)]
    found = []
    for letter in dict.fromkeys(x.name for x in symbols if members.is_declared(x, scope)):
        if (said := scope.step.table.latest(Samples, letter)) and not members.has_track(letter, scope):
            given = (x for x in letters.symbols_in(said.law or body) if scope.step.table.latest(Samples, plain(x)))
            if len(said.together) > 1 or (said.law and any(x.name != letter for x in given)):
                raise Unreadable("a mean over samples of several variables is out of scope", body.span)
            ends = (x.sup for x in symbols if x.name == "\\sum" and x.sup)
            run = Spread(Symbol(letter), Number(Fraction(1)), said.count or next(ends, Symbol("N")), span=body.span)
            found.append(Draw([run], said.law or Symbol("p", span=body.span)))
    return found


def expectation(operator: Symbol, body: Node, conditions: list[Node], scope: Scope) -> Quantity:
    if (quantity := random_variables.expectation(operator, body, conditions, scope)) is not None:
        return quantity
    subscripts = sort_out(operator, conditions, body, scope)
    if not subscripts.draws and not subscripts.given:
        subscripts.draws = _samples_in(body, scope)
    if any(draws.is_a_row(draw, scope) for draw in subscripts.draws) and not subscripts.given:
        return draws.mean(subscripts, body, scope)
    variables, law = subscripts.variables, subscripts.law
    has_times = _has_times(body, scope)
    if has_times and _names_the_start(subscripts, body, scope):
        first = indices.as_node({None: trajectories.origin(scope)})
        slots = [Symbol("S" if letters.sort_of(node) == "state" else "A", sub=first) for node in variables]
        given: list[Node] = [Joined("relation", ("=",), pair) for pair in zip(slots, variables, strict=True)]
        return rollouts.mean(operator, Subscripts(law, [], given), body, scope)
    if has_times and variables and all(_is_untimed(x) and x not in free_symbols(body) for x in variables):
        # In `E_{s,a ~ π}[Σ_t r(s_t, a_t)]`, s and a stand for those at all times.
        sources = [draw.source for draw in subscripts.draws]
        if all(source is not None and is_policy(source, scope) for source in sources):
            subscripts.draws = [Draw([Symbol("τ")], source) for source in sources]
            return rollouts.mean(operator, subscripts, body, scope)
    moves = [_is_one_move(x, draw, subscripts, body, scope) for draw in subscripts.draws for x in draw.variables]
    if moves and all(moves) and _only_names_what_is_fixed(subscripts, scope):
        forget, local = scope.step.checkpoint(), draws.mean(subscripts, body, scope)
        if not _needs_the_trajectory(local, subscripts, body, scope):
            _require_relevant(subscripts.given, local, scope)
            return local
        forget()
    if any(map(_is_untimed, variables)):
        if (
            not all(map(_is_untimed, variables))
            or not conditions
            or not all(map(letters.is_assignment, subscripts.given))
        ):
            raise Unreadable("this mix of variables with and without times is out of scope", operator.span)
        return rollouts.mean(
            operator, Subscripts(law, [], subscripts.given), Product((operator, Group("[", body))), scope
        )
    loose = rollouts.loose_variables(body, subscripts, scope)
    if loose and not subscripts.given and not has_times and len(variables) <= 1:
        return _over_implied_draws(operator, subscripts, loose, body, scope)
    return rollouts.mean(operator, subscripts, body, scope)
