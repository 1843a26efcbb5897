"""Distributions over any finite sets: one law with its marginals and conditionals.

As authors do, it tells the variables of a law apart by their letters: p(x | z) and p(z | x) are two conditionals of one
joint law. That law is written as a product of arbitrary conditionals, p(z) p(x | z), which loses no generality.
"""

from dataclasses import replace
from typing import NamedTuple

from symcheck.core import terms as t
from symcheck.core.build import at, divide, total
from symcheck.resolve import letters, traits
from symcheck.resolve.entries import Declaration, RandomVariable, Usage
from symcheck.resolve.formulas import members, policies, tangents
from symcheck.resolve.formulas.quantities import Quantity, row
from symcheck.resolve.formulas.scope import Scope
from symcheck.resolve.formulas.uses import Use
from symcheck.resolve.formulas.variables import element, is_element, named_element, theta
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import Node, Symbol, Unreadable, applications, operands

OF_AN_MDP = frozenset("saurSAUR")
DATA = ("D", "\\mathcal{D}")
Values = dict[str, t.Term]  # by the names of the variables
Application = tuple[str, tuple[str, ...], tuple[str, ...]]


class NamedLaw(NamedTuple):
    name: str
    parameter: str = ""  # as the θ of p_θ is written
    moves_with: frozenset[str | None] = frozenset()
    indices: tuple[t.Term, ...] = ()


def _role(name: str, law: NamedLaw, scope: Scope) -> str:
    """z, z' and z_i are values of one variable, unless the law takes two of them at once."""
    return name if scope.step.ask(traits.REPEATED.of((law.name, name[0].lower()))) else name[0].lower()


def _applications(law: NamedLaw, own: Application, scope: Scope) -> list[Application]:
    """Return the uses of one law. p_θ(x | z) and p(z) are parts of one, unless both are laws of the same variable."""
    scope.step.note(traits.APPLICATIONS.of(law.name), own)
    uses = [
        (parameter, tuple(_role(x, law, scope) for x in targets), tuple(_role(x, law, scope) for x in given))
        for parameter, targets, given in dict.fromkeys((*scope.step.ask(traits.APPLICATIONS.of(law.name)), own))
    ]
    plain_ones, others = ([x for x in uses if bool(x[0]) == has] for has in (False, True))
    shared = {x[1:] for x in plain_ones} & {x[1:] for x in others}
    if plain_ones and len({x[0] for x in others}) == 1 and not shared and any(len(x[1] + x[2]) > 1 for x in uses):
        scope.guess(f"{law.name} and {law.name}_{others[0][0]} were read as parts of one law", scope.step.sides[0])
        if law.parameter:
            scope.step.note(traits.SHARED_PARAMETER.of(law.name), (law.parameter, law.moves_with))
        return uses
    return [x for x in uses if x[0] == law.parameter]


def _in_order(uses: list[Application]) -> list[str]:
    """Order the variables so that the conditionals that are written are mostly factors, and fixed ones come first."""
    roles = sorted({role for _, targets, given in uses for role in targets + given})
    fixed = {role for parameter, targets, _ in uses for role in targets if not parameter}

    def rank(role: str) -> tuple[bool, int]:
        depths = [len(given) for _, targets, given in uses if role in targets]
        return bool(depths) and role not in fixed, max(depths, default=-1)

    return sorted(roles, key=rank)


def _factors(law: NamedLaw, uses: list[Application], variables: dict[str, t.Var], scope: Scope) -> list[t.Term]:
    found, roles = [], list(variables)
    parameter, moves_with = law.parameter, law.moves_with
    if len({x[0] for x in uses}) > 1:
        parameter, moves_with = next(
            iter(scope.step.ask(traits.SHARED_PARAMETER.of(law.name))), (parameter, moves_with)
        )
    for place, role in enumerate(roles):
        random = scope.step.look_up(RandomVariable, role.upper()) or scope.step.look_up(RandomVariable, role)
        given = [x for x in roles[:place] if not random or x not in map(str.lower, random.independent_of)]
        if len(given) < place and given:
            scope.guess(f"{role} was read as independent of others given {', '.join(given)}", scope.step.sides[0])
        moves = not any(role in targets and not own for own, targets, _ in uses) or not parameter
        name = law.name + f"_{parameter}" * bool(parameter and moves)
        name += f"({role}{'|' * bool(given)}{','.join(given)})" * (len(roles) > 1)
        param = t.Param(name, "other", "distribution", (*law.indices, *(variables[x] for x in (*given, role))))
        found.append(tangents.distribution(param, variables[role], moves_with if moves else (), scope))
    return found


