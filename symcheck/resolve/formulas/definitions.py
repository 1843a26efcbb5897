"""The author's own definitions. A use is read by reading the right side with the left side's parameters bound."""

from collections.abc import Callable
from dataclasses import replace

from symcheck.core import terms as t
from symcheck.core.build import at, equal, gap, mul, number, shift
from symcheck.core.linear import plus
from symcheck.core.terms import ACTION, NEXT, STATE, UNDEFINED, Term, Var
from symcheck.resolve import letters, traits
from symcheck.resolve.entries import Definition, Name
from symcheck.resolve.formulas import members, quantities, shapes
from symcheck.resolve.formulas.indexing import indexed
from symcheck.resolve.formulas.quantities import Quantity, transposed
from symcheck.resolve.formulas.quantities import number as as_number
from symcheck.resolve.formulas.scope import Policy, Scope, Theta, TimedBinder
from symcheck.resolve.formulas.uses import Use
from symcheck.resolve.formulas.variables import element, integer, is_element, is_real, theta
from symcheck.syntax.indices import as_node, linear
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import Group, Joined, Node, Symbol, Unreadable, applications, descendants, is_named, operands

MAX_NESTING = 25
# A recurrence that looks ahead and has no base case is arbitrary from this index on.
FAR_AHEAD = 14
Binding = Quantity | Policy | Theta


class _Recursive(Exception):
    """A definition met itself while it was being written out."""

    def __init__(self, name: Name) -> None:
        self.name = name


def _index_parameters(
    definition: Definition, values: list[Term], scope: Scope
) -> tuple[dict[str, Binding], list[t.Test]]:
    """Match the left side's indices. Return the parameters' values, and the equalities that make it a base case."""
    names: dict[str, Binding] = {}
    guards = []
    for pattern, parameter, value in zip(definition.integers, definition.index_parameters, values, strict=True):
        if parameter is None:
            guards.append(equal(value, integer(pattern, scope.binding(names))))
        elif rest := plus({parameter: 1}, linear(pattern) or {}, -1):
            names[plain(parameter)] = Quantity(t.Add((value, integer(as_node(rest), scope.binding(names)))))
        else:
            names[plain(parameter)] = Quantity(value)
    return names, guards


def _is_exactly(case: Definition, indices: list[Term], scope: Scope) -> bool:
    return all(guard.left is guard.right for guard in _index_parameters(case, indices, scope)[1])


def _sort_of_parameter(node: Node, scope: Scope) -> t.Sort | None:
    """x and u may be numbers, and y or z is what the right side has asked it to be."""
    assert isinstance(node, Symbol)
    if letters.sort_of(node):
        return letters.sort_of(node) if node.name not in "xu" and not is_real(node, scope) else None
    return next(iter(scope.step.ask(traits.WANTED.of(plain(node)))[-1:]), None)


def _is_a_number(parameter: Node, definition: Definition) -> bool:
    """Whether a right side only computes with its parameter, as that of σ(x) does."""
    arguments = (
        x
        for _, call in applications(definition.body or parameter)
        for part in operands(call.body, "given")
        for x in operands(part)
    )
    scripts = (x for symbol in letters.symbols_in(definition.body or parameter) for x in symbol.below)
    return not definition.body or (
        parameter not in (*arguments, *scripts) and not any(isinstance(x, Joined) for x in descendants(definition.body))
    )


def _arguments(definition: Definition, use: Use, scope: Scope) -> list[Quantity | None]:
    """Read what a definition is applied to. None stands for τ, which is the trajectory at hand."""
    values: list[Quantity | None] = []
    for parameter, node in zip(definition.arguments, use.inputs, strict=True):
        if is_named(parameter, "τ") or is_named(node, "τ"):
            if plain(node) != "τ" or not is_named(parameter, "τ"):
                raise Unreadable(f"`{plain(use.symbol)}` is defined for the trajectory τ alone", node.span)
            values.append(None)
        elif letters.is_hole(node):
            axis = ACTION if letters.sort_of(parameter) == "action" else STATE
            values.append(Quantity(axis, (axis,)))
        elif (sort := _sort_of_parameter(parameter, scope)) or (
            is_element(node, scope) and not _is_a_number(parameter, definition)
        ):
            values.append(Quantity(element(node, sort, scope)))
        elif (
            is_named(node, *"xyzo")
            and isinstance(node, Symbol)
            and not is_real(node, scope)
            and plain(node) not in scope.names
            and not _is_a_number(parameter, definition)
        ):
            values.append(Quantity(element(node, None, scope)))
        elif letters.is_index(parameter):
            values.append(Quantity(integer(node, scope)))
        else:
            values.append(scope.read(node))
    return values


