"""States, actions, integers and the trajectory's variables."""

from dataclasses import replace

from symcheck.core import build
from symcheck.core.build import gap
from symcheck.core.terms import (
    OUTER_TRACK,
    Cases,
    Element,
    Param,
    Sample,
    Slot,
    Sort,
    Term,
    Test,
    Var,
    is_finite,
)
from symcheck.resolve import letters, traits
from symcheck.resolve.binding import free_symbols
from symcheck.resolve.entries import Declaration, Definition, Elements
from symcheck.resolve.formulas import members
from symcheck.resolve.formulas.quantities import Quantity, number
from symcheck.resolve.formulas.scope import Scope, Theta
from symcheck.syntax.indices import linear
from symcheck.syntax.printing import plain, stem
from symcheck.syntax.tree import (
    Group,
    Joined,
    Node,
    Number,
    Symbol,
    Unreadable,
    descendants,
    factors,
    is_named,
    is_relation,
    operands,
)

ARTICLES = {"state": "a state", "action": "an action", "outcome": "a reward", "int": "an integer", "real": "a number"}


OTHER = "an element of another set"


def integer(node: Node, scope: Scope) -> Term:
    for part in descendants(node):
        if (
            isinstance(part, Symbol)
            and part.name in letters.INDICES
            and not part.sup
            and plain(part) not in scope.names
        ):
            scope.step.note(traits.SORT.of(plain(part)), "int")
    term = number(scope.read(node))
    if term.result != "int":
        raise Unreadable(f"`{plain(node)}` stands where an integer should", node.span)
    return term


def optional_integer(node: Node | None, scope: Scope) -> Term | None:
    return None if node is None else integer(node, scope)


def is_infinite(node: Node, scope: Scope) -> bool:
    """Whether a bound is ∞, or grows with an integer that is assumed to be."""
    for hypothesis in scope.step.table.hypotheses(Symbol("∞")):
        subject, *others = operands(hypothesis.node, "relation")
        is_endless = (
            is_relation(hypothesis.node, "=") and is_named(others[0], "∞") and plain(subject) not in scope.names
        )
        if is_endless and isinstance(subject, Symbol) and (linear(node) or {}).get(subject, 0) > 0:
            scope.step.used[hypothesis.serial] = None
            return True
    return plain(node) in ("∞", "+∞")


def free_integer(name: str, scope: Scope) -> Term:
    bound = scope.names.get(name)
    return bound.term if isinstance(bound, Quantity) else Var(name, "int")


def _stands_alone(sort: Sort, time: Term, spelling: Node | None, scope: Scope) -> bool:
    """Whether a variable at a free time is also on the other side, so that no sum over another time binds it."""
    if not time.free or any(var.is_local for var in time.free):
        return False
    others = [x for side in scope.other_sides for x in free_symbols(side)]
    return any(letters.sort_of(x) == sort and letters.time_of(x) == spelling for x in others)


def at_time(sort: Sort, time: Term, scope: Scope, spelling: Node | None = None) -> Term:
    """Return the trajectory's state, action or outcome at a time, or the variable of the sum that binds it."""
    candidates: list[tuple[Term, Term]] = []
    value: Term | None = None
    for binder in reversed([binder for binder in scope.timed if binder.sort == sort]):
        if isinstance(binder.value, str):
            assert binder.time is not None and binder.last is not None
            inside = build.mul(Test("<=", binder.time, time), Test("<=", time, binder.last))
            candidates.append((inside, Slot(binder.value, sort, time)))
            continue
        distance = None if binder.time is None else gap(time, binder.time)
        if distance == 0 or (spelling is not None and scope.use is None and spelling == binder.spelling):
            value = binder.value
            candidates = [] if spelling == binder.spelling else candidates
            break
        if distance is None and binder.time is not None and not _stands_alone(sort, time, spelling, scope):
            candidates.append((build.equal(time, binder.time), binder.value))
    if value is None and scope.sample is not None and scope.track == OUTER_TRACK:
        value = Sample(scope.sample, sort, time)
    if value is None:
        value = Slot(scope.track, sort, time)
        if scope.track == OUTER_TRACK and not any(var.is_local for var in time.free):
            scope.step.note(traits.OUTER_SLOTS, (sort, time))
    for condition, then in reversed(candidates):
        value = Cases(condition, then, value)
    return value


