"""A symbol with no other meaning is an arbitrary function. A step that holds for all of them holds."""

from dataclasses import dataclass, field, replace
from itertools import zip_longest

from symcheck.core import terms as t
from symcheck.core.build import ONE, add, mul, number, shift
from symcheck.core.terms import ACTION, STATE, Term
from symcheck.resolve import letters, traits
from symcheck.resolve.binding import free_symbols
from symcheck.resolve.entries import Declaration
from symcheck.resolve.formulas import parameters, policies, quantities, shapes, tangents, trajectories, values
from symcheck.resolve.formulas.conditions import as_spread, spread_times
from symcheck.resolve.formulas.quantities import Quantity
from symcheck.resolve.formulas.scope import Scope
from symcheck.resolve.formulas.uses import Use, is_argument_list, use_of
from symcheck.resolve.formulas.variables import at_time, element, integer, is_element, is_real, theta
from symcheck.syntax.printing import plain, stem
from symcheck.syntax.spellings import is_unknown
from symcheck.syntax.tree import Group, Node, Symbol, Unreadable, descendants, is_named, operands, unknown_command


def _along_trajectory(name: str, args: tuple[Term, ...], scope: Scope, use: Use) -> Term:
    """Return a function of the whole trajectory. Products like this one span all such functions."""
    last = (
        trajectories.last_times(scope)
        if any(plain(node) == "τ" for node in use.inputs) or scope.step.ask(traits.TRAJECTORY_LAW)
        else None
    )
    first = number(trajectories.origin(scope))
    if last is None:
        reach = next(
            (arg for arg in args if arg.result == "int"),
            trajectories.horizon(scope) if scope.step.ask(traits.HORIZONS) else first,
        )
        last = shift(reach, 2), shift(reach, 1)
    time = scope.fresh("·v", "int")
    state, action = (at_time(sort, time, scope) for sort in ("state", "action"))
    moves = t.Range("prod", time, first, last[1], t.Param(name, "other", "real", (*args, time, state, action)))
    end = t.Param(f"{name}·end", "other", "real", (*args, at_time("state", last[0], scope)))
    return add(mul(moves, end), t.Param(f"{name}·base", "other", "real", args))


def _is_base(symbol: Symbol, index: Node, scope: Scope) -> bool:
    powers = (x for side in scope.step.sides for x in descendants(side) if isinstance(x, Symbol | Group) and x.sup)
    return not symbol.sub and any(
        index in descendants(x.sup or x) and symbol.name in (x.body.names if isinstance(x, Group) else (x.name,))
        for x in powers
    )


def _dependencies(name: str, use: Use, scope: Scope) -> tuple[list[Term], bool]:
    """Return the enclosing indices that a symbol without arguments may depend on, and whether the trajectory is one."""
    own = {plain(node) for script in use.integers for node in letters.symbols_in(script)}
    for node in scope.indices:
        if plain(node) not in own and plain(node)[0] != "#" and not (use.integers and letters.is_index(node)):
            scope.step.note(traits.DEPENDS_ON.of(name), node)
    # An index that some occurrence has no value for, or that only raises the symbol to a power, is none of its own.
    scope.step.note(traits.INDICES_AROUND.of(name), frozenset(scope.indices))
    around = scope.step.ask(traits.INDICES_AROUND.of(name))
    free = frozenset[Node]().union(*map(free_symbols, scope.step.sides))
    found = [
        node
        for node in scope.step.ask(traits.DEPENDS_ON.of(name))
        if not letters.is_index(node)
        or not (_is_base(use.symbol, node, scope) or (node not in free and any(node not in x for x in around)))
    ]
    args = [
        integer(node, scope) if letters.is_index(node) and not is_element(node, scope) else element(node, None, scope)
        for node in found
        if plain(node) != "τ" and not letters.is_policy_letter(node)
    ]
    return args, any(plain(node) == "τ" for node in found)


def _is_a_variable(node: Node, scope: Scope) -> bool:
    """Whether an argument is an element or an integer, rather than a real number or a vector."""
    if isinstance(node, Symbol) and is_real(node, scope):
        return False
    if isinstance(bound := scope.names.get(plain(node)), Quantity):
        return bound.term.result != "real"
    is_loose = isinstance(node, Symbol) and node.name in (*"yzbo", *letters.REWARDS)
    return is_loose or letters.is_index(node) or is_argument_list(Group("(", node), scope)