def _time_parameters(definition: Definition, use: Use, scope: Scope) -> dict[str, Binding]:
    """A definition of Q(s_t, a_t) gives its t the time of the state that Q is applied to."""
    for parameter, node in zip(definition.arguments, use.inputs, strict=False):
        own, time = letters.time_of(parameter), letters.time_of(node)
        if isinstance(own, Symbol) and time is not None and own not in definition.index_parameters:
            return {plain(own): Quantity(integer(time, scope))}
    return {}


def _body(
    definition: Definition, use: Use, indices: list[Term], values: list[Quantity | None], scope: Scope
) -> Quantity:
    if definition.body is None:
        raise Unreadable(f"`{plain(use.symbol)}` has a definition on line {definition.line} that can't be read")
    if definition.serial >= 0:
        scope.step.used[definition.serial] = None
    members.note_tokens(definition.body, scope)
    names, _ = _index_parameters(definition, indices, scope)
    timed = []
    names |= _time_parameters(definition, use, scope)
    for parameter, value in zip(definition.arguments, values, strict=True):
        if value is not None:
            names[plain(parameter)] = value
            if (time := letters.time_of(parameter)) and t.is_finite(value.term.result):
                timed.append(TimedBinder(value.term.result, None, integer(time, scope.binding(names)), value.term))
    as_of = definition.serial if definition.serial >= 0 else scope.as_of
    return (
        scope.binding(names)
        .but(timed=scope.timed + tuple(timed), as_of=as_of, inherited=scope.names, body=definition.body)
        .read(definition.body)
    )


def _by_cases(
    cases: list[Definition],
    use: Use,
    indices: list[Term],
    body: Callable[[Definition], Quantity],
    rest: Callable[[], Quantity],
    scope: Scope,
) -> Quantity:
    """Combine the base cases with the general one."""
    general = [case for case in cases if not case.is_base_case]
    result = body(general[-1]) if general else rest()
    for case in (case for case in cases if case.is_base_case):
        guards = _index_parameters(case, indices, scope)[1]
        otherwise = result.term
        for guard in guards:
            if guard.right.free and general:
                # A base case at the horizon is also the end of the range; G_{h:h} ends the range of its first index.
                beyond = t.Test("<" if len(indices) > 1 else ">", guard.left, guard.right)
                otherwise = t.Cases(beyond, UNDEFINED, otherwise)
        result = result.holding(t.Cases(mul(*guards), body(case).term, otherwise))
    return result


def _counts_with(term: Term, counter: Var) -> bool:
    """Whether a recurrence uses its index for more than naming its earlier terms."""
    if isinstance(term, t.Recall) or counter not in term.free:
        return False
    return term is counter or any(_counts_with(child, counter) for child in term.children)


def _from_earliest(index: Term, use: Use, scope: Scope) -> Term:
    """Read v_k and v_{k+1} as v_0 and v_1, if the step has no others: v_0 is arbitrary, so that covers every k."""
    scope.step.note(traits.TERMS_OF.of(use.name), index)
    free = [var for var in index.free if not var.is_local]
    offsets = (
        [gap(other, free[0]) for other in (index, *scope.step.ask(traits.TERMS_OF.of(use.name)))] if free else [None]
    )
    known = [offset for offset in offsets if offset is not None]
    return number(known[0] - min(0, *known)) if known == offsets else index


def _arbitrary(use: Use, args: tuple[Term, ...], scope: Scope) -> Term:
    """Return the term that a recurrence with no base case starts from."""
    name = use.name.stem
    if use.symbol.name != "π":
        return t.Param(name, "other", "real", args)
    if scope.step.ask(traits.DETERMINISTIC.of(name)):
        return equal(args[-1], t.Param(name, "policy", "choice", args[:-1]))
    return t.Param(name, "policy", "distribution", args)