def probability(law: NamedLaw, targets: Values, given: Values, scope: Scope) -> t.Term:
    """Return the probability that some variables have these values, given the values of others."""
    step, names = scope.step, [*targets, *given]
    for name, value in (targets | given).items():
        step.note(traits.ROLE_SORT.of((law.name, _role(name, law, scope))), value.result)
        if sum(other[0].lower() == name[0].lower() for other in names) > 1:
            step.note(traits.REPEATED.of((law.name, name[0].lower())))
    uses = _applications(law, (law.parameter, tuple(targets), tuple(given)), scope)
    values = {_role(name, law, scope): value for name, value in (targets | given).items()}
    if len(names) > 1:
        step.note(traits.JOINT.of(law.name))
    elif not step.shows(traits.JOINT.of(law.name)) and not step.ask(traits.RANDOM_VARIABLES):
        uses = [(law.parameter, tuple(values), ())]  # p(x) and p(y) are one function

    def sort(role: str) -> t.Sort:
        return (
            values[role].result if role in values else ("state", *step.ask(traits.ROLE_SORT.of((law.name, role))))[-1]
        )

    variables = {role: t.Var(f"·variable {role}", sort(role)) for role in _in_order(uses)}
    roles, factors = list(variables), _factors(law, uses, variables, scope)
    conditions = {_role(name, law, scope) for name in given}

    def mass(kept: set[str], first: int) -> t.Term:
        end = max(map(roles.index, kept), default=-1) + 1
        return total(tuple(variables[x] for x in roles[first:end] if x not in kept), *factors[first:end])

    first = next((place for place, role in enumerate(roles) if role not in conditions), len(roles))
    term = (
        mass(set(values), first)
        if first == len(conditions)
        else divide(mass(set(values), first), mass(conditions, first))
    )
    return at(term, {variables[role]: value for role, value in values.items()})


def law_of(use: Use, scope: Scope) -> NamedLaw:
    thetas = [theta(node, scope) for node in use.policies if isinstance(node, Symbol)]
    marks = [label for label in use.labels if label[0] in letters.THETAS]
    labels = [x for x in use.labels if x not in marks and not (len(x) == 1 and x.isupper())]  # p_X is p
    name = policies.name_of(replace(use, labels=labels))
    if use.symbol.name in letters.PROBABILITIES and not labels and scope.step.ask(traits.RANDOM_VARIABLES):
        name = "p"
    moves_with: set[str | None] = {*marks, *(value.moves_with for value in thetas)}
    if scope.step.ask(traits.BARE_GRADIENT) and not moves_with:
        moves_with = {scope.varying}
    indices = tuple(x for value in thetas for x in value.integers)
    return NamedLaw(name, ",".join([*marks, *(value.name for value in thetas)]), frozenset(moves_with), indices)


def is_variable(node: Node, scope: Scope) -> bool:
    """Whether a node can be a variable of a law, rather than one of a trajectory."""
    if not isinstance(node, Symbol) or node.name == "τ" or named_element(node, None, scope):
        return False
    if letters.time_of(node) and not members.is_declared(node, scope):
        return False
    return is_element(node, scope) or node.name in (*"yzb", *letters.OTHER_VARIABLES)