def _arguments(name: str, nodes: list[Node], declared: tuple[t.Sort, ...] | None, scope: Scope) -> list[Term]:
    """A letter without a sort of its own takes the one that the function has in that place."""
    key = traits.ARGUMENT_SORTS.of((name, len(nodes)))
    sorts = declared if declared and len(declared) == len(nodes) else next(iter(scope.step.ask(key)), ())
    found: list[Term] = []
    for node, sort in zip_longest(nodes, sorts):
        if letters.is_hole(node):
            found.append(ACTION)
        elif not is_element(node, scope) and letters.is_index(node) and not (declared and sort and t.is_finite(sort)):
            found.append(integer(node, scope))
        else:
            is_loose = isinstance(node, Symbol) and not letters.sort_of(node) and node.name not in letters.REWARDS
            found.append(element(node, sort if is_loose and sort and t.is_finite(sort) else None, scope))
    if nodes and all(map(letters.sort_of, nodes)):
        scope.step.note(key, tuple(term.result for term in found))
    return found


@dataclass
class _Unknown:
    """A free function, as its scripts and arguments are taken in."""

    name: str
    args: list[Term]
    moves_with: set[str | None] = field(default_factory=set)
    inputs: list[Quantity] = field(default_factory=list)  # real numbers and arrays
    runs: list[tuple[t.Sort, Term, Term]] = field(default_factory=list)  # as in b(s_{0:t})
    on_trajectory: bool = False

    def take_parameters(self, use: Use, scope: Scope) -> None:
        for node in [*use.policies, *(x for x in _inputs(use) if _is_parameter(x, scope))]:
            if isinstance(node, Symbol) and letters.is_theta(node):
                value = theta(node, scope)
                scope.step.note(traits.APPROXIMATORS, value.moves_with)
                self.name, self.args = f"{self.name}_{value.name}", [*self.args, *value.integers]
                self.moves_with.add(value.moves_with)
                continue
            chosen = policies.policy(node, scope)
            if any(var.sort == "policy" for var in chosen.law.free):
                raise Unreadable(
                    f"`{plain(use.symbol)}` has no meaning yet, but its policy is maximised over", use.symbol.span
                )
            indices = [arg for arg in t.walk(chosen.law) if isinstance(arg, t.Param) and arg.role == "policy"]
            self.args += [
                arg for param in indices[:1] for arg in param.args if arg.result == "int" and arg is not t.TIME
            ]
            self.name = f"{self.name}^{chosen.name}"
            self.moves_with.add(chosen.theta)
        self.moves_with |= {label for label in use.labels if label[0] in letters.THETAS}
        for label in use.labels:
            scope.step.note(traits.APPROXIMATORS, label)

    def take_inputs(self, nodes: list[Node], declared: tuple[t.Sort, ...] | None, scope: Scope) -> None:
        runs = [
            spread
            for spread in map(as_spread, nodes)
            if spread and letters.sort_of(spread.symbol) and not scope.step.ask(traits.TOKENS)
        ]
        self.on_trajectory = any(plain(node) == "τ" for node in nodes)
        nodes = [x for x in nodes if plain(x) != "τ" and as_spread(x) not in runs]
        self.runs = [spread_times(spread, scope) for spread in runs]
        is_real_valued = [bool(declared and "real" in declared) and not is_named(x, *"sa") for x in nodes]
        variables = [x for x, real in zip(nodes, is_real_valued, strict=True) if not real and _is_a_variable(x, scope)]
        self.inputs = [quantities.numeric(scope.read(x)) for x in nodes if x not in variables]
        self.args += _arguments(
            self.name, variables, tuple(x for x in declared or () if x not in ("int", "real")) or None, scope
        )

    def term(self, prefix: str, extra: tuple[Term, ...], domain: t.Domain, use: Use, scope: Scope) -> Term:
        name, args = prefix + self.name, (*extra, *self.args) if domain in t.MATRIX_DOMAINS else (*self.args, *extra)
        if self.inputs:
            return t.Applied(name, args, tuple(x.term for x in self.inputs), tuple(x.axes for x in self.inputs))
        if self.runs:
            return _of_runs(name, args, self.runs, scope)
        if self.on_trajectory:
            return _along_trajectory(name, args, scope, use)
        return t.Param(name, "other", domain, args)


