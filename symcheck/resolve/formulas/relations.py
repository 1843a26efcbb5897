"""The two sides of a relation as terms of one shape, and a supposed relation as tests."""

from dataclasses import replace

from symcheck.core import build
from symcheck.core import terms as t
from symcheck.core.build import at
from symcheck.resolve import letters
from symcheck.resolve.formulas import policies, quantities, sets, shapes
from symcheck.resolve.formulas.quantities import Quantity
from symcheck.resolve.formulas.scope import Scope
from symcheck.resolve.formulas.uses import is_policy
from symcheck.resolve.formulas.variables import element, is_element
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import (
    Group,
    Joined,
    Node,
    Product,
    Quotient,
    Symbol,
    Unreadable,
    factors,
    is_named,
    list_of,
    operands,
    product_of,
)

# How the names start of the variables that run over the entries of a vector or a matrix.
ENTRY_NAMES = ("row ", "column ")


def _pointwise(vector: Quantity, number: Quantity, node: Node, scope: Scope) -> Quantity:
    """Read `v = f(s)` as `v(s) = f(s)`."""
    free = [var for var in number.term.free if var.name in ("s", "a", "x", "u")]
    indices: list[t.Term] = [var for axis in vector.rows for var in free if var.sort == axis.sort]
    if number.axes or vector.columns or not indices or len(indices) != len(vector.rows):
        return vector
    scope.guess(f"`{plain(node)}` has no arguments, and was read with those of the other side", node)
    return quantities.entry(vector, indices)


def _best_policy(left: Node, right: Node) -> tuple[Node, Node, Node] | None:
    """Split `π^* = argmax_π f(π)` into the bound policy, f, and the maximum of f."""
    operator, *body = factors(right)
    if not (
        isinstance(operator, Symbol)
        and operator.name in ("\\argmax", "\\argmin")
        and body
        and is_named(factors(left)[0], "π")
    ):
        return None
    if len(factors(left)) > 1 and not letters.mentions(product_of(body), "s"):
        return None
    bound = operands(operator.sub, "relation")[0] if operator.sub else Symbol("π")
    extreme = product_of([replace(operator, name="\\" + operator.name[4:], sub=operator.sub or bound), *body])
    return (
        (bound, product_of(body), extreme)
        if is_named(bound, "π") and (operator.sub or len(factors(left)) == 1)
        else None
    )


def _summands(*sides: Quantity) -> list[t.Term]:
    """Return the parts in which the sides are linear."""

    def below(term: t.Term) -> tuple[t.Term, ...]:
        return term.children if isinstance(term, t.Add | t.Mul | t.Over | t.Range | t.Expect | t.At) else ()

    return t.walk(*(side.term for side in sides), below=below)


def _quadratic_forms(relation: str, left: Quantity, right: Quantity, node: Node, scope: Scope) -> tuple[t.Term, t.Term]:
    """Compare two matrices along every vector."""
    if len(relation) == 1:
        scope.void("a strict order between matrices is out of scope", node)
    scope.guess("the order between matrices was read as that of their quadratic forms", node)
    along = Quantity(t.Param("·v", "other", "real", left.rows), left.rows)
    ours, theirs = (quantities.inner_product(along, quantities.times(side, along)).term for side in (left, right))
    return ours, theirs


def normalised(left: Node, right: Node) -> Node | None:
    """Divide the right side of ∝ by its total, if the left is a distribution."""
    head, *rest = factors(left)
    if not is_named(head, *"πpqPbμ") or len(rest) != 1 or not isinstance(rest[0], Group):
        return None
    first, *given = operands(rest[0].body, "given")
    outcomes = [x for x in operands(first) if is_named(x, *"auyo")] if is_named(head, "π") else list(operands(first))
    if not (given or is_named(head, "π")) or not outcomes or any(map(letters.is_hole, outcomes)):
        return None
    whole = Group("(", right, span=right.span)
    return Quotient(whole, Group("|", Product((Symbol("\\sum", sub=list_of(outcomes)), whole))), span=right.span)


