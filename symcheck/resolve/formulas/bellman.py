"""Operators on value vectors: the Bellman operators, those that the document defines, and their powers."""

from dataclasses import replace
from fractions import Fraction

from symcheck.core import terms as t
from symcheck.core.build import ZERO, shift, total
from symcheck.core.terms import ACTION, STATE
from symcheck.resolve import letters, traits
from symcheck.resolve.entries import Declaration, Definition
from symcheck.resolve.formulas import definitions, mdp, policies
from symcheck.resolve.formulas.heads import BELLMAN_LETTERS, OPERATOR_LETTERS, VECTOR_LETTERS, is_loss
from symcheck.resolve.formulas.quantities import Quantity
from symcheck.resolve.formulas.scope import Scope
from symcheck.resolve.formulas.uses import Use, is_argument_list, use_of
from symcheck.resolve.formulas.variables import integer, is_real
from symcheck.syntax.printing import mark, plain, stem
from symcheck.syntax.tree import Group, Node, Number, Symbol, Unreadable, descendants, is_named

CONTRACTION = "·contraction"  # names the recursion of a standard operator's powers
ZEROS = (Number(Fraction(0)), Group("(", Number(Fraction(0))))


def _split(node: Node) -> tuple[Symbol, Node | None] | None:
    """Split `T^k` or `(T^π)^k` into the operator and its power."""
    if isinstance(node, Group) and node.bracket == "(" and isinstance(node.body, Symbol) and not node.sub:
        return node.body, node.sup
    if not isinstance(node, Symbol):
        return None
    return (replace(node, sup=None), node.sup) if letters.is_index(node.sup) else (node, None)


def _is_values(node: Node, scope: Scope) -> bool:
    declared = scope.step.table.latest(Declaration, stem(node)) if isinstance(node, Symbol) else None
    return is_named(node, *VECTOR_LETTERS, "Φ", "Π") or bool(
        declared and declared.sorts == ("state",) and not declared.shape
    )


def is_operator(node: Node, following: tuple[Node, ...], scope: Scope) -> bool:
    parts = _split(node)
    if parts is None or not following or parts[0].name not in OPERATOR_LETTERS or plain(parts[0]) in scope.names:
        return False
    symbol, operand = parts[0], following[0]
    if is_real(symbol, scope) or (
        is_named(operand, *"uw") and isinstance(operand, Symbol) and is_real(operand, scope) and plain(symbol) == "B"
    ):
        return False
    if is_loss(symbol, operand):
        return False
    defined = any(case.operand for case in scope.step.table.find(Definition, stem(symbol)))
    if not defined and (
        symbol.name not in BELLMAN_LETTERS or (plain(symbol) == "T" and "T" in scope.step.ask(traits.HORIZONS))
    ):
        return False
    if operand in ZEROS:
        return defined or plain(symbol) not in "TB"
    if isinstance(operand, Group) and not is_operator(operand, following[1:], scope):
        vectors = any(_is_values(part, scope) for part in descendants(operand.body))
        return (
            operand.bracket in "(["
            and vectors
            and (_is_values(operand.body, scope) or not is_argument_list(operand, scope))
        )
    return _is_values(operand, scope) or is_operator(operand, following[1:], scope)


def _standard(use: Use, operand: Quantity, scope: Scope) -> Quantity:
    symbol = use.symbol
    if symbol.name not in BELLMAN_LETTERS or not use.only("*", policies=1) or use.elements or symbol.primes:
        raise Unreadable(
            f"the operator `{plain(symbol)}` has no meaning yet", symbol.span, f"define ({plain(symbol)} v)(s) := ..."
        )
    scope.gloss(symbol, "a Bellman operator", "built-in")
    if symbol.accent:
        scope.step.note(traits.SECOND_KERNEL.of(mark(symbol.accent)))
    greedy = use.starred or (not use.policies and scope.step.choose("operator") == "optimality")
    law = None if greedy else policies.stationary_law(policies.of_symbol(use, scope), scope)
    where = mdp.world(scope, symbol.accent)

    def act(action_values: t.Term) -> t.Term:
        return mdp.best(action_values, scope) if law is None else total(ACTION, law, action_values)

    if operand.rows == (STATE,):
        return operand.holding(act(mdp.lookahead(operand.term, where, scope)))
    return operand.holding(mdp.lookahead(act(operand.term), where, scope))


def operate(node: Node, operand: Quantity, scope: Scope) -> Quantity:
    parts = _split(node)
    assert parts is not None
    symbol, power = parts
    if operand.term is ZERO and not operand.axes:
        operand = Quantity(ZERO, (STATE,))
    if operand.axes not in ((STATE,), (STATE, ACTION)):
        raise Unreadable(f"`{plain(symbol)}` acts on a value function, not on {operand.kind}", symbol.span)
    use = use_of(symbol, None, scope)

    def once(vector: Quantity, inner: Scope) -> Quantity:
        return definitions.operate(use, vector, inner) or _standard(use, vector, inner)

    if power is None:
        return once(operand, scope)
    is_standard = not any(case.operand for case in scope.step.table.definitions(use.name))
    name, count = scope.fresh(CONTRACTION if is_standard else "·T", "function"), scope.fresh("·n", "int")
    step = once(operand.holding(t.Recall(name, (shift(count, -1),), operand.rows)), scope.binding({}))
    first = t.Cases(t.Test("=", count, ZERO), operand.term, t.UNDEFINED)
    return operand.holding(
        t.Recursion(name, (count,), t.Cases(t.Test(">", count, ZERO), step.term, first), (integer(power, scope),))
    )
