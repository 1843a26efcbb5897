"""Random variables with any joint law, such as the X and Y of E[X | Y] or P(X > a).

Each is a free variable of its own name, until an expectation around it sums over it.
"""

from symcheck.core import terms as t
from symcheck.core.build import ONE, divide, mul, negate, subtract, total
from symcheck.resolve import letters, traits
from symcheck.resolve.entries import Declaration, Definition, RandomVariable
from symcheck.resolve.formulas import laws, members
from symcheck.resolve.formulas.conditions import comparison
from symcheck.resolve.formulas.quantities import Quantity, numeric
from symcheck.resolve.formulas.scope import Scope
from symcheck.resolve.formulas.uses import Use
from symcheck.resolve.formulas.variables import element
from symcheck.syntax.printing import plain, stem
from symcheck.syntax.tree import Joined, Node, Symbol, applications, is_named, operands

USUAL = frozenset("XYZW")
OTHERS = frozenset("ABCDFUV")  # random beside a usual one, or when an expectation lists them
LAW = laws.NamedLaw("p")


def _symbols(nodes: list[Node], scope: Scope) -> list[Symbol]:
    """Return the symbols of some nodes that take no arguments, with those of their definitions."""
    found: list[Symbol] = []
    waiting = list(nodes)
    for node in waiting:
        applied = {id(head) for head, call in applications(node) if call.bracket == "(" and not is_named(head, *USUAL)}
        for symbol in letters.symbols_in(node):
            case = scope.step.table.latest(Definition, stem(symbol))
            if case and case.body:
                waiting += [case.body] * (case.body not in waiting)
            elif id(symbol) not in applied:
                found.append(symbol if is_named(symbol.sup, "*") else Symbol(*symbol.parts[:4]))
    return found


def _are_random(nodes: list[Node], listed: list[Node], scope: Scope) -> bool:
    """Note the random variables of an expectation or an event that is about no trajectory."""
    step, symbols = scope.step, _symbols([*nodes, *listed], scope)
    declared = [x for x in symbols if step.look_up(RandomVariable, plain(x)) or x in listed]
    if any(
        x.name in "τπγG" or (letters.time_of(x) and x not in declared) or members.is_declared(x, scope) for x in symbols
    ):
        return False
    open_ones = [x for x in symbols if not x.sub and not step.table.latest(Declaration, stem(x))]
    if not declared and not any(x.name in USUAL for x in open_ones):
        return False
    step.note(traits.RANDOM_VARIABLES)
    for symbol in (*declared, *(x for x in open_ones if x.name in USUAL | OTHERS)):
        step.note(traits.RANDOM.of(plain(symbol)))
        if not step.table.latest(RandomVariable, plain(symbol)):
            scope.guess(f"`{plain(symbol)}` was read as any random variable", symbol)
    return True


def _free(term: t.Term, scope: Scope) -> list[t.Var]:
    return sorted((var for var in term.free if scope.step.is_random(var.name)), key=lambda var: var.name)


def _mean(body: t.Term, conditions: list[Node], scope: Scope) -> t.Term:
    given = {plain(node): element(node, None, scope) for node in conditions if not isinstance(node, Joined)}
    event = mul(*(comparison(node, scope) for node in conditions if isinstance(node, Joined)))

    def averaged(term: t.Term) -> t.Term:
        variables = tuple(var for var in _free(term, scope) if var.name not in given)
        weight = laws.probability(LAW, {var.name: var for var in variables}, given, scope) if variables else ONE
        return total(variables, weight, term)

    return averaged(body) if event is ONE else divide(averaged(mul(event, body)), averaged(event))


def expectation(operator: Symbol, body: Node, conditions: list[Node], scope: Scope) -> Quantity | None:
    first, *later = operands(operator.sub, "given") or (None,)
    listed = [x for x in operands(first) if not is_named(x, *letters.PROBABILITIES)]
    conditions = [*conditions, *(x for part in later for x in operands(part))]
    if operator.sup or not all(isinstance(x, Symbol) and x.name in USUAL | OTHERS and not x.sub for x in listed):
        return None
    if {*map(plain, listed)} == {"A"} or not _are_random([body, *conditions], listed, scope):
        return None
    scope = scope.but(names={name: x for name, x in scope.names.items() if name not in map(plain, listed)})
    quantity = numeric(scope.read(body))
    if listed and (others := {x.name for x in _free(quantity.term, scope)} - {*map(plain, [*listed, *conditions])}):
        scope.guess(f"`{plain(operator)}` was read as given {', '.join(sorted(others))}", operator)
        conditions += map(Symbol, sorted(others))
    return quantity.holding(_mean(quantity.term, conditions, scope))


def chance(use: Use, scope: Scope) -> Quantity | None:
    """Read P(X = x | Y = y) or P(X > a)."""
    if not use.arguments or not use.only() or not all(isinstance(x, Joined) for x in use.arguments):
        return None
    if not _are_random(use.inputs, [], scope):
        return None
    return Quantity(_mean(mul(*(comparison(node, scope) for node in use.arguments)), use.given, scope))


def _entropy(targets: list[Node], given: list[Node], scope: Scope) -> t.Term:
    ours, theirs = ({plain(node): element(node, None, scope) for node in nodes} for nodes in (targets, given))
    both, conditions = (laws.probability(LAW, x, {}, scope) if x else ONE for x in (ours | theirs, theirs))
    variables = tuple(_free(both, scope))
    return negate(total(variables, subtract(t.Fn("xlogy", (both, both)), t.Fn("xlogy", (both, conditions)))))


def information(use: Use, scope: Scope) -> Quantity | None:
    """Read the entropy H(X | Y) or the mutual information I(X; Y)."""
    is_mutual = use.symbol.name == "I"
    if not use.only() or not use.arguments or (is_mutual and len(use.arguments) != 2):
        return None
    if not all(isinstance(x, Symbol) and x.name.isupper() and not x.sub for x in use.inputs):
        return None
    if not _are_random(use.inputs, [], scope):
        return None
    if not is_mutual:
        return Quantity(_entropy(use.arguments, use.given, scope))
    first, second = use.arguments
    return Quantity(subtract(_entropy([first], use.given, scope), _entropy([first], [second, *use.given], scope)))
