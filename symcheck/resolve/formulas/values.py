"""Values, advantages and objectives."""

from dataclasses import replace

from symcheck.core import terms as t
from symcheck.core.build import ONE, at, subtract, total
from symcheck.core.terms import ACTION, STATE, Term
from symcheck.resolve import letters, traits
from symcheck.resolve.entries import Departure
from symcheck.resolve.formulas import bandits, mdp, policies, trajectories
from symcheck.resolve.formulas.conditions import Law
from symcheck.resolve.formulas.indexing import indexed
from symcheck.resolve.formulas.quantities import Quantity, number
from symcheck.resolve.formulas.scope import Scope
from symcheck.resolve.formulas.stages import stage_values
from symcheck.resolve.formulas.uses import Use, is_start
from symcheck.resolve.formulas.variables import at_time, integer
from symcheck.syntax.printing import mark, plain
from symcheck.syntax.tree import Group, Product, Sum, Symbol, Unreadable, descendants, is_named, list_of

# A label on a value that names its reward.
SIGNALS = {"R": None, "r": None, "C": "c", "c": "c"}
# One that names the MDP itself.
THE_MDP = ("M", plain(Symbol("\\mathcal{M}")))


def world_of(use: Use, scope: Scope) -> mdp.World | None:
    accent, step = use.symbol.accent, scope.step
    if accent and not (
        step.shows(traits.SECOND_KERNEL.of(mark(accent))) or step.shows(traits.SECOND_REWARD.of(mark(accent)))
    ):
        return None
    if use.symbol.primes or (accent and not use.policies and not use.starred):
        return None
    return mdp.world(scope, accent, next((SIGNALS[label] for label in use.labels if label in SIGNALS), None))


def _is_redefined(scope: Scope) -> bool:
    return any(scope.step.table.latest(Departure, letter) for letter in "VQ")


def _stage_values(use: Use, where: mdp.World, scope: Scope) -> tuple[Term, Term]:
    stage = integer(use.integers[0], scope)
    if (
        use.integers[0] is use.symbol.sup  # it may count the moves that are left
        or not (
            letters.mentions(use.integers[0], "h", "H")
            or "H" in scope.step.ask(traits.HORIZONS)
            or scope.step.shows(traits.STAGES)
            or "finite-horizon" in scope.step.table.conventions
        )
    ):
        scope.guess(
            f"`{plain(use.symbol)}` was read as a finite-horizon value",
            use.symbol,
            f"define {plain(use.symbol)}(s) := ...",
        )
    else:
        scope.step.note(traits.STAGES)
    law = None if use.starred else policies.law(policies.of_symbol(use, scope), scope)
    scope.step.note(traits.STAGE_VALUES)
    return stage_values(law, where, stage, scope)


def _is_beside_a_star(use: Use, scope: Scope) -> bool:
    sides = [side for side in scope.step.sides if scope.use or use.symbol in letters.symbols_in(side)]
    kin = (x for side in sides for x in letters.symbols_in(side) if x.name.upper() == use.symbol.name.upper())
    return any(letters.mentions(x, "*") for x in kin)


def _is_an_estimate(use: Use, scope: Scope) -> bool:
    """Whether a step with no plain π measures how far a bare V is from V^*. It is then no policy's value."""
    parts = [part for side in scope.step.sides for part in descendants(side)]
    norms = (x for x in parts if isinstance(x, Group) and x.bracket == "‖" and letters.mentions(x.body, "*"))
    is_measured = any(isinstance(x.body, Sum) and use.symbol in x.body.terms for x in norms)
    return is_measured and Symbol("π") not in parts


