"""One occurrence of a symbol, with its scripts and arguments sorted by what they are."""

from dataclasses import dataclass, field

from symcheck.resolve import letters, traits
from symcheck.resolve.entries import Definition, Name, PolicyLetter
from symcheck.resolve.formulas.quantities import Quantity
from symcheck.resolve.formulas.scope import Policy, Scope, Theta
from symcheck.resolve.formulas.variables import is_element, is_real
from symcheck.syntax.printing import plain, stem
from symcheck.syntax.tree import (
    Group,
    Joined,
    Node,
    Number,
    Product,
    Quotient,
    Spread,
    Sum,
    Symbol,
    Unreadable,
    factors,
    is_named,
    operands,
)

# Letters on which a superscript k counts iterations, rather than raising to a power.
ITERATED = frozenset("VvQqJπθdμ")
POLICY_LETTERS = frozenset("bβμν")


@dataclass
class Use:
    symbol: Symbol
    call: Group | None = None
    labels: list[str] = field(default_factory=list)
    policies: list[Node] = field(default_factory=list)
    integers: list[Node] = field(default_factory=list)
    starts: list[Node] = field(default_factory=list)
    elements: list[Node] = field(default_factory=list)  # states and actions in the scripts
    arguments: list[Node] = field(default_factory=list)  # before the bar
    given: list[Node] = field(default_factory=list)  # after it

    @property
    def name(self) -> Name:
        labels = (*sorted(self.labels), *(["μ"] if self.starts else []))
        return Name(stem(self.symbol), labels, len(self.policies), len(self.integers))

    @property
    def inputs(self) -> list[Node]:
        return self.elements + self.arguments + self.given

    @property
    def starred(self) -> bool:
        return "*" in self.labels

    def only(self, *labels: str, policies: int = 0, integers: int = 0, starts: int = 0) -> bool:
        """Whether it carries nothing beyond what is listed."""
        counts = len(self.policies) <= policies and len(self.integers) <= integers and len(self.starts) <= starts
        return counts and set(self.labels) <= set(labels)


def is_policy(node: Node | None, scope: Scope) -> bool:
    if isinstance(node, Product) and len(node.factors) == 2 and is_named(node.factors[1], "*"):
        return is_named(node.factors[0], "π")
    if not isinstance(node, Symbol):
        return False
    if (bound := scope.names.get(plain(node))) is not None:
        return isinstance(bound, Policy | Theta)
    known = scope.step.look_up(PolicyLetter, node.name) or scope.step.ask(traits.POLICY.of(node.name))
    return (
        node.name == "π"
        or node.name == "θ"
        or bool(known)
        or (letters.is_theta(node) and bool(scope.step.ask(traits.THETA.of(node.name))))
    )


def is_start(node: Node) -> bool:
    if not isinstance(node, Symbol) or node.sup:
        return False
    at_start = isinstance(node.sub, Number) and node.sub.value in (0, 1)
    return (node.name in "μρν" and node.sub is None) or (at_start and node.name in ("μ", "ρ", "ν", "d", "p", "P", "D"))


def is_argument_list(node: Node | None, scope: Scope) -> bool:
    """Whether a bracket holds what a function is applied to, rather than a factor."""
    if not isinstance(node, Group) or node.bracket not in "([{":
        return False
    body = node.body
    if isinstance(body, Joined | Spread):
        return True
    if isinstance(body, Symbol) and is_named(body.sup, "⊤", "T") and letters.is_theta(body):
        return False
    if isinstance(body, Product):
        head, *rest = body.factors
        return (
            len(rest) == 1 and is_policy(head, scope) and isinstance(rest[0], Group) and is_element(rest[0].body, scope)
        ) or is_named(head, "\\argmax", "\\argmin")
    if (
        is_named(body, "y", "z")
        and isinstance(body, Symbol)
        and not is_real(body, scope)
        and plain(body) not in scope.names
    ):
        return True
    return is_element(body, scope) or is_policy(body, scope) or is_named(body, "τ", "·", ".") or letters.is_theta(body)


def split_power(symbol: Symbol, scope: Scope) -> tuple[Symbol, Node | None]:
    """Set a superscript apart when it is an exponent or a transpose."""
    sup = symbol.sup
    if sup is None or letters.time_of(symbol) is sup or plain(symbol) in scope.names:
        return symbol, None
    bare = Symbol(symbol.name, symbol.accent, symbol.primes, symbol.sub, span=symbol.span)
    if is_named(sup, "*", "+") or (isinstance(sup, Symbol) and letters.is_word(sup)) or is_policy(sup, scope):
        return symbol, None
    scalar = (symbol.name in letters.CONSTANTS | {"e"} and symbol.sub is None) or (
        symbol.name.isupper() and is_real(symbol, scope) and letters.is_index(sup)
    )
    if scalar or isinstance(scope.names.get(plain(bare)), Quantity) or is_named(sup, "⊤", "T"):
        return bare, sup
    if symbol.name in ITERATED and isinstance(sup, Number) and sup.value in (0, 1):
        return symbol, None  # nobody writes these powers
    if isinstance(sup, Number | Quotient) or (isinstance(sup, Sum) and sup.signs == (-1,)):
        return bare, sup
    if letters.is_index(sup) and not isinstance(sup, Group):
        return (symbol, None) if symbol.name in ITERATED else (bare, sup)
    plain_letter = (
        symbol.sub is None and symbol.name in "cxyzpnkmb" and not isinstance(sup, Group) and not is_element(sup, scope)
    )
    return (bare, sup) if plain_letter else (symbol, None)