def timed(symbol: Symbol, scope: Scope) -> Term | None:
    time, sort = letters.time_of(symbol), letters.sort_of(symbol)
    if time is None or sort is None:
        return None
    if symbol.sub and symbol.sup:
        raise Unreadable(f"`{plain(symbol)}` is from a sampled trajectory, which is out of scope", symbol.span)
    if scope.use is None:
        scope.step.note(traits.LETTERS.of(sort), symbol.name.lower())
    if len(scope.step.ask(traits.LETTERS.of(sort))) > 1 and scope.use is None:
        scope.guess(
            f"`{plain(symbol)}` was read as the {sort} at a time, which the step also writes another way", symbol
        )
    scope.gloss(symbol, f"the {sort} at time {plain(time)}", "built-in")
    return at_time(sort, integer(time, scope), scope, time)


def named_element(node: Node, want: Sort | None, scope: Scope) -> Term | None:
    step = scope.step
    named = step.mdp or step.table.latest(Elements)
    for sort, names in (("state", named.states), ("action", named.actions)) if named else ():
        if want in (None, sort) and plain(node) in names:
            step.note(traits.NAMED_ELEMENTS)
            return Element(sort, names.index(plain(node)))
    return None


def is_element(node: Node, scope: Scope) -> bool:
    """Whether a node is spelled like a state or an action."""
    if isinstance(bound := scope.names.get(plain(node)), Quantity):
        return is_finite(bound.term.result)
    if named_element(node, None, scope):
        return True
    if not isinstance(node, Symbol) or scope.step.ask(traits.VECTOR.of(plain(node))) or is_real(node, scope):
        return False
    if plain(node) == "o" or scope.step.is_random(plain(node)) or members.is_member(node, scope):
        return True
    if letters.time_of(node) is None and (
        node.name in "XU" or isinstance(node.sup, Number) or letters.is_index(node.sup)
    ):
        return False
    if node.name in "AS" and node.sup:
        return False
    return letters.sort_of(node) is not None or is_used_as_element(node, scope)


def is_used_as_element(node: Node, scope: Scope) -> bool:
    return any(sort not in ("int", "outcome") for sort in scope.step.ask(traits.SORT.of(plain(node))))


def is_real(symbol: Symbol, scope: Scope) -> bool:
    """Whether a letter was declared, or is used, as a number, a vector or a matrix."""
    declared = scope.step.table.latest(Declaration, symbol.name)
    is_declared = declared is not None and declared.shape is not None and set(declared.sorts or ()) <= {"int"}
    defined = scope.step.table.latest(Definition, symbol.name) if plain(symbol) in (*"xuXUA",) else None
    is_declared = is_declared or bool(defined and not (defined.arguments or defined.integers or any(defined.name[1:])))
    is_declared = is_declared or bool(scope.step.ask(traits.DIFFERENTIATED.of(plain(symbol))))
    is_timed_action = symbol.name == "A" and letters.time_of(symbol) is not None
    return (is_declared or bool(scope.step.ask(traits.ARRAY.of(stem(symbol))))) and not is_timed_action


def loose_sort(symbol: Symbol, want: Sort | None, scope: Scope) -> Sort:
    """Return the sort of a letter that has none of its own: the one that its places ask for, or else its usual one."""
    keys = [traits.WANTED.of(plain(symbol)), *[traits.WANTED.of(symbol.name)] * (not letters.is_index(symbol))]
    for key in keys if want and is_finite(want) else ():
        scope.step.note(key, want or "")
    wanted = next((sort for key in keys for sort in scope.step.ask(key)[-1:]), None)
    if scope.step.is_random(plain(symbol)):
        return "state"
    usual = "int" if letters.is_index(symbol) else letters.LOOSE.get(symbol.name, f"set {symbol.name}")
    return want or wanted or usual


def value_of(symbol: Symbol, variable: Term, scope: Scope) -> Term:
    """Read a variable as a number. Each element of its set stands for any real value."""
    if symbol.name in "sS" or variable.result == "token":
        return variable
    if symbol.name in letters.ACTIONS and not scope.step.is_random(plain(symbol)):
        scope.guess(f"`{plain(symbol)}` was read as one of finitely many real actions", symbol)
    has_own_values = scope.step.ask(traits.RANDOM_VARIABLES) or scope.step.is_random(plain(symbol))
    owner = next(iter(scope.step.ask(traits.VALUE_OF.of(plain(symbol)))), symbol.name.upper())
    return Param(f"value of {owner}" if has_own_values else "value", "other", "real", (variable,))