def _recursion(
    cases: list[Definition], use: Use, indices: list[Term], values: list[Quantity | None], scope: Scope
) -> Quantity:
    if not indices and not cases[-1].is_fixed_point:
        raise Unreadable(f"`{plain(use.symbol)}` is defined in terms of itself", use.symbol.span)
    name, step = scope.fresh(use.name.stem, "function"), scope.step
    counters = tuple(scope.fresh(f"·n{i}", "int") for i in range(len(indices)))
    actual = [value.term for value in values if value is not None]
    if not all(t.is_finite(term.result) for term in actual):
        raise Unreadable(f"the recursive `{plain(use.symbol)}` takes more than states and actions", use.symbol.span)
    formals = tuple(scope.fresh(f"·x{i}", term.result) for i, term in enumerate(actual))
    inner = scope.binding({}).but(expanding=scope.expanding | {use.name: (name, formals)})
    places = iter(formals)
    arguments = [value and Quantity(next(places)) for value in values]
    result = _by_cases(
        cases,
        use,
        list(counters),
        lambda case: _body(case, use, list(counters), arguments, inner),
        lambda: Quantity(UNDEFINED),
        inner,
    )
    step.note(traits.SHAPE.of(use.name), result.rows)
    if not indices:
        axes = (*formals, *result.rows)
        return result.holding(at(t.FixedPoint(name, axes, result.term), dict(zip(formals, actual, strict=True))))
    recalls = [term for term in t.walk(result.term) if isinstance(term, t.Recall) and term.name is name]
    strides = [[gap(arg, counter) for arg, counter in zip(term.args, counters, strict=True)] for term in recalls]
    moving = {(place, stride > 0) for row in strides for place, stride in enumerate(row) if stride}
    if len(moving) != 1 or any(None in row for row in strides):
        raise Unreadable(f"the recursion of `{plain(use.symbol)}` does not move one index one way", use.symbol.span)
    (place, ahead), reach = moving.pop(), max(abs(stride or 0) for row in strides for stride in row)
    counter, body = counters[place], result.term
    arbitrary = _arbitrary(use, (*counters, *formals, *result.axes), scope)
    if any(case.is_base_case for case in cases):
        body = body if ahead else t.Cases(t.Test("<", counter, number(-1)), UNDEFINED, body)
    elif not ahead:
        if len(indices) == 1 and not _counts_with(result.term, counter):
            indices = [_from_earliest(indices[0], use, scope)]
        body = t.Cases(t.Test("<", counter, number(reach)), arbitrary, body)
    elif not any(isinstance(x, t.Test) and counter in x.free for x in t.walk(body)):
        scope.guess(
            f"the recursion of `{plain(use.symbol)}` has no base case", use.symbol, f"define {use.name.stem}_H := ..."
        )
        end = counters[1] if len(counters) == 2 and place == 0 else number(FAR_AHEAD)
        body = t.Cases(
            t.Test("<", counter, end), body, t.Cases(t.Test("<", counter, shift(end, reach)), arbitrary, UNDEFINED)
        )
    term = t.Recursion(name, counters, body, tuple(indices))
    return result.holding(at(term, dict(zip(formals, actual, strict=True))))


def _expand(
    cases: list[Definition], use: Use, values: list[Quantity | None], scope: Scope, rest: Callable[[], Quantity]
) -> Quantity:
    indices = [integer(node, scope) for node in use.integers]
    # f_1 and f_2 may be defined one by one, and one in terms of the other.
    for case in reversed([case for case in cases if case.is_base_case and _is_exactly(case, indices, scope)]):
        if not any(case.index_parameters):
            exact = replace(use, integers=[], labels=[*use.labels, *map(plain, use.integers)])
            return _expand([replace(case, integers=())], exact, values, scope, rest)
    if use.name in scope.expanding:
        if (recursion := scope.expanding[use.name]) is None:
            raise _Recursive(use.name)
        name, formals = recursion
        rows = max(scope.step.ask(traits.SHAPE.of(use.name)), key=len, default=None)
        if not rows and (shape := shapes.shape_of(use.symbol, scope)) and len(shape) == 1:
            rows = quantities.axes_of(shape)[0]
        if rows is None:
            rows = () if formals or use.symbol.name not in "VvQq" else (STATE, ACTION)[: 1 + (use.symbol.name in "Qq")]
        actual = [value.term for value in values if value is not None]
        if [term.result for term in actual] != [formal.sort for formal in formals]:
            raise Unreadable(f"`{plain(use.symbol)}` recurs with other arguments", use.symbol.span)
        earlier = at(t.Recall(name, tuple(indices), formals + rows), dict(zip(formals, actual, strict=True)))
        if not rows:
            shapes.leave_open(earlier, use.symbol, scope)
        return Quantity(earlier, rows)
    if len(scope.expanding) >= MAX_NESTING:
        raise Unreadable(f"definitions are nested more than {MAX_NESTING} deep", use.symbol.span)
    names = _policy_parameters(cases[-1], use, scope)
    default = next((x for x in names.values() if isinstance(x, Policy)), scope.policy)
    scope = scope.binding(names).but(use=scope.use or use.symbol.span, policy=default)
    try:
        try:
            inner = scope.but(expanding=scope.expanding | {use.name: None})
            return _by_cases(cases, use, indices, lambda case: _body(case, use, indices, values, inner), rest, scope)
        except _Recursive as recursive:
            if recursive.name != use.name:
                raise
        return _recursion(cases, use, indices, values, scope)
    except Unreadable as error:
        raise Unreadable(error.message, scope.use or error.span, error.directive) from None


