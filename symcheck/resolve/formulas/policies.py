"""Policies and their parameters. Differently written policies are unrelated."""

from dataclasses import replace

from symcheck.core.build import at, equal
from symcheck.core.terms import ACTION, STATE, TIME, Over, Param, Term
from symcheck.resolve import letters, traits
from symcheck.resolve.entries import Definition
from symcheck.resolve.formulas import definitions, mdp, tangents
from symcheck.resolve.formulas.scope import Policy, Scope, Theta
from symcheck.resolve.formulas.stages import stage_values
from symcheck.resolve.formulas.uses import Use, use_of
from symcheck.resolve.formulas.variables import integer, theta
from symcheck.syntax.printing import mark, plain, stem
from symcheck.syntax.tree import Node, Product, Symbol, Unreadable


def law(policy: Policy, scope: Scope) -> Term:
    """Return π(ACTION | STATE), which moves under a derivative by its parameter."""
    if not isinstance(policy.law, Param):
        return policy.law
    return tangents.distribution(policy.law, ACTION, (policy.theta,), scope)


def _free(name: str, integers: tuple[Term, ...], moves_with: str | None, scope: Scope) -> Policy:
    scope.step.note(traits.POLICIES, name)
    if not integers and scope.step.ask(traits.STAGED.of(name)):
        integers = (TIME,)
    place = () if scope.step.ask(traits.STATELESS.of(name)) else (STATE,)
    random = Param(name, "policy", "distribution", (*integers, *place, ACTION))
    if scope.step.ask(traits.DETERMINISTIC.of(name)):
        if moves_with and moves_with == scope.varying:
            # A choice among finitely many actions has gradient zero, under which any such step would hold.
            raise Unreadable(
                f"the gradient of the deterministic policy {name} needs continuous actions", directive="skip"
            )
        given = scope.step.mdp
        if given and any(equation.left is random for equation in given.equations):
            scope.guess(f"{name}(s) was read as the likeliest action of the given policy", scope.step.sides[0])
            return Policy(name, random, Over("argmax", ACTION, random))
        action = Param(name, "policy", "choice", (*integers, STATE))
        return Policy(name, equal(ACTION, action), action)
    return Policy(name, random, None, moves_with)


def _parametrised(letter: str, value: Theta, integers: tuple[Term, ...], scope: Scope) -> Policy:
    if value.policy is not None:
        return value.policy
    scope.step.note(traits.THETAS, value.moves_with)
    return _free(f"{letter}_{value.name}", value.integers + integers, value.moves_with, scope)


def _is_set(parameter: Symbol, scope: Scope) -> bool:
    """Whether the document gives this value of θ a definition, which a policy that is written with it can't follow."""
    if plain(parameter) == parameter.name or plain(parameter) in scope.names:
        return False
    use = use_of(parameter, None, scope)
    return bool(scope.step.table.definitions(use.name, tuple(use.integers)))


def optimal(scope: Scope, stage: Term | None = None, accent: str = "") -> Policy:
    where = mdp.world(scope, accent)
    if stage is None and not scope.step.ask(traits.STAGE_VALUES):
        action = mdp.greedy(mdp.optimal_action_value(where, scope), scope)
    else:
        action = mdp.greedy(stage_values(None, where, stage or TIME, scope)[1], scope)
    return Policy(f"π{mark(accent)}^*", equal(ACTION, action), action)


def name_of(use: Use) -> str:
    return stem(use.symbol) + "".join(f"_{label}" for label in use.labels)


def _implicit_variables(scope: Scope) -> tuple[str, ...]:
    """Return the variables of derivatives that a policy may depend on without saying so."""
    step = scope.step
    named = (x for x in step.ask(traits.GRADIENTS) if x[0] in letters.THETAS)
    return tuple(x for x in named if x in step.ask(traits.THETAS) or not step.ask(traits.EXPLICIT.of(x)))