def _inputs(use: Use) -> list[Node]:
    return [x for node in use.inputs for x in operands(node, "versus")]


def _is_parameter(node: Node, scope: Scope) -> bool:
    """Whether an argument is a policy or a θ, unless that is bound to a number or a vector by a definition."""
    return (letters.is_theta(node) or is_named(node, "π")) and not isinstance(scope.names.get(plain(node)), Quantity)


def _of_runs(name: str, args: tuple[Term, ...], runs: list[tuple[t.Sort, Term, Term]], scope: Scope) -> Term:
    """Return a function of runs such as s_{0:t}. As for a whole trajectory, products span all such functions."""
    time = scope.fresh("·v", "int")
    parts = (
        t.Range("prod", time, low, high, t.Param(name, "other", "real", (*args, time, at_time(sort, time, scope))))
        for sort, low, high in runs
    )
    return add(mul(*parts), t.Param(f"{name}·base", "other", "real", args))


def _rows_over_states(use: Use, declared: Declaration | None, unknown: _Unknown, scope: Scope) -> tuple[t.Var, ...]:
    """A function of states that is written without its arguments is a vector."""
    symbol, step = use.symbol, scope.step
    sorts = tuple(arg.result for arg in unknown.args if arg.result != "int")
    if declared and declared.sorts is not None:
        wanted = tuple(sort for sort in declared.sorts if sort not in ("int", "real"))
        if not sorts and wanted in (("state",), ("state", "action")):
            return (STATE, ACTION)[: len(wanted)]
        if len(sorts) != len(wanted) or any(x not in (y, "token") and y for x, y in zip(sorts, wanted, strict=True)):
            raise Unreadable(
                f"`{plain(symbol)}` was declared with other arguments on line {declared.line}", symbol.span
            )
        return ()
    is_values = symbol.name in "VvQq" and (symbol.name in "VQ" or bool(step.ask(traits.VECTORS)))
    if (use.inputs and not all(map(letters.is_theta, use.inputs))) or not (
        is_values or step.ask(traits.VECTOR.of(plain(symbol)))
    ):
        return ()
    return (STATE, ACTION) if symbol.name in "Qq" or (symbol.name in "fg" and step.ask(traits.PAIRS)) else (STATE,)


def _account_for(use: Use, declared: Declaration | None, unknown: _Unknown, has_axes: bool, scope: Scope) -> None:
    """Say what a symbol was read as. One that nothing introduces may depend on all that is around it."""
    symbol, step = use.symbol, scope.step
    has_action = ACTION.sort in (arg.result for arg in unknown.args)
    if declared:
        scope.gloss(symbol, "any function, declared", "declared", declared)
    elif step.ask(traits.DIFFERENTIATED.of(unknown.name)):
        scope.gloss(symbol, "any real variable, as a derivative is taken by it", "default")
    elif (
        symbol.name == "b"
        and not (symbol.sup or symbol.accent or has_action or use.labels)
        and step.shows(traits.BASELINE)
    ):
        scope.gloss(symbol, traits.BASELINE.words, "default")
    elif (
        symbol.name in letters.REWARDS
        and len(use.inputs) == 2
        and is_named(use.inputs[1], *letters.RESPONSES)
        and not use.starred
    ):
        scope.gloss(symbol, "a reward model: any function of a prompt and a response", "default")
    else:
        shown = plain(symbol) + (plain(use.call) if use.call else "")
        scope.gloss(symbol, "has no meaning, so it is tried as any function", "unknown")
        scope.guess(
            f"`{plain(symbol)}` has no meaning yet, and the step does not hold for every function",
            symbol,
            f"let {shown}",
        )
        step.note(traits.UNKNOWNS, unknown.name)
        is_extreme = {"\\max", "\\min"} & set(use.labels) and not unknown.args
        has_arguments = (
            any(arg.result != "int" for arg in unknown.args) or unknown.on_trajectory or unknown.inputs or unknown.runs
        )
        if not (has_axes or is_extreme or has_arguments):
            more, unknown.on_trajectory = _dependencies(unknown.name, use, scope)
            is_explicit = bool(step.ask(traits.EXPLICIT.of(scope.varying)))
            unknown.args += more
            unknown.moves_with |= {x.name for x in scope.tangents if x.name[0] in letters.THETAS and not is_explicit}
        elif step.ask(traits.BARE_GRADIENT) and not step.ask(traits.EXPLICIT.of(scope.varying)):
            unknown.moves_with.add(scope.varying)