def _values(use: Use, scope: Scope) -> tuple[Term, Term] | None:
    """Return V and Q as this symbol means them."""
    where = world_of(use, scope)
    if (
        where is None
        or not use.only("*", "γ", *THE_MDP, *SIGNALS, policies=1, integers=1, starts=1)
        or (use.starred and use.policies)
    ):
        return None
    if use.policies and letters.is_theta(use.policies[0]) and not use.call and use.symbol.name in "VQvq":
        return None
    # V_θ(s) is a function approximator, but A_θ(s, a) is the advantage of π_θ.
    if use.symbol.name != "A" and any(
        letters.is_theta(node) and node in (use.symbol.sub, *use.arguments) and use.inputs for node in use.policies
    ):
        return None
    if use.integers:
        staged = use.policies or use.starred or letters.mentions(use.integers[0], "h", "H")
        return _stage_values(use, where, scope) if staged else None
    reading = "optimal" if use.starred else "policy" if use.policies else scope.step.choose("value")
    if reading == "policy" and not use.policies and _is_an_estimate(use, scope):
        scope.guess(f"`{plain(use.symbol)}` was read as any function", use.symbol, f"let {plain(use.symbol)}")
        reading = "any"
    if reading == "any":
        name = "V" if use.symbol.name in "Vv" else "·V"
        return t.Param(name, "other", "real", (STATE,)), t.Param("Q", "other", "real", (STATE, ACTION))
    if _is_redefined(scope):
        scope.guess(
            f"the document redefines a value function, but `{plain(use.symbol)}` kept its standard meaning", use.symbol
        )
    if scope.step.ask(traits.FINITE_OBJECTIVE):
        scope.guess(
            f"the objective has a finite horizon, but `{plain(use.symbol)}` was read with an infinite one", use.symbol
        )
    if reading == "optimal" and not use.starred and _is_beside_a_star(use, scope):
        scope.void(
            f"`{plain(use.symbol)}` can't be the optimal value, which the same side writes with a star", use.symbol
        )
    if reading == "optimal":
        return mdp.optimal_value(where, scope), mdp.optimal_action_value(where, scope)
    law = policies.stationary_law(policies.of_symbol(use, scope), scope)
    return mdp.value(law, where, scope), mdp.action_value(law, where, scope)


def ended(quantity: Quantity, use: Use, scope: Scope) -> Quantity:
    """Make a value zero at the end of an episode."""
    time = letters.time_of(use.inputs[0]) if use.inputs else None
    return (
        quantity.holding(trajectories.until_the_end(quantity.term, integer(time, scope), scope)) if time else quantity
    )


def _applied(term: Term, rows: tuple[t.Var, ...], use: Use, scope: Scope) -> Quantity:
    if not use.inputs:
        scope.step.note(traits.VECTORS, "values")
        if len(rows) == 2:
            scope.step.note(traits.PAIRS)
    elif len(use.inputs) != len(rows) or use.given:
        raise Unreadable(
            f"`{plain(use.symbol)}` takes {('a state', 'a state and an action')[len(rows) - 1]}", use.symbol.span
        )
    return ended(indexed(Quantity(term, rows), use, scope), use, scope)


def _from_start(values: Term, use: Use, scope: Scope) -> Quantity:
    node = use.starts[0] if use.starts else use.inputs[0] if use.inputs else None
    return Quantity(total(STATE, trajectories.start(node, scope), values))


def state_value(use: Use, scope: Scope) -> Quantity | None:
    if use.symbol.name == "U" and not (use.policies or use.starred):
        return None
    if plain(use.symbol) == "v" and use.call is None and not scope.step.ask(traits.VECTORS):
        return None
    pair = _values(use, scope)
    if pair is None or (len(use.inputs) == 2 and use.symbol.name in "vJ"):
        return None
    of_policy = use.call is not None and not use.inputs
    if of_policy or (use.starts and not use.inputs) or (len(use.inputs) == 1 and is_start(use.inputs[0])):
        return _from_start(pair[0], use, scope)
    return None if use.starts else _applied(pair[0], (STATE,), use, scope)


def action_value(use: Use, scope: Scope) -> Quantity | None:
    if (
        (use.symbol.name == "q" and not (use.starred or len(use.inputs) == 2 or (use.policies and not use.inputs)))
        or use.given
        or (len(use.inputs) == 1 and bandits.is_arm(use.inputs[0], scope))
    ):
        return None
    pair = None if use.starts else _values(use, scope)
    return pair and _applied(pair[1], (STATE, ACTION), use, scope)