def _policy_parameters(definition: Definition, use: Use, scope: Scope) -> dict[str, Binding]:
    names: dict[str, Binding] = {}
    for parameter, node in zip(definition.policies, use.policies, strict=True):
        if not letters.is_theta(parameter):
            names[plain(parameter)] = scope.read_policy(node)
            continue
        inner = (
            node.sub
            if isinstance(node, Symbol) and node.name == "π" and not (node.primes or node.sup or node.accent)
            else node
        )
        if isinstance(inner, Symbol) and letters.is_theta(inner):
            value = theta(inner, scope)
        else:
            value = Theta(plain(node), (), plain(node), scope.read_policy(node))
        # A gradient inside the definition is taken with respect to its own parameter.
        names[plain(parameter)] = value if scope.varying else replace(value, moves_with=plain(parameter))
    for parameter, node in zip(definition.starts, use.starts, strict=True):
        if plain(parameter) != plain(node):
            raise Unreadable(
                f"`{plain(use.symbol)}` was defined for the start distribution {plain(parameter)}", node.span
            )
    return names


def _report(definition: Definition, use: Use, scope: Scope) -> None:
    if definition.serial >= 0:
        scope.gloss(use.symbol, "defined", "defined", definition)
    if definition.has_horizon and definition.is_a_visitation and scope.step.ask(traits.VALUES):
        scope.guess(f"`{plain(use.symbol)}` stops at a horizon, but the values were read with none", use.symbol)
    if definition.doubt:
        scope.guess(f"`{plain(use.symbol)}` {definition.doubt}", use.symbol, f"define {plain(use.symbol)} := ...")


def _axes(definition: Definition) -> list[Var] | None:
    """Return the indices over which a function of states and actions is a vector or a matrix."""
    sorts = tuple(letters.sort_of(node) for node in definition.arguments)
    if definition.given:
        return {("state", "state"): [NEXT, STATE], ("action", "state"): [ACTION, STATE]}.get(sorts)  # type: ignore[arg-type]
    return {("state",): [STATE], ("state", "action"): [STATE, ACTION], ("state", "state"): [STATE, NEXT]}.get(sorts)  # type: ignore[arg-type]


def _written_out(cases: list[Definition], use: Use, scope: Scope, rest: Callable[[], Quantity]) -> Quantity:
    """Expand a definition without arguments once for its surroundings, so that a tower of them stays linear."""
    surroundings = (tuple(scope.names.items()), scope.timed, scope.track, scope.indices, scope.policy, scope.tangents)
    recursions = filter(None, scope.expanding.values())
    key = (use.symbol, *use.policies, *surroundings, scope.sample, scope.as_of, *recursions)
    scope.step.written_out[key] = scope.step.written_out.get(key) or _expand(cases, use, [], scope, rest)
    return scope.step.written_out[key]


