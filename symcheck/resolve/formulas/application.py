"""Give one symbol its meaning: bound here, defined by the document, built in, or else arbitrary. In that order."""

from dataclasses import replace
from functools import partial

from symcheck.core.build import MINUS_ONE, ONE, total
from symcheck.core.terms import Fn, Var, is_finite, is_open
from symcheck.resolve import letters, traits
from symcheck.resolve.binding import bound_within
from symcheck.resolve.entries import Declaration, Definition, Dimension
from symcheck.resolve.formulas import (
    definitions,
    laws,
    mdp,
    members,
    policies,
    quantities,
    samples,
    shapes,
    trajectories,
    unknowns,
)
from symcheck.resolve.formulas.heads import prelude
from symcheck.resolve.formulas.quantities import Quantity
from symcheck.resolve.formulas.scope import Scope, Theta
from symcheck.resolve.formulas.symbols import entries_for
from symcheck.resolve.formulas.uses import Use, is_argument_list, is_policy, is_start, split_power, use_of
from symcheck.resolve.formulas.variables import (
    element,
    integer,
    is_element,
    is_infinite,
    is_real,
    is_used_as_element,
    value_of,
)
from symcheck.syntax.printing import plain, stem
from symcheck.syntax.tree import Group, Joined, Node, Number, Symbol, Unreadable, descendants, factors, is_named

# These are never factors of the bracket that follows them.
ALWAYS_APPLIED = frozenset(
    (
        *"VQAπfgFφΦΨσ",
        "\\Pr",
        "J",
        "\\mathcal{J}",
        "\\mathbb{P}",
        "\\KL",
        "\\TV",
        "\\clip",
        "\\softmax",
        "\\mathcal{N}",
        "\\mathcal{H}",
    )
)


def _is_a_transpose(base: Quantity, exponent: Node, scope: Scope) -> bool:
    """A T is a power where the step has a horizon, unless it stands on a vector."""
    if not is_named(exponent, "T"):
        return is_named(exponent, "⊤")
    symbols = [x for side in scope.step.sides for x in letters.symbols_in(side)]
    as_powers = sum(
        x.sup == exponent
        for side in scope.step.sides
        for x in descendants(side)
        if isinstance(x, Group) or (isinstance(x, Symbol) and x.name not in (*letters.BINDERS, *letters.CONSTANTS))
    )
    is_horizon = "T" in scope.names or symbols.count(Symbol("T")) > as_powers
    if base.axes:
        return not (base.square and is_horizon and not is_open(base.rows[0].sort))
    return shapes.may_be_array(base, scope, "∇θφψw" if is_horizon else "")


def raised(base: Quantity, exponent: Node | None, scope: Scope) -> Quantity:
    if exponent is None:
        return base
    if _is_a_transpose(base, exponent, scope):
        shapes.ask_for_array(base, scope)
        return quantities.transposed(base)
    if plain(exponent) in ("-⊤", "-T") and base.square:
        return quantities.transposed(quantities.power(base, MINUS_ONE))
    return quantities.power(base, quantities.number(scope.read(exponent)))


