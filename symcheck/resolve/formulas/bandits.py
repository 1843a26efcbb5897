"""A bandit is an MDP whose mean reward depends on the arm alone."""

from symcheck.core.terms import ACTION, STATE, Over, Term
from symcheck.resolve import letters, traits
from symcheck.resolve.formulas import mdp
from symcheck.resolve.formulas.quantities import Quantity
from symcheck.resolve.formulas.scope import Scope
from symcheck.resolve.formulas.uses import Use
from symcheck.resolve.formulas.variables import element, named_element
from symcheck.syntax.tree import Node, factors, is_named


def is_arm(node: Node, scope: Scope) -> bool:
    if named := named_element(node, None, scope):
        return named.result == "action"
    if letters.sort_of(node) == "action" or is_named(factors(node)[0], "\\argmax"):
        return True
    return is_named(node, *"bijkc") and scope.step.shows(traits.BANDIT)


def _mean_of(arm: Term, scope: Scope) -> Term:
    for trait in (traits.ARMS, traits.REWARDS):
        scope.step.note(trait)
    return mdp.reward("r", (STATE, arm), scope)


def mean_reward(use: Use, scope: Scope) -> Quantity | None:
    """Read μ_a, q_*(a) or r(a), and μ^* for the best of them."""
    symbol, arms = use.symbol, use.elements + use.integers + use.arguments
    if symbol.accent or symbol.primes or use.given or not use.only("*", integers=1):
        return None
    if symbol.name == "μ" and use.starred and not arms and scope.step.shows(traits.BANDIT):
        return Quantity(Over("max", ACTION, _mean_of(ACTION, scope)))
    if len(arms) != 1 or not is_arm(arms[0], scope) or use.starred != (symbol.name in "qQ"):
        return None
    if symbol.name == "μ" and use.arguments and not scope.step.shows(traits.BANDIT):
        return None
    if symbol.name in letters.REWARDS and not use.arguments:
        return None
    if symbol.name == "μ" and not scope.step.shows(traits.BANDIT):
        scope.guess("`μ` of an action was read as its mean reward", symbol)
    return Quantity(_mean_of(element(arms[0], "action", scope), scope))
