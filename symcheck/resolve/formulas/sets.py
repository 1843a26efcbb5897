"""Named sets, as in `s ∈ 𝒩` or `y ∈ Ω`: all the values of a variable, or any subset of them."""

from dataclasses import replace

from symcheck.core import terms as t
from symcheck.core.build import ONE, equal, mul, subtract
from symcheck.resolve import letters, traits
from symcheck.resolve.entries import Definition, NamedSet
from symcheck.resolve.formulas.quantities import Quantity, number
from symcheck.resolve.formulas.scope import Scope
from symcheck.resolve.formulas.variables import element, is_element
from symcheck.syntax.printing import plain, stem
from symcheck.syntax.tree import Group, Joined, Node, Product, Symbol, Unreadable, factors, is_named, operands

# The non-terminal states are all the states of a model that has no terminal ones.
USUALLY_WHOLE = {"\\mathcal{N}": "state", "Ω": None}
VOCABULARIES = ("\\mathcal{V}", "V")


def letter_of(node: Node) -> str | None:
    """Return the y of 𝒴."""
    if not isinstance(node, Symbol) or node.sub or node.sup or node.primes or node.accent:
        return None
    letter = node.name[-2] if node.name.startswith("\\mathcal") else node.name
    return letter.lower() if len(letter) == 1 and letter.isupper() else None


def is_a_subset(domain: Node, scope: Scope) -> bool:
    """Whether the text has introduced a set as one of several."""
    said = scope.step.table.latest(NamedSet, plain(domain))
    return bool(said and not said.is_whole)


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
    if isinstance(domain, Joined) and domain.kind == "set" and len(set(domain.signs)) == 1:
        parts = [membership(variables, part, scope) for part in domain.operands]
        if domain.signs[0] in "∩∪":
            return mul(*parts) if domain.signs[0] == "∩" else subtract(ONE, mul(*(subtract(ONE, x) for x in parts)))
    head, *calls = factors(domain)
    if is_named(head, "\\argmax", "\\argmin") and len(values) == 1:
        scope.guess("of several best actions, only the first was read as a member", domain)
        return equal(values[0], element(domain, values[0].result, scope))
    if isinstance(head, Symbol) and not calls and is_named(head.sup, "c"):
        return subtract(ONE, membership(variables, Symbol(*head.parts[:4]), scope))
    arguments = [x for call in calls if isinstance(call, Group) for x in operands(call.body)]
    if not isinstance(head, Symbol) or len(calls) > bool(arguments) or not all(is_element(x, scope) for x in arguments):
        raise Unreadable(f"the set `{plain(domain)}` is out of scope", domain.span)
    is_standard = letters.set_sort(domain) and not is_a_subset(domain, scope)
    if is_standard or _is_whole(domain, variables, values[0].result, scope):
        return ONE
    said = scope.step.look_up(NamedSet, plain(domain))
    if said and said.builder and len(values) == 1:
        variable, condition = said.builder
        inner = scope.binding({plain(variable): Quantity(values[0])})
        return number(inner.but(as_of=said.serial, use=domain.span).read(Group("[", condition)))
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


def has_the_best_policy(domain: Node, scope: Scope) -> bool:
    """Whether a set is that of all policies, or of a standard class of them, such as the memoryless ones."""
    said = scope.step.look_up(NamedSet, plain(domain))
    if said and said.is_whole:
        scope.guess(f"the best policy in `{plain(domain)}` was read as the best stationary one", domain)
    return said.is_whole if said else plain(domain) == "Π"


def _is_a_set(node: Node, scope: Scope) -> bool:
    if isinstance(node, Joined):
        return node.kind == "set" and all(_is_a_set(x, scope) for x in node.operands)
    return isinstance(node, Symbol) and scope.step.table.latest(NamedSet, plain(replace(node, sup=None))) is not None


def measure(law: Symbol, call: Node | None, scope: Scope) -> Node | None:
    """Write `μ(A)`, for a set A, as the sum of μ over it."""
    if not isinstance(call, Group) or law.name not in "μνρpqPQd" or not _is_a_set(call.body, scope):
        return None
    point = Symbol("x", span=call.span)
    total = Symbol("\\sum", sub=Joined("relation", ("in",), (point, call.body)), span=law.span)
    return Group("{", Product((total, law, Group("(", point))), sup=call.sup, span=call.span)