def _variable(symbol: Symbol, call: Group | None, scope: Scope) -> Quantity | None:
    """Read a symbol that takes no arguments because it is a variable."""
    name, step = plain(symbol), scope.step
    given = step.mdp
    if given and call is None and (parameter := dict(given.parameters).get(name)):
        scope.gloss(symbol, "a parameter of the given MDP", "built-in")
        return Quantity(parameter)
    if is_real(symbol, scope) or step.ask(traits.VECTOR.of(name)):
        return None
    sorts = step.ask(traits.SORT.of(name))
    dimension = (
        step.table.latest(Dimension, name) if "int" not in sorts and not step.table.latest(Definition, name) else None
    )
    if call is None and (counted := step.ask(traits.COUNTS.of(name)) or (dimension and (dimension.sort,))):
        return Quantity(total(scope.fresh("·c", counted[-1]), ONE))
    if symbol.name in letters.REWARDS and "outcome" in sorts and call is None:
        return Quantity(mdp.outcome_value(element(symbol, "outcome", scope), scope))
    is_integer = letters.is_index(symbol) or ("int" in sorts and symbol.name in letters.INDICES)
    if (
        is_integer
        and not is_used_as_element(symbol, scope)
        and call is None
        and (not step.declares(name) or "int" in sorts)
    ):
        if is_infinite(symbol, scope):
            raise Unreadable(f"`{name}` is assumed to be infinite, but is not the upper limit of a sum", symbol.span)
        trajectories.note_horizon(name, scope)
        return Quantity(Var(name, "int"))
    timed_state = letters.time_of(symbol) and symbol.name in "sSa"
    is_variable = is_used_as_element(symbol, scope) or step.is_random(name) or members.is_declared(symbol, scope)
    if call is None and is_element(symbol, scope) and (timed_state or is_variable):
        variable = element(symbol, None, scope)
        return Quantity(variable if timed_state or letters.is_index(symbol) else value_of(symbol, variable, scope))
    return None


def _standard(use: Use, scope: Scope) -> Quantity:
    symbol = use.symbol
    numbered = [x for x in use.inputs if (time := letters.time_of(x)) and plain(time) in "ijk"]
    if numbered and Symbol("s") in use.inputs and not is_used_as_element(numbered[0], scope):
        scope.guess(
            f"`{plain(numbered[0])}` was read as the action at a time, but may be a sample", numbered[0], "skip"
        )
    declared = scope.step.table.latest(Declaration, policies.name_of(use))
    is_own = declared and not use.policies and symbol.name not in "γλπ"
    if declared and declared.domain == "distribution":
        is_own = is_own and symbol.name not in "pqP"
    elif declared and declared.shape is not None and not declared.sorts:
        is_own = is_own and len(use.inputs) <= (len(declared.shape) == 1) and is_real(symbol, scope)
    is_array = (
        is_real(symbol, scope)
        and not (use.policies or (use.starred and symbol.name in "VvQqJ"))
        and (not use.inputs or shapes.picked(symbol, scope))
    )
    if not (is_own or is_array):
        for entry in entries_for(symbol.name):
            if entry.read and (quantity := entry.read(use, scope)) is not None:
                if not any(gloss.span == symbol.span for gloss in scope.step.glossary[-1:]):
                    scope.gloss(symbol, entry.meaning, "default" if entry.default else "built-in")
                return quantity
        if (default := prelude(symbol, use.name, scope)) and len(use.inputs) == len(default[0].arguments):
            scope.gloss(symbol, default[1], "default")
            scope.guess(
                f"`{plain(symbol)}` is not defined, and was read as {default[1]}",
                symbol,
                f"define {plain(symbol)} := ...",
            )
            quantity = definitions.apply(
                use, [default[0]], scope.but(in_default=True), lambda: unknowns.arbitrary(use, scope)
            )
            assert quantity is not None
            return quantity
    return laws.of_any_letter(use, scope) or unknowns.arbitrary(use, scope)


