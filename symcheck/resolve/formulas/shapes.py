"""Which undeclared symbols are vectors or matrices: those that are transposed, or stand where only an array can.

A symbol is a number until one of its places asks for a shape. The step is then read again.
"""

from collections.abc import Iterator, Sequence

from symcheck.core import terms as t
from symcheck.resolve import letters, traits
from symcheck.resolve.entries import Declaration, Definition, Dimension
from symcheck.resolve.formulas import quantities
from symcheck.resolve.formulas.quantities import Quantity
from symcheck.resolve.formulas.scope import Scope
from symcheck.syntax.printing import plain, stem
from symcheck.syntax.tree import Node, Sum, Symbol, factors, operands

Shape = tuple[t.Sort, ...]
# The likeliest to be the vector of a product come first. Any other small letter stays a number.
VECTORS = (*"∇φψθ", "Δθ", "Δw", *"ωwxzegufvybh")
LONE_VECTORS = frozenset("qdpξνμ")  # vectors only where they are a whole summand
# These have a row for each state or sample, and a column for each feature.
USUAL = ""  # the dimension of an array that nothing gives one
OPERATORS = "ΦΠXDMAWΓΞ"  # the capitals that are matrices, and no constants, before a vector over states
DESIGNS = {"Φ": "state", "X": "dimension n"}


def dimension(letter: str) -> t.Sort:
    return f"dimension {letter}"


STATE_COUNTS = (dimension("n"), dimension("N"))


def _usual_dimension(symbol: Symbol, scope: Scope) -> t.Sort:
    """Beside values, a vector is over the states. Otherwise it has the dimension of the parameters."""
    step = scope.step
    has_values = {*step.ask(traits.VECTORS)} - {"any"} and not letters.is_theta(symbol) and symbol.name not in DESIGNS
    if has_values and not any("Φ" in side.names for side in step.sides if symbol.name in "rx"):
        return "state"
    declared = (step.table.latest(Declaration, letter) for letter in "θwφ")
    sorts = [x.shape[0] for x in declared if x and x.shape] + [x.sort for x in step.table.find(Dimension)]
    return next((sort for sort in sorts if sort not in ("state", "action")), dimension("d"))


def entry_letters(script: Node | None) -> tuple[Node, ...]:
    """Return the i and j of `_i`, `_{ij}` or `_{i,j}`."""
    parts = tuple(x for part in operands(script) for x in factors(part))
    return parts if all(plain(x) in letters.ENTRIES or (len(parts) > 1 and plain(x) == "k") for x in parts) else ()


def _family(symbol: Symbol) -> str:
    """θ, θ' and θ_k have one shape."""
    return symbol.name if letters.is_theta(symbol) else stem(symbol)


def shape_of(symbol: Symbol, scope: Scope) -> Shape | None:
    """Return the shape that a symbol was declared or is used with."""
    declared = scope.step.table.latest(Declaration, _family(symbol))
    if declared and declared.shape is not None:
        scope.step.used[declared.serial] = None
        # Beside a value or a kernel, the n of ℝ^n is the number of states.
        is_tabular = {*scope.step.ask(traits.VECTORS)} - {"any"} and symbol.name != "θ"
        return tuple("state" if is_tabular and sort in STATE_COUNTS else sort for sort in declared.shape)
    used = scope.step.ask(traits.ARRAY.of(_family(symbol)))
    # A shape that a neighbour asked for comes before the usual one.
    return tuple(sort or _usual_dimension(symbol, scope) for sort in max(used, key=all)) if used else None


def picked(symbol: Symbol, scope: Scope) -> tuple[Node, ...]:
    """Return the subscripts that pick an entry. Where x_i is itself a vector, or x_{i+1} occurs, i numbers vectors."""
    picks, shape, step = entry_letters(symbol.sub), shape_of(symbol, scope), scope.step
    if not picks or not shape or len(picks) != len(shape) or step.ask(traits.ARRAY.of(plain(symbol))):
        return ()
    declared = step.table.latest(Declaration, _family(symbol))
    kin = (x for side in step.sides for x in letters.symbols_in(side) if x.name == symbol.name)
    is_sequence = any(isinstance(x.sub, Sum) for x in kin) or any(
        x.integers for x in step.table.find(Definition, stem(symbol))
    )
    return () if is_sequence or (declared and "int" in (declared.sorts or ())) else picks


def _is_capital(symbol: Symbol) -> bool:
    return symbol.name[-2 if symbol.name.endswith("}") else -1].isupper()