def _sole_target(name: str, given: list[Node], scope: Scope) -> Symbol | None:
    """Return the variable that a law is written with elsewhere in the step."""
    targets = {x[0].lower() for _, names, _ in scope.step.ask(traits.APPLICATIONS.of(name)) for x in names} - {"·"}
    targets -= {plain(node)[0] for node in given}
    return Symbol(targets.pop()) if len(targets) == 1 else None


def applied(use: Use, scope: Scope) -> Quantity:
    """Read a law at its arguments. Without them, or with a hole, it is a vector unless an operator binds them."""
    law, arguments, given = law_of(use, scope), use.arguments, use.elements + use.given
    rows: tuple[t.Var, ...] = ()
    targets: Values = {}
    if any(map(letters.is_hole, arguments)) or not arguments:
        arguments = [*scope.holes, *(x for x in arguments if not letters.is_hole(x))]
        if not use.call and len(scope.holes) == 1:
            given = _usual_conditions(law, scope.holes[0], scope)
        if not scope.holes:
            variable = _sole_target(law.name, given, scope)
            rows = (row(element(variable, None, scope).result if variable else "state"),)
            targets = {plain(variable) if variable else "·": rows[0]}
    targets |= {plain(node): element(node, None, scope) for node in arguments}
    conditions = {plain(node): element(node, None, scope) for node in given}
    if len(targets | conditions) < len(arguments + given) + len(rows):
        raise Unreadable(f"`{plain(use.symbol)}` takes one variable twice", use.symbol.span)
    return Quantity(probability(law, targets, conditions, scope), rows, distribution=True)


def _usual_conditions(law: NamedLaw, variable: Symbol, scope: Scope) -> list[Node]:
    """Where a step has only q(z | x), `z ~ q` is drawn from that."""
    calls = [
        operands(call.body, "given")
        for side in scope.step.sides
        for head, call in applications(side)
        if head == scope.drawing
    ]
    conditions = {parts[1:] for parts in calls if plain(parts[0])[0] in (variable.name, "·")}
    return [x for part in conditions.pop() for x in operands(part)] if len(conditions) == 1 else []


def _is_a_chain(use: Use, scope: Scope) -> bool:
    """Whether p(y | x) or P(x, y) is a move between two states."""
    names = scope.step.names
    is_twice = len({x.name for x in use.inputs if isinstance(x, Symbol) and not x.sub}) < sum(
        isinstance(x, Symbol) and not x.sub for x in use.inputs
    )
    if is_twice or not names.isdisjoint((*"γVQJauAU", "\\mathcal{T}")):
        return not scope.step.ask(traits.RANDOM_VARIABLES) and not _is_stated(use, scope)
    return use.symbol.name not in "pq" and not (
        _is_stated(use, scope) or _has_several_forms(use, scope) or "z" in names
    )


def _is_stated(use: Use, scope: Scope) -> bool:
    stated = scope.step.table.find(Usage, traits.JOINT.of(law_of(use, scope).name))
    return any(entry.origin.kind == "sentence" for entry in stated) or _is_declared(use, scope)


def _is_declared(use: Use, scope: Scope) -> bool:
    declared = scope.step.table.latest(Declaration, policies.name_of(use))
    return (
        declared is not None
        and declared.domain == "distribution"
        and scope.step.look_up(Declaration, declared.name) is not None
    )


def _has_several_forms(use: Use, scope: Scope) -> bool:
    """Whether the step has a marginal or a conditional of a law beside another."""
    calls = (
        call
        for side in scope.step.sides
        for head, call in applications(side)
        if isinstance(head, Symbol) and head.name == use.symbol.name
    )
    return len({tuple(len(operands(part)) for part in operands(call.body, "given")) for call in calls}) > 1