def advantage(use: Use, scope: Scope) -> Quantity | None:
    if use.starts or not (use.inputs or use.policies or use.starred) or len(use.inputs) == 1:
        return None
    if (pair := _values(use, scope)) is None:
        return None
    if _is_redefined(scope):
        named = scope.binding({"s": Quantity(STATE), "a": Quantity(ACTION)})
        calls = {"V": Symbol("s"), "Q": list_of([Symbol("s"), Symbol("a")])}
        value, action = (named.read(Product((replace(use.symbol, name=x), Group("(", calls[x])))) for x in calls)
        pair = value.term, action.term
    if use.policies and scope.step.ask(traits.RETURNS) and trajectories.episode_end(scope) is not None:
        scope.guess(f"the episode ends, but `{plain(use.symbol)}` was read with an infinite horizon", use.symbol)
    return _applied(subtract(pair[1], pair[0]), (STATE, ACTION), use, scope)


def objective(use: Use, scope: Scope) -> Quantity | None:
    if scope.step.ask(traits.VECTOR.of(plain(use.symbol))):
        return None
    if any(is_named(node, *"VvQq") for node in use.inputs):
        name = plain(use.symbol)
        raise Unreadable(f"the operator `{name}` has no meaning yet", use.symbol.span, f"define ({name} v)(s) := ...")
    if use.inputs and use.symbol.name in ("J", "\\mathcal{J}"):
        return state_value(use, scope)
    where = world_of(use, scope)
    if where is None or use.inputs or not use.only("*", *SIGNALS, policies=1, starts=1):
        return None
    if use.symbol.name in "ηρ" and (not use.policies or use.call is None):
        return None
    if use.starred:
        return _from_start(mdp.optimal_value(where, scope), use, scope)
    if scope.varying and scope.step.ask(traits.HORIZONS):
        scope.step.note(traits.FINITE_OBJECTIVE)
    if any(map(letters.is_theta, use.policies)):
        scope.step.note(traits.PARAMETRISED)
    chosen, reading = policies.of_symbol(use, scope), scope.step.choose("objective")
    if reading == "return":
        law = Law(chosen, trajectories.start(use.starts[0] if use.starts else None, scope), where.kernel)
        process = law.process(scope, use.symbol)
        whole = Product((Symbol("R", span=use.symbol.span), Group("(", Symbol("τ"))))
        inner = replace(trajectories.inside(scope, process, chosen), timed=(), use=scope.use or use.symbol.span)
        if where.reward != mdp.reward_name(scope):
            raise Unreadable("R(τ) is a sum of rewards, not of costs", use.symbol.span)
        body = number(inner.read(whole))
        if any(var.name in "TH" for var in body.free):
            scope.step.note(traits.FINITE_OBJECTIVE)
        return Quantity(t.Expect(process, body, ONE))
    policy = policies.stationary_law(chosen, scope)
    if reading == "average":
        return Quantity(mdp.average_reward(policy, where, scope))
    if reading == "average-value":
        weights = mdp.visitation(scope.step.choose("visitation"), policy, trajectories.start(None, scope), where, scope)
        return Quantity(total(STATE, weights, mdp.value(policy, where, scope)))
    if not use.starts and (first := trajectories.given_first_state(scope)):
        return Quantity(at(mdp.value(policy, where, scope), {STATE: first}))
    return _from_start(mdp.value(policy, where, scope), use, scope)


def timed_advantage(use: Use, scope: Scope) -> Quantity | None:
    if use.inputs or len(use.integers) != 1 or use.symbol.accent or not use.only(policies=1, integers=1):
        return None
    time = integer(use.integers[0], scope)
    symbol = replace(use.symbol, sub=None, sup=use.policies[0] if use.policies else None)
    pair = _values(replace(use, symbol=symbol, integers=[]), scope)
    scope.guess(
        f"`{plain(use.symbol)}` was read as the advantage at a time", use.symbol, f"define {plain(use.symbol)} := ..."
    )
    return pair and Quantity(at(subtract(pair[1], pair[0]), {x: at_time(x.sort, time, scope) for x in (STATE, ACTION)}))