def _free_element(symbol: Symbol, want: Sort | None, scope: Scope) -> Term | None:
    name = plain(symbol)
    sort = letters.sort_of(symbol) or ("outcome" if symbol.name in letters.REWARDS else None)
    if scope.step.is_random(name):
        return Var(name, sort or "state")
    if sort is None and (symbol.name in letters.LOOSE or symbol.name in letters.OTHER_VARIABLES):
        sort = loose_sort(symbol, want, scope)
    if sort is None or not is_finite(sort):
        return None
    is_labelled = symbol.name in (*letters.RESPONSES, "z") and not letters.mentions(symbol, "*")
    if is_named(symbol.sub, "+") and sort == "state":
        return Var(name, sort)  # the next state
    if symbol.sub and not (is_labelled or letters.is_word(symbol.sub) or letters.is_index(symbol.sub)):
        raise Unreadable(f"the subscript of `{name}` is not a time", symbol.span)
    if (symbol.sub or symbol.sup) and not is_labelled:
        scope.guess(f"`{name}` was read as any {sort}", symbol, f"define {name} := ...")
    if is_real(symbol, scope) and scope.step.ask(traits.VECTORS):
        scope.guess(f"`{name}` was read both as a vector and as one of finitely many {sort}s", symbol)
    scope.step.note(traits.SORT.of(name), sort)
    return Var(name, sort)


def _member(symbol: Symbol, want: Sort | None, scope: Scope) -> Term | None:
    """Read one of several samples, a token of a response, or a whole response."""
    if (found := members.of_response(symbol, integer, scope)) is not None:
        return found
    if (index := members.sample_index(symbol, scope)) is None:
        return None
    sort = letters.sort_of(symbol) or loose_sort(Symbol(symbol.name), want, scope)
    scope.step.note(traits.SORT.of(plain(symbol)), sort)
    return members.sample(symbol, sort, integer(index, scope), scope)


def element(node: Node, want: Sort | None, scope: Scope) -> Term:
    """Read a state, an action, or the outcome of a reward."""
    if (
        isinstance(node, Group)
        and node.bracket == "("
        and not (node.sup or node.sub)
        and not isinstance(node.body, Joined)
    ):
        return element(node.body, want, scope)
    if want == "action" and isinstance(head := factors(node)[0], Symbol) and head is not node and head.name in "μβν":
        scope.step.note(traits.POLICY.of(head.name))
    bound = scope.names.get(plain(node))
    term = bound.term if isinstance(bound, Quantity) and not bound.axes else named_element(node, want, scope)
    if term is None and isinstance(node, Symbol):
        defined = (node.sup or node.accent) and scope.step.table.latest(Definition, Symbol(node.name))
        term = (
            _member(node, want, scope)
            or timed(node, scope)
            or (None if defined and is_finite(scope.read(node).term.result) else _free_element(node, want, scope))
        )
        if term is None and not defined:
            wanted = ARTICLES.get(want, OTHER) if want else "a state or an action"
            raise Unreadable(f"`{plain(node)}` stands where {wanted} should", node.span)
    if term is None:
        term = scope.read(node).term
    if not is_finite(term.result) or (want and term.result != want):
        if (
            want
            and isinstance(node, Symbol)
            and not letters.sort_of(node)
            and (node.name in letters.REWARDS) == (want == "outcome")
        ):
            scope.step.note(traits.SORT.of(plain(node)), loose_sort(node, want, scope))
        found, wanted = ARTICLES.get(term.result, OTHER), ARTICLES.get(want or "state", OTHER)
        raise Unreadable(f"`{plain(node)}` is {found}, but stands where {wanted} should", node.span)
    return term


def theta(symbol: Symbol, scope: Scope) -> Theta:
    if isinstance(bound := scope.names.get(plain(symbol)), Theta):
        return bound
    if symbol.sub is not None and letters.is_index(symbol.sub):
        return Theta(plain(replace(symbol, sub=Symbol("#"))), (integer(symbol.sub, scope),), plain(symbol))
    return Theta(plain(symbol), (), plain(symbol))
