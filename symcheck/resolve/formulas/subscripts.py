"""Sort the scripts and conditions of an expectation into draws, a law of trajectories, and conditions."""

from dataclasses import dataclass, field
from typing import NamedTuple

from symcheck.resolve import letters
from symcheck.resolve.binding import free_symbols, variables_of
from symcheck.resolve.formulas import mdp, policies
from symcheck.resolve.formulas.conditions import Law, as_spread
from symcheck.resolve.formulas.laws import DATA
from symcheck.resolve.formulas.scope import Scope
from symcheck.resolve.formulas.variables import is_element
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import Group, Joined, Node, Symbol, Unreadable, applications, factors, is_named, operands


class Draw(NamedTuple):
    """`s, a ~ d`. Without a source, the variables follow the policy and the kernel."""

    variables: list[Node]
    source: Node | None = None


def _variables_of_density(item: Node) -> list[Node]:
    """Read `E_{π(a|s)}` as `E_{a ~ π(a|s)}`."""
    head, *rest = factors(item)
    if len(rest) != 1 or not isinstance(rest[0], Group) or not is_named(head, *letters.PROBABILITIES, *"πqbdρμ"):
        return []
    variables = list(operands(operands(rest[0].body, "given")[0]))
    if is_named(head, "π"):
        variables = [
            node for node in variables if letters.sort_of(node) == "action" or is_named(node, *letters.RESPONSES)
        ]
    return variables if all(letters.sort_of(x) or is_named(x, *"yzo") for x in variables) else []


@dataclass
class Subscripts:
    law: Law = field(default_factory=Law)
    draws: list[Draw] = field(default_factory=list)
    given: list[Node] = field(default_factory=list)

    @property
    def variables(self) -> list[Node]:
        return [node for draw in self.draws for node in draw.variables]

    def _take_law(self, item: Node, scope: Scope) -> bool:
        if self.law.take(item, scope):
            return True
        if isinstance(item, Symbol) and item.name in "Pp" and not item.sub and not item.sup:
            self.law.kernel = mdp.kernel(item.accent, scope)
        elif is_named(item, "*"):
            self.law.follow(policies.optimal(scope), item)
        else:
            return False
        return True

    def add_bindings(self, items: list[Node], scope: Scope) -> None:
        waiting: list[Node] = []
        for item in items:
            if isinstance(item, Joined) and (
                item.signs == ("~",) or (item.signs == ("in",) and is_named(item.operands[1], *DATA))
            ):
                drawn = variables_of(item.operands[0])
                # In `s_t, a ~ π` only the action is drawn from the policy.
                if not letters.time_of(drawn[0]) and any(map(letters.time_of, waiting)):
                    self.draws += [Draw([node]) for node in waiting]
                    waiting = []
                self.draws.append(Draw(waiting + drawn, item.operands[1]))
                waiting = []
            elif isinstance(item, Joined):
                self.given.append(item)
            elif drawn := _variables_of_density(item):
                self.draws.append(Draw(drawn, item))
            elif not self._take_law(item, scope):
                if not (
                    is_element(item, scope)
                    or as_spread(item)
                    or isinstance(item, Group)
                    or is_named(item, *"rRyz")
                    or plain(item) == "τ"
                ):
                    raise Unreadable(f"it is unclear what `{plain(item)}` means under an expectation", item.span)
                waiting += variables_of(item)
        self.draws += [Draw([node]) for node in waiting]

    def add_conditions(self, items: list[Node], scope: Scope) -> None:
        for item in items:
            if isinstance(item, Joined) and item.signs == ("~",):
                self.draws.append(Draw(variables_of(item.operands[0]), item.operands[1]))
            elif not self._take_law(item, scope):
                self.given.append(item)


def _variables_of_law(law: Node | None, body: Node, scope: Scope) -> list[Node]:
    """Read `E_q[f(x)]` as `E_{x ~ q}[f(x)]`, where the body is about no trajectory."""
    is_of_an_mdp = any(letters.time_of(x) or x.name in "τsaGγ" for x in letters.symbols_in(body))
    if not isinstance(law, Symbol) or law.name not in "pqPQ" or is_of_an_mdp:
        return []
    calls = (call for side in scope.step.sides for head, call in applications(side) if head == law)
    written = [x for call in calls for x in operands(operands(call.body, "given")[0]) if is_named(x, *"xyz")]
    free: list[Node] = [x for x in map(Symbol, "xyz") if x in free_symbols(body)]
    return [x for x in free if x in written] or free[: len(free) == 1]


def sort_out(operator: Symbol, conditions: list[Node], body: Node, scope: Scope) -> Subscripts:
    found = Subscripts()
    if not (operator.sup or conditions) and (variables := _variables_of_law(operator.sub, body, scope)):
        return Subscripts(draws=[Draw(variables, operator.sub)])
    scripts = [operands(script, "given") for script in (operator.sub, operator.sup) if script]
    found.add_bindings([item for script in scripts for item in operands(script[0])], scope)
    after_bars = [item for script in scripts for part in script[1:] for item in operands(part)]
    found.add_conditions(after_bars + conditions, scope)
    found.given += found.law.events
    return found