def joint(use: Use, scope: Scope) -> Quantity | None:
    """Read p, q or P of variables that are no MDP's."""
    symbol, step, inputs = use.symbol, scope.step, [x for x in use.inputs if not letters.is_hole(x)]
    if use.elements or use.integers or use.starts or use.starred or not all(map(letters.is_theta, use.policies)):
        return None
    if not all(is_variable(node, scope) for node in inputs) or not (use.inputs or scope.drawing is symbol):
        return None
    variables = [*inputs, *(scope.holes if len(inputs) < len(use.inputs) or not use.inputs else ())]
    own = {x.name for x in variables if isinstance(x, Symbol) and not step.is_random(plain(x))}
    of_an_mdp, is_single = own & OF_AN_MDP, len(use.inputs) <= 1 and len(variables) <= 1
    if (symbol.sub and not (use.policies or letters.is_word(symbol.sub) or use.labels)) or (
        is_single and symbol.name not in "pqP"
    ):
        return None
    if of_an_mdp and not is_single:
        is_mixed = bool(own - OF_AN_MDP - {*"xyzbij"}) or (
            "z" in own and "x" not in own and "y" not in own and "a" not in own
        )
        if is_mixed:
            step.note(traits.MIXED.of(symbol.name))
        if not is_mixed and (not step.ask(traits.MIXED.of(symbol.name)) or {"a", "u"} & own):
            return None
    elif not is_single and own <= {*"xyz"} and _is_a_chain(use, scope):
        return None
    is_firm = _is_stated(use, scope) or bool(step.ask(traits.RANDOM_VARIABLES))
    if of_an_mdp or (not is_firm and step.ask(traits.POLICIES)):
        scope.guess(
            f"`{plain(symbol)}` was read as any distribution",
            symbol,
            f"define {plain(symbol)}{plain(use.call or symbol)} := ...",
        )
    elif not is_single and not is_firm and not (use.given or _has_several_forms(use, scope)):
        scope.guess(f"`{plain(symbol)}` was read as a joint law, but may be a kernel", symbol)
    return applied(use, scope)


def of_any_letter(use: Use, scope: Scope) -> Quantity | None:
    """Read a symbol as a law if the text says so, if it has a bar, or if variables are drawn from it."""
    symbol, inputs = use.symbol, [x for x in use.inputs if not letters.is_hole(x)]
    is_drawn = scope.drawing is symbol and bool(scope.holes)
    is_declared = _is_declared(use, scope)
    if not (is_declared or is_drawn or (use.given and len(use.arguments) == 1)) or use.integers:
        return None
    if not all(map(letters.is_theta, use.policies)) or not all(
        is_element(x, scope) or is_variable(x, scope) for x in inputs
    ):
        if not is_drawn:
            return None
        use = Use(symbol, labels=[*use.labels, plain(use.call or symbol)])  # as in ε ~ N(0, 1)
    is_of_data = symbol.name in DATA and not any(x.name in OF_AN_MDP for x in scope.holes)
    if not (is_declared or is_of_data):
        scope.guess(f"`{plain(symbol)}` was read as any distribution", symbol, f"define {plain(symbol)} := ...")
    scope.gloss(symbol, "any distribution", "declared" if is_declared else "unknown")
    if len(use.arguments) > 1 or (not use.arguments and len(scope.holes) > 1) or symbol.name in DATA:
        return applied(use, scope)
    return _conditional(use, scope)


def _conditional(use: Use, scope: Scope) -> Quantity:
    """A law such as O(o | s', a) has no marginals, so its arguments are told apart by their places."""
    law, target = law_of(use, scope), next((x for x in (*use.arguments, *scope.holes) if not letters.is_hole(x)), None)
    given = use.elements + use.given
    if not use.call and isinstance(target, Symbol):
        given = _usual_conditions(law, target, scope)
    value = (
        element(target, None, scope) if target else row(("state", *scope.step.ask(traits.ROLE_SORT.of(law.name)))[-1])
    )
    if target:
        scope.step.note(traits.ROLE_SORT.of(law.name), value.result)
    outcome = t.Var("·variable", value.result)
    args = (*law.indices, *(element(node, None, scope) for node in given), outcome)
    param = t.Param(law.name + f"_{law.parameter}" * bool(law.parameter), "other", "distribution", args)
    term = at(tangents.distribution(param, outcome, law.moves_with, scope), {outcome: value})
    return Quantity(term, () if target else (row(value.result),), distribution=True)