def apply(use: Use, found: list[Definition], scope: Scope, rest: Callable[[], Quantity]) -> Quantity | None:
    """Read a use of a defined symbol, if a definition fits its arguments. `rest` reads it as if it had none."""
    if cases := [
        case
        for case in found
        if (len(case.arguments), case.given, case.operand) == (len(use.inputs), len(use.given), None)
    ]:
        _report(cases[-1], use, scope)
        values = _arguments(cases[-1], use, scope)
        holes = tuple(axis for value in values if value and value.term in value.rows for axis in value.rows)
        values = [Quantity(value.term) if value and value.term in value.rows else value for value in values]
        result = _expand(cases, use, values, scope, rest) if values else _written_out(cases, use, scope, rest)
        return replace(result, rows=holes) if holes else result
    cases = [case for case in found if case.operand is None and len(case.arguments) == len(found[-1].arguments)]
    if cases and not cases[-1].arguments:
        if use.inputs and cases[-1].is_a_mean:
            return None  # V_π = E[G_0] is a number, and leaves V_π(s) as it was
        _report(cases[-1], use, scope)
        whole = _written_out(cases, use, scope, rest)
        if use.inputs and any(axis.sort.isdigit() for axis in whole.axes) and all(map(letters.sort_of, use.inputs)):
            scope.guess(f"`{plain(use.symbol)}` was read without the numbers of line {cases[-1].line}", use.symbol)
            return None
        return indexed(whole, use, scope) if whole.axes or not use.inputs else None
    if cases and not use.inputs and (axes := _axes(cases[-1])):
        _report(cases[-1], use, scope)
        formals = [scope.fresh(f"·y{i}", axis.sort) for i, axis in enumerate(axes)]
        result = _expand(cases, use, [Quantity(formal) for formal in formals], scope.binding({}), rest)
        term = at(result.term, dict(zip(formals, axes, strict=True)))
        rows = tuple(axis for axis in (STATE, ACTION) if axis in axes)
        whole = replace(
            result,
            term=term,
            rows=rows,
            columns=(NEXT,) if NEXT in axes else (),
            distribution=use.symbol.name in "dρμν",
        )
        return transposed(whole) if whole.square and scope.step.choose("matrices") == "columns" else whole
    return None


def operate(use: Use, operand: Quantity, scope: Scope) -> Quantity | None:
    """Apply an operator that the document defined to a vector."""
    for case in reversed(scope.step.table.definitions(use.name, as_of=scope.as_of)):
        takes_pairs = len(case.arguments) == 2 or (not case.arguments and is_named(case.operand, "Q", "q"))
        if case.operand is not None and takes_pairs == (len(operand.rows) == 2):
            formals = {axis: scope.fresh(f"·z{axis.sort}", axis.sort) for axis in operand.rows}
            values: list[Quantity | None] = [Quantity(formal) for formal in formals.values()]
            names: dict[str, Binding] = {plain(case.operand): operand}
            # `T v := max_a ...` leaves out the state that its right side has.
            for letter, formal in zip("" if case.arguments else "sa", formals.values(), strict=False):
                names[letter] = Quantity(formal)
            inner, values = scope.binding(names), values[: len(case.arguments)]
            _report(case, use, scope)
            result = _expand([case], use, values, inner, lambda: operand)
            if result.axes or not (case.arguments or result.term.free & {*formals.values()}):
                return result  # it is a vector by itself, or one number
            return Quantity(at(result.term, {formal: axis for axis, formal in formals.items()}), operand.rows)
    return None


def _as_law(case: Definition) -> Definition:
    """Write a policy's definition as that of π(s, a), whether it gave an action or a probability."""
    is_action = [letters.sort_of(x) == "action" or is_named(x, *letters.RESPONSES) for x in case.arguments]
    arguments = [x for _, x in sorted(zip(is_action, case.arguments, strict=True), key=lambda pair: pair[0])]
    if is_action == [True]:
        return replace(case, arguments=(Symbol("s", accent="unused"), *arguments))
    if len(arguments) == 1 and case.body:
        arguments.append(Symbol("a", accent="chosen"))
        case = replace(case, body=Group("[", Joined("relation", ("=",), (arguments[1], case.body))))
    return replace(case, arguments=tuple(arguments))


def policy(use: Use, scope: Scope) -> Policy | None:
    """Read a policy that the document defined, as an action π(s) or as a law π(a|s)."""
    cases = [case for case in scope.step.table.definitions(use.name) if case.arguments]
    if any(len(case.arguments) > 2 for case in cases):
        raise Unreadable(f"`{plain(use.symbol)}` is defined on more than a state and an action", use.symbol.span)
    indices = [integer(node, scope) for node in use.integers] if cases else []
    if not any(not case.is_base_case or _is_exactly(case, indices, scope) for case in cases):
        return None
    _report(cases[-1], use, scope)
    formals = {scope.fresh(f"·p{axis.sort}", axis.sort): axis for axis in (STATE, ACTION)}
    values: list[Quantity | None] = [Quantity(formal) for formal in formals]
    result = _expand(list(map(_as_law, cases)), use, values, scope.binding({}), lambda: Quantity(UNDEFINED))
    law = at(as_number(result), dict(formals))
    deterministic = any(_as_law(case).body is not case.body for case in cases)
    return Policy(
        use.name.stem if indices else plain(use.symbol), law, t.Over("argmax", ACTION, law) if deterministic else None
    )