def relate(relation: str, left: Node, right: Node, scope: Scope) -> tuple[t.Term, t.Term]:
    other = scope.but(side=1)
    if relation == "=" and (best := _best_policy(left, right)):
        chosen = policies.policy(factors(left)[0], scope)
        attained = scope.binding({plain(best[0]): chosen}).but(policy=chosen).read(best[1])
        return quantities.number(attained), quantities.number(other.read(best[2]))
    right = (relation == "propto" and normalised(left, right)) or right
    ours, theirs = scope.read(left), other.read(right)
    if is_element(left, scope) and (
        t.is_finite(theirs.term.result)
        or (is_element(right, scope) and relation in ("=", "!=") and letters.sort_of(left))
    ):
        ours = Quantity(element(left, None, scope))
    if t.is_finite(ours.term.result) and is_element(right, scope):
        theirs = Quantity(element(right, None, scope))
    if t.is_finite(ours.term.result) or t.is_finite(theirs.term.result):
        if ours.term.result != theirs.term.result or relation not in ("=", "!="):
            raise Unreadable(f"{ours.kind} is compared with {theirs.kind}", right.span)
        return ours.term, theirs.term
    if relation not in ("=", "propto") and is_policy(left, scope) and is_policy(right, scope):
        raise Unreadable("an order or a difference between two whole policies is out of scope", right.span)
    ours, theirs = _pointwise(ours, theirs, left, scope), _pointwise(theirs, ours, right, scope)
    shapes.match_up(ours, theirs, scope)
    ours, theirs = quantities.aligned(ours, theirs)
    if relation not in ("=", "propto") and any(x in scope.step.shapeless for x in _summands(ours, theirs)):
        raise Unreadable("an inequality between gradients is out of scope", right.span)
    if relation[0] in "<>" and ours.square and t.is_open(ours.rows[0].sort):
        return _quadratic_forms(relation, ours, theirs, right, scope)
    names: dict[t.Var, t.Term] = {
        axis: t.Var(
            ENTRY_NAMES[axis not in ours.rows] + (axis.sort if axis.sort in quantities.KINDS else "number"), axis.sort
        )
        for axis in ours.axes
    }
    return at(ours.term, names), at(theirs.term, names)


def _two_valued(subject: Node, values: tuple[Node, ...], scope: Scope) -> t.Test:
    """Read `P(s'|s,a) ∈ {0, 1}` or `r(s,a) ∈ {-1, 1}` as an equation that a new parameter makes true."""
    term, low, high = (quantities.number(scope.read(node)) for node in (subject, *values))
    term = scope.step.reward_terms.get(term, term)
    if isinstance(term, t.Param) and term.domain == "real":
        upper = t.Test(">", t.Param(f"{term.name} is high", "other", "real", term.args), build.ZERO)
        return build.equal(term, t.Cases(upper, high, low))
    if isinstance(term, t.Param) and term.domain == "distribution" and {low, high} == {build.ZERO, build.ONE}:
        return build.equal(
            term, build.equal(term.args[-1], t.Param(f"{term.name} picks", term.role, "choice", term.args[:-1]))
        )
    return build.equal(build.mul(build.subtract(term, low), build.subtract(term, high)), build.ZERO)


def tests_of(node: Node, scope: Scope) -> list[t.Test]:
    """Read a hypothesis. A bound on a mean reward bounds the rewards that it is a mean of."""
    if isinstance(node, Joined) and node.kind == "list":
        return [test for item in node.operands for test in tests_of(item, scope)]
    if not isinstance(node, Joined) or node.kind != "relation":
        raise Unreadable(f"`{plain(node)}` is not a relation", node.span)
    if node.signs == ("in",):
        subject, interval = node.operands
        if letters.set_sort(interval) or is_named(interval, "\\mathbb{R}", "\\mathbb{N}", "\\mathbb{Z}"):
            return []
        if (
            isinstance(interval, Symbol)
            and is_element(subject, scope)
            and sets.membership([subject], interval, scope) is build.ONE
        ):
            return []
        if isinstance(interval, Group) and interval.bracket == "{" and len(operands(interval.body)) == 2:
            return [_two_valued(subject, operands(interval.body), scope)]
        if (
            not isinstance(interval, Group)
            or interval.bracket not in "(["
            or not isinstance(ends := interval.body, Joined)
            or len(ends.operands) != 2
        ):
            raise Unreadable(f"the set `{plain(interval)}` is out of scope", interval.span)
        signs = ("<=" if interval.bracket == "[" else "<", "<=" if ends.signs == ("]",) else "<")
        node = Joined("relation", signs, (ends.operands[0], subject, ends.operands[1]))

    def underlying(term: t.Term) -> t.Term:
        if isinstance(term, t.Fn) and term.name == "abs":
            return t.Fn("abs", (underlying(term.args[0]),))
        is_one_entry = any(isinstance(x, t.Element) or (isinstance(x, t.Slot) and not x.free) for x in t.walk(term))
        return term if is_one_entry else scope.step.reward_terms.get(term, term)

    tests = []
    for sign, left, right in zip(node.signs, node.operands, node.operands[1:], strict=False):
        if is_named(left, "∞") or is_named(right, "∞"):
            continue
        if sign not in ("=", "!=", "<", "<=", ">", ">="):
            raise Unreadable("an assumption must be an equation or an inequality", node.span)
        sides = relate(sign, left, right, scope)
        bounds_a_reward = any(not side.free for side in sides)
        tests.append(t.Test(sign, *(underlying(side) if bounds_a_reward else side for side in sides)))
    return tests