def _takes(symbol: Symbol, following: Node | None, scope: Scope) -> bool:
    """Whether the bracket after a symbol holds its arguments."""
    if not isinstance(following, Group) or following.bracket not in "([{":
        return False
    if (
        symbol.name in letters.CONSTANTS | {"e"}
        and not is_policy(symbol, scope)
        and not (symbol.name == "β" and isinstance(following.body, Joined))
    ):
        return (is_argument_list(following, scope) and bool(symbol.sub or symbol.primes)) or (
            is_argument_list(following, scope) and isinstance(following.body, Symbol)
        )
    declared = scope.step.table.latest(Declaration, stem(symbol))
    if declared and declared.sorts and "int" not in declared.sorts:
        return following.bracket == "("
    if is_argument_list(following, scope):
        return not letters.is_index(symbol) or isinstance(following.body, Joined) or symbol.name in "hHℓ"
    is_array = is_real(symbol, scope) or (symbol.name in "AFΦ" and letters.mentions(following, "⊤", "θ"))
    if is_array and not (symbol.name in "φψ" or (symbol.name in "FG" and isinstance(following.body, Symbol))):
        return False
    if symbol.name in letters.PROBABILITIES:
        return (
            letters.mentions(following, *"ABCEFG")
            and not scope.step.ask(traits.VECTORS)
            and not symbol.sub
            and not symbol.sup
        ) or is_named(following.body, "\\bigcap")
    if symbol.name == "H":
        return letters.mentions(following, "π", "·") or is_named(factors(following.body)[0], *"pqPμXYZ")
    if symbol.name in "pq" and is_named(following.body, *"yzb", *letters.OTHER_VARIABLES):
        return True
    if symbol.name in "vq" and (symbol.sub or symbol.sup) and following.bracket == "(":
        return True
    timed_advantage = symbol.name in "AΨΦ" and letters.is_index(symbol.sub)
    return (
        symbol.name in ALWAYS_APPLIED and following.bracket == "(" and not timed_advantage
    ) or symbol.name.startswith("\\text{")


def _cases(use: Use, scope: Scope) -> list[Definition]:
    """Return the definitions of a symbol. An indexed one that has only ever had one label may be written without it."""
    table, symbol = scope.step.table, use.symbol
    found = table.definitions(use.name, tuple(use.integers), scope.as_of)
    if found or not use.integers or use.labels or symbol.name in "VvQqrRGπ":
        return found
    labelled = {x.name for x in table.find(Definition, (use.name, "labelled"))}
    if len(labelled) != 1 or not (name := labelled.pop()).labels:
        return []
    scope.guess(f"`{plain(symbol)}` was read as the defined symbol with the label {name.labels[0]}", symbol)
    return table.definitions(name, tuple(use.integers), scope.as_of)


def _defined(symbol: Symbol, following: Node | None, scope: Scope) -> tuple[Quantity, Group | None] | None:
    table, name = scope.step.table, stem(symbol)
    is_defined = (
        table.latest(Definition, name) if scope.as_of is None else any(table.find(Definition, name, scope.as_of))
    )
    if symbol.name == "π" or not is_defined:
        return None
    # A parameter that is bound here, or that a derivative moves, is a variable whatever it was once set to.
    if isinstance(scope.names.get(plain(symbol)), Theta) or any(x.name == plain(symbol) for x in scope.tangents):
        return None
    call = following if isinstance(following, Group) and following.bracket in "([" else None
    for group in [call, None] if call else [None]:
        use = use_of(symbol, group, scope)
        found = _cases(use, scope)
        if not found and (numbered := [x for x in use.integers if plain(x) in "ijk"]):
            others = [x for x in use.integers if x not in numbered]
            by_element = replace(use, integers=others, elements=[*use.elements, *numbered])
            cases = [x for x in _cases(by_element, scope) if len(x.arguments) == len(by_element.inputs)]
            use, found = (by_element, cases) if cases else (use, found)
        if not found and use.starts:
            by_policy = replace(use, starts=[], policies=[*use.starts, *use.policies])
            if cases := _cases(by_policy, scope):
                scope.step.note(traits.POLICY.of(plain(use.starts[0])))
                use, found = by_policy, cases
        fits = any(len(case.arguments) == len(use.inputs) for case in found)
        if group is not None and not (fits and use.inputs) and not is_argument_list(group, scope):
            continue
        if group is None and is_argument_list(call, scope):
            break
        if found and is_start(symbol) and plain(symbol.sub or symbol) == "0" and not any(x.is_base_case for x in found):
            scope.guess(
                f"`{plain(symbol)}` was read as a term of a sequence, but may be the start distribution", symbol
            )
        otherwise = partial(_standard, use, scope)
        if (
            found
            and (letters.is_theta(symbol) or not is_policy(symbol, scope))
            and (quantity := definitions.apply(use, found, scope, otherwise))
        ):
            return quantity, group
    return None