def _slope(use: Use, scope: Scope) -> Quantity | None:
    """In a step with a derivative, f'(x) is that of f."""
    function, level = replace(use.symbol, primes=0), len(scope.tangents) + 1
    if (
        use.symbol.primes != 1
        or len(use.inputs) != 1
        or not scope.step.ask(traits.GRADIENTS)
        or _is_a_variable(use.inputs[0], scope)
    ):
        return None
    value = arbitrary(replace(use, symbol=function), scope).term
    if not isinstance(value, t.Applied) or value.axes != ((),):
        return None
    moved = add(value.inputs[0], t.Varying(number(0), ONE, level))
    return Quantity(t.Gradient(t.Applied(value.name, value.args, (moved,), value.axes), level))


def arbitrary(use: Use, scope: Scope) -> Quantity:
    symbol, step = use.symbol, scope.step
    if not (symbol.name.startswith(("\\text{", "\\math")) or symbol.name.isalpha()):
        if is_unknown(symbol.name):
            raise unknown_command(symbol.name, symbol.span)
        raise Unreadable(f"`{symbol.name}` can't be read in this place, or with these arguments", symbol.span)
    if (parameter := parameters.value(use, scope)) is not None:
        return parameter
    if (slope := _slope(use, scope)) is not None:
        return slope
    shape, picks = shapes.shape_of(symbol, scope), shapes.picked(symbol, scope)
    use = use_of(replace(symbol, sub=None), use.call, scope) if picks else use
    name = stem(symbol) + "".join(f"_{label}" for label in [*use.labels, *map(plain, use.starts)])
    declared = step.look_up(Declaration, name)
    if declared and declared.shape is not None and use.inputs and not declared.sorts:
        declared, shape = (
            replace(declared, sorts=None, shape=None) if len(use.inputs) == len(declared.shape) else None,
            None,
        )
    unknown = _Unknown(name, [integer(node, scope) for node in use.integers])
    unknown.take_parameters(use, scope)
    unknown.take_inputs(
        [x for x in _inputs(use) if not _is_parameter(x, scope)],
        declared.sorts if declared else None,
        scope,
    )
    has_hole = ACTION in unknown.args
    rows, columns = quantities.axes_of(shape or ())
    over_states = () if has_hole or shape else _rows_over_states(use, declared, unknown, scope)
    if over_states:
        step.note(traits.VECTORS, "values")
        if len(over_states) == 2:
            step.note(traits.PAIRS)
    elif shape:
        step.note(traits.VECTORS, "any")
    _account_for(use, declared, unknown, bool(over_states or has_hole), scope)
    is_diagonal = bool(declared and declared.is_diagonal and columns)
    unknown.args += [*over_states, *rows, *(() if is_diagonal else columns)]
    domain = declared.domain if declared else "real"
    term = unknown.term("", (), domain, use, scope)
    changes = tangents.changes(
        lambda prefix, extra: unknown.term(prefix, extra, "real", use, scope), unknown.moves_with, scope
    )
    term = mul(add(term, changes), quantities.identity(rows) if is_diagonal else ONE)
    if (
        shape is None
        and not over_states
        and not declared
        and (symbol.name.islower() or symbol.name == "F" or not use.inputs)
    ):
        shapes.leave_open(unknown.name, symbol, scope)
    quantity = Quantity(term, (ACTION,) if has_hole else over_states + rows, columns)
    if picks:
        return quantities.entry(
            quantity, [element(x, axis.sort, scope) for x, axis in zip(picks, quantity.axes, strict=False)]
        )
    return values.ended(quantity, replace(use, elements=[]), scope) if symbol.name in "VvQq" else quantity