def _script_parts(node: Node | None, scope: Scope) -> list[Node]:
    if node is None:
        return []
    if isinstance(node, Joined) and (node.kind in ("list", "colon", "given") or node.signs == ("->",)):
        return [part for operand in node.operands for part in _script_parts(operand, scope)]
    if isinstance(node, Group) and node.bracket == "(" and not node.sup and not node.sub:
        return _script_parts(node.body, scope)
    if isinstance(node, Product) and all(is_element(x, scope) for x in node.factors) and len(node.factors) <= 3:
        return list(node.factors)
    return [node]


def _state_pair(script: Node | None, scope: Scope) -> tuple[Node, ...]:
    """Read the subscript of `p_{ij}(u)` or `P_{sπ(s)}(s')`."""
    parts = (operands(script) if isinstance(script, Joined) else factors(script)) if script else ()
    if len(parts) == 3 and is_element(parts[0], scope) and is_policy(parts[1], scope):
        return parts[0], Product(parts[1:], span=parts[1].span)
    return parts if len(parts) == 2 and all(plain(part) in "ijxy" for part in parts) else ()


def _is_argument(item: Node, function: Symbol, scope: Scope) -> bool:
    """Whether a function was defined with the weights w as a plain argument, although a gradient is taken by them."""
    case = scope.step.table.latest(Definition, stem(function)) if letters.is_theta(item) else None
    return isinstance(item, Symbol) and case is not None and any(is_named(x, item.name) for x in case.arguments)


def _is_a_preference(item: Joined) -> bool:
    """Responses have no order, so `y_w > y_l` says which is preferred."""
    are_responses = all(isinstance(x, Symbol) and x.name == "y" and (x.sub or x.sup) for x in item.operands)
    return item.signs in (("≻",), ("≺",)) or (item.signs in ((">",), ("<",)) and are_responses)


def use_of(symbol: Symbol, call: Group | None, scope: Scope) -> Use:
    use = Use(symbol, call)
    for script in (symbol.sub, symbol.sup):
        if symbol.name in letters.PROBABILITIES and script is symbol.sub and (pair := _state_pair(script, scope)):
            use.elements += pair
            continue
        for part in _script_parts(script, scope):
            on_value = (
                symbol.name in (*"VvQqAJT", "\\mathcal{T}")
                and isinstance(part, Symbol)
                and part.name in POLICY_LETTERS
                and not part.sub
            )
            start_of_value = is_start(part) and call is not None and is_policy(call.body, scope)
            if (
                on_value
                and isinstance(part, Symbol)
                and not start_of_value
                and not (script is symbol.sub and symbol.sup)
            ):
                scope.step.note(traits.POLICY.of(part.name))
            if is_policy(part, scope) or (is_named(part, "b") and symbol.name in "ρdpP"):
                use.policies.append(part)
            elif is_start(part):
                use.starts.append(part)
            elif is_element(part, scope):
                use.elements.append(part)
            elif (
                letters.is_index(part)
                or is_named(part, "τ")
                or (
                    isinstance(part, Symbol)
                    and part.name in letters.INDICES
                    and "int" in scope.step.ask(traits.SORT.of(plain(part)))
                )
            ):
                use.integers.append(part)
            else:
                use.labels.append("*" if plain(part) == "opt" else plain(part))
    if call is not None:
        before, *after = operands(call.body, "given")
        if len(after) > 1:
            raise Unreadable("the arguments have two bars", call.span)
        pair = operands(before)
        if (
            len(pair) == 2
            and not after
            and is_named(pair[1], "π")
            and is_element(pair[0], scope)
            and symbol.name in "QqAfg·"
        ):
            use.arguments += pair  # Q(s, π) is the mean of Q(s, a) under π
            return use
        for items, target in (
            (operands(before), use.arguments),
            ([x for part in after for x in operands(part)], use.given),
        ):
            for item in items:
                if isinstance(item, Joined) and _is_a_preference(item):
                    use.labels.append("≻")
                    target.extend(item.operands[:: 1 if item.signs[0] in "≻>" else -1])
                    continue
                # A comma is sometimes left out between a state and an action.
                juxtaposed = isinstance(item, Product) and all(letters.time_of(x) for x in item.factors)
                if (
                    is_policy(item, scope)
                    and not _is_argument(item, symbol, scope)
                    and symbol.name
                    not in (
                        "D",
                        "\\KL",
                        "\\TV",
                        "H",
                        "\\mathcal{H}",
                        "\\mathcal{D}",
                    )
                ):
                    use.policies.append(item)
                else:
                    target.extend(factors(item) if juxtaposed else [item])
    return use