def of_use(use: Use, scope: Scope) -> Policy:
    """Return the policy that a symbol names, whatever it is applied to."""
    symbol = use.symbol
    if isinstance(bound := scope.names.get(plain(symbol)), Policy):
        return bound
    if use.integers and not use.labels and isinstance(every := scope.names.get(stem(symbol)), Policy):
        if any(var.sort == "policy" for var in every.law.free):
            raise Unreadable("an extreme over policies that change with the stage is out of scope", symbol.span)
        if TIME in every.law.free:
            stage = {TIME: integer(use.integers[0], scope)}
            return replace(every, law=at(every.law, stage), action=every.action and at(every.action, stage))
    if defined := definitions.policy(use, scope):
        return defined
    if any(not case.arguments for case in scope.step.table.definitions(use.name, tuple(use.integers))):
        scope.guess(f"`{plain(symbol)}` is defined, but not state by state, and was read as any policy", symbol)
    if use.labels == ["*"] and stem(symbol) == "π" and not use.policies and len(use.integers) < 2:
        if not use.integers:
            return optimal(scope)
        is_stage = letters.mentions(use.integers[0], "h", "H") or scope.step.shows(traits.STAGES)
        if not is_stage or any(x.integers for letter in "VQ" for x in scope.step.table.find(Definition, letter)):
            scope.guess(f"`{plain(symbol)}` was read as the optimal policy at a stage", symbol)
        return optimal(scope, integer(use.integers[0], scope))
    is_starred = use.labels == ["*"] and symbol.name == "π" and not (use.policies or use.integers or symbol.primes)
    if is_starred and scope.step.shows(traits.SECOND_KERNEL.of(mark(symbol.accent))):
        return optimal(scope, accent=symbol.accent)
    if any(label[0] in "VvQq" and not label[1:2].isalpha() for label in use.labels):
        scope.guess(f"`{plain(symbol)}` was read as any policy, but may be greedy for its label", symbol)
    name = name_of(use)
    if use.integers and scope.step.ask(traits.STAGE_VALUES) and letters.mentions(use.integers[0], "h", "H"):
        scope.step.note(traits.STAGED.of(name))
    integers = tuple(integer(node, scope) for node in use.integers)
    if len(use.policies) > 1 or use.starts or (use.policies and not letters.is_theta(use.policies[0])):
        raise Unreadable(f"`{plain(symbol)}` is not a policy that symcheck knows", symbol.span)
    if use.policies:
        assert isinstance(use.policies[0], Symbol)
        if _is_set(use.policies[0], scope):
            scope.guess(f"`{plain(symbol)}` was read as any policy, whatever its parameter is set to", symbol)
        return _parametrised(name, theta(use.policies[0], scope), integers, scope)
    if name == "π" and not integers:
        gradients, thetas = _implicit_variables(scope), scope.step.ask(traits.THETAS)
        # In `∇_w (V^π - v_w)^2` only the approximator moves; in `∇_θ log π(a|s)` the policy does.
        others = () if scope.step.ask(traits.POLICY.of("π")) else scope.step.ask(traits.APPROXIMATORS)
        if gradients and gradients[0] not in thetas + others:
            return _free(name, (), gradients[0], scope)
        about_gradients = (gradients and gradients[0] in thetas) or (
            thetas == ("θ",) and scope.step.shows(traits.PARAMETRISED)
        )
        if about_gradients and scope.step.choose("gradient-policy") == "same":
            return _parametrised(name, theta(Symbol((gradients or thetas)[0]), scope), (), scope)
    return _free(name, integers, None, scope)


def policy(node: Node, scope: Scope) -> Policy:
    """Read a policy, or a value of θ that stands for one."""
    if isinstance(node, Product) and isinstance(first := node.factors[0], Symbol):
        node = replace(first, sup=node.factors[1])
    if not isinstance(node, Symbol):
        raise Unreadable(f"`{plain(node)}` stands where a policy should", node.span)
    if letters.is_theta(node):
        if (value := theta(node, scope)).policy:
            return value.policy
        node = Symbol("π", sub=node, span=node.span)
    if node.name != "π":
        scope.step.note(traits.POLICY.of(node.name))
    for part in (node.sub, node.sup):
        if isinstance(part, Symbol) and letters.is_theta(part):
            scope.step.note(traits.THETA.of(part.name))
    return of_use(use_of(node, None, scope), scope)


def default(scope: Scope, node: Node, matters: bool = True) -> Policy:
    """Return the policy of a symbol that names none."""
    if scope.policy is not None:
        return scope.policy
    if isinstance(bound := scope.names.get("π"), Policy):
        return bound
    step = scope.step
    named, thetas = step.ask(traits.POLICIES), step.ask(traits.THETAS) + _implicit_variables(scope)
    noting, step.noting = step.noting, False
    try:
        follows_theta = thetas and ("π" not in named or _implicit_variables(scope)) and step.ask(traits.THETAS)
        chosen = policy(Symbol("θ" if "θ" in thetas else thetas[0]) if follows_theta else Symbol("π"), scope)
    finally:
        step.noting = noting
    if matters and any(name != chosen.name for name in named if not (name == "π" and follows_theta)):
        scope.guess(f"`{plain(node)}` names no policy, and was read with {chosen.name}", node)
    return chosen


def of_symbol(use: Use, scope: Scope, matters: bool = True) -> Policy:
    return policy(use.policies[0], scope) if use.policies else default(scope, use.symbol, matters)


def stationary_law(chosen: Policy, scope: Scope) -> Term:
    term = law(chosen, scope)
    if TIME in term.free:
        raise Unreadable("a policy that changes with the stage is used without a stage")
    return term


def probability(chosen: Policy, state: Term, action: Term, time: Term | None, scope: Scope) -> Term:
    if time is None:
        return at(stationary_law(chosen, scope), {STATE: state, ACTION: action})
    return at(law(chosen, scope), {TIME: time, STATE: state, ACTION: action})
