"""A side that is one number with decimals stands for any value that rounds to it."""

import re
from dataclasses import replace
from fractions import Fraction

from symcheck.checking.readings import Question
from symcheck.syntax.statements import Expression
from symcheck.syntax.tree import Group, Matrix, Node, Number, Product, Sum, Symbol, Unreadable, list_of, operands


def _places(text: str) -> int | None:
    number = re.fullmatch(r"-?\d*(?:\.(\d+)|\d)", text)
    return len(number[1] or "") if number else None


def decimals(side: Expression) -> int | None:
    """Return how many decimals a side shows, if it is one number. For a matrix of numbers, that is the most of any."""
    is_table = not isinstance(side.parsed, Unreadable) and _as_table(side.parsed) is not None
    if not is_table:
        return _places("".join(token.text for token in side.tokens)) if len(side.tokens) < 3 else None
    return max(_places(token.text) or 0 for token in side.tokens)


def _as_table(node: Node) -> Matrix | None:
    if isinstance(node, Group) and node.bracket in "([" and not node.sup:
        return _as_table(node.body) or (_as_table(Matrix(operands(node.body), 1)) if operands(node.body)[1:] else None)
    numbers = (x.terms[0] if isinstance(x, Sum) and len(x.terms) == 1 else x for x in node.children)
    return node if isinstance(node, Matrix) and all(isinstance(x, Number) for x in numbers) else None


def rounded(question: Question, left: Expression, right: Expression) -> Question | None:
    """Return an equation as the claim that its sides differ by no more than their rounding, in each entry."""
    margins = [Fraction(1, 2 * 10**places) for side in (left, right) if (places := decimals(side))]
    if question.relation != "=" or not margins:
        return None
    sides = Group("{", question.left), Group("{", question.right)
    gap = Product((Symbol("\\max"), Group("(", list_of([Sum((1, -1), sides), Sum((-1, 1), sides)]))))
    margin: Node = Number(sum(margins, Fraction()))
    if (table := _as_table(question.left) or _as_table(question.right)) and table.width > 1:
        margin = replace(table, cells=(margin,) * len(table.cells))
    return replace(question, relation="<=" if len(margins) == 1 else "<", left=gap, right=margin)