def _in_sample(
    symbol: Symbol, following: Node | None, labels: frozenset[Node], scope: Scope
) -> tuple[Symbol, Node | None, Scope]:
    seen: set[Node] = set()
    plain_symbol = samples.without_labels(symbol, labels, seen)
    call = samples.without_labels(following, labels, seen) if isinstance(following, Group) else None
    applied = call is not None and is_argument_list(call, scope)
    if len(seen) != 1 or not isinstance(plain_symbol, Symbol) or (plain_symbol == symbol and not applied):
        return symbol, following, scope
    if any(letters.mentions(side, *letters.EXPECTATIONS) or seen & bound_within(side) for side in scope.step.sides):
        scope.guess("it is about sampled trajectories, and may be meant only on average", symbol, "skip")
    scope.step.note(traits.SAMPLES)
    return plain_symbol, call if applied else following, scope.but(sample=integer(seen.pop(), scope))


def _vet_as_factor(symbol: Symbol, following: Node | None, scope: Scope) -> None:
    """A function that is read as a factor becomes linear, so that f(0) = 0 and f(x + y) = f(x) + f(y) would hold."""
    name, step = plain(symbol), scope.step
    if not (isinstance(following, Group) and following.bracket == "("):
        step.note(traits.FACTOR.of(name))
    elif symbol.name not in letters.CONSTANTS and not step.ask(traits.FACTOR.of(name)):
        is_unknown = any(known.startswith(stem(symbol)) for known in step.ask(traits.UNKNOWNS))
        is_scalar = symbol.name in letters.COEFFICIENTS or letters.is_index(symbol.sub)
        if (isinstance(following.body, Number) and not following.body.value) or (is_unknown and not is_scalar):
            scope.void(
                f"`{name}` may be a function of the bracket after it, or a factor", symbol, f"define {name}(x) := ..."
            )


def read_symbol(symbol: Symbol, following: Node | None, scope: Scope) -> tuple[Quantity, bool]:
    """Read a symbol, and say whether that used up the factor that follows it."""
    written = (scope.body,) if scope.body else () if scope.use else scope.step.sides
    if scope.sample is None and (labels := samples.labels_in(written)):
        symbol, following, scope = _in_sample(symbol, following, labels, scope)
    bare, exponent = split_power(symbol, scope)
    bound = scope.names.get(plain(bare))
    if isinstance(bound, Quantity) and not (
        bare.name in letters.REWARDS and is_argument_list(following, scope) and not bound.axes
    ):
        if bound.term.result == "outcome":
            bound = Quantity(mdp.outcome_value(bound.term, scope))
        if not (is_finite(bound.term.result) and is_argument_list(following, scope)):
            if is_finite(bound.term.result) and not bound.axes and not letters.is_index(bare):
                bound = Quantity(value_of(bare, bound.term, scope))
            return raised(bound, exponent, scope), False
    is_transposed = is_named(exponent, "T", "⊤") and letters.is_theta(symbol) and following is not None
    found = _defined(symbol, following, scope) if exponent is not None and not is_transposed else None
    if found is not None:
        exponent = None
    elif (found := _defined(bare, following, scope)) is None:
        call = following if isinstance(following, Group) and _takes(bare, following, scope) else None
        if (
            exponent is not None
            and call is not None
            and bare.name in letters.PROBABILITIES
            and letters.is_index(exponent)
        ):
            bare, exponent = symbol, None
        if is_named(bare, "e") and exponent is not None and not bare.sub:
            power = scope.read(exponent)
            return power.holding(Fn("exp", (quantities.entries(power),))), False
        found = (
            _variable(bare, call, scope) or _standard(use_of(bare, call, scope), scope),
            call,
        )
    quantity, call = found
    if call is None:
        _vet_as_factor(bare, following, scope)
    if call is not None and call.sub is not None:
        raise Unreadable("a subscript on a function's arguments is out of scope", call.span)
    return raised(raised(quantity, exponent, scope), call and call.sup, scope), call is not None