def _carriers(term: t.Term, scope: Scope, matrices: bool) -> Iterator[Symbol]:
    """Yield, for each summand of a number, the symbol that can give it a shape."""
    symbol = scope.step.shapeless.get(term.name if isinstance(term, t.Param | t.Applied) else term)
    if symbol is not None:
        if _is_capital(symbol) if matrices else symbol.name in (*VECTORS, *LONE_VECTORS):
            yield symbol
    elif isinstance(term, t.Add):
        yield from (x for part in term.terms for x in _carriers(part, scope, matrices))
    elif isinstance(term, t.Mul):
        found = [symbols for part in term.factors if (symbols := list(_carriers(part, scope, matrices)))]
        if matrices:
            yield from (x for symbols in found for x in symbols)
        elif likely := [symbols for symbols in found if symbols[0].name in VECTORS]:
            yield from min(likely, key=lambda symbols: VECTORS.index(symbols[0].name))
        elif found and sum(not isinstance(part, t.Num) for part in term.factors) == 1:
            yield from found[0]
    elif isinstance(term, t.Expect | t.At | t.SlotSum) or (
        isinstance(term, t.Over | t.Range) and term.operator == "sum"
    ):
        yield from _carriers(term.body, scope, matrices)
    elif matrices and isinstance(term, t.Pow) and term.exponent.result == "int":
        yield from _carriers(term.base, scope, matrices)


def _is_unsettled(scope: Scope) -> bool:
    """Whether this reading has found a new shape. What follows that place is misshapen, and shows nothing."""
    return any(trait.kind is traits.ARRAY and trait not in scope.step.known for trait in scope.step.noted)


def _note(symbol: Symbol, shape: Shape, scope: Scope) -> None:
    if symbol.name == "∇" and isinstance(symbol.sub, Symbol):
        symbol = symbol.sub
    scope.step.note(traits.ARRAY.of(_family(symbol)), shape)
    scope.step.note(traits.ARRAY.of(plain(symbol)), shape)
    scope.step.note(traits.VECTORS, "any")


def ask_for_vector(quantity: Quantity, sort: t.Sort | None, scope: Scope) -> bool:
    """Return whether a number has a symbol that can make it a vector."""
    found = [] if quantity.axes or _is_unsettled(scope) else list(_carriers(quantity.term, scope, matrices=False))
    for symbol in found:
        _note(symbol, (sort or USUAL,), scope)
    return bool(found)


def ask_for_matrix(quantity: Quantity, sort: t.Sort | None, scope: Scope) -> None:
    for symbol in [] if quantity.axes or _is_unsettled(scope) else list(_carriers(quantity.term, scope, matrices=True)):
        if symbol.name in DESIGNS:
            _note(symbol, (DESIGNS[symbol.name], USUAL), scope)
        else:
            _note(symbol, (sort or USUAL,) * 2, scope)


def ask_for_array(quantity: Quantity, scope: Scope) -> None:
    """For what is transposed: its vector if it has one, and else its matrices."""
    own = scope.step.shapeless.get(quantity.term.name) if isinstance(quantity.term, t.Param) else None
    if own and not _is_capital(own) and not quantity.axes:
        _note(own, (USUAL,), scope)
    elif not ask_for_vector(quantity, None, scope):
        ask_for_matrix(quantity, None, scope)


def may_be_array(quantity: Quantity, scope: Scope, among: Sequence[str] = "") -> bool:
    found = (x for matrices in (False, True) for x in _carriers(quantity.term, scope, matrices))
    return any(not among or symbol.name in among for symbol in found)


def _own_sort(axes: tuple[t.Var, ...]) -> t.Sort | None:
    """Beside a vector over states, an undeclared symbol is mostly a constant."""
    return axes[0].sort if len(axes) == 1 and axes[0].sort not in ("state", "action") else None


def plus(left: Quantity, right: Quantity, scope: Scope) -> Quantity:
    match_up(left, right, scope)
    return quantities.plus(left, right)


def match_up(left: Quantity, right: Quantity, scope: Scope) -> None:
    """Ask that two summands, or the two sides of a step, have one shape."""
    for array, other in ((left, right), (right, left)):
        if array.square and (sort := _own_sort(array.rows)):
            ask_for_matrix(other, sort, scope)
        elif sort := _own_sort(array.axes):
            ask_for_vector(other, sort, scope)


def times(left: Quantity, right: Quantity, scope: Scope) -> Quantity:
    """A row or a matrix is followed by a vector or a matrix, and a capital before a column is a matrix."""
    after_design = left.columns == (t.NEXT,) and _own_sort(left.rows)
    if (sort := "state" if after_design else _own_sort(left.columns)) and not ask_for_vector(right, sort, scope):
        ask_for_matrix(right, sort, scope)
    is_operator = right.rows == (t.STATE,) and not left.axes and may_be_array(left, scope, OPERATORS)
    if sort := "state" if is_operator else _own_sort(right.rows):
        ask_for_matrix(left, sort, scope)
    return quantities.times(left, right)


def leave_open(key: str | t.Term, symbol: Symbol, scope: Scope) -> None:
    """Record a number that may turn out to be an array. Some capitals, such as G_t or Z, never do."""
    if symbol.name not in "CIJLZ" and not (symbol.name in "GRVΨΔ" and (symbol.sub or symbol.accent or symbol.sup)):
        scope.step.shapeless[key] = symbol
