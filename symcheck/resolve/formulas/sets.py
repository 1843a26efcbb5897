"""Named sets, as in `s ∈ 𝒩` or `y ∈ Ω`: all the values of a variable, or any subset of them."""

from symcheck.core import terms as t
from symcheck.core.build import ONE, equal, subtract
from symcheck.resolve import letters, traits
from symcheck.resolve.entries import Definition, NamedSet
from symcheck.resolve.formulas.scope import Scope
from symcheck.resolve.formulas.variables import element, is_element
from symcheck.syntax.printing import plain, stem
from symcheck.syntax.tree import Group, Node, Symbol, Unreadable, factors, is_named, operands

# The non-terminal states are all the states of a model that has no terminal ones.
USUALLY_WHOLE = {"\\mathcal{N}": "state", "Ω": None}
VOCABULARIES = ("\\mathcal{V}", "V")


def letter_of(node: Node) -> str | None:
    """Return the y of 𝒴."""
    if not isinstance(node, Symbol) or node.sub or node.sup or node.primes or node.accent:
        return None
    letter = node.name[-2] if node.name.startswith("\\mathcal") else node.name
    return letter.lower() if len(letter) == 1 and letter.isupper() else None


def _is_whole(domain: Node, variables: list[Node], sort: t.Sort, scope: Scope) -> bool:
    step, name = scope.step, plain(domain)
    if (said := step.look_up(NamedSet, name)) is not None:
        return said.is_whole
    if not isinstance(domain, Symbol) or len(variables) > 1 or step.table.latest(Definition, stem(domain)):
        return False
    if is_named(variables[0], letter_of(domain) or "") or (name in VOCABULARIES and sort in ("token", "action")):
        return True
    standard = (
        x for side in step.sides for x in letters.symbols_in(side) if x.name.startswith("\\mathcal") or x.name == "S"
    )
    if (
        name not in USUALLY_WHOLE
        or USUALLY_WHOLE[name] not in (None, sort)
        or any(letters.set_sort(x) == sort for x in standard)
    ):
        return False
    step.note(traits.WHOLE_SET.of(name))
    return True


def membership(variables: list[Node], domain: Node, scope: Scope) -> t.Term:
    """Return 1 where variables lie in a set, and 0 elsewhere."""
    values = tuple(element(node, None, scope) for node in variables)
    head, *calls = factors(domain)
    if is_named(head, "\\argmax", "\\argmin") and len(values) == 1:
        scope.guess("of several best actions, only the first was read as a member", domain)
        return equal(values[0], element(domain, values[0].result, scope))
    if isinstance(head, Symbol) and not calls and is_named(head.sup, "c"):
        return subtract(ONE, membership(variables, Symbol(*head.parts[:4]), scope))
    arguments = [x for call in calls if isinstance(call, Group) for x in operands(call.body)]
    if not isinstance(head, Symbol) or len(calls) > bool(arguments) or not all(is_element(x, scope) for x in arguments):
        raise Unreadable(f"the set `{plain(domain)}` is out of scope", domain.span)
    if letters.set_sort(domain) or _is_whole(domain, variables, values[0].result, scope):
        return ONE
    scope.guess(f"`{plain(domain)}` was read as any subset", domain)
    indices = (scope.read(x).term for x in letters.symbols_in(head)[1:] if letters.is_index(x) or is_element(x, scope))
    args = (*indices, *(element(x, None, scope) for x in arguments), *values)
    return equal(t.Member(f"∈{plain(head)}", "event", args), t.Element("event", 1))


def size(domain: Node, scope: Scope) -> t.Sort | None:
    """Return the sort whose elements `|𝒴|` counts."""
    if not isinstance(domain, Symbol) or not domain.name.startswith("\\mathcal") or not (letter := letter_of(domain)):
        return None
    if letter not in "yzov":
        return None
    if letter == "v":
        return "token" if scope.step.ask(traits.TOKENS) else "action"
    return element(Symbol(letter), None, scope).result
