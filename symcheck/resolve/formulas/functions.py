"""Named functions: entropy, divergences, indicators and the like."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from symcheck.core import terms as t
from symcheck.core.build import MINUS_ONE, ONE, add, divide, equal, mul, negate, number, shift, subtract, total
from symcheck.core.terms import ACTION, STATE, Term
from symcheck.resolve import letters, traits
from symcheck.resolve.binding import as_run
from symcheck.resolve.entries import Dimension, Discount
from symcheck.resolve.formulas import laws, mdp, members, quantities, responses
from symcheck.resolve.formulas.conditions import as_spread, comparison
from symcheck.resolve.formulas.extent import is_bound
from symcheck.resolve.formulas.quantities import Quantity, entries
from symcheck.resolve.formulas.scope import Scope
from symcheck.resolve.formulas.sums import bind_variable
from symcheck.resolve.formulas.uses import Use
from symcheck.resolve.formulas.variables import element, integer
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import (
    Group,
    Joined,
    Node,
    Product,
    Quotient,
    Spread,
    Symbol,
    Unreadable,
    applications,
    descendants,
    factors,
    is_named,
    mapped,
    operands,
)


def _with_holes(node: Node, capitals: set[Symbol]) -> Node:
    """In `q ~ P(Q)`, the capital marks the place of the variable."""
    return Symbol("·", span=node.span) if node in capitals else mapped(node, lambda child: _with_holes(child, capitals))


def as_distribution(node: Node, scope: Scope, variables: Sequence[Node] = ()) -> Quantity:
    """Read the law that some bound variables are drawn from, or without any the whole of it as a vector."""
    if letters.is_theta(node):
        node = Symbol("π", sub=node, span=node.span)
    capitals = {
        Symbol(plain(x).upper())
        for x in variables
        if is_named(x, *"qxyo") and not scope.step.is_random(plain(x).upper())
    }
    if not capitals.isdisjoint(descendants(node)) and isinstance(node, Product):
        node = replace(node, factors=(node.factors[0], *(_with_holes(x, capitals) for x in node.factors[1:])))
    return scope.but(drawing=factors(node)[0], holes=tuple(x for x in variables if isinstance(x, Symbol))).read(node)


def _with_hole(node: Node, scope: Scope) -> Node:
    """Inside a divergence or an entropy, `π(a|s)` is the whole of `π(·|s)`."""
    head, *rest = factors(node)
    if len(rest) != 1 or not isinstance(call := rest[0], Group):
        return node
    first, *given = operands(call.body, "given")
    if not letters.sort_of(first) or is_bound(first, scope) or (is_named(head, "π") and not given):
        return node
    hole = Symbol("·", span=first.span)
    body = Joined("given", ("\\mid",), (hole, *given), span=call.span) if given else hole
    return Product((head, replace(call, body=body)), span=node.span)


def _is_a_law_of_trajectories(node: Node, scope: Scope) -> bool:
    return any(
        is_named(call.body, "τ") for side in scope.step.sides for head, call in applications(side) if head == node
    )


def _named_variables(nodes: tuple[Node, ...], scope: Scope) -> list[Node]:
    """Return the z of `KL(q(z) ‖ p(z | x))`, or the response of a divergence in a step that has tokens."""
    for head, *calls in map(factors, nodes):
        parts = operands(calls[0].body, "given") if len(calls) == 1 and isinstance(calls[0], Group) else (Symbol("·"),)
        variables = list(operands(parts[0]))
        if all(laws.is_variable(x, scope) and not is_named(x, *laws.OF_AN_MDP) for x in variables) and (
            parts[1:] or not is_named(head, "π")
        ):
            return variables
        has_prefix = any(
            isinstance(x, Spread) or (isinstance(x, Symbol) and isinstance(x.sub, Joined))
            for part in parts[1:]
            for x in operands(part)
        )
        if (tokens := scope.step.ask(traits.TOKENS)) and not has_prefix:
            return [Symbol("y" if "y" in scope.step.names else tokens[0])]
    return []


def _distributions(body: Node | None) -> tuple[Node, ...]:
    return operands(body, "versus" if isinstance(body, Joined) and body.kind == "versus" else "list")


def _compared(
    use: Use, count: int, scope: Scope
) -> tuple[list[Term], Callable[[Term], Term], tuple[t.Var, ...]] | None:
    """Read distributions of one shape. Return their terms, the sum over their outcomes, and the other indices."""
    body = use.call.body if use.call else None
    nodes = _distributions(body)
    if len(nodes) != count or body is None:
        return None
    if any(_is_a_law_of_trajectories(node, scope) for node in nodes):
        raise Unreadable("of laws of trajectories, only the KL divergence is in scope", use.symbol.span)
    variables = _named_variables(nodes, scope)
    if variables and isinstance(first := variables[0], Symbol) and members.is_response(first, scope):
        summed, scope = responses.bind(first, scope)
        return [quantities.number(as_distribution(node, scope, variables)) for node in nodes], summed, ()
    bound = []
    for variable in variables:
        var, scope = bind_variable(variable, None, body, scope)
        bound.append(var)
    parts = [as_distribution(node if bound else _with_hole(node, scope), scope, variables) for node in nodes]
    if bound:
        parts = [quantities.entry(x, [element(variables[0], x.axes[0].sort, scope)]) if x.axes else x for x in parts]
        return list(map(quantities.number, parts)), lambda term: total(tuple(bound), term), ()
    if not parts[0].rows or any(part.axes != parts[0].rows for part in parts):
        raise Unreadable(f"`{plain(use.symbol)}` takes distributions of one shape, such as π(·|s)", use.symbol.span)
    return [entries(part) for part in parts], lambda term: total(parts[0].rows[-1], term), parts[0].rows[:-1]


def _over_trajectories(body: Node, scope: Scope) -> Node | None:
    """Write the divergence of two laws of trajectories as the mean of the logarithm of their ratio."""
    path = Symbol("τ", span=body.span)
    heads = [factors(node)[0] for node in _distributions(body)]
    if len(heads) != 2 or not all(_is_a_law_of_trajectories(head, scope) for head in heads):
        return None
    ours, theirs = (Product((head, Group("(", path))) for head in heads)
    mean = Symbol("\\mathbb{E}", sub=Joined("relation", ("~",), (path, heads[0])), span=body.span)
    return Product((mean, Group("[", Product((Symbol("\\log"), Quotient(ours, theirs))))), span=body.span)


def entropy(use: Use, scope: Scope) -> Quantity | None:
    if use.call is None or use.symbol.sub or use.symbol.sup or use.symbol.accent:
        return None
    if use.symbol.name == "H" and not letters.mentions(use.call, "π", "P", "p", "q", "d", "μ", "b"):
        return None
    found = _compared(use, 1, scope)
    if found is None:
        return None
    (p,), summed, rest = found
    return Quantity(negate(summed(t.Fn("xlogy", (p, p)))), rest)


def divergence(use: Use, scope: Scope) -> Quantity | None:
    labels = {label.lower().lstrip("\\") for label in [*use.labels, use.symbol.name]}
    kind = labels & {"kl", "tv"}
    if (
        len(kind) != 1
        or not labels <= {*kind, "max", "d", "mathcal{d}", "mathbb{d}"}
        or use.symbol.accent
        or use.integers
        or use.elements
    ):
        return None
    if kind == {"kl"} and use.call and (mean := _over_trajectories(use.call.body, scope)):
        return scope.read(mean)
    found = _compared(use, 2, scope)
    if found is None:
        return None
    (p, q), summed, rest = found
    if kind == {"kl"}:
        term = summed(subtract(t.Fn("xlogy", (p, p)), t.Fn("xlogy", (p, q))))
    else:
        term = divide(summed(t.Fn("abs", (subtract(p, q),))), number(2))
    return Quantity(quantities.over("max", rest, term)) if "max" in labels else Quantity(term, rest)


def indicator(use: Use, scope: Scope) -> Quantity | None:
    symbol = use.symbol
    condition = symbol.sub or (use.call.body if use.call else None)
    if symbol.sup or symbol.accent or (symbol.sub and use.call):
        return None
    inner = condition.body if isinstance(condition, Group) else condition
    if isinstance(inner, Joined) and (inner.kind == "relation" or isinstance(inner.operands[0], Joined)):
        return Quantity(comparison(inner, scope))
    return None


def unit(use: Use, scope: Scope) -> Quantity | None:
    """Read the identity matrix, or the vector of ones."""
    size = use.symbol.sub and use.symbol.name == "I" and scope.step.table.latest(Dimension, plain(use.symbol.sub))
    if use.inputs or use.symbol.sup or not scope.step.ask(traits.VECTORS) or (use.symbol.sub and not size):
        return None
    if (
        use.symbol.name == "\\mathbb{1}"
        and set(scope.step.ask(traits.VECTORS)) == {"any"}
        and (known := scope.step.table.latest(Dimension))
    ):
        return Quantity(ONE, (quantities.row(known.sort),))
    if use.symbol.name == "\\mathbb{1}":
        return Quantity(ONE, (STATE, ACTION) if scope.step.ask(traits.PAIRS) else (STATE,))
    return Quantity(ONE)


def basis_vector(use: Use, scope: Scope) -> Quantity | None:
    if len(use.elements) not in (1, 2) or use.call or not use.only() or not scope.step.ask(traits.VECTORS):
        return None
    axes = (STATE, ACTION)[: len(use.elements)]
    picks = (equal(axis, element(node, axis.sort, scope)) for axis, node in zip(axes, use.elements, strict=True))
    return Quantity(mul(*picks), axes, distribution=True)


def clip(use: Use, scope: Scope) -> Quantity | None:
    if len(use.arguments) != 3 or use.given or use.symbol.sub or use.symbol.sup:
        return None
    value, low, high = (quantities.number(scope.read(node)) for node in use.arguments)
    return Quantity(t.Fn("min", (t.Fn("max", (value, low)), high)))


def logistic(use: Use, scope: Scope) -> Quantity | None:
    symbol = use.symbol
    if len(use.inputs) != 1 or use.policies or symbol.sub or symbol.sup or symbol.accent or use.given:
        return None
    if is_named(use.inputs[0], *"sSaA", *letters.THETAS - {"θ"}):
        return None
    value = scope.read(use.inputs[0])
    return value.holding(divide(ONE, add(ONE, t.Fn("exp", (negate(entries(value)),)))))


def normal_density(use: Use, scope: Scope) -> Quantity | None:
    """Read N(x; μ, σ²) or N(x | μ, Σ)."""
    if len(use.inputs) != 3 or len(use.given) == 1 or not use.only():
        return None
    point, mean, spread = map(scope.read, use.inputs)
    gap = quantities.plus(point, mean.holding(negate(entries(mean))))
    spread = (
        spread
        if spread.axes or not gap.axes
        else Quantity(mul(spread.term, quantities.identity(gap.rows)), *quantities.axes_of((gap.rows[0].sort,) * 2))
    )
    form = quantities.times(quantities.transposed(gap), quantities.times(quantities.power(spread, MINUS_ONE), gap))
    volume = quantities.of_square("det", spread.holding(mul(quantities.TWO, t.Fn("pi", ()), spread.term)))
    return Quantity(
        divide(t.Fn("exp", (divide(quantities.number(form), number(-2)),)), t.Pow(volume.term, quantities.HALF))
    )


def statistic(use: Use, scope: Scope) -> Quantity | None:
    """Read the mean or the standard deviation of `r_1, ..., r_G` or `{r_j}_{j=1}^G`."""
    run = use.call and (as_run(use.call.body) or as_spread(use.call.body))
    if not run or run.high is None or not use.only():
        return None
    index, low, high = scope.fresh("·j", "int"), integer(run.low, scope), integer(run.high, scope)
    each = quantities.number(scope.binding({"#0": Quantity(index)}).read(replace(run.symbol, sub=Symbol("#0"))))

    def mean(term: Term) -> Term:
        return divide(t.Range("sum", index, low, high, term), shift(subtract(high, low), 1))

    if "std" not in use.symbol.name:
        return Quantity(mean(each))
    scope.guess("the standard deviation was read with the divisor n, not n - 1", use.symbol)
    return Quantity(t.Pow(mean(t.Pow(subtract(each, mean(each)), quantities.TWO)), quantities.HALF))


def softmax(use: Use, scope: Scope) -> Quantity | None:
    if len(use.arguments) != 1 or use.given or use.symbol.sub or use.symbol.sup:
        return None
    scores = scope.read(use.arguments[0])
    if not scores.rows or scores.columns:
        raise Unreadable("softmax takes a vector, such as Q(s, ·)", use.symbol.span)
    weight = t.Fn("exp", (entries(scores),))
    return Quantity(divide(weight, total(scores.rows[-1], weight)), scores.rows, distribution=True)


def constant(use: Use, scope: Scope) -> Quantity | None:
    symbol = use.symbol
    if symbol.sub or symbol.sup or symbol.accent or symbol.primes or use.call:
        return None
    if symbol.name == "e":
        return Quantity(t.Fn("exp", (ONE,)))
    if symbol.name == "γ" or ((own := scope.step.table.latest(Discount)) and own.letter == symbol.name):
        return Quantity(t.Param(symbol.name, "discount", "unit", ()))
    return Quantity(t.Param(symbol.name, "other", "unit" if symbol.name == "λ" else "real", ()))


def greedy(use: Use, scope: Scope) -> Quantity | None:
    """Read greedy(Q), greedy(V) or greedy(π) as the best action at each state."""
    if len(use.arguments) + len(use.policies) != 1 or use.given or use.symbol.sub or use.symbol.sup:
        return None
    node = use.arguments[0] if use.arguments else Symbol("Q", sup=use.policies[0])
    if isinstance(node, Symbol) and node.name not in letters.ACTION_VALUES:
        scope.step.note(traits.VECTOR.of(plain(node)))
    scope.step.note(traits.VECTORS, "values")
    if any(letters.mentions(side, "H") for side in scope.step.sides) and not letters.mentions(node, "h", "H", "k"):
        scope.guess(f"`{plain(node)}` has no stage, but the step has a horizon", node)
    has_pairs = traits.PAIRS in scope.step.noted
    values = scope.read(node)
    if not has_pairs:  # its Q says nothing of the vectors in the step itself
        scope.step.noted.pop(traits.PAIRS, None)
    if values.axes not in ((STATE,), (STATE, ACTION)):
        raise Unreadable(f"a policy is greedy with respect to a value function, not to {values.kind}", node.span)
    gains = values.term if ACTION in values.axes else mdp.lookahead(values.term, mdp.world(scope), scope)
    return Quantity(mdp.greedy(gains, scope), (STATE,))
